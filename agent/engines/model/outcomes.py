"""What a query gave, as typed values for each of a claim's results."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Context, Decimal
from typing import Any

from secondsource.agent.engines.model.results import Result
from secondsource.graphstore.query.results import scalar
from secondsource.graphstore.tables.store import Rows
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.names import is_same_name
from secondsource.tools.values.dates import parse_date
from secondsource.tools.values.quantities import parse_quantity

Days = tuple[date, date]
"""The first and the last."""
Cell = Decimal | Days | str | bool | None

_SHOWN = Context(prec=10)
_ROWS_SHOWN = 40
_CLOSE = Decimal("1e-7")


@dataclass(frozen=True)
class Outcome:
    rows: tuple[tuple[Cell, ...], ...]
    """Distinct. Each has a cell for every result, and then whether the rest of the claim holds."""
    shown: str
    tests_the_rest: bool = False
    """The query has a column for that. Without one, the rest is taken to hold."""

    def only(self, at: int) -> "Outcome":
        return Outcome(tuple((cell, True) for cell in self.column(at)), "")

    def column(self, at: int) -> list[Cell]:
        return [cell for cell in dict.fromkeys(row[at] for row in self.rows) if cell is not None]

    @property
    def is_empty(self) -> bool:
        """It has nothing to compare with some part of the claim."""
        return not self.rows or not all(map(self.column, range(len(self.rows[0]))))

    def agrees_with(self, other: "Outcome") -> bool:
        def within(ours: Outcome, theirs: Outcome) -> bool:
            return all(any(all(map(_is_same, a, b)) for b in theirs.rows) for a in ours.rows)

        return self.shown == other.shown or (within(self, other) and within(other, self))


def outcome_of(rows: Rows, results: Sequence[Result], today: date) -> Outcome:
    """Raises Unanswerable if the columns are not of the results' number and types."""
    typed = []
    for row in rows:
        if len(row) not in (max(len(results), 1), len(results) + 1):
            raise Unanswerable(f"The query gives {len(row)} columns for {len(results)} results.")
        holds = row[-1] if len(row) > len(results) else True
        if not isinstance(holds, bool | None):
            raise Unanswerable("The column after the results is not a boolean.")
        cells = (_cell(value, result, today) for value, result in zip(row, results, strict=False))
        typed.append((*cells, holds))
    return Outcome(
        tuple(sorted(set(typed), key=repr)), shown_rows(rows), any(len(row) > len(results) for row in rows)
    )


def shown_rows(rows: Rows) -> str:
    """As a receipt gives them, whatever their order."""
    lines = sorted({", ".join(map(_shown, row)) for row in rows})
    more = f"; and {len(lines) - _ROWS_SHOWN:,} more" if len(lines) > _ROWS_SHOWN else ""
    return "; ".join(lines[:_ROWS_SHOWN]) + more or "nothing"


def _shown(value: Any) -> str:
    if isinstance(value, bool | None):
        return {None: "nothing", True: "yes", False: "no"}[value]
    if isinstance(value, int | float | Decimal):
        number = Decimal(value) if isinstance(value, int) else _SHOWN.create_decimal(str(value))
        return f"{number:.0f}" if number == number.to_integral_value() else f"{number.normalize():f}"
    return str(value).removesuffix(" 00:00:00") if isinstance(value, datetime) else str(value)


def _cell(value: Any, result: Result, today: date) -> Cell:
    if (found := scalar(value)) is None:
        return None
    if result.type in ("name", "list"):
        return _shown(value)
    if result.type == "date":
        if isinstance(found, date):
            return found, found
        if isinstance(found, Decimal) and found == int(found) and 100 < found <= date.max.year:
            return date(int(found), 1, 1), date(int(found), 12, 31)
        if (period := parse_date(str(found), today)) and period.year_given and not period.ambiguous:
            return period.first, period.last
    elif isinstance(found, Decimal):
        return found
    elif isinstance(found, str) and (amount := parse_quantity(found)) and not amount.approximate:
        return amount.value
    raise Unanswerable(f"The query's column for a {result.type} holds something else.")


def _is_same(one: Cell, other: Cell) -> bool:
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return abs(one - other) <= _CLOSE * max(abs(one), abs(other), Decimal(1))
    if isinstance(one, str) and isinstance(other, str):
        return is_same_name(one, other)
    return one == other
