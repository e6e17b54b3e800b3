"""Find every way to fill an assertion's variables from the facts of one path."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace

from secondsource.agent.engines.local.derive.facts import Fact, Origin
from secondsource.agent.engines.local.derive.paths import Path, TooManyPages
from secondsource.agent.engines.local.derive.values import Stored, Values
from secondsource.graphstore.graph.brain.conventions import FORMAT
from secondsource.graphstore.graph.language.catalogue import Fit
from secondsource.graphstore.graph.language.fields import MOST_PAGES
from secondsource.graphstore.graph.language.keys import may_be_mutual
from secondsource.graphstore.graph.language.lexicon import same_job
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import (
    ANY_RELATION,
    Assertion,
    Filter,
    Link,
    is_link,
    is_named,
    is_variable,
)
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.words import fold


@dataclass(frozen=True)
class Row:
    things: Mapping[str, str] = field(default_factory=dict)
    facts: Mapping[str, Fact] = field(default_factory=dict)

    def thing(self, term: str) -> str | None:
        return self.things.get(term) if is_variable(term) else term


class Solver:
    def __init__(self, path: Path, reader: Reader, *, trusting: bool = False, inferring: bool = True) -> None:
        """A trusting solver also takes doubtful facts, to see whether they would change the answer.

        An inferring one may load the entailment model, which is slow, to read what sentences only imply.
        """
        self.path, self.reader, self._trusting, self._inferring = path, reader, trusting, inferring
        self.values = Values(path, reader)
        self.doubts: list[Fact] = []
        self.denials: list[Fact] = []
        self.gaps: list[str] = []
        """Values that a filter asked for and the pages do not give."""

    def rows(self, assertion: Assertion, about: str | None = None) -> list[Row]:
        """All solutions; with `about`, only of the part of the assertion that is joined to that term."""
        links = {f"#{number}": link for number, link in enumerate(assertion.links, 1)}
        terms = _joined(links, about) if about else None
        links = {term: link for term, link in links.items() if terms is None or term in terms}
        filters = [item for item in assertion.filters if terms is None or item.of in terms]
        wanted = {
            about,
            *(item.of for item in filters),
            *(e for k in links.values() for e in (k.source, k.target)),
        }
        rows = [Row()]
        bound = {term for term in wanted if term and is_named(term)}
        while True:
            ready = [item for item in filters if item.of in bound]
            filters = [item for item in filters if item.of not in bound]
            rows = [row for row in rows if all(self.passes(row, item) for item in ready)]
            term = _next_link(links, bound)
            free = sorted(term for term in wanted - bound if term and is_variable(term))
            if term:
                link = links.pop(term)
                rows = [new for row in rows for new in self._extended(row, term, link, assertion)]
                bound |= {term, link.source, link.target}
            elif free:
                variable = max(free, key=lambda term: sum(item.of == term for item in filters))
                slugs = self._candidates(variable, assertion)
                rows = [replace(row, things={**row.things, variable: slug}) for row in rows for slug in slugs]
                bound.add(variable)
            else:
                return rows

    def stored(self, row: Row, term: str, attribute: str) -> list[Stored]:
        if is_link(term):
            return self.values.of_fact(row.facts[term], attribute) if term in row.facts else []
        return self.values.of_page(row.thing(term) or "", attribute)

    def passes(self, row: Row, item: Filter) -> bool:
        if item.op == "during" and is_link(item.of):
            held = self.values.held_during(row.facts[item.of], item.values)
        elif item.op in ("has", "lacks"):
            held = self.values.lists(row.thing(item.of) or "", item)
        else:
            held = self.values.satisfy(self.stored(row, item.of, item.attribute), item)
        if held is None:
            self.gaps.append(item.attribute)
        return bool(held)

    def matching(
        self, link: Link, source: str | None, target: str | None, types: frozenset[str]
    ) -> list[Fact]:
        """The facts, turned to run from source to target, that a link asks for."""
        found = list(self._related(link.relation, source, target))
        relation = self.reader.catalogue.relations.get(link.relation)
        stated = {(fact.source, fact.target) for fact in found if not fact.doubt}
        if self._inferring and relation and not link.role and (source, target) not in stated:
            inferred = self.path.inferred(relation, source, target, types)
            found += [fact for fact in inferred if (fact.source, fact.target) not in stated]
        found = [fact for fact in found if self._suits(fact, link)]
        self.denials += [fact for fact in found if fact.denied and not fact.doubt]
        self.doubts += [fact for fact in found if fact.doubt and not fact.denied]
        return [fact for fact in found if not fact.denied and (self._trusting or not fact.doubt)]

    def _extended(self, row: Row, term: str, link: Link, assertion: Assertion) -> Iterator[Row]:
        source, target = row.thing(link.source), row.thing(link.target)
        facts = self.matching(link, source, target, self._open_types(link, source, target, assertion))
        if link.negated:
            yield from [] if facts else [row]
            return
        for fact in facts:
            ends = {link.source: fact.source, link.target: fact.target}
            things = {name: thing for name, thing in ends.items() if is_variable(name)}
            yield Row({**row.things, **things}, {**row.facts, term: fact})

    def _open_types(
        self, link: Link, source: str | None, target: str | None, assertion: Assertion
    ) -> frozenset[str]:
        catalogue = self.reader.catalogue
        declared = declared_types(assertion, link.target if source else link.source)
        if declared or link.relation not in catalogue.relations:
            return declared
        relation, known = catalogue.relations[link.relation], {self.reader.names.type_of(source or target)}
        fits = {
            page_type: catalogue.fit(relation, *((known, {page_type}) if source else ({page_type}, known)))
            for page_type in catalogue.vocabulary.types
        }
        best = Fit.RECORDED if Fit.RECORDED in fits.values() else Fit.PLAUSIBLE
        return frozenset(page_type for page_type, fit in fits.items() if fit is best)

    def _related(self, relation: str, source: str | None, target: str | None) -> Iterator[Fact]:
        catalogue, known = self.reader.catalogue, source or target
        assert known is not None
        asked = catalogue.relations.get(relation)
        either_way = relation == ANY_RELATION or bool(asked and asked.symmetric)
        for fact in self.path.facts(known, target if source else None):
            if relation != ANY_RELATION and not self._expresses(fact, relation):
                if relation != "attended" or not self._has_a_part(fact):
                    continue
                fact = replace(
                    fact, doubt=f"it records {fact.relation}, which may or may not mean being there"
                )
            turned = replace(fact, source=fact.target, target=fact.source)
            options = [fact, turned] if either_way else [fact]
            is_between_equals = self.reader.names.type_of(fact.source) == self.reader.names.type_of(
                fact.target
            )
            if not either_way and is_between_equals and may_be_mutual(relation, self.reader.english):
                options.append(replace(turned, doubt="it does not say whether that holds both ways"))
            for option in options:
                if _is(source, option.source) and _is(target, option.target):
                    yield replace(option, source=source or option.source, target=target or option.target)
        if asked and asked.through:
            yield from self._carried_over(relation, source, target)

    def _expresses(self, fact: Fact, relation: str) -> bool:
        catalogue = self.reader.catalogue
        if fact.denied:
            return fact.relation == relation
        # Whoever leads a round is in it.
        ends = (self.reader.names.type_of(fact.source), self.reader.names.type_of(fact.target))
        if (fact.relation, relation) == ("led", "invested_in") and catalogue.is_dealing(ends[1]):
            return ends in catalogue.ends.get(relation, ())
        return relation in catalogue.entailed(fact.relation, fact.role)

    def _has_a_part(self, fact: Fact) -> bool:
        """A host or chair is not listed among those attending, yet is hardly absent."""
        classes = [
            self.reader.catalogue.class_of(self.reader.names.type_of(end))
            for end in (fact.source, fact.target)
        ]
        return classes == ["person", "event"] and fact.relation != "related_to" and not fact.origin.prose

    def _carried_over(self, relation: str, source: str | None, target: str | None) -> Iterator[Fact]:
        """Whoever is in a deal is in what the deal is for."""
        type_of, catalogue = self.reader.names.type_of, self.reader.catalogue

        def is_for(fact: Fact) -> bool:
            return (fact.relation, type_of(fact.source)) in catalogue.beyond(type_of(fact.target))

        if target:
            deals = {
                fact.target for fact in self.path.facts(target) if fact.source == target and is_for(fact)
            }
        else:
            deals = {
                fact.target
                for fact in self.path.facts(source or "")
                if catalogue.beyond(type_of(fact.target))
            }
        for deal in sorted(deals):
            facts = [fact for fact in self.path.facts(deal) if fact.target == deal and not fact.denied]
            when = next((stored.text for stored in self.values.of_page(deal, "date")), "")
            for end in filter(is_for, facts):
                for fact in facts:
                    if (
                        self._expresses(fact, relation)
                        and _is(source, fact.source)
                        and _is(target, end.source)
                    ):
                        yield replace(
                            fact, target=end.source, date=fact.date or when, doubt=fact.doubt or end.doubt
                        )

    def _suits(self, fact: Fact, link: Link) -> bool:
        job = self.reader.catalogue.job_in(fact.relation, fact.role)
        if link.role and not same_job(link.role, job, self.reader.english):
            return False
        return fact.denied or link.tense == "ever" or fact.ended == (link.tense == "ended")

    def _candidates(self, variable: str, assertion: Assertion) -> list[str]:
        assert self.reader.brain is not None
        for item in assertion.filters:
            if (item.of, item.attribute, item.op) == (variable, "name", "is"):
                return list(item.values)
        types = declared_types(assertion, variable)
        if not types:
            raise Unanswerable("The claim does not say which kind of page it is about.")
        slugs = [
            entity.slug for page_type in sorted(types) for entity in self.reader.brain.entities(page_type)
        ]
        slugs = [slug for slug in slugs if slug.partition("/")[0] not in FORMAT["template_folders"]]
        if len(slugs) > MOST_PAGES and self.path.name == "pages":
            raise TooManyPages
        return slugs


def declared_types(assertion: Assertion, term: str) -> frozenset[str]:
    typed = [item for item in assertion.filters if (item.of, item.attribute, item.op) == (term, "type", "is")]
    return frozenset(page_type for item in typed for page_type in item.values)


def origins_of(rows: Sequence[Row]) -> tuple[Origin, ...]:
    return tuple(dict.fromkeys(fact.origin for row in rows for fact in row.facts.values()))


def _is(wanted: str | None, found: str) -> bool:
    return wanted is None or fold(wanted) == fold(found)


def _next_link(links: Mapping[str, Link], bound: set[str]) -> str | None:
    """The link with the most ends filled. A negated one waits for all the others."""
    waiting = any(not link.negated for link in links.values())
    filled = {
        term: (link.source in bound) + (link.target in bound)
        for term, link in links.items()
        if not (link.negated and waiting)
    }
    best = max(filled, key=lambda term: filled[term], default=None)
    return best if best and filled[best] > (1 if links[best].negated else 0) else None


def _joined(links: Mapping[str, Link], start: str) -> set[str]:
    """The variables and links that can be reached from a term without passing through a name."""
    terms = {start}
    groups: Sequence[set[str]] = [
        {term, *filter(is_variable, (link.source, link.target))} for term, link in links.items()
    ]
    while reached := [group for group in groups if group & terms and not group <= terms]:
        terms = terms.union(*reached)
    return terms
