"""Tables that the user's program holds: data frames, or those of an open DuckDB connection."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from importlib.util import find_spec
from itertools import count

import duckdb

from secondsource.graphstore.tables.catalog import MOST_READ_WHOLE, Outline
from secondsource.graphstore.tables.files.in_place import attached_outlines, attached_views, view_of
from secondsource.graphstore.tables.files.local_store import LocalStore
from secondsource.graphstore.tables.files.snapshot import Loader, Snapshot
from secondsource.graphstore.tables.profiling.measuring import Ask
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.store import Rows, failed, first_line
from secondsource.graphstore.tables.views import View
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_OWN = "database_name IN (current_database(), 'temp')"
_TABLES = f"""
    SELECT database_name, schema_name, table_name, sql, comment FROM duckdb_tables() WHERE {_OWN} UNION ALL
    SELECT database_name, schema_name, view_name, sql, comment FROM duckdb_views() WHERE {_OWN}
    ORDER BY ALL"""
_COLUMNS = (
    f"SELECT table_name, column_name, data_type, comment FROM duckdb_columns() WHERE {_OWN} ORDER BY ALL"
)


class _HeldStore(LocalStore):
    """Looks at what is held before each check, and reads it anew if that has changed."""

    def __init__(self, name: str, settings: TableSettings) -> None:
        if not find_spec("pyarrow"):
            raise InputError(
                'Data frames and connections need an extra. Run: pip install "secondsource[frames]"'
            )
        self.name, self._settings, self._in_place = name, settings, ([], ())
        self._state: object = None
        self.refresh()

    def close(self) -> None:
        if self._state is not None:
            self._snapshot.close()

    def refresh(self) -> bool:
        state, loaders = self._look()
        if state == self._state:
            return False
        snapshot = Snapshot(self.name, loaders, self._settings, None)
        self.close()
        self._snapshot, self._state = snapshot, state
        return True

    def _look(self) -> tuple[object, Sequence[Loader]]:
        """What differs once the tables have changed, and what reads them."""
        raise NotImplementedError


class FrameStore(_HeldStore):
    def __init__(self, frames: Mapping[str, object], settings: TableSettings) -> None:
        self._frames = frames
        super().__init__(", ".join(map(str, frames)), settings)

    def _look(self) -> tuple[object, Sequence[Loader]]:
        from secondsource.graphstore.tables.frames.arrow_tables import Frame
        from secondsource.graphstore.tables.frames.frame_views import frame_views

        if not self._frames:
            raise InputError('No tables were given. Name each frame, as in db={"orders": frame}.')
        frames = [Frame(str(title), frame) for title, frame in self._frames.items()]
        return frames, [partial(frame_views, frame, self._settings) for frame in frames]


class ConnectionStore(_HeldStore):
    """Copies the tables, since two DuckDB databases cannot share one, and no other SQL may run in the user's.

    It reads through the connection itself: a cursor would miss temporary tables and registered frames.
    """

    def __init__(self, connection: duckdb.DuckDBPyConnection, settings: TableSettings) -> None:
        self._theirs = connection
        self.outlines: list[Outline] = []
        """Of every table, if there are so many that they are copied only when asked for."""
        self._names: dict[str, str] = {}
        """By their titles, those that were asked for."""
        super().__init__("the DuckDB connection", settings)

    def refresh(self) -> bool:
        with self._when_idle():
            listed = [each for catalog in self._catalogs() for each in attached_outlines(catalog, self._ask)]
        if self.outlines or (self._state is None and len(listed) > MOST_READ_WHOLE):
            self.outlines = list({each.title.lower(): each for each in listed}.values())
            return True
        return super().refresh()

    def read(self, names: Mapping[Outline, str]) -> None:
        self._names = {outline.title: name for outline, name in names.items()}
        super().refresh()

    def _look(self) -> tuple[object, Sequence[Loader]]:
        with self._when_idle():
            tables = [each for each in self._ask(_TABLES) if self._is_wanted(*each[1:3])]
            digests = [self._digest(*table[:3]) for table in tables]
            return (self._names, tables, self._ask(_COLUMNS), digests), [self._views]

    def _is_wanted(self, schema: str, table: str) -> bool:
        return not self._names or (table if schema == "main" else f"{schema}.{table}") in self._names

    def _catalogs(self) -> tuple[str, str]:
        """As in the user's own queries, a table of the second hides one of its name in the first."""
        return self._ask("SELECT current_database()")[0][0], "temp"

    @contextmanager
    def _when_idle(self) -> Iterator[None]:
        """Raises InputError if the connection is in use or closed."""
        try:
            # A view that failed would abort their transaction.
            if self._ask("SELECT txid_current()") == self._ask("SELECT txid_current()"):
                raise InputError(
                    "The DuckDB connection is in a transaction. Commit it or roll it back first."
                )
            yield
        except StoreError as error:
            is_busy = isinstance(error.__cause__, duckdb.ResourceInUseException)
            raise InputError(
                "The DuckDB connection has a result that is not all fetched. Call its fetchall() first."
                if is_busy
                else f"Cannot read {self.name}: {first_line(error.__cause__)}. Keep it open while you check."
            ) from error

    def _digest(self, *path: str) -> Rows | None:
        try:
            source = ".".join(map(quoted, path))
            return self._ask(f"SELECT count(*), sum(hash(row(*COLUMNS(*)))) FROM {source}")
        except StoreError:
            return None

    def _views(self, ours: duckdb.DuckDBPyConnection, source: str, ask: Ask) -> Iterator[View]:
        numbers = count()

        def copied(title: str, theirs: str, _: Ask) -> View:
            copy = f"{source}_{next(numbers)}"
            try:
                with self._theirs.sql(f"FROM {theirs}").to_arrow_reader(100_000) as reader:
                    ours.from_arrow(reader).query("_rows", f"CREATE TABLE {copy} AS FROM _rows")
            except (duckdb.Error, OSError) as error:
                raise failed(self.name, error) from error
            return view_of(title, copy, ask)

        views = [
            replace(view, name=self._names.get(view.title, ""))
            for catalog in self._catalogs()
            for view in attached_views(catalog, self._ask, self._names, copied)
        ]
        yield from {view.title.lower(): view for view in views}.values()

    def _ask(self, sql: str) -> Rows:
        try:
            return self._theirs.sql(sql).fetchall()
        except duckdb.Error as error:
            raise failed(self.name, error) from error
