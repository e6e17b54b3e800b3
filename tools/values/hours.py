"""Days of the week and opening hours, in English and Spanish text without case or accents."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

from secondsource.tools.text.words import fold
from secondsource.tools.values.calendar_names import LANGUAGES, weekdays

End = Literal["opening", "closing"]

_NOON = 720
_DAY_NUMBERS = {
    fold(name): number for lang in LANGUAGES for number, names in enumerate(weekdays(lang)) for name in names
}
_FULL_NAMES = "|".join(fold(name) for lang in LANGUAGES for name, *_ in weekdays(lang))
_PLAIN_NAMES = "|".join(name for name in _DAY_NUMBERS if name not in ("sat", "sun"))
# These two are also words, and are days only in a list or a range.
_SAT = r"sat(?= ?[-–,:&\d]|$)"
_SUN = (
    r"(?<=[-–])sun|(?<=hours )sun|(?<=[-–] )sun"
    r"|(?<=, )sun(?! (?!(?:from|and|at|until|to|closed)\b)[a-z])"
    rf"|^sun$|sun(?= ?[-–](?:{_PLAIN_NAMES}|sat))"
)
DAY = rf"(?:(?:{_FULL_NAMES})s?|{_PLAIN_NAMES}|{_SAT}|{_SUN})"
"""A pattern for the name of one day."""

_TO = r"(?: ?[-–—] ?| (?:to|through|thru|until|till|a|al|hasta)(?: las?| el)? )"
_WEEK = (
    r"every ?day|any day|all week|(?:7|seven) days (?:a|of the) week|(?<=open )(?:7|seven) days"
    r"|daily(?! (?!between|except|until)[a-z]{5})|todos los dias|toda la semana|a diario"
)
_DAYS = re.compile(
    rf"\b(?:(?P<first>{DAY})(?:{_TO}(?P<last>{DAY}))?|(?P<week>{_WEEK})"
    r"|(?P<weekend>weekends?|fin(?:es)? de semana)|weekdays?|entre semana)\b"
)
_HALF_OF_DAY = r"[ap]\.? ?m\b\.?|de la (?:manana|tarde|noche|madrugada)|in the (?:morning|afternoon|evening)"
_AFTER_NOON = re.compile(r"^p|tarde|noche|afternoon|evening")
_TIME = re.compile(
    r"\b(?:(?P<noon>noon|midday|mediodia)|(?P<midnight>midnight|medianoche))\b"
    r"|(?<![\w$:.,])(?P<hour>2[0-4]|[01]?\d)(?:(?::|\.(?=\d\d ?[ap]))(?P<minute>[0-5]\d|0)(?::\d\d)?)?"
    rf"(?![\d%]|[.,:]\d)(?: ?(?P<half>{_HALF_OF_DAY})| ?(?P<h>h|hrs?)\b)?"
)
_BEFORE_A_TIME = re.compile(
    r"\b(?:(?:a|desde|hasta|de|entre) las?|(?:opens?|closes?) at|open (?:from|until)) $"
)
_BETWEEN = re.compile(r"\b(?:between|entre(?: las?)?) $")
_AND = re.compile(r" (?:and|y)(?: las?)? ")
_RANGE_LINK = re.compile(_TO)
_USES_HALVES = re.compile(rf"\d ?(?:{_HALF_OF_DAY})")


@dataclass(frozen=True)
class Days:
    span: tuple[int, int]
    days: frozenset[int]
    """Monday is 0."""


@dataclass(frozen=True)
class Hours:
    span: tuple[int, int]
    readings: frozenset[tuple[int, ...]]
    """Minutes since midnight: one time, or a start and an end. "At 5" has two readings."""

    @property
    def is_a_range(self) -> bool:
        return all(len(reading) == 2 for reading in self.readings)

    def agrees_with(self, recorded: "Hours", end: End | None = None) -> bool:
        """Whether the record gives these hours. One time must be that `end` of a range, or either."""
        wanted = {"opening": slice(1), "closing": slice(-1, None), None: slice(None)}[end]
        ends = {(time,) for reading in recorded.readings for time in reading[wanted]}
        return bool(self.readings & (recorded.readings | ends))


def find_days(folded: str) -> Iterator[Days]:
    """Each day, range of days, or phrase such as "weekends"."""
    for found in _DAYS.finditer(folded):
        if found["first"]:
            first, last = (_day_number(name) for name in (found["first"], found["last"] or found["first"]))
            days = [(first + step) % 7 for step in range((last - first) % 7 + 1)]
        else:
            days = list(range(7) if found["week"] else (5, 6) if found["weekend"] else range(5))
        yield Days(found.span(), frozenset(days))


def parse_days(folded: str) -> frozenset[int]:
    """The days that a whole key or value names. Empty if it holds anything else."""
    return next((each.days for each in find_days(folded) if each.span == (0, len(folded))), frozenset())


def find_hours(folded: str, *, is_recorded: bool = False) -> Iterator[Hours]:
    """Each time and range of times. A record's 9:00 is in the morning, unless it uses am and pm."""
    is_24_hour = is_recorded and not _USES_HALVES.search(folded)
    times = list(_TIME.finditer(folded))
    taken = -1
    for first, second in zip(times, [*times[1:], None], strict=False):
        if first.start() < taken:
            continue
        is_marked = _is_a_time(first) or _BEFORE_A_TIME.search(folded, 0, first.start())
        if second and _are_linked(folded, first, second) and (is_marked or _is_a_time(second)):
            taken = second.end()
            yield _range(first, second, is_24_hour)
        elif is_marked:
            yield Hours(first.span(), frozenset((minutes,) for minutes in _minutes(first, is_24_hour)))


