"""What a query must not do, and must do, when its writer knows the answer that it is meant to give."""

import re
from collections.abc import Collection, Iterator
from decimal import Decimal

from sqlglot import exp

from secondsource.graphstore.query.lineage import is_aggregate, select_tree
from secondsource.graphstore.query.query_guards import number_in
from secondsource.tools.values.quantities import Quantity

_OFFSETS = frozenset(map(Decimal, (0, 1, 100)))
_FACTORS = frozenset(
    Decimal(str(each)) for each in (0.5, 2, 4, 7, 12, 24, 52, 60, 365, 365.25, 1024, 3600, 86400)
)
_SCALES = (0, 2, -2, -3, -6, -9)
_DATE = re.compile(r"\b([12]\d{3})(?:-(\d\d))?(?:-(\d\d))?\b")
_PASSES_ON = (exp.Paren, exp.Cast, exp.Neg, exp.Alias)
_ARITHMETIC = (exp.Add, exp.Sub, exp.Mul, exp.Div, exp.IntDiv)
_CLAMPS = (exp.Greatest, exp.Least, exp.Coalesce)
_CHOOSES_ROWS = (exp.Predicate, exp.Where, exp.Having, exp.Qualify, exp.Order, exp.Group, exp.Interval)
_BOUNDS = (exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Between)


def unexplained_number(sql: str, stated: Collection[Decimal]) -> Decimal | None:
    """A number that goes into the query's values, and is neither in the text nor a conversion's."""
    for literal, number in _numbers(sql):
        node = _outermost(literal)
        parent, size = node.parent, abs(number)
        is_a_branch = isinstance(parent, exp.Case | exp.If) and node.arg_key in ("true", "false", "default")
        is_a_value = is_a_branch or isinstance(parent, (*_ARITHMETIC, *_CLAMPS, exp.Select, exp.Tuple))
        if not is_a_value or _chooses_rows(node) or size in _OFFSETS or size in stated:
            continue
        is_a_factor = size in _FACTORS or size.normalize().as_tuple().digits == (1,)
        if not (is_a_factor and isinstance(parent, exp.Mul | exp.Div | exp.IntDiv)):
            return number
    return None


def is_a_condition(figure: Quantity, sql: str) -> bool:
    """Whether the query holds the data against a figure that the text states openly."""
    ends = {figure.value, *(end for end in (figure.low, figure.high) if end is not None)}
    # A table may hold it as a fraction, in thousands or in cents.
    values = {end.scaleb(power) for end in ends for power in _SCALES}
    # "Under 5" may be asked as 4 or less, and "three in a row" as two steps back.
    values |= {figure.value - 1, figure.value + 1} if figure.value == int(figure.value) > 2 else set()
    tested = (number for literal, number in _numbers(sql) if _is_tested(literal, figure))
    return not values.isdisjoint(tested) or _spans(figure, sql) or _lists_as_many(figure, sql)


def _lists_as_many(figure: Quantity, sql: str) -> bool:
    """Whether the query names that many things, as for "those four shops"."""
    query = select_tree(sql)
    lists = query.find_all(exp.In) if query and not figure.unit else ()
    return any(len(set(each.expressions)) == figure.value for each in lists)


def _spans(figure: Quantity, sql: str) -> bool:
    """Whether it is the time between two of the query's dates, as in "five years earlier"."""
    if (span := figure.converted("day")) is None:
        return False
    days = {
        int(year) * 365.25 + int(month or 1) * 30.44 + int(day or 1)
        for year, month, day in _DATE.findall(sql)
    }
    # Either end may be counted in.
    slack = float(span.value / figure.value) + 1 if figure.value else 0
    return any(
        abs(late - early - float(span.value)) <= slack for early in days for late in days if early < late
    )


def _is_tested(literal: exp.Expr, figure: Quantity) -> bool:
    test = literal.find_ancestor(exp.Predicate, exp.Select)
    if not isinstance(test, exp.Predicate):
        return True
    if not test.find(exp.Column, exp.Count) or isinstance(test, exp.NEQ | exp.NullSafeNEQ):
        return False
    around = list(_ancestors(test))
    is_the_verdict = not any(
        isinstance(each, (*_CHOOSES_ROWS, exp.Filter, exp.If)) or is_aggregate(each) for each in around
    ) and not (test.parent_select and test.parent_select.parent_select)
    if not is_the_verdict:
        return True
    is_loose = isinstance(test, _BOUNDS) and not figure.approximate and not isinstance(test, exp.Between)
    return not is_loose and not any(isinstance(each, exp.Or | exp.Not) for each in around)


def _numbers(sql: str) -> Iterator[tuple[exp.Literal, Decimal]]:
    query = select_tree(sql)
    for literal in query.find_all(exp.Literal) if query else ():
        if (number := number_in(literal)) is not None:
            yield literal, number


def _outermost(node: exp.Expr) -> exp.Expr:
    while isinstance(node.parent, _PASSES_ON):
        node = node.parent
    return node


def _ancestors(node: exp.Expr) -> Iterator[exp.Expr]:
    """Within its own SELECT."""
    while node.parent is not None and not isinstance(node.parent, exp.Select):
        node = node.parent
        yield node


def _chooses_rows(node: exp.Expr) -> bool:
    return any(isinstance(each, _CHOOSES_ROWS) for each in _ancestors(node))
