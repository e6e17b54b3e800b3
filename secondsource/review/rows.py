"""The rows behind a claim's figure: the first of them for the page, and all of them as CSV."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, time
from decimal import Decimal
from pathlib import PurePath

from secondsource.graphstore.query.source_rows import RowQuery, all_rows, first_rows, row_queries
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.graphstore.tables.wide_store import open_named
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import CheckedClaim

_SHOWN = 8
# Where the list separator is a semicolon, a spreadsheet also starts a cell after one, even inside quotes.
_FORMULA = re.compile(r"""(?:^|(?<=[;\t\r\n]))(?=[\s"\x00-\x1f]{0,200}[=+\-@＝＋－＠])""")


@dataclass(frozen=True)
class RowSample:
    query: RowQuery
    count: int = 0
    first: Sequence[Sequence[Decimal | str]] = ()
    problem: str = ""
    """Why these rows could not be read."""


def row_samples(claim: CheckedClaim, stores: Sequence[Store]) -> list[RowSample]:
    """Raises a SecondsourceError that says why, if its rows cannot be told."""
    store, found = _store_of(claim, stores), []
    for query in _queries(claim, store):
        try:
            count, rows = first_rows(query, store, _SHOWN)
            found.append(RowSample(query, count, _as_cells(rows)))
        except StoreError as error:
            found.append(RowSample(query, problem=str(error)))
    return found


def rows_as_csv(claim: CheckedClaim, stores: Sequence[Store], part: int) -> bytes:
    """All the rows of one of its samples, counted from 1. No cell can be taken for a formula."""
    store = _store_of(claim, stores)
    queries = _queries(claim, store)
    if not 0 < part <= len(queries):
        raise InputError("The claim has no such rows. Use the page's own links.")
    written = io.StringIO()
    csv.writer(written, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [_FORMULA.sub("'", cell) if isinstance(cell, str) else cell for cell in row]
        for row in [queries[part - 1].headers, *_as_cells(all_rows(queries[part - 1], store))]
    )
    # Without the mark, Excel does not read it as UTF-8.
    return written.getvalue().encode("utf-8-sig", errors="replace")


def _queries(claim: CheckedClaim, store: Store) -> list[RowQuery]:
    """A written query comes first: typed assertions beside one may stand for only some of its results."""
    assertions = [each for each in claim.assertions if isinstance(each, TableAssertion)]
    for assertion in assertions:
        open_named([store], assertion.model_dump_json())
    written = [each for each in assertions if each.figure is None]
    typed = [each for each in assertions if each.figure]
    is_typed_whole = any(receipt.path == "fold" for receipt in claim.receipts)
    chosen = typed if typed and (is_typed_whole or not written) else written
    return list({query.sql: query for each in chosen for query in row_queries(each, store)}.values())


def _store_of(claim: CheckedClaim, stores: Sequence[Store]) -> Store:
    """The one that its receipts name. They may name it from another folder, so its path's end will do."""
    name = next((each.source for each in claim.receipts if each.path in ("sql", "fold")), "")
    end = tuple(part for part in PurePath(name).parts if part != "..")
    found = [store for store in stores if store.name == name] or [
        store for store in stores if not end or PurePath(store.name).parts[-len(end) :] == end
    ]
    if len(found) != 1:
        raise InputError(
            f"{name} is not among the tables that this review may open. Name it with --db, "
            "unless it is data frames or a connection, which only their program holds."
        )
    return found[0]


def _as_cells(rows: Rows) -> list[list[Decimal | str]]:
    return [[_as_cell(value) for value in row] for row in rows]


def _as_cell(value: object) -> Decimal | str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, int | float | Decimal):
        return Decimal(str(value))
    if isinstance(value, datetime) and value.time() == time() and not value.tzinfo:
        return value.date().isoformat()
    return "" if value is None else str(value)
