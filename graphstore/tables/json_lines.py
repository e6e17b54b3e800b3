"""JSON Lines: an object a row. The keys of nested objects are joined with dots."""

import json
from collections.abc import Iterator

from secondsource.graphstore.tables.grid import Grid, cleaned
from secondsource.schemas.errors import InputError


def read_json_lines(title: str, text: str) -> Grid | None:
    records = []
    # Numbers stay as written, so that no decimal passes through a float.
    decoder = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=lambda _: None)
    for number, line in enumerate(text.replace("\r\n", "\n").replace("\r", "\n").split("\n"), 1):
        if not line.strip():
            continue
        try:
            record = decoder.decode(line)
            if not isinstance(record, dict):
                raise ValueError(line)
            records.append(dict(_flattened(record, "")))
        except (ValueError, RecursionError):
            raise InputError(f"{title}: line {number} is not a JSON object. Put one on each line.") from None
    keys = list(dict.fromkeys(key for record in records for key in record))
    if not keys:
        return None
    rows = ([record.get(key, "") for key in keys] for record in records)
    return Grid(title, next(cleaned(title, [keys])), list(cleaned(title, rows)), "program")


def _flattened(record: dict[str, object], prefix: str) -> Iterator[tuple[str, str]]:
    for key, value in record.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif isinstance(value, str):
            yield prefix + key, value
        else:
            yield prefix + key, "" if value is None else json.dumps(value, ensure_ascii=False)
