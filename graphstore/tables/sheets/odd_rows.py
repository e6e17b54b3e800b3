"""Rows whose shape and figures, whatever their label, show that they are not data or may not be."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import accumulate, pairwise
from typing import NamedTuple

from secondsource.graphstore.tables.column_names import identifier, is_identifier
from secondsource.graphstore.tables.sheets.totals import Sums, is_bare, total_label
from secondsource.tools.documents.sheets.cells import (
    Cells,
    is_amount,
    is_blank,
    is_figure,
    is_name,
    opens_a_note,
    read_number,
)
from secondsource.tools.documents.sheets.headers import sheet_words
from secondsource.tools.text.words import words
from secondsource.tools.values.cell_dates import read_date

_EDGE = 5
"""Footers and the like are among this many rows at either end."""
_SAMPLE = 100
_SMALL_TABLE = 1000
_NAME, _DATE = "name", "date"
_DIGITS, _LETTERS = re.compile(r"\d+"), re.compile(r"[^\W\d]+")

_OVER_A_COLUMN = re.compile(r"=.{0,40}?\b([A-Z]{1,3})\$?[0-9]+:\$?\1\$?[0-9]+")
_NEAR = 50
# Points of evidence that a row which adds up is a total. Each digit that adds up is worth one.
_PROOF, _SUSPICION = 7, 5
_AN_EMPTY_CELL, _A_FALSE_KEY, _A_TRUE_KEY, _A_REPEAT = 2, 3, -5, 3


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


class RowShape:
    """What a table's rows have in common, learned from a sample with few totals and notes."""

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
        """Rows that say little, by position. In a large table, only end rows and half-empty ones."""
        count, found = len(self._rows), {}
        for at, row in enumerate(self._rows):
            is_near = count <= _SMALL_TABLE or not _EDGE <= at < count - _EDGE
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


class _Match(NamedTuple):
    at: int
    digits: int
    rows: int
    """How many it sums up."""


