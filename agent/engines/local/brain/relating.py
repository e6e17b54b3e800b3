"""Links between things: those that a verb or noun names, and those that a bare "of" or "with" leaves open."""

from collections.abc import Sequence
from typing import Literal

from secondsource.agent.engines.local.brain.draft import Draft, Thing
from secondsource.agent.engines.local.derive.facts import facts_of
from secondsource.agent.engines.local.frames import Frame
from secondsource.graphstore.graph.language.catalogue import Fit, Match
from secondsource.graphstore.graph.language.lexicon import Relation
from secondsource.schemas.assertion import ANY_RELATION
from secondsource.tools.english.clauses import tense_of
from secondsource.tools.english.syntax import Word

Tense = Literal["now", "ended", "ever"]


def tense(draft: Draft, frame: Frame, verb: Word | None) -> Tense:
    """Without a verb, as in "Acme's chair, Ann", a role is a present one."""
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
