"""Formats with a layout, set out as lines of Markdown that each remember their place."""

import csv
import io
import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from secondsource.schemas.errors import InputError
from secondsource.tools.formats.html_page import read_html
from secondsource.tools.formats.parts import Paragraph, Part, Row, Run, Table, table_parts, words_of
from secondsource.tools.formats.pdf import read_pdf
from secondsource.tools.formats.word import read_word
from secondsource.tools.sources.passages import units_of
from secondsource.tools.sources.prose import read_prose
from secondsource.tools.sources.records import Unit

Line = tuple[str, str]
"""Text without a line break, and its place."""

_log = logging.getLogger(__name__)


def units_of_lines(lines: Sequence[Line]) -> list[Unit]:
    units = []
    for unit in units_of(read_prose("\n".join(text for text, _ in lines))):
        place = lines[(unit.line or 1) - 1][1]
        line = int(place.removeprefix("line ")) if place.startswith("line ") else None
        units.append(replace(unit, place=place, line=line))
    return units


def html_lines(text: str, name: str = "The page") -> list[Line]:
    return _lines(read_html(text, name))


def word_lines(data: bytes, name: str) -> list[Line]:
    return _lines(read_word(data, name))


def pdf_lines(data: bytes, name: str) -> list[Line]:
    parts, unread = read_pdf(data, name)
    if unread:
        pages = ", ".join(map(str, unread))
        _log.warning("%s has no text on page %s. If it is a scan, run OCR first.", name, pages)
    return _lines(parts)


def csv_lines(text: str, name: str) -> list[Line]:
    delimiter = max(",;\t", key="".join(text.splitlines()[:5]).count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        rows = [Row([[Run(cell)] for cell in cells], f"line {reader.line_num}") for cells in reader]
    except csv.Error as error:
        raise InputError(f"{name} is not valid CSV: {error}. Correct it there.") from error
    return _lines(table_parts(rows, has_header=True))


def _lines(parts: Iterable[Part]) -> list[Line]:
    lines: list[Line] = []
    for part in parts:
        if not (isinstance(part, Paragraph) and part.runs_on):
            lines.append(("", ""))
        lines += _table_lines(part) if isinstance(part, Table) else _paragraph_lines(part)
    return lines


def _paragraph_lines(paragraph: Paragraph) -> Iterator[Line]:
    item = f"{paragraph.label}. " if paragraph.label else "- "
    prefix = {"heading": "# ", "item": item}.get(paragraph.kind, "")
    for line in words_of(paragraph.runs).strip().splitlines():
        yield prefix + " ".join(line.split()), paragraph.place
        prefix = ""


def _table_lines(table: Table) -> Iterator[Line]:
    header = table.header or Row([()] * len(table.rows[0].cells), table.rows[0].place)
    for row in [header, *table.rows]:
        cells = (" ".join(words_of(cell).split()).replace("|", "\\|") for cell in row.cells)
        yield f"| {' | '.join(cells)} |", row.place
        if row is header:
            yield "|---|", row.place