def parse_hours(folded: str) -> Hours | None:
    """The range of times that a whole stored value holds, even one as bare as "9-17"."""
    folded = re.sub(r"(?<=\d)\.(?=\d\d)", ":", folded)
    times = list(_TIME.finditer(folded))
    if len(times) != 2 or not _are_linked(folded, *times):
        return None
    hours = _range(times[0], times[1], is_24_hour=not _USES_HALVES.search(folded))
    return hours if hours.span == (0, len(folded)) else None


def is_one_time(folded: str) -> bool:
    return bool(_TIME.fullmatch(folded))


def _range(first: re.Match[str], second: re.Match[str], is_24_hour: bool) -> Hours:
    is_24_hour |= not (first["half"] or second["half"]) and any(map(_is_past_twelve, (first, second)))
    pairs = [(start, end) for start in _minutes(first, is_24_hour) for end in _minutes(second, is_24_hour)]
    if second["half"] and not first["half"]:
        # In "5 to 9 pm" both are after noon, and in "11 to 9 pm" only one is.
        pairs = [min(pairs, key=lambda pair: (pair[1] - pair[0] - 1) % (2 * _NOON))]
    return Hours((first.start(), second.end()), frozenset(pairs))


def _are_linked(folded: str, first: re.Match[str], second: re.Match[str]) -> bool:
    link = _AND if _BETWEEN.search(folded, 0, first.start()) else _RANGE_LINK
    return bool(link.fullmatch(folded, first.end(), second.start()))


def _is_a_time(time: re.Match[str]) -> bool:
    # "2 hrs" is how long, and "17 hrs" is when.
    return bool(not time["hour"] or time["minute"] or time["half"] or (time["h"] and _is_past_twelve(time)))


def _is_past_twelve(time: re.Match[str]) -> bool:
    return int(time["hour"] or 0) > 12


def _minutes(time: re.Match[str], is_24_hour: bool) -> list[int]:
    """Each reading of a time."""
    if not time["hour"]:
        return [_NOON if time["noon"] else 0]
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    if time["half"] and hour <= 12:
        is_late = _AFTER_NOON.search(time["half"]) and not (hour == 12 and "noche" in time["half"])
        return [hour % 12 * 60 + minute + _NOON * bool(is_late)]
    if hour > 12 or time["hour"].startswith("0") or time["h"] or (is_24_hour and time["minute"]):
        return [hour % 24 * 60 + minute]
    return [hour % 12 * 60 + minute + half for half in (0, _NOON)]


def _day_number(name: str) -> int:
    return _DAY_NUMBERS[name if name in _DAY_NUMBERS else name.removesuffix("s")]
