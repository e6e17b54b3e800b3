"""The first derivation: one query that cannot fan out.

It reads one table. Other tables come in by LEFT JOIN where a row has at most one of theirs, and by EXISTS
where it has many. Groups that lie across a step to many rows are made distinct before they are joined.
"""

from collections.abc import Iterator
from datetime import date, timedelta
from decimal import Decimal
from itertools import count
from typing import Any

from secondsource.graphstore.query.conditions import Predicate
from secondsource.graphstore.query.expressions import (
    Arithmetic,
    DatePart,
    Expression,
    Number,
    Ref,
    Route,
    kind_of,
    refs,
)
from secondsource.graphstore.query.plan import MOST_GROUPS, Branch, Plan, Scope
from secondsource.graphstore.query.results import Result, groups_of, scalar
from secondsource.graphstore.tables.profiling.measuring import SAMPLE
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.store import Store

_AGGREGATES = {
    "count": "COUNT({})",
    "distinct": "COUNT(DISTINCT {})",
    "sum": "SUM({})",
    "average": "AVG({})",
    # The median of decimals would be cut to their own places.
    "median": "MEDIAN(CAST({} AS DOUBLE))",
    "min": "MIN({})",
    "max": "MAX({})",
}
_OF_PARTS = {"count": "SUM", "sum": "SUM", "min": "MIN", "max": "MAX"}
"""What makes a group's figure from those of its parts."""
# Floating-point noise must not tip a computed figure over a threshold.
_SETTLED = "CAST({} AS DECIMAL(38, 9))"
_SMALL_WHOLE = 2**31


def by_query(plan: Plan, store: Store, repeated_by: Route = ()) -> Result:
    """The plan's result, by one query. `repeated_by` makes a lone figure fan out, for a diagnosis."""
    sql = query_for(plan, repeated_by)
    rows = store.rows(sql)
    if not plan.lists:
        return Result(scalar(rows[0][0]), queries=(sql,))
    return Result(
        groups=groups_of(((row[0], row[1], row[2]) for row in rows), plan.folds_case), queries=(sql,)
    )


def query_for(plan: Plan, repeated_by: Route = ()) -> str:
    aliases = (f"t{number}" for number in count())
    if plan.per is None:
        rows = _Rows(plan.scope, aliases)
        if repeated_by:
            rows.filters.append(
                f"{rows.reach(repeated_by)}.{quoted(repeated_by[-1].target_column)} IS NOT NULL"
            )
        return rows.select(_figure(plan, rows))
    groups = _named_groups(plan, aliases)
    if plan.function == "value":
        return f"SELECT item, name, NULL AS figure FROM ({groups}) AS g LIMIT {MOST_GROUPS}"
    tested = _SETTLED.format("figure")
    tests = [_test(tested if kind_of(check.of) == "number" else "figure", check) for check in plan.having]
    kept = f"FROM ({groups}) AS g WHERE {' AND '.join(['figure IS NOT NULL', *tests])}"
    if plan.then:
        return f"SELECT {_AGGREGATES[plan.then].format('figure')} {kept}"
    order = "ASC" if plan.lowest_first else "DESC"
    return f"SELECT item, name, figure {kept} ORDER BY figure {order} LIMIT {MOST_GROUPS}"


def query_for_rows(plan: Plan) -> tuple[tuple[str, ...], str]:
    """Headers, and a query for the rows that go into the figure, with what it looks up for each."""
    rows = _Rows(plan.scope, (f"t{number}" for number in count()))
    outputs = [(column.header, rows.cell(Ref(column))) for column in plan.scope.table.columns]
    tested = [check.of for check in plan.scope.checks]
    used = [ref for each in (*tested, plan.scope.group, plan.measure) if each for ref in refs(each)]
    outputs += [(ref.column.ref, rows.cell(ref)) for ref in dict.fromkeys(used) if ref.route]
    if plan.per is not None:
        group = rows.group(plan.folds_case)
        outputs += [("(group)", group)] if plan.scope.group is None else []
    if plan.measure is not None:
        rows.filters.append(f"{rows.value(plan.measure)} IS NOT NULL")
    columns = ", ".join(f"{cell} AS column_{place}" for place, (_, cell) in enumerate(outputs))
    return tuple(header for header, _ in outputs), rows.select(columns)


