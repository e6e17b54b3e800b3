"""Days and hours, in a text and in a record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from secondsource.agent.checks.profiles.record import Field
from secondsource.agent.checks.profiles.wording import Span, cue, flat, is_denied, pattern, rules_out, table

_WEEK = frozenset(range(7))
_NOON = 720
_BARE_CLOCK = re.compile(r"\d\d?:\d\d(?::\d\d)?")


@dataclass(frozen=True)
class Hours:
    span: Span
    readings: frozenset[tuple[int, ...]]
    """Minutes since midnight: one time, or a start and an end. "At 5" has two readings."""


@dataclass(frozen=True)
class Days:
    span: Span
    days: frozenset[int]
    denied: bool


def find_hours(folded: str) -> Iterator[Hours]:
    times = list(pattern("<time>").finditer(folded))
    taken = -1
    for first, second in zip(times, [*times[1:], None], strict=False):
        if first.start() < taken:
            continue
        is_marked = _is_a_time(first) or pattern(r"\b<before_a_time> $").search(folded, 0, first.start())
        if second and _are_linked(folded, first, second) and (is_marked or _is_a_time(second)):
            pairs = [(start, end) for start in _minutes(first) for end in _minutes(second)]
            if second["half"] and not first["half"]:
                # In "5 to 9 pm" both are after noon, and in "11 to 9 pm" only one is.
                pairs = [min(pairs, key=lambda pair: (pair[1] - pair[0] - 1) % (2 * _NOON))]
            taken = second.end()
            yield Hours((first.start(), taken), frozenset(pairs))
        elif is_marked:
            yield Hours(first.span(), frozenset((minutes,) for minutes in _minutes(first)))


def find_days(folded: str) -> Iterator[Days]:
    for found in pattern("<days>").finditer(folded):
        if found["first"]:
            first, last = (_day(name) for name in (found["first"], found["last"] or found["first"]))
            days = frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
        else:
            days = _WEEK if found["week"] else frozenset((5, 6)) if found["weekend"] else frozenset(range(5))
        yield Days(found.span(), days, is_denied(folded, *found.span()))


@dataclass
class Timetable:
    """What some fields of a record say of days and hours."""

    open: set[int] = field(default_factory=set)
    shut: set[int] = field(default_factory=set)
    hours: list[tuple[frozenset[int], Hours]] = field(default_factory=list)
    """Each with its days, if the record ties it to any."""

    @classmethod
    def of(cls, fields: Sequence[Field]) -> "Timetable":
        timetable = cls()
        for _, run in groupby(fields, key=lambda each: each.parent):
            timetable._read(list(run))
        return timetable

    def has_days(self, stated: Days, excepted: frozenset[int]) -> bool:
        if stated.denied:
            return all(day in self.shut or (self.open and day not in self.open) for day in stated.days)
        return stated.days - excepted <= self.open - self.shut or bool(
            excepted and self.shut == excepted and not self.open
        )

    def has_hours(self, stated: Hours, days: frozenset[int], edge: int | None) -> bool:
        """`edge` is 0 for a time that opens, and -1 for one that closes."""

        def agrees(recorded: Hours) -> bool:
            ends = {
                (time,) for each in recorded.readings for time in (each if edge is None else [each[edge]])
            }
            return bool(stated.readings & (recorded.readings | ends))

        on_days = [[hours for tied, hours in self.hours if not tied or day in tied] for day in days]
        return all(any(map(agrees, each)) for each in on_days or [[hours for _, hours in self.hours]])

    def _read(self, siblings: Sequence[Field]) -> None:
        """Fields that are only a time, as in {"day": "Mon", "opens": "9:00", "closes": "17:00"}, pair up."""
        clocks = [
            each for each in siblings if pattern("<time>").fullmatch(flat(each.text)) and each.number is None
        ]
        named = [each for each in siblings if clocks and pattern("<days>").fullmatch(flat(each.text))]
        beside = frozenset(
            day for each in named for found in find_days(flat(each.text)) for day in found.days
        )
        for each in siblings:
            keyed = frozenset(day for found in find_days(each.label) for day in found.days)
            (self.shut if each.is_no else self.open).update(keyed)
            for sentence in pattern("<sentence_break>").split(_on_the_clock(flat(each.text))):
                days = list(find_days(sentence))
                for found in days:
                    is_shut = found.denied or rules_out(each.label)
                    (self.shut if is_shut else self.open).update(found.days)
                for hours in () if each in clocks else find_hours(sentence):
                    self.hours.append((keyed or days_of(hours, days, sentence), hours))
        times = [hours for each in clocks for hours in find_hours(_on_the_clock(flat(each.text)))]
        if len(times) == 2:
            ordered = times[::-1] if cue("closing").search(clocks[0].label) else times
            pairs = frozenset(start + end for start in ordered[0].readings for end in ordered[1].readings)
            times = [Hours((0, 0), pairs)]
        keyed = frozenset(day for each in clocks for found in find_days(each.label) for day in found.days)
        self.hours += [(keyed or beside, hours) for hours in times]


def days_of(hours: Hours, days: Sequence[Days], sentence: str) -> frozenset[int]:
    """Days and hours pair off in the order in which the sentence begins."""
    given = [each for each in days if not each.denied]
    cuts = [0, *(edge for each in find_hours(sentence) for edge in each.span), len(sentence)]
    days_lead = bool(given) and given[0].span[0] < cuts[1]
    at = cuts.index(hours.span[0], 1)
    start, end = list(pairwise(cuts))[at - 1 if days_lead else at + 1]
    near = {day for each in given if start <= each.span[0] < end for day in each.days}
    return frozenset(near - {day for each in days if each.denied for day in each.days})


def _on_the_clock(folded: str) -> str:
    """A record's 9:00 is in the morning, unless it uses am and pm."""
    if pattern(r"\d ?<half_of_day>").search(folded):
        return folded
    return _BARE_CLOCK.sub(lambda found: f"{found[0]} h", folded)


def _are_linked(folded: str, first: re.Match[str], second: re.Match[str]) -> bool:
    link = "<between_link>" if pattern(r"\b<between> $").search(folded, 0, first.start()) else "<to>"
    return bool(pattern(link).fullmatch(folded, first.end(), second.start()))


def _is_a_time(time: re.Match[str]) -> bool:
    # "2 hrs" is how long, and "17 hrs" is when.
    return bool(time["named"] or time["minute"] or time["half"] or (time["h"] and int(time["hour"]) > 12))


def _minutes(time: re.Match[str]) -> list[int]:
    if time["named"]:
        return [_NOON if cue("noon").fullmatch(time["named"]) else 0]
    hour, minute = int(time["hour"]), int(time["minute"] or 0)
    if time["half"] and hour <= 12:
        is_late = pattern("<after_noon>").search(time["half"]) and not (
            hour == 12 and "noche" in time["half"]
        )
        return [hour % 12 * 60 + minute + _NOON * bool(is_late)]
    if hour > 12 or time["hour"].startswith("0") or time["h"]:
        return [hour % 24 * 60 + minute]
    return [hour % 12 * 60 + minute + half for half in (0, _NOON)]


def _day(name: str) -> int:
    return next(
        at for at, day in enumerate(table("weekdays").values()) if name.startswith(tuple(day.split()))
    )
