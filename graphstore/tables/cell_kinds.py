"""What a cell looks like, as far as it shows where a table begins and ends."""

import re
from functools import cache

from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.headers import vocabulary
from secondsource.tools.text.words import words
from secondsource.tools.values.cell_dates import read_date

_YEAR = re.compile("(?:19|20)[0-9]{2}")


def is_figure(cell: str) -> bool:
    """A number, a date or a formula."""
    return cell.startswith("=") or read_number(cell) is not None or read_date(cell) is not None


def is_amount(cell: str) -> bool:
    """A figure that would not head a column, as a year or a date may."""
    return read_number(cell) is not None and not _YEAR.fullmatch(cell)


def is_name(cell: str) -> bool:
    """Neither a figure nor something that stands in for one, as N/A does."""
    return not is_blank(cell) and not is_figure(cell)


def is_blank(cell: str) -> bool:
    return not cell or cell.lower() in blanks()


def opens_a_note(text: str) -> bool:
    return text[0] in "*†©#" or not set(words(text)[:1]).isdisjoint(vocabulary("rows")["notes"])


@cache
def blanks() -> frozenset[str]:
    """What stands in for a figure, in lower case."""
    lists = vocabulary("cells")
    return frozenset(cell.lower() for cell in (*lists["blanks"], *lists["errors"]))
