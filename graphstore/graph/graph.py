"""A graph, by its nodes for code and as DuckDB tables for the queries that a model writes."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

from secondsource.graphstore.tables.files.scratch import Scratch
from secondsource.graphstore.tables.quoting import literal
from secondsource.graphstore.tables.store import Rows, failed
from secondsource.graphstore.tables.views import Field, View
from secondsource.schemas.errors import StoreError
from secondsource.tools.text.words import STRAIGHT_QUOTES


class PageRow(NamedTuple):
    slug: str
    title: str
    type: str
    date: str | None


class AttributeRow(NamedTuple):
    slug: str
    key: str
    value: str | None
    number: float | None


class ItemRow(NamedTuple):
    slug: str
    key: str
    item: str


class EdgeRow(NamedTuple):
    source: str
    type: str
    target: str
    source_title: str
    target_title: str
    role: str | None = None
    since: str | None = None
    until: str | None = None
    date: str | None = None
    number: float | None = None

    @classmethod
    def of(cls, source: str, type: str, target: str, number: float | None = None) -> "EdgeRow":
        """An edge between things that have no pages, and so are their own titles."""
        return cls(source, type, target, source, target, number=number)


class ChainRow(NamedTuple):
    source: str
    type: str
    target: str
    hops: int


Row = PageRow | AttributeRow | ItemRow | EdgeRow | ChainRow
K = TypeVar("K")

_ROWS: dict[str, type[Row]] = {
    "pages": PageRow, "attributes": AttributeRow, "items": ItemRow, "edges": EdgeRow, "chains": ChainRow,
}  # fmt: skip
_TYPES = {"number": "DOUBLE", "hops": "INTEGER"}
_MOST_CHAINS = 2_000_000
_OFFLINE = ("SET autoinstall_known_extensions = false", "SET autoload_known_extensions = false")


class Graph:
    """Good for one version of its source. `name` is that source's, for receipts."""

    def __init__(
        self,
        name: str,
        pages: Sequence[PageRow] = (),
        attributes: Sequence[AttributeRow] = (),
        items: Sequence[ItemRow] = (),
        edges: Sequence[EdgeRow] = (),
    ) -> None:
        self.name, self.pages, self.attributes, self.items, self.edges = name, pages, attributes, items, edges
        self._written: set[str] = set()

    @property
    def tables(self) -> list[str]:
        return list(_ROWS)

    @cached_property
    def outgoing(self) -> Mapping[str, Sequence[EdgeRow]]:
        """The edges by the node that they start at."""
        return self._edges_by(lambda edge: node(edge.source))

    @cached_property
    def incoming(self) -> Mapping[str, Sequence[EdgeRow]]:
        """The edges by the node that they end at."""
        return self._edges_by(lambda edge: node(edge.target))

    @cached_property
    def between(self) -> Mapping[tuple[str, str], Sequence[EdgeRow]]:
        """The edges by both their nodes."""
        return self._edges_by(lambda edge: (node(edge.source), node(edge.target)))

    @cached_property
    def of_type(self) -> Mapping[str, Sequence[EdgeRow]]:
        return self._edges_by(lambda edge: edge.type)

    def _edges_by(self, key: Callable[[EdgeRow], K]) -> dict[K, list[EdgeRow]]:
        found: dict[K, list[EdgeRow]] = {}
        for edge in self.edges:
            found.setdefault(key(edge), []).append(edge)
        return found

    def untrusted_results(self, queries: Sequence[str], timeout: float) -> list[Rows | StoreError]:
        """Runs SELECTs that a model wrote, locked down. A query's failure is its result."""
        from secondsource.graphstore.tables.untrusted import run_locked_down

        # Chains can be many, so they are walked only for a query that may read them.
        used = [table for table in _ROWS if any(table in sql.lower() for sql in queries)]
        try:
            setup = [*map(self._loading, used), "SET enable_external_access = false"]
        except OSError as error:
            return [failed(self.name, f"its tables cannot be written ({error.strerror})")] * len(queries)
        except StoreError as error:
            return [error] * len(queries)
        views = [
            View(
                table, table, tuple(Field(name, name, "text", name=name) for name in row._fields), name=table
            )
            for table, row in _ROWS.items()
        ]
        return run_locked_down(queries, views, [*_OFFLINE, *setup], self.name, timeout)

    def values_beside(self, values: Iterable[str]) -> set[str]:
        """Every value of the kinds that these are of: the same key, type of page or end of a relation."""
        wanted = set(values)
        return {value for kind in self._kinds.values() if not wanted.isdisjoint(kind) for value in kind}

    @cached_property
    def _kinds(self) -> Mapping[tuple[str, str], set[str]]:
        kinds: defaultdict[tuple[str, str], set[str]] = defaultdict(set)
        for page in self.pages:
            kinds["title", page.type].add(page.title)
            kinds["slug", page.type].add(page.slug)
        for attribute in self.attributes:
            kinds["value", attribute.key].add(attribute.value or "")
        for item in self.items:
            kinds["item", item.key].add(item.item)
        for edge in self.edges:
            kinds["source", edge.type].add(edge.source_title)
            kinds["target", edge.type].add(edge.target_title)
            kinds["role", edge.type].add(edge.role or "")
        return kinds

    @cached_property
    def _scratch(self) -> Scratch:
        return Scratch()

    def _loading(self, table: str) -> str:
        path = self._scratch.folder / f"{table}.jsonl"
        if table not in self._written:
            rows: Iterable[Row] = self._chains() if table == "chains" else getattr(self, table)
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{json.dumps(_cells(row))}\n" for row in rows)
            self._written.add(table)
        columns = ", ".join(f"'{name}': '{_TYPES.get(name, 'VARCHAR')}'" for name in _ROWS[table]._fields)
        source = f"read_json({literal(str(path))}, format = 'newline_delimited', columns = {{{columns}}})"
        return f"CREATE TABLE {table} AS FROM {source}"

    def _chains(self) -> Iterator[ChainRow]:
        """The shortest way from each thing to all that it reaches along edges of one type."""
        import networkx

        walked = 0
        for relation, edges in self.of_type.items():
            graph: networkx.DiGraph[str] = networkx.DiGraph([(edge.source, edge.target) for edge in edges])
            for source, reached in networkx.all_pairs_shortest_path_length(graph):
                if (walked := walked + len(reached)) > _MOST_CHAINS:
                    raise failed(self.name, f"it has over {_MOST_CHAINS:,} chains of edges")
                yield from (ChainRow(source, relation, end, hops) for end, hops in reached.items() if hops)


def node(end: str) -> str:
    """The thing that an edge's end stands for. Underscores and quotation marks make no other."""
    return end.replace("_", " ").strip(' "')


def _cells(row: Row) -> dict[str, Any]:
    """With straight quotes, as the literals of a vetted query have them."""
    return {
        name: cell.translate(STRAIGHT_QUOTES) if isinstance(cell, str) else cell
        for name, cell in row._asdict().items()
    }
