"""Withholds the figures that a doubt about the reading of a table could change."""

from collections.abc import Collection, Iterator

from secondsource.graphstore.query.expressions import Expression, refs
from secondsource.graphstore.query.plan import Plan, Scope
from secondsource.graphstore.query.results import ambiguous
from secondsource.graphstore.tables.schema import Doubt, Schema, Table


def require_sure_plan(plan: Plan, schema: Schema) -> None:
    measured = _columns(plan.measure or plan.per)
    used = (
        measured | _columns(plan.per) | {ref for each in _expressions(plan.scope) for ref in _columns(each)}
    )
    picks_values = plan.function == "value" and bool(plan.scope.checks)
    for table in schema.tables:
        is_summed_up = table.name == plan.scope.table.name and not picks_values
        # A figure that measures none of the table's own columns still takes in each of its rows.
        takes_every_row = plan.measure is None or measured.isdisjoint(each.ref for each in table.columns)
        require_sure(table, used, measured if is_summed_up else (), is_summed_up and takes_every_row)


def require_sure(table: Table, used: Collection[str], summed_up: Collection[str], counts_rows: bool) -> None:
    if doubt := doubt_touching(table, used, summed_up, counts_rows):
        raise ambiguous(f"In {table.title}, {doubt.cause}", doubt.cure)


def doubt_touching(
    table: Table, used: Collection[str], summed_up: Collection[str], counts_rows: bool
) -> Doubt | None:
    """Columns are given by `Column.ref`."""
    for doubt in table.doubts:
        touched = {table.columns[at].ref for at in doubt.columns}
        if (doubt.is_of_rows and counts_rows) or not touched.isdisjoint(
            summed_up if doubt.is_of_rows else used
        ):
            return doubt
    return None


def _columns(expression: Expression | None) -> set[str]:
    """With those by which it is reached."""
    found = set()
    for ref in refs(expression) if expression else ():
        found.add(ref.column.ref)
        for step in ref.route:
            found |= {f"{step.table}.{step.column}", f"{step.target}.{step.target_column}"}
    return found


def _expressions(scope: Scope) -> Iterator[Expression]:
    yield from (check.of for check in scope.checks)
    for branch in scope.branches:
        yield branch.key
        yield from _expressions(branch.scope)
    if scope.excluded:
        yield from _expressions(scope.excluded)
