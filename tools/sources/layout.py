"""Formats with a layout, set out as lines of Markdown that each remember their place."""

import csv
import io
from collections.abc import Iterator, Sequence
from dataclasses import replace

from secondsource.schemas.errors import InputError
from secondsource.tools.sources.passages import units_of
from secondsource.tools.sources.prose import read_prose
from secondsource.tools.sources.records import Unit

Line = tuple[str, str]
"""Text without a line break, and its place."""


def units_of_lines(lines: Sequence[Line]) -> list[Unit]:
    units = []
    for unit in units_of(read_prose("\n".join(text for text, _ in lines))):
        place = lines[(unit.line or 1) - 1][1]
        line = int(place.removeprefix("line ")) if place.startswith("line ") else None
        units.append(replace(unit, place=place, line=line))
    return units


def table_lines(rows: Sequence[tuple[list[str], str]], has_header: bool = True) -> Iterator[Line]:
    rows = [row for row in rows if any(cell.strip() for cell in row[0])]
    widest = max((sum(map(bool, cells)) for cells, _ in rows), default=0)
    while rows and widest > 1 and sum(map(bool, rows[0][0])) == 1 and rows[0][0][0]:
        title, *rows = rows
        yield from ((" ".join(title[0][0].split()), title[1]), ("", title[1]))
    if rows and not has_header:
        rows = [([""] * widest, rows[0][1]), *rows]
    for index, (cells, place) in enumerate(rows):
        yield "| " + " | ".join(" ".join(cell.split()).replace("|", "\\|") for cell in cells) + " |", place
        if index == 0:
            yield "|---|", place
    yield "", ""


def csv_lines(text: str, name: str) -> list[Line]:
    delimiter = max(",;\t", key="".join(text.splitlines()[:5]).count)
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter)
    try:
        return list(table_lines([(row, f"line {reader.line_num}") for row in reader]))
    except csv.Error as error:
        raise InputError(f"{name} is not valid CSV: {error}. Correct it there.") from error