class OddRows:
    """Finds rows that are not data (`skipped`) or may not be (`doubtful`), each with the reason."""

    def __init__(self, names: Cells, rows: Sequence[Cells], totals: Collection[int]) -> None:
        shape = RowShape(names, rows)
        self._rows, self._amounts, self._hollow = rows, shape.amounts, shape.hollow_rows()
        self.skipped = dict.fromkeys(totals, "a total")
        self.doubtful: dict[int, str] = {}
        self._take_formulas()
        self._take_footer()
        self._take_sums()
        self._take_closing_lines()
        ends = [*range(min(_EDGE, len(rows))), *range(max(0, len(rows) - _EDGE), len(rows))]
        for at in {*self._hollow, *ends} - self.skipped.keys():
            if why := self._suspicion(at, at in ends):
                self.doubtful[at] = why

    def _take_formulas(self) -> None:
        """Totals that were saved without their results."""
        for at, departure in self._hollow.items():
            is_set_apart = departure.lacking or at == len(self._rows) - 1
            if is_set_apart and not departure.has_amounts and any(map(_OVER_A_COLUMN.match, self._rows[at])):
                self.skipped[at] = "a total"

    def _take_footer(self) -> None:
        """Last rows that have no amounts, and whose cells pay no heed to the columns."""
        for at in reversed(range(max(2, len(self._rows) - _EDGE), len(self._rows))):
            if at in self.skipped:
                continue
            row, departure = self._rows[at], self._hollow.get(at)
            if not departure or departure.has_amounts or departure.has_key:
                return
            misfits = departure.misfits + sum(is_name(row[column]) for column in self._amounts)
            is_astray = departure.has_false_key and misfits > max(1, departure.fitting)
            if not (is_astray or (departure.misfits and opens_a_note(next(filter(None, row))))):
                return
            self.skipped[at] = "a note"

    def _take_sums(self) -> None:
        data = [at for at in range(len(self._rows)) if at not in self.skipped]
        if len(data) < 3 or not any(self._hollow[at].has_amounts for at in data if at in self._hollow):
            return
        # A chance match on the way would hide a total of all the rows, so the ends are also tried alone.
        chain = list(self._chain())
        for matches in (chain, self._alone(data[-1], data[:-1]), self._alone(data[0], data[1:])):
            telling = [match for match in matches if self._is_telling(match)]
            # Subtotals go on to the end of the table, and chance matches seldom do.
            is_a_series = len(telling) > 1 and telling[-1].at + telling[0].rows >= data[-1]
            for match in matches:
                is_repeated = is_a_series and match in telling
                points = self._points(match) + _A_REPEAT * is_repeated
                if points >= _PROOF and self._stands_out(match.at):
                    self.skipped[match.at] = "a total"
                    self.doubtful.pop(match.at, None)
                elif points >= _SUSPICION and match.at not in self.skipped:
                    self.doubtful[match.at] = "its figures are the sums of other rows"

    def _chain(self) -> Iterator[_Match]:
        """The rows that sum up those since the last such row, or all above them."""
        kept = Sums()
        for at, row in enumerate(self._rows):
            match = self._match(at, kept, kept.section) or self._match(at, kept, 0)
            if match and not (self._is_telling(match) or match.digits > 2):
                match = None  # 100, 200 and 300 are as likely as not.
            if match and at not in self.skipped:
                yield match
            if match or at in self.skipped:
                kept.section = len(kept.rows)
            else:
                kept.rows.append(row)

    def _alone(self, at: int, others: Sequence[int]) -> list[_Match]:
        match = self._match(at, Sums([self._rows[other] for other in others]), 0)
        return [match] if match else []

    def _match(self, at: int, kept: Sums, start: int) -> _Match | None:
        count = len(kept.rows) - start
        # A group may have one row, but only after a total is a copy of one row likely to be another.
        if at not in self._hollow or count < (1 if start and self._stands_out(at) else 2):
            return None
        if count > _SMALL_TABLE and not self._dwarfs(self._rows[at], kept.rows[-_NEAR:]):
            return None  # Summing a large table is slow.
        digits = kept.digits_matched(self._rows[at], self._amounts, start)
        return _Match(at, digits, count) if digits else None

    def _dwarfs(self, row: Cells, others: Sequence[Cells]) -> bool:
        """Whether one of its amounts is more than theirs together. Most rows fail after a few."""
        for at in self._amounts:
            size = _size(row[at])
            if all(size > running for running in accumulate(_size(other[at]) for other in others)):
                return True
        return False

    def _is_telling(self, match: _Match) -> bool:
        return match.rows > 2 or self._stands_out(match.at)

    def _stands_out(self, at: int) -> bool:
        departure = self._hollow[at]
        return departure.has_false_key or departure.lacking >= max(1, departure.fitting)

    def _points(self, match: _Match) -> int:
        departure = self._hollow[match.at]
        # The more rows there are, the less likely is one as large as all of them together.
        size = (match.rows > 2) + (match.rows > 4)
        key = (
            _A_FALSE_KEY * (departure.has_false_key or departure.lacks_key) + _A_TRUE_KEY * departure.has_key
        )
        # However empty a row is, a small round sum alone does not prove it a total.
        empty = min(departure.lacking, 2) if self._stands_out(match.at) else 0
        return match.digits + size + key + _AN_EMPTY_CELL * empty

    def _take_closing_lines(self) -> None:
        """Tax, discounts and the like, between the sum of all the rows and the end."""
        count = len(self._rows)
        first = min(self.skipped, default=0)
        closing = [at for at in range(first, count) if at not in self.skipped]
        if first < 2 or self.skipped[first] != "a total" or len(closing) > _EDGE:
            return
        if all(
            at in self._hollow and self._stands_out(at) and not self._hollow[at].has_key for at in closing
        ):
            for at in closing:
                self.skipped[at] = "a line beneath the total"
                self.doubtful.pop(at, None)
        elif self.skipped.keys() == {first, count - 1} and self._closes_a_subtotal(first):
            self.doubtful |= dict.fromkeys(closing, "it stands between a subtotal and the total")

    def _closes_a_subtotal(self, subtotal: int) -> bool:
        """Whether the last row is the total, and not that of a second group."""
        label, last = total_label(self._rows[subtotal]), total_label(self._rows[-1])
        return is_bare(label) and label != last

    def _suspicion(self, at: int, is_at_an_end: bool) -> str:
        if self._is_a_balance(at):
            return "it reads as a balance"
        if self._may_be_total(at):
            return "it is labelled as a total, but is no sum of the rows above"
        if (departure := self._hollow.get(at)) and not departure.has_key:
            is_adrift = departure.has_stray_figure or (departure.lacks_key and departure.lacking > 1)
            is_wordy = not departure.has_amounts and departure.misfits >= departure.fitting
            is_thin = departure.lacking >= max(1, departure.fitting) or (self._amounts and is_wordy)
            if is_thin and (departure.has_false_key or (is_adrift and is_at_an_end)):
                return "its cells are unlike those of the other rows"
        return ""

    def _may_be_total(self, at: int) -> bool:
        """A firm may be called Total. Its row is then like the others, and seldom the largest and last."""
        label, departure = total_label(self._rows[at]), self._hollow.get(at)
        is_sole_label = departure is not None and not departure.has_key
        if not (is_bare(label) or (is_sole_label and not {"total", "subtotal"}.isdisjoint(label))):
            return False
        if departure and is_sole_label and departure.has_amounts and self._stands_out(at):
            return True
        if at != len(self._rows) - 1 and not (is_sole_label and is_bare(label)):
            return False
        near = [row for row in self._rows[max(0, at - _NEAR) : at + _EDGE] if not total_label(row)]
        return bool(near) and any(
            all(_size(self._rows[at][column]) > _size(row[column]) for row in near)
            for column in self._amounts
        )

    def _is_a_balance(self, at: int) -> bool:
        """Whether its words label it a balance. A column of such words is data."""
        labels = [column for column, cell in enumerate(self._rows[at]) if _names_a_balance(cell)]
        middle = self._rows[len(self._rows) // 2 - 1 :][:3] if labels else []
        is_rare = any(not all(_names_a_balance(row[column]) for row in middle) for column in labels)
        return is_rare and any(map(is_figure, self._rows[at]))


def _names_a_balance(cell: str) -> bool:
    said = words(cell) if " " in cell else []
    return len(said) > 1 and set(said) <= set(sheet_words("rows")["balances"])


def _size(cell: str) -> Decimal:
    number = read_number(cell)
    return abs((number.with_point or number.with_comma or Decimal(0)) if number else Decimal(0))
