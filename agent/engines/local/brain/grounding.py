"""Check that an assertion that the caller made asks what its claim says."""

from collections.abc import Iterator

from secondsource.agent.engines.local.brain.draft import cue_list
from secondsource.agent.engines.local.brain.planner import Plan
from secondsource.agent.engines.local.extraction.cross_check import identity, words_of
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import ANY_RELATION, Assertion, Kind, Reading, is_link, is_named
from secondsource.schemas.claim import Claim
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.negation import negators
from secondsource.tools.text.words import fold, spells

_BUILT_IN = frozenset({"", "type", "name", "title", "date", "since", "until", "role"})
_EXHAUSTIVE = (Kind.LIST, Kind.RANK, Kind.SHARE, Kind.COUNT, Kind.COMPARISON, Kind.AGGREGATE, Kind.CHANGE)


def grounded(assertion: Assertion, claim: Claim, reader: Reader) -> Plan:
    """A plan of the assertion, with its names resolved; or, if it strays from the claim, no plan."""
    assertion = _resolved(assertion, reader)
    if assertion.kind is not Kind.STATEMENT and (
        fault := next(_Grounding(assertion, claim, reader).faults(), "")
    ):
        return Plan(obstacle=f"a question that matches the claim: the one proposed {fault}", is_given=True)
    return Plan((Reading(assertions=(assertion,)),), is_given=True)


def _resolved(assertion: Assertion, reader: Reader) -> Assertion:
    def page(term: str) -> str:
        slugs = reader.brain.lookup([term])[term].slugs if reader.brain and is_named(term) else ()
        return slugs[0] if len(slugs) == 1 else term

    links = [
        k.model_copy(update={"source": page(k.source), "target": page(k.target)}) for k in assertion.links
    ]
    filters = [
        item.model_copy(
            update={
                "of": page(item.of),
                "values": tuple(map(page, item.values)) if item.attribute == "name" else item.values,
            }
        )
        for item in assertion.filters
    ]
    measures = {
        field: measure.model_copy(update={"of": page(measure.of)})
        for field in ("measure", "baseline")
        if (measure := getattr(assertion, field))
    }
    return assertion.model_copy(update={"links": tuple(links), "filters": tuple(filters), **measures})


