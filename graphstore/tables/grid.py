"""Finds the table in a sheet of cells: below its titles, above its notes, and without its totals."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import NamedTuple

from secondsource.graphstore.tables.cell_dates import read_date
from secondsource.graphstore.tables.cell_numbers import Mark, read_number
from secondsource.graphstore.tables.column_types import clean
from secondsource.graphstore.tables.headers import vocabulary
from secondsource.schemas.errors import InputError
from secondsource.tools.words import words

_HEAD = 50
_MARKS: tuple[Mark, Mark] = (".", ",")


@dataclass
class Grid:
    """A table whose cells are still as they were written."""

    title: str
    headers: list[str]
    rows: list[list[str]]
    mark: Mark | None = "."
    caption: str = ""
    warnings: list[str] = field(default_factory=list)


class _Row(NamedTuple):
    line: int
    cells: list[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def __str__(self) -> str:
        return f"row {self.line} ({' '.join(self.filled)[:60]!r})"


def find_table(title: str, sheet: Iterable[Sequence[str]], *, delimited: bool) -> Grid | None:
    """None if the sheet is empty. In `delimited` text, a row that is too long has its cells shifted."""
    rows: list[_Row] = []
    for line, written in enumerate(sheet, 1):
        if any(cells := [clean(cell) for cell in written]):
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
    if delimited and (long := next((row for row in body if any(row.cells[len(header.cells) :])), None)):
        raise InputError(
            f"{title}: {long} has more cells than the header. Quote cells that hold the separator."
        )
    width = max(len(row.cells) for row in (header, *body))
    for row in (header, *body):
        row.cells.extend([""] * (width - len(row.cells)))
    body, totals = _without_totals(body)
    skipped += [f"{row}, a total" for row in totals]
    warnings = [f"skipped {what}." for what in skipped]
    if any(_is_figure(cell) and not cell.isdecimal() and not read_date(cell) for cell in header.cells):
        warnings.append(f"{header} is read as the header. If it is data, add a header above it.")
    used = [at for at in range(width) if header.cells[at] or any(row.cells[at] for row in body)]
    return Grid(
        title,
        [header.cells[at] for at in used],
        [row.cells if len(used) == width else [row.cells[at] for at in used] for row in body],
        caption=" ".join(cell for row in rows[:start] for cell in row.filled),
        warnings=warnings,
    )


def _is_figure(cell: str) -> bool:
    return read_number(cell) is not None or read_date(cell) is not None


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
            and not any(map(_is_figure, below.filled))
            and any(_is_figure(cell) for later in rows[at + 2 :] for cell in later.filled)
        )
        preamble = below.after_gap or row.filled[0].endswith(":") or len(row.cells) < width
        if (lacks_corner or (size * 2 > width and not preamble)) and not outdone:
            return at
    return 0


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
        out_of_place = bool(first and row.cells[0]) and all(map(_is_figure, first)) and not _is_figure(text)
        apart = row.after_gap and not any(earlier.after_gap for earlier in body[1:at])
        if worded and (apart or ":" in text or (alone and width > 1 and " " in text)):
            return at
        prose = alone and " " in text and (apart or len(row.cells) < width or text.endswith("."))
        if width > 1 and not _total_words(row) and (prose or (out_of_place and (alone or apart))):
            return at
    return len(body)


def _total_words(row: _Row) -> list[str]:
    """The words of a cell that begins or ends as the label of a total does."""
    totals = vocabulary("rows")["totals"]
    for cell in row.cells[:3]:
        lower = cell.lower()
        if any(map(lower.__contains__, totals)) and (said := words(cell)):
            if said[0] in totals or said[-1] in totals:
                return said
    return []


def _without_totals(body: Sequence[_Row]) -> tuple[list[_Row], list[_Row]]:
    """A firm may be called Total, so the label alone is not enough."""
    lists = vocabulary("rows")
    plain = {*lists["totals"], *lists["beside_totals"]}
    kept: list[_Row] = []
    totals: list[_Row] = []
    section = 0
    for at, row in enumerate(body):
        said, is_last = _total_words(row), at == len(body) - 1
        if said and kept:
            bare = plain.issuperset(said) and not {"all", "overall"}.intersection(said)
            alone = sum(not _is_figure(cell) for cell in row.filled) == 1
            sparser = len(row.filled) < min(len(other.filled) for other in kept[-5:])
            is_total = (
                (bare and alone and (is_last or sparser or len(said) > 1 or said[0].startswith("sub")))
                or _adds_up(row, kept[section:], 1 if sparser or bare else 2)
                or ((is_last or bare) and _adds_up(row, kept, 2))
            )
        elif said and at == 0:
            is_total = _adds_up(row, body[1:], 2)
        elif totals and totals[-1] is body[at - 1] and not _is_figure(row.filled[0]):
            is_total = plain.issuperset(words(row.filled[0]) or [""])
        else:
            unlabelled = is_last and not row.cells[0] and all(map(_is_figure, row.filled))
            is_total = unlabelled and all(other.cells[0] for other in kept) and _adds_up(row, kept, 2)
        if is_total:
            totals.append(row)
            section = len(kept)
        else:
            kept.append(row)
    return kept, totals


def _adds_up(total: _Row, rows: Sequence[_Row], fewest: int) -> bool:
    """Whether some figure of the row is the sum of those in its column."""
    if len(rows) < fewest:
        return False
    for at, cell in enumerate(total.cells):
        if not (claimed := read_number(cell)):
            continue
        for mark in _MARKS:
            if (expected := claimed.value(mark)) and _sums_to(expected, rows, at, mark):
                return True
    return False


def _sums_to(expected: Decimal, rows: Sequence[_Row], at: int, mark: Mark) -> bool:
    values = (number.value(mark) for row in rows if (number := read_number(row.cells[at])))
    return abs(sum(filter(None, values), Decimal(0)) - expected) <= abs(expected) / 100_000
