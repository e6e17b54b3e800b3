"""Finds a claimed answer that is written into a query."""

import operator
from collections.abc import Callable, Collection
from decimal import Decimal, InvalidOperation

from sqlglot import exp

from secondsource.graphstore.query.lineage import ANY, Field, Lineage, conjuncts, filters
from secondsource.graphstore.tables.cells import clean

_EVERYDAY = {
    *map(Decimal, (*range(13), 24, 30, 31, 52, 60, 365, 3600)),
    *(Decimal(percent) / 100 for percent in (5, 25, 75, 95, 99, *range(10, 100, 10))),
}
_KEEPS_THE_VALUE = (exp.Paren, exp.Cast, exp.Min, exp.Max, exp.AnyValue, exp.First, exp.ArgMax, exp.ArgMin)
_KEEPS_A_NUMBER = (*_KEEPS_THE_VALUE, exp.Round, exp.Avg, exp.Median)
_KEEPS_A_TEXT = (*_KEEPS_THE_VALUE, exp.Lower, exp.Upper, exp.Trim)
_OPERATORS: dict[type, Callable[[Decimal, Decimal], Decimal]] = {
    exp.Add: operator.add,
    exp.Sub: operator.sub,
    exp.Mul: operator.mul,
    exp.Div: operator.truediv,
}


def holds_number(query: exp.Query, numbers: Collection[Decimal]) -> bool:
    # A sign is no part of a literal, and a claim may give it in words.
    sizes = {abs(number) for number in numbers if number.is_finite()}
    for literal in query.find_all(exp.Literal):
        number = number_in(literal)
        is_limit = isinstance(literal.parent, exp.Limit | exp.Offset | exp.Fetch)
        if number is not None and abs(number) in sizes and not is_limit and not _is_everyday(abs(number)):
            return True
    lineage = Lineage()
    rigged = (_fixed_field(field, lineage) for field in lineage.fields(query))
    return any(number is not None and abs(number) in sizes for number in rigged)


def holds_text(query: exp.Query, texts: Collection[str]) -> bool:
    lineage = Lineage()
    return any(
        _is_pinned(field, field.name, _plain(text), lineage)
        for field in lineage.fields(query)
        for text in texts
    )


def number_in(literal: exp.Expr) -> Decimal | None:
    try:
        number = Decimal(literal.name)
    except InvalidOperation:
        return None
    return number if number.is_finite() else None


def _is_everyday(number: Decimal) -> bool:
    return number in _EVERYDAY or number.normalize().as_tuple().digits == (1,)


def _one(values: list[Decimal | None]) -> Decimal | None:
    return values[0] if len(set(values)) == 1 else None


def _fixed_field(field: Field | None, lineage: Lineage) -> Decimal | None:
    if field is None:
        return None
    computed = [_fixed(node, lineage) for node in field.expressions]
    return _one([*computed, *(_fixed_field(each, lineage) for each in field.inputs)])


def _fixed(node: exp.Expr, lineage: Lineage) -> Decimal | None:
    """The number that it gives whatever the data, as `x * 0 + 5` gives 5."""
    if isinstance(node, exp.Literal):
        return number_in(node)
    if isinstance(node, exp.Column):
        return _fixed_field(lineage.resolve(node), lineage)
    if isinstance(node, exp.Query):
        return _one([_fixed_field(field, lineage) for field in lineage.fields(node)])
    if isinstance(node, exp.Case | exp.If):
        branches = [each.args["true"] for each in node.args.get("ifs") or [node]]
        otherwise = node.args.get("default") or node.args.get("false")
        return _one([_fixed(each, lineage) for each in [*branches, *filter(None, [otherwise])]])
    if isinstance(node, (*_KEEPS_A_NUMBER, exp.Sum, exp.Neg)):
        inner = _fixed(node.this, lineage)
        if isinstance(node, exp.Sum):
            return inner if inner == 0 else None
        return -inner if inner and isinstance(node, exp.Neg) else inner
    return _fixed_arithmetic(node, lineage) if type(node) in _OPERATORS else None


def _fixed_arithmetic(node: exp.Expr, lineage: Lineage) -> Decimal | None:
    left, right = _fixed(node.this, lineage), _fixed(node.expression, lineage)
    cancels = isinstance(node, exp.Sub) and node.this == node.expression
    if cancels or (isinstance(node, exp.Mul) and 0 in (left, right)):
        return Decimal(0)
    if left is None or right is None or (isinstance(node, exp.Div) and not right):
        return None
    return _OPERATORS[type(node)](left, right)


def _plain(text: str) -> str:
    return clean(text).casefold()


def _bare(node: exp.Expr) -> exp.Expr:
    while isinstance(node, _KEEPS_A_TEXT):
        node = node.this
    return node


def _is_pinned(field: Field, name: str, text: str, lineage: Lineage) -> bool:
    """On every way by which the field gets its values, they are filtered to the text."""
    name = name if field.name == ANY else field.name
    inputs = list(field.inputs)
    for node in map(_bare, field.expressions):
        if isinstance(node, exp.Query):
            inputs += lineage.fields(node)
        elif isinstance(node, exp.Column) and (found := lineage.resolve(node)):
            inputs.append(found)
        else:
            return False
    if isinstance(select := field.owner, exp.Select):
        later = [test for clause in ("having", "qualify") for test in conjuncts(select.args.get(clause))]
        columns = (_column_held_to(test, text) for test in [*filters(select), *later])
        for pinned in filter(None, (lineage.resolve(column) for column in columns if column)):
            wanted = {(id(each.owner), name if each.name == ANY else each.name) for each in [field, *inputs]}
            if wanted & {(id(pinned.owner), pinned.name), (id(pinned.owner), ANY)}:
                return True
    return bool(inputs) and all(_is_pinned(each, name, text, lineage) for each in inputs)


def _column_held_to(test: exp.Expr, text: str) -> exp.Column | None:
    if isinstance(test, exp.In) and len(test.expressions) == 1:
        sides = [test.this, test.expressions[0]]
    elif isinstance(test, exp.EQ | exp.NullSafeEQ | exp.Like | exp.ILike) and not test.args.get("negate"):
        sides = [test.this, test.expression]
    else:
        return None
    column, value = sorted(map(_bare, sides), key=lambda side: isinstance(side, exp.Literal))
    said = value.name.strip("%") if isinstance(test, exp.Like | exp.ILike) else value.name
    is_held = isinstance(value, exp.Literal) and _plain(said) == text
    return column if is_held and isinstance(column, exp.Column) else None
