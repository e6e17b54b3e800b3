"""Rows that sum up other rows. A firm may be called Total, so a label alone is not enough."""

import re
from collections import Counter
from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import islice

from secondsource.tools.documents.sheets.cells import MARKS, Cells, Mark, is_figure, read_number
from secondsource.tools.documents.sheets.headers import sheet_words
from secondsource.tools.text.words import words

_LABEL_CELLS = 3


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


def total_label(row: Cells) -> list[str]:
    """The words of one of the first filled cells, if it begins or ends as the label of a total does."""
    cells = list(islice(filter(None, row), _LABEL_CELLS))
    if _any_total_word().search(" ".join(cells).lower()):
        totals = sheet_words("rows")["totals"]
        for said in map(words, cells):
            if said and (said[0] in totals or said[-1] in totals):
                return said
    return []


def find_totals(rows: Sequence[Cells]) -> tuple[set[int], list[int]]:
    """The positions of the totals, and of the rows that only look like totals."""
    labels = [total_label(row) for row in rows]
    totals = _labelled(rows, labels)
    if rows and labels[0]:
        # Totals may stand above their rows.
        upwards = {len(rows) - 1 - at for at in _labelled(rows[::-1], labels[::-1])}
        totals = max(totals, upwards, key=len) | (upwards & {0})
    totals |= _unlabelled(rows)
    if len(rows) > 2 and not totals and _is_average(rows[-1], rows[:-1]):
        totals.add(len(rows) - 1)
    if len(rows) > 2 and _is_count(rows[-1], len(rows) - 1 - len(totals - {len(rows) - 1})):
        totals.add(len(rows) - 1)
    # Where each group has its total, one that is rounded or a rate must go with the others.
    proven = Counter(tuple(labels[at]) for at in totals)
    lookalikes = [at for at, label in enumerate(labels) if at not in totals and is_bare(label)]
    totals.update(at for at in lookalikes if proven[tuple(labels[at])] > 1)
    return totals, [at for at in lookalikes if at not in totals and "total" in labels[at]]


@cache
def _any_total_word() -> re.Pattern[str]:
    return re.compile("|".join(sheet_words("rows")["totals"]))


def _labelled(rows: Sequence[Cells], labels: Sequence[list[str]]) -> set[int]:
    """Those that sum up rows above them, and the averages and the like that follow one."""
    totals: set[int] = set()
    kept = Sums()
    for at, (row, label) in enumerate(zip(rows, labels, strict=True)):
        if label and kept.rows:
            is_total = _is_total(row, label, kept, at == len(rows) - 1 or is_bare(words(rows[at + 1][0])))
        else:
            is_total = at - 1 in totals and is_bare(words(row[0]))
        if is_total:
            totals.add(at)
            kept.section = len(kept.rows)
        else:
            kept.rows.append(row)
    return totals


def _unlabelled(rows: Sequence[Cells]) -> set[int]:
    """The rows that leave a cell empty as the last row does, if every one of them adds up."""
    blanks = [at for at, cell in enumerate(rows[-1]) if not cell] if rows else []
    for column in blanks[:_LABEL_CELLS]:
        totals = _summing(rows, column)
        # One row may add up by chance, so alone it must lack its first cell and have only figures.
        if len(totals) > 1 or (totals and column == 0 and all(map(is_figure, filter(None, rows[-1])))):
            return totals
    return set()


def _summing(rows: Sequence[Cells], column: int) -> set[int]:
    """The rows in which the column is empty, or none if one of them is no sum of the rows above."""
    totals: set[int] = set()
    kept = Sums()
    for at, row in enumerate(rows):
        if row[column]:
            kept.rows.append(row)
        elif kept.match(row, kept.section, 1) or kept.match(row, 0, 2):
            totals.add(at)
            kept.section = len(kept.rows)
        else:
            return set()
    # A copy of the one row above proves nothing.
    return totals if len(kept.rows) > len(totals) else set()


def _is_average(row: Cells, above: Sequence[Cells]) -> bool:
    label = [cell.lower() for cell in row if cell and not is_figure(cell)] if len(row) > 1 else []
    return len(label) == 1 and label[0] in sheet_words("rows")["averages"] and Sums(above).match_mean(row)


def _is_count(row: Cells, above: int) -> bool:
    """Whether it says only how many rows stand above it: "Row count, 12" or "Number of pupils: 12"."""
    lists, said = sheet_words("rows"), words(" ".join(row))
    label = [word for word in said if word != str(above)]
    is_plain = set(label) <= {*lists["counts"], *lists["totals"]} or label[1:2] == ["of"]
    return (
        len(said) == len(label) + 1
        and is_plain
        and not set(label[:1] + label[-1:]).isdisjoint(lists["counts"])
    )


def is_bare(label: Sequence[str]) -> bool:
    """Whether it has only words such as "grand total", and so names nothing else."""
    lists = sheet_words("rows")
    return bool(label) and all(word in lists["totals"] or word in lists["beside_totals"] for word in label)


def _is_total(row: Cells, label: list[str], kept: Sums, closes: bool) -> bool:
    """Whether a labelled row is a total. `closes` is whether no data follows it."""
    filled = [cell for cell in row if cell]
    bare, alone = is_bare(label), sum(not is_figure(cell) for cell in filled) == 1
    sparser = all(len(filled) < sum(map(bool, other)) for other in kept.rows[-5:])
    if bare and alone and "total" in "".join(label):
        if sparser or label != ["total"] or any(cell.startswith("=") for cell in row):
            return True
        if closes and kept.nearly_match(row):
            return True
    if not (bare or alone or sparser):
        return False
    return kept.match(row, kept.section, 1 if sparser else 2) or kept.match(row, 0, 2)
