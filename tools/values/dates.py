"""Dates in text, each as the run of days that it names."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cache

from secondsource.tools.text.phrases import any_of, blanked, ending_at, word_after
from secondsource.tools.values.date_forms import DateMention, Precision, date_vocabulary, find_mentions
from secondsource.tools.values.quantities import Quantity, find_quantities

# The longest wait for a 29 February.
_YEARS_SEARCHED = 9
_MONTHS = 12
_ISO_DAY = re.compile(r"\d{4}-\d\d-\d\d")
_SHORT_YEAR = re.compile(r"[-–/](\d\d)(?![\w%/-]|[.,]\d)")


@dataclass(frozen=True)
class Period:
    start: int
    end: int
    """Characters of the text, without the preposition."""
    first: date
    last: date
    """Inclusive."""
    precision: Precision
    """A "season" is any part of a year but a month or quarter ("H1", "mid-2026"). A week is a "range"."""
    year_given: bool = True
    relative: bool = False
    """It is counted from today: "last year"."""
    ambiguous: bool = False
    """It has another reading: 01/02/2024 (read day first), a winter, a fiscal year."""


Figure = Quantity | Period


def find_dates(text: str, today: date, lang: str = "en") -> list[Period]:
    """Every date, in order. One without a year is the latest such that starts no later than today."""
    ranges = _ranges(lang)
    mentions = list(ranges.with_short_ends(text, find_mentions(text, today, lang)))
    periods, index = [], 0
    while index < len(mentions):
        mention, *following = mentions[index : index + 2]
        if (
            following
            and ranges.links(text, mention, following[0])
            and (span := _range(mention, following[0], today))
        ):
            periods.append(span)
            index += 1
        elif not mention.doubtful:
            periods.append(_period(_sharing_year(text, mention, following, lang), today))
        index += 1
    return periods


def parse_date(text: str, today: date, lang: str = "en") -> Period | None:
    """The date that a whole stored value holds, or None if it holds anything else."""
    bare = text.strip()
    start = len(text) - len(text.lstrip())
    if _ISO_DAY.match(bare):
        with suppress(ValueError):
            day = datetime.fromisoformat(bare).date()
            return Period(start, start + len(bare), day, day, "day")
    found = find_dates(text, today, lang)
    return found[0] if found and text[found[0].start : found[0].end] == bare else None


def find_figures(text: str, today: date, lang: str = "en") -> list[Figure]:
    """Dates and quantities, in order and without overlap. What reads as both is a date."""
    periods = find_dates(text, today, lang)
    rest = blanked(text, [(period.start, period.end) for period in periods])
    figures: list[Figure] = [*periods, *find_quantities(rest, lang)]
    return sorted(figures, key=lambda figure: figure.start)


def readings(period: Period) -> list[Period]:
    """The period, and for a date such as 03/04/2024 also the one with day and month exchanged."""
    if not period.ambiguous or period.precision not in ("day", "range"):
        return [period]
    first, last = (
        day.replace(month=day.day, day=day.month) if day.day <= _MONTHS else day
        for day in (period.first, period.last)
    )
    return [period, replace(period, first=first, last=last)]


def _occurrences(mention: DateMention, around: int) -> Iterator[tuple[date, date]]:
    """The runs of days that a mention may name, earliest first."""
    years = (
        range(around - _YEARS_SEARCHED, around + _YEARS_SEARCHED) if mention.year is None else [mention.year]
    )
    for year in years:
        with suppress(ValueError):
            yield mention.days_in(year)


def _period(mention: DateMention, today: date) -> Period:
    runs = list(_occurrences(mention, today.year))
    if mention.year is not None:
        days = runs[0]
    elif mention.shift == 1:
        days = next(run for run in runs if run[0] > today)
    elif mention.shift == 0:
        days = next(run for run in runs if run[1].year >= today.year)
    else:
        days = [run for run in runs if (run[1] < today if mention.shift else run[0] <= today)][-1]
    relative = mention.shift is not None
    year_given = mention.year is not None and not relative
    return Period(
        mention.start, mention.end, *days, mention.precision, year_given, relative, mention.ambiguous
    )


def _range(opening: DateMention, closing: DateMention, today: date) -> Period | None:
    """Two mentions as one period. An end without a year takes the nearest that keeps them in order."""
    first, last = _period(opening, today), _period(closing, today)
    begins, ends = first.first, last.last
    if opening.year is None and closing.year is not None:
        begins = max((run[0] for run in _occurrences(opening, ends.year) if run[0] <= ends), default=ends)
    elif closing.year is None:
        ends = min((run[1] for run in _occurrences(closing, begins.year) if run[1] >= begins), default=begins)
    if begins >= ends:
        return None
    year_given, relative = first.year_given or last.year_given, first.relative or last.relative
    return Period(
        first.start, last.end, begins, ends, "range", year_given, relative, first.ambiguous or last.ambiguous
    )


def _sharing_year(text: str, mention: DateMention, following: list[DateMention], lang: str) -> DateMention:
    """In "March and April 2021" the year belongs to both."""
    if mention.year is not None or mention.shift is not None or not following:
        return mention
    other = following[0]
    listed = text[mention.end : other.start].strip() in date_vocabulary(lang)["and"]
    alike = other.precision == mention.precision and mention.month <= other.month and mention.day != 29
    return replace(mention, year=other.year) if listed and alike else mention


class _Ranges:
    def __init__(self, lang: str) -> None:
        self.words = words = date_vocabulary(lang)
        link = rf"(?:\s?[-–—]\s?|\s{any_of(words['range_words'] + words['and'])}\s)"
        day = r"([0-3]?\d)(?:st|nd|rd|th)?"
        self.day_before = re.compile(rf"(?<![\w$€£.,:-])({day}){link}$", re.I)
        self.day_after = re.compile(rf"{link}({day})(?![\w%]|[.,:]\d)(?:,?\s((?:1\d|20)\d\d)\b)?", re.I)
        self.between = re.compile(rf"\b{any_of(words['between'])}\s(?:the\s)?$", re.I)
        self.moved = re.compile(rf"\b{any_of(words['moves'])}\s\w+\s$", re.I)

    def links(self, text: str, opening: DateMention, closing: DateMention) -> bool:
        link = text[opening.end : closing.start].strip().lower().removesuffix(" the")
        one_is_a_year = (opening.precision == "year") != (closing.precision == "year")
        if one_is_a_year and None in (opening.year, closing.year):
            return False
        # "1500 to 2000" is more likely a range of amounts.
        if any(end.doubtful and end.year and end.year % 50 == 0 for end in (opening, closing)):
            return False
        if link in self.words["and"]:
            return ending_at(self.between, text, opening.start) is not None
        is_link = link in ("-", "–", "—", *self.words["range_words"]) or (
            link == "/" and opening.precision == "year"
        )
        return is_link and not ending_at(self.moved, text, opening.start)

    def with_short_ends(self, text: str, mentions: list[DateMention]) -> Iterator[DateMention]:
        """Adds the ends that lean on a neighbour: the 22 of "22–28 June", the 21 of "2019–21"."""
        floor = 0
        for index, mention in enumerate(mentions):
            if mention.start < floor:
                continue
            # The year of "June 22–28, 2025" was read as a date of its own.
            later = (other.start for other in mentions[index + 1 : index + 3] if other.precision != "year")
            ceiling = next(later, len(text))
            for end in self._ends(text, mention, floor, ceiling):
                yield end
                floor = end.end

    def _ends(self, text: str, mention: DateMention, floor: int, ceiling: int) -> list[DateMention]:
        if mention.precision == "year" and mention.year and (short := _SHORT_YEAR.match(text, mention.end)):
            until = mention.year // 100 * 100 + int(short[1])
            if until > mention.year and short.end() <= ceiling:
                return [mention, replace(mention, start=short.start(1), end=short.end(), year=until)]
        if mention.day is None or mention.shift is not None:
            return [mention]
        if text[mention.start].isdigit():
            before = ending_at(self.day_before, text, mention.start)
            named_month = any(char.isalpha() for char in text[mention.start : mention.end])
            if before and named_month and before.start() >= floor and 0 < int(before[2]) < mention.day:
                return [
                    replace(mention, start=before.start(), end=before.end(1), day=int(before[2])),
                    mention,
                ]
            return [mention]
        after = self.day_after.match(text, mention.end)
        if not after or after.end() > ceiling or mention.year is not None:
            return [mention]
        year = int(after[3]) if after[3] else None
        closing = replace(mention, start=after.start(1), end=after.end(), day=int(after[2]), year=year)
        counts = not year and re.fullmatch(r"[a-z]{3,}s|people", word_after(text, after.end()))
        valid = int(after[2]) > mention.day and any(_occurrences(closing, 2000))
        return [replace(mention, year=year), closing] if valid and not counts else [mention]


@cache
def _ranges(lang: str) -> _Ranges:
    return _Ranges(lang)
