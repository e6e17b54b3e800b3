"""The links that a common noun stands for: "investments", "founder of Acme", "head of sales"."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.brain.relating import (
    Tense,
    far_types,
    implied_patient,
    relate,
    relate_loosely,
    workplace,
)
from secondsource.agent.engines.local.frames import Frame, agent_match, job_title
from secondsource.graphstore.graph.language.catalogue import Fit, Match
from secondsource.graphstore.graph.language.lexicon import may_name_an_agent
from secondsource.schemas.assertion import ANY_RELATION


def links_for(
    draft: Draft,
    frame: Frame,
    things: list[Thing],
    types: frozenset[str],
    others: list[Thing],
    when: Tense,
    is_kind: bool,
) -> list[str]:
    """`others` are the things that the noun's phrase names. `is_kind` says that it names a type of page."""
    catalogue = draft.catalogue
    far = {page_type for other in others for page_type in other.types}
    if objects := _objects_match(draft, frame, others, types):
        draft.restrict(things[0], types if not catalogue.is_dealing(next(iter(types), "")) else ())
        acting = far_types(draft, objects.relation, things, near_acts=False)
        owners = others or list(filter(None, [draft.from_context(frame.head, acting)]))
        if not owners:
            raise Unreadable(f'whose "{frame.head.text}" is meant')
        return relate(draft, objects, owners, things, frame, when)
    match = agent_match(frame, types, far, catalogue)
    # "A contractor" is a kind of page; "the contractor" is somebody's.
    definite = not things[0].is_variable and any(kid.lower == "the" for kid in frame.head.children)
    if definite and is_kind and not (match or others):
        raise Unreadable(f'whose "{frame.head.text}" is meant')
    if match and (others or definite or not is_kind):
        # In "our visitors at the opening", "our" only says whose the opening was.
        fitting = [o for o in others if catalogue.fit(match.relation, types, o.types) is Fit.RECORDED]
        others = [o for o in others if o in fitting or not (fitting and o.term == draft.reader.we)]
        implied = others or list(filter(None, [_implied(draft, match, things, frame)]))
        if not implied and _is_somebodys(frame):
            raise Unreadable(f'whose "{frame.head.text}" is meant')
        return relate(draft, match, things, implied or [draft.variable(frame.head)], frame, when)
    if not is_kind:
        return _job(draft, frame, things, others, when)
    if not things[0].is_variable and not others:
        for thing in things:
            draft.where(thing.term, "type", "is", *sorted(thing.types))
    return [
        link for thing in things for other in others for link in relate_loosely(draft, thing, other, when)
    ]


def _is_somebodys(frame: Frame) -> bool:
    """ "An investor" may be anybody's. "The investor" and "investors include" may not."""
    return not (frame.having("number") or any(kid.lower in ("a", "an") for kid in frame.head.children))


def _implied(draft: Draft, match: Match, things: Sequence[Thing], frame: Frame) -> Thing | None:
    counted = things[0].is_variable and frame.having("number")
    return None if counted else implied_patient(draft, match.relation, things, frame.head)


def _objects_match(
    draft: Draft, frame: Frame, owners: Sequence[Thing], types: frozenset[str]
) -> Match | None:
    """ "Investments", or the "portfolio" of "portfolio company"."""
    acting = {page_type for owner in owners for page_type in owner.types}
    nouns = [frame.head, *frame.head.kids("compound")]
    matches = [
        m
        for noun in nouns
        for m in draft.catalogue.noun_matches(noun, frame.words)
        if m.phrase.use == "objects"
    ]
    fitting = [m for m in matches if draft.catalogue.fit(m.relation, acting, types) is Fit.RECORDED]
    return max(fitting, key=lambda match: len(match.words), default=None)


def _job(
    draft: Draft, frame: Frame, things: Sequence[Thing], others: Sequence[Thing], when: Tense
) -> list[str]:
    title = job_title(frame)
    people = draft.catalogue.types_named("person")
    is_title = draft.catalogue.is_job(frame.head.lower) or may_name_an_agent(
        frame.head.lower, draft.reader.english
    )
    if not is_title or any(thing.types and not thing.types <= people for thing in things):
        raise Unreadable(f'"{frame.head.text}"')
    draft.use(title)
    role = " ".join(word.text for word in sorted(title, key=lambda word: word.start))
    places = others or [workplace(draft, things[0], frame.head)]
    if not others and places[0].is_variable and frame.head.dep == "attr" and _is_somebodys(frame):
        raise Unreadable(f'whose "{frame.head.text}" is meant')
    return [
        draft.link(thing, ANY_RELATION, place, role=role, tense=when) for thing in things for place in places
    ]
