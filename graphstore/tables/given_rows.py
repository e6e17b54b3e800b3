"""The store behind a `RowStore`: its rows, read as a CSV file of them would be."""

import csv
import io
from collections.abc import Iterable, Mapping
from decimal import Decimal

from secondsource.graphstore.tables.delimited import read_delimited
from secondsource.graphstore.tables.grid import Grid
from secondsource.graphstore.tables.local_store import LocalStore
from secondsource.graphstore.tables.snapshot import Snapshot
from secondsource.graphstore.tables.store import RowStore
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings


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
