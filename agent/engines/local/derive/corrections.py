"""What the brain holds in place of a refuted assertion's answer, name, value, role or relation."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from secondsource.agent.engines.local.derive.answers import Answer, true_value
from secondsource.agent.engines.local.derive.facts import Origin
from secondsource.agent.engines.local.derive.paths import PagesPath, TooManyPages
from secondsource.agent.engines.local.derive.solver import Solver, origins_of
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Filter, Kind, is_link, is_named
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.errors import Unanswerable

_OPEN = "?instead"
_Found = tuple[TrueValue, Sequence[Origin]]


def true_values(
    assertion: Assertion, refuting: Answer, pages: PagesPath, reader: Reader
) -> tuple[TrueValue, ...]:
    """Each would put the assertion right on its own."""
    assert reader.brain is not None
    found: list[_Found] = []
    if assertion.negated or any(link.negated for link in assertion.links):
        return ()
    if refuting.value:
        found.append((refuting.value, refuting.origins))
    elif refuting.absent and assertion.kind in (Kind.RELATION, Kind.ATTRIBUTE):
        for rivals in (_filter_values, _roles, _reversal, _names, _relations):
            with suppress(TooManyPages, Unanswerable):
                found += rivals(assertion, Solver(pages, reader, inferring=False))
    values = []
    for value, origins in found:
        entities = (reader.brain.entity(origin.page) for origin in origins)
        files = dict.fromkeys(entity.path for entity in entities if entity)
        values.append(value.model_copy(update={"source": ", ".join(list(files)[:3])}))
    return tuple(dict.fromkeys(values))


def _filter_values(assertion: Assertion, solver: Solver) -> Iterator[_Found]:
    for item in assertion.filters:
        if item.op == "is" and len(item.values) == 1 and (is_named(item.of) or is_link(item.of)):
            others = tuple(other for other in assertion.filters if other is not item)
            rows = solver.rows(assertion.model_copy(update={"filters": others}))
            stored = [value for row in rows for value in solver.stored(row, item.of, item.attribute)]
            if value := true_value(item.values[0], stored, solver):
                yield value, [each.origin for each in stored]


def _roles(assertion: Assertion, solver: Solver) -> Iterator[_Found]:
    for link in assertion.links:
        if link.role and is_named(link.source) and is_named(link.target):
            facts = solver.matching(
                link.model_copy(update={"role": ""}), link.source, link.target, frozenset()
            )
            if len(roles := {fact.role for fact in facts if fact.role}) == 1:
                yield TrueValue(kind="role", was=link.role, texts=(*roles,)), [fact.origin for fact in facts]


def _reversal(assertion: Assertion, solver: Solver) -> Iterator[_Found]:
    for link in assertion.links:
        if is_named(link.source) and is_named(link.target):
            facts = solver.matching(link, link.target, link.source, frozenset())
            if facts and not solver.matching(link, link.source, link.target, frozenset()):
                source, target = map(solver.reader.names.title, (link.source, link.target))
                yield TrueValue(kind="reversal", was=source, texts=(target,)), [fact.origin for fact in facts]


def _names(assertion: Assertion, solver: Solver) -> Iterator[_Found]:
    names = solver.reader.names
    named = dict.fromkeys(
        end for link in assertion.links for end in (link.source, link.target) if is_named(end)
    )
    # With no other name to hold on to, any page at all would fit.
    for term in named if len(named) > 1 else ():
        rows = solver.rows(_opened(assertion, term, names.type_of(term)))
        if fitting := sorted({names.title(row.things[_OPEN]) for row in rows}):
            value = TrueValue(kind="name", was=names.title(term), texts=tuple(fitting), is_whole=False)
            yield value, origins_of(rows)


def _opened(assertion: Assertion, term: str, page_type: str) -> Assertion:
    def opened(end: str) -> str:
        return _OPEN if end == term else end

    links = [
        link.model_copy(update={"source": opened(link.source), "target": opened(link.target)})
        for link in assertion.links
    ]
    filters = [item.model_copy(update={"of": opened(item.of)}) for item in assertion.filters]
    filters += [Filter(of=_OPEN, attribute="type", values=(page_type,))] if page_type else []
    return assertion.model_copy(update={"links": tuple(links), "filters": tuple(filters)})


def _relations(assertion: Assertion, solver: Solver) -> Iterator[_Found]:
    if len(assertion.links) != 1 or assertion.filters or assertion.kind is not Kind.RELATION:
        return
    [link], reader = assertion.links, solver.reader
    if not (is_named(link.source) and is_named(link.target)):
        return
    for fact in solver.path.facts(link.source, link.target):
        relation = reader.catalogue.relations.get(fact.relation)
        holds = (fact.source, fact.target) == (link.source, link.target) and fact.relation != link.relation
        if relation and holds and "_" not in relation.says and not (fact.denied or fact.doubt or fact.ended):
            source, target = map(reader.names.title, (link.source, link.target))
            yield TrueValue(kind="relation", was=source, texts=(relation.says, target)), [fact.origin]
