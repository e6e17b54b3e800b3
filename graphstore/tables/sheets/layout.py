"""Finds the tables in a sheet of cells: below their titles, above their notes, and without their totals."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise

from secondsource.graphstore.tables.schema import Doubt
from secondsource.graphstore.tables.sheets.column_doubts import side_by_side, unfilled_groups
from secondsource.graphstore.tables.sheets.grid import Grid, Origin, cleaned
from secondsource.graphstore.tables.sheets.odd_rows import OddRows
from secondsource.graphstore.tables.sheets.repeated_headers import with_lists_apart
from secondsource.graphstore.tables.sheets.row_groups import spell_out_groups
from secondsource.graphstore.tables.sheets.totals import find_totals, total_label
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sheets.cells import is_amount, is_blank, is_figure, opens_a_note
from secondsource.tools.documents.sheets.header_rows import (
    HEAD,
    Row,
    figure_columns,
    filled_rows,
    header_position,
    names_figures,
    with_groups,
    with_units,
)
from secondsource.tools.limits import Limit
from secondsource.tools.values.cell_dates import read_date

TABLES_IN_A_SHEET = Limit(100, "tables", "Give them one header, or put each in a file of its own.")
_PAGE_NUMBER = re.compile(r"page [0-9]+(?: ?(?:of|/) ?[0-9]+)?", re.IGNORECASE)
_MOST_LISTED = 12
_MOST_FULL_NOTES = 5


def find_tables(title: str, name: str, sheet: Iterable[list[str]], origin: Origin) -> list[Grid]:
    """The sheet's tables. `title` names the first, and `name` is what an error calls the sheet."""
    rows = list(filled_rows(cleaned(name, sheet)))
    grids = []
    for number, part in enumerate(_stacked(rows), 1):
        TABLES_IN_A_SHEET.enforce(number, name)
        grid = _Table(name, part, origin).grid(title if number == 1 else f"{title} {number}")
        if number > 1:
            grid.warnings.insert(0, f"{part[0]} starts another table, which is read on its own.")
        grids += with_lists_apart(grid)
    return grids


def _stacked(rows: Sequence[Row]) -> Iterator[Sequence[Row]]:
    """The rows of each table. A new one begins after a gap, with names where the last one has figures."""
    if not rows:
        return
    start, header = 0, header_position(rows)
    gaps = [at for at, row in enumerate(rows) if row.after_gap]
    for gap, end in pairwise([*gaps, len(rows)]):
        own = next((at for at in range(gap, end) if len(rows[at].filled) > 1), end - 1)
        if gap <= header + 1 or rows[own].filled == rows[header].filled:
            continue
        if names_figures(rows[own], rows[own + 1 : min(end, own + HEAD)]) and not opens_a_note(
            rows[own].filled[0]
        ):
            figures = figure_columns(rows[header + 1 : min(gap, header + HEAD)])
            if any(map(rows[own].cell, figures)):
                yield rows[start:gap]
                start, header = gap, own
    yield rows[start:]


