"""Statements that cannot both be true: one figure, post or date given two ways, or events out of order."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

from secondsource.agent.checks.consistency.conflict import Conflict
from secondsource.agent.checks.consistency.excerpts import are_apart, interval
from secondsource.agent.checks.consistency.statements import Statement, identity, listed
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import is_passive
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.words import word_lists, words
from secondsource.tools.values.dates import Period, find_dates

# Each statement is compared with this many later ones on its subject. All pairs would cost their square.
_MOST_COMPARED = 50
_Item = TypeVar("_Item")
# A document that dates more of one thing's beginnings and ends than this has contradicted itself already.
_MOST_LANDMARKS = 20


class _Post(NamedTuple):
    name: str
    is_chief: bool
    """Whoever holds it holds no other chief's post."""


class _Holding(NamedTuple):
    statement: Statement
    person: frozenset[str]
    """The words of their name."""
    body: str
    post: _Post


def _near_pairs(items: Sequence[_Item]) -> Iterator[tuple[_Item, _Item]]:
    for at, one in enumerate(items, 1):
        for other in items[at : at + _MOST_COMPARED]:
            yield one, other


def conflict(one: Statement, other: Statement, why: str = "") -> Conflict:
    problem = f"“{one.claim.text}” and “{other.claim.text}” cannot both be true{why}."
    return Conflict(one.claim, other.claim, problem)


def figures_given_twice(statements: Sequence[Statement], reader: Reader) -> Iterator[Conflict]:
    """Pairs of statements that give one measure, in one scope, two values."""
    groups: dict[object, list[Statement]] = defaultdict(list)
    for statement in statements:
        if key := _what_is_measured(statement, reader.english):
            groups[key].append(statement)
    for group in groups.values():
        for one, other in _near_pairs(group):
            ours, theirs = one.figures[0], other.figures[0].converted(one.figures[0].unit)
            ends = interval(ours), theirs and interval(theirs)
            if ends[0] and ends[1] and are_apart(ends[0], ends[1]) and _in_one_scope(one, other, reader):
                yield conflict(one, other)
                break


def _what_is_measured(statement: Statement, english: English) -> object:
    """All of a statement but its figure and its verb."""
    subject = statement.subject
    if len(statement.figures) != 1 or statement.verb.root not in listed(english, "states") or not subject:
        return None
    is_vague = (
        subject.quantity or subject.kids("nummod") or {"a", "an"} & {kid.lower for kid in subject.kids("det")}
    )
    # In "Orla 8.1 is retired" the number tells which one.
    is_a_name = statement.figures[0].start < statement.verb.start
    if is_vague or is_a_name or (subject.pos == "PRON" and subject.lower != "we"):
        return None
    plain = " ".join(
        word.text for word in statement.words if not word.mark or (word.quantity and word.quantity.ordinal)
    )
    content = english.content(plain) - listed(english, "states") - listed(english, "idle") - {"we", "our"}
    periods = frozenset((each.first, each.last) for each in statement.periods)
    names = tuple(map(identity, statement.names))
    return (content, names, periods, statement.is_past and not periods) if content or names else None


def _in_one_scope(one: Statement, other: Statement, reader: Reader) -> bool:
    if not one.periods and one.is_past and one.last_date != other.last_date:
        return False
    differing = " ".join(sorted(set(one.headings) ^ set(other.headings)))
    if not differing:
        return bool(one.names) or one.last_date == other.last_date or bool(one.periods)
    is_dated = bool(find_dates(differing, reader.today)) and not one.periods
    sets_apart = listed(reader.english, "scoping").intersection(reader.english.roots(differing))
    # Under two headings, "revenue was" may be of two regions. A name, or a summary, says that it is not.
    is_named = bool(one.names) or _is_general(one.headings, other.headings)
    return is_named and not is_dated and not sets_apart


def _is_general(one: Sequence[str], other: Sequence[str]) -> bool:
    general = set(word_lists(__package__, "wording")["statements"]["general"].split())
    return all(general.issuperset(words(heading)) for heading in set(one) ^ set(other))


@cache
def _posts() -> dict[str, _Post]:
    """By each of their names."""
    posts = word_lists(__package__, "wording")["posts"]
    return {
        name: _Post(group.partition(",")[0], kind == "chiefs")
        for kind, groups in posts.items()
        for group in groups
        for name in group.split(", ")
    }


def posts_given_twice(statements: Sequence[Statement]) -> Iterator[Conflict]:
    """Pairs of statements that give one post two holders, or one person two chiefs' posts."""
    by_body: dict[str, list[_Holding]] = defaultdict(list)
    for holding in filter(None, map(_holding, statements)):
        by_body[holding.body].append(holding)
    for one, other in (pair for holdings in by_body.values() for pair in _near_pairs(holdings)):
        is_one_person = one.person <= other.person or other.person <= one.person
        two_holders = one.post == other.post and not is_one_person
        two_posts = is_one_person and one.post != other.post and one.post.is_chief and other.post.is_chief
        # One sentence may give a person two posts.
        if (two_holders or two_posts) and one.statement.sentence != other.statement.sentence:
            yield conflict(one.statement, other.statement)


def _holding(statement: Statement) -> _Holding | None:
    """Who holds which post where, from "Ann is the CEO of Acme" or "Acme's CEO is Ann"."""
    if statement.verb.root != "be" or statement.is_past or statement.periods or len(statement.names) != 2:
        return None
    names = statement.names
    bodies = [name for name in names if name.dep in ("poss", "pobj", "compound", "nmod")]
    rest = " ".join(word.lower for word in statement.words if word not in names and not word.is_punctuation)
    said = " ".join(word for word in words(rest) if word not in ("is", "the", "s", "of", "at", "a"))
    if len(bodies) != 1 or said not in _posts():
        return None
    person = next(name for name in names if name is not bodies[0])
    return _Holding(statement, frozenset(words(person.text)), identity(bodies[0]), _posts()[said])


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
