"""Tables from files or text, queried by DuckDB on this machine."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path

from secondsource.graphstore.tables.grid import Grid
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.snapshot import Snapshot
from secondsource.graphstore.tables.snapshot_cache import SnapshotCache
from secondsource.graphstore.tables.sources import Identity, Source, find_sources, identity
from secondsource.graphstore.tables.store import Cell, Rows
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_WORTH_CACHING = 200_000
"""Bytes."""


class LocalStore:
    def __init__(self, origin: Path | Sequence[Grid], settings: TableSettings) -> None:
        self._settings = settings
        self._path = origin.absolute() if isinstance(origin, Path) else None
        self._identity: Identity | None = None
        self._in_place: tuple[list[Source], Identity] = [], ()
        if isinstance(origin, Path):
            self.name = str(origin)
            self._snapshot = self._read(origin, find_sources(origin))
        else:
            self.name = ", ".join(grid.title for grid in origin)
            self._snapshot = Snapshot(self.name, origin, settings, None)

    @property
    def schema(self) -> Schema:
        return self._snapshot.schema

    def refresh(self) -> bool:
        if self._path is None or identity(sources := find_sources(self._path)) == self._identity:
            return False
        # A process may attach a DuckDB file only once. If the new reading fails, queries fail too.
        self._snapshot.close()
        self._identity = None
        self._snapshot = self._read(self._path, sources)
        return True

    def rows(self, sql: str) -> Rows:
        return self._if_unchanged(self._snapshot.ask(sql))

    def untrusted_results(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        from secondsource.graphstore.tables.untrusted import run_locked_down

        try:
            snapshot, timeout = self._snapshot, self._settings.timeout
            results = run_locked_down(queries, snapshot.views, snapshot.replica(), self.name, timeout)
            self._if_unchanged([])
        except StoreError as error:
            return [error] * len(queries)
        return results

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        return self._snapshot.index.find(phrases)

    def close(self) -> None:
        self._snapshot.close()

    def _read(self, path: Path, sources: Sequence[Source]) -> Snapshot:
        before = identity(sources)
        is_large = sum(stamp.size for stamp in before) > _WORTH_CACHING
        cache = SnapshotCache(path, before, self._settings) if is_large else None
        in_place = [source for source in sources if source.in_place]
        self._in_place = in_place, identity(in_place)
        snapshot = Snapshot(self.name, sources, self._settings, cache)
        if identity(sources) != before:
            snapshot.close()
            raise InputError(f"{self.name} changed while it was being read. Try again when it is complete.")
        self._identity = before
        return snapshot

    def _if_unchanged(self, rows: Rows) -> Rows:
        """Keys and types were proven for the files as they were."""
        sources, expected = self._in_place
        if identity(sources) != expected:
            raise StoreError(f"{self.name} changed during the check. Run the check again.")
        return rows
