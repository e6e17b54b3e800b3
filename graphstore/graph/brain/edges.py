"""A record's values as edges and attributes, now that the other pages are known."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

from secondsource.graphstore.graph.brain.conventions import Rule, built_in_rule
from secondsource.graphstore.graph.brain.markup import prose_and_targets, sole_link, with_labels
from secondsource.graphstore.graph.brain.parsing import Record
from secondsource.graphstore.graph.brain.records import Declared, Edge
from secondsource.graphstore.graph.brain.resolving import Resolver
from secondsource.graphstore.graph.brain.values import (
    OBJECT_KEYS,
    Value,
    joined_names,
    list_items,
    may_be_a_list,
)
from secondsource.tools.values.cell_dates import iso_date


@dataclass(slots=True)
class Reference:
    """A value, with the pages that it could mean."""

    value: Value
    text: str
    pages: list[int]
    certain: bool
    own_name: bool = False
    """It may only repeat the page's own name, so it does not show that its key names pages."""


def references(record: Record, number: int, names: Resolver) -> Iterator[Reference]:
    """Every value that might point at another page."""
    folder = record.path.rpartition("/")[0]
    for value in record.values:
        if value.kind == "literal":
            continue
        # Nearly every value is one plain name.
        if (pages := names.sole(value.text)) and pages[0] != number:
            yield Reference(value, value.text, pages, True)
            continue
        rule = built_in_rule(record.type, value.key)
        for text, pages, whole in _meanings(value, names, folder, rule.folders if rule else ()):
            if number not in pages:
                yield Reference(value, text, pages, whole and len(pages) == 1)
            elif len(pages) > 1:
                yield Reference(value, text, [page for page in pages if page != number], False, True)


def _meanings(
    value: Value, names: Resolver, folder: str, prefer: tuple[str, ...]
) -> list[tuple[str, list[int], bool]]:
    """The text, its pages, and whether the text is nothing but their name."""
    options = value.names()
    for text in options:
        link = sole_link(text)
        pages = names.by_link(link.target, folder, prefer) if link else names.by_name(text, folder, prefer)
        if pages:
            return [(text, pages, True)]
    text = next(filter(sole_link, options), options[0])
    if "[" in text:
        # "[[Marlpit]] (declined)" may say the opposite of its key.
        targets = prose_and_targets(text)[1]
        return [(text, [page for target in targets for page in names.by_link(target, folder, prefer)], False)]
    if may_be_a_list(text) and not value.fields:
        items = [(name, pages, True) for name, pages in _listed(text, names, folder, prefer)]
        known = [pages for _, pages, _ in items if pages]
        if len(known) > 1:
            return items
        # One known item is not enough, as "Marlpit, Inc." is no list. A built-in key may still mean it.
        if known and prefer:
            return [(text, known[0], False)]
    return [(text, [], True)]


def _listed(
    text: str, names: Resolver, folder: str, prefer: tuple[str, ...]
) -> Iterator[tuple[str, list[int]]]:
    """Each item of a list of plain names, with its pages. An "and" parts two names if either has a page."""
    for item in list_items(text):
        whole = names.by_name(item, folder, prefer)
        parts = [(name, names.by_name(name, folder, prefer)) for name in joined_names(item)]
        yield from parts if not whole and any(pages for _, pages in parts) else [(item, whole)]


def rule_for(page_type: str, key: str, typed: bool) -> Rule:
    return (None if typed else built_in_rule(page_type, key)) or Rule(key)


def role_of(reference: Reference) -> str:
    fields = reference.value.fields or {}
    keys = [*OBJECT_KEYS["role"], "title"] if not reference.value.text else OBJECT_KEYS["role"]
    return next(
        (with_labels(fields[key]) for key in keys if fields.get(key, reference.text) != reference.text), ""
    )