class _Grounding:
    def __init__(self, assertion: Assertion, claim: Claim, reader: Reader) -> None:
        self.assertion, self.claim, self.reader = assertion, claim, reader
        self.words = words_of(claim.text, claim.context, reader)
        self.links, self.filters = assertion.links, assertion.filters
        self.measures = [measure for measure in (assertion.measure, assertion.baseline) if measure]
        ends = [end for link in self.links for end in (link.source, link.target)]
        self.terms = {*ends, *(item.of for item in self.filters), *(measure.of for measure in self.measures)}
        self.terms |= {value for item in self.filters if item.attribute == "name" for value in item.values}
        self.attributes = {item.attribute for item in self.filters} | {m.attribute for m in self.measures}
        self.texts = [
            assertion.answer,
            *(
                value
                for item in self.filters
                if item.attribute not in ("name", "type")
                for value in item.values
            ),
            *(link.role for link in self.links),
            *(measure.event for measure in self.measures),
        ]

    def faults(self) -> Iterator[str]:
        yield from self._malformed()
        yield from self._added()
        yield from self._left_out()
        yield from self._polarity()
        yield from self._unworded()

    def _malformed(self) -> Iterator[str]:
        assertion, catalogue = self.assertion, self.reader.catalogue
        if not (self.links or self.filters or self.measures):
            yield "is empty"
        for link in self.links:
            if link.relation != ANY_RELATION and link.relation not in catalogue.relations:
                yield f"uses {link.relation}, which is no relation of this brain"
            if not (link.source and link.target) or is_link(link.source) or is_link(link.target):
                yield "has a link without two ends"
        used = [*(item.of for item in self.filters), *(measure.of for measure in self.measures)]
        if any(not term or (is_link(term) and not 0 < int(term[1:]) <= len(self.links)) for term in used):
            yield "refers to a link that it lacks"
        if assertion.kind is Kind.RELATION and not (self.links or self.filters):
            yield "is empty"
        if assertion.kind is not Kind.RELATION and not assertion.answer.strip():
            yield "has no answer to compare"
        if assertion.kind in (Kind.LIST, Kind.RANK) and not assertion.subject.startswith("?"):
            yield "has no variable as its subject"

    def _added(self) -> Iterator[str]:
        named = {identity(word) for word in self.words if word.name} | {*self.claim.context, self.reader.we}
        for term in filter(is_named, self.terms):
            title = self.reader.english.content(self.reader.names.title(term))
            if (
                term not in named
                and fold(term) not in named
                and not title <= self.reader.english.content(self.claim.text)
            ):
                yield f'brings in "{term}"'
        if (answer := self.assertion.answer) and not spells(self.claim.text, answer):
            yield f'expects "{answer}", which the claim does not say'

    def _left_out(self) -> Iterator[str]:
        said = [
            word
            for text in self.texts
            if text
            for word in words_of(f"of {text}", self.claim.context, self.reader)
        ]
        held = {identity(word) for word in said} | self.terms | set(map(fold, self.terms))
        sizes = {len(item.values) for item in self.filters if item.attribute == "name"}
        if self.assertion.kind is Kind.RANK:
            sizes.add(self.assertion.position)
        for word in self.words:
            spelled = any(
                spells(text, word.text) or word.root in self.reader.english.roots(text) for text in self.texts
            )
            if word.mark and not (
                identity(word) in held or (spelled and word.name) or self._is_implied(word, sizes)
            ):
                yield f'leaves out "{word.text}"'
            sweeping = word.tag in ("JJS", "RBS") or word.lower in ("only", "sole", "all", "every")
            if sweeping and not (spelled or word.mark or self.assertion.kind in _EXHAUSTIVE):
                yield f'leaves out "{word.text}"'
            if not spelled and not self._asks_about(word):
                yield f'asks about something other than "{word.text}"'

    def _is_implied(self, word: Word, sizes: set[int]) -> bool:
        if word.quantity:
            return word.quantity.value in sizes
        if word.period:
            # A range may be given as its two ends.
            years = {str(word.period.first.year), str(word.period.last.year)}
            ends = {"at_least": word.period.first.isoformat(), "at_most": word.period.last.isoformat()}
            bounded = any(ends.get(item.op) in item.values for item in self.filters)
            return bounded or (
                word.period.precision == "range"
                and all(any(spells(text, y) for text in self.texts) for y in years)
            )
        # Every page of the brain is "ours", and the title of Acme's kickoff names Acme.
        titles = [self.reader.names.title(term) for term in self.terms]
        return identity(word) == self.reader.we or any(spells(title, word.text) for title in titles)

    def _asks_about(self, word: Word) -> bool:
        """Law 4: where a word names a recorded relation, no other relation may stand in for it."""
        catalogue = self.reader.catalogue
        named = catalogue.recorded_relations_named(word)
        asked = {link.relation for link in self.links}
        asked |= {
            name for link in self.links if link.role for name in catalogue.entailed("works_at", link.role)
        }
        alike = {
            match.relation.name
            for match in catalogue.verb_matches(self.words)
            if word.root in match.phrase.roots
        }
        alike |= {match.relation.name for match in catalogue.noun_matches(word, self.words)}
        in_key = any(
            word.root in item.own | item.synonyms
            for item in catalogue.attributes.all
            if item.key in self.attributes
        )
        return not named or bool(alike & asked) or in_key

    def _polarity(self) -> Iterator[str]:
        answers = fold(self.assertion.answer).split()
        denies = any(word.lower in negators() and word.lower not in answers for word in self.words)
        refuses = any(
            word.root in grammar("refusals") or word.lower in ("only", "yet") for word in self.words
        )
        negated = self.assertion.negated or any(link.negated for link in self.links)
        negated |= any(item.op in ("is_not", "lacks") for item in self.filters)
        ended = any(link.tense == "ended" for link in self.links)
        if denies and not (negated or ended):
            yield "leaves out the negation"
        if negated and not (denies or refuses):
            yield "adds a negation"

    def _unworded(self) -> Iterator[str]:
        """Each part of the assertion needs words in the claim, and the reverse."""
        catalogue, english = self.reader.catalogue, self.reader.english
        matches = catalogue.verb_matches(self.words)
        matches += [match for word in self.words for match in catalogue.noun_matches(word, self.words)]
        roots = english.content(self.claim.text)
        accounted = {root for text in self.texts for root in english.roots(text)}
        for link in self.links:
            worded = [match for match in matches if match.relation.name == link.relation]
            accounted |= {word.root for match in worded for word in match.words}
            accounted |= {root for match in worded for root in match.relation.extras}
            # A bare "of" or "'s" leaves the relation open, and then no word is left over below.
            open_ended = link.relation == ANY_RELATION or not (
                is_named(link.source) and is_named(link.target)
            )
            if not (worded or link.role or open_ended) or not english.content(link.role) <= roots:
                yield f"uses {link.role or link.relation}, which the claim does not say"
        for key in self.attributes - _BUILT_IN:
            cues = {
                root
                for item in catalogue.attributes.all
                if item.key == key
                for root in item.own | item.synonyms
            }
            accounted |= cues
            if not cues & roots and self.claim.origin == "caller":
                yield f"uses {key}, which the claim does not say"
        for item in self.filters:
            if item.attribute not in ("name", "type") and not all(
                spells(self.claim.text, v) for v in item.values
            ):
                yield f"filters on {item.attribute} by a value that the claim does not give"
        # "Came to" and "took place" only carry a value.
        carriers = (
            ("amounting", "happening", "including") if self.measures or self.filters else ("including",)
        )
        carrying = {english.root(word) for name in carriers for word in cue_list(name)}
        for word in self.words:
            light = word.root in grammar("auxiliaries") | grammar("light_verbs") or word.tag in ("JJS", "JJR")
            plain = word.pos in ("NOUN", "VERB", "ADJ") and not (
                word.mark or light or word.lower in grammar("empty")
            )
            plain &= word.lower not in grammar("now") | grammar("ended") and word.root not in carrying
            if plain and word.root not in accounted and not catalogue.types_named(word.lower):
                yield f'leaves out "{word.text}"'
