"""Columns whose cells may not say all that a reader of the sheet would take from them."""

from collections.abc import Iterator, Sequence
from itertools import pairwise

from secondsource.graphstore.tables.schema import Doubt
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.sheets.row_groups import names_first_rows
from secondsource.tools.documents.sheets.cells import is_amount, is_name
from secondsource.tools.documents.sheets.header_rows import Row
from secondsource.tools.documents.sheets.headers import mentions, sheet_words


def unknown_cells(grid: Grid, columns: Sequence[Sequence[str]]) -> Iterator[Doubt]:
    """A failed formula or a ditto mark stands for a value, so it is not an empty cell."""
    marks = {*sheet_words("cells")["errors"], *sheet_words("cells")["dittos"]}
    for at, cells in enumerate(columns):
        if found := marks.intersection(cells):
            first = min(map(cells.index, found))
            line = grid.lines[first] if grid.lines else first + 1
            cause = f"row {line} has {cells[first]!r} in place of a value of {grid.headers[at]!r}."
            yield Doubt(cause, "Put the value in each such cell, or empty it if there is none.", (at,))


def unfilled_groups(names: Sequence[str], rows: Sequence[Row]) -> Iterator[Doubt]:
    """Columns that may name each group of rows only in its first. Such names stand left of the data."""
    for at, name in enumerate(names[:-1]):
        if not rows or not rows[0].cells[at] or mentions(name, "remarks") or not names_first_rows(rows, at):
            continue
        beneath = [below for row, below in pairwise(rows) if row.cells[at] and not below.cells[at]]
        if at == 0 or len(beneath) * 3 >= sum(bool(row.cells[at]) for row in rows) * 2:
            yield Doubt(
                f"{name!r} is empty in row {beneath[0].line} and others, where the name above may be meant.",
                "If its names cover the rows below, fill them down. If not, write NULL in the empty cells.",
                (at,),
            )


def side_by_side(
    line: int, names: Sequence[str], rows: Sequence[Row], spacers: Sequence[int]
) -> Iterator[Doubt]:
    """Doubts that one header spans two tables. `spacers` are the columns that follow an empty one."""
    if not rows:
        return
    first, last, half = rows[0].cells, rows[-1].cells, len(names) // 2
    is_doubled = names[:half] == names[half:] and is_name(first[0]) and any(map(is_amount, first))
    for at in [half] if is_doubled else spacers:
        left, right = ({name for name in side if name} for side in (names[:at], names[at:]))
        if min(len(left), len(right)) < 2:
            continue
        splits_rows = names[0] in right or not any(last[:at])
        has_own_labels = is_name(first[at]) and all(
            any(map(is_amount, side)) for side in (first[:at], first[at:])
        )
        if splits_rows or has_own_labels:
            yield Doubt(
                f"another table may start at {names[at]!r} in row {line}, beside the first.",
                "Give each table a sheet or a file, or leave no empty column and no repeated header in one.",
                tuple(range(0 if splits_rows else at, len(names))),
            )
            if splits_rows:
                yield Doubt(f"the rows beneath row {line} may be of two tables.", "Set them apart.", (), True)
            return
