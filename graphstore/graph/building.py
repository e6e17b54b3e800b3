"""The graph of a brain, of an edge list, or of records."""

import re
from collections.abc import Iterator, Sequence
from pathlib import PurePath
from typing import TYPE_CHECKING

from secondsource.graphstore.graph.brain.values import joined_names, list_items
from secondsource.graphstore.graph.graph import AttributeRow, EdgeRow, Graph, ItemRow, PageRow
from secondsource.schemas.edge import Edge
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.values.quantities import parse_quantity

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

EDGES, RECORDS = "the edges", "the records"
"""The names of those two graphs."""
_LONGEST_FIGURE = 40
_HANDLE = re.compile(r"\s*(?:\([^()]*\)|<[^<>]*>)")
_POSITION = re.compile(r"\[\d+\]")


def graph_of_brain(brain: "Brain") -> Graph:
    """Without the pages that are not trusted."""
    entities = [each for kind in sorted(brain.vocabulary.types) for each in brain.entities(kind)]
    titles = {each.slug: each.title for each in entities}
    pages, attributes, items, edges = [], [], [], dict[EdgeRow, None]()
    for page in (each for each in entities if each.trusted):
        pages.append(PageRow(page.slug, page.title, page.type, page.date or None))
        for key, values in {"aliases": page.aliases, **page.attributes}.items():
            attributes += [AttributeRow(page.slug, key, value, _number(value)) for value in values]
            items += [ItemRow(page.slug, key, item) for value in values for item in _items(value)]
        for edge in brain.stated_edges(page.slug):
            ends = (titles.get(end, end) for end in (edge.source, edge.target))
            details = (each or None for each in (edge.role, edge.since, edge.until, edge.date))
            # Both of its pages may state one edge.
            edges[EdgeRow._make([edge.source, edge.type, edge.target, *ends, *details, None])] = None
    return Graph(str(brain.folder), pages, attributes, list(dict.fromkeys(items)), list(edges))


def graph_of_edges(edges: Sequence[Edge], *, with_numbers: bool = True) -> Graph:
    """A graph without pages. Only SQL reads its column of numbers, which is slow to fill."""
    rows = (
        EdgeRow.of(edge.source, edge.type, edge.target, _number(edge.target) if with_numbers else None)
        for edge in edges
    )
    return Graph(EDGES, edges=list(dict.fromkeys(rows)))


def graph_of_records(records: Sequence[Source]) -> Graph:
    """Each JSON object is a page, and the objects within it hang from it by edges."""
    pages, attributes, edges = {}, {}, {}
    for record in records:
        name = PurePath(record.name).name
        for unit in record.units:
            path = unit.place.rpartition(".")[0]
            slug, key = _slug(name, path), _POSITION.sub("", unit.place.rpartition(".")[2])
            value = None if unit.value is None else str(unit.value)
            value = value.lower() if value and isinstance(unit.value, bool) else value
            attributes[name, unit.place] = AttributeRow(slug, key, value, _number(value or ""))
            while slug not in pages:
                pages[slug] = PageRow(slug, slug, _POSITION.sub("", path) or "record", None)
                if path:
                    path, _, part = path.rpartition(".")
                    parent = _slug(name, path)
                    edges[slug] = EdgeRow.of(parent, _POSITION.sub("", part), slug)
                    slug = parent
    return Graph(RECORDS, list(pages.values()), list(attributes.values()), edges=list(edges.values()))


def _slug(record: str, path: str) -> str:
    return f"{record}#{path}" if path else record


def _number(value: str) -> float | None:
    quantity = parse_quantity(value) if len(value) <= _LONGEST_FIGURE and re.search(r"\d", value) else None
    return float(quantity.value) if quantity and not quantity.approximate else None


def _items(value: str) -> Iterator[str]:
    """The names in "Una Pryce (@una), Emil Sato <e@example.org>"."""
    if "," not in value and "(" not in value and "<" not in value and " and " not in value:
        yield value
        return
    for item in list_items(_HANDLE.sub("", value)):
        yield from joined_names(item)
