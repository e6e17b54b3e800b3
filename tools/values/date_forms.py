"""The ways in which one date is written, read without yet choosing a year for it."""

import re
from calendar import monthrange
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import cache
from typing import Any, Literal

from secondsource.tools.text.phrases import any_of, ending_at, word_after, word_before
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.numerals import find_numerals

Precision = Literal["day", "month", "quarter", "season", "year", "decade", "range"]

_YEAR = r"(?P<year>(?:1\d|2[01])\d\d)(?!\w|[.,]\d|\s?%)"
_DAY = r"(?P<day>[0-3]?\d)(?:st|nd|rd|th|º)?(?!\w|[.,:]\d{1,3}\b|\s?%)"
_SERIAL = re.compile(r"(?:\b(?:No\.|ISO|Room|Suite|RFC) |[A-Z]{2}-)$")
# Part of a year = (first month, months). They overlap because the words are loose.
_PARTS = {"early": (1, 5), "mid": (4, 6), "late": (8, 5)}
_MONTHS_IN: dict[Precision, int] = {"month": 1, "quarter": 3, "year": 12}


@dataclass(frozen=True)
class DateMention:
    """A run of months, or of days if `day` is set."""

    start: int
    end: int
    precision: Precision
    year: int | None
    month: int = 1
    day: int | None = None
    length: int = 1
    shift: int | None = None
    """-1, 0 or 1 for "last", "this" or "next"."""
    ambiguous: bool = False
    doubtful: bool = False
    """A date only as one end of a range."""

    def days_in(self, year: int) -> tuple[date, date]:
        """Raises ValueError if that year has no such date."""
        if self.day is not None:
            first = date(year, self.month, self.day)
            return first, first + timedelta(self.length - 1)
        first_year, first_month = divmod(year * 12 + self.month - 1, 12)
        last_year, last_month = divmod(year * 12 + self.month + self.length - 2, 12)
        last = date(last_year, last_month + 1, monthrange(last_year, last_month + 1)[1])
        return date(first_year, first_month + 1, 1), last


def date_vocabulary(lang: str) -> dict[str, Any]:
    lists: dict[str, Any] = word_lists(__package__, "dates")["es" if lang == "es" else "en"]
    return lists


def find_mentions(text: str, today: date, lang: str) -> list[DateMention]:
    """In order and without overlap; of two that overlap, the earlier and then the longer wins."""
    mentions: list[DateMention] = []
    for mention in sorted(_forms(lang).read(text, today), key=lambda mention: (mention.start, -mention.end)):
        if not mentions or mention.start >= mentions[-1].end:
            mentions.append(mention)
    return mentions


def _key(phrase: str | None) -> str:
    return " ".join((phrase or "").casefold().split())


def _year(found: re.Match[str]) -> int | None:
    return int(found["year"]) if found["year"] else None


def _recent(two_digits: str, today: date) -> int:
    """The year that ends so, at most ten years ahead."""
    horizon = today.year + 10
    return horizon - (horizon - int(two_digits)) % 100


