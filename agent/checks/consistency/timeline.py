"""One date given two ways, and events in an order that cannot be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from secondsource.agent.checks.consistency.conflict import Conflict
from secondsource.agent.checks.consistency.repeats import conflict
from secondsource.agent.checks.consistency.statements import Statement, identity, listed
from secondsource.tools.english.clauses import is_passive
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Word
from secondsource.tools.values.dates import Period

# A document that dates more of one thing's beginnings and ends than this has contradicted itself already.
_MOST_LANDMARKS = 20


@dataclass(frozen=True, eq=False)
class _Event:
    statement: Statement
    verb: str
    agent: str
    patient: str
    """What was founded or joined; or who was born or died."""
    when: Period


def impossible_dates(statements: Sequence[Statement], english: English) -> Iterator[Conflict]:
    """An event is reported once, however many others it is at odds with."""
    reported: dict[_Event, _Event] = {}
    for landmark, event in _pairs(
        [found for each in statements if (found := _event(each, english))], english
    ):
        earlier, later = sorted((landmark, event), key=lambda each: each.when.first)
        if earlier.when.last >= later.when.first or event in reported or reported.get(landmark) is event:
            continue
        if (why := _bars(earlier, later, english)) is not None:
            reported[event] = landmark
            first, second = sorted((earlier.statement, later.statement), key=lambda each: each.claim.start)
            yield conflict(first, second, why)


def _pairs(events: Sequence[_Event], english: English) -> Iterator[tuple[_Event, _Event]]:
    """Each event, with the landmarks of those that it involves: their founding, death and the like."""
    landmark_verbs = {verb for kind in ("once", "begins", "ends") for verb in listed(english, kind)}
    landmarks: dict[str, list[_Event]] = defaultdict(list)
    leavings: dict[tuple[str, str], list[_Event]] = defaultdict(list)
    for event in events:
        if event.patient and event.verb in landmark_verbs:
            landmarks[event.patient].append(event)
        elif event.patient and event.agent and event.verb in listed(english, "leaves"):
            leavings[event.agent, event.patient].append(event)
    for event in events:
        for related in (
            landmarks[event.agent],
            landmarks[event.patient],
            leavings[event.agent, event.patient],
        ):
            yield from ((landmark, event) for landmark in related[:_MOST_LANDMARKS])


def _bars(earlier: _Event, later: _Event, english: English) -> str | None:
    """Why the two cannot have happened in this order, if they cannot."""

    def is_among(event: _Event, name: str) -> bool:
        return event.verb in listed(english, name)

    def is_the_start(event: _Event) -> bool:
        """A firm may be incorporated long after it began."""
        return is_among(event, "begins") and event.verb != english.root("incorporate")

    same_patient = bool(earlier.patient) and earlier.patient == later.patient
    same_agent = bool(earlier.agent) and earlier.agent == later.agent
    agents_agree = same_agent or not (earlier.agent and later.agent) or is_among(later, "begins")
    same_event = earlier.verb == later.verb or (is_the_start(earlier) and is_the_start(later))
    if same_patient and agents_agree and same_event and is_among(earlier, "once"):
        return ""
    starts_too_late = (
        is_the_start(later) and later.patient and later.patient in (earlier.agent, earlier.patient)
    )
    if starts_too_late and (is_among(earlier, "deeds") or is_among(earlier, "ends")):
        return ": one comes before the beginning that the other dates"
    has_ended = is_among(earlier, "ends") and earlier.patient and later.agent == earlier.patient
    if has_ended and is_among(later, "deeds"):
        return ": one comes after the end that the other dates"
    if same_patient and same_agent and is_among(earlier, "leaves") and is_among(later, "joins"):
        return ": the leaving comes before the joining"
    return None


def _event(statement: Statement, english: English) -> _Event | None:
    verb, periods = statement.verb, statement.periods
    if (
        len(periods) != 1
        or not periods[0].year_given
        or periods[0].precision == "range"
        or not statement.is_past
    ):
        return None
    subject = _named(statement.subject)
    if is_passive(verb) or verb.root in listed(english, "ends"):
        by = next((noun for kid in verb.kids("agent") for noun in kid.kids("pobj")), None)
        return _Event(statement, verb.root, _named(by), subject, periods[0])
    return _Event(statement, verb.root, subject, _named(next(iter(verb.kids("dobj")), None)), periods[0])


def _named(word: Word | None) -> str:
    return identity(word) if word and word.name else ""
