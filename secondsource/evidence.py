"""The evidence that a checker keeps open, brought up to date before each check.

The code for each kind is imported only where that kind is named, since start-up is most of a small check.
"""

import os
import sys
from collections.abc import Iterable, Mapping, Sequence
from contextlib import ExitStack, closing
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import TYPE_CHECKING, Any

from secondsource.agent.holdings import Holdings
from secondsource.agent.inputs import Evidence
from secondsource.agent.protocols import Lane, Store
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.servers.warehouses.opening import is_connection
from secondsource.graphstore.tables.store import HeldTables, RowStore
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import InputError
from secondsource.schemas.lessons import with_definitions
from secondsource.schemas.settings import Settings
from secondsource.stray_settings import planted_directives, stray_definitions, stray_relations
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline

if TYPE_CHECKING:
    from secondsource.graphstore import Brain
    from secondsource.tools.documents.sources.records import Source
    from secondsource.tools.web.fetching import Fetcher

Place = str | os.PathLike[str]
Spec = Place | Mapping[str, Any]


@dataclass(frozen=True)
class Named:
    """The evidence as the user named it."""

    brains: Sequence[Place] = ()
    databases: Sequence[Place | RowStore | HeldTables] = ()
    tables: Sequence[Mapping[str, Any]] = ()
    edges: Sequence[Edge] = ()
    sources: Sequence[Spec] = ()
    records: Sequence[Spec] = ()
    web: bool = False
    stores: Sequence[Store] = ()
    lanes: Sequence[Lane] = ()
    """The user's own, which stay theirs to close."""

    @property
    def has_own_code(self) -> bool:
        return bool(self.stores or self.lanes) or len(self.named_databases) < len(self.databases)

    @property
    def named_databases(self) -> list[Place]:
        """Those that a path or an address names, and that can be opened again."""
        return [each for each in self.databases if not isinstance(each, RowStore | HeldTables)]

    def __bool__(self) -> bool:
        return any(vars(self).values())


def listed_databases(db: Any) -> list[Any]:
    """Each store that `db` gives, whether it gives one or several."""
    # Whoever has a connection has imported DuckDB.
    connection = getattr(sys.modules.get("duckdb"), "DuckDBPyConnection", ())
    if isinstance(db, (Mapping, connection)) or is_connection(db):
        return [HeldTables(db)]
    if hasattr(type(db), "__arrow_c_stream__") or hasattr(type(db), "collect_schema"):
        raise InputError('A data frame needs the name that claims call it by. Give db={"orders": frame}.')
    if isinstance(db, str | os.PathLike | RowStore | HeldTables | Store):
        return [db]
    if not isinstance(db, Iterable):
        raise InputError(
            f"db cannot be a {type(db).__name__}. Give a path, a URL, data frames or a connection."
        )
    return [store for each in db for store in listed_databases(each)]


class OpenEvidence:
    def __init__(self, named: Named, settings: Settings, use_cache: bool) -> None:
        self.named, self._settings, self._use_cache = named, settings, use_cache
        self._readers: dict[Brain | None, Reader] = {}
        if any(not os.fspath(folder) for folder in named.brains):
            raise InputError("The brain's path is empty. Give the folder that holds its pages.")
        self.fetcher = self._open_web() if named.web else None
        with ExitStack() as opened:
            distinct = {Path(folder).resolve(): Path(folder) for folder in named.brains}
            self.brains = [opened.enter_context(self._open_brain(folder)) for folder in distinct.values()]
            specs = [*dict.fromkeys(named.databases), *([named.tables] if named.tables else [])]
            self.stores = [opened.enter_context(closing(self._open_store(spec))) for spec in specs]
            self.stores += named.stores
            if settings.tables.dbt and self.stores:
                from secondsource.graphstore.dbt.store import with_project

                self.stores = with_project(self.stores, settings.tables)
            self._opened = opened.pop_all()

    def as_of(self, today: date) -> Evidence:
        brains = [self.reader(brain, today) for brain in self.brains]
        reader, settings = self.reader(None, today), self._settings
        for store in self.stores:
            store.refresh()
        warnings = [
            *stray_relations(settings.partial_relations, brains),
            *stray_definitions(settings.tables, self.stores, reader.english),
            *planted_directives(self.stores),
        ]
        holdings = Holdings(brains, self.stores, self.named.edges, self._read_sources())
        has_more_lanes = bool(self.fetcher or self.named.lanes)
        return Evidence(reader, holdings, self.fetcher, settings.freshness, warnings, has_more_lanes)

    def reader(self, brain: "Brain | None", today: date) -> Reader:
        # Before the refresh, so that the pages have less time to change under the check.
        english = english_for(load_pipeline(self._settings.models.spacy))
        changed = brain is not None and brain.refresh()
        if changed or brain not in self._readers or self._readers[brain].today != today:
            we = self._settings.we
            known = [other for other in self.brains if we and other.resolve(we).slugs]
            self._readers[brain] = Reader(english, brain, today, we if brain in known or not known else None)
        return self._readers[brain]

    def described(self, evidence: Evidence) -> dict[str, Any]:
        from secondsource.describing import described_brain, described_store

        holdings, settings = evidence.holdings, with_definitions(self._settings.tables, evidence.definitions)
        found = {
            "brains": [described_brain(reader) for reader in holdings.brains],
            "databases": [described_store(store, settings) for store in self.stores],
            "edge types": sorted({edge.type for edge in self.named.edges}),
            "sources": [Path(source.name).name for source in holdings.sources],
            "web": self.named.web,
        }
        return {key: value for key, value in found.items() if value}

    def close(self) -> None:
        self._opened.close()

    def _open_web(self) -> "Fetcher":
        from secondsource.tools.web.fetching import Fetcher

        return Fetcher(self._settings.web, self._use_cache)

    def _open_brain(self, folder: Path) -> "Brain":
        from secondsource.graphstore import Brain

        return Brain(folder)

    def _open_store(self, spec: Place | RowStore | HeldTables | Sequence[Mapping[str, Any]]) -> Store:
        from secondsource.graphstore.tables.opening import open_store

        return open_store(spec, self._settings.tables, self._use_cache)

    def _read_sources(self) -> list["Source"]:
        if not (self.named.sources or self.named.records):
            return []
        from secondsource.tools.documents.sources.load import load_records, load_sources

        return [*load_sources(self.named.sources), *load_records(self.named.records)]
