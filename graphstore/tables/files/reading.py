"""Reads the files that cannot be queried where they lie. A reader is imported only for its own format."""

import gzip
import io
import json
import zlib
from collections.abc import Iterator
from pathlib import Path

from secondsource.graphstore.tables.files.table_files import TableFile
from secondsource.graphstore.tables.sheets.grid import CELLS, COLUMNS, Grid, Origin
from secondsource.graphstore.tables.sheets.layout import find_tables
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sheets.cells import clean_row
from secondsource.tools.documents.sheets.delimited import find_separator, read_rows
from secondsource.tools.files import decode, read_file, read_stream
from secondsource.tools.limits import NESTING, Limit, enforce_nesting

TEXT = Limit(300_000_000, "bytes", "Save it as Parquet.")
UNPACKED_TEXT = Limit(TEXT.most, "bytes once unpacked", TEXT.cure)

_START = 32_000
"""Bytes."""
_ORIGINS: dict[str, Origin] = {",": "commas", ";": "semicolons"}

# Numbers stay as written, so that no decimal passes through a float.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_grids(source: TableFile) -> list[Grid]:
    path = source.files[0]
    match source.format:
        case "delimited":
            return read_delimited(source.title, str(path), _text(path))
        case "json lines":
            return _read_json_lines(source.title, str(path), _text(path))
        case "workbook":
            from secondsource.graphstore.tables.files.workbook import read_workbook

            return read_workbook(path)
        case "sqlite":
            from secondsource.graphstore.tables.files.sqlite_file import read_sqlite

            return read_sqlite(path, dict(source.names))
    return []


def read_start(source: TableFile) -> list[Grid]:
    """The tables at the start of a text file, which is enough to learn their headers."""
    path = source.files[0]
    with gzip.open(path) if path.suffix.lower() == ".gz" else path.open("rb") as file:
        data = file.read(_START)
    if len(data) < _START:
        return read_grids(source)
    text = decode(data[: data.rfind(b"\n")], str(path))
    if source.format == "json lines":
        return _read_json_lines(source.title, str(path), text)
    # The cut may fall within a quoted cell.
    rows = (cells for cells, _ in read_rows(text, find_separator(text), str(path), strict=False))
    return find_tables(source.title, str(path), rows, "commas")


def _text(path: Path) -> str:
    data = read_file(path, TEXT)
    if path.suffix.lower() == ".gz":
        try:
            with io.BufferedReader(gzip.open(io.BytesIO(data))) as unpacked:
                data = read_stream(unpacked, str(path), UNPACKED_TEXT)
        except (OSError, EOFError, zlib.error) as error:
            raise InputError(f"Cannot unpack {path}: {error}. Check that the file is whole.") from error
    return decode(data, str(path))


def read_delimited(title: str, name: str, text: str) -> list[Grid]:
    """The tables in CSV text. `title` names the first, and `name` is what an error calls the text."""
    separator = find_separator(text)
    # Counting is quick, so far too many cells are refused before any is parsed.
    CELLS.enforce(text.count(separator) + max(text.count("\n"), text.count("\r")), name)
    rows = (cells for cells, _ in read_rows(text, separator, name, strict=True))
    return find_tables(title, name, rows, _ORIGINS.get(separator, "tabs"))


def _read_json_lines(title: str, name: str, text: str) -> list[Grid]:
    """The table in JSON Lines, an object a row. The keys of nested objects are joined with dots."""
    CELLS.enforce(text.count("\n"), name)
    records: list[dict[str, str]] = []
    keys: dict[str, str] = {}
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if line.strip():
            records.append(dict(_flattened(_object(line, f"{name}: line {number}"), "")))
            keys |= records[-1]
            COLUMNS.enforce(len(keys), name)
            CELLS.enforce(len(keys) * len(records), name)
    rows = [clean_row([record.get(key, "") for key in keys]) for record in records]
    return [Grid(title, clean_row(list(keys)), rows, "program")] if keys else []


def _object(line: str, name: str) -> dict[str, object]:
    try:
        record = _DECODER.decode(line)
    except RecursionError:
        raise NESTING.passed_by(name) from None
    except ValueError:
        record = None
    if not isinstance(record, dict):
        raise InputError(f"{name} is not a JSON object. Put one on each line.")
    # Few lines have enough brackets to be worth walking.
    if line.count("{") + line.count("[") > NESTING.most:
        enforce_nesting(record, name)
    return record


def _flattened(record: dict[str, object], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
        else:
            yield prefix + key, "" if value is None else json.dumps(value, ensure_ascii=False)
