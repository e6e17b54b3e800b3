"""Splits comma-, semicolon-, tab- and bar-separated text into rows of cells."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sheets.cells import read_number
from secondsource.tools.limits import Limit

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=([^"\s]|\t)"?[,;\t]*(?=[\r\n])')
_SAMPLE_CHARACTERS, _SAMPLE_ROWS = 100_000, 200


def find_separator(text: str) -> str:
    """The one that a first line such as `sep=;` declares, or else the one that gives the most even rows."""
    if declared := _DECLARED.match(text):
        return declared[1]
    sample = text[:_SAMPLE_CHARACTERS]
    header, *lines = sample.splitlines()[:_SAMPLE_ROWS] or [""]
    if set(header).isdisjoint(_SEPARATORS) and all(map(read_number, filter(None, lines))):
        # It is one column, whose commas are inside its numbers.
        return "\t"
    best = max(_SEPARATORS, key=lambda separator: _fit(sample, separator))
    return best if _fit(sample, best) else ","


def read_rows(text: str, separator: str, name: str, *, strict: bool) -> Iterator[tuple[list[str], int]]:
    """Each row's cells, with the line on which it ends. A line that declares the separator is an empty row.

    Args:
        name: What an error calls the text.
        strict: Refuse a stray quotation mark, which may shift cells or swallow rows.
    """
    if declared := _DECLARED.match(text):
        text = text[declared.end() :]
    # Tab-separated files are often written with no quoting, so a quotation mark there may be text.
    is_quoted = separator != "\t" or _quotes_pair_up(text)
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if is_quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=strict,
    )
    try:
        for cells in reader:
            yield cells, reader.line_num
    except csv.Error as error:
        raise _unreadable(name, reader.line_num, error) from error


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


def _quotes_pair_up(text: str) -> bool:
    """Whether tab-separated text has quoted cells, and no stray quotation mark."""
    if '"' not in text:
        return False
    reader = csv.reader(io.StringIO(text, newline=""), delimiter="\t", skipinitialspace=True, strict=True)
    try:
        for _ in reader:
            pass
    except csv.Error:
        return False
    return True


def _unreadable(name: str, line: int, error: csv.Error) -> InputError:
    if "field limit" in str(error):
        cure = "Check for a quotation mark that is never closed, or save it in another format."
        return Limit(csv.field_size_limit(), "characters", cure).passed_by(f"{name}: a cell at line {line}")
    return InputError(f"{name}: cannot read line {line} ({error}). Check its quotation marks.")
