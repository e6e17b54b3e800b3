"""A store's schema as a planner is shown it."""

from typing import Any

from secondsource.graphstore.tables.schema import Column, Schema
from secondsource.schemas.settings import TableSettings

_VALUES_SHOWN = 25


def described(schema: Schema, settings: TableSettings) -> dict[str, Any]:
    """It holds no count or sum, since any may be a claim's answer."""
    tables = {
        table.name: _filled(
            {
                "caption": table.caption,
                "one row for each": list(table.key),
                "label": table.label,
                "columns": {column.name: _column(column, table.rows) for column in table.columns},
            }
        )
        for table in schema.tables
    }
    joins = [f"{join.table}.{join.column} -> {join.target}.{join.target_column}" for join in schema.joins]
    found: dict[str, Any] = {
        "tables": tables,
        "joins, from many rows to one": joins,
        "definitions": settings.metrics,
        "synonyms": settings.synonyms,
    }
    if schema.fiscal_year_starts > 1:
        found["month in which the fiscal year starts"] = schema.fiscal_year_starts
    return _filled(found)


def _filled(entries: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in entries.items() if value}


def _column(column: Column, rows: int) -> str:
    parts = [f"{column.kind} in {column.unit}" if column.unit else column.kind]
    if column.header.lower() != column.name:
        parts.append(f"headed {column.header}")
    if column.empty:
        parts.append("may be empty")
    if column.kind == "text" and 0 < len(column.values) <= _VALUES_SHOWN and column.distinct * 2 <= rows:
        parts.append(f"one of {' | '.join(sorted(column.values))}")
    return ", ".join(parts)
