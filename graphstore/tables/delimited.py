"""Comma-, semicolon-, tab- and bar-separated text."""

from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.grid import CELLS, Grid, Origin
from secondsource.graphstore.tables.layout import find_tables
from secondsource.tools.documents.delimited import find_separator, read_rows

_ORIGINS: dict[str, Origin] = {",": "commas", ";": "semicolons"}


def read_delimited(title: str, name: str, text: str) -> list[Grid]:
    """`title` is what the table is called, and `name` is what an error calls the text."""
    separator = find_separator(text, read_number)
    # Counting is quick, so far too many cells are refused before any is parsed.
    CELLS.enforce(text.count(separator) + max(text.count("\n"), text.count("\r")), name)
    rows = (cells for cells, _ in read_rows(text, separator, name, strict=True))
    return find_tables(title, name, rows, _ORIGINS.get(separator, "tabs"))
