"""Opening hours, compared day by day with a record whose keys are the days of the week."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue
from secondsource.tools.text.words import fold
from secondsource.tools.values.hours import End, Hours, find_days, find_hours, parse_days, parse_hours

_IS_PLAINLY_A_TIME = re.compile(r":|\d ?[ap]\.?m|noon|midnight")
# Narrower than a profile's cues, since a mismatch here refutes: "open after 5 pm" gives no opening time.
_ENDS: dict[End, re.Pattern[str]] = {
    "opening": re.compile(r"open\w* (?:at|from) $"),
    "closing": re.compile(r"(?:until|till|clos\w+ at) $"),
}
_JOINS_DAYS = re.compile(r"(?: of the week)?,? (?:(?:and|&) )?(?:on |from )?")
_EXCEPT = re.compile(r"except(?: for| on)? $")


@dataclass(frozen=True)
class _Opening:
    """What a claim says of a day."""

    is_closed: bool = False
    times: tuple[tuple[Hours, End | None], ...] = ()

    def agrees_with(self, recorded: Hours | None) -> bool:
        """None is a day that is recorded as closed."""
        if self.is_closed or recorded is None:
            return self.is_closed and recorded is None
        return all(hours.agrees_with(recorded, end) for hours, end in self.times)


class _Phrase(NamedTuple):
    start: int
    end: int
    says: frozenset[int] | _Opening


@dataclass(frozen=True)
class HoursComparison:
    """How a record's days bear on a claim."""

    agreeing: list[Passage]
    differing: list[Passage]
    complete: bool
    """The record has every day that the claim gives as open."""
    is_sure: bool
    """The days that differ are surely among those that the claim means."""
    rest: str
    """The claim without its days and times."""


def compare_hours(question: Question) -> HoursComparison | None:
    """None unless the claim plainly gives hours, and just one timetable can be meant."""
    text = fold(question.text)
    if not cue("opening", text) or is_negated(text) or cue("loosely", text):
        return None
    recorded = _recorded(question)
    phrases = _phrases(text) if recorded else []
    stated = _stated(list(_parts(phrases, text)), frozenset(recorded))
    if not stated:
        return None
    compared = sorted(stated.keys() & recorded.keys())
    wrong = {day for day in compared if not stated[day].agrees_with(recorded[day][1])}
    agreeing = [recorded[day][0] for day in compared if day not in wrong]
    differing = [recorded[day][0] for day in compared if day in wrong]
    # A claim may be half of a sentence whose other half gives its days, or an exception to them.
    own = {phrase.says for phrase in phrases if isinstance(phrase.says, frozenset)}
    beside = {day for each in find_days(fold(question.beside)) if each.days not in own for day in each.days}
    are_exceptions = bool(agreeing) and (not own or wrong <= beside)
    may_be_unrecorded = not own and not beside <= recorded.keys()
    is_sure = not are_exceptions and not may_be_unrecorded
    complete = all(day in recorded or opening.is_closed for day, opening in stated.items())
    shown = agreeing or [passage for passage, _ in recorded.values()]
    rest = text
    for phrase in reversed(phrases):
        rest = f"{rest[: phrase.start]} {rest[phrase.end :]}"
    return HoursComparison(shown, differing, complete, is_sure, rest)


def _recorded(question: Question) -> dict[int, tuple[Passage, Hours | None]]:
    """Each day's field and hours, or None if it is closed. Empty unless there is one plain timetable."""
    tables: dict[tuple[str, int], dict[int, tuple[Passage, Hours | None]]] = defaultdict(dict)
    for passage in question.evidence.fields:
        days, value = parse_days(fold(passage.unit.key[-1])), fold(str(passage.unit.value))
        if len(days) != 1 or not question.may_rest_on(passage):
            continue
        hours = parse_hours(value)
        if not hours and value != "closed":
            return {}
        # From midnight to midnight is written both for all day and for not at all.
        if not hours or (0, 0) not in hours.readings:
            tables[passage.source.name, passage.unit.group][min(days)] = (passage, hours)
    return next(iter(tables.values())) if len(tables) == 1 else {}


def _stated(parts: list[frozenset[int] | _Opening], recorded: frozenset[int]) -> dict[int, _Opening] | None:
    """Days and hours pair off in either order, and a later pair is an exception to an earlier one."""
    stated: dict[int, _Opening] = {}
    if len(parts) % 2 and isinstance(parts[0], frozenset):
        stated, parts = dict.fromkeys(parts[0], _Opening()), parts[1:]
    elif len(parts) % 2 and parts[0] != _Opening(is_closed=True):
        parts = [recorded, *parts]
    if len(parts) % 2:
        return None
    for pair in zip(parts[::2], parts[1::2], strict=True):
        days, opening = pair if isinstance(pair[0], frozenset) else pair[::-1]
        if not isinstance(days, frozenset) or isinstance(opening, frozenset):
            return None
        stated |= dict.fromkeys(days, opening)
    return stated


def _parts(phrases: list[_Phrase], text: str) -> Iterator[frozenset[int] | _Opening]:
    """The phrases with each list of days as one, and with the "closed" that "except Sunday" implies."""
    days: frozenset[int] = frozenset()
    excepted = False
    for phrase, following in zip(phrases, [*phrases[1:], None], strict=False):
        if isinstance(phrase.says, _Opening):
            yield phrase.says
            continue
        excepted = excepted if days else bool(_EXCEPT.search(text, 0, phrase.start))
        days |= phrase.says
        hours_follow = following is not None and isinstance(following.says, _Opening)
        if following and not hours_follow and _JOINS_DAYS.fullmatch(text, phrase.end, following.start):
            continue
        yield days
        days = frozenset()
        if excepted and not hours_follow:
            yield _Opening(is_closed=True)


def _phrases(text: str) -> list[_Phrase]:
    """The claim's days, times and "closed", in order."""
    times = _times(text)
    closed = [
        _Phrase(*found.span(), _Opening(is_closed=True))
        for found in re.finditer(r"\bclosed\b", text)
        if not any(each.start <= found.start() < each.end for each in times)
    ]
    days = [_Phrase(*each.span, each.days) for each in find_days(text)]
    return sorted([*times, *closed, *days], key=lambda phrase: phrase.start)


def _times(text: str) -> list[_Phrase]:
    """Each range, and each time that opens or closes. "Opens at 9 am and closes at 5 pm" is one phrase."""
    found: list[_Phrase] = []
    for hours in find_hours(text):
        start, stop = hours.span
        if not _IS_PLAINLY_A_TIME.search(text, start, stop):
            continue
        if hours.is_a_range:
            found.append(_Phrase(start, stop, _Opening(times=((hours, None),))))
            continue
        for end, cue_before in _ENDS.items():
            if said := cue_before.search(text, 0, start):
                phrase = _Phrase(said.start(), stop, _Opening(times=((hours, end),)))
                is_second = found and end == "closing" and text[found[-1].end : phrase.start] == " and "
                found.append(_joined(found.pop(), phrase) if is_second else phrase)
    return found


def _joined(first: _Phrase, second: _Phrase) -> _Phrase:
    assert isinstance(first.says, _Opening) and isinstance(second.says, _Opening)
    return _Phrase(first.start, second.end, _Opening(times=first.says.times + second.says.times))