def _figure(plan: Plan, rows: "_Rows") -> str:
    if plan.measure is None:
        return "COUNT(*)"
    measure = rows.value(plan.measure)
    if kind_of(plan.measure) == "boolean":
        measure = f"CAST({measure} AS INTEGER)"
    is_integer = isinstance(plan.measure, Ref) and plan.measure.column.sql_type == "INTEGER"
    if plan.function == "median" and is_integer and not plan.by_row:
        return f"MEDIAN({measure})"
    return measure if plan.by_row else _AGGREGATES[plan.function].format(measure)


def _named_groups(plan: Plan, aliases: Iterator[str]) -> str:
    """A query for each group's item, name and figure."""
    rows, things = _Rows(plan.scope, aliases), plan.things
    item = rows.group(plan.folds_case)
    figure = "" if plan.function == "value" else f", {_figure(plan, rows)} AS figure"
    if things and plan.by_row:
        return rows.select(f"{item} AS item, {rows.value(Ref(things.label))} AS name{figure}")
    shown, key = _spelt_once(item, plan.folds_case)
    if plan.folds_case and plan.function in _OF_PARTS and plan.scope.table.rows > SAMPLE:
        # Folding the case of each spelling, and not of each row, takes a third of the time.
        spellings = f"{rows.select(f'{item} AS spelling{figure}')} GROUP BY {item}"
        whole = f"MIN(spelling) AS item, MIN(spelling) AS name, {_OF_PARTS[plan.function]}(figure) AS figure"
        return f"SELECT {whole} FROM ({spellings}) AS s GROUP BY LOWER(spelling)"
    groups = f"{rows.select(f'{shown} AS item, {shown} AS name{figure}')} GROUP BY {key}"
    if things is None or (things.label == things.key and not things.everyone):
        return groups
    owners = _Rows(things.scope, aliases)
    key, label = owners.value(Ref(things.key)), owners.value(Ref(things.label))
    if not things.everyone:
        columns = f"f.item, {label} AS name{figure and ', f.figure'}"
        return f"SELECT {columns} FROM ({groups}) AS f LEFT JOIN {owners.source} ON {key} = f.item"
    owners.joins.append(f"LEFT JOIN ({groups}) AS f ON f.item = {key}")
    owners.filters.append(f"{key} IS NOT NULL")
    figure = "COALESCE(f.figure, 0)" if plan.function in ("count", "distinct", "sum") else "f.figure"
    return owners.select(f"{key} AS item, {label} AS name, {figure} AS figure")


def _spelt_once(item: str, folds_case: bool) -> tuple[str, str]:
    """What to show of a group, and what to group by."""
    return (f"MIN({item})", f"LOWER({item})") if folds_case else (item, item)


class _Rows:
    """The FROM and WHERE of one scope. Asking it for a value adds the lookups that the value needs."""

    def __init__(self, scope: Scope, aliases: Iterator[str]) -> None:
        self.scope, self.aliases = scope, aliases
        self.reached: dict[Route, str] = {(): next(aliases)}
        self.source = f"{quoted(scope.table.name)} AS {self.reached[()]}"
        self.joins: list[str] = []
        self.filters = self._filters(scope)
        if scope.excluded:
            tests = self._filters(scope.excluded)
            sure = not scope.excluded.checks
            self.filters.append(
                ("NOT ({})" if sure else "NOT COALESCE({}, FALSE)").format(" AND ".join(tests))
            )

    def select(self, columns: str) -> str:
        where = f" WHERE {' AND '.join(self.filters)}" if self.filters else ""
        return f"SELECT {columns} FROM {' '.join([self.source, *self.joins])}{where}"

    def group(self, folds_case: bool) -> str:
        if self.scope.group is not None:
            item = self.value(self.scope.group)
            self.filters.append(f"{item} IS NOT NULL")
            return item
        branch = next(branch for branch in self.scope.branches if branch.scope.groups_rows)
        inner, alias = _Rows(branch.scope, self.aliases), next(self.aliases)
        item, owner = inner.group(folds_case), inner.cell(Ref(branch.column))
        shown, key = _spelt_once(item, folds_case)
        pairs = f"{inner.select(f'{owner} AS owner, {shown} AS item')} GROUP BY {owner}, {key}"
        key = self.cell(branch.key)
        self.joins.append(f"JOIN ({pairs}) AS {alias} ON {alias}.owner = {key}")
        return f"{alias}.item"

    def reach(self, steps: Route) -> str:
        """The alias of the table at the end of a route."""
        for depth, step in enumerate(steps):
            if steps[: depth + 1] not in self.reached:
                alias = self.reached[steps[: depth + 1]] = next(self.aliases)
                pointer = f"{self.reached[steps[:depth]]}.{quoted(step.column)}"
                target = f"{quoted(step.target)} AS {alias}"
                self.joins.append(f"LEFT JOIN {target} ON {alias}.{quoted(step.target_column)} = {pointer}")
        return self.reached[steps]

    def cell(self, ref: Ref) -> str:
        return f"{self.reach(ref.route)}.{quoted(ref.column.name)}"

    def value(self, expression: Expression) -> str:
        match expression:
            case Ref(column):
                return (
                    f"NULLIF({self.cell(expression)}, '')" if column.kind == "text" else self.cell(expression)
                )
            case Number(number):
                return literal(number)
            case DatePart():
                return _part(expression, self.value(expression.of))
        left, right = self.value(expression.left), self.value(expression.right)
        if kind_of(expression.left) == "date":
            return f"((EXTRACT(EPOCH FROM {left}) - EXTRACT(EPOCH FROM {right})) / 86400)"
        if expression.operator == "/":
            return f"({left} / NULLIF({right}, 0))"
        if _may_be_narrow(expression.left) and _may_be_narrow(expression.right):
            left = f"CAST({left} AS BIGINT)"
        return f"({left} {expression.operator} {right})"

    def _filters(self, scope: Scope) -> list[str]:
        related = (self._exists(branch) for branch in scope.branches if not branch.scope.groups_rows)
        return [*map(self._check, scope.checks), *related]

    def _check(self, check: Predicate) -> str:
        if isinstance(check.of, Ref) and check.op in ("is", "contains"):
            return _test(self.cell(check.of), check)
        value = self.value(check.of)
        return _test(_SETTLED.format(value) if isinstance(check.of, Arithmetic) else value, check)

    def _exists(self, branch: Branch) -> str:
        inner = _Rows(branch.scope, self.aliases)
        inner.filters.insert(0, f"{inner.cell(Ref(branch.column))} = {self.cell(branch.key)}")
        return f"EXISTS ({inner.select('1')})"


