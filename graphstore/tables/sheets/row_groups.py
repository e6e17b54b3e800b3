"""Reports name a group of rows once: in a heading above it, or in its first row. Each row needs that name."""

from collections.abc import Collection, Sequence

from secondsource.tools.documents.sheets.cells import is_name
from secondsource.tools.documents.sheets.header_rows import Row

_HEADING_COLUMN = "Section"


def spell_out_groups(
    names: list[str], body: Sequence[Row], totals: Collection[int]
) -> tuple[list[str], list[Row], list[str]]:
    """The headers, the rows of data, and warnings. Only subtotals or gaps show where groups begin."""
    data = [(at, row) for at, row in enumerate(body) if at not in totals]
    starts = {row.line for at, row in data if at == 0 or at - 1 in totals or row.after_gap}
    rows = [row for _, row in data]
    if len(names) > 1 and len(starts) > 1:
        if _has_headings(rows, starts):
            said = f"{rows[0]} and the like are read as headings, into the column {_HEADING_COLUMN!r}."
            return [*names, _HEADING_COLUMN], _under_headings(rows, starts), [said]
        if names_first_rows(rows, 0) and starts == {row.line for row in rows if row.cells[0]}:
            said = f"the empty cells of {names[0]!r} are read as repeating the name above."
            return names, _filled_down(rows), [said]
    return names, rows, []


def _has_headings(rows: Sequence[Row], starts: Collection[int]) -> bool:
    openers = [row for row in rows if row.line in starts]
    return len(rows) >= 2 * len(openers) and all(
        len(row.filled) == 1 and is_name(row.filled[0]) for row in openers
    )


def _under_headings(rows: Sequence[Row], starts: Collection[int]) -> list[Row]:
    found, heading = [], ""
    for row in rows:
        if row.line in starts:
            heading = row.filled[0]
        else:
            found.append(row._replace(cells=[*row.cells, heading]))
    return found


def names_first_rows(rows: Sequence[Row], column: int) -> bool:
    """Whether the column has each name once, and many empty cells beneath them."""
    labels = [row.cells[column] for row in rows if row.cells[column]]
    is_sparse = 1 < len(labels) <= len(rows) * 2 / 3 and bool(rows[0].cells[column])
    return is_sparse and len(set(labels)) == len(labels) and all(map(is_name, labels))


def _filled_down(rows: Sequence[Row]) -> list[Row]:
    found, label = [], ""
    for row in rows:
        label = row.cells[0] or label
        found.append(row._replace(cells=[label, *row.cells[1:]]))
    return found
