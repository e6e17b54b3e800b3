"""Opening hours, compared day by day with a record whose keys are the days of the week."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.english.lexicon import WEEKDAYS
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue
from secondsource.tools.text.words import fold

Days = frozenset[int]
Hours = tuple[int | None, int | None]
"""Minutes since midnight at opening and closing. None is not stated."""

_CLOSED: Hours = (-1, -1)
_OPEN: Hours = (None, None)
_WEEK = frozenset(range(7))
_NAMES = WEEKDAYS["en"]
_DAY = rf"\b(?:{'|'.join(_NAMES)})s?\b"
_TIME = r"(?:\b\d\d?(?:[:.]\d\d?)?(?: ?[ap]\.?m\b\.?)?(?![\d:])|noon|midnight)"
_CLOCK = re.compile(r"(\d+)(?:[:.](\d+))? ?([ap])?")
_IS_A_TIME = re.compile(r":|\d ?[ap]\.?m|noon|midnight")
_TO = r"(?: ?[-–] ?| (?:to|through|thru|until|till) )"
_SPAN = re.compile(rf"({_TIME}){_TO}({_TIME})")
_PARTS = re.compile(
    rf"(?P<first>{_DAY})(?:{_TO}(?P<last>{_DAY}))?"
    r"|(?P<week>\b(?:every ?day|daily|(?:seven|7) days|all week))|(?P<part>\bweek(?:day|end)s?)"
    rf"|(?P<opens>{_TIME})(?:{_TO}| and (?:clos\w+ at )?)(?P<closes>{_TIME})"
    rf"|(?:until|till|clos\w+ at) (?P<end>{_TIME})|open\w* (?:at|from) (?P<start>(?>{_TIME}))(?!{_TO})"
    r"|(?P<closed>\bclosed\b)"
)
_JOINS_DAYS = re.compile(r",? (?:(?:and|&) )?(?:on )?|(?: of the| a) week,? (?:from )?")
_EXCEPT = re.compile(r"except(?: for| on)? $")


@dataclass(frozen=True)
class Timetable:
    """How a record's days bear on a claim."""

    agreeing: list[Passage]
    differing: list[Passage]
    complete: bool
    """The record has every day that the claim gives as open."""
    rest: str
    """The claim without its days and times."""


def compare_hours(question: Question) -> Timetable | None:
    """None unless the claim plainly gives hours, and just one timetable can be meant."""
    text = fold(question.text)
    if not cue("opening", text) or is_negated(text) or cue("loosely", text):
        return None
    recorded = _recorded(question)
    stated = _stated(text, frozenset(recorded)) if recorded else None
    if not stated:
        return None
    agreeing: list[Passage] = []
    differing: list[Passage] = []
    for day in sorted(stated.keys() & recorded.keys()):
        passage, hours = recorded[day]
        (agreeing if _agree(stated[day], hours) else differing).append(passage)
    complete = all(day in recorded or hours == _CLOSED for day, hours in stated.items())
    shown = agreeing or [passage for passage, _ in recorded.values()]
    return Timetable(shown, differing, complete, _PARTS.sub(" ", text))


def _agree(ours: Hours, theirs: Hours) -> bool:
    if _CLOSED in (ours, theirs):
        return ours == theirs
    return all(mine in (None, other) for mine, other in zip(ours, theirs, strict=True))


def _recorded(question: Question) -> dict[int, tuple[Passage, Hours]]:
    tables: dict[tuple[str, int], dict[int, tuple[Passage, Hours]]] = defaultdict(dict)
    for passage in question.evidence.fields:
        key, value = fold(passage.unit.key[-1]), fold(str(passage.unit.value))
        day = next((at for at, name in enumerate(_NAMES) if key in (name, name[:3])), None)
        if day is None or not question.may_rest_on(passage):
            continue
        span = _SPAN.fullmatch(value)
        if not span and value != "closed":
            return {}
        hours = _hours(span[1], span[2]) if span else _CLOSED
        # From midnight to midnight is written both for all day and for not at all.
        if hours != (0, 0):
            tables[passage.source.name, passage.unit.group][day] = (passage, hours)
    return next(iter(tables.values())) if len(tables) == 1 else {}


def _stated(text: str, recorded: Days) -> dict[int, Hours] | None:
    """Days and hours pair off in either order, and a later pair is an exception to an earlier one."""
    parts = list(_parts(text))
    stated: dict[int, Hours] = {}
    if len(parts) % 2 and isinstance(parts[0], frozenset):
        stated = dict.fromkeys(parts[0], _OPEN)
        del parts[0]
    elif len(parts) % 2 and parts[0] != _CLOSED:
        parts.insert(0, recorded)
    if len(parts) % 2:
        return None
    for pair in zip(parts[::2], parts[1::2], strict=True):
        days, hours = pair if isinstance(pair[0], frozenset) else pair[::-1]
        if not isinstance(days, frozenset) or isinstance(hours, frozenset):
            return None
        stated |= dict.fromkeys(days, hours)
    return stated


def _parts(text: str) -> Iterator[Days | Hours]:
    found = [part for part in _PARTS.finditer(text) if _days(part) or _times(part)]
    days: Days = frozenset()
    excepted = False
    for part, following in zip(found, [*found[1:], None], strict=False):
        if hours := _times(part):
            yield hours
            continue
        excepted = excepted if days else bool(_EXCEPT.search(text, 0, part.start()))
        days |= _days(part)
        if following and _days(following) and _JOINS_DAYS.fullmatch(text, part.end(), following.start()):
            continue
        yield days
        days = frozenset()
        if excepted and not (following and _times(following)):
            yield _CLOSED


def _days(part: re.Match[str]) -> Days:
    if part["first"]:
        first, last = (
            _NAMES.index(name.rstrip("s")) for name in (part["first"], part["last"] or part["first"])
        )
        return frozenset((first + step) % 7 for step in range((last - first) % 7 + 1))
    if part["part"]:
        return frozenset((5, 6)) if "end" in part["part"] else frozenset(range(5))
    return _WEEK if part["week"] else frozenset()


def _times(part: re.Match[str]) -> Hours | None:
    if part["closed"]:
        return _CLOSED
    if _days(part) or not _IS_A_TIME.search(part[0]):
        return None
    if part["opens"]:
        return _hours(part["opens"], part["closes"])
    return (_minutes(part["start"]), None) if part["start"] else (None, _minutes(part["end"]))


def _hours(opens: str, closes: str) -> Hours:
    """In "5 to 9 pm" both are after noon, and in "11 to 9 pm" only one is."""
    start, end = _minutes(opens), _minutes(closes)
    shares_pm = "p" in closes and opens[-1].isdigit() and start + 720 < end
    return start + 720 * shares_pm, end


def _minutes(time: str) -> int:
    clock = _CLOCK.match(time)
    if not clock:
        return 720 if time == "noon" else 0
    hour = int(clock[1]) % 12 + 12 * (clock[3] == "p") if clock[3] else int(clock[1]) % 24
    return 60 * hour + int(clock[2] or 0)
