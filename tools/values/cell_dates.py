"""Dates that fill a whole value: a table's cell, a page's field, or a query's condition.

General parsers guess at what is missing, so none is used. `dates` finds dates in prose.
"""

import re
from calendar import monthrange
from datetime import date, datetime, time
from functools import cache, lru_cache
from typing import Literal, NamedTuple

from secondsource.tools.text.words import fold
from secondsource.tools.values.calendar_names import LANGUAGES, months, weekdays

_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]+))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?P<zone>z|utc|[a-z]{2,3}t|[-+][0-9]{2}(?::?[0-9]{2})?)?$"
)
_TIME_OF_DAY = re.compile(r"(?<=\d)[T ]\d\d?:.*")
_ISO = re.compile(r"(?P<year>\d{4})(?:-?Q(?P<quarter>[1-4])|-(?P<month>\d\d?)(?:-(?P<day>\d\d?))?)?", re.I)
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})")
_MONTH_ALONE = re.compile(r"(?P<year>[12][0-9]{3})[-/](?P<month>[0-9]{2})")
_MONTH_THEN_YEAR = re.compile(r"(?P<month>[0-9]{2})/(?P<year>(?:19|20)[0-9]{2})")
_FILLER = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b|\b(?:of|de)\b")
UTC = "UTC"
ISO_LENGTHS = {"year": 4, "month": 7, "day": 10}
"""How much of an ISO date each precision takes."""
_LONGEST = 60
_LAST_YEAR_OF_THIS_CENTURY = 68  # As strptime has it.

Readings = tuple[datetime | None, datetime | None]
"""With the day first, and with the month first."""


class Days(NamedTuple):
    """The days that a date names, both inclusive."""

    first: date
    last: date
    precision: Literal["day", "month", "quarter", "year", "range"]


def read_iso(text: str) -> Days | None:
    """The days of 2024, 2024-Q3, 2024-07, 2024-07-31, or of a range such as 2023..2024.

    None for any other form. Raises ValueError if there is no such date.
    """
    opening, dots, closing = text.partition("..")
    if dots:
        start, end = read_iso(opening), read_iso(closing)
        return Days(start.first, end.last, "range") if start and end and start.first <= end.last else None
    found = _ISO.fullmatch(text.strip())
    if not found:
        return None
    year = int(found["year"])
    if found["day"]:
        day = date(year, int(found["month"]), int(found["day"]))
        return Days(day, day, "day")
    if found["month"]:
        return Days(*_whole_months(year, int(found["month"]), 1), "month")
    if found["quarter"]:
        return Days(*_whole_months(year, 3 * int(found["quarter"]) - 2, 3), "quarter")
    return Days(*_whole_months(year, 1, 12), "year")


@lru_cache(maxsize=50_000)
def iso_date(text: str) -> str:
    """A page's date in ISO form, as precise as it is written. Empty unless it has a year and one reading."""
    text = text.strip("[] ")
    if text[:4].isdigit():
        text = _TIME_OF_DAY.sub("", text).replace("/", "-")
    elif text[-4:].isdigit() and (parts := _with_month_name(text.lower(), ("en",))):
        text = "-".join(filter(None, parts))
    try:
        days = read_iso(text)
    except ValueError:
        return ""
    return days.first.isoformat()[: ISO_LENGTHS.get(days.precision, 0)] if days else ""


def read_date(cell: str) -> Readings | None:
    """A time is kept as the clock showed it, whatever its zone. A month stands for its first day."""
    if len(cell) > _LONGEST:
        return None
    text, clock = _weekday().sub("", " ".join(fold(cell).split())), time()
    if found := _CLOCK.search(text):
        hour = int(found[1])
        if found[5]:
            hour = hour % 12 + 12 * (found[5] == "p")
        try:
            clock = time(hour, int(found[2]), int(found[3] or 0), int((found[4] or "")[:6].ljust(6, "0")))
        except ValueError:
            return None
        text = text[: found.start()]
    if found := _YEAR_LAST.fullmatch(text):
        first, mark, second, year = found.groups()
        if mark == "." and len(year) == 2 and len(first + second) < 4:
            return None  # A version number.
        readings = _moment(year, second, first, clock), _moment(year, first, second, clock)
        return readings if any(readings) else None
    parts = _year_month_day(text)
    moment = parts and _moment(*parts, clock)
    return (moment, moment) if moment else None


def read_zone(cell: str) -> str:
    """The zone that a time states, as `Column.zone` spells it. Empty if it states none."""
    found = _CLOCK.search(" ".join(fold(cell).split()))
    zone = found["zone"] if found else None
    if not zone:
        return ""
    if zone[0] in "+-":
        zone = f"{zone[:3]}:{zone[3:].lstrip(':') or '00'}"
    return UTC if zone in ("z", "gmt", "+00:00", "-00:00") else zone.upper()


def is_season(cell: str) -> bool:
    """As "2010-11" may be."""
    found = _MONTH_ALONE.fullmatch(cell)
    return bool(found and (int(found["year"]) + 1) % 100 == int(found["month"]))


def has_short_year(cell: str) -> bool:
    return not re.search("[0-9]{4}", cell)


def _year_month_day(text: str) -> tuple[str, str, str] | None:
    if found := _YEAR_FIRST.fullmatch(text):
        return found[1], found[3], found[4]
    if found := _MONTH_ALONE.fullmatch(text) or _MONTH_THEN_YEAR.fullmatch(text):
        return found["year"], found["month"], ""
    return _with_month_name(text, (*LANGUAGES, "other"))


def _with_month_name(text: str, languages: tuple[str, ...]) -> tuple[str, str, str] | None:
    """The year, month and day of a date such as "3 may 2024". The day is empty if it gives none."""
    if re.search(r"[^a-z0-9 ,./-]", text):
        return None
    tokens = re.findall(r"[0-9]+|[a-z]+", _FILLER.sub(" ", text))
    names = [token for token in tokens if not token.isdecimal()]
    numbers = [token for token in tokens if token.isdecimal()]
    if len(names) != 1 or names[0] not in _month_numbers(languages):
        return None
    month = str(_month_numbers(languages)[names[0]])
    match [len(number) for number in numbers]:
        case [4]:
            return numbers[0], month, ""
        case [4, 1 | 2]:
            return numbers[0], month, numbers[1]
        # "May 12-14" is a range of days.
        case [1 | 2, size] if size == 4 or (size == 2 and (tokens[1] == names[0] or "," in text)):
            return numbers[1], month, numbers[0]
    return None


@cache
def _month_numbers(languages: tuple[str, ...]) -> dict[str, int]:
    return {
        name: number for lang in languages for number, names in enumerate(months(lang), 1) for name in names
    }


@cache
def _weekday() -> re.Pattern[str]:
    """The name of a day at the start of a cell."""
    return re.compile(rf"^(?:{'|'.join(name[:3] for name, *_ in weekdays('en'))})[a-z]*\.?,? ")


def _whole_months(year: int, first: int, count: int) -> tuple[date, date]:
    last = first + count - 1
    return date(year, first, 1), date(year, last, monthrange(year, last)[1])


def _moment(year: str, month: str, day: str, clock: time) -> datetime | None:
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_YEAR_OF_THIS_CENTURY else 1900
    try:
        return datetime.combine(datetime(century + int(year), int(month), int(day or 1)), clock)
    except ValueError:
        return None
