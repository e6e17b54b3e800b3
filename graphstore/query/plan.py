"""A figure resolved against a schema. It is all that the two derivations have in common."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from secondsource.graphstore.query.conditions import Predicate, check_of
from secondsource.graphstore.query.expressions import (
    DatePart,
    Expression,
    JoinStep,
    Ref,
    Route,
    beyond,
    kind_of,
    refs,
    rerouted,
    resolve,
    unit_of,
)
from secondsource.graphstore.tables.schema import Column, ColumnKind, Schema, Table
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Condition, Figure, Function, Summary

MOST_GROUPS = 500
"""A longer list of groups or values is cut off here, best first."""


@dataclass(frozen=True)
class Scope:
    """The rows of a table that pass every check, have a row in every branch, and are not excluded."""

    table: Table
    checks: tuple[Predicate, ...] = ()
    branches: tuple["Branch", ...] = ()
    group: Expression | None = None
    excluded: "Scope | None" = None

    @property
    def groups_rows(self) -> bool:
        return self.group is not None or any(branch.scope.groups_rows for branch in self.branches)


@dataclass(frozen=True)
class Branch:
    """The many rows of `scope` whose `column` equals our `key`."""

    key: Ref
    column: Column
    scope: Scope


@dataclass(frozen=True)
class GroupedRows:
    """The rows that groups stand for."""

    key: Column
    label: Column
    scope: Scope
    everyone: bool
    """Each row of the scope is a group, even if nothing falls in it."""


@dataclass(frozen=True)
class Plan:
    function: Function
    scope: Scope
    measure: Expression | None
    per: Expression | None
    """As seen from the figure's table. Values are found as groups without figures."""
    things: GroupedRows | None
    by_row: bool
    """Each row is a group, and its measure is the group's figure."""
    having: tuple[Predicate, ...]
    then: Summary
    lowest_first: bool
    kind: ColumnKind
    unit: str

    @property
    def lists(self) -> bool:
        return self.per is not None and not self.then

    @property
    def counts(self) -> bool:
        return self.then == "count" or (self.function in ("count", "distinct") and self.then != "average")

    @property
    def folds_case(self) -> bool:
        """Keys are told apart by case. Other text is not."""
        return self.per is not None and self.things is None and kind_of(self.per) == "text"


def plan_of(figure: Figure, schema: Schema, lowest_first: bool = False) -> Plan:
    """Raises Unanswerable if the figure does not fit the schema."""
    return _Planner(figure, schema).plan(lowest_first)


def _through_last_many(steps: Route) -> Route:
    return steps[: max((place for place, step in enumerate(steps, 1) if step.to_many), default=0)]


def _through_first_many(expression: Expression) -> Route:
    steps = next(refs(expression)).route
    return steps[: next((place for place, step in enumerate(steps, 1) if step.to_many), 0)]


