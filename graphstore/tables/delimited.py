"""Comma-, semicolon-, tab- and bar-separated text."""

import csv
import io
import re
from collections import Counter
from itertools import islice

from secondsource.graphstore.tables.grid import Grid, find_table
from secondsource.schemas.errors import InputError

_SEPARATORS = "\t;,|"
_DECLARED = re.compile(r'"?sep=(.)"?[,;\t]*\r?\n')
_SAMPLE = 100_000


def read_delimited(title: str, text: str) -> Grid | None:
    if declared := _DECLARED.match(text):
        separator, text = declared[1], "\n" + text[declared.end() :]
    else:
        separator = max(_SEPARATORS, key=lambda separator: _fit(text[:_SAMPLE], separator))
        if not _fit(text[:_SAMPLE], separator):
            separator = ","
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
            return find_table(title, reader, "semicolons" if separator == ";" else "commas")
        except csv.Error as error:
            problem = f"{title}: cannot read line {reader.line_num} ({error}). Check its quotation marks."
    raise InputError(problem)


def _fit(sample: str, separator: str) -> float:
    """The share of rows that the separator cuts into the same number of cells."""
    reader = csv.reader(io.StringIO(sample, newline=""), delimiter=separator, skipinitialspace=True)
    widths = [len(row) for row in islice(reader, 200) if any(row)]
    counts = Counter(width for width in widths if width > 1)
    if not counts:
        return 0
    width, count = max(counts.items(), key=lambda item: item[::-1])
    if count * 2 < len(widths) and widths[0] == 1 and count < 2:
        return 0
    # With decimal commas every row but the header splits at commas too.
    return count / len(widths) + min(width, 50) / 10_000