def edges_of(
    record: Record,
    number: int,
    names: Resolver,
    makes_edges: Callable[[str, str], bool],
    cut: Callable[[int, int], str] | None = None,
) -> list[Edge]:
    """The edges that a page states. `cut` gives the lines of its file, for quotes."""
    page = names.slug(number)
    edges: list[Edge] = []
    changes: list[Edge] = []
    for reference in references(record, number, names):
        value = reference.value
        if value.kind != "name" or makes_edges(record.type, value.key):
            edge = _edge(page, record.type, reference, names, cut(value.first, value.last) if cut else "")
            (changes if value.kind in ("started", "ended") else edges).append(edge)
    if changes:
        _apply(changes, edges)
    distinct: dict[tuple[object, ...], Edge] = {}
    for edge in edges:
        stated = (edge.source, edge.type, edge.target, edge.role, edge.since, edge.until, edge.date)
        distinct.setdefault((*stated, *edge.details.items()), edge)
    return list(distinct.values())


def _edge(page: str, page_type: str, reference: Reference, names: Resolver, quote: str) -> Edge:
    value = reference.value
    rule = rule_for(page_type, value.key, typed=value.kind != "name")
    other = names.slug(reference.pages[0]) if reference.certain else with_labels(reference.text)
    role = role_of(reference)
    details = {
        key: with_labels(text)
        for key, text in (value.fields or {}).items()
        if text not in ("", reference.text)
    }
    for key in (*OBJECT_KEYS["role"], "title"):
        if details.get(key) == role:
            del details[key]
    since, until, date = (
        _take_date(details, group) if details else "" for group in ("since", "until", "date")
    )
    source, target = (other, page) if rule.inward else (page, other)
    candidates = () if reference.certain else names.slugs(set(reference.pages))
    return Edge(
        source, rule.type, target, page, value.key, role, since, until, date, details, value.first, quote,
        not reference.certain, candidates,
    )  # fmt: skip


def _take_date(details: dict[str, str], group: str) -> str:
    """Move a date out of the details. Text that is no date stays there."""
    for key in OBJECT_KEYS[group]:
        if key in details and (
            (date := iso_date(details[key])) or details[key].lower() in OBJECT_KEYS["open_ended"]
        ):
            del details[key]
            return date
    return ""


def _apply(changes: list[Edge], edges: list[Edge]) -> None:
    """Date the page's edges by its Started and Ended entries. An entry that dates none is an edge itself."""
    places: defaultdict[tuple[str, str, str], list[int]] = defaultdict(list)
    for place, edge in enumerate(edges):
        places[edge.source, edge.type, edge.target].append(place)
    for change in sorted(changes, key=lambda change: change.since or change.until):
        date, alike = change.since or change.until, places[change.source, change.type, change.target]
        # The entries come in order, so an edge that ended before this one concerns no later one either.
        alike[:] = [place for place in alike if edges[place].until >= date[: len(edges[place].until)]]
        running = [place for place in alike if edges[place].since <= date]
        for place in running:
            edge = edges[place]
            if change.until and not edge.until:
                edges[place] = replace(edge, until=date, line=change.line, quote=change.quote)
            elif change.since and not edge.since:
                edges[place] = replace(edge, since=date)
        if not running:
            alike.append(len(edges))
            edges.append(change)


def declared_values(
    record: Record, number: int, names: Resolver, cut: Callable[[int, int], str] | None = None
) -> tuple[Declared, ...]:
    """Every value of a page's keys. `cut` gives the lines of its file, for quotes."""
    found = []
    for value in (value for value in record.values if value.kind in ("name", "literal")):
        meant = list(references(record._replace(values=[value]), number, names))
        is_one = len(meant) == 1 and meant[0].certain
        text = with_labels(meant[0].text if is_one else next(iter(value.names()), ""))
        page = names.slug(meant[0].pages[0]) if is_one else ""
        ends = [end.lower() for key, end in (value.fields or {}).items() if key in OBJECT_KEYS["until"]]
        is_bounded = not set(ends) <= set(OBJECT_KEYS["open_ended"])
        quote = cut(value.first, value.last) if cut else ""
        found += [Declared(value.key, text, page, is_bounded, value.first, quote)] if text else []
    return tuple(found)


def attribute_text(value: Value) -> str:
    """The value as an attribute. Empty if it cannot be one."""
    if value.kind not in ("name", "literal"):
        return ""
    return with_labels(value.text or (value.fields or {}).get("title", ""))
