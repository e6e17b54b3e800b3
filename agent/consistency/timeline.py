"""One date given two ways, and events in an order that cannot be."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations

from secondsource.agent.consistency.conflict import Conflict
from secondsource.agent.consistency.repeats import conflict
from secondsource.agent.consistency.statements import Statement, identity, listed
from secondsource.tools.clauses import is_passive
from secondsource.tools.dates import Period
from secondsource.tools.english import English
from secondsource.tools.syntax import Word


@dataclass(frozen=True)
class _Event:
    statement: Statement
    verb: str
    agent: str
    patient: str
    """What was founded or joined; or who was born or died."""
    when: Period


def impossible_dates(statements: Sequence[Statement], english: English) -> Iterator[Conflict]:
    events = [event for statement in statements if (event := _event(statement, english))]
    involving: dict[str, list[_Event]] = defaultdict(list)
    for event in events:
        for name in {event.agent, event.patient} - {""}:
            involving[name].append(event)
    reported: set[frozenset[int]] = set()
    for one, other in (pair for name in sorted(involving) for pair in permutations(involving[name], 2)):
        pair = frozenset({id(one), id(other)})
        if (
            one.when.last < other.when.first
            and pair not in reported
            and (why := _bars(one, other, english)) is not None
        ):
            reported.add(pair)
            first, second = sorted((one.statement, other.statement), key=lambda each: each.claim.start)
            yield conflict(first, second, why)


def _bars(earlier: _Event, later: _Event, english: English) -> str | None:
    """Why the two cannot have happened in this order, if they cannot."""

    def is_among(event: _Event, name: str) -> bool:
        return event.verb in listed(english, name)

    same_patient = bool(earlier.patient) and earlier.patient == later.patient
    agents_agree = (
        not (earlier.agent and later.agent) or earlier.agent == later.agent or is_among(later, "begins")
    )
    if (
        same_patient
        and agents_agree
        and is_among(earlier, "once")
        and (
            earlier.verb == later.verb
            or (
                is_among(earlier, "begins")
                and is_among(later, "begins")
                and "incorpor" not in (earlier.verb, later.verb)
            )
        )
    ):
        return ""
    involved = (earlier.agent, earlier.patient)
    if (
        later.patient
        and is_among(later, "begins")
        and later.patient in involved
        and later.verb != "incorpor"
        and (is_among(earlier, "deeds") or is_among(earlier, "ends"))
    ):
        return ": one comes before the beginning that the other dates"
    if (
        earlier.patient
        and is_among(earlier, "ends")
        and later.agent == earlier.patient
        and is_among(later, "deeds")
    ):
        return ": one comes after the end that the other dates"
    if (
        is_among(earlier, "leaves")
        and is_among(later, "joins")
        and same_patient
        and earlier.agent == later.agent != ""
    ):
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
