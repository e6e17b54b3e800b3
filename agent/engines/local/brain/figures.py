"""What a figure measures: a value on a page or a link, or a sum over pages."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.cues import (
    attributes_for,
    cues_for,
    has_key,
    said_in_full,
    state,
    types_of,
)
from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.brain.relating import relate_loosely
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.agent.engines.local.frames import Argument, Frame
from secondsource.graphstore.graph.language.attributes import Attribute
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import Kind, Measure
from secondsource.tools.english.syntax import Word
from secondsource.tools.values.quantities import is_currency


def settle_figure(
    draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing], links: Sequence[str]
) -> None:
    word = argument.word
    assert word.quantity is not None
    words, money = cues_for(draft, frame, word, things), is_currency(word.quantity.unit)
    draft.use([*words, word])
    summed = any(draft.is_a(w, "summing") for w in draft.sentence.words)
    draft.take(Frame(word, list(draft.sentence.words)), "summing")
    function = "average" if any(draft.is_a(w, "averaging") for w in frame.words) else "sum"
    if links and not (things[0].is_variable and _numbers(draft, things[0].types, words, money)):
        _paid(draft, word, words, links, summed)
    elif found := _numbers(draft, types_of(things), words, money):
        keys = sorted({item.key for item in found if has_key(draft, things[0], item.key)})
        key = draft.choose(keys or [found[0].key], "")
        if len(things) > 1 and (summed or function == "average"):
            things = [_gathered(draft, things)]
        # A figure for two may be each one's, or that of the two together.
        draft.loose |= len(things) > 1 and all(w.lower not in ("each", "both") for w in draft.sentence.words)
        plural = any(each.is_plural for each in [things[0].word, *(words if money else ())])
        is_set = things[0].is_variable and (summed or (plural and frame.head.is_verb))
        for thing in things:
            if is_set and (summed or function == "average" or money) and not word.quantity.strict:
                draft.ask(
                    Kind.AGGREGATE,
                    measure=Measure(function=function, of=thing.term, attribute=key),
                    answer=word.text,
                )
            else:
                state(draft, thing.term, key, word)
    else:
        _summed_over_neighbours(draft, word, words, things, function)


def _numbers(draft: Draft, types: frozenset[str], words: Sequence[Word], money: bool) -> list[Attribute]:
    found = attributes_for(draft, types, "number", words, "amounting")
    if not found and money and all(draft.is_a(word, "amounting", "summing", "averaging") for word in words):
        found = said_in_full(draft, draft.catalogue.attributes.in_group(types, ["amount"]))
    return [item for item in found if not (money and "headcount" in item.groups)]


def _gathered(draft: Draft, things: Sequence[Thing]) -> Thing:
    """One variable for several named things."""
    if len(things) == 1 and things[0].is_variable:
        return things[0]
    if any(thing.is_variable for thing in things):
        raise Unreadable("which things are taken together")
    group = draft.variable(things[0].word)
    group.types = types_of(things)
    draft.where(group.term, "name", "is", *(thing.term for thing in things))
    return group


def _summed_over_neighbours(
    draft: Draft, word: Word, words: Sequence[Word], things: Sequence[Thing], function: str
) -> None:
    """ "Acme has raised $5M" is the sum over its deals."""
    assert word.quantity is not None
    catalogue, types = draft.catalogue, types_of(things)
    near = frozenset(t for t in catalogue.vocabulary.types if catalogue.joining({t}, types)) - types
    found = _numbers(draft, near, words, money=True) if words and is_currency(word.quantity.unit) else []
    named = {word.root for word in words}
    found = [item for item in found if catalogue.is_dealing(item.page_type) or item.own & named]
    attribute = draft.choose(found, f'what "{word.text}" measures')
    things = things if len(things) == 1 else [_gathered(draft, things)]
    deals = draft.variable(word, [attribute.page_type])
    _need_owner(draft, attribute, things[0])
    relate_loosely(draft, deals, things[0])
    if any(cue.is_noun and not cue.is_plural and cue.root in attribute.own for cue in words):
        # "The fee" is on one of the pages, and the others need not have any.
        draft.where(deals.term, attribute.key, "is", ANY_VALUE)
    measure = Measure.model_validate({"function": function, "of": deals.term, "attribute": attribute.key})
    draft.ask(Kind.AGGREGATE, measure=measure, answer=word.text)


def _need_owner(draft: Draft, attribute: Attribute, payer: Thing) -> None:
    if "our" in attribute.key.split("_") and payer.term != draft.reader.we:
        raise Unreadable(f'what "{payer.word.text}" paid')


def _paid(draft: Draft, word: Word, words: Sequence[Word], links: Sequence[str], summed: bool) -> None:
    """ "Ann put $5M into Acme": a figure on the link, or our own share of the deals behind it."""
    assert word.quantity is not None
    link, catalogue = draft.link_at(links[0]), draft.catalogue
    relation = catalogue.relations.get(link.relation)
    plain = all(draft.is_a(w, "amounting", "summing") or w.lower == "amount" for w in words)
    if len(links) > 1 or not (relation and relation.through and plain and is_currency(word.quantity.unit)):
        raise Unreadable(f'what "{word.text}" measures')
    target_type = draft.reader.names.type_of(link.target)
    deal_types = {t for t in catalogue.vocabulary.types if t == target_type and catalogue.is_dealing(t)}
    deal_types = deal_types or {
        t for t in catalogue.vocabulary.types for _, far in catalogue.beyond(t) if far == target_type
    }
    ours = (
        catalogue.attributes.in_group(deal_types, ["contribution"]) if link.source == draft.reader.we else []
    )
    # A grant has one giver, so its amount is the giver's. A round's is not.
    gifts = {t for t in deal_types if t in nouns("gifts")} if link.relation == "funded" else set()
    ours = ours or catalogue.attributes.in_group(gifts, ["amount"])
    if not ours:
        raise Unreadable(f'what "{word.text}" measures')
    if ours[0].page_type == target_type:
        state(draft, link.target, ours[0].key, word)
    else:
        deals = draft.variable(word, [ours[0].page_type])
        draft.link(Thing(link.source, frozenset(), word), link.relation, deals)
        relate_loosely(draft, deals, Thing(link.target, frozenset([target_type]), word))
        draft.ask(
            Kind.AGGREGATE,
            measure=Measure(function="sum", of=deals.term, attribute=ours[0].key),
            answer=word.text,
        )
