"""The second derivation: a fold in Python, which follows keys through dictionaries and never joins.

It folds the rows of small tables. Large ones, and any on a server, are first reduced to partial aggregates.
"""

import heapq
import operator
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Collection
from datetime import date, datetime, time, timedelta
from decimal import Context, Decimal
from itertools import accumulate
from typing import Any

from secondsource.graphstore.query.conditions import Predicate
from secondsource.graphstore.query.expressions import (
    Arithmetic,
    DatePart,
    Expression,
    JoinStep,
    Number,
    Ref,
    beyond,
    kind_of,
    refs,
)
from secondsource.graphstore.query.partials import Getter, Row, TableScan, is_local, turns_on_one_column
from secondsource.graphstore.query.plan import MOST_GROUPS, Branch, GroupedRows, Plan, Scope
from secondsource.graphstore.query.results import Result, groups_of, scalar
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.schemas.errors import Unanswerable

Tally = list[tuple[Any, int]]
"""Values, each with the number of times that it counts."""
_WIDE = Context(prec=60)
_NINE_PLACES = Decimal("1e-9")

SMALL_TABLE = 20_000
_MOST_PARTIALS = 1_000_000
_MOST_SCANNED = 100_000_000
"""Rows. In a larger table, what a condition lets the store skip is worth more than a scan that is shared."""
_UNGROUPED = object()
"""The one group of a figure that has none."""
_OPERATORS: dict[str, Callable[[Any, Any], Any]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": lambda left, right: Decimal(left) / right if right else None,
}


def _passes(check: Predicate, value: Any, computed: bool) -> bool:
    """A computed number is tested to nine places."""
    if value is None or check.op in ("empty", "not_empty"):
        return (value is None) == (check.op == "empty")
    if isinstance(value, datetime):
        value = value.date()
    elif computed and isinstance(value, Decimal):
        value = value.quantize(_NINE_PLACES, context=_WIDE)
    return any(_matches(check.op, value, wanted) for wanted in check.values) != (check.op == "is_not")


def _matches(op: str, value: Any, wanted: Any) -> bool:
    if isinstance(wanted, str):
        return wanted.lower() in value.lower() if op == "contains" else bool(wanted.lower() == value.lower())
    first, last = wanted if isinstance(wanted, tuple) else (wanted, wanted)
    early, late = bool(value < first), bool(value > last)
    ordered = {"under": early, "at_least": not early, "over": late, "at_most": not late}
    return ordered.get(op, not (early or late))


def _part_of(part: DatePart, day: date) -> date | int:
    if part.name == "day":
        return date(day.year, day.month, day.day)
    year, month = divmod(12 * day.year + day.month - 1 + (13 - part.year_starts) % 12, 12)
    return {
        "day_of_month": day.day,
        "weekday": day.isoweekday(),
        "month": 100 * year + month + 1,
        "month_of_year": month + 1,
        "quarter": 10 * year + month // 3 + 1,
        "quarter_of_year": month // 3 + 1,
        "year": year,
    }[part.name.replace("fiscal_", "")]


