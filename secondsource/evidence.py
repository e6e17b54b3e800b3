"""The evidence that a checker keeps open, brought up to date before each check.

The code for each kind is imported only where that kind is named, since start-up is most of a small check.
"""

import json
import os
from collections.abc import Callable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondsource.agent.inputs import Evidence
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.stray_settings import stray_definitions, stray_relations
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import Settings
from secondsource.tools.english import english_for
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.models.pipeline import load_pipeline

if TYPE_CHECKING:
    from secondsource.agent.edges.lane import EdgeLane
    from secondsource.agent.lanes.given_tables import GivenTables
    from secondsource.agent.web.lane import WebLane
    from secondsource.graphstore import Brain
    from secondsource.graphstore.derive.derivation import Deriver
    from secondsource.graphstore.tables.store import Store

Place = str | os.PathLike[str]
Spec = Place | Mapping[str, Any]


@dataclass(frozen=True)
class Named:
    """The evidence as the user named it."""

    brains: Sequence[Place] = ()
    databases: Sequence[Place] = ()
    tables: Sequence[Mapping[str, Any]] = ()
    edges: Sequence[Edge] = ()
    sources: Sequence[Spec] = ()
    records: Sequence[Spec] = ()
    web: bool = False

    def __bool__(self) -> bool:
        return any(vars(self).values())


class OpenEvidence:
    def __init__(
        self, named: Named, settings: Settings, entailment: Callable[..., Entailment], use_cache: bool
    ) -> None:
        self.named, self._settings, self._entailment = named, settings, entailment
        self._readers: dict[Brain | None, Reader] = {}
        self._sources: GivenSources | None = None
        self._edges: EdgeLane | None = None
        self._tables: dict[Store, GivenTables] = {}
        if any(not os.fspath(folder) for folder in named.brains):
            raise InputError("The brain's path is empty. Give the folder that holds its pages.")
        self._web = self._open_web(use_cache) if named.web else None
        with ExitStack() as opened:
            distinct = {Path(folder).resolve(): Path(folder) for folder in named.brains}
            self.brains = [opened.enter_context(self._open_brain(folder)) for folder in distinct.values()]
            specs = [*dict.fromkeys(named.databases), *([named.tables] if named.tables else [])]
            self.stores = [opened.enter_context(closing(self._open_store(spec))) for spec in specs]
            self._opened = opened.pop_all()

    def as_of(self, today: date) -> Evidence:
        derivers = [self._current_brain(brain, today) for brain in self.brains]
        reader = self.reader(None, today)
        tables = [self._current_tables(store, reader) for store in self.stores]
        edges, sources = self._current_edges(reader), self._current_sources(reader)
        settings = self._settings
        warnings = [
            *stray_relations(settings.partial_relations, [deriver.reader for deriver in derivers]),
            *stray_definitions(settings.tables, tables, reader.english),
        ]
        return Evidence(
            reader,
            derivers,
            tables,
            edges,
            sources,
            self._web,
            self._entailment,
            settings.freshness,
            warnings,
        )

    def reader(self, brain: "Brain | None", today: date) -> Reader:
        # Before the refresh, so that the pages have less time to change under the check.
        english = english_for(load_pipeline(self._settings.models.spacy))
        changed = brain is not None and brain.refresh()
        if changed or brain not in self._readers or self._readers[brain].today != today:
            we = self._settings.we
            known = [other for other in self.brains if we and other.resolve(we).slugs]
            self._readers[brain] = Reader(english, brain, today, we if brain in known or not known else None)
        return self._readers[brain]

    def described(self, today: date) -> dict[str, Any]:
        from secondsource.agent.claude.planning import vocabulary
        from secondsource.agent.tables.describing import described

        evidence = self.as_of(today)
        found = {
            "brains": [json.loads(vocabulary(deriver.reader)) for deriver in evidence.brains],
            "databases": [described(store.schema, self._settings.tables) for store in self.stores],
            "edge types": sorted({edge.type for edge in self.named.edges}),
            "sources": [Path(source.name).name for source in evidence.holdings.sources],
            "web": self.named.web,
        }
        return {key: value for key, value in found.items() if value}

    def close(self) -> None:
        self._opened.close()

    def _open_web(self, use_cache: bool) -> "WebLane":
        from secondsource.agent.web.lane import WebLane

        return WebLane(self._settings.web, self._entailment, use_cache)

    def _open_brain(self, folder: Path) -> "Brain":
        from secondsource.graphstore import Brain

        return Brain(folder)

    def _open_store(self, spec: Place | Sequence[Mapping[str, Any]]) -> "Store":
        from secondsource.graphstore.tables.opening import open_store

        return open_store(spec, self._settings.tables)

    def _current_brain(self, brain: "Brain", today: date) -> "Deriver":
        from secondsource.graphstore.derive.derivation import Deriver

        return Deriver(brain, self.reader(brain, today), self._entailment, self._settings.partial_relations)

    def _current_tables(self, store: "Store", reader: Reader) -> "GivenTables":
        from secondsource.agent.lanes.given_tables import GivenTables

        if store.refresh() or store not in self._tables:
            self._tables[store] = GivenTables(store, reader.english, self._settings.tables)
        return self._tables[store]

    def _current_edges(self, reader: Reader) -> "EdgeLane | None":
        if self.named.edges and (self._edges is None or self._edges.reader is not reader):
            from secondsource.agent.edges.lane import EdgeLane

            self._edges = EdgeLane(self.named.edges, self._entailment, reader)
        return self._edges

    def _current_sources(self, reader: Reader) -> GivenSources | None:
        """Read again for each check, and indexed again only if they have changed."""
        if not (self.named.sources or self.named.records):
            return None
        from secondsource.tools.sources.load import load_records, load_sources

        found = [*load_sources(self.named.sources)] if self.named.sources else []
        found += load_records(self.named.records) if self.named.records else []
        if self._sources is None or self._sources.sources != found or self._sources.reader is not reader:
            self._sources = GivenSources(found, self._entailment, reader)
        return self._sources
