"""Rows that sum up other rows. A firm may be called Total, so a label alone is not enough."""

from collections.abc import Sequence
from decimal import Decimal

from secondsource.graphstore.tables.cell_dates import read_date
from secondsource.graphstore.tables.cell_numbers import Mark, read_number
from secondsource.graphstore.tables.headers import vocabulary
from secondsource.tools.words import words

Row = Sequence[str]
_MARKS: tuple[Mark, Mark] = (".", ",")
_LABEL_COLUMNS = 3


def is_figure(cell: str) -> bool:
    return cell.startswith("=") or read_number(cell) is not None or read_date(cell) is not None


def total_label(row: Row) -> list[str]:
    """The words of a cell that begins or ends as the label of a total does."""
    totals = vocabulary("rows")["totals"]
    if any(map(" ".join(row[:_LABEL_COLUMNS]).lower().__contains__, totals)):
        for said in map(words, row[:_LABEL_COLUMNS]):
            if said and (said[0] in totals or said[-1] in totals):
                return said
    return []


def find_totals(rows: Sequence[Row]) -> tuple[set[int], list[int]]:
    """The positions of the totals, and of the rows that only look like totals."""
    totals: set[int] = set()
    lookalikes: dict[int, list[str]] = {}
    kept = _Sums()
    for at, row in enumerate(rows):
        label, is_last = total_label(row), at == len(rows) - 1
        if label and at == 0:
            is_total = _Sums(rows[1:]).match(row, 0, 2)
        elif label:
            is_total = _is_total(row, label, kept, is_last or _is_bare(words(rows[at + 1][0])))
        elif at - 1 in totals and _is_bare(words(row[0])):
            is_total = True
        else:
            unlabelled = is_last and not row[0] and all(map(is_figure, filter(None, row)))
            is_total = unlabelled and all(other[0] for other in kept.rows) and kept.match(row, 0, 2)
        if is_total:
            totals.add(at)
            kept.section = len(kept.rows)
        else:
            kept.rows.append(row)
            if _is_bare(label):
                lookalikes[at] = label
    # Where each group has its total, one that is rounded or a rate must go with the others.
    proven = [total_label(rows[at]) for at in totals]
    totals.update(at for at, label in lookalikes.items() if proven.count(label) > 1)
    return totals, [at for at, label in lookalikes.items() if at not in totals and "total" in label]


def _is_bare(label: Sequence[str]) -> bool:
    lists = vocabulary("rows")
    return bool(label) and all(word in lists["totals"] or word in lists["beside_totals"] for word in label)


def _is_total(row: Row, label: list[str], kept: "_Sums", closes: bool) -> bool:
    filled = [cell for cell in row if cell]
    bare, alone = _is_bare(label), sum(not is_figure(cell) for cell in filled) == 1
    sparser = all(len(filled) < sum(map(bool, other)) for other in kept.rows[-5:])
    if bare and alone and "total" in "".join(label):
        if sparser or label != ["total"] or any(cell.startswith("=") for cell in row):
            return True
        if closes and kept.nearly_match(row):
            return True
    if not (bare or alone or sparser):
        return False
    return kept.match(row, kept.section, 1 if sparser else 2) or kept.match(row, 0, 2)


class _Sums:
    """Running sums of the rows, made only for the columns that are asked about."""

    def __init__(self, rows: Sequence[Row] = ()) -> None:
        self.rows = list(rows)
        self.section = 0
        """Where the rows since the last total start."""
        self._running: dict[tuple[int, Mark], list[Decimal]] = {}

    def match(self, total: Row, start: int, fewest: int) -> bool:
        """Whether the row's figures are, for the most part, the sums of the rows from `start` on."""
        if len(self.rows) - start < fewest:
            return False
        hits = misses = 0
        for at, cell in enumerate(total):
            if (claimed := read_number(cell)) and claimed.unit != "%":
                if any(self._is_sum(claimed.value(mark), at, mark, start) for mark in _MARKS):
                    hits += 1
                elif cell != self.rows[-1][at] and claimed.with_point != 0:
                    misses += 1
        return hits > misses

    def nearly_match(self, total: Row) -> bool:
        """Whether some figure of the row is near the sum of its column, as even a stale total is."""
        for at, cell in enumerate(total):
            claimed = read_number(cell)
            for mark in _MARKS:
                if claimed and (value := claimed.value(mark)):
                    whole = self._sum(at, mark, 0)
                    if whole and abs(value - whole) <= abs(whole) / 10:
                        return True
        return False

    def _is_sum(self, value: Decimal | None, at: int, mark: Mark, start: int) -> bool:
        return bool(value and abs(self._sum(at, mark, start) - value) <= abs(value) / 1000)

    def _sum(self, at: int, mark: Mark, start: int) -> Decimal:
        running = self._running.setdefault((at, mark), [Decimal(0)])
        for row in self.rows[len(running) - 1 :]:
            number = read_number(row[at])
            running.append(running[-1] + ((number and number.value(mark)) or 0))
        return running[-1] - running[start]
