"""The conditions of a SELECT as those of a figure, with the bounds on each date made into one period."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from sqlglot import exp

from secondsource.graphstore.query.expressions import kind_of, resolve
from secondsource.graphstore.query.lifted_rows import LiftedRows, NotLiftable, date_part, digits, underlying
from secondsource.graphstore.query.lineage import conjuncts
from secondsource.graphstore.query.periods import Span, span_of
from secondsource.schemas.table_assertion import Condition, Operator

_COMPARISONS: dict[type, Operator] = {
    exp.EQ: "is",
    exp.NEQ: "is_not",
    exp.LT: "under",
    exp.LTE: "at_most",
    exp.GT: "over",
    exp.GTE: "at_least",
}
_MIRRORED: dict[Operator, Operator] = {
    "under": "over",
    "over": "under",
    "at_most": "at_least",
    "at_least": "at_most",
}
_NEGATED: dict[Operator, Operator] = {
    "is": "is_not",
    "is_not": "is",
    "empty": "not_empty",
    "not_empty": "empty",
}
_DAY = timedelta(days=1)


def lifted_conditions(tests: Sequence[exp.Expr], rows: LiftedRows) -> tuple[Condition, ...]:
    """Those of the rows themselves, and these. Raises NotLiftable for any that a figure cannot have."""
    found = [condition for test in [*rows.tests, *tests] for condition in _conditions(test, rows)]
    found += [Condition(of=column, op="not_empty") for column in rows.required()]
    for of in dict.fromkeys(condition.of for condition in found):
        if kind_of(resolve(of, rows.schema, rows.table.name)) == "date":
            found = _with_one_period(_with_dated_part(found, of), of)
    return tuple(dict.fromkeys(found))


def _conditions(test: exp.Expr, rows: LiftedRows) -> Iterator[Condition]:
    for part in conjuncts(test):
        if isinstance(part, exp.Between) and not part.args.get("symmetric"):
            yield _compared(part.this, "at_least", [part.args["low"]], rows)
            yield _compared(part.this, "at_most", [part.args["high"]], rows)
        else:
            yield _condition(part, rows)


def _condition(test: exp.Expr, rows: LiftedRows) -> Condition:
    if isinstance(test, exp.Not):
        return _negated(_condition(test.this.unnest(), rows))
    if isinstance(test, exp.Is) and isinstance(test.expression, exp.Null):
        return Condition(of=rows.text(test.this), op="not_empty" if test.args.get("negate") else "empty")
    if isinstance(test, exp.In) and test.expressions:
        return _compared(test.this, "is", test.expressions, rows)
    if isinstance(test, exp.Like | exp.ILike) and not test.args.get("negate"):
        if found := re.fullmatch(r"(%?)([^%_]+)\1", _value(test.expression)):
            text = exp.Literal.string(found[2])
            return _compared(test.this, "contains" if found[1] else "is", [text], rows)
    elif isinstance(test, exp.Column):
        return Condition(of=rows.text(test), values=("true",))
    elif op := _COMPARISONS.get(type(test)):
        if test.this.find(exp.Column):
            return _compared(test.this, op, [test.expression], rows)
        return _compared(test.expression, _MIRRORED.get(op, op), [test.this], rows)
    raise NotLiftable


def _negated(condition: Condition) -> Condition:
    if condition.op not in _NEGATED:
        raise NotLiftable
    return condition.model_copy(update={"op": _NEGATED[condition.op]})


def _compared(tested: exp.Expr, op: Operator, wanted: Sequence[exp.Expr], rows: LiftedRows) -> Condition:
    node, values = underlying(tested, rows.lineage), tuple(map(_value, wanted))
    # A figure's conditions ignore case, and cells are stored without spaces around them.
    while isinstance(node, exp.Lower | exp.Upper | exp.Trim):
        node = underlying(node.this, rows.lineage)
    part = date_part(node)
    if part and part[0] in ("year", "quarter", "month", "day"):
        if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
            values = tuple(_period_starting(value, part[0]) for value in values)
        node = part[1]
    return Condition(of=rows.text(node), op=op, values=values)


def _value(node: exp.Expr) -> str:
    if isinstance(node, exp.Paren | exp.Cast | exp.Lower | exp.Upper):
        return _value(node.this)
    if isinstance(node, exp.Neg):
        return f"-{_value(node.this)}"
    if isinstance(node, exp.Boolean):
        return str(node.this).lower()
    if not isinstance(node, exp.Literal):
        raise NotLiftable
    return node.name.removesuffix(" 00:00:00") if node.is_string else digits(node)


def _periods(first: date) -> dict[str, str]:
    year = f"{first.year:04}"
    quarter, month = f"{year}-Q{(first.month + 2) // 3}", f"{year}-{first.month:02}"
    return {"year": year, "quarter": quarter, "month": month, "day": first.isoformat()}


def _period_starting(day: str, unit: str) -> str:
    period = _periods(first := date.fromisoformat(day))[unit]
    if _span(period)[0] != first:
        raise NotLiftable
    return period


def _span(text: str) -> Span:
    if span := span_of(text):
        return span
    raise NotLiftable


def _with_dated_part(conditions: list[Condition], of: str) -> list[Condition]:
    """Month 3 beside the year 2024 is 2024-03."""
    single = [each for each in conditions if each.op == "is" and len(each.values) == 1]
    year = next((each.values[0] for each in single if each.of == of and each.values[0].isdecimal()), "")
    forms = {f"month_of_year({of})": "{}-{}", f"quarter_of_year({of})": "{}-Q{}"}
    return [
        Condition(of=of, values=(forms[each.of].format(year, each.values[0]),))
        if year and each in single and each.of in forms
        else each
        for each in conditions
    ]


def _with_one_period(conditions: list[Condition], of: str) -> list[Condition]:
    bounds = [c for c in conditions if c.of == of and len(c.values) == 1 and c.op in ("is", *_MIRRORED)]
    spans = [(each.op, *_span(each.values[0])) for each in bounds]
    starts = [b + _DAY if op == "over" else a for op, a, b in spans if op in ("is", "over", "at_least")]
    ends = [a - _DAY if op == "under" else b for op, a, b in spans if op in ("is", "under", "at_most")]
    if not starts or not ends:
        return conditions
    first, last = max(starts), min(ends)
    whole = (period for period in _periods(first).values() if span_of(period) == (first, last))
    period = Condition(of=of, values=(next(whole, f"{first}..{last}"),))
    return [period if each in bounds else each for each in conditions]
