"""Shows DuckDB a data frame where it lies. Only the columns that its CSV would read otherwise are copied."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import timedelta, timezone
from typing import TYPE_CHECKING, Any

import pyarrow as pa
import pyarrow.compute as pc

from secondsource.graphstore.tables.column_names import identifiers
from secondsource.graphstore.tables.files.in_place import view_of
from secondsource.graphstore.tables.frames.arrow_tables import Frame
from secondsource.graphstore.tables.profiling.measuring import SAMPLE, Ask
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import MIXED_ZONES
from secondsource.graphstore.tables.sheets.column_types import TypedColumn, type_columns
from secondsource.graphstore.tables.sheets.layout import find_tables
from secondsource.graphstore.tables.sheets.loading import field_of, load, warnings_of
from secondsource.graphstore.tables.sheets.repeated_headers import repeated
from secondsource.graphstore.tables.sheets.totals import total_label
from secondsource.graphstore.tables.views import View
from secondsource.schemas.settings import TableSettings
from secondsource.tools.documents.sheets.cells import clean
from secondsource.tools.documents.sheets.headers import mentions, sheet_words
from secondsource.tools.values.cell_dates import UTC

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

_LARGEST_REPORT = 1_000_000
"""Cells. A larger frame is taken to be plain rows."""
_MAY_CHANGE = r'[^ -~]|^ | $|^="|^.{0,4}$'
"""Text that cleaning may change, or that may stand for an empty cell."""
_NOISE = 2e-15


def frame_views(
    frame: Frame, settings: TableSettings, connection: "DuckDBPyConnection", source: str, ask: Ask
) -> Iterator[View]:
    """Creates `source`, as a view of the frame's memory."""
    headers, table = frame.table.column_names, frame.table
    if not headers:
        yield View(frame.title, "", (), warnings=("skipped: it is empty.",))
        return
    written = {
        at: column.cast(pa.large_string())
        if pa.types.is_floating(column.type) or pa.types.is_integer(column.type)
        else column
        for at, column in enumerate(table.columns)
        if _is_read_as_written(headers[at], column)
    }
    cells = {at: _cells(headers[at], column, settings) for at, column in written.items()}
    if _is_a_report(table, {cell for each in cells.values() for cell in each}):
        for number, grid in enumerate(find_tables(frame.title, frame.title, _as_text(table), "program")):
            yield load(connection, grid, f"{source}_{number}", settings)
        return
    cleaned = [list(map(clean, each)) for each in cells.values()]
    typed = dict(
        zip(cells, type_columns([headers[at] for at in cells], cleaned, "program", settings), strict=True)
    )
    columns = [
        _respelt(written[at], cells[at], typed[at], connection) if at in typed else _as_shown(column)
        for at, column in enumerate(table.columns)
    ]
    names = identifiers(headers)
    connection.from_arrow(pa.table(columns, names)).create_view(held := source.replace(".", "_"))
    connection.execute(f"CREATE VIEW {source} AS FROM {held}")
    yield _view(frame, source, names, typed, ask)


def _view(frame: Frame, source: str, names: Sequence[str], typed: dict[int, TypedColumn], ask: Ask) -> View:
    others = ", ".join(quoted(name) for at, name in enumerate(names) if at not in typed)
    view = (
        view_of(frame.title, f"(SELECT {others} FROM {source})", ask) if others else View(frame.title, "", ())
    )
    declared = {field.header: field for field in view.fields}
    fields, warnings = [], list(view.warnings)
    for at, (header, name) in enumerate(zip(frame.table.column_names, names, strict=True)):
        if at in typed:
            fields.append(field_of(header, quoted(name), typed[at]))
            warnings += warnings_of(header, typed[at])
        elif field := declared.get(name):
            fields.append(replace(field, header=header, zone=_zone(frame.table.column(at))))
    return replace(view, source=source, fields=tuple(fields), warnings=tuple(warnings))


