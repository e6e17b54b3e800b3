"""Lifts the rows and conditions of a SELECT into a figure's table, expressions and conditions."""

import re
from collections.abc import Iterator, Sequence
from datetime import date, timedelta
from decimal import Decimal

from sqlglot import exp

from secondsource.graphstore.query.expressions import Route, along, kind_of, resolve, route
from secondsource.graphstore.query.fan_out import equalities
from secondsource.graphstore.query.lineage import (
    Lineage,
    QueryColumn,
    aggregates,
    conjuncts,
    cte_named,
    filters,
    sources,
)
from secondsource.graphstore.query.periods import Span, span_of
from secondsource.graphstore.tables.schema import Join, Schema, Table
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Operator

OPERATORS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_PART_CALLS: dict[type, str] = {exp.Year: "year", exp.Quarter: "quarter", exp.Month: "month", exp.Day: "day"}
_EXTRACTED = {"year": "year", "quarter": "quarter_of_year", "month": "month_of_year", "day": "day_of_month"}
_FORMATTED = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day"}
_MOST_DIGITS = 18
_NOT_ROW_BY_ROW = ("group", "having", "qualify", "limit", "offset", "distinct", "sample")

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


class NotLiftable(Exception):
    """No assertion asks what the query does."""


def inner_select(source: exp.Expr) -> exp.Select | None:
    """The SELECT that a subquery or the name of a CTE stands for."""
    inner = (cte.this if (cte := cte_named(source)) else source).unnest()
    return inner if isinstance(inner, exp.Select) and not source.args.get("pivots") else None


def digits(literal: exp.Literal) -> str:
    """A number without an exponent. A huge one would take gigabytes to write out."""
    number = Decimal(literal.name)
    if abs(number.adjusted()) > _MOST_DIGITS:
        raise NotLiftable
    return f"{number:f}"


def underlying(node: exp.Expr | QueryColumn, lineage: Lineage) -> exp.Expr | QueryColumn:
    """The expression or the stored field that it is, behind names, brackets and casts."""
    if isinstance(node, exp.Paren | exp.Cast | exp.Alias):
        return underlying(node.this, lineage)
    if isinstance(node, exp.Column) and (field := lineage.resolve(node)):
        return underlying(field, lineage)
    if isinstance(node, QueryColumn) and len(node.expressions) + len(node.inputs) == 1:
        return underlying(node.inputs[0] if node.inputs else node.expressions[0], lineage)
    return node


