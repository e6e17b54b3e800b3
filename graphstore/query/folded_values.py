"""An assertion's results as the values that a query which asks the same would give."""

from datetime import date

from secondsource.graphstore.query.expressions import Part
from secondsource.graphstore.query.judging import Judge
from secondsource.graphstore.query.periods import year_and_place
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.query.results import Group, Scalar
from secondsource.schemas.table_assertion import Ask


def plain_values(judge: Judge) -> list[Scalar]:
    """Empty if there are none, or too many to list. Raises Unanswerable as the judge does."""
    assertion, plan, result = judge.assertion, judge.plan, judge.result
    if assertion.ask in (Ask.SHARE, Ask.CHANGE):
        figure, baseline = judge.numbers()
        if assertion.ask is Ask.CHANGE and assertion.unit != "%":
            return [figure - baseline]
        part = figure if assertion.ask is Ask.SHARE else figure - baseline
        return [100 * part / baseline] if baseline else []
    if plan is None or assertion.ask is Ask.EXISTS:
        return []
    if assertion.ask is Ask.RANK:
        top = [group for group in result.groups if judge.place_of(group) == assertion.position]
        return [] if result.cut_off and result.groups[-1] in top else [_name(group, plan) for group in top]
    if result.value is not None:
        return [result.value]
    if result.cut_off or plan.function != "value":
        return []
    return [group.key if plan.things else _name(group, plan) for group in result.groups]


def _name(group: Group, plan: Plan) -> Scalar:
    if isinstance(plan.per, Part) and plan.per.name in ("month", "quarter"):
        year, place = year_and_place(plan.per.name, int(str(group.key)))
        return date(year, place if plan.per.name == "month" else 3 * place - 2, 1)
    return group.name
