"""Whether a row's figures are the sums, or the means, of other rows."""

from collections.abc import Sequence
from decimal import Decimal

from secondsource.graphstore.tables.cell_numbers import MARKS, Mark, read_number
from secondsource.graphstore.tables.row_shapes import Cells


class Sums:
    """Running sums of the rows, made only for the columns that are asked about."""

    def __init__(self, rows: Sequence[Cells] = ()) -> None:
        self.rows = list(rows)
        self.section = 0
        """Where the rows since the last total start."""
        self._running: dict[tuple[int, Mark], list[Decimal]] = {}

    def match(self, total: Cells, start: int, fewest: int) -> bool:
        """Whether the row's figures are, for the most part, the sums of the rows from `start` on."""
        if len(self.rows) - start < fewest:
            return False
        hits = misses = 0
        for at, cell in enumerate(total):
            if (claimed := read_number(cell)) and claimed.unit != "%":
                if any(self._is_sum(claimed.value(mark), at, mark, start) for mark in MARKS):
                    hits += 1
                elif cell != self.rows[-1][at] and claimed.with_point != 0:
                    misses += 1
        return hits > misses

    def digits_matched(self, total: Cells, columns: Sequence[int], start: int) -> int:
        """How many significant digits the sums from `start` on explain. Zero if most figures differ."""
        digits: dict[Decimal, int] = {}
        misses = 0
        for at in columns:
            claimed = read_number(total[at])
            if not claimed or claimed.unit == "%":
                continue
            sums = [(value, mark) for mark in MARKS if (value := claimed.value(mark))]
            if exact := next((value for value, mark in sums if value == self._sum(at, mark, start)), None):
                digits[exact] = len(exact.normalize().as_tuple().digits)
            elif any(self._is_sum(value, at, mark, start) for value, mark in sums):
                digits[sums[0][0]] = 1
            elif sums or self._sum(at, ".", start):
                misses += 1
        return sum(digits.values()) if len(digits) >= misses else 0

    def match_mean(self, average: Cells) -> bool:
        """Whether the row has figures, and each is the mean of its column as far as its digits go."""
        numbers = {at: number for at, cell in enumerate(average) if (number := read_number(cell))}
        return bool(numbers) and all(
            any(self._is_mean(number.value(mark), at, mark) for mark in MARKS)
            for at, number in numbers.items()
        )

    def nearly_match(self, total: Cells) -> bool:
        """Whether some figure of the row is near the sum of its column, as even a stale total is."""
        for at, cell in enumerate(total):
            claimed = read_number(cell)
            for mark in MARKS:
                if claimed and (value := claimed.value(mark)):
                    whole = self._sum(at, mark, 0)
                    if whole and abs(value - whole) <= abs(whole) / 10:
                        return True
        return False

    def _is_sum(self, value: Decimal | None, at: int, mark: Mark, start: int) -> bool:
        return bool(value and abs(self._sum(at, mark, start) - value) <= abs(value) / 1000)

    def _is_mean(self, value: Decimal | None, at: int, mark: Mark) -> bool:
        if value is None:
            return False
        last_place = Decimal(1).scaleb(int(value.as_tuple().exponent))
        return abs(self._sum(at, mark, 0) / len(self.rows) - value) <= last_place / 2

    def _sum(self, at: int, mark: Mark, start: int) -> Decimal:
        running = self._running.setdefault((at, mark), [Decimal(0)])
        for row in self.rows[len(running) - 1 :]:
            number = read_number(row[at])
            running.append(running[-1] + ((number and number.value(mark)) or 0))
        return running[-1] - running[start]
