"""What a caller is shown of a brain or a database, to write assertions about it."""

from typing import Any

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.profiling.description import (
    declared_queries,
    notes_on_metrics,
    shown_comment,
)
from secondsource.graphstore.tables.schema import Column, Schema
from secondsource.graphstore.tables.store import Store
from secondsource.graphstore.tables.wide_store import WideStore
from secondsource.schemas.settings import TableSettings

_VALUES_SHOWN = 25
_ATTRIBUTE_VALUES_SHOWN = 12
_ROLES_SHOWN = 60


def described_brain(reader: Reader) -> dict[str, Any]:
    catalogue = reader.catalogue
    attributes: dict[str, dict[str, Any]] = {
        page_type: {} for page_type in sorted(catalogue.vocabulary.types)
    }
    for item in catalogue.attributes.all:
        few = item.kind == "text" and len(item.values) <= _ATTRIBUTE_VALUES_SHOWN
        attributes.setdefault(item.page_type, {})[item.key] = sorted(item.values) if few else item.kind
    relations = {
        name: {
            "means": f"source {catalogue.relations[name].says} target",
            "joins": [
                f"{source or 'text'} -> {target or 'text'}"
                for source, target in sorted(catalogue.recorded_ends(name))
            ],
        }
        for name in sorted(catalogue.ends)
    }
    return {
        "types, with their attributes": attributes,
        "relations": relations,
        "relations that a page's sentences may also state": sorted(
            catalogue.relations.keys() - relations.keys()
        ),
        "roles": sorted(catalogue.roles)[:_ROLES_SHOWN],
        "today": reader.today.isoformat(),
        "we": reader.we or "unknown",
    }


def described_store(store: Store, settings: TableSettings) -> dict[str, Any]:
    """Of a wide store, it describes the tables that definitions name, and only lists the others."""
    found = described_tables(store.schema, settings)
    if isinstance(store, WideStore):
        found["other tables"] = [name for name in store.catalog.outlines if name not in store.opened]
    return found


def described_tables(schema: Schema, settings: TableSettings) -> dict[str, Any]:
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
        "definitions": settings.metrics | declared_queries(schema, settings),
        "notes on definitions": notes_on_metrics(schema, settings),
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
    if column.comment:
        parts.append(f"described as “{shown_comment(column.comment)}”")
    return ", ".join(parts)