def _may_be_narrow(expression: Expression) -> bool:
    """Whether it may be a 32-bit integer, on two of which arithmetic overflows."""
    if isinstance(expression, Number):
        return expression.value == int(expression.value)
    if not isinstance(expression, Ref) or not expression.column.whole:
        return False
    ends = (expression.column.low, expression.column.high)
    return all(isinstance(end, Decimal) and abs(end) <= _SMALL_WHOLE for end in ends)


def _part(part: DatePart, day: str) -> str:
    if part.name == "day":
        return f"CAST({day} AS DATE)"
    if part.year_starts > 1:
        day = f"({day} + INTERVAL '{13 - part.year_starts}' MONTH)"
    year, quarter, month = (f"EXTRACT({field} FROM {day})" for field in ("YEAR", "QUARTER", "MONTH"))
    return {
        "day_of_month": f"EXTRACT(DAY FROM {day})",
        "weekday": f"EXTRACT(ISODOW FROM {day})",
        "month": f"({year} * 100 + {month})",
        "month_of_year": month,
        "quarter": f"({year} * 10 + {quarter})",
        "quarter_of_year": quarter,
        "year": year,
    }[part.name.replace("fiscal_", "")]


def _test(value: str, check: Predicate) -> str:
    if check.op in ("empty", "not_empty"):
        return f"{value} IS {'NOT ' * (check.op == 'not_empty')}NULL"
    options = [_option(value, check, wanted) for wanted in check.values]
    either = options[0] if len(options) == 1 else f"({' OR '.join(options)})"
    return f"NOT ({either})" if check.op == "is_not" else either


def _option(value: str, check: Predicate, wanted: Any) -> str:
    if isinstance(wanted, bool):
        return f"{value} = {literal(wanted)}"
    if isinstance(wanted, str):
        text = f"LOWER({literal(wanted)})"
        return f"STRPOS(LOWER({value}), {text}) > 0" if check.op == "contains" else f"LOWER({value}) = {text}"
    first, last = wanted
    # A day lasts until the next begins, since the column may hold times.
    by_day = isinstance(last, date) and last < date.max
    end = literal(last + timedelta(days=1) if by_day else last)
    within, past = ("<", ">=") if by_day else ("<=", ">")
    tests = {
        "under": f"{value} < {literal(first)}",
        "at_least": f"{value} >= {literal(first)}",
        "at_most": f"{value} {within} {end}",
        "over": f"{value} {past} {end}",
    }
    if check.op in tests:
        return tests[check.op]
    return (
        f"{value} = {end}"
        if first == last and not by_day
        else f"({tests['at_least']} AND {tests['at_most']})"
    )
