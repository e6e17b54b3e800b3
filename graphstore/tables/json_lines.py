"""JSON Lines: an object a row. The keys of nested objects are joined with dots."""

import io
import json
from collections.abc import Iterator

from secondsource.graphstore.tables.cell_text import clean_row
from secondsource.graphstore.tables.grid import CELLS, COLUMNS, Grid
from secondsource.schemas.errors import InputError
from secondsource.tools.limits import NESTING, enforce_nesting

# Numbers stay as written, so that no decimal passes through a float.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)


def read_json_lines(title: str, name: str, text: str) -> list[Grid]:
    """`title` is what the table is called, and `name` is what an error calls the text."""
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