def _finish(function: str, tally: Tally) -> Any:
    """The aggregate's value. None if there is nothing to sum, average or pick from."""
    filled = [entry for entry in tally if entry[0] is not None]
    if function == "count":
        return sum(times for _, times in filled)
    if function == "distinct":
        return len({value for value, _ in filled})
    if not filled:
        return None
    if function in ("min", "max"):
        return (min if function == "min" else max)(filled)[0]
    if function == "median":
        filled.sort()
        ends = list(accumulate(times for _, times in filled))
        lower, upper = (
            filled[bisect_right(ends, place)][0] for place in ((ends[-1] - 1) // 2, ends[-1] // 2)
        )
        return Decimal(lower + upper) / 2
    total = sum(value * times for value, times in filled)
    return total if function == "sum" else Decimal(total) / sum(times for _, times in filled)


class TooManyPartials(Exception):
    """The tables do not reduce to what Python can hold."""


class Fold:
    def __init__(self, store: Store, small_table: int = SMALL_TABLE) -> None:
        self.store = store
        self.small_table = -1 if "://" in store.name else small_table
        self._kept: dict[str, Rows] = {}
        self._subtotals: list[TableScan] = []
        self._results: dict[Plan, Result] = {}

    def result(self, plan: Plan) -> Result:
        if plan not in self._results:
            try:
                self._results[plan] = _Folding(self, plan).result()
            except ArithmeticError:
                raise Unanswerable("The tables give a result that is not a finite number.") from None
        return self._results[plan]

    def reduces(self, plan: Plan | None) -> bool:
        """The store does part of the work."""
        return plan is not None and self.reading(plan.scope.table.name).reduces

    def reading(self, table: str) -> TableScan:
        return TableScan(table, self.store.schema.by_name[table].rows > self.small_table)

    def shares_scans(self, plan: Plan) -> bool:
        """Whether to fold the plan from a column's subtotals, which serve each claim about that column."""
        is_local_and_large = 0 <= self.small_table < plan.scope.table.rows <= _MOST_SCANNED
        adds_up = plan.function in ("count", "sum", "average", "min", "max") and not plan.by_row
        is_own = plan.measure is None or is_local(plan.measure)
        return (
            is_local_and_large and adds_up and is_own and turns_on_one_column(plan.scope, self.store.schema)
        )

    def shared(self, reading: TableScan) -> TableScan:
        """An earlier scan that has the same subtotals, or else this one."""
        earlier = next((scan for scan in self._subtotals if scan.covers(reading)), None)
        if earlier is None:
            self._subtotals.append(reading)
        return earlier or reading

    def rows(self, sql: str) -> Rows:
        if sql in self._kept:
            return self._kept[sql]
        is_limited = sql.endswith(f" LIMIT {MOST_GROUPS}")
        rows = self.store.rows(sql if is_limited else f"{sql} LIMIT {_MOST_PARTIALS}")
        if len(rows) >= _MOST_PARTIALS:
            raise TooManyPartials
        if len(rows) <= SMALL_TABLE:
            self._kept[sql] = rows
        return rows


class _Folding:
    def __init__(self, fold: Fold, plan: Plan) -> None:
        self.fold, self.plan = fold, plan
        self.queries: list[str] = []

    def result(self) -> Result:
        plan = self.plan
        reading = self.fold.reading(plan.scope.table.name)
        reading.is_by_cell = self.fold.shares_scans(plan)
        scope = reading.narrow(plan.scope)
        settled = reading.reduces and not (scope.checks or scope.branches or scope.excluded)
        if settled and plan.measure and is_local(plan.measure):
            if plan.function == "distinct" and plan.per is None:
                return self._done(self._distinct(reading, plan.measure))
            ranks_rows = plan.by_row and plan.lists and not plan.having and kind_of(plan.measure) != "boolean"
            if ranks_rows and plan.things and (best := self._best_rows(plan.measure, plan.things)):
                return self._listed(best)
        tallies = self._tallies(reading, scope)
        if plan.per is None:
            return self._done(_finish(plan.function, tallies.get(_UNGROUPED, [])))
        groups = self._groups(tallies)
        if plan.then:
            return self._done(_finish(plan.then, [(figure, 1) for _, _, figure in groups]))
        return self._listed(groups)

    def _done(self, value: Any) -> Result:
        return Result(scalar(value), queries=tuple(self.queries))

    def _listed(self, groups: list[tuple[Any, Any, Any]]) -> Result:
        if self.plan.function != "value":
            best = heapq.nsmallest if self.plan.lowest_first else heapq.nlargest
            groups = best(MOST_GROUPS, groups, key=operator.itemgetter(2))
        return Result(
            groups=groups_of(groups[:MOST_GROUPS], self.plan.folds_case), queries=tuple(self.queries)
        )

    def _rows(self, reading: TableScan, around: str = "{}") -> Rows:
        sql = around.format(reading.sql())
        if sql not in self.queries:
            self.queries.append(sql)
        return self.fold.rows(sql)

    def _distinct(self, reading: TableScan, measure: Expression) -> int:
        """Values that occur once and those that recur are counted apart, and never leave the store."""
        reading.partial("COUNT", measure)
        reading.key(measure)
        around = "SELECT LEAST(uses, 2), COUNT(*) FROM ({}) AS seen(uses, item) GROUP BY LEAST(uses, 2)"
        return sum(values for uses, values in self._rows(reading, around) if uses)

    def _best_rows(self, measure: Expression, things: GroupedRows) -> list[tuple[Any, Any, Any]] | None:
        """Counts rows by value to find where the leaders end, then fetches those. None if nearly all lead."""
        counted, rows = (self.fold.reading(self.plan.scope.table.name) for _ in range(2))
        counted.narrow(self.plan.scope)
        rows.narrow(self.plan.scope)
        value, times = self._getter(measure, counted), counted.partial("COUNT")
        counted.leading(measure, self.plan.lowest_first)
        values = self._rows(counted)
        if sum(map(times, values)) < MOST_GROUPS:
            return None
        key, label, figure = (self._getter(of, rows) for of in (Ref(things.key), Ref(things.label), measure))
        last = value(values[-1])
        if not isinstance(last, date):
            # The bound is loose, because a float may not survive being written out.
            last = Decimal(last) + (abs(Decimal(last)) + 1) / (1000 if self.plan.lowest_first else -1000)
        rows.leading(measure, self.plan.lowest_first, round(last, 6) if isinstance(last, Decimal) else last)
        return [(key(row), label(row), figure(row)) for row in self._rows(rows)]

    def _tallies(self, reading: TableScan, scope: Scope) -> dict[Any, Tally]:
        groups_for, entry_for = self._sorter(scope, reading), self._entry(reading)
        is_by_day = isinstance(scope.group, DatePart) and scope.group.name == "day" and is_local(scope.group)
        if reading.reduces and (
            not reading.keys or is_by_day or (scope.group and reading.holds(scope.group))
        ):
            read = [check.of for check in self.plan.scope.checks]
            reading.slice(scope.table, [*read, *filter(None, [self.plan.measure])])
        tallies: dict[Any, Tally] = defaultdict(list)
        for row in self._subtotals(reading) if reading.is_by_cell else self._rows(reading):
            if groups := groups_for(row):
                entry = entry_for(row)
                for group in groups:
                    tallies[group].append(entry)
        return tallies

    def _subtotals(self, reading: TableScan) -> Rows:
        # Counts cost next to nothing here, and save a scan to the claim that needs them.
        reading.partial("COUNT")
        reading.partial("COUNT", self.plan.measure)
        scan = self.fold.shared(reading)
        places = [scan.columns.index(column) for column in reading.columns]
        return [tuple(row[at] for at in places) for row in self._rows(scan)]

    def _entry(self, reading: TableScan) -> Getter:
        """Gives a row's value, and the number of times that it counts."""
        measure, function = self.plan.measure, self.plan.function
        if not reading.reduces:
            value = self._getter(measure, reading) if measure else lambda row: 1
            return lambda row: (value(row), 1)
        if measure is None or (function == "count" and is_local(measure)):
            rows = reading.partial("COUNT", measure)
            return lambda row: (1, rows(row))
        if function in ("distinct", "median") or not is_local(measure):
            value, rows = self._getter(measure, reading), reading.partial("COUNT")
            return lambda row: (value(row), rows(row))
        partial = reading.partial("SUM" if function == "average" else function.upper(), measure)
        if function != "average":
            return lambda row: (_exact(partial(row)), 1)
        rows = reading.partial("COUNT", measure)
        return lambda row: (Decimal(_exact(partial(row))) / rows(row) if rows(row) else None, rows(row))

    def _groups(self, tallies: dict[Any, Tally]) -> list[tuple[Any, Any, Any]]:
        plan, things = self.plan, self.plan.things
        names: dict[Any, Any] = {}
        if plan.folds_case:
            merged: dict[Any, Tally] = defaultdict(list)
            for spelling in sorted(tallies):
                merged[spelling.lower()] += tallies[spelling]
                names.setdefault(spelling.lower(), spelling)
            tallies = merged
        elif things and (things.everyone or (plan.lists and things.label != things.key)):
            names = self._names(things)
        if plan.function == "value":
            return [(key, names.get(key), None) for key in tallies]
        everyone = things is not None and things.everyone
        nothing = 0 if everyone and plan.function == "sum" else None
        groups = []
        for key in names if everyone else tallies:
            figure = _finish(plan.function, tallies.get(key, []))
            figure = nothing if figure is None else figure
            if figure is not None and all(_passes(check, figure, computed=True) for check in plan.having):
                groups.append((key, names.get(key), figure))
        return groups

    def _names(self, things: GroupedRows) -> dict[Any, Any]:
        reading = self.fold.reading(things.scope.table.name)
        kept = self._sorter(reading.narrow(things.scope), reading)
        key = self._getter(Ref(things.key), reading)
        label = reading.key(Ref(things.label)) if self.plan.lists else key
        names = {key(row): label(row) for row in self._rows(reading) if kept(row)}
        names.pop(None, None)
        return names

    def _sorter(self, scope: Scope, reading: TableScan) -> Callable[[Row], Collection[Any]]:
        """Gives the groups that a row is in, which are none if it is outside the scope."""
        checks = [self._checker(check, reading) for check in scope.checks]
        groups = self._own_group(scope.group, reading)
        for branch in scope.branches:
            if branch.scope.groups_rows:
                groups = self._related(branch, reading)
            else:
                checks.append(self._related(branch, reading))
        if scope.excluded:
            excluded = self._sorter(scope.excluded, reading)
            checks.append(lambda row: not excluded(row))
        if not checks:
            return groups
        return lambda row: groups(row) if all(check(row) for check in checks) else ()

    def _own_group(self, group: Expression | None, reading: TableScan) -> Getter:
        if group is None:
            return lambda row: (_UNGROUPED,)
        item = self._getter(group, reading)
        return lambda row: () if (found := item(row)) is None else (found,)

    def _checker(self, check: Predicate, reading: TableScan) -> Getter:
        value, computed = self._getter(check.of, reading), isinstance(check.of, Arithmetic)
        return lambda row: _passes(check, value(row), computed)

    def _related(self, branch: Branch, reading: TableScan) -> Getter:
        theirs = self.fold.reading(branch.scope.table.name)
        groups_for = self._sorter(theirs.narrow(branch.scope), theirs)
        owner, key = self._getter(Ref(branch.column), theirs), self._getter(branch.key, reading)
        found: dict[Any, dict[Any, Any]] = defaultdict(dict)
        for row in self._rows(theirs):
            for group in groups_for(row):
                folded = group.lower() if self.plan.folds_case and isinstance(group, str) else group
                found[owner(row)][folded] = group
        found.pop(None, None)
        return lambda row: found[key(row)].values() if key(row) in found else ()

    def _getter(self, expression: Expression, reading: TableScan) -> Getter:
        if isinstance(expression, Number):
            return lambda row: expression.value
        first = next((ref.route[:1] for ref in refs(expression)), None)
        if first is not None and reading.holds(expression):
            cell = reading.key(expression)
            return lambda row: _exact(cell(row))
        if first and (there := beyond(expression, first)):
            return self._lookup(first[0], there, reading)
        if isinstance(expression, DatePart):
            day = self._getter(expression.of, reading)
            return lambda row: None if (found := day(row)) is None else _part_of(expression, found)
        assert isinstance(expression, Arithmetic)
        left, right = self._getter(expression.left, reading), self._getter(expression.right, reading)
        combine = _days_between if kind_of(expression.left) == "date" else _OPERATORS[expression.operator]
        return lambda row: None if (a := left(row)) is None or (b := right(row)) is None else combine(a, b)

    def _lookup(self, step: JoinStep, there: Expression, reading: TableScan) -> Getter:
        columns, theirs = self.fold.store.schema.columns, self.fold.reading(step.target)
        key = self._getter(Ref(columns[f"{step.target}.{step.target_column}"]), theirs)
        value = self._getter(there, theirs)
        values = {key(row): value(row) for row in self._rows(theirs)}
        values.pop(None, None)
        pointer = self._getter(Ref(columns[f"{step.table}.{step.column}"]), reading)
        return lambda row: values.get(pointer(row))


def _exact(cell: Any) -> Any:
    if type(cell) is float:
        return Decimal(repr(cell))
    return None if cell == "" else cell


def _days_between(later: date, earlier: date) -> Decimal:
    end, start = (
        moment.replace(tzinfo=None) if isinstance(moment, datetime) else datetime.combine(moment, time())
        for moment in (later, earlier)
    )
    return Decimal((end - start) // timedelta(microseconds=1)) / 86_400_000_000
