"""Lists the tables of a wide folder or database file, and reads those that are asked for."""

import sqlite3
import zlib
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

import duckdb

from secondsource.graphstore.tables.catalog import MOST_READ_WHOLE, Outline
from secondsource.graphstore.tables.files.in_place import attached_outlines, parquet_source
from secondsource.graphstore.tables.files.local_store import LocalStore
from secondsource.graphstore.tables.files.reading import read_grids, read_start
from secondsource.graphstore.tables.files.snapshot import OFFLINE, Snapshot
from secondsource.graphstore.tables.files.sqlite_file import sqlite_outlines
from secondsource.graphstore.tables.files.table_files import TableFile, find_table_files, identity
from secondsource.graphstore.tables.quoting import literal
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings

_DATABASES = ("sqlite", "duckdb")


def is_wide(path: Path) -> bool:
    sources = [each for each in find_table_files(path) if each.format != "unread"]
    counts = (len(_outlines(each)) if each.format in _DATABASES else 1 for each in sources)
    return sum(counts) > MOST_READ_WHOLE


class ListedFiles(LocalStore):
    def __init__(self, path: Path, settings: TableSettings) -> None:
        self.name, self._settings, self._folder = str(path), settings, path.absolute()
        self._open: Snapshot | None = None
        self._listed_as: object = None
        self.outlines: Sequence[Outline] = ()
        self.refresh()

    def refresh(self) -> bool:
        sources = [each for each in find_table_files(self._folder) if each.format != "unread"]
        if (now := identity(sources)) == self._listed_as:
            return False
        # A process may attach a DuckDB file only once.
        self.close()
        self.outlines = [replace(one, place=at) for at, each in enumerate(sources) for one in _outlines(each)]
        self._sources, self._listed_as = sources, now
        return True

    def read(self, names: Mapping[Outline, str]) -> None:
        by_place: dict[int, list[tuple[str, str]]] = defaultdict(list)
        for outline, name in names.items():
            by_place[outline.place].append((outline.title, name))
        self.close()
        sources = [replace(self._sources[at], names=tuple(named)) for at, named in by_place.items()]
        self._snapshot = self._open = self._read(self._folder, sources)

    def close(self) -> None:
        if self._open:
            self._open.close()
        self._open = None


def _outlines(source: TableFile) -> list[Outline]:
    """A file that cannot be listed goes by its own name, and gives its error to the claim that needs it."""
    with suppress(InputError, OSError, EOFError, zlib.error, UnicodeError, sqlite3.Error, duckdb.Error):
        match source.format:
            case "sqlite":
                return sqlite_outlines(source.files[0])
            case "duckdb":
                return _attached(source.files[0])
            case "parquet":
                with closing(_connection().cursor()) as cursor:
                    described = cursor.execute(f"DESCRIBE FROM {parquet_source(source.files)}").fetchall()
                return [Outline(source.title, tuple(row[0] for row in described))]
        grids = read_grids(source) if source.format == "workbook" else read_start(source)
        return [Outline(grid.title, tuple(grid.headers), grid.caption) for grid in grids]
    return [Outline(source.title)]


@cache
def _connection() -> duckdb.DuckDBPyConnection:
    """One for all Parquet files, since connecting costs more than reading a file's header."""
    return duckdb.connect().execute(";".join(OFFLINE))


def _attached(path: Path) -> list[Outline]:
    with duckdb.connect() as connection:
        connection.execute(";".join(OFFLINE))
        connection.execute(f"ATTACH {literal(str(path))} AS listed (TYPE duckdb, READ_ONLY)")
        connection.execute("SET enable_external_access = false")
        return attached_outlines("listed", lambda sql: connection.execute(sql).fetchall())
