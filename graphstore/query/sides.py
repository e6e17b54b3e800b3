"""An assertion's figure and baseline, planned and queried once each."""

import re

from secondsource.graphstore.query.expressions import CYCLES, DatePart
from secondsource.graphstore.query.judging import Side
from secondsource.graphstore.query.names import text_of
from secondsource.graphstore.query.periods import place_in_cycle, year_and_place, year_in
from secondsource.graphstore.query.plan import Plan, plan_of
from secondsource.graphstore.query.results import Result
from secondsource.graphstore.query.sql import by_query
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion


class Sides:
    def __init__(self, store: Store) -> None:
        self.store = store
        self._results: dict[Plan, Result] = {}

    def plans(self, assertion: TableAssertion) -> list[Plan]:
        if assertion.figure is None:
            return []
        figures = [assertion.figure]
        if assertion.ask in (Ask.SHARE, Ask.CHANGE):
            if assertion.baseline is None:
                raise Unanswerable("The assertion has no baseline.")
            figures.append(assertion.baseline)
        lowest_first = assertion.ask is Ask.RANK and assertion.order == "lowest"
        return [plan_of(figure, self.store.schema, lowest_first) for figure in figures]

    def by_query(self, assertion: TableAssertion) -> list[Side]:
        plans = self.plans(assertion)
        for plan in plans:
            if plan not in self._results:
                self._results[plan] = by_query(plan, self.store)
        return [Side(plan, self._results[plan]) for plan in plans]

    def as_meant(self, assertion: TableAssertion) -> TableAssertion:
        """Where the rows span several Junes, "June is the best month" speaks of them all together.

        Only the form of the answer is looked at: whether it has a year, and never which month it names.
        """
        if assertion.ask is not Ask.RANK or assertion.figure is None or year_in(assertion.answer):
            return assertion
        per = self.plans(assertion)[0].per
        if (
            not isinstance(per, DatePart)
            or per.name not in CYCLES
            or not place_in_cycle(assertion.answer, per.name)
        ):
            return assertion
        groups = self.by_query(assertion)[0].result.groups
        places = [year_and_place(per.name, int(text_of(group.key)))[1] for group in groups]
        if len(set(places)) == len(places):
            return assertion
        pooled = re.sub(per.name, CYCLES[per.name], assertion.figure.per, count=1, flags=re.I)
        return assertion.model_copy(update={"figure": assertion.figure.model_copy(update={"per": pooled})})
