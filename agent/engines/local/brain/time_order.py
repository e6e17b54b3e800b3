"""Clauses that put two things in order of time."""

from secondsource.agent.engines.local.brain.draft import Draft
from secondsource.agent.engines.local.brain.noun_phrases import NounPhrases
from secondsource.agent.engines.local.brain.ordering import compare, event_measure
from secondsource.agent.engines.local.brain.verb_links import IN_TIME
from secondsource.agent.engines.local.frames import Frame
from secondsource.schemas.assertion import Measure
from secondsource.tools.english.clauses import subject_of
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word


def read_time_order(draft: Draft, nouns: NounPhrases, frame: Frame) -> bool:
    """ "The review came before the launch", "It opened two days after Acme did", "The memo came later"."""
    verb, subject = frame.head, next(iter(frame.head.kids("nsubj", "nsubjpass")), None)
    markers = [
        word
        for word in frame.words
        if word.lower in (*IN_TIME, "later", "earlier") or draft.is_a(word, "comparing_in_time")
    ]
    key = _date_named(draft, verb, subject) if subject and markers else None
    if subject is None or key is None:
        return False
    marker = markers[-1]
    clause = marker.head if marker.dep == "mark" else None
    other = subject_of(clause) if clause else next(iter(marker.kids("pobj") or verb.kids("dobj")), None)
    gap = next((a.word for a in frame.arguments if a.word.quantity and a.word.quantity.unit), None)
    if (other and other.period) or not (other or gap):
        return False
    other_key = _other_date(draft, other, clause, verb) if other else "date"
    if other_key is None:
        return False
    draft.use([verb, *markers, *(word for word in frame.words if word.lower in ("place", "than"))])
    draft.use([clause] if clause else [])
    baseline = (
        _when(draft, nouns, other, other_key) if other and other is not gap else _last_event(draft, marker)
    )
    compare(draft, marker, _when(draft, nouns, subject, key), baseline, gap)
    return True


def _date_named(draft: Draft, verb: Word, subject: Word) -> str | None:
    """The key that "opened" or "was published" points at; "date" if the verb says only that it happened."""
    types = draft.reader.types_of(subject.name) if subject.name else frozenset()
    keys = {item.key for item in draft.catalogue.attributes.named(types, "date", [verb.root])}
    says_no_more = not draft.unused([verb]) or draft.is_a(verb, "happening", "comparing_in_time")
    if says_no_more and verb.root not in map(draft.reader.english.root, keys):
        return "date"
    return keys.pop() if len(keys) == 1 else None


def _other_date(draft: Draft, other: Word, clause: Word | None, verb: Word) -> str | None:
    """In "Acme opened before Bolt" and "before Bolt did", the verb holds for both."""
    if clause and clause.root not in grammar("auxiliaries"):
        return _date_named(draft, clause, other)
    return _date_named(draft, verb, other) or (None if clause else "date")


def _when(draft: Draft, nouns: NounPhrases, word: Word, key: str) -> Measure:
    if word.name and word.name.slug:
        return Measure(of=nouns.denote(word).term, attribute=key)
    return event_measure(draft, word)


def _last_event(draft: Draft, marker: Word) -> Measure:
    catalogue = draft.catalogue
    events = [each for each in catalogue.vocabulary.types if catalogue.class_of(each) == "event"]
    earlier = draft.from_context(marker, events)
    return Measure(of=draft.choose([earlier] if earlier else [], "later than what").term, attribute="date")
