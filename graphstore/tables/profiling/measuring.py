"""Measures tables through SQL, so that one profile serves every kind of store."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import FEW_VALUES, Column, Table
from secondsource.graphstore.tables.store import Rows
from secondsource.graphstore.tables.views import Field, View

Ask = Callable[[str], Rows]
"""Runs SQL in DuckDB's dialect over the schema's names."""

SAMPLE = 100_000
"""Beyond this many rows, the number of distinct values is estimated unless a key depends on it."""
_FEW_ROWS = 2000
_MOST_LISTED = 10_000
_COUNTED_AT_ONCE = 16
"""Columns. DuckDB sets aside several megabytes for each count of distinct values, however few the rows."""


def profile(view: View, ask: Ask) -> Table:
    rows, columns = _ranged(view, ask)
    columns = _counted_here(columns, ask) if rows <= _FEW_ROWS else _counted_there(view, columns, rows, ask)
    table = Table(view.name, view.title, rows, tuple(columns))
    return replace(table, caption=view.caption, doubts=view.doubts, namespace=view.namespace)


def batched_union(selects: Sequence[str]) -> list[str]:
    """Joins the SELECTs in a few unions, since each query has a fixed cost and none may nest deeply."""
    return [" UNION ALL ".join(selects[at : at + 40]) for at in range(0, len(selects), 40)]


def _ranged(view: View, ask: Ask) -> tuple[int, list[Column]]:
    """The number of rows, and the columns with all that one pass tells of them."""
    measures = [_measures(field) for field in view.fields]
    listed = ", ".join(sql for named in measures for sql in named.values())
    results = iter(ask(f"SELECT count(*), {listed} FROM {quoted(view.name)}")[0])
    rows, columns = next(results), []
    for field, named in zip(view.fields, measures, strict=True):
        found = {name: next(results) for name in named}
        columns.append(
            Column(
                view.name,
                field.name,
                field.header,
                field.kind,
                field.unit,
                empty=rows - found["filled"],
                low=_bound(found.get("low")),
                high=_bound(found.get("high")),
                whole=bool(found.get("whole")),
                derived=field.derived,
                why_text=field.why_text,
                sql_type=_sql_type(field, found.get("low")),
                scaled=field.scaled or field.multiplied,
                zone=field.zone,
                comment=field.comment,
            )
        )
    return rows, columns


def _measures(field: Field) -> dict[str, str]:
    name = quoted(field.name)
    measures = {"filled": f"count({name})"}
    if field.kind in ("number", "date"):
        measures |= {"low": f"min({name})", "high": f"max({name})"}
    if field.kind == "number":
        measures["whole"] = f"bool_and({name} = floor({name}))"
    return measures


def _sql_type(field: Field, value: object) -> str:
    """Told from one of its values, which every driver gives the same Python type."""
    if field.kind == "date":
        return "TIMESTAMP" if isinstance(value, datetime) else "DATE"
    if field.kind == "number":
        return "INTEGER" if isinstance(value, int) else "DOUBLE" if isinstance(value, float) else "DECIMAL"
    return field.kind.upper()


def _bound(value: Any) -> Decimal | date | None:
    if isinstance(value, datetime):
        return value.date()
    return value if value is None or isinstance(value, date) else Decimal(str(value))


def _counted_here(columns: Sequence[Column], ask: Ask) -> list[Column]:
    """With their distinct values. Fetching a small table is quicker than a query for each column."""
    listed = ", ".join(
        f"CAST({quoted(c.name)} AS TEXT)" if _is_listed(c) else quoted(c.name) for c in columns
    )
    rows = ask(f"SELECT {listed} FROM {quoted(columns[0].table)}")
    return [_holding(column, {row[at] for row in rows} - {None}) for at, column in enumerate(columns)]


def _counted_there(view: View, columns: Sequence[Column], rows: int, ask: Ask) -> list[Column]:
    counted = [
        replace(column, distinct=_estimate(distinct, seen, rows - column.empty))
        for column, (distinct, seen) in zip(columns, _sampled(view, ask), strict=True)
    ]
    found: dict[int, set[str]] = {
        at: set()
        for at, column in enumerate(counted)
        if _is_listed(column) and 0 < column.distinct <= FEW_VALUES
    }
    selects = [
        f"SELECT {at}, CAST(v AS TEXT) FROM (SELECT DISTINCT {quoted(counted[at].name)} AS v "
        f"FROM {quoted(view.name)} LIMIT {_MOST_LISTED}) AS listed WHERE v IS NOT NULL"
        for at in found
    ]
    for query in batched_union(selects):
        for at, value in ask(query):
            found[at].add(value)
    return [_holding(column, found[at]) if at in found else column for at, column in enumerate(counted)]


def _is_listed(column: Column) -> bool:
    return column.kind in ("text", "boolean")


def _holding(column: Column, values: Collection[str]) -> Column:
    is_few = _is_listed(column) and len(values) <= FEW_VALUES
    return replace(column, distinct=len(values), values=tuple(sorted(values)) if is_few else ())


def _sampled(view: View, ask: Ask) -> list[tuple[int, int]]:
    """For each column, the distinct values and the filled cells among the first rows."""
    found: list[tuple[int, int]] = []
    for start in range(0, len(view.fields), _COUNTED_AT_ONCE):
        names = [quoted(field.name) for field in view.fields[start : start + _COUNTED_AT_ONCE]]
        counts = ", ".join(f"count(DISTINCT {name}), count({name})" for name in names)
        head = f"SELECT {', '.join(names)} FROM {quoted(view.name)} LIMIT {SAMPLE}"
        [row] = ask(f"SELECT {counts} FROM ({head}) AS head")
        found += zip(row[::2], row[1::2], strict=True)
    return found


def _estimate(distinct: int, seen: int, filled: int) -> int:
    """Estimates the distinct values from a sample. It stays short of all, which would prove a key."""
    if seen == filled:
        return distinct
    if distinct * 2 <= seen:
        return max(distinct, 1)
    return max(1, min(seen * seen // (2 * (seen - distinct)) if distinct < seen else filled, filled - 1))
