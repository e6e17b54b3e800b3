"""Comma-, semicolon-, tab- and bar-separated text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.grid import CELLS, Grid, Origin
from secondsource.graphstore.tables.layout import find_tables
from secondsource.schemas.errors import InputError
from secondsource.tools.limits import Limit

_SEPARATORS = "\t;,|"
_ORIGINS: dict[str, Origin] = {",": "commas", ";": "semicolons"}
_DECLARED = re.compile(r'"?sep=([^"\s]|\t)"?[,;\t]*\r?\n')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 200


def read_delimited(title: str, name: str, text: str) -> list[Grid]:
    """`title` is what the table is called, and `name` is what an error calls the text."""
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = _separator(text[:_SAMPLE_CHARACTERS])
    # Counting is quick, so far too many cells are refused before any is parsed.
    CELLS.enforce(text.count(separator) + max(text.count("\n"), text.count("\r")), name)
    # Tab-separated files are often written with no quoting, so a quotation mark there may be text.
    for quoted in (True, False) if separator == "\t" else (True,):
        reader = csv.reader(
            io.StringIO(text, newline=""),
            delimiter=separator,
            quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
            skipinitialspace=True,
            strict=True,
        )
        try:
            return find_tables(title, name, reader, _ORIGINS.get(separator, "tabs"))
        except csv.Error as error:
            problem = _unreadable(name, reader.line_num, error)
    raise problem


def _unreadable(name: str, line: int, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        cure = "Check for a quotation mark that is never closed, or save it as Parquet."
        return Limit(csv.field_size_limit(), "characters", cure).passed_by(f"{name}: a cell at line {line}")
    return InputError(f"{name}: cannot read line {line} ({error}). Check its quotation marks.")


def _separator(sample: str) -> str:
    header, *lines = sample.splitlines()[:_SAMPLE_ROWS] or [""]
    is_one_column = not set(header) & set(_SEPARATORS) and all(map(read_number, filter(None, lines)))
    if is_one_column:
        # Its commas are inside its numbers.
        return "\t"
    best = max(_SEPARATORS, key=lambda separator: _fit(sample, separator))
    return best if _fit(sample, best) else ","


def _fit(sample: str, separator: str) -> float:
    """The share of rows that the separator cuts into the same number of cells."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, _SAMPLE_ROWS) if any(row)]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0
    width, count = max(counts.items(), key=lambda item: item[::-1])
    if count * 2 < len(widths) and widths[0] == 1 and count < 2:
        return 0
    # With decimal commas every row but the header splits at commas too.
    return count / len(widths) + min(width, 50) / 10_000