class _Table:
    """Takes what is not data out of one table's rows, and notes each thing that it takes."""

    def __init__(self, name: str, rows: Sequence[Row], origin: Origin) -> None:
        self.name, self.origin = name, origin
        start = header_position(rows)
        self.above, self.header, self.body = list(rows[:start]), rows[start], list(rows[start + 1 :])
        self.skipped: list[str] = []
        self.assumed: list[str] = []

    def grid(self, title: str) -> Grid:
        self._drop_page_breaks()
        notes = self._take_notes()
        self._fill_out()
        names = self._take_names()
        self._doubt_header()
        names, doubtful = self._take_totals(names)
        rows = self.body
        used = [at for at, name in enumerate(names) if name or any(row.cells[at] for row in rows)]
        if len(used) < len(names):
            names = [names[at] for at in used]
            rows = [row._replace(cells=[row.cells[at] for at in used]) for row in rows]
        spacers = [at for at, (left, right) in enumerate(pairwise(used), 1) if right > left + 1]
        doubts = [
            *_row_doubts(rows, doubtful),
            *side_by_side(self.header.line, names, rows, spacers),
            *unfilled_groups(names, rows),
        ]
        skipped = [*(f"{row}, above the header" for row in self.above), *self.skipped]
        warnings = [f"skipped {what}." for what in skipped[:_MOST_LISTED]]
        if len(skipped) > _MOST_LISTED:
            warnings.append(f"skipped {len(skipped) - _MOST_LISTED} more such rows.")
        cells, lines = [row.cells for row in rows], [row.line for row in rows]
        warnings += self.assumed
        return Grid(
            title, names, cells, self.origin, _text(self.above), notes, warnings, doubts=doubts, lines=lines
        )

    def _drop_page_breaks(self) -> None:
        repeated = [row.cells for row in (self.header, *self.above)]
        kept = [row for row in self.body if row.cells not in repeated and not _is_page_number(row)]
        if count := len(self.body) - len(kept):
            self.skipped.append(f"{count} page number(s) or repeat(s) of the header")
        self.body = kept

    def _take_notes(self) -> str:
        start = _notes_position(self.header, self.body)
        self.body, notes = self.body[:start], self.body[start:]
        self.skipped += [f"{row}, a note" for row in notes]
        return _text(notes)

    def _fill_out(self) -> None:
        """Gives all rows one length. In delimited text, a row of another length may have shifted cells."""
        named = len(self.header.cells)
        if self.origin != "program":
            if long := next((row for row in self.body if any(row.cells[named:])), None):
                raise InputError(
                    f"{self.name}: {long} has more cells than the header. "
                    "Quote cells that hold the separator."
                )
            last = max(at for at, cell in enumerate(self.header.cells) if cell)
            short = (row for row in self.body if 1 < len(row.cells) <= last and not total_label(row.cells))
            if row := next(short, None):
                self.assumed.append(f"{row} has fewer cells than the header. The last are read as empty.")
        width = max(len(row.cells) for row in (self.header, *self.body))
        for row in (self.header, *self.body):
            row.cells.extend([""] * (width - len(row.cells)))

    def _take_names(self) -> list[str]:
        names = self.header.cells
        if self.above and (grouped := with_groups(self.above[-1], self.header)):
            names = grouped
            self.skipped.append(f"{self.above.pop()}, read as part of the header")
        if len(self.body) > 1 and (measured := with_units(names, self.body[0], self.body[1])):
            names = measured
            self.skipped.append(f"{self.body.pop(0)}, read as units")
        return names

    def _doubt_header(self) -> None:
        pairs = zip(self.header.cells, self.body[0].cells if self.body else (), strict=False)
        if any(is_amount(name) or (read_date(name) and read_date(cell)) for name, cell in pairs):
            self.assumed.append(f"{self.header} is read as the header. If it is data, add a header above it.")

    def _take_totals(self, names: list[str]) -> tuple[list[str], dict[int, str]]:
        """The headers, and the lines of the rows that stay but may not be data, each with the reason."""
        cells = [row.cells for row in self.body]
        totals, lookalikes = find_totals(cells)
        odd = OddRows(names, cells, totals)
        if kept := [self.body[at] for at in lookalikes if at not in odd.skipped and at not in odd.doubtful]:
            self.assumed.append(f"kept {kept[0]}, which is no sum of the rows above. If a total, remove it.")
        self.skipped += [f"{self.body[at]}, {what}" for at, what in sorted(odd.skipped.items())]
        doubtful = {self.body[at].line: why for at, why in odd.doubtful.items()}
        names, self.body, warnings = spell_out_groups(names, self.body, odd.skipped)
        self.assumed += warnings
        return names, doubtful


def _row_doubts(rows: Sequence[Row], reasons: dict[int, str]) -> Iterator[Doubt]:
    if odd := [row for row in rows if row.line in reasons]:
        more = f" So may {len(odd) - 1} more, up to row {odd[-1].line}." if len(odd) > 1 else ""
        yield Doubt(
            f"{odd[0]} may not be data: {reasons[odd[0].line]}.{more}",
            "Remove such a row or, if it is data, fill it in and name it as the others are.",
            tuple(sorted({at for row in odd for at, cell in enumerate(row.cells) if not is_blank(cell)})),
            is_of_rows=True,
        )


def _text(rows: Sequence[Row]) -> str:
    return " ".join(cell for row in rows for cell in row.filled)


def _is_page_number(row: Row) -> bool:
    return len(row.cells) > 1 and _PAGE_NUMBER.fullmatch("".join(row.cells)) is not None


def _notes_position(header: Row, body: Sequence[Row]) -> int:
    """Where the notes start. A last row with one cell is data unless something sets it apart."""
    width = len(header.filled)
    start = _first_possible_note(body, width)
    first_cells = [row.cells[0] for row in body[: min(start, HEAD)] if row.cells[0]]
    leads_with_figures = bool(first_cells) and all(map(is_figure, first_cells))
    first_gap = next((row for row in body[1:] if row.after_gap), None)
    for at in range(max(start, len(body) - HEAD), len(body)):
        row = body[at]
        text, alone, apart = row.filled[0], len(row.filled) == 1, row is first_gap
        if opens_a_note(row.filled[0]) and (apart or ":" in text or (alone and width > 1 and " " in text)):
            return at
        is_prose = alone and " " in text and (apart or len(row.cells) < width or text.endswith("."))
        out_of_place = leads_with_figures and bool(row.cells[0]) and not is_figure(text) and (alone or apart)
        if width > 1 and not total_label(row.cells) and (is_prose or out_of_place):
            return at
    return len(body)


def _first_possible_note(body: Sequence[Row], width: int) -> int:
    """Notes are the sparse rows at the end, or a few last rows of which the first is labelled as one."""
    start = len(body)
    while start > 1 and len(body[start - 1].filled) <= max(1, min(2, width - 1)):
        start -= 1
    if not body or opens_a_note(body[0].filled[0]):
        return start
    last_rows = range(max(1, start - _MOST_FULL_NOTES), start)
    labelled = (
        at for at in last_rows if _is_labelled_note(body[at]) and (body[at].after_gap or at == start - 1)
    )
    return next(labelled, start)


def _is_labelled_note(row: Row) -> bool:
    """As "Source: tills, ledger" is, though its commas make it look full."""
    is_set_apart = row.after_gap or ":" in row.filled[0]
    return is_set_apart and opens_a_note(row.filled[0]) and not any(map(is_amount, row.filled))
