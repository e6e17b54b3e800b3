"""Which attribute the words round a figure, date or value name, and how to state it."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.draft import Draft, Thing, Unreadable
from secondsource.agent.engines.local.brain.omissions import is_key_said
from secondsource.agent.engines.local.frames import Frame
from secondsource.graphstore.graph.language.attributes import Attribute, ValueKind
from secondsource.schemas.assertion import Kind, Measure, is_named, is_variable
from secondsource.tools.english.clauses import tense_of
from secondsource.tools.english.syntax import Word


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
