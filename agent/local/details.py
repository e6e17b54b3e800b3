"""A frame's dates, figures and values: as questions about named things, as filters on unnamed ones."""

from collections.abc import Sequence

from secondsource.agent.local.draft import Draft, Thing, Unreadable, cue_list
from secondsource.agent.local.relating import relate_loosely
from secondsource.graphstore.derive.values import is_currency
from secondsource.graphstore.language.attributes import Attribute, ValueKind
from secondsource.graphstore.language.frames import Argument, Frame
from secondsource.graphstore.language.lexicon import nouns
from secondsource.schemas.assertion import ANY_RELATION, Kind, Measure, is_variable
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold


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
            _figure(draft, frame, argument, things, links)
        elif word.name and not word.name.slugs and things:
            _value(draft, frame, argument, things)
    if things and not links:
        _plain_values(draft, frame, things)


def _cues(draft: Draft, frame: Frame, word: Word, things: Sequence[Thing]) -> list[Word]:
    """The unused words that say what a figure or value is of: those on its own branch of the frame."""
    others = [
        a.word for a in frame.arguments if a.word is not word and a.word.mark and a.word not in draft.used
    ]
    foreign = {up for other in others for up in other.ancestors()} - set(word.ancestors())
    found = [w for w in draft.unused(frame.words) if w not in foreign and w.head not in foreign]
    own = [
        w for w in found if w.is_noun and any(draft.catalogue.can_call(t, w.lower) for t in _types(things))
    ]
    draft.use(own)
    return [w for w in found if w not in own and not draft.is_a(w, "only") and w.dep != "neg"]


def attributes_for(
    draft: Draft, types: frozenset[str], kind: ValueKind | None, words: Sequence[Word], filler: str
) -> list[Attribute]:
    """The attributes that the words name, with or without the verbs that only carry a value."""
    telling = [
        word for word in words if not draft.is_a(word, filler, "summing", "averaging", "having", "paying")
    ]
    for tried in (words, telling):
        roots = {root for word in tried for root in draft.reader.english.content(word.lower)}
        if found := draft.catalogue.attributes.named(types, kind, roots):
            return found
    return []


def _types(things: Sequence[Thing]) -> frozenset[str]:
    return frozenset(page_type for thing in things for page_type in thing.types)


def _state(draft: Draft, term: str, attribute: str, word: Word, op: str = "is", asks: bool = True) -> None:
    draft.use([word])
    if asks and op == "is" and not is_variable(term) and not draft.negated:
        draft.ask(Kind.ATTRIBUTE, measure=Measure(of=term, attribute=attribute), answer=word.text)
    else:
        draft.where(term, attribute, op, word.text)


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
        _state(draft, term, end or "date", word, bound["op"], asks=named)
    elif word.period.precision == "range":
        draft.where(term, "since", "is", str(word.period.first.year))
        draft.where(term, "until", "is", str(word.period.last.year))
        draft.use([word])
    elif bound["end"] and (named or bound["end"] == "until"):
        _state(draft, term, bound["end"], word, asks=named)
    else:
        _state(draft, term, "date", word, "during" if bound["op"] == "is" else bound["op"])


def _date_things(draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing]) -> None:
    types, bound = _types(things), _bound(draft, argument)
    words = _cues(draft, frame, argument.word, things)
    found = attributes_for(draft, types, "date", words, "happening")
    if not found and all(draft.is_a(word, "happening", "having") for word in words):
        found = draft.catalogue.attributes.in_group(types, ["date", "start"])
        dated = all(draft.catalogue.class_of(page_type) == "event" for page_type in types)
        keys = ["date"] if dated else sorted({item.key for item in found})
    else:
        keys = sorted({item.key for item in found})
    keys = [key for key in keys if key == "date" or _has(draft, things[0], key)] or keys
    key = draft.choose(keys, f'what happened in "{argument.word.text}"')
    draft.use(words)
    for thing in things:
        # Of one named thing, "since 2020" gives the date. Of many, it bounds theirs.
        exact = bound["end"] == "since" and not thing.is_variable
        _state(draft, thing.term, key, argument.word, "is" if exact else bound["op"])


def _figure(
    draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing], links: Sequence[str]
) -> None:
    word = argument.word
    assert word.quantity is not None
    words, money = _cues(draft, frame, word, things), is_currency(word.quantity.unit)
    draft.use([*words, word])
    summed = any(draft.is_a(w, "summing") for w in draft.sentence.words)
    draft.take(Frame(word, list(draft.sentence.words)), "summing")
    function = "average" if any(draft.is_a(w, "averaging") for w in frame.words) else "sum"
    if links and not (things[0].is_variable and _numbers(draft, things[0].types, words, money)):
        _paid(draft, word, words, links, summed)
    elif found := _numbers(draft, _types(things), words, money):
        keys = sorted({item.key for item in found if _has(draft, things[0], item.key)})
        key = draft.choose(keys or [found[0].key], "")
        if len(things) > 1 and (summed or function == "average"):
            things = [_gathered(draft, things)]
        is_set = things[0].is_variable and (summed or (things[0].word.is_plural and frame.head.is_verb))
        for thing in things:
            if is_set and (summed or function == "average" or money) and not word.quantity.strict:
                draft.ask(
                    Kind.AGGREGATE,
                    measure=Measure(function=function, of=thing.term, attribute=key),
                    answer=word.text,
                )
            else:
                _state(draft, thing.term, key, word)
    else:
        _summed_over_neighbours(draft, word, words, things, function)


