"""Formats with a layout, set out as lines of Markdown that each remember their place."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from secondsource.tools.documents.formats.parts import Paragraph, Part, Row, Table, words_of
from secondsource.tools.documents.sources.prose import read_prose
from secondsource.tools.documents.sources.records import SOURCE_TEXT, Unit

Line = tuple[str, str]
"""Text without a line break, and its place."""

_log = logging.getLogger(__name__)


def units_of_lines(lines: Sequence[Line]) -> list[Unit]:
    units = []
    for unit in read_prose("\n".join(text for text, _ in lines)):
        place = lines[(unit.line or 1) - 1][1]
        line = int(place.removeprefix("line ")) if place.startswith("line ") else None
        units.append(replace(unit, place=place, line=line))
    return units


def html_lines(text: str, name: str = "The page") -> list[Line]:
    from secondsource.tools.documents.formats.html_page import read_html

    SOURCE_TEXT.enforce(len(text), name)
    return lines_of(read_html(text, name), name)


def word_lines(data: bytes, name: str) -> list[Line]:
    from secondsource.tools.documents.formats.word import read_word

    return lines_of(read_word(data, name), name)


def pdf_lines(data: bytes, name: str) -> list[Line]:
    from secondsource.tools.documents.formats.pdf import read_pdf

    parts, unread = read_pdf(data, name)
    if unread:
        pages = ", ".join(map(str, unread))
        _log.warning("%s has no text on page %s. If it is a scan, run OCR first.", name, pages)
    return lines_of(parts, name)


def lines_of(parts: Iterable[Part], name: str) -> list[Line]:
    lines: list[Line] = []
    length = 0
    for part in parts:
        if not (isinstance(part, Paragraph) and part.runs_on):
            lines.append(("", ""))
        for line in _table_lines(part) if isinstance(part, Table) else _paragraph_lines(part):
            # A merged cell is written again for each of its rows, so the text may outgrow the file.
            length += len(line[0])
            SOURCE_TEXT.enforce(length, name)
            lines.append(line)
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
