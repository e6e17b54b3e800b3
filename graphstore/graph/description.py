"""A graph as a planner is shown it: its kinds of page, key and edge, and none of its facts."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable
from typing import Any

from secondsource.graphstore.graph.graph import Graph
from secondsource.tools.text.words import spaced

_LISTED, _EXAMPLES, _LONGEST = 24, 3, 60
_MOST_KEYS, _MOST_NAMED = 150, 150
_TABLES = {
    "pages": "pages(slug, title, type, date)",
    "attributes": "attributes(slug, key, value, number): a row for each value of a page's key. The value is "
    "text as written, and number is its figure, if it is one",
    "items": "items(slug, key, item): the same values, split where one lists several ('12, 40'; 'Ana Roe "
    "(@ana) and Bo Lind'), and without what stands in brackets. Use it only for keys that hold such lists",
    "edges": "edges(source, type, target, source_title, target_title, role, since, until, date, number): "
    "an end is a page's slug, or else text as written. Dates are text (2031, 2031-03 or 2031-03-09) or "
    "NULL; an edge with an until that is past has ended. One pair may have several rows. number is the "
    "target's figure, if it is one",
    "chains": "chains(source, type, target, hops): all that a source reaches along edges of one type",
}


def describe_graph(graph: Graph) -> dict[str, Any]:
    types = {page.slug: page.type for page in graph.pages}
    pages = _grouped((page.type, f"{page.slug} = {page.title}") for page in graph.pages)
    keys = _grouped((f"{types[each.slug]}: {each.key}", each.value or "") for each in graph.attributes)
    commonest = sorted(keys, key=lambda key: (-len(keys[key]), key))[:_MOST_KEYS]
    relations = _grouped(
        (f"{types.get(edge.source, 'text')} -{edge.type}-> {types.get(edge.target, 'text')}", str(at))
        for at, edge in enumerate(graph.edges)
    )
    described = {
        "tables": [text for table, text in _TABLES.items() if getattr(graph, table, graph.edges)],
        "types of page": {kind: _sample(each, listed=0) for kind, each in sorted(pages.items())},
        "keys, by type of page": {key: _sample(keys[key]) for key in sorted(commonest)},
        "edges": {kind: _details(graph, kind, relations[kind]) for kind in sorted(relations)[:_MOST_KEYS]},
    }
    return {key: value for key, value in described.items() if value}


def values_named(graph: Graph, text: str) -> list[str]:
    """The values and the ends of edges that a text spells."""
    said = spaced(text)
    values = {(f"key {each.key}", each.value or "") for each in graph.attributes if each.number is None}
    values |= {(f"item of {each.key}", each.item) for each in graph.items if not each.item.isdigit()} - {
        (f"item of {each.key}", each.value or "") for each in graph.attributes
    }
    pages = {page.slug for page in graph.pages}
    ends = ((end, edge.type) for edge in graph.edges for end in (edge.source, edge.target))
    values |= {(f"end of {relation}", end) for end, relation in ends if end not in pages}
    short = ((kind, value) for kind, value in values if 2 < len(value) <= _LONGEST)
    return sorted(f"{value} ({kind})" for kind, value in short if _is_in(value, said))[:_MOST_NAMED]


def _is_in(value: str, said: str) -> bool:
    """With or without what it has in brackets."""
    return any(each.strip() and each in said for each in map(spaced, {value, re.sub(r"\(.*\)", "", value)}))


def _grouped(pairs: Iterable[tuple[str, str]]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(value)
    return groups


def _details(graph: Graph, kind: str, positions: Collection[str]) -> str:
    edges = [graph.edges[int(at)] for at in positions]
    parts = [f"has {name}" for name in ("since", "until", "date") if any(getattr(e, name) for e in edges)]
    if roles := [edge.role for edge in edges if edge.role]:
        parts.append(f"role {_sample(roles)}")
    if kind.endswith("-> text"):
        parts.append(f"target {_sample([edge.target for edge in edges], listed=0)}")
    return "; ".join(parts)


def _sample(values: Collection[str], listed: int = _LISTED) -> str:
    """All of a few values that repeat, or else some that show their form."""
    distinct = sorted(set(values))
    is_category = len(distinct) <= listed and len(distinct) < len(values)
    if not is_category:
        distinct = distinct[:: max(len(distinct) // _EXAMPLES, 1)][:_EXAMPLES]
    shown = " | ".join(value if len(value) <= _LONGEST else f"{value[:_LONGEST]}…" for value in distinct)
    return f"one of {shown}" if is_category else f"such as {shown}"