def _has(draft: Draft, thing: Thing, key: str) -> bool:
    entity = draft.reader.brain.entity(thing.term) if draft.reader.brain else None
    return entity is None or key in entity.attributes


def _numbers(draft: Draft, types: frozenset[str], words: Sequence[Word], money: bool) -> list[Attribute]:
    found = attributes_for(draft, types, "number", words, "amounting")
    if not found and money and all(draft.is_a(word, "amounting", "summing", "averaging") for word in words):
        found = draft.catalogue.attributes.in_group(types, ["amount"])
    return [item for item in found if not (money and "headcount" in item.groups)]


def _gathered(draft: Draft, things: Sequence[Thing]) -> Thing:
    """One variable for several named things."""
    if len(things) == 1 and things[0].is_variable:
        return things[0]
    if any(thing.is_variable for thing in things):
        raise Unreadable("which things are taken together")
    group = draft.variable(things[0].word)
    group.types = _types(things)
    draft.where(group.term, "name", "is", *(thing.term for thing in things))
    return group


def _summed_over_neighbours(
    draft: Draft, word: Word, words: Sequence[Word], things: Sequence[Thing], function: str
) -> None:
    """ "Acme has raised $5M" is the sum over its deals."""
    assert word.quantity is not None
    catalogue, types = draft.catalogue, _types(things)
    near = frozenset(t for t in catalogue.vocabulary.types if catalogue.joining({t}, types)) - types
    found = _numbers(draft, near, words, money=True) if words and is_currency(word.quantity.unit) else []
    named = {word.root for word in words}
    found = [item for item in found if catalogue.is_dealing(item.page_type) or item.own & named]
    attribute = draft.choose(found, f'what "{word.text}" measures')
    things = things if len(things) == 1 else [_gathered(draft, things)]
    deals = draft.variable(word, [attribute.page_type])
    _need_owner(draft, attribute, things[0])
    relate_loosely(draft, deals, things[0])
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
        function = "sum" if is_variable(link.target) else "value"
        measure = Measure.model_validate({"function": function, "of": links[0], "attribute": "amount"})
        draft.ask(Kind.AGGREGATE if function == "sum" else Kind.ATTRIBUTE, measure=measure, answer=word.text)
    elif ours[0].page_type == target_type:
        _state(draft, link.target, ours[0].key, word)
    else:
        deals = draft.variable(word, [ours[0].page_type])
        draft.link(Thing(link.source, frozenset(), word), link.relation, deals)
        relate_loosely(draft, deals, Thing(link.target, frozenset([target_type]), word))
        draft.ask(
            Kind.AGGREGATE,
            measure=Measure(function="sum", of=deals.term, attribute=ours[0].key),
            answer=word.text,
        )


def _value(draft: Draft, frame: Frame, argument: Argument, things: Sequence[Thing]) -> None:
    word, types, attributes = argument.word, _types(things), draft.catalogue.attributes
    words = _cues(draft, frame, word, things) if argument.slot != "modifier" else []
    found = attributes_for(draft, types, "text", words, "equating")
    holding = attributes.holding(types, word.text)
    if not words:
        found = holding or (attributes.in_group(types, ["place"]) if argument.slot == "in" else [])
    elif not found and all(draft.is_a(w, "happening", "amounting", "appearing") for w in words):
        found = holding
    keys = sorted({item.key for item in [item for item in found if item in holding] or found})
    key = draft.choose(keys, f'what "{word.text}" is')
    draft.use(words)
    for thing in things:
        _state(draft, thing.term, key, word)


def _plain_values(draft: Draft, frame: Frame, things: Sequence[Thing]) -> None:
    """Values that are ordinary words: "an active grant", "its stage is seed"."""
    left, types, source = draft.unused(frame.words), _types(things), draft.sentence.source
    left.sort(key=lambda word: word.start)
    for first in range(len(left)):
        for last in reversed(range(first, len(left))):
            run = left[first : last + 1]
            text = source[run[0].start : run[-1].end]
            holding = draft.catalogue.attributes.holding(types, text)
            if holding and not draft.used & set(run):
                attribute = draft.choose(holding, "")
                draft.use([*run, *(word for word in left if word.root in attribute.own)])
                for thing in things:
                    _state(
                        draft, thing.term, attribute.key, Word(text, run[0].start, run[-1].end, fold(text))
                    )
