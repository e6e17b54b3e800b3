"""Superlatives, and comparisons of values and of counts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from secondsource.agent.engines.local.brain.details import attributes_for, said_in_full
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.frames import Frame
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import Kind, Measure, is_link, is_variable
from secondsource.tools.english.syntax import Word


@dataclass(frozen=True)
class Ranking:
    scale: Mapping[str, Any]
    position: int
    words: tuple[Word, ...]


def scale_of(draft: Draft, word: Word) -> Mapping[str, Any] | None:
    """What "oldest", "larger" or "most recent" orders by."""
    scales: dict[str, Mapping[str, Any]] = nouns("scales")
    if word.lower in ("first", "last"):
        return scales[word.lower]
    counts = word.head is not None and word.head.is_plural and word.head.kids("det")
    if word.lower in ("most", "fewest") and (counts or (word.kids("det") and word.dep != "advmod")):
        return {"by": [], "order": "highest" if word.lower == "most" else "lowest"}
    base = next((name for name in scales if word.lower in _degrees(name)), None)
    if base:
        return scales[base]
    degree = next((kid for kid in word.children if kid.lower in ("most", "more")), None)
    return scales.get(word.lower) if degree else None


def _degrees(adjective: str) -> set[str]:
    stems = {adjective.removesuffix("e"), adjective + adjective[-1], adjective.removesuffix("y") + "i"}
    return {stem + ending for stem in stems for ending in ("er", "est")}


def ranking_in(draft: Draft, frame: Frame) -> Ranking | None:
    ordinals = [a.word for a in frame.arguments if a.word.quantity and a.word.quantity.ordinal]
    position = int(ordinals[0].quantity.value) if ordinals and ordinals[0].quantity else 1
    for word in frame.words:
        scale = scale_of(draft, word)
        if scale and not any(other.lower == "than" for other in draft.sentence.words):
            degree = [kid for kid in word.children if kid.lower in ("most", "more")]
            return Ranking(scale, position, (word, *degree, *ordinals[:1]))
    return Ranking(nouns("scales")["first"], position, (ordinals[0],)) if ordinals else None


def over_all_others(draft: Draft, frame: Frame) -> Ranking | None:
    """ "More beds than any other site" is "the most beds of the sites"."""
    rivals = [a.word for a in frame.having("than") if {"any", "other"} <= {k.lower for k in a.word.children}]
    than = [word for word in frame.words if word.lower == "than"]
    for word in frame.words if rivals else ():
        counting: Mapping[str, Any] = {"by": [], "order": "highest" if word.lower == "more" else "lowest"}
        if scale := scale_of(draft, word) or (counting if draft.is_a(word, "comparatives") else None):
            return Ranking(scale, 1, (word, *than))
    return None


def measure_for(draft: Draft, scale: Mapping[str, Any], thing: Thing, words: Sequence[Word]) -> Measure:
    """By the attribute that is named ("by headcount"); else by the scale's own."""
    attributes = draft.catalogue.attributes
    if named := attributes_for(draft, thing.types, None, words, "amounting"):
        draft.use(words)
        return Measure(of=thing.term, attribute=draft.choose(sorted({item.key for item in named}), ""))
    paying = [term for term in thing.links if _pays(draft, term, thing)]
    if paying and "amount" in scale["by"]:
        return Measure(of=paying[0], attribute="amount")
    dated = attributes.in_group(thing.types, ["date"])
    if scale.get("time") and thing.is_variable and thing.links and not dated:
        return Measure(of=thing.links[0], attribute="date")
    keys = sorted({item.key for item in said_in_full(draft, attributes.in_group(thing.types, scale["by"]))})
    key = draft.choose(keys, f'what orders "{thing.word.text}"')
    draft.assumptions.append(f"The order is by {key}.")
    # Where such pages have a second figure or date, that may be the one that is meant.
    rivals = attributes.of(thing.types, "date" if "date" in scale["by"] else "number")
    draft.loose |= any(item.key != key for item in rivals)
    return Measure(of=thing.term, attribute=key)


def _pays(draft: Draft, term: str, thing: Thing) -> bool:
    """The biggest investor is the one that put in most, not the one with most staff."""
    link = draft.link_at(term)
    relation = draft.catalogue.relations.get(link.relation)
    return link.source == thing.term and relation is not None and relation.through


