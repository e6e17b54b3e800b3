"""The local engine's indexes of the evidence, each kept until its evidence changes.

The code for each kind is imported only where that kind is named, since start-up is most of a small check.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from secondsource.agent.engines.local.sources.given import GivenSources
from secondsource.agent.inputs import Evidence
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.edge import Edge
from secondsource.schemas.lessons import Definition
from secondsource.schemas.settings import Settings
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.models.entailment import Entailment

if TYPE_CHECKING:
    from secondsource.agent.engines.local.derive.derivation import Deriver
    from secondsource.agent.engines.local.edges.lane import EdgeLane
    from secondsource.agent.engines.local.tables.given import GivenTables
    from secondsource.graphstore.tables.store import Store


@dataclass(frozen=True)
class Lanes:
    """The lanes of one check."""

    reader: Reader
    """The one that reads the text: the first brain's, if there is a brain."""
    brains: Sequence["Deriver"]
    tables: Sequence["GivenTables"]
    edges: "EdgeLane | None"
    sources: GivenSources | None


class LaneCache:
    def __init__(self, entailment: Callable[..., Entailment], settings: Settings) -> None:
        self._entailment, self._settings = entailment, settings
        self._tables: dict[Store, GivenTables] = {}
        self._edges: EdgeLane | None = None
        self._sources: GivenSources | None = None

    def lanes_for(self, text: str, evidence: Evidence) -> Lanes:
        holdings, reader, brains = evidence.holdings, evidence.reader, evidence.brains_for(text)
        return Lanes(
            next(iter(brains), reader),
            [self._deriver(brain) for brain in brains],
            [self._current_tables(store, reader, evidence.definitions) for store in holdings.stores],
            self._current_edges(holdings.edges, reader) if holdings.edges else None,
            self._current_sources(holdings.sources, reader) if holdings.sources else None,
        )

    def _deriver(self, reader: Reader) -> "Deriver":
        from secondsource.agent.engines.local.derive.derivation import Deriver

        assert reader.brain is not None
        return Deriver(reader.brain, reader, self._entailment, self._settings.partial_relations)

    def _current_tables(
        self, store: "Store", reader: Reader, definitions: Sequence[Definition]
    ) -> "GivenTables":
        from secondsource.agent.engines.local.tables.given import GivenTables

        # A store infers a new schema whenever its data changes.
        known = self._tables.get(store)
        if known is None or known.schema is not store.schema or known.definitions != definitions:
            self._tables[store] = GivenTables(store, reader.english, self._settings.tables, definitions)
        return self._tables[store]

    def _current_edges(self, edges: Sequence[Edge], reader: Reader) -> "EdgeLane":
        from secondsource.agent.engines.local.edges.lane import EdgeLane

        if self._edges is None or self._edges.edges is not edges or self._edges.reader is not reader:
            self._edges = EdgeLane(edges, self._entailment, reader)
        return self._edges

    def _current_sources(self, sources: Sequence[Source], reader: Reader) -> GivenSources:
        if self._sources is None or self._sources.sources != sources or self._sources.reader is not reader:
            self._sources = GivenSources(sources, self._entailment, reader)
        return self._sources
