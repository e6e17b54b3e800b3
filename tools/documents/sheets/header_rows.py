"""Which row of a sheet is the header, and what the rows next to it add to its names."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from secondsource.tools.documents.sheets.cells import is_amount, is_figure, is_name
from secondsource.tools.documents.sheets.headers import unit_and_scale
from secondsource.tools.text.words import words

HEAD = 50
"""The header is among this many rows."""
_MOST_TITLES = 6
_RULE = re.compile(r"[-=_:+]+|```\w*")


class Row(NamedTuple):
    """A row of a sheet that is not empty."""

    line: int
    cells: list[str]
    after_gap: bool

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell]

    def cell(self, at: int) -> str:
        return self.cells[at] if at < len(self.cells) else ""

    def __str__(self) -> str:
        return f"row {self.line} ({' '.join(self.filled)[:60]!r})"


def filled_rows(sheet: Iterable[list[str]]) -> Iterator[Row]:
    """The rows that are neither empty nor ruled lines, numbered from 1."""
    has_begun = after_gap = False
    for line, cells in enumerate(sheet, 1):
        if not any(cells):
            after_gap = has_begun
        elif not _is_rule(cells):
            yield Row(line, cells, after_gap)
            has_begun, after_gap = True, False


def header_position(rows: Sequence[Row]) -> int:
    """Which row is the header. Of a header of two rows, it is the lower."""
    rows = rows[:HEAD]
    at = _beneath_titles(rows)
    return at + 1 if _continues_header(rows[at], rows[at + 1 :]) else at


def count_titles(rows: Sequence[Row]) -> int:
    """How many rows stand above the header, and are no part of it."""
    at = _beneath_titles(rows[:HEAD])
    if not at or rows[at].after_gap:
        return at
    above = rows[at - 1]
    # The name of a group is repeated over its columns, or leaves a gap before the next.
    spans = any(cell and before in ("", cell) for before, cell in pairwise(above.cells))
    return at - 1 if (spans and len(above.filled) > 1) or with_groups(above, rows[at]) else at


def figure_columns(rows: Sequence[Row]) -> list[int]:
    """The columns in which these rows have figures and no names."""
    columns = ([row.cell(at) for row in rows] for at in range(max(len(row.cells) for row in rows)))
    return [
        at for at, cells in enumerate(columns) if not any(map(is_name, cells)) and any(map(is_figure, cells))
    ]


def names_figures(row: Row, beneath: Sequence[Row]) -> bool:
    """Whether the row holds only names, and one of them stands above a column of figures."""
    if len(row.filled) < 2 or not beneath or not all(map(is_name, row.filled)):
        return False
    return any(map(row.cell, figure_columns(beneath)))


def with_groups(above: Row, header: Row) -> list[str] | None:
    """The names, if the row above sorts them into groups: 2024 over Units and Sales."""
    repeats = len(set(header.filled)) < len(header.filled)
    has_corner = above.cells[0] and not header.cells[0] and not above.cells[0].endswith(":")
    is_title = not any(above.cells[1:])
    if header.after_gap or is_title or not (repeats or has_corner):
        return None
    names, group = [], ""
    for at, name in enumerate(header.cells):
        # The name of a group stands over its first column.
        over = above.cell(at)
        group = over or group
        names.append(over if name in ("", over) else f"{group} {name}".strip())
    return names


def with_units(names: Sequence[str], row: Row, below: Row) -> list[str] | None:
    """The names, if the row has nothing but units above numbers, or a dash where there is no unit."""
    pairs = zip(row.cells, below.cells, strict=True)
    if not all(cell in ("", "-", "–", "—") or (_is_unit(cell) and is_figure(under)) for cell, under in pairs):
        return None
    return [
        f"{name} ({unit.strip('()[]')})" if _is_unit(unit) else name
        for name, unit in zip(names, row.cells, strict=True)
    ]


def _is_rule(cells: Sequence[str]) -> bool:
    """A line of dashes, or a code fence. A row of single dashes is one of empty values."""
    return _RULE.fullmatch("".join(cells)) is not None and any(len(cell) > 2 for cell in cells)


def _beneath_titles(rows: Sequence[Row]) -> int:
    at = _after_preamble(rows) or _first_full_row(rows)
    return _beneath_wide_title(rows, at) or at


def _is_unit(cell: str) -> bool:
    return len(words(cell)) < 4 and any(unit_and_scale(f"({cell.strip('()[]')})")) and not is_figure(cell)


def _after_preamble(rows: Sequence[Row]) -> int:
    """The header's position beneath comments or rows such as "Account,12345". Zero if there are none."""
    for at, row in enumerate(rows[1:-1], 1):
        above = rows[at - 1]
        is_comment = above.cells[0].startswith("#")
        if len(above.filled) > 2 and not is_comment:
            break
        is_wider = len(row.filled) > 2 and not row.cells[0].startswith("#")
        stands_apart = is_comment or is_wider or (row.after_gap and not rows[at + 1].after_gap)
        if stands_apart and names_figures(row, rows[at + 1 :]):
            follows_table = any(
                names_figures(top, [under]) and any(map(is_amount, under.filled))
                for top, under in pairwise(rows[:at])
            )
            return 0 if follows_table else at
    return 0


