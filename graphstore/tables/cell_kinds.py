"""What a cell looks like, as far as it shows where a table begins and ends."""

import re

from secondsource.graphstore.tables.cell_dates import read_date
from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.headers import vocabulary

_YEAR = re.compile("(?:19|20)[0-9]{2}")


def is_figure(cell: str) -> bool:
    """A number, a date or a formula."""
    return cell.startswith("=") or read_number(cell) is not None or read_date(cell) is not None


def is_amount(cell: str) -> bool:
    """A figure that would not head a column, as a year or a date may."""
    return read_number(cell) is not None and not _YEAR.fullmatch(cell)


def is_name(cell: str) -> bool:
    """Neither a figure nor something that stands in for one, as N/A does."""
    return bool(cell) and not is_figure(cell) and cell.lower() not in vocabulary("cells")["blanks"]
