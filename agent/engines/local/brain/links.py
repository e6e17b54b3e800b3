"""Links between things: those that a verb or noun names, and those that a bare "of" or "with" leaves open."""

from collections.abc import Sequence
from typing import Literal

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.derive.facts import facts_of
from secondsource.agent.engines.local.frames import Frame, agent_match, job_title
from secondsource.graphstore.graph.language.catalogue import Fit, Match
from secondsource.graphstore.graph.language.lexicon import Relation, may_name_an_agent
from secondsource.schemas.assertion import ANY_RELATION
from secondsource.tools.english.clauses import tense_of
from secondsource.tools.english.syntax import Word

Tense = Literal["now", "ended", "ever"]


def tense(draft: Draft, frame: Frame, verb: Word | None) -> Tense:
    """When a link holds. Without a verb, as in "Acme's chair, Ann", a role is a present one."""
    if over := frame.says("ended"):
        draft.use(over)
        if any(word.lower == "longer" for word in over):
            draft.use(frame.negators)
        return "ended"
    if verb is None or tense_of(verb) == "present":
        return "now"
    running = bool(frame.having("since") or frame.says("now")) or verb.tag == "VBG"
    return "now" if tense_of(verb) == "perfect" and running else "ever"


def far_types(draft: Draft, relation: Relation, near: Sequence[Thing], near_acts: bool) -> frozenset[str]:
    """What may stand at the other end. A count of investments is one of companies, not of deals too."""
    catalogue, known = draft.catalogue, {page_type for thing in near for page_type in thing.types}
    ends = [pair if near_acts else pair[::-1] for pair in catalogue.recorded_ends(relation.name)]
    found = {far for own, far in ends if not known or own in known} or {far for _, far in ends}
    if "" in found:
        return frozenset()
    return frozenset(
        {far for far in found if not catalogue.beyond(far)} or found if relation.through else found
    )


def relate(
    draft: Draft, match: Match, agents: Sequence[Thing], patients: Sequence[Thing], frame: Frame, when: Tense
) -> list[str]:
    relation, use = match.relation, match.phrase.use
    draft.use([*match.words, *(word for word in frame.words if word.root in relation.extras)])
    if personal := [word for word in frame.words if word.root in relation.personal]:
        people = draft.catalogue.types_named("person")
        for agent in agents:
            draft.restrict(agent, people)
        draft.use(personal if all(agent.types <= people for agent in agents) else ())
    momentary = all(draft.catalogue.is_momentary(t) for patient in patients for t in patient.types or [""])
    if use in ("begins", "ends"):
        when = "ended" if use == "ends" else "ever"
    elif when == "ended" and (momentary or not relation.lasting):
        when = "ever"
    for agent in agents if relation.by == ("person",) else ():
        draft.restrict(agent, draft.catalogue.types_named("person"))
    for patient in patients:
        draft.restrict(patient, far_types(draft, relation, agents, near_acts=True))
    return [draft.link(agent, relation.name, patient, tense=when) for agent in agents for patient in patients]


def implied_patient(draft: Draft, relation: Relation, agents: Sequence[Thing], word: Word) -> Thing | None:
    """What "Ann attended" or "sits on the board" leaves unsaid."""
    catalogue = draft.catalogue
    acting = {page_type for agent in agents for page_type in agent.types}
    fits = {
        page_type: catalogue.fit(relation, acting, {page_type}) for page_type in catalogue.vocabulary.types
    }
    best = Fit.RECORDED if Fit.RECORDED in fits.values() else Fit.PLAUSIBLE
    named = [Thing(w.name.slug, frozenset(), w) for w in draft.sentence.words if w.name and w.name.slug]
    return draft.from_context(word, (page_type for page_type, fit in fits.items() if fit is best), named)


def workplace(draft: Draft, holder: Thing, word: Word) -> Thing:
    """Where "Ann is the treasurer" is so: at the page in the context, or else anywhere."""
    works_at, catalogue = draft.catalogue.relations["works_at"], draft.catalogue
    types = [each for each in catalogue.vocabulary.types if catalogue.fit(works_at, holder.types, {each})]
    return draft.from_context(word, types, [holder]) or draft.variable(word)


def relate_loosely(
    draft: Draft, one: Thing, other: Thing, when: Tense = "ever", besides: str = "", *, any_part: bool = False
) -> list[str]:
    """Each relation that the brain records between two such things is a reading.

    Unless `any_part` is meant, only those in which the named one is known to stand.
    """
    catalogue = draft.catalogue
    is_us = other.term == draft.reader.we and one.is_variable
    direct = catalogue.joining(one.types, other.types, directly=True)
    options = [
        option for option in direct or catalogue.joining(one.types, other.types) if option[0] != besides
    ]
    if is_us and (not direct or all(catalogue.class_of(page_type) == "event" for page_type in one.types)):
        draft.assume("Every such page in the brain is ours.")
        return []
    names = {name for name, _ in options}
    # Leading a round is one way of being in it, and a filing link says least of all.
    weaker = {"led"} if "invested_in" in names else {"founded", "led"} if "works_at" in names else set()
    weaker |= {"chaired"} if "member_of" in names else set()
    weaker |= {name for name in names if set(catalogue.relations[name].implies) & names}
    options = [option for option in options if option[0] not in weaker]
    if len(options) > 1 and not (one.is_variable or other.is_variable) and not _pays(draft, options):
        return [draft.link(one, ANY_RELATION, other, tense=when)]
    played = parts_played(draft, other, one) | parts_played(draft, one, other)
    if is_us and not played:
        draft.assume("Every such page in the brain is ours.")
        return []
    if (one.is_variable or other.is_variable) and not any_part:
        # A firm that is only ever the builder has "its sites" as their builder.
        options = [option for option in options if option[0] in played] or options
    name, forward = draft.choose(options, f'how "{one.word.text}" and "{other.word.text}" are related')
    if len(options) > 1:
        draft.assume(f'"{one.word.text}" and "{other.word.text}" are joined by {name}.')
    source, target = (one, other) if forward else (other, one)
    return [draft.link(source, name, target, tense=when if catalogue.relations[name].lasting else "ever")]


def parts_played(draft: Draft, page: Thing, kind: Thing) -> set[str]:
    """The relations in which this very page is linked to any page of that kind."""
    reader = draft.reader
    edges = reader.brain.edges(page.term) if reader.brain and not page.is_variable else []
    return {
        relation
        for fact in (fact for edge in edges for fact in facts_of(edge, reader))
        if reader.names.type_of(fact.target if fact.source == page.term else fact.source) in kind.types
        for relation in draft.catalogue.entailed(fact.relation, fact.role)
    }


def _pays(draft: Draft, options: Sequence[tuple[str, bool]]) -> bool:
    return any(draft.catalogue.relations[name].through for name, _ in options)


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
    """Whether a noun needs an owner: "the investor" does, but "an investor" may be anybody's."""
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
