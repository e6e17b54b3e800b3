"""The row of a table that a claim reads its value from. A result over many rows is the user's own work."""

from collections.abc import Sequence
from datetime import date
from pathlib import Path

from sqlglot import exp

from secondsource.agent.checks.freshness.dating import day_in_fields
from secondsource.agent.checks.freshness.witnesses import Witness
from secondsource.graphstore.tables.schema import Table
from secondsource.graphstore.tables.store import Store
from secondsource.graphstore.tables.table_files import find_table_files
from secondsource.schemas.errors import InputError
from secondsource.schemas.table_assertion import Figure, TableAssertion
from secondsource.schemas.verdict import CheckedClaim, Receipt


def row_behind(claim: CheckedClaim, receipt: Receipt, stores: Sequence[Store], today: date) -> Witness | None:
    figures = [each.figure for each in claim.assertions if isinstance(each, TableAssertion) and each.figure]
    for store in (store for store in stores if store.name == receipt.source):
        for figure in figures:
            table = store.schema.by_name.get(figure.table)
            if table and (row := _only_row(figure, table, store)):
                fields = {name: [value] for name, value in row.items()}
                fields["title"] = [row.get(table.label, "")]
                return Witness(
                    store.name,
                    receipt.result,
                    fields=fields,
                    stated=day_in_fields(fields, today),
                    file=_file_of(table, store),
                    is_row=True,
                )
    return None


def _only_row(figure: Figure, table: Table, store: Store) -> dict[str, str]:
    texts = {column.ref: column.name for column in table.columns if column.kind == "text"}
    picks = [
        exp.Lower(this=exp.column(texts[each.of], quoted=True)).isin(
            *(value.lower() for value in each.values)
        )
        for each in figure.where
        if each.op == "is" and each.of in texts
    ]
    if not picks:
        return {}
    names = [column.name for column in table.columns]
    query = exp.select(*(exp.column(name, quoted=True) for name in names))
    rows = store.rows(query.from_(exp.table_(table.name, quoted=True)).where(*picks).limit(2).sql("duckdb"))
    if len(rows) != 1:
        return {}
    return {name: str(cell) for name, cell in zip(names, rows[0], strict=True) if cell is not None}


def _file_of(table: Table, store: Store) -> Path | None:
    """None for inline tables and for a database server, whose names are no paths."""
    path = Path(store.name)
    try:
        sources = find_table_files(path) if path.suffix or path.is_dir() else []
    except (InputError, OSError, ValueError):
        return None
    own = [source for source in sources if source.title == table.title] or sources
    return own[0].files[0] if own else None
