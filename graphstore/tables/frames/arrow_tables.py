"""A data frame as an Arrow table, which shares the frame's memory wherever Arrow can."""

import hashlib
import io
import sys
from collections.abc import Iterator
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from secondsource.graphstore.tables.store import first_line
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sheets.cells import clean


class Frame:
    """A data frame as it is now. Two are equal if they hold the same data."""

    def __init__(self, title: str, given: Any) -> None:
        self.title = title
        if isinstance(given, pa.RecordBatchReader):
            raise InputError(f"The table {title!r} is a stream, which reading uses up. Give its read_all().")
        if not (_is_of(given, "polars", "LazyFrame") or hasattr(given, "__arrow_c_stream__")):
            raise InputError(
                f"The table {title!r} is a {type(given).__name__}. Give db a pandas, Polars or Arrow table "
                'for each name, as in db={"orders": frame}.'
            )
        try:
            if _is_of(given, "pandas", "DataFrame") or _is_of(given, "pandas", "Series"):
                # While this lives, pandas copies a column before it writes to it.
                self._shared = given.copy(deep=False)
                columns = list(_of_pandas(self._shared))
            else:
                table = pa.table(given.collect() if _is_of(given, "polars", "LazyFrame") else given)
                columns = list(zip(table.column_names, table.columns, strict=True))
            self.table = pa.table(
                [_plain(column) for _, column in columns], [clean(header) for header, _ in columns]
            )
        except Exception as error:
            cause = f"{type(error).__name__}: {first_line(error)}"
            raise InputError(f"Cannot read the table {title!r} ({cause}).") from error
        self._digest = _digest(self.table)

    def __eq__(self, other: object) -> bool:
        # Shared memory may have been written to since, which only the digest shows.
        return (
            isinstance(other, Frame)
            and (self.title, self._digest) == (other.title, other._digest)
            and self.table.equals(other.table)
        )


def _is_of(given: object, library: str, kind: str) -> bool:
    """As `isinstance`, without importing a library that the user has not."""
    return isinstance(given, getattr(sys.modules.get(library), kind, ()))


def _of_pandas(given: Any) -> Iterator[tuple[str, Any]]:
    """Each header with its column. An index comes first, unless it only numbers the rows."""
    frame = given.to_frame() if given.ndim == 1 else given
    for at, name in enumerate(frame.index.names):
        level = frame.index.get_level_values(at).to_series().reset_index(drop=True)
        is_row_number = name is None and frame.index.nlevels == 1 and level.dtype.kind in "iu"
        twins = (series.reset_index(drop=True) for label, series in frame.items() if label == name)
        if not (is_row_number or any(map(level.equals, twins))):
            yield _header(name), _array(level)
    for label, series in frame.items():
        yield _header(label), _array(series)


def _header(label: object) -> str:
    levels = label if isinstance(label, tuple) else (label,)
    return " ".join(str(level) for level in levels if level is not None)


def _array(series: Any) -> Any:
    """Values of no one type, and those that only pandas has, become the text that it would write."""
    import pandas

    if isinstance(series.dtype, pandas.SparseDtype):
        series = series.sparse.to_dense()
    if isinstance(series.dtype, pandas.CategoricalDtype):
        codes = series.cat.codes.to_numpy()
        return _array(series.cat.categories.to_series()).take(pa.array(codes, mask=codes < 0))
    is_mixed = series.dtype == object and pandas.api.types.infer_dtype(series) != "string"
    if is_mixed or isinstance(series.dtype, pandas.PeriodDtype | pandas.IntervalDtype):
        return pa.array(list(map(str, series)), pa.large_string(), mask=series.isna().to_numpy())
    return pa.array(series, from_pandas=True)


def _plain(column: Any) -> Any:
    """With categories spelt out, one type for text, and NaN as empty."""
    kind = column.type
    if pa.types.is_dictionary(kind):
        values = pa.large_string() if pa.types.is_string_view(kind.value_type) else kind.value_type
        return _plain(column.cast(pa.dictionary(kind.index_type, values)).cast(values))
    if pa.types.is_null(kind) or pa.types.is_string_view(kind):
        return column.cast(pa.large_string())
    if pa.types.is_float16(kind):
        return _plain(column.cast(pa.float32()))
    if pa.types.is_floating(kind) and pc.any(is_nan := pc.is_nan(column)).as_py():
        return pc.if_else(is_nan, None, column)
    return column


class _Hashing(io.RawIOBase):
    def __init__(self) -> None:
        self.hash = hashlib.sha256()

    def writable(self) -> bool:
        return True

    def write(self, data: Any) -> int:
        self.hash.update(data)
        return len(data)


def _digest(table: Any) -> bytes:
    sink = _Hashing()
    with pa.ipc.new_stream(pa.PythonFile(sink, "w"), table.schema) as writer:
        writer.write_table(table)
    return sink.hash.digest()
