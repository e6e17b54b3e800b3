"""A frame's dates, figures and values: as questions about named things, as filters on unnamed ones."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.cues import (
    attributes_for,
    cues_for,
    has_key,
    said_in_full,
    state,
    types_of,
)
from secondsource.agent.engines.local.brain.draft import Draft, Thing, cue_list
from secondsource.agent.engines.local.brain.figures import settle_figure
from secondsource.agent.engines.local.brain.omissions import stands_alone
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.agent.engines.local.frames import Argument, Frame
from secondsource.graphstore.graph.language.attributes import Attribute
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import ANY_RELATION, is_variable
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.words import fold


def settle(
    draft: Draft, frame: Frame, things: Sequence[Thing], links: Sequence[str] = (), use: str = ""
) -> None:
    """Attach whatever dates, figures and values are left to the frame's links, or else to its things."""
    for argument in frame.arguments:
        word = argument.word
        if word in draft.used:
            continue
        if word.period and links:
            for link in links:
                _date_link(draft, argument, link, use)
        elif word.period and things:
            _date_things(draft, frame, argument, things)
        elif word.quantity and not word.quantity.ordinal and things:
            settle_figure(draft, frame, argument, things, links)
        elif word.name and not word.name.slugs and things:
            _value(draft, frame, argument, things)
    if things and not links:
        _plain_values(draft, frame, things)
        _stages(draft, frame, things)


def _bound(draft: Draft, argument: Argument) -> dict[str, str]:
    before = draft.sentence.before(argument.word)
    slot = before.lower if before and before.lower in cue_list("dates") else argument.slot
    if slot in cue_list("dates"):
        draft.use(word for word in [before, *argument.word.ancestors()] if word and word.lower == slot)
    return dict(cue_list("dates").get(slot, {"end": "", "op": "is"}))


def _date_link(draft: Draft, argument: Argument, term: str, use: str) -> None:
    word, link, bound = argument.word, draft.link_at(term), _bound(draft, argument)
    assert word.period is not None
    named = not (is_variable(link.source) or is_variable(link.target))
    target_type = draft.reader.names.type_of(link.target)
    relation = draft.catalogue.relations.get(link.relation)
    lasting = link.relation == ANY_RELATION or bool(relation and relation.lasting)
    lasting &= not draft.catalogue.is_momentary(target_type)
    end = {"begins": "since", "ends": "until"}.get(use, "")
    if end or not (lasting or (bound["end"] and named)):
        state(draft, term, end or "date", word, bound["op"], asks=named)
    elif word.period.precision == "range":
        draft.where(term, "since", "is", str(word.period.first.year))
        draft.where(term, "until", "is", str(word.period.last.year))
        draft.use([word])
    elif bound["end"] and (named or bound["end"] == "until"):
        state(draft, term, bound["end"], word, asks=named)
    else:
        state(draft, term, "date", word, "during" if bound["op"] == "is" else bound["op"])


def _date_things(draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing]) -> None:
    types, bound = types_of(things), _bound(draft, argument)
    words = cues_for(draft, frame, argument.word, things)
    found = attributes_for(draft, types, "date", words, "happening")
    if not found and all(draft.is_a(word, "happening", "having") for word in words):
        # A thing "dates from" its start, but it did not close or meet then.
        groups = ["date", "start"] if all(word.root in ("be", "date") for word in words) else ["date"]
        found = said_in_full(draft, draft.catalogue.attributes.in_group(types, groups))
        dated = all(draft.catalogue.class_of(page_type) == "event" for page_type in types)
        keys = ["date"] if dated else sorted({item.key for item in found})
    else:
        keys = sorted({item.key for item in found})
    keys = [key for key in keys if key == "date" or has_key(draft, things[0], key)] or keys
    key = draft.choose(keys, f'what happened in "{argument.word.text}"')
    draft.use(words)
    for thing in things:
        # Of one named thing, "since 2020" gives the date. Of many, it bounds theirs.
        exact = bound["end"] == "since" and not thing.is_variable
        state(draft, thing.term, key, argument.word, "is" if exact else bound["op"])


def _value(draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing]) -> None:
    word, types, attributes = argument.word, types_of(things), draft.catalogue.attributes
    words = cues_for(draft, frame, word, things) if argument.slot != "modifier" else []
    found = attributes_for(draft, types, "text", words, "equating")
    holding = attributes.holding(types, word.text)
    if not words:
        places = said_in_full(draft, attributes.in_group(types, ["place"])) if argument.slot == "in" else []
        found = _meant(draft, holding, word) or places
    elif not found and all(draft.is_a(w, "happening", "amounting", "appearing") for w in words):
        found = _meant(draft, holding, word)
    keys = sorted({item.key for item in [item for item in found if item in holding] or found})
    key = draft.choose(keys, f'what "{word.text}" is')
    draft.use(words)
    for thing in things:
        state(draft, thing.term, key, word)


def _meant(draft: Draft, holding: Sequence[Attribute], value: Word) -> list[Attribute]:
    """The keys that a value may be given under. To have what is under `limitations` is not to have it."""
    roots = {word.root for word in draft.sentence.words}
    describes = value.dep in ("amod", "compound", "nmod", "acomp", "attr")
    return [
        item
        for item in said_in_full(draft, holding)
        if describes or item.own & roots or stands_alone(item, draft.reader)
    ]


def _plain_values(draft: Draft, frame: Frame, things: Sequence[Thing]) -> None:
    """Values that are ordinary words: "an active grant", "its stage is seed"."""
    left, types, source = draft.unused(frame.words), types_of(things), draft.sentence.source
    left.sort(key=lambda word: word.start)
    for first in range(len(left)):
        for last in reversed(range(first, len(left))):
            run = left[first : last + 1]
            text = source[run[0].start : run[-1].end]
            holding = _meant(draft, draft.catalogue.attributes.holding(types, text), run[-1])
            if holding and not draft.used & set(run):
                attribute = draft.choose(holding, "")
                draft.use([*run, *(word for word in left if word.root in attribute.own)])
                for thing in things:
                    state(draft, thing.term, attribute.key, Word(text, run[0].start, run[-1].end, fold(text)))


def stage_named(draft: Draft, word: Word, types: frozenset[str]) -> tuple[str, str] | None:
    """The key, and its value if any, by which pages record that a thing was "completed" or "signed"."""
    attributes, english = draft.catalogue.attributes, draft.reader.english
    if word.mark or word.tag not in ("VBD", "VBN", "JJ"):
        return None
    for item in attributes.of(types, "text"):
        for value in sorted(item.values) if item.key in nouns("stage_keys") else ():
            if english.root(value) == word.root:
                return item.key, value
    dates = [item for item in attributes.of(types, "date") if item.own == {word.root}]
    return (dates[0].key, "") if dates and word.tag != "JJ" else None


def _stages(draft: Draft, frame: Frame, things: Sequence[Thing]) -> None:
    for word in draft.unused(frame.words):
        if stage := stage_named(draft, word, types_of(things)):
            key, value = stage
            draft.use([word])
            for thing in things:
                if not value:
                    draft.where(thing.term, key, "is", ANY_VALUE)
                draft.where(thing.term, key, "is" if value else "at_most", value or str(draft.reader.today))
