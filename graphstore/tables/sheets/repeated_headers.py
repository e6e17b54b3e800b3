"""Exports give a field with several values as one column for each, all under one header."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from secondsource.graphstore.tables.column_names import identifier, is_identifier
from secondsource.graphstore.tables.sheets.column_types import NA, has_codes
from secondsource.graphstore.tables.sheets.grid import Grid
from secondsource.graphstore.tables.views import Reference
from secondsource.tools.documents.sheets.cells import is_blank, is_name
from secondsource.tools.documents.sheets.headers import sheet_words

_NUMBERED = re.compile(r"(.+)\.[1-9][0-9]*")
"""How pandas and R tell repeats apart."""
_ROW_NUMBER = "Row number"


def repeated(headers: Sequence[str]) -> list[list[int]]:
    """The positions of each header that stands several times in a row."""
    places, known = defaultdict(list), set(headers)
    for at, header in enumerate(headers):
        numbered = _NUMBERED.fullmatch(header)
        places[numbered[1] if numbered and numbered[1] in known else header].append(at)
    return [run for header, run in places.items() if header and 0 < run[-1] - run[0] == len(run) - 1]


def with_lists_apart(grid: Grid) -> list[Grid]:
    """The table without its lists, then a table for each of them, with a row for each value."""
    lists = [(run, values) for run in repeated(grid.headers) if (values := _as_lists(grid, run))]
    moved = {at for run, _ in lists for at in run}
    kept = [at for at in range(len(grid.headers)) if at not in moved]
    if not lists or not kept:
        return [grid]
    headers, rows = [grid.headers[at] for at in kept], [[row[at] for at in kept] for row in grid.rows]
    if (key := _key(headers, rows)) is None:
        key, headers = len(headers), [*headers, _ROW_NUMBER]
        rows = [[*row, str(number)] for number, row in enumerate(rows, 1)]
    owner = Reference(headers[key], grid.title, headers[key])
    of_rows = [replace(doubt, columns=(0, 1)) for doubt in grid.doubts if doubt.is_of_rows]
    tables, warnings = [], list(grid.warnings)
    for run, values in lists:
        header = grid.headers[run[0]]
        title = f"{grid.title} {header}"
        pairs = [[row[key], value] for row, own in zip(rows, values, strict=True) for value in own]
        tables.append(
            Grid(title, [owner.header, header], pairs, grid.origin, references=(owner,), doubts=of_rows)
        )
        warnings.append(f"the {len(run)} columns {header!r} are read as one list, in the table {title!r}.")
    doubts = [
        replace(doubt, columns=tuple(kept.index(at) for at in doubt.columns if at not in moved))
        for doubt in grid.doubts
        if doubt.is_of_rows or not moved.issuperset(doubt.columns)
    ]
    return [replace(grid, headers=headers, rows=rows, warnings=warnings, doubts=doubts), *tables]


def _as_lists(grid: Grid, run: Sequence[int]) -> list[list[str]] | None:
    """Each row's values, if their places mean nothing: they fill from the left, once each, to any length."""
    written = [[row[at] for at in run] for row in grid.rows]
    cells = {cell for row in written for cell in row}
    gaps = {*sheet_words("cells")["nulls"], *([] if has_codes(cells) else [NA])}
    lists = [[cell for cell in row if cell not in gaps] for row in written]
    if any(row[: len(set(values))] != values for row, values in zip(written, lists, strict=True)):
        return None
    if not all(map(is_name, cells - gaps - {NA})) or len({len(values) for values in lists if values}) < 2:
        return None
    first, second = ({values[at] for values in lists if at < len(values)} for at in (0, 1))
    return lists if len(run) > 2 or first & second else None


def _key(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> int | None:
    """The first column that is named as a key, and is one."""
    for at, header in enumerate(headers):
        is_named = is_identifier(identifier(header)) and headers.count(header) == 1
        if is_named and len({row[at].lower() for row in rows if not is_blank(row[at])}) == len(rows):
            return at
    return None