def _beneath_wide_title(rows: Sequence[Row], title: int) -> int:
    """Where a full row of names heads the data, if the row at `title` heads none. Otherwise zero."""
    for at in range(title + 1, min(title + _MOST_TITLES, len(rows) - 2)):
        row, beneath = rows[at], rows[at + 1 :]
        is_full = len(set(row.filled)) >= max(len(each.filled) for each in beneath)
        if is_full and names_figures(row, beneath) and not beneath[0].after_gap:
            is_unlike_data = len(figure_columns(beneath)) > 1 or any(map(is_figure, rows[title].filled))
            return at if at > title + 1 or (row.after_gap and is_unlike_data) else 0
        if all(rows[title].cell(column) for column, cell in enumerate(row.cells) if cell) or is_full:
            break
    return 0


def _first_full_row(rows: Sequence[Row]) -> int:
    sizes = sorted(len(row.filled) for row in rows)
    width = sizes[len(sizes) * 3 // 4]
    for at, row in enumerate(rows[:-1]):
        size, below = len(row.filled), rows[at + 1]
        titles_a_list = width == 1 and at == 0 and below.after_gap and " " in row.filled[0]
        if size >= width and not titles_a_list:
            return at
        leads_amounts = size > 1 and not below.after_gap and any(map(is_amount, below.filled))
        if leads_amounts and not any(map(is_figure, row.filled)):
            return at
        # A header may leave columns unnamed, but then no fuller row of names follows it.
        outdone = (
            len(below.filled) > size
            and not any(map(is_figure, below.filled))
            and any(is_figure(cell) for later in rows[at + 2 :] for cell in later.filled)
        )
        lacks_corner = size == width - 1 and not row.cells[0] and not below.after_gap
        is_preamble = below.after_gap or row.filled[0].endswith(":") or len(row.cells) < width
        if (lacks_corner or (size * 2 > width and not is_preamble)) and not outdone:
            return at
    return 0


def _continues_header(header: Row, beneath: Sequence[Row]) -> bool:
    """Whether the first row beneath is the lower half of a header of two rows."""
    if len(beneath) < 2 or beneath[0].after_gap or any(map(is_amount, beneath[0].filled)):
        return False
    lower, data = beneath[0], beneath[1:]
    if any(map(_is_unit, lower.filled)) and not lower.cells[0]:
        return False
    over_figures = [lower.cell(at) for at in figure_columns(data)]
    if all(map(is_name, over_figures)) and len(set(over_figures)) > 1:
        return not all(map(_is_unit, over_figures))
    fills_a_blank = any(cell and not header.cell(at) for at, cell in enumerate(lower.cells))
    return fills_a_blank and not lower.cells[0] and all(row.cells[0] for row in (header, data[0]))
