"""A store of tables, as a database that a model writes SQL for."""

from collections.abc import Collection, Sequence
from typing import Any

from secondsource.graphstore.query.applying import DeclaredMetrics
from secondsource.graphstore.tables.profiling.description import describe, stored_values
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.schemas.errors import StoreError
from secondsource.schemas.settings import TableSettings
from secondsource.tools.text.words import spaced

_MOST_PEERS = 20_000


class Tables:
    def __init__(self, name: str, store: Store, settings: TableSettings) -> None:
        """`name` is for the model, which is shown no path or address."""
        self.name, self.store, self._settings = name, store, settings
        self.source, self.tables = store.name, list(store.schema.by_name)

    @property
    def profile(self) -> dict[str, Any]:
        return {"kind": "tables", **describe(self.store, self._settings)}

    def named_in(self, text: str) -> object:
        return stored_values(self.store, text)

    def metric_fault(self, sql: str, claim: str) -> str:
        """How a query departs from a declared metric that its claim names. Empty if it does not."""
        if not self.store.schema.metrics:
            return ""
        try:
            return DeclaredMetrics(self.store, self._settings).application(claim, "", sql).fault
        except StoreError:
            # The lane of declared metrics meets the same failure, and leaves the claim unchecked.
            return ""

    def run(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        return self.store.untrusted_results(queries)

    def values_beside(self, values: Collection[str]) -> set[str]:
        """Those of the columns that hold these."""
        cells = self.store.cells({spaced(value).strip() for value in values})
        found: set[str] = set()
        for ref in sorted({cell.column for each in cells.values() for cell in each}):
            column = self.store.schema.columns[ref]
            name, table = quoted(column.name), quoted(column.table)
            sql = (
                f"SELECT DISTINCT {name} FROM {table} WHERE {name} IS NOT NULL ORDER BY 1 LIMIT {_MOST_PEERS}"
            )
            found |= set(column.values) or {str(value) for (value,) in self.store.rows(sql)}
        return found

    def page_of(self, name: str) -> str | None:
        return None
