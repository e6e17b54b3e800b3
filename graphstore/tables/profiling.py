"""Measures tables through SQL, so that one profile serves every kind of store."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from itertools import chain
from typing import Any

from secondsource.graphstore.tables.schema import FEW_VALUES, Column, Table
from secondsource.graphstore.tables.spelling import quoted
from secondsource.graphstore.tables.store import Rows
from secondsource.graphstore.tables.views import Field, View

Ask = Callable[[str], Rows]
"""Runs SQL in DuckDB's dialect over the schema's names."""

SAMPLE = 100_000
"""Beyond this many rows, the number of distinct values is estimated unless a key depends on it."""


_MOST_LISTED = 10_000


def profile(view: View, ask: Ask) -> Table:
    table = quoted(view.name)
    measures = [_measures(field) for field in view.fields]
    totals = iter(ask(f"SELECT count(*), {', '.join(chain(*measures))} FROM {table}")[0])
    rows = next(totals)
    counts = ", ".join(f"count(DISTINCT {quoted(f.name)}), count({quoted(f.name)})" for f in view.fields)
    sampled = ask(f"SELECT {counts} FROM (SELECT * FROM {table} LIMIT {SAMPLE}) AS head")[0]
    columns = []
    for at, field in enumerate(view.fields):
        filled = next(totals)
        low, high, fractions = [*(next(totals) for _ in measures[at][1:]), None, None, None][:3]
        distinct, seen = sampled[2 * at : 2 * at + 2]
        if seen < filled:
            distinct = _estimate(distinct, seen, filled)
        columns.append(
            Column(
                view.name,
                field.name,
                field.header,
                field.kind,
                field.unit,
                distinct,
                rows - filled,
                low=_bound(low),
                high=_bound(high),
                whole=field.kind == "number" and filled > 0 and not fractions,
                derived=field.derived,
            )
        )
    return Table(view.name, view.title, rows, _with_values(columns, rows, ask), caption=view.caption)


def _measures(field: Field) -> list[str]:
    name = quoted(field.name)
    measures = [f"count({name})"]
    if field.kind in ("number", "date"):
        measures += [f"min({name})", f"max({name})"]
    if field.kind == "number":
        measures.append(f"bool_or({name} <> floor({name}))")
    return measures


def _estimate(distinct: int, seen: int, filled: int) -> int:
    """From how often values repeat in a sample. Short of all, so that nobody takes it for proof of a key."""
    if distinct * 2 <= seen:
        return max(distinct, 1)
    return max(1, min(seen * seen // (2 * (seen - distinct)) if distinct < seen else filled, filled - 1))


def _bound(value: Any) -> Decimal | date | None:
    if isinstance(value, datetime):
        return value.date()
    return value if value is None or isinstance(value, date) else Decimal(str(value))


def _with_values(columns: Sequence[Column], rows: int, ask: Ask) -> tuple[Column, ...]:
    few = [
        c for c in columns if c.kind in ("text", "boolean") and c.distinct <= FEW_VALUES and c.empty < rows
    ]
    found: dict[str, list[str]] = {column.name: [] for column in few}
    if few:
        parts = (
            f"SELECT {at}, CAST(v AS TEXT) FROM (SELECT DISTINCT {quoted(column.name)} AS v "
            f"FROM {quoted(column.table)} LIMIT {_MOST_LISTED}) AS listed WHERE v IS NOT NULL"
            for at, column in enumerate(few)
        )
        for part in batched_union(list(parts)):
            for at, value in ask(part):
                found[few[at].name].append(value)
    return tuple(
        replace(
            column, distinct=len(values), values=tuple(sorted(values)) if len(values) <= FEW_VALUES else ()
        )
        if (values := found.get(column.name))
        else column
        for column in columns
    )


def batched_union(selects: Sequence[str]) -> list[str]:
    """Few queries, since each has a fixed cost, but none nested deeply."""
    return [" UNION ALL ".join(selects[at : at + 40]) for at in range(0, len(selects), 40)]