class _Planner:
    def __init__(self, figure: Figure, schema: Schema) -> None:
        if figure.table not in schema.by_name:
            raise Unanswerable(f'There is no table "{figure.table}".')
        self.figure, self.schema, self.table = figure, schema, schema.by_name[figure.table]

    def plan(self, lowest_first: bool) -> Plan:
        figure, function = self.figure, self.figure.function
        measure = self._measure()
        per = self._by_day(self._expression(figure.per)) if figure.per else None
        if per is None and (figure.having or figure.then):
            raise Unanswerable("Only groups can be filtered or summarised, and the figure has none.")
        own_key = isinstance(per, Ref) and not per.route and self.table.key == (per.column.name,)
        if function == "value" and per is not None:
            if not own_key:
                raise Unanswerable("A group's figure must be a count, a sum, an average or an extreme.")
            function = "max"
        kind, unit = self._result(function, measure)
        having = tuple(self._having(condition, kind, unit) for condition in figure.having)
        if figure.then == "count":
            kind, unit = "number", ""
        elif kind != "number" and figure.then in ("sum", "average", "median"):
            raise Unanswerable(f"Dates have no {figure.then}.")
        if function == "value":
            per, measure = measure, None
        where, without = self._checks(figure.where), self._checks(figure.without)
        things = self._things(per, where, without, everyone=function != "value")
        scope = self._scope(self.table, where, self._shortened(per) if things else per, without)
        by_row = own_key and function not in ("count", "distinct")
        return Plan(
            function, scope, measure, per, things, by_row, having, figure.then, lowest_first, kind, unit
        )

    def _measure(self) -> Expression | None:
        if not self.figure.of:
            if self.figure.function != "count":
                raise Unanswerable(f"A {self.figure.function} needs a column.")
            return None
        measure = self._expression(self.figure.of)
        if many := _through_first_many(measure):
            raise Unanswerable(
                f"A row of {self.table.name} has many {many[-1].target}, so no one {self.figure.of}."
            )
        return self._by_day(measure)

    def _result(self, function: Function, measure: Expression | None) -> tuple[ColumnKind, str]:
        if measure is None or function in ("count", "distinct"):
            return "number", ""
        kind = kind_of(measure)
        if kind == "boolean" and function in ("sum", "average"):
            return "number", ""
        if kind != "number" and function != "value" and (kind != "date" or function not in ("min", "max")):
            raise Unanswerable(f"{self.figure.of} holds {kind} values, which have no {function}.")
        return kind, unit_of(measure)

    def _by_day(self, expression: Expression) -> Expression:
        is_moment = isinstance(expression, Ref) and expression.column.kind == "date"
        return DatePart("day", expression) if is_moment else expression

    def _expression(self, text: str) -> Expression:
        """Every column of it is reached by the same steps to many rows."""
        expression = resolve(text, self.schema, self.table.name)
        deepest = max((_through_last_many(ref.route) for ref in refs(expression)), key=len)

        def from_deepest(steps: Route) -> Route:
            shared = _through_last_many(steps)
            down = deepest[len(shared) :]
            if deepest[: len(shared)] != shared or not all(step.to_many for step in down):
                raise Unanswerable(f'"{text}" mixes rows that do not pair off.')
            back = (JoinStep(step.target, step.target_column, step.table, step.column) for step in down[::-1])
            return (*deepest, *back, *steps[len(shared) :])

        return rerouted(expression, from_deepest)

    def _checks(self, conditions: Sequence[Condition]) -> list[Predicate]:
        return [check_of(condition, self._expression(condition.of)) for condition in conditions]

    def _having(self, condition: Condition, kind: ColumnKind, unit: str) -> Predicate:
        if condition.of:
            raise Unanswerable("Groups can be tested only on their own figure.")
        return check_of(condition, Ref(Column("", "figure", "figure", kind, unit)))

    def _scope(
        self,
        table: Table,
        checks: Sequence[Predicate],
        group: Expression | None,
        without: Sequence[Predicate] = (),
    ) -> Scope:
        starts = [_through_first_many(check.of) for check in checks]
        group_start = _through_first_many(group) if group else ()
        branches = []
        for start in filter(None, dict.fromkeys([*starts, group_start])):
            step, columns = start[-1], self.schema.columns
            inner = self._scope(
                self.schema.by_name[step.target], _seen_from(start, checks), group and beyond(group, start)
            )
            key = Ref(columns[f"{step.table}.{step.column}"], start[:-1])
            branches.append(Branch(key, columns[f"{step.target}.{step.target_column}"], inner))
        return Scope(
            table,
            tuple(check for check, start in zip(checks, starts, strict=True) if not start),
            tuple(branches),
            None if group_start else group,
            self._scope(table, without, None) if without else None,
        )

    def _things(
        self, per: Expression | None, where: Sequence[Predicate], without: Sequence[Predicate], everyone: bool
    ) -> GroupedRows | None:
        if not isinstance(per, Ref):
            return None
        key, table = per.column, self.schema.by_name[per.column.table]
        if table.key != (key.name,):
            joins = [join for join in self.schema.joins if (join.table, join.column) == (key.table, key.name)]
            if len(joins) != 1:
                return None
            table, everyone = self.schema.by_name[joins[0].target], False
            key = self.schema.columns[f"{table.name}.{joins[0].target_column}"]
        if key.kind == "date":
            return None
        label = self.schema.columns.get(f"{table.name}.{table.label}", key)
        if not everyone or not per.route:
            return GroupedRows(key, label, Scope(table), False)
        pointer = self._shortened(per)
        on_key = [replace(check, of=per) if check.of == pointer else check for check in where]
        excluded = _seen_from(per.route, without)
        scope = self._scope(
            table, _seen_from(per.route, on_key), None, excluded if len(excluded) == len(without) else ()
        )
        return GroupedRows(key, label, scope, True)

    def _shortened(self, key: Expression | None) -> Expression | None:
        """A key as the column that points at it, which saves a join."""
        if not isinstance(key, Ref) or not key.route or self.figure.function == "value":
            return key
        last = key.route[-1]
        points = any((join.table, join.column) == (last.table, last.column) for join in self.schema.joins)
        is_key = self.schema.by_name[last.target].key == (key.column.name,)
        if last.to_many or not points or not is_key or last.target_column != key.column.name:
            return key
        return Ref(self.schema.columns[f"{last.table}.{last.column}"], key.route[:-1])


def _seen_from(start: Route, checks: Sequence[Predicate]) -> list[Predicate]:
    return [replace(check, of=seen) for check in checks if (seen := beyond(check.of, start))]
