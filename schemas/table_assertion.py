"""An assertion about tables: a small typed question, with the answer that the claim expects.

Figures and conditions speak of *expressions*:

| Expression | Means |
|---|---|
| `orders.total` | a column; that of another table is reached by the one shortest chain of joins |
| `trips.origin_id.city` | a column of the row that a join column points at |
| `lines.price * lines.quantity` | arithmetic, with + - * / and numbers; one date less another is in days |
| `month(orders.placed)` | also day, weekday, quarter, year, fiscal_quarter and fiscal_year |
| `month_of_year(orders.placed)` | pools the years, as do quarter_of_year and day_of_month |

A month or quarter is that of one year. A condition may still name it in any year: "March", "Q2".
"""

from enum import StrEnum
from typing import Literal

from secondsource.schemas.base import Value

Operator = Literal["is", "is_not", "under", "at_most", "over", "at_least", "contains", "empty", "not_empty"]
Function = Literal["value", "count", "distinct", "sum", "average", "median", "min", "max"]
Summary = Literal["", "count", "sum", "average", "median", "min", "max"]


class Ask(StrEnum):
    VALUE = "value"
    """What is the figure? If it has several values, the answer must list them all."""
    EXISTS = "exists"
    """Is the figure, a count, above zero? It has no answer, and may be negated."""
    SHARE = "share"
    """What part of the baseline is the figure?"""
    CHANGE = "change"
    """How does the figure stand to the baseline? The answer is a direction, with or without a size: a
    percentage ("up 5%"), a difference ("3 fewer") or a multiple ("twice")."""
    RANK = "rank"
    """Which of the figure's groups stands at the position?"""


class Condition(Value):
    of: str
    """An expression. The empty one, in `having`, is the group's own figure."""
    op: Operator = "is"
    """With dates, under is before, over is after, and "is" a month or year is within it."""
    values: tuple[str, ...] = ()
    """Any one may match. Dates are 2024, 2024-Q3, 2024-07, 2024-07-31 or a range such as 2024-01..2024-06."""


class Figure(Value):
    """A result over the rows of one table. Each row counts once, whatever other tables it draws on."""

    function: Function
    """Value is the distinct values themselves, and distinct is their number. Empty cells never count."""
    table: str
    of: str = ""
    """An expression with one value a row. A count needs none."""
    where: tuple[Condition, ...] = ()
    """Conditions on a table with many rows for each of ours must all hold for one of those rows."""
    without: tuple[Condition, ...] = ()
    """No related row may meet all of these."""
    per: str = ""
    """An expression that groups the rows. A table's key stands for that table's things."""
    having: tuple[Condition, ...] = ()
    """Keeps the groups whose own figure meets these."""
    then: Summary = ""
    """Makes one figure of the groups' figures."""


class TableAssertion(Value):
    ask: Ask
    figure: Figure | None = None
    baseline: Figure | None = None
    order: Literal["highest", "lowest"] = "highest"
    position: int = 1
    allows_ties: bool = False
    """The claim says "joint first" or "none is higher", so an equal does not spoil it."""
    negated: bool = False
    queries: tuple[str, ...] = ()
    """In place of a figure: two differently shaped queries for one value. Only an engine may give them."""
    unit: str = ""
    """The unit of the queries' result."""
    answer: str = ""
    """The claim's own words for the answer. Code parses them, and code compares."""
