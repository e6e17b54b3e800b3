"""Reads a clause's dates, figures and values: as questions about named things, as filters on unnamed ones."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable, cue_list
from secondsource.agent.engines.local.brain.links import relate_loosely
from secondsource.agent.engines.local.brain.omissions import is_key_said, stands_alone
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.agent.engines.local.frames import Argument, Frame
from secondsource.graphstore.graph.language.attributes import Attribute, ValueKind
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import ANY_RELATION, Kind, Measure, is_named, is_variable
from secondsource.tools.english.clauses import tense_of
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.words import fold
from secondsource.tools.values.quantities import is_currency


def cues_for(draft: Draft, frame: Frame, word: Word, things: Sequence[Thing]) -> list[Word]:
    """The unused words that say what a figure or value is of: those on its own branch of the frame."""
    others = [
        a.word for a in frame.arguments if a.word is not word and a.word.mark and a.word not in draft.used
    ]
    foreign = {up for other in others for up in other.ancestors()} - set(word.ancestors())
    found = [w for w in draft.unused(frame.words) if w not in foreign and w.head not in foreign]
    own = [
        w for w in found if w.is_noun and any(draft.catalogue.can_call(t, w.lower) for t in types_of(things))
    ]
    draft.use(own)
    return [w for w in found if w not in own and not draft.is_a(w, "only") and w.dep != "neg"]


def attributes_for(
    draft: Draft, types: frozenset[str], kind: ValueKind | None, words: Sequence[Word], filler: str
) -> list[Attribute]:
    """The attributes that the words name, with or without the verbs that only carry a value."""
    carriers = (filler, "summing", "averaging", "having", "paying", "yielding")
    telling = [word for word in words if not draft.is_a(word, *carriers)]
    for tried in (words, telling):
        roots = {root for word in tried for root in draft.reader.english.content(word.lower)}
        if found := said_in_full(draft, draft.catalogue.attributes.named(types, kind, roots)):
            if draft.catalogue.attributes.is_only_akin(found[0], roots):
                draft.assume(f'"{" ".join(word.text for word in tried)}" means {found[0].key}.')
            return found
    return []


def said_in_full(draft: Draft, attributes: Sequence[Attribute]) -> list[Attribute]:
    """The attributes of whose keys the sentence leaves out nothing."""
    roots = draft.reader.english.content(" ".join(w.lower for w in draft.sentence.words if not w.name))
    return [item for item in attributes if is_key_said(item, roots, draft.reader)]


def types_of(things: Sequence[Thing]) -> frozenset[str]:
    return frozenset(page_type for thing in things for page_type in thing.types)


def has_key(draft: Draft, thing: Thing, key: str) -> bool:
    entity = draft.reader.brain.entity(thing.term) if draft.reader.brain else None
    return entity is None or key in entity.attributes


def state(draft: Draft, term: str, attribute: str, word: Word, op: str = "is", asks: bool = True) -> None:
    draft.use([word])
    if is_named(term) and tense_of(draft.sentence.root) != "present" and _may_change(draft, term, attribute):
        # A page says how things stand, and not how they stood.
        if draft.negated:
            raise Unreadable(f"what the {attribute} used to be")
        draft.loose = True
    if asks and op == "is" and not is_variable(term) and not draft.negated:
        draft.ask(Kind.ATTRIBUTE, measure=Measure(of=term, attribute=attribute), answer=word.text)
    else:
        draft.where(term, attribute, op, word.text)


def _may_change(draft: Draft, slug: str, key: str) -> bool:
    catalogue, page_type = draft.catalogue, draft.reader.names.type_of(slug)
    return catalogue.class_of(page_type) != "event" and any(
        item.key == key and (item.kind == "text" or "headcount" in item.groups)
        for item in catalogue.attributes.of([page_type])
    )


def read_details(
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
            _read_figure(draft, frame, argument, things, links)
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


def _read_figure(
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