class _DateForms:
    def __init__(self, lang: str) -> None:
        self.lang, self.words = lang, date_vocabulary(lang)
        words = self.words
        self.months = {name: number for number, names in enumerate(words["months"], 1) for name in names}
        self.parts = {phrase: part for part, phrases in words["parts"].items() for phrase in phrases}
        month, of = rf"(?P<month>{any_of(self.months)})", rf"(?:{any_of(words['of'])}\s)?"
        year = rf"(?:(?:,\s?|\.?\s){of}{_YEAR})?"
        part = rf"(?:(?P<part>{any_of(self.parts)})[\s-])?"
        shift = rf"(?:(?P<shift>{any_of(words['shifts'])})\s)?"
        nth = rf"(?P<nth>{any_of(words['ordinals'])}|[1-4](?:st|nd|rd|th))"
        decades = rf"(?P<named>{any_of(words['decades'])})"
        decade = (
            rf"{any_of(words['decade_prefixes'])}\s(?:(?P<digits>(?:1\d|20)?\d0)\b|{decades})"
            if words["decade_prefixes"]
            else rf"(?:the\s)?{part}(?:['’]?(?P<digits>(?:1\d|20)?\d0)['’]?s\b|{decades})"
        )
        forms: list[tuple[str, Callable[[re.Match[str], date], DateMention | None]]] = [
            (
                r"(?P<year>\d{4})([-/])(?P<month>\d\d?)\2(?P<day>\d\d?)(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?\b",
                self._iso,
            ),
            (r"(?P<year>(?:19|20)\d\d)-(?P<month>0[1-9]|1[0-2])(?P<day>)(?![\w-])", self._iso),
            (r"(\d\d?)([-/.])(\d\d?)\2(\d{4}|(?<=/)\d\d)\b", self._numeric),
            (rf"{_DAY}[\s-]{of}{month}(?:(?:,\s?|\.?\s|-){of}{_YEAR})?", self._day),
            (rf"{month}\.?\s(?:the\s)?{_DAY}{year}", self._day),
            (rf"{part}{shift}{month}{year}", self._month),
            (
                rf"{part}(?P<kind>[QHT])(?P<nth>[1-4])(?:[\s/-]?{of}(?:FY\s?)?{_YEAR}|\s?(?:['’]|FY)(?P<short>\d\d))?\b",
                self._term,
            ),
            (rf"{_YEAR}[\s-](?P<kind>[QH])(?P<nth>[1-4])\b", self._term),
            (rf"{nth}[\s-](?P<kind>{any_of(words['quarter'] + words['half'])}){year}", self._term),
            (rf"{part}{shift}(?P<season>{any_of(words['seasons'])}){year}", self._season),
            (decade, self._decade),
            (rf"{part}(?P<phrase>{any_of(words['relative'])})", self._relative),
            (rf"{part}(?P<fiscal>FY\s?)?{_YEAR}", self._whole_year),
        ]
        self.forms = [(re.compile(rf"(?<![\w$€£#])(?<!\d[.,:]){form}", re.I), read) for form, read in forms]

    def read(self, text: str, today: date) -> Iterator[DateMention]:
        for pattern, read in self.forms:
            for found in pattern.finditer(text):
                mention = read(found, today)
                if mention and _exists(mention):
                    yield mention

    def _iso(self, found: re.Match[str], today: date) -> DateMention:
        day = int(found["day"]) if found["day"] else None
        return DateMention(
            *found.span(), "month" if day is None else "day", _year(found), int(found["month"]), day
        )

    def _numeric(self, found: re.Match[str], today: date) -> DateMention:
        day, month = int(found[1]), int(found[3])
        year = int(found[4]) if len(found[4]) == 4 else _recent(found[4], today)
        ambiguous = self.lang != "es" and day != month and max(day, month) <= 12
        if month > 12:
            day, month = month, day
        return DateMention(*found.span(), "day", year, month, day, ambiguous=ambiguous)

    def _is_other_word(self, found: re.Match[str]) -> bool:
        """A lower-case "may", "march" or "mar" with no year after it."""
        name = found["month"]
        common = name in ("may", "march", "august", "mar", "dec", "sep", "ago")
        return _key(name) not in self.months or (common and not found["year"])

    def _day(self, found: re.Match[str], today: date) -> DateMention | None:
        month_first = found.start("month") < found.start("day")
        # "In March 12 people left" holds a count.
        cued = word_before(found.string, found.start()).lower() == "in"
        if self._is_other_word(found) or (month_first and not found["year"] and (cued or self.lang == "es")):
            return None
        return DateMention(
            *found.span(), "day", _year(found), self.months[_key(found["month"])], int(found["day"])
        )

    def _month(self, found: re.Match[str], today: date) -> DateMention | None:
        if self._is_other_word(found):
            return None
        name, text = _key(found["month"]), found.string
        number, shift = self.months[name], self.words["shifts"].get(_key(found["shift"]))
        mention = DateMention(
            *found.span(), "month", _year(found), number, shift=None if found["year"] else shift
        )
        before, after = word_before(text, found.start()), word_after(text, found.end())
        if found["year"] or found["part"] or found["shift"] or before.lower() in self.words["time_cues"]:
            return mention
        if name != self.words["months"][number - 1][0]:
            return replace(mention, doubtful=True)
        if name not in self.words["doubtful_months"] or found["month"].islower():
            return mention
        surname = after.istitle() and after.lower() not in self.words["not_surnames"]
        cued = before.lower() in self.words["weak_cues"] + self.words["determiners"]
        asks = name == "may" and after.lower() in ("i", "we", "you", "be", "have", "not", "the", "it", "your")
        named = (
            before.istitle()
            and self.lang != "es"
            and word_before(text, found.start() - len(before) - 1) != ""
        )
        return replace(mention, doubtful=surname or (not cued and (asks or named or self.lang == "es")))

    def _term(self, found: re.Match[str], today: date) -> DateMention | None:
        kind, nth, short = _key(found["kind"]), _key(found["nth"]), found.groupdict().get("short")
        ordinals = self.words["ordinals"]
        number = ordinals.index(nth) + 1 if nth in ordinals else int(nth[0]) if nth[0].isdigit() else 0
        is_half = kind == "h" or kind in self.words["half"]
        year = _recent(short, today) if short else _year(found)
        of_something_else = not year and word_after(found.string, found.end()) in self.words["of"]
        if not number or (is_half and number > 2) or (kind == "t" and self.lang != "es"):
            return None
        if kind == "half" and of_something_else and not found.string.startswith(" of the year", found.end()):
            return None
        months = 6 if is_half else 3
        precision: Precision = "season" if is_half else "quarter"
        fiscal = "FY" in found[0]
        return DateMention(
            *found.span(), precision, year, (number - 1) * months + 1, length=months, ambiguous=fiscal
        )

    def _season(self, found: re.Match[str], today: date) -> DateMention | None:
        month = self.words["seasons"].get(_key(found["season"]))
        if month is None or not (found["year"] or found["shift"]):
            return None
        shift = None if found["year"] else self.words["shifts"].get(_key(found["shift"]))
        return DateMention(
            *found.span(), "season", _year(found), month, length=3, shift=shift, ambiguous=month == 0
        )

    def _decade(self, found: re.Match[str], today: date) -> DateMention | None:
        digits = found["digits"] or ""
        # "In her sixties" is an age.
        if len(digits) < 4 and self.lang != "es" and not found[0].lower().startswith(("the", "'", "’")):
            return None
        year = self.words["decades"].get(_key(found["named"])) or int(digits or 0)
        return DateMention(
            *found.span(), "decade", year if year > 99 else today.year - (today.year - year) % 100, length=120
        )

    def _relative(self, found: re.Match[str], today: date) -> DateMention | None:
        entry = self.words["relative"].get(_key(found["phrase"]))
        # "The last year" is twelve months back, or the final one of something.
        if (
            entry is None
            or word_before(found.string, found.start("phrase")).lower() in self.words["determiners"]
        ):
            return None
        unit, shift = entry
        if unit in _MONTHS_IN:
            length = _MONTHS_IN[unit]
            year, month = divmod(((today.year * 12 + today.month - 1) // length + shift) * length, 12)
            return DateMention(*found.span(), unit, year, month + 1, length=length, shift=shift)
        day = today + timedelta(shift if unit == "day" else 7 * shift - today.weekday())
        precision: Precision = "day" if unit == "day" else "range"
        return DateMention(
            *found.span(), precision, day.year, day.month, day.day, 1 if unit == "day" else 7, shift
        )

    def _whole_year(self, found: re.Match[str], today: date) -> DateMention | None:
        text, year = found.string, int(found["year"])
        if part := self.parts.get(_key(found["part"])):
            month, length = _PARTS[part]
            return DateMention(*found.span(), "season", year, month, length=length)
        mention = DateMention(*found.span(), "year", year, length=12, ambiguous=bool(found["fiscal"]))
        before, after = word_before(text, found.start()).lower(), word_after(text, found.end())
        if found["fiscal"]:
            return mention
        cued = before in self.words["time_cues"]
        if self._is_measure(found) or ending_at(_SERIAL, text, found.start()):
            return None
        plural = after.islower() and after.endswith("s") and not after.endswith(("ss", "us", "is"))
        counts = (plural and after not in self.words["not_counted"]) or after in self.words["counted"]
        owned = before in self.words["determiners"] or before.endswith(("'s", "’s"))
        if counts and not ((cued or owned) and year % 100):
            return None
        likely = 1900 <= year < 2100 or (1500 < year < 1900 and year % 50 != 0)
        return replace(mention, doubtful=not (cued or likely))

    def _is_measure(self, found: re.Match[str]) -> bool:
        offset = max(0, found.start() - 5)
        return any(
            numeral.start <= found.start() - offset < numeral.end and (numeral.unit or numeral.scale)
            for numeral in find_numerals(found.string[offset : found.end() + 25], self.lang)
        )


def _exists(mention: DateMention) -> bool:
    leap_year = 2000
    try:
        mention.days_in(leap_year if mention.year is None else mention.year)
    except (ValueError, OverflowError):
        return False
    return True


@cache
def _forms(lang: str) -> _DateForms:
    return _DateForms(lang)