def rank(draft: Draft, ranking: Ranking, thing: Thing, winner: Thing, words: Sequence[Word]) -> None:
    if winner.is_variable:
        raise Unreadable(f'who is "{ranking.words[0].text}"')
    draft.use(ranking.words)
    measure = measure_for(draft, ranking.scale, thing, [word for word in words if word not in ranking.words])
    order, position = ranking.scale["order"], ranking.position
    draft.ask(
        Kind.RANK, subject=thing.term, measure=measure, order=order, position=position, answer=winner.term
    )


def compare(draft: Draft, direction: Word, measure: Measure, baseline: Measure, gap: Word | None) -> None:
    draft.use([direction])
    draft.ask(Kind.COMPARISON, measure=measure, baseline=baseline, answer=direction.text)
    if gap:
        draft.use([gap])
        draft.ask(Kind.CHANGE, measure=measure, baseline=baseline, answer=gap.text)


def compare_scaled(draft: Draft, frame: Frame, one: Thing, other: Thing) -> None:
    """ "Acme is older than Bolt", "Acme has more staff than Bolt"."""
    draft.use(word for word in frame.words if word.lower == "than")
    scaled = next((word for word in frame.words if scale_of(draft, word)), None)
    direction = scaled or next((word for word in frame.words if draft.is_a(word, "comparatives")), None)
    if direction is None:
        raise Unreadable('what "than" compares')
    draft.use([direction])
    words = draft.unused(frame.words)
    measure = measure_for(draft, (scaled and scale_of(draft, scaled)) or {"by": []}, one, words)
    compare(draft, direction, measure, measure.model_copy(update={"of": other.term}), None)


def event_measure(draft: Draft, noun: Word) -> Measure:
    """ "Acme's launch in Spain": a line in the timeline of the page named, or of the one in mind."""
    words = noun.subtree()
    owners = [word.name.slug for word in words if word.name and word.name.slug]
    kinds = [t for t in draft.catalogue.vocabulary.types if draft.catalogue.class_of(t) == "other"]
    owner = None if owners else draft.from_context(noun, kinds)
    if len(owners) > 1 or not (owners or owner):
        raise Unreadable(f'whose "{noun.text}" is meant')
    draft.use(words)
    said = " ".join(word.text for word in words if not (word.name and word.name.slug))
    return Measure(of=owner.term if owner else owners[0], event=said)


def compare_counts(draft: Draft, bound: Mapping[Word, Thing]) -> None:
    if draft.counted:
        word, thing = draft.counted
        subjects = [bound[kid] for kid in draft.sentence.root.kids("nsubj") if kid in bound and kid.name]
        if word.lower not in ("more", "fewer") or len(subjects) != 1 or subjects[0].word.kids("conj"):
            raise Unreadable(f'who has "{word.text}"')
        draft.use([word])
        _more_than(draft, word, thing, subjects[0])


def _more_than(draft: Draft, word: Word, thing: Thing, subject: Thing) -> None:
    after = [w for w in draft.unused(draft.sentence.words) if w.start > word.start]
    rival = after[1].name.slug if len(after) == 2 and after[0].lower == "than" and after[1].name else None
    if rival is None:
        raise Unreadable('what "than" compares')
    draft.use(after)
    theirs = _copy(draft, len(draft.links), len(draft.filters), thing.term, {subject.term: rival})
    draft.ask(Kind.COMPARISON, measure=_count(thing.term), baseline=_count(theirs), answer=word.text)


def _copy(draft: Draft, links: int, filters: int, term: str, swapped: Mapping[str, str]) -> str:
    """Repeat the first links and filters on fresh variables, and return the twin of a term."""
    offset = len(draft.links)

    def twin(term: str) -> str:
        if is_link(term):
            return f"#{int(term[1:]) + offset}"
        return f"{term}b" if is_variable(term) else swapped.get(term, term)

    draft.links += [
        k.model_copy(update={"source": twin(k.source), "target": twin(k.target)}) for k in draft.links[:links]
    ]
    draft.filters += [item.model_copy(update={"of": twin(item.of)}) for item in draft.filters[:filters]]
    return twin(term)


def _count(term: str) -> Measure:
    return Measure(function="count", of=term)
