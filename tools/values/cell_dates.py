"""Dates as they are written in cells. General parsers guess at what is missing, so none is used."""

import re
from datetime import datetime, time
from functools import cache

from secondsource.tools.text.words import fold, word_lists

_CLOCK = re.compile(
    r"(?:t|,? (?:at )?)([0-9]{1,2}):([0-9]{2})(?::([0-9]{2})(?:[.,]([0-9]+))?)? ?(?:([ap])\.?m\.?)?"
    r" ?(?P<zone>z|utc|[a-z]{2,3}t|[-+][0-9]{2}(?::?[0-9]{2})?)?$"
)
_WEEKDAY = re.compile(r"^(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? ")
_YEAR_FIRST = re.compile(r"([0-9]{4})([-/.])([0-9]{1,2})\2([0-9]{1,2})")
_YEAR_LAST = re.compile(r"([0-9]{1,2}) ?([-/.]) ?([0-9]{1,2}) ?\2 ?([0-9]{4}|[0-9]{2})")
_MONTH_ALONE = re.compile(r"(?P<year>[12][0-9]{3})[-/](?P<month>[0-9]{2})")
_MONTH_THEN_YEAR = re.compile(r"(?P<month>[0-9]{2})/(?P<year>(?:19|20)[0-9]{2})")
_FILLER = re.compile(r"(?<=[0-9])(?:st|nd|rd|th)\b|\b(?:of|de)\b")
UTC = "UTC"
_LONGEST = 60
_LAST_YEAR_OF_THIS_CENTURY = 68  # As strptime has it.

Readings = tuple[datetime | None, datetime | None]
"""With the day first, and with the month first."""


@cache
def _months() -> dict[str, int]:
    listed = word_lists(__package__, "dates")["cells"]["months"]
    return {name: number for number, names in enumerate(listed, 1) for name in names.split()}


def read_date(cell: str) -> Readings | None:
    """A time is kept as the clock showed it, whatever its zone. A month stands for its first day."""
    if len(cell) > _LONGEST:
        return None
    text, clock = _WEEKDAY.sub("", " ".join(fold(cell).split())), time()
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
        return found["year"], found["month"], "1"
    if re.search(r"[^a-z0-9 ,./-]", text):
        return None
    tokens = re.findall(r"[0-9]+|[a-z]+", _FILLER.sub(" ", text))
    names = [token for token in tokens if not token.isdecimal()]
    numbers = [token for token in tokens if token.isdecimal()]
    if len(names) != 1 or names[0] not in _months():
        return None
    month = str(_months()[names[0]])
    match [len(number) for number in numbers]:
        case [4]:
            return numbers[0], month, "1"
        case [4, 1 | 2]:
            return numbers[0], month, numbers[1]
        # "May 12-14" is a range of days.
        case [1 | 2, size] if size == 4 or (size == 2 and (tokens[1] == names[0] or "," in text)):
            return numbers[1], month, numbers[0]
    return None


def _moment(year: str, month: str, day: str, clock: time) -> datetime | None:
    century = 0 if len(year) == 4 else 2000 if int(year) <= _LAST_YEAR_OF_THIS_CENTURY else 1900
    try:
        return datetime.combine(datetime(century + int(year), int(month), int(day)), clock)
    except ValueError:
        return None