class LiftedRows:
    """The rows that a SELECT reads.

    Raises NotLiftable unless they are those of one table, joined only to the rows that they point at.
    """

    def __init__(self, select: exp.Select, lineage: Lineage, schema: Schema) -> None:
        self.lineage, self.schema = lineage, schema
        self.tests: list[exp.Expr] = []
        """The conditions that are not joins."""
        self._tables: dict[int, Table] = {}
        self._pointers: dict[int, tuple[QueryColumn, Join]] = {}
        self._add(select)
        roots = [table for place, table in self._tables.items() if place not in self._pointers]
        if len(roots) != 1:
            raise NotLiftable
        self.table = roots[0]

    def required(self) -> list[str]:
        """The join columns with empty cells, whose rows an inner join drops."""
        pointers = (field for field, _ in self._pointers.values())
        return [self.text(field) for field in pointers if (c := self.lineage.column(field)) and c.empty]

    def text(self, node: exp.Expr | QueryColumn) -> str:
        """As an assertion's expression."""
        node = underlying(node, self.lineage)
        if isinstance(node, QueryColumn):
            return self._ref(node)
        if isinstance(node, exp.Literal) and node.is_number:
            return digits(node)
        if isinstance(node, exp.Neg):
            return f"-{self._operand(node.this)}"
        if type(node) in OPERATORS:
            return f"{self._operand(node.this)} {OPERATORS[type(node)]} {self._operand(node.expression)}"
        if isinstance(node, exp.DateDiff) and node.text("unit").lower() == "day":
            return f"{self._operand(node.this)} - {self._operand(node.expression)}"
        if part := _date_part(node):
            return f"{part[0]}({self.text(part[1])})"
        raise NotLiftable

    def things(self, keys: list[exp.Expr | QueryColumn]) -> tuple[str, str] | None:
        """If the keys group by the rows of one table: the expression for those rows, and for their names."""
        fields = [each for key in keys if isinstance(each := underlying(key, self.lineage), QueryColumn)]
        for place, table in self._tables.items() if len(fields) == len(keys) else ():
            pointer = self._pointers[place][0] if place in self._pointers else None
            own = [field for field in fields if id(field.owner) == place and field is not pointer]
            key = next((field for field in own if table.key == (field.name,)), None)
            identity = pointer if pointer and (key or pointer in fields) else key
            if identity and all(field in own or field is pointer for field in fields):
                # By the pointer, a row that nothing points at is no group, as in an inner join.
                return self.text(identity), self._path(place, table.label or identity.name)
        return None

    def _operand(self, node: exp.Expr) -> str:
        text = self.text(node)
        return f"({text})" if " " in text else text

    def _add(self, select: exp.Select) -> None:
        joins = select.args.get("joins") or ()
        if any(join.side or join.method or join.kind not in ("", "INNER", "CROSS") for join in joins):
            raise NotLiftable
        for source in sources(select):
            inner, table = inner_select(source), self.lineage.table(source)
            if inner and not aggregates(inner) and not any(map(inner.args.get, _NOT_ROW_BY_ROW)):
                self._add(inner)
            elif table and id(source) not in self._tables and not source.args.get("pivots"):
                self._tables[id(source)] = table
            else:
                raise NotLiftable
        for one, other in equalities(select, self.lineage):
            self._join(underlying(one, self.lineage), underlying(other, self.lineage))
        for test in filters(select):
            if not (isinstance(test, exp.EQ) and type(test.left) is type(test.right) is exp.Column):
                self.tests.append(test)

    def _join(self, one: exp.Expr | QueryColumn, other: exp.Expr | QueryColumn) -> None:
        if isinstance(one, QueryColumn) and isinstance(other, QueryColumn):
            for pointer, target in ((one, other), (other, one)):
                ours, theirs = self.lineage.column(pointer), self.lineage.column(target)
                join = ours and theirs and Join(ours.table, ours.name, theirs.table, theirs.name)
                if join and join in self.schema.joins and id(target.owner) not in self._pointers:
                    self._pointers[id(target.owner)] = pointer, join
                    return
        raise NotLiftable

    def _route(self, place: int) -> Route:
        if place not in self._pointers:
            return ()
        pointer, join = self._pointers[place]
        return (*self._route(id(pointer.owner)), along(join))

    def _ref(self, field: QueryColumn) -> str:
        if id(field.owner) not in self._tables:
            raise NotLiftable
        return self._path(id(field.owner), field.name)

    def _path(self, place: int, column: str) -> str:
        """The column by its table's name alone, if that leads there by the query's own joins."""
        steps, table = self._route(place), self._tables[place].name
        try:
            is_shortest = route(self.schema, self.table.name, table) == steps
        except Unanswerable:
            is_shortest = False
        way = [table] if is_shortest else [self.table.name, *(step.column for step in steps)]
        text = ".".join([*way, column])
        resolve(text, self.schema, self.table.name)
        return text


def _date_part(node: exp.Expr | QueryColumn) -> tuple[str, exp.Expr] | None:
    """The name that an assertion has for the part of a date that it takes, and the date."""
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        unit = node.text("unit").lower()
        return (unit, node.this) if unit in _EXTRACTED else None
    if isinstance(node, exp.TimeToStr):
        return (_FORMATTED[node.text("format")], node.this) if node.text("format") in _FORMATTED else None
    if isinstance(node, exp.Extract):
        unit, of = node.name, node.expression
    elif isinstance(node, exp.Anonymous) and node.name.lower() in ("date_part", "datepart"):
        unit, of = node.expressions[0].name, node.expressions[1]
    elif isinstance(node, exp.Expr) and type(node) in _PART_CALLS:
        unit, of = _PART_CALLS[type(node)], node.this
    else:
        return None
    return (_EXTRACTED[unit.lower()], of) if unit.lower() in _EXTRACTED else None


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
    part = _date_part(node)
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
    """Joins a part of a date to its year: month 3 beside 2024 is 2024-03."""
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
