"""Puts a table of written cells into DuckDB."""

from typing import TYPE_CHECKING

from secondsource.graphstore.tables.quoting import literal
from secondsource.graphstore.tables.sheets.column_doubts import unknown_cells
from secondsource.graphstore.tables.sheets.column_types import TypedColumn, type_columns
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.sheets.stated_scale import with_stated_currency, with_stated_scale
from secondsource.graphstore.tables.views import Field, View, multiplied
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_BATCH = 50_000
_SEPARATOR = "\x1f"  # Cleaning removes it from cells.


def load(connection: "DuckDBPyConnection", grid: Grid, source: str, settings: TableSettings) -> View:
    """Creates the table `source`."""
    columns = list(zip(*grid.rows, strict=True)) or [() for _ in grid.headers]
    types = type_columns(grid.headers, columns, grid.origin, settings)
    said = f"{grid.caption} {grid.notes}"
    types = with_stated_currency(said, grid.headers, with_stated_scale(said, grid.headers, types))
    declared = ", ".join(f"c{at} {typed.sql_type}" for at, typed in enumerate(types))
    connection.execute(f"CREATE TABLE {source} ({declared})")
    for start in range(0, len(grid.rows), _BATCH):
        # One string a column is far quicker than a parameter a cell.
        packed = (
            _SEPARATOR.join([typed.spelling.get(cell, "") for cell in column[start : start + _BATCH]])
            for typed, column in zip(types, columns, strict=True)
        )
        lists = ", ".join(
            f"unnest(string_split({literal(text)}, chr(31))) AS c{at}" for at, text in enumerate(packed)
        )
        cells = ", ".join(f"nullif(c{at}, '')" for at in range(len(types)))
        connection.execute(f"INSERT INTO {source} SELECT {cells} FROM (SELECT {lists})")
    pairs = list(zip(grid.headers, types, strict=True))
    fields = tuple(field_of(header, f"c{at}", typed) for at, (header, typed) in enumerate(pairs))
    warnings = [*grid.warnings, *(said for header, typed in pairs for said in warnings_of(header, typed))]
    doubts = (*grid.doubts, *unknown_cells(grid, columns))
    return View(
        grid.title, source, fields, grid.caption, grid.key, grid.references, tuple(warnings), doubts=doubts
    )


def field_of(header: str, sql: str, typed: TypedColumn) -> Field:
    return Field(
        header,
        multiplied(sql, typed.scale),
        typed.kind,
        typed.unit,
        typed.scaled,
        why_text=f"{header!r} {typed.warning}" if typed.warning and typed.kind == "text" else "",
        multiplied=bool(typed.scale),
        zone=typed.zone,
    )


def warnings_of(header: str, typed: TypedColumn) -> list[str]:
    return [f"{header!r} {said}" for said in (typed.warning, typed.assumed) if said]
