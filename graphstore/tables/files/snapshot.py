"""One reading of a store's files, in a DuckDB database that can reach nothing else."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import duckdb

from secondsource.graphstore.tables.files.in_place import as_pattern, attached_views, parquet_source, view_of
from secondsource.graphstore.tables.files.reading import read_grids
from secondsource.graphstore.tables.files.scratch import Scratch
from secondsource.graphstore.tables.files.table_files import FORMATS, TableFile
from secondsource.graphstore.tables.profiling.cell_index import CellIndex
from secondsource.graphstore.tables.profiling.inference import infer_schema
from secondsource.graphstore.tables.profiling.measuring import Ask
from secondsource.graphstore.tables.profiling.profile_cache import ProfileCache
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.sheets.loading import load
from secondsource.graphstore.tables.store import Rows, failed, first_line, timed_out
from secondsource.graphstore.tables.views import View, named
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_MEMORY_LIMIT = "1400MB"
_LOADED = "_loaded"
OFFLINE = (
    "SET autoinstall_known_extensions = false",
    "SET autoload_known_extensions = false",
    "SET GLOBAL python_enable_replacements = false",
    "SET GLOBAL TimeZone = 'UTC'",
)

Loader = Callable[[duckdb.DuckDBPyConnection, str, Ask], Iterator[View]]
"""Puts tables into the database under names that begin with the one given, and gives their views."""
Given = TableFile | Grid | Loader


class Snapshot:
    def __init__(
        self,
        name: str,
        given: Sequence[Given],
        settings: TableSettings,
        cache: ProfileCache | None,
    ) -> None:
        self._name = name
        self._timeout = settings.timeout
        self._scratch: Scratch | None = None
        with suppress(OSError):  # On a full disk, all that fits in memory can still be checked.
            self._scratch = Scratch()
        self._copied = False
        self._copying = threading.Lock()
        spill = str(self._scratch.folder / "spill") if self._scratch else ""
        self._connection = duckdb.connect(config={"memory_limit": _MEMORY_LIMIT, "temp_directory": spill})
        try:
            self._read(given, settings, cache)
        except BaseException as error:
            self.close()
            if isinstance(error, StoreError | duckdb.Error):
                cause = first_line(error.__cause__ or error)
                raise InputError(
                    f"Cannot read {name}: {cause}. Check that it is whole and that nothing is writing to it."
                ) from error
            raise
        self.index = CellIndex(self.schema, self.ask)

    def _read(self, given: Sequence[Given], settings: TableSettings, cache: ProfileCache | None) -> None:
        self._setup = _setup(given, self._scratch)
        self._connection.execute(";".join(self._setup))
        if cache and self._scratch and (learned := cache.read(self._scratch.folder)):
            self.views, self.schema, self._copied = learned.views, learned.schema, True
            self._connection.execute(";".join(self._definitions("TABLE")))
        else:
            found = [
                view
                for at, each in enumerate(given)
                for view in _chosen(each, self._views(at, each, settings))
            ]
            self.views = named([view for view in found if view.fields])
            self._connection.execute(";".join(map(_creation, self.views)))
            skipped = [view for view in found if not view.fields]
            self.schema = infer_schema(self._name, self.views, settings, self.ask, skipped)
            if cache:
                with suppress(StoreError):  # There is no room for the copies.
                    cache.write(self.views, self.schema, self._copies())
        self._connection.execute(f"SET GLOBAL max_execution_time = {max(1, round(self._timeout * 1000))}")

    def _views(self, at: int, given: Given, settings: TableSettings) -> Iterator[View]:
        if isinstance(given, Grid):
            yield load(self._connection, given, f"{_LOADED}.t{at}", settings)
        elif not isinstance(given, TableFile):
            yield from given(self._connection, f"{_LOADED}.t{at}", self.ask)
        elif given.format == "parquet":
            yield view_of(given.title, parquet_source(given.files), self.ask)
        elif given.format == "duckdb":
            yield from attached_views(f"_file{at}", self.ask, dict(given.names))
        elif grids := read_grids(given):
            for number, grid in enumerate(grids):
                yield load(self._connection, grid, f"{_LOADED}.t{at}_{number}", settings)
        else:
            why = f"it is not a {FORMATS} file" if given.format == "unread" else "it is empty"
            yield View(given.files[0].name, "", (), warnings=(f"skipped: {why}.",))

    def ask(self, sql: str) -> Rows:
        try:
            with self._connection.cursor() as cursor:
                return cursor.execute(sql).fetchall()
        except duckdb.InterruptException:
            raise timed_out(self._name, self._timeout) from None
        except duckdb.Error as error:
            raise failed(self._name, error) from error

    def replica(self) -> list[str]:
        """Statements that give another process the same tables."""
        self._copies()
        return [*self._setup, *self._definitions("VIEW")]

    def close(self) -> None:
        self._connection.close()
        if self._scratch:
            self._scratch.close()

    def _loaded(self) -> dict[str, Path]:
        """Each table that was read into memory, with the place of its Parquet copy."""
        if self._scratch is None:
            raise failed(self._name, "the folder for temporary files cannot be written to")
        sources = (view.source for view in self.views if view.source.startswith(_LOADED))
        return {source: self._scratch.folder / f"{source}.parquet" for source in sources}

    def _copies(self) -> list[Path]:
        with self._copying:
            if not self._copied:
                for source, copy in self._loaded().items():
                    self.ask(f"COPY {source} TO {literal(str(copy))}")
            self._copied = True
        return list(self._loaded().values())

    def _definitions(self, kind: str) -> list[str]:
        copies = self._loaded().items()
        loads = [f"CREATE {kind} {source} AS FROM {parquet_source([copy])}" for source, copy in copies]
        return [*loads, *map(_creation, self.views)]


def _chosen(given: Given, views: Iterator[View]) -> Iterator[View]:
    """Of a wide store's file, the tables that were asked for, under the names that its catalog gives them."""
    if not (isinstance(given, TableFile) and (names := dict(given.names))):
        return views
    return (replace(view, name=names[view.title]) for view in views if view.title in names)


def _creation(view: View) -> str:
    return f"CREATE VIEW {quoted(view.name)} AS {view.select}"


def _setup(given: Sequence[Given], scratch: Scratch | None) -> list[str]:
    sources = {at: each for at, each in enumerate(given) if isinstance(each, TableFile)}
    files = [file for each in sources.values() if each.format == "parquet" for file in each.files]
    paths = map(literal, {*map(str, files), *map(as_pattern, files)})
    return [
        *OFFLINE,
        *(
            f"ATTACH {literal(str(source.files[0]))} AS _file{at} (TYPE duckdb, READ_ONLY)"
            for at, source in sources.items()
            if source.format == "duckdb"
        ),
        f"SET allowed_paths = [{', '.join(paths)}]",
        f"SET allowed_directories = [{literal(str(scratch.folder)) if scratch else ''}]",
        "SET enable_external_access = false",
        f"CREATE SCHEMA {_LOADED}",
    ]
