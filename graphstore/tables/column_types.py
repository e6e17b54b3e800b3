"""Gives a column of written cells its type. Every cell must fit, or the column stays text."""

from collections.abc import Sequence

from secondsource.graphstore.tables.cell_kinds import blanks
from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.date_columns import as_dates
from secondsource.graphstore.tables.grid import Origin
from secondsource.graphstore.tables.headers import identifier, is_identifier, mentions, vocabulary
from secondsource.graphstore.tables.number_columns import as_numbers
from secondsource.graphstore.tables.typed import Typed
from secondsource.schemas.settings import TableSettings
from secondsource.tools.values.cell_dates import read_date

_SAMPLE = 200


def type_columns(
    headers: Sequence[str], columns: Sequence[Sequence[str]], origin: Origin, settings: TableSettings
) -> list[Typed]:
    """The columns are read together, since one may show the decimal mark or the order of another's dates."""
    nulls, stand_ins = set(vocabulary("cells")["nulls"]), blanks()
    present = [[cell for cell in dict.fromkeys(column) if cell not in nulls] for column in columns]
    filled = [[cell for cell in cells if cell.lower() not in stand_ins] for cells in present]
    dates = as_dates(headers, filled, settings.day_first)
    numbers = as_numbers(headers, filled, origin, settings.decimal_mark)
    typed = []
    for at, header in enumerate(headers):
        found = dates[at] or numbers[at] or _as_booleans(filled[at])
        if found is None or found.kind == "text":
            warning = found.warning if found else _strays(header, filled[at])
            found = Typed(spelling={cell: cell for cell in present[at]}, warning=warning)
        typed.append(found)
    return typed


def _as_booleans(cells: Sequence[str]) -> Typed | None:
    lists = vocabulary("cells")
    truths = {word: truth for truth in ("true", "false") for word in lists[truth]}
    if not cells or not all(cell.lower() in truths for cell in cells):
        return None
    spelling = {cell: truths[cell.lower()] for cell in cells}
    # A column of nothing but "F" or "NO" may be a sex or a country.
    if len(set(spelling.values())) == 1 and all(len(cell) < 3 for cell in cells):
        return None
    return Typed("BOOLEAN", spelling)


def _strays(header: str, cells: Sequence[str]) -> str:
    """Names the cell that keeps a column from being numbers or dates."""
    if mentions(header, "spelled") or is_identifier(identifier(header)):
        return ""
    sample = cells[:_SAMPLE]
    for kind, read in (("number", read_number), ("date", read_date)):
        if sum(read(cell) is not None for cell in sample) * 2 > len(sample):
            stray = next((cell for cell in cells if read(cell) is None and not cell.isdecimal()), None)
            if stray:
                return f"is read as text: {stray[:40]!r} is not a {kind}. Correct or empty that cell."
    return ""
