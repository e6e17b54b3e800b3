"""CSV and TSV as spreadsheets export them: with titles above the table, semicolons and decimal commas."""

import logging
import re
from decimal import Decimal
from itertools import islice

from secondsource.tools.documents.formats.parts import Paragraph, Part, Row, Run, table_parts
from secondsource.tools.documents.sheets.cells import clean_row
from secondsource.tools.documents.sheets.delimited import find_separator, read_rows
from secondsource.tools.documents.sheets.header_rows import HEAD, count_titles, filled_rows
from secondsource.tools.text.vocabulary import detect_language

_Record = tuple[list[str], str]
"""A row's cells, and its place."""

_log = logging.getLogger(__name__)
_FIGURE = re.compile(
    r"(?P<before>[-−+(]?[$€£]?\s?-?)(?P<whole>\d{1,3}(?:[.\s'’]\d{3})+|\d+)(?:,(?P<fraction>\d+))?"
    r"(?P<after>\s?(?:[%$€£]|[^\W\d]{1,10})?\)?)"
)
_EXPONENT = re.compile(r"-?\d(?:[.,]\d{1,20})?[eE][-+]\d\d?")
_DECIMAL_POINT = re.compile(r"[^\d.]*[\d,]+\.(?:\d\d?|\d{4,})[^\d.]*")


def read_delimited(text: str, name: str) -> list[Part]:
    separator = find_separator(text)
    records = [(cells, f"line {line}") for cells, line in read_rows(text, separator, name, strict=False)]
    first = _table_start(records)
    titles = [Paragraph([Run(separator.join(filter(None, cells)))], at) for cells, at in records[:first]]
    records = records[first:]
    # Spanish text is read with decimal commas anyway.
    if detect_language(text) != "es" and _has_decimal_commas(records, separator, name):
        records = [([_with_decimal_point(cell) for cell in cells], at) for cells, at in records]
    rows = [Row([[Run(_without_exponent(cell))] for cell in cells], at) for cells, at in records]
    return [*titles, *table_parts(rows, has_header=True)]


def _table_start(records: list[_Record]) -> int:
    """The position of the table's first row, beneath its titles."""
    head = list(islice(filled_rows(clean_row(cells) for cells, _ in records), HEAD))
    return head[count_titles(head)].line - 1 if head else 0


def _has_decimal_commas(records: list[_Record], separator: str, name: str) -> bool:
    """Only a figure such as 9,5 or 1.234.567 tells: 1,234 and 1.234 are written both ways."""
    cells = [(cell.strip(), at) for row, at in records for cell in row]
    if any(_DECIMAL_POINT.fullmatch(cell) for cell, _ in cells):
        return False
    unclear = None
    for cell, at in cells:
        if figure := _FIGURE.fullmatch(cell):
            points, fraction = figure["whole"].count("."), figure["fraction"] or ""
            if points + bool(fraction) > 1 or len(fraction) not in (0, 3) or (fraction and cell[0] == "0"):
                return True
            unclear = unclear or ((cell, at) if points or fraction else None)
    if unclear and separator == ";":
        cure = "If its decimal mark is a comma, save the file without separators of thousands."
        _log.warning("In %s, %s on %s is read as English writes it. %s", name, *unclear, cure)
    return False


def _with_decimal_point(cell: str) -> str:
    figure = _FIGURE.fullmatch(cell.strip())
    if not figure:
        return cell
    fraction = f".{figure['fraction']}" if figure["fraction"] else ""
    return figure["before"] + re.sub(r"\D", ",", figure["whole"]) + fraction + figure["after"]


def _without_exponent(cell: str) -> str:
    """A spreadsheet's 1.2E+03 would be read as two figures."""
    return f"{Decimal(cell.replace(',', '.')):f}" if _EXPONENT.fullmatch(cell) else cell
