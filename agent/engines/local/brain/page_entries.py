"""A page's sentences, edges and fields, each worded to stand alone before a judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from secondsource.agent.claims.directives import find_directives
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.engines.local.derive.facts import Origin, facts_of, leaving_key
from secondsource.agent.engines.local.derive.restate import as_sentence
from secondsource.agent.engines.local.derive.values import Values
from secondsource.graphstore.graph.brain.records import PagePassage
from secondsource.graphstore.graph.language.lexicon import general_relations, nouns
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_dates
from secondsource.tools.values.quantities import find_quantities

_OF_THE_PAST = frozenset({"until", "former", "formerly", "previously"})


@dataclass(frozen=True)
class Entry:
    text: str
    origin: Origin
    named: frozenset[str]
    current: bool = True
    relations: frozenset[str] = frozenset()
    dated: bool = False
    key: str = ""
    """The key, if it is a bare field."""


def entries_of(slug: str, deriver: Deriver, with_type: bool) -> list[Entry]:
    entity = deriver.pages.page(slug).entity
    if not entity.trusted:
        return []
    entries = [*_sentences(slug, deriver), *_edges(slug, deriver)]
    if with_type:
        origin = deriver.pages.origin_of(slug, "type", entity.type)
        entries.append(Entry(f"{entity.title} is a {entity.type}.", origin, frozenset({slug})))
    return [*entries, *_fields(slug, deriver)]


def _sentences(slug: str, deriver: Deriver) -> Iterator[Entry]:
    reader = deriver.reader
    overtaken = _overtaken(deriver.pages.page(slug).passages, reader)
    for passage, sentences in groupby(deriver.pages.said_on(slug), lambda said: said.passage):
        if find_directives(passage.text):
            continue
        has_range = any(found.precision == "range" for found in find_dates(passage.text, reader.today))
        is_past = passage.superseded or has_range or passage in overtaken
        is_dated = passage.kind == "timeline"
        for said in sentences:
            text = f"On {passage.date}, {said.text}" if is_dated and passage.date else said.text
            text = f"In the past, but no longer: {text}" if passage.superseded else text
            ended = any(fact.ended for fact in said.facts) or not _OF_THE_PAST.isdisjoint(words(said.text))
            stated = frozenset(fact.relation for fact in said.facts if not fact.denied)
            yield Entry(text, said.origin, said.named | {slug}, not (is_past or ended), stated, is_dated)


def _overtaken(passages: Sequence[PagePassage], reader: Reader) -> set[PagePassage]:
    """The timeline entries that give a figure for something that a later entry or fact gives one for."""
    counted = {
        passage: [root for root in reader.english.content(passage.text) if root.isalpha()]
        for passage in passages
        if passage.kind in ("timeline", "fact") and find_quantities(passage.text)
    }
    in_order = sorted(counted, key=lambda passage: passage.date)
    latest = {root: passage.date for passage in in_order for root in counted[passage]}
    return {
        passage
        for passage, roots in counted.items()
        if passage.kind == "timeline" and any(latest[root] > passage.date for root in roots)
    }


def _edges(slug: str, deriver: Deriver) -> Iterator[Entry]:
    reader = deriver.reader
    for fact in (fact for edge in deriver.pages.page(slug).edges for fact in facts_of(edge, reader)):
        # A key that general English lacks has no wording that a model would take the right way round.
        if not fact.doubt and (fact.role or fact.relation in general_relations(reader.english)):
            ends = frozenset({fact.source, fact.target})
            relations = frozenset(reader.catalogue.entailed(fact.relation, fact.role))
            yield Entry(as_sentence(fact, reader), fact.origin, ends, not fact.ended, relations)


def _fields(slug: str, deriver: Deriver) -> Iterator[Entry]:
    pages, reader = deriver.pages, deriver.reader
    entity = pages.page(slug).entity
    for key, values in entity.attributes.items():
        # A model takes "has the archived false" to say that it is archived.
        if {value.lower() for value in values} <= set(nouns("no")):
            continue
        shown = [value.shown for value in Values(pages, reader).of_page(slug, key)] or values
        text = f"{entity.title} has the {key.replace('_', ' ')} {', '.join(shown)}."
        current = not (key in nouns("job_keys") and _has_left_every_job(slug, deriver))
        yield Entry(text, pages.origin_of(slug, key, values[0]), frozenset({slug}), current, key=key)


def _has_left_every_job(slug: str, deriver: Deriver) -> bool:
    facts = deriver.pages.facts(slug) if deriver.reader.names.is_person(slug) else []
    jobs = [fact for fact in facts if fact.source == slug and fact.relation in ("works_at", "member_of")]
    is_over = bool(jobs) and all(fact.ended for fact in jobs)
    return is_over or bool(leaving_key(deriver.pages.entity(slug), deriver.reader))
