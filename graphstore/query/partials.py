"""What the fold reads of one table: its plain rows, or partial aggregates that the store reduces them to.

No query here has a join. Conditions on other tables narrow a table by sets of keys.
"""

from collections.abc import Callable
from dataclasses import replace
from datetime import date
from decimal import Decimal
from math import inf, prod
from operator import itemgetter
from typing import Any

from secondsource.graphstore.query.conditions import Predicate
from secondsource.graphstore.query.expressions import (
    Arithmetic,
    DatePart,
    Expression,
    Number,
    Ref,
    Route,
    beyond,
    kind_of,
    refs,
)
from secondsource.graphstore.query.plan import MOST_GROUPS, Branch, Scope
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.schema import Column, Schema, Table

Row = tuple[Any, ...]
Getter = Callable[[Row], Any]
_FEW_SLICES, _MOST_SLICES = 4, 400
_MOST_SUBTOTALS = 5000


class TableScan:
    """One query on one table, built up as the fold asks for values."""

    def __init__(self, table: str, reduces: bool) -> None:
        self.table, self.reduces = table, reduces
        self.columns: list[str] = []
        self.keys: list[str] = []
        self.filters: list[str] = []
        self.order = ""
        self.is_by_cell = False
        """It gives subtotals for each value of a column, and the fold works out the rest from those."""

    def holds(self, expression: Expression) -> bool:
        """The store can be asked for it as it is."""
        return is_local(expression) and (
            (self.reduces and not self.is_by_cell) or isinstance(expression, Ref)
        )

    def covers(self, other: "TableScan") -> bool:
        """Whether its rows are the other's, with any more columns."""
        mine, theirs = ((scan.table, scan.filters, scan.keys, scan.order) for scan in (self, other))
        return mine == theirs and set(other.columns) <= set(self.columns)

    def key(self, expression: Expression) -> Getter:
        sql = _value(expression)
        if sql not in self.keys:
            self.keys.append(sql)
        return self._column(sql)

    def partial(self, aggregate: str, of: Expression | None = None) -> Getter:
        if of is None:
            return self._column(f"{aggregate}(*)")
        value = _filled(of)
        if kind_of(of) == "boolean":
            value = f"CASE WHEN {value} THEN 1 WHEN NOT {value} THEN 0 END"
        return self._column(f"{aggregate}({value})")

    def slice(self, table: Table, read: list[Expression]) -> None:
        """Splits the aggregates by one more key, so that the store never computes the figure itself."""
        used = {ref.column.ref for expression in read for ref in refs(expression)}
        others = [
            c for c in table.columns if c.distinct > 1 and not c.derived and quoted(c.name) not in self.keys
        ]
        sizes = {quoted(column.name): column.distinct for column in table.columns}
        groups = prod(sizes.get(key) or _MOST_SLICES for key in self.keys)
        if few := [c for c in others if c.distinct <= max(_FEW_SLICES, _MOST_SLICES // groups)]:
            # Empty cells make grouping slow.
            self.key(Ref(min(few, key=lambda c: (c.ref not in used, c.empty > 0, c.distinct))))
        elif whole := next((column for column in others if column.whole and column.kind == "number"), None):
            self.keys.append(f"{quoted(whole.name)} % 2")

    def leading(self, expression: Expression, lowest_first: bool, bound: Any = None) -> None:
        """Keeps the leading values; or, given the worst value that matters, the leading rows as they are."""
        value = _value(expression)
        self.filters.append(f"{value} IS NOT NULL")
        if bound is not None:
            self.filters.append(f"{value} {'<=' if lowest_first else '>='} {literal(bound)}")
            self.keys.clear()
        self.order = f" ORDER BY {value} {'ASC' if lowest_first else 'DESC'} LIMIT {MOST_GROUPS}"

    def narrow(self, scope: Scope) -> Scope:
        """Hands the store the conditions that it can apply, and returns the rest."""
        if not self.reduces or self.is_by_cell:
            return scope
        checks = {check: _check(check) for check in scope.checks}
        branches = {branch: _branch(branch) for branch in scope.branches}
        excluded = _scope(scope.excluded) if scope.excluded else None
        self.filters += filter(None, [*checks.values(), *branches.values(), excluded and _unless(excluded)])
        return replace(
            scope,
            checks=tuple(check for check, sql in checks.items() if not sql),
            branches=tuple(branch for branch, sql in branches.items() if not sql),
            excluded=None if excluded else scope.excluded,
        )

    def sql(self) -> str:
        where = f" WHERE {' AND '.join(self.filters)}" if self.filters else ""
        grouped = f" GROUP BY {', '.join(self.keys)}" if self.reduces and self.keys else ""
        return f"SELECT {', '.join(self.columns) or 1} FROM {quoted(self.table)}{where}{grouped}{self.order}"

    def _column(self, sql: str) -> Getter:
        if sql not in self.columns:
            self.columns.append(sql)
        return itemgetter(self.columns.index(sql))


def is_local(expression: Expression) -> bool:
    return not any(ref.route for ref in refs(expression))


def turns_on_one_column(scope: Scope, schema: Schema) -> bool:
    """Whether one column of few values tells which rows count, and in which group."""
    asked = [*(check.of for check in scope.checks), *filter(None, [scope.group])]
    used = [ref for expression in asked for ref in refs(expression)]
    own = {f"{ref.route[0].table}.{ref.route[0].column}" if ref.route else ref.column.ref for ref in used}
    if scope.branches or scope.excluded or len(own) > 1:
        return False
    sizes = [most_values(schema.columns[each]) for each in own]
    sizes += [schema.by_name[step.target].rows for ref in used for step in ref.route]
    return all(size <= _MOST_SUBTOTALS for size in sizes)


def most_values(column: Column) -> float:
    """How many values it can hold, by its range or its list. `Column.distinct` may be an estimate."""
    if isinstance(column.low, date) and isinstance(column.high, date):
        return (column.high - column.low).days + 1 if column.sql_type == "DATE" else inf
    if isinstance(column.low, Decimal) and isinstance(column.high, Decimal):
        return float(column.high - column.low + 1) if column.whole else inf
    return len(column.values) or inf


def _unless(test: str) -> str:
    return f"CASE WHEN {test} THEN FALSE ELSE TRUE END"


def _by_keys(steps: Route, test: str) -> str:
    for step in reversed(steps):
        keys = f"SELECT {quoted(step.target_column)} FROM {quoted(step.target)} WHERE {test}"
        test = f"{quoted(step.column)} IN ({keys})"
    return test


def _scope(scope: Scope) -> str | None:
    tests = [*map(_check, scope.checks), *map(_branch, scope.branches)]
    return None if None in tests or scope.groups_rows else " AND ".join(filter(None, tests))


def _branch(branch: Branch) -> str | None:
    inner = _scope(branch.scope)
    if not inner:
        return None
    owners = f"SELECT {quoted(branch.column.name)} FROM {quoted(branch.column.table)} WHERE {inner}"
    return _by_keys(branch.key.route, f"{quoted(branch.key.column.name)} IN ({owners})")


def _check(check: Predicate) -> str | None:
    """None if its columns are in different tables."""
    steps = next(refs(check.of)).route
    there = beyond(check.of, steps)
    if there is None or not is_local(there):
        return None
    if check.op in ("empty", "not_empty"):
        filled = _by_keys(steps, f"{_filled(there)} IS NOT NULL")
        return _unless(filled) if check.op == "empty" else filled
    return _by_keys(steps, _comparison(there, check))


def _comparison(of: Expression, check: Predicate) -> str:
    kind, value = kind_of(of), _value(of)
    if check.op == "is_not":
        return f"({_filled(of)} IS NOT NULL AND NOT {_comparison(of, replace(check, op='is'))})"
    if kind == "boolean":
        return f"({value} IN ({', '.join(map(literal, check.values))}))"
    if kind == "text":
        texts = [f"LOWER({literal(text)})" for text in check.values]
        if check.op == "is":
            return f"(LOWER({value}) IN ({', '.join(texts)}))"
        holds = (f"REPLACE(LOWER({value}), {text}, '') <> LOWER({value})" for text in texts)
        return f"({' OR '.join(holds)})"
    if kind == "date" or isinstance(of, Arithmetic):
        value = f"CAST({value} AS {'DATE' if kind == 'date' else 'DECIMAL(38, 9)'})"
    form = {
        "is": "{0} BETWEEN {1} AND {2}",
        "under": "{1} > {0}",
        "at_least": "{1} <= {0}",
        "over": "{2} < {0}",
        "at_most": "{2} >= {0}",
    }[check.op]
    return "(" + " OR ".join(form.format(value, *map(literal, span)) for span in check.values) + ")"


def _filled(expression: Expression) -> str:
    value = _value(expression)
    return f"CASE WHEN {value} <> '' THEN {value} END" if kind_of(expression) == "text" else value


def _value(expression: Expression) -> str:
    match expression:
        case Ref(column):
            return quoted(column.name)
        case Number(number):
            return literal(number)
        case DatePart():
            return _part(expression)
    left, right = _value(expression.left), _value(expression.right)
    if kind_of(expression.left) == "date":
        return f"(EXTRACT(EPOCH FROM CAST({left} AS TIMESTAMP) - CAST({right} AS TIMESTAMP)) / 86400)"
    if expression.operator == "/":
        return f"CASE WHEN {right} <> 0 THEN {left} / {right} END"
    # Adding a wide zero keeps 32-bit integers from overflowing.
    narrow = all(
        not isinstance(side, Ref) or side.column.whole for side in (expression.left, expression.right)
    )
    if narrow:
        left = f"({left} + CAST(0 AS BIGINT))"
    return f"({left} {expression.operator} {right})"


def _part(part: DatePart) -> str:
    day = _value(part.of)
    if part.name == "day":
        return f"CAST({day} AS DATE)"
    if part.name in ("weekday", "day_of_month"):
        return f"EXTRACT({'ISODOW' if part.name == 'weekday' else 'DAY'} FROM {day})"
    year, month = f"EXTRACT(YEAR FROM {day})", f"EXTRACT(MONTH FROM {day})"
    if part.year_starts > 1:
        year = f"({year} + CASE WHEN {month} >= {part.year_starts} THEN 1 ELSE 0 END)"
        month = f"(({month} + {12 - part.year_starts}) % 12 + 1)"
    quarter = f"CAST(CEIL({month} / 3) AS INTEGER)"
    return {
        "month": f"({month} + 100 * {year})",
        "month_of_year": month,
        "quarter": f"({quarter} + 10 * {year})",
        "quarter_of_year": quarter,
        "year": year,
    }[part.name.replace("fiscal_", "")]