def _is_read_as_written(header: str, column: Any) -> bool:
    """Text is, and so are numbers that may be none: postcodes, days such as 20250131, and infinities."""
    if pa.types.is_floating(column.type) and pc.any(pc.is_inf(column)).as_py():
        return True
    if pa.types.is_floating(column.type) or pa.types.is_integer(column.type):
        return mentions(header, "spelled") or mentions(header, "dates")
    return bool(pa.types.is_string(column.type) or pa.types.is_large_string(column.type))


def _cells(header: str, column: Any, settings: TableSettings) -> list[str]:
    """The distinct cells. Of a great many that are plainly text, a sample and those that may be respelt."""
    distinct = pc.unique(column)
    if len(distinct) > SAMPLE:
        first, rest = distinct[:SAMPLE], distinct[SAMPLE:]
        [typed] = type_columns(
            [header], [[clean(cell or "") for cell in first.to_pylist()]], "program", settings
        )
        if typed.kind == "text" and not typed.warning:
            distinct = pa.concat_arrays([first, rest.filter(pc.match_substring_regex(rest, _MAY_CHANGE))])
    return [cell or "" for cell in distinct.to_pylist()]


def _is_a_report(table: Any, cells: set[str]) -> bool:
    """Whether only the reader of sheets can sort it out: repeated headers, failed formulas or totals."""
    if repeated(table.column_names) or not cells.isdisjoint(sheet_words("cells")["errors"]):
        return True
    is_small = table.num_rows * table.num_columns <= _LARGEST_REPORT
    return is_small and any(total_label([clean(cell)]) for cell in cells)


def _as_text(table: Any) -> Iterator[list[str]]:
    yield table.column_names
    for batch in table.to_batches(SAMPLE):
        columns = (
            # A narrow float would show digits that it does not have.
            (column.cast(pa.string()) if pa.types.is_floating(column.type) else column).to_pylist()
            for column in batch.columns
        )
        for row in zip(*columns, strict=True):
            yield ["" if value is None else str(value) for value in row]


def _respelt(column: Any, cells: list[str], typed: TypedColumn, connection: "DuckDBPyConnection") -> Any:
    spelt = [typed.spelling.get(clean(cell)) for cell in cells]
    if typed.kind == "text" and spelt == cells:
        return column
    values = pa.array(spelt, column.type)
    places = pc.index_in(column, pa.array(cells, column.type))
    if typed.kind == "text":
        return pc.if_else(pc.is_valid(places), values.take(places), column)
    cast = connection.from_arrow(pa.table({"cell": values})).select(f"CAST(cell AS {typed.sql_type})")
    return cast.to_arrow_table().column(0).take(places)


def _as_shown(column: Any) -> Any:
    """Times by the clock of their own zone, and floats without their noise, as 0.30000000000000004 has."""
    if getattr(column.type, "tz", None):
        return pc.local_timestamp(column)
    if pa.types.is_float64(column.type):
        rounded = pc.divide(pc.round(pc.multiply(column, 1e6)), 1e6)
        error = pc.abs(pc.subtract(rounded, column))
        is_noise = pc.and_(pc.greater(error, 0), pc.less(error, pc.multiply(pc.abs(column), _NOISE)))
        if pc.any(is_noise).as_py():
            return pc.if_else(is_noise, rounded, column)
    return column


def _zone(column: Any) -> str:
    """As `Column.zone`. Whole days have none."""
    if not getattr(column.type, "tz", None):
        return ""
    shown, in_utc = pc.local_timestamp(column), column.cast(pa.timestamp(column.type.unit))
    if not pc.any(pc.not_equal(shown, pc.floor_temporal(shown, unit="day"))).as_py():
        return ""
    offsets = pc.unique(pc.subtract(shown, in_utc)).drop_null().to_pylist()
    if len(offsets) > 1:
        return MIXED_ZONES
    return (
        str(timezone(timedelta(seconds=offsets[0].total_seconds()))).removeprefix("UTC")
        if any(offsets)
        else UTC
    )
