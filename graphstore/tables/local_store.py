"""Tables from files or text, queried by DuckDB in this process."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

import duckdb

from secondsource.graphstore.tables.cell_index import CellIndex
from secondsource.graphstore.tables.grid import Grid
from secondsource.graphstore.tables.headers import quoted
from secondsource.graphstore.tables.inference import infer_schema
from secondsource.graphstore.tables.loading import load
from secondsource.graphstore.tables.store import Cell, Rows
from secondsource.graphstore.tables.views import named
from secondsource.schemas.errors import StoreError
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from sqlglot import exp


class LocalStore:
    def __init__(self, name: str, grids: Sequence[Grid], settings: TableSettings) -> None:
        self.name = name
        self._connection = duckdb.connect()
        self._connection.execute("CREATE SCHEMA loaded")
        views = named(
            [
                load(self._connection, grid, f"loaded.t{at}", settings.day_first)
                for at, grid in enumerate(grids)
            ]
        )
        for view in views:
            self._connection.execute(f"CREATE VIEW {quoted(view.name)} AS {view.select}")
        self.schema = infer_schema(name, views, settings, self._ask)
        self._index = CellIndex(self.schema, self._ask)

    def refresh(self) -> bool:
        return False

    def rows(self, query: "exp.Query") -> Rows:
        return self._ask(query.sql("duckdb"))

    def untrusted_rows(self, sql: str) -> Rows:
        raise StoreError("This store runs only the checker's own queries.")

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        return self._index.find(phrases)

    def close(self) -> None:
        self._connection.close()

    def _ask(self, sql: str) -> Rows:
        try:
            with self._connection.cursor() as cursor:
                return cursor.execute(sql).fetchall()
        except duckdb.Error as error:
            raise StoreError(f"A query on {self.name} failed: {str(error).splitlines()[0]}") from error
