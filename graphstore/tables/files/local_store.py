"""Tables from files, text or given rows, queried by DuckDB on this machine."""

import csv
import io
from collections.abc import Collection, Iterable, Mapping, Sequence
from decimal import Decimal
from pathlib import Path

from secondsource.graphstore.tables.files.reading import read_delimited
from secondsource.graphstore.tables.files.snapshot import Snapshot
from secondsource.graphstore.tables.files.table_files import Identity, TableFile, find_table_files, identity
from secondsource.graphstore.tables.profiling.profile_cache import ProfileCache
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.store import Cell, Rows, RowStore
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_WORTH_CACHING = 200_000
"""Bytes."""


class LocalStore:
    def __init__(self, origin: Path | Sequence[Grid], settings: TableSettings) -> None:
        self._settings = settings
        self._path = origin.absolute() if isinstance(origin, Path) else None
        self._identity: Identity | None = None
        self._in_place: tuple[list[TableFile], Identity] = [], ()
        if isinstance(origin, Path):
            self.name = str(origin)
            self._snapshot = self._read(origin, find_table_files(origin))
        else:
            self.name = ", ".join(grid.title for grid in origin)
            self._snapshot = Snapshot(self.name, origin, settings, None)

    @property
    def schema(self) -> Schema:
        return self._snapshot.schema

    def refresh(self) -> bool:
        if self._path is None or identity(sources := find_table_files(self._path)) == self._identity:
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

    def _read(self, path: Path, sources: Sequence[TableFile]) -> Snapshot:
        before = identity(sources)
        is_large = sum(stamp.size for stamp in before) > _WORTH_CACHING
        cache = ProfileCache(str(path.absolute()), before, self._settings) if is_large else None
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


class GivenRows(LocalStore):
    def __init__(self, origin: RowStore, settings: TableSettings) -> None:
        self._origin = origin
        self._texts = self._as_csv()
        # Python writes its numbers with a point, whatever the user's files do.
        super().__init__(_grids(self._texts), settings.model_copy(update={"decimal_mark": "."}))
        self.name = origin.name

    def refresh(self) -> bool:
        if (texts := self._as_csv()) == self._texts:
            return False
        snapshot = Snapshot(self.name, _grids(texts), self._settings, None)
        self._snapshot.close()
        self._snapshot, self._texts = snapshot, texts
        return True

    def _as_csv(self) -> dict[str, str]:
        try:
            return {str(name): _csv(rows) for name, rows in self._origin.read().items()}
        except Exception as error:
            raise InputError(
                f"Cannot read {self._origin.name} ({type(error).__name__}: {error}). Its function must give "
                "each table's name and its rows, as dicts."
            ) from error


def _csv(given: Iterable[Mapping[str, object]]) -> str:
    rows, text = list(given), io.StringIO()
    writer = csv.DictWriter(text, list(dict.fromkeys(key for row in rows for key in row)))
    writer.writeheader()
    writer.writerows({key: _cell(value) for key, value in row.items()} for row in rows)
    return f"sep=,\r\n{text.getvalue()}" if rows else ""


def _cell(value: object) -> object:
    """A number without an exponent, and nothing for NaN."""
    if isinstance(value, float | Decimal):
        number = Decimal(str(value))
        return None if number.is_nan() else f"{number:f}"
    return value


def _grids(texts: Mapping[str, str]) -> list[Grid]:
    return [grid for name, text in texts.items() if text for grid in read_delimited(name, name, text)]
