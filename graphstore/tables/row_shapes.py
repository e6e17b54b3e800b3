"""What the rows of a table have in common, and how one of them departs from it."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

from secondsource.graphstore.tables.cell_kinds import is_amount, is_blank, is_figure
from secondsource.graphstore.tables.cell_numbers import read_number
from secondsource.graphstore.tables.headers import identifier, is_identifier
from secondsource.tools.values.cell_dates import read_date

Cells = Sequence[str]
EDGE = 5
"""Footers and the like are among this many rows at either end."""
_SAMPLE = 100
SMALL_TABLE = 1000
_NAME, _DATE = "name", "date"
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")


@dataclass(frozen=True)
class Departure:
    """Of the cells that say what a row is about: how many are as in other rows, empty, or of another form."""

    fitting: int
    lacking: int
    misfits: int
    has_key: bool
    """A code or a date of the usual form stands in the first such cell."""
    has_false_key: bool
    """Something else stands there, as YTD does among invoice numbers."""
    lacks_key: bool
    has_stray_figure: bool
    """One stands where other rows have a name."""
    has_amounts: bool

    @property
    def is_hollow(self) -> bool:
        """Whether it says too little of itself to be surely data."""
        return self.fitting <= max(1, self.lacking + self.misfits)


class Shape:
    """Learned from a sample, in which totals and notes are taken to be few."""

    def __init__(self, names: Cells, rows: Sequence[Cells]) -> None:
        self._rows = rows
        sample = rows[:: len(rows) // _SAMPLE + 1]
        self.amounts: list[int] = []
        """The columns that can be summed."""
        self._forms: dict[int, str] = {}
        """The other columns that most rows fill, each with the form of its cells if they share one."""
        for at, name in enumerate(names):
            cells = [row[at] for row in sample if not is_blank(row[at])]
            is_key = is_identifier(identifier(name)) or (at == 0 and _counts_up(rows[:_SAMPLE]))
            if sum(map(is_amount, cells)) * 2 > len(cells) and not is_key:
                self.amounts.append(at)
            elif len(cells) * 2 > len(sample):
                [(form, count)] = Counter(map(_form, cells)).most_common(1)
                self._forms[at] = form if count > 1 and count * 3 >= len(cells) * 2 else ""

    def hollow_rows(self) -> dict[int, Departure]:
        """By position. Of a large table, only the ends and the half-empty rows are looked at closely."""
        count, found = len(self._rows), {}
        for at, row in enumerate(self._rows):
            is_near = count <= SMALL_TABLE or not EDGE <= at < count - EDGE
            if is_near or (
                "" in row and sum(not row[column] for column in self._forms) * 2 > len(self._forms)
            ):
                departure = self._departure(row)
                if departure.is_hollow:
                    found[at] = departure
        return found

    def _departure(self, row: Cells) -> Departure:
        filled = [at for at in self._forms if not is_blank(row[at])]
        misfits = [at for at in filled if not self._fits(at, row[at])]
        key = next((at for at, form in list(self._forms.items())[:1] if form not in ("", _NAME)), None)
        return Departure(
            fitting=len(filled) - len(misfits),
            lacking=len(self._forms) - len(filled),
            misfits=len(misfits),
            has_key=key in filled and key not in misfits,
            has_false_key=key in misfits,
            lacks_key=key is not None and key not in filled,
            has_stray_figure=any(self._forms[at] == _NAME for at in misfits),
            has_amounts=any(read_number(row[at]) for at in self.amounts),
        )

    def _fits(self, at: int, cell: str) -> bool:
        form = self._forms[at]
        if form == _NAME:
            # A name may have digits, and the first may be nothing else: a film is called 1917.
            return at == 0 or not is_figure(cell)
        return form in ("", _form(cell))


def _counts_up(rows: Sequence[Cells]) -> bool:
    """Whether the first column numbers the rows."""
    numbers = [int(row[0]) for row in rows if row[0].isdecimal() and len(row[0]) < 10]
    return sum(second == first + 1 for first, second in pairwise(numbers)) * 2 > len(numbers)


def _form(cell: str) -> str:
    """A name, a date, or the pattern of a code: INV-204 is a-9."""
    if not _DIGITS.search(cell):
        return _NAME
    return _DATE if read_date(cell) else _DIGITS.sub("9", _LETTERS.sub("a", cell))
