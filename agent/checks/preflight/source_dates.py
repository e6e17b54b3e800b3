"""The dates that the sources give, and whether one of them attests a date in the text."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache

from text_to_num import alpha2digit

from secondsource.agent.checks.preflight.source_names import Location
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.words import words
from secondsource.tools.values.comparing import lies_within, lies_within_but_for_year
from secondsource.tools.values.date_forms import date_vocabulary, find_mentions
from secondsource.tools.values.dates import Period, find_dates, parse_date, readings
from secondsource.tools.values.spoken_years import spoken_years, with_years_in_digits

_OPENING_UNITS = 5
_VERB_FOLLOWS = re.compile(r" (?!is\b|was\b|and\b|to\b)[a-z]")
_BARE_YEAR = re.compile(r"(?<![\w$€£.,#])(?:1[5-9]|20)\d\d(?![\w%]|[.,]\d| [a-z]+s\b| people\b)")
_MORE_THAN_A_YEAR = re.compile(
    r"\d0['’]?s|\d[-–/.]\d\d?[-/.]\d|\d{4}(?:[-–/]\d| [a-z]+s\b)|\b1[0-4]\d\d\b|FY|(?:y|d|e|of|de)[ -]\d{4}"
)
_SPOKEN_DAY = re.compile(r"(?:st|nd|rd|th) of [A-Z]|[a-z] the \w+(?:st|nd|rd|th)\b|\b[eE]l [a-zé ]{3,14} de ")


@cache
def _date_words() -> frozenset[str]:
    """Parsing is slow, and a unit with none of these seldom holds more than a year."""
    found = {"q1", "q2", "q3", "q4", "h1", "h2", "anos", "decada", "year", "month", "yesterday", "ano", "mes"}
    for lang in ("en", "es"):
        known = date_vocabulary(lang)
        names = [name for month in known["months"] for name in month]
        found.update(words(" ".join([*names, *known["quarter"], *known["half"], *known["seasons"]])))
    return frozenset(found | set(date_vocabulary("en")["decades"]))


def dates_in(text: str, lang: str, today: date) -> Iterator[Period]:
    """The dates of a text, spoken ones too. Those counted from today name nothing to look for."""
    years = list(spoken_years(text, lang, today))

    def original(offset: int) -> int:
        for start, end, _ in years:
            offset += end - start - len("0000") if offset > start else 0
        return offset

    for period in find_dates(with_years_in_digits(text, lang, today), today, lang):
        start, end = original(period.start), original(period.end)
        if not period.relative and (period.year_given or not _is_other_word(text, start, end)):
            yield replace(period, start=start, end=end)


def _is_other_word(text: str, start: int, end: int) -> bool:
    """ "May cause drowsiness" and "the first half hour" hold no date."""
    opens = not text[max(0, start - 2) : start].strip(" ").isalpha()
    is_modal = text[start:end] == "May" and opens and bool(_VERB_FOLLOWS.match(text, end))
    return is_modal or text[start:end].endswith("half")


def _ends(period: Period, text: str, lang: str, today: date) -> list[Period]:
    """A range as its first and last date, each as precise as it was written."""
    if period.precision != "range":
        return [period]
    written = {mention.precision for mention in find_mentions(text, today, lang)}
    first, last = period.first, period.last
    if "day" in written:
        return [replace(period, first=day, last=day, precision="day") for day in (first, last)]
    if written <= {"year"}:
        years = [(date(day.year, 1, 1), date(day.year, 12, 31)) for day in (first, last)]
        return [replace(period, first=start, last=end, precision="year") for start, end in years]
    if written <= {"month", "year"}:
        months = [find_dates(f"{day:%Y-%m}", today)[0] for day in (first, last)]
        return [replace(month, year_given=period.year_given) for month in months]
    return [period]


@dataclass(frozen=True)
class _SourceDate:
    period: Period
    location: Location


class SourceDates:
    def __init__(self, sources: Sequence[Source], today: date) -> None:
        self._today = today
        self._dates = [list(_dates_of(source, today)) for source in sources]

    def find(self, period: Period, text: str, lang: str) -> Location | None:
        text = with_years_in_digits(text, lang, self._today)
        locations = [self._find(end) for end in _ends(period, text, lang, self._today)]
        return locations[0] if all(locations) else None

    def _find(self, claimed: Period) -> Location | None:
        for given in self._dates:
            years = {each.period.last.year for each in given if _names_year(each.period)}
            for each in given:
                if _attests(each.period, claimed, years):
                    return each.location
        return None


def _names_year(period: Period) -> bool:
    return period.year_given and period.precision != "decade"


def _attests(given: Period, claimed: Period, years: set[int]) -> bool:
    """A date attests any vaguer one that holds it. One without a year takes any that its source names."""
    if given.year_given and claimed.year_given:
        if claimed.precision == "year" and given.precision == "season":
            return given.last.year == claimed.last.year
        if claimed.precision == "season" and given.precision == "season":
            return given.first <= claimed.last and claimed.first <= given.last
        return lies_within(given.first, given.last, claimed) is True
    if {given.precision, claimed.precision} & {"year", "decade"}:
        return False
    if claimed.year_given and claimed.last.year not in years:
        return False
    return lies_within_but_for_year(given, claimed)


def _written_on(source: Source, today: date) -> date | None:
    for text in (source.date, *(unit.text for unit in source.units[:_OPENING_UNITS])):
        for period in find_dates(text, today, source.lang):
            if period.precision == "day" and period.year_given:
                return period.first
    return None


def _dates_of(source: Source, today: date) -> Iterator[_SourceDate]:
    written, lang = _written_on(source, today), source.lang
    seen: set[object] = set()
    for unit in source.units:
        stamps = [stamp for stamp in (source.date, unit.date) if stamp and stamp not in seen]
        seen.update(stamps)
        stamp = parse_date(unit.date, today, lang) if unit.date else None
        said_on = stamp.first if stamp else written
        for text in (with_years_in_digits(unit.text, lang, said_on or today), *stamps):
            for period in _periods(text, lang, said_on, today):
                if (key := (period.first, period.last, period.year_given)) not in seen:
                    seen.add(key)
                    yield _SourceDate(period, (source, unit))


def _periods(text: str, lang: str, said_on: date | None, today: date) -> Iterator[Period]:
    for found in _BARE_YEAR.finditer(text):
        yield Period(*found.span(), date(int(found[0]), 1, 1), date(int(found[0]), 12, 31), "year")
    if _date_words().isdisjoint(words(text)) and not _MORE_THAN_A_YEAR.search(text):
        return
    for period in find_dates(text, said_on or today, lang):
        if not period.relative:
            yield from (*readings(period), *_ends(period, text[period.start : period.end], lang, today))
        elif said_on:
            yield replace(period, year_given=True)
    if _SPOKEN_DAY.search(text):
        days = find_dates(alpha2digit(text, "es" if lang == "es" else "en", 0), today, lang)
        yield from (day for day in days if day.precision == "day" and not day.relative)
