"""Finds the table in a sheet of cells: below its titles, above its notes, and without its totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.column_types import Origin, clean
from secondsource.graphstore.tables.headers import unit_and_scale, vocabulary
from secondsource.graphstore.tables.totals import find_totals, is_figure, total_label
from secondsource.graphstore.tables.views import Reference
from secondsource.schemas.errors import InputError
from secondsource.tools.words import words

_YEAR = re.compile("(?:19|20)[0-9]{2}")
_HEAD = 50
_MOST_LISTED = 12
MOST_CELLS = 20_000_000
MOST_COLUMNS = 1000


@dataclass
class Grid:
    """A table whose cells are still as they were written."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    origin: Origin
    caption: str = ""
    warnings: list[str] = field(default_factory=list)
    key: tuple[str, ...] = ()
    references: tuple[Reference, ...] = ()


class _Row(NamedTuple):
    line: int
    cells: list[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return f"row {self.line} ({' '.join(self.filled)[:60]!r})"


def cleaned(title: str, sheet: Iterable[Sequence[str]]) -> Iterator[list[str]]:
    """The rows with their cells trimmed, within the limits on size."""
    widest = 1
    for count, row in enumerate(sheet, 1):
        widest = max(widest, len(row))
        if widest > MOST_COLUMNS or widest * count > MOST_CELLS:
            raise InputError(
                f"{title} has over {MOST_COLUMNS:,} columns or {MOST_CELLS:,} cells. Save it as Parquet."
            )
        whole = "".join(row)
        yield list(map(str.strip if whole.isascii() and whole.isprintable() else clean, row))


def find_table(title: str, sheet: Iterable[Sequence[str]], origin: Origin) -> Grid | None:
    """None if the sheet is empty."""
    rows: list[_Row] = []
    for line, cells in enumerate(cleaned(title, sheet), 1):
        if any(cells):
            rows.append(_Row(line, cells, bool(rows) and rows[-1].line < line - 1))
    if not rows:
        return None
    start = _header_position(rows[:_HEAD])
    header, body = rows[start], [row for row in rows[start + 1 :] if row.cells != rows[start].cells]
    skipped = [f"{row}, above the header" for row in rows[:start]]
    if repeats := len(rows) - start - 1 - len(body):
        skipped.append(f"{repeats} repeat(s) of the header")
    notes = _notes_position(header, body)
    skipped += [f"{row}, a note" for row in body[notes:]]
    del body[notes:]
    # In delimited text, a row that is too long has had its cells shifted.
    if origin != "program" and (
        long := next((row for row in body if any(row.cells[len(header.cells) :])), None)
    ):
        raise InputError(
            f"{title}: {long} has more cells than the header. Quote cells that hold the separator."
        )
    width = max(len(row.cells) for row in (header, *body))
    for row in (header, *body):
        row.cells.extend([""] * (width - len(row.cells)))
    if len(body) > 1 and _gives_units(body[0], body[1]):
        units = body.pop(0)
        skipped.append(f"{units}, read as units")
        for at, unit in enumerate(units.cells):
            header.cells[at] += f" ({unit.strip('()[]')})" * _is_unit(unit)
    totals, doubtful = find_totals([row.cells for row in body])
    skipped += [f"{body[at]}, a total" for at in sorted(totals)]
    warnings = [f"skipped {what}." for what in skipped[:_MOST_LISTED]]
    if skipped[_MOST_LISTED:]:
        warnings.append(f"skipped {len(skipped) - _MOST_LISTED} more such rows.")
    if doubtful:
        warnings.append(
            f"kept {body[doubtful[0]]}, which is no sum of the rows above. If a total, remove it."
        )
    body = [row for at, row in enumerate(body) if at not in totals]
    if any(map(_is_amount, header.filled)):
        warnings.append(f"{header} is read as the header. If it is data, add a header above it.")
    used = [at for at in range(width) if header.cells[at] or any(row.cells[at] for row in body)]
    return Grid(
        title,
        [header.cells[at] for at in used],
        [row.cells if len(used) == width else [row.cells[at] for at in used] for row in body],
        origin,
        caption=" ".join(cell for row in rows[:start] for cell in row.filled),
        warnings=warnings,
    )


def _is_amount(cell: str) -> bool:
    """A figure that would not head a column, as a year or a date may."""
    return read_number(cell) is not None and not _YEAR.fullmatch(cell)


def _header_position(rows: Sequence[_Row]) -> int:
    sizes = sorted(len(row.filled) for row in rows)
    width = sizes[len(sizes) * 3 // 4]
    for at, row in enumerate(rows[:-1]):
        size, below = len(row.filled), rows[at + 1]
        if size >= width and not (width == 1 and below.after_gap and at == 0 and " " in row.filled[0]):
            return at
        lacks_corner = size == width - 1 and not row.cells[0] and not below.after_gap
        # A header may leave columns unnamed, but then no fuller row of names follows it.
        outdone = (
            len(below.filled) > size
            and not any(map(is_figure, below.filled))
            and any(is_figure(cell) for later in rows[at + 2 :] for cell in later.filled)
        )
        preamble = below.after_gap or row.filled[0].endswith(":") or len(row.cells) < width
        leads = size > 1 and not below.after_gap and any(map(_is_amount, below.filled))
        if leads and not any(map(is_figure, row.filled)):
            return at
        if (lacks_corner or (size * 2 > width and not preamble)) and not outdone:
            return at
    return 0


def _is_unit(cell: str) -> bool:
    return any(unit_and_scale(f"({cell.strip('()[]')})")) and len(words(cell)) < 4 and not is_figure(cell)


def _gives_units(row: _Row, below: _Row) -> bool:
    """Whether the row has nothing but units above numbers, or a dash where there is no unit."""
    pairs = [(cell, under) for cell, under in zip(row.cells, below.cells, strict=True) if cell]
    return all(cell in "-–—" or (_is_unit(cell) and is_figure(under)) for cell, under in pairs)


def _notes_position(header: _Row, body: Sequence[_Row]) -> int:
    """Where the notes start. A last row with one cell is data unless something sets it apart."""
    width, start = len(header.filled), len(body)
    while start > 1 and len(body[start - 1].filled) <= max(1, min(2, width - 1)):
        start -= 1
    first = [row.cells[0] for row in body[: min(start, _HEAD)] if row.cells[0]]
    for at in range(max(start, len(body) - _HEAD), len(body)):
        row = body[at]
        text, alone = row.filled[0], len(row.filled) == 1
        opening = words(text)[:1]
        worded = text[0] in "*†©#" or (bool(opening) and opening[0] in vocabulary("rows")["notes"])
        out_of_place = bool(first and row.cells[0]) and all(map(is_figure, first)) and not is_figure(text)
        apart = row.after_gap and not any(earlier.after_gap for earlier in body[1:at])
        if worded and (apart or ":" in text or (alone and width > 1 and " " in text)):
            return at
        prose = alone and " " in text and (apart or len(row.cells) < width or text.endswith("."))
        if width > 1 and not total_label(row.cells) and (prose or (out_of_place and (alone or apart))):
            return at
    return len(body)
