"""Tables and graphs, as the one kind of thing that a model writes SQL for."""

from collections.abc import Collection, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any

from secondsource.agent.engines.model.asking import filled
from secondsource.agent.engines.model.pages import pages_named
from secondsource.agent.engines.model.tables import Tables
from secondsource.agent.engines.model.wide_tables import WideTables
from secondsource.agent.inputs import Evidence
from secondsource.graphstore.graph.building import graph_of_brain, graph_of_edges, graph_of_records
from secondsource.graphstore.graph.description import describe_graph, values_named
from secondsource.graphstore.graph.graph import Graph
from secondsource.graphstore.tables.store import Rows
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.errors import StoreError
from secondsource.schemas.lessons import with_definitions
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain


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
            WideTables(f"tables{number}", store, settings)
            if isinstance(store, WideStore)
            else Tables(f"tables{number}", store, settings)
            for number, store in enumerate(held.stores, 1)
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
