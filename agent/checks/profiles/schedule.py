"""The days and hours that a record gives, and whether a text's are among them."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from secondsource.agent.checks.profiles.record import Field
from secondsource.agent.checks.profiles.wording import cue, flat, is_denied, pattern, rules_out
from secondsource.tools.values.hours import Days, End, Hours, find_days, find_hours, is_one_time, parse_days


@dataclass(frozen=True)
class StatedDays(Days):
    denied: bool


def stated_days(folded: str) -> list[StatedDays]:
    """The days that a sentence names, and whether it rules each out."""
    return [StatedDays(each.span, each.days, is_denied(folded, *each.span)) for each in find_days(folded)]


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

    def has_days(self, stated: StatedDays, excepted: frozenset[int]) -> bool:
        if stated.denied:
            return all(day in self.shut or (self.open and day not in self.open) for day in stated.days)
        return stated.days - excepted <= self.open - self.shut or bool(
            excepted and self.shut == excepted and not self.open
        )

    def has_hours(self, stated: Hours, days: frozenset[int], end: End | None) -> bool:
        """Whether the record gives these hours on each of the days, or on any day if none is named."""
        on_days = [[hours for tied, hours in self.hours if not tied or day in tied] for day in days]
        return all(
            any(stated.agrees_with(recorded, end) for recorded in each)
            for each in on_days or [[hours for _, hours in self.hours]]
        )

    def _read(self, siblings: Sequence[Field]) -> None:
        """Fields that are only a time, as in {"day": "Mon", "opens": "9:00", "closes": "17:00"}, pair up."""
        clocks = [each for each in siblings if is_one_time(flat(each.text)) and each.number is None]
        beside = frozenset(day for each in siblings if clocks for day in parse_days(flat(each.text)))
        for each in siblings:
            keyed = frozenset(day for found in find_days(each.label) for day in found.days)
            (self.shut if each.is_no else self.open).update(keyed)
            for sentence in pattern("<sentence_break>").split(flat(each.text)):
                days = stated_days(sentence)
                for found in days:
                    is_shut = found.denied or rules_out(each.label)
                    (self.shut if is_shut else self.open).update(found.days)
                for hours in () if each in clocks else find_hours(sentence, is_recorded=True):
                    self.hours.append((keyed or days_of(hours, days, sentence), hours))
        times = [hours for each in clocks for hours in find_hours(flat(each.text), is_recorded=True)]
        if len(times) == 2:
            ordered = times[::-1] if cue("closing").search(clocks[0].label) else times
            pairs = frozenset(start + end for start in ordered[0].readings for end in ordered[1].readings)
            times = [Hours((0, 0), pairs)]
        keyed = frozenset(day for each in clocks for found in find_days(each.label) for day in found.days)
        self.hours += [(keyed or beside, hours) for hours in times]


def days_of(hours: Hours, days: Sequence[StatedDays], sentence: str) -> frozenset[int]:
    """Days and hours pair off in the order in which the sentence begins."""
    given = [each for each in days if not each.denied]
    cuts = [0, *(edge for each in find_hours(sentence) for edge in each.span), len(sentence)]
    days_lead = bool(given) and given[0].span[0] < cuts[1]
    at = cuts.index(hours.span[0], 1)
    start, end = list(pairwise(cuts))[at - 1 if days_lead else at + 1]
    near = {day for each in given if start <= each.span[0] < end for day in each.days}
    return frozenset(near - {day for each in days if each.denied for day in each.days})
