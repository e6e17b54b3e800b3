"""Tables and graphs, as the one kind of thing that a model writes SQL for."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from secondsource.agent.engines.model.asking import filled
from secondsource.agent.engines.model.pages import pages_named
from secondsource.agent.inputs import Evidence
from secondsource.graphstore.graph.building import graph_of_brain, graph_of_edges, graph_of_records
from secondsource.graphstore.graph.description import describe_graph, values_named
from secondsource.graphstore.graph.graph import Graph
from secondsource.graphstore.tables.description import describe, stored_values
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.schemas.errors import StoreError
from secondsource.schemas.lessons import with_definitions
from secondsource.schemas.settings import TableSettings
from secondsource.tools.text.words import spaced

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

_MOST_PEERS = 20_000


class Tables:
    def __init__(self, name: str, store: Store, settings: TableSettings) -> None:
        """`name` is for the model, which is shown no path or address."""
        self.name, self.store, self._settings = name, store, settings
        self.source, self.tables = store.name, list(store.schema.by_name)

    @cached_property
    def profile(self) -> dict[str, Any]:
        return {"kind": "tables", **describe(self.store, self._settings)}

    def named_in(self, text: str) -> object:
        return stored_values(self.store, text)

    def run(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        return self.store.untrusted_results(queries)

    def values_beside(self, values: Collection[str]) -> set[str]:
        """Those of the columns that hold these."""
        cells = self.store.cells({spaced(value).strip() for value in values})
        found: set[str] = set()
        for ref in sorted({cell.column for each in cells.values() for cell in each}):
            column = self.store.schema.columns[ref]
            name, table = quoted(column.name), quoted(column.table)
            sql = (
                f"SELECT DISTINCT {name} FROM {table} WHERE {name} IS NOT NULL ORDER BY 1 LIMIT {_MOST_PEERS}"
            )
            found |= set(column.values) or {str(value) for (value,) in self.store.rows(sql)}
        return found

    def page_of(self, name: str) -> str | None:
        return None


class Graphs:
    """The graph of a brain, of the edges or of the records."""

    def __init__(self, name: str, graph: Graph, timeout: float, brain: "Brain | None" = None) -> None:
        self.name, self.graph, self.brain, self._timeout = name, graph, brain, timeout
        self.source, self.tables = graph.name, graph.tables

    @cached_property
    def profile(self) -> dict[str, Any]:
        return {"kind": "graph", **describe_graph(self.graph)}

    def named_in(self, text: str) -> object:
        entities = map(self.brain.entity, pages_named(self.brain, text)) if self.brain else ()
        pages = [f"{each.slug} = {each.title}" for each in entities if each]
        return filled({"pages": pages, "values": values_named(self.graph, text)})

    def run(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        return self.graph.untrusted_results(queries, self._timeout)

    def values_beside(self, values: Collection[str]) -> set[str]:
        return self.graph.values_beside(values) - {""}

    def page_of(self, name: str) -> str | None:
        """The one page that a slug, title or alias means."""
        if self.brain is None:
            return None
        slugs = (name,) if self.brain.entity(name) else self.brain.lookup([name])[name].slugs
        return slugs[0] if len(slugs) == 1 else None


Database = Tables | Graphs


class Databases:
    """Gives the evidence as databases, and keeps each brain's graph until the brain changes."""

    def __init__(self, settings: TableSettings) -> None:
        self._settings = settings
        self._graphs: dict[Brain, tuple[str, Graph]] = {}

    def of(self, evidence: Evidence) -> list[Database]:
        held, settings = evidence.holdings, with_definitions(self._settings, evidence.definitions)
        timeout = settings.timeout
        databases: list[Database] = [
            Tables(f"tables{number}", store, settings) for number, store in enumerate(held.stores, 1)
        ]
        for number, brain in enumerate((each.brain for each in held.brains if each.brain), 1):
            if brain not in self._graphs or self._graphs[brain][0] != brain.version:
                self._graphs[brain] = brain.version, graph_of_brain(brain)
            databases.append(Graphs(f"pages{number}", self._graphs[brain][1], timeout, brain))
        if held.edges:
            databases.append(Graphs("edges", graph_of_edges(held.edges), timeout))
        if records := [source for source in held.sources if source.kind == "record"]:
            databases.append(Graphs("records", graph_of_records(records), timeout))
        return databases
