"""Shapes of a table's rows that would spoil one figure, and that only that figure's own rows show."""

import re
from collections.abc import Iterable, Iterator
from decimal import Decimal

from secondsource.agent.engines.local.tables.columns import (
    holds_years,
    is_additive,
    is_daily,
    is_measure,
    is_money,
)
from secondsource.agent.engines.local.tables.doubts import MODEL, FigureCheck, Found
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.plan import Doubt
from secondsource.agent.engines.local.tables.terms import listed
from secondsource.graphstore.query.names import plain_name
from secondsource.graphstore.tables.column_names import is_identifier
from secondsource.graphstore.tables.profiling.keys import is_own_identifier
from secondsource.graphstore.tables.profiling.marked_rows import REMOVED, dummy_marks, overlap_marks
from secondsource.graphstore.tables.profiling.probing import days_held, is_named, is_period, step
from secondsource.graphstore.tables.schema import Column
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import is_currency

_PARTS = re.compile(r"\s*[,;|]\s*")
_ROUNDING = Decimal("0.005")
_NO_VALUE = re.compile(r"-?9{3,}|-99")
_FAR_OUT = 5
_LEAST_SERIAL = 5


class Shapes(FigureCheck):
    def __iter__(self) -> Found:
        table = self.schema.by_name[self.figure.table]
        yield from self._lists_in_cells()
        yield from self._signs()
        yield from self._stand_ins()
        if self.figure.function == "value":
            return
        yield from self._one_thing_by_two_names()
        yield from self._serial_numbers(table.rows)
        for column in table.columns:
            yield from self.to_leave_out(column, dummy_marks(column), REMOVED)
            if is_own_identifier(column) and column.distinct < table.rows - column.empty:
                yield from self._several_rows_each(column)
        if len(table.key) == 1 and is_identifier(table.key[0]):
            return
        # With no id, its rows are more likely cells of a report than events.
        texts = [column for column in table.columns if column.kind == "text" and column not in self.tested]
        for column in self.measured.intersection(texts) if self.figure.function == "distinct" else texts:
            yield from self._kinds_of_figure(column) if any(map(is_measure, self.measured)) else ()
            yield from self._wholes_among_parts(column, self.measured - {column} or table.columns)
        yield from self._sum_over_time(table.columns)

    def _lists_in_cells(self) -> Iterator[Doubt]:
        for test in self.figure.where:
            wanted = set(words(" ".join(test.values)))
            for column in self._holders(test):
                lists = (_PARTS.split(value) for value in column.values if value not in test.values)
                items = (set(words(part)) for parts in lists if len(parts) > 1 for part in parts)
                if any(item and item <= wanted for item in items):
                    cause = f"Some cells of {column.header} list several values."
                    yield Doubt(cause, self.as_metric(f"{column.ref} contains {test.values[0]}"))

    def _holders(self, test: Condition) -> list[Column]:
        """The column that is tested, and those of the figure's own that point at its values."""
        tested = self.columns(test.of)
        targets = {column.ref for column in tested}
        own = (join for join in self.schema.joins if join.table == self.figure.table)
        pointing = (f"{j.table}.{j.column}" for j in own if f"{j.target}.{j.target_column}" in targets)
        return [*tested, *map(self.schema.columns.__getitem__, pointing)]

    def _signs(self) -> Found:
        """In a ledger, what was spent is below zero."""
        for column in self.measured if is_currency(self.unit) else filter(is_money, self.measured):
            may_be_negative = isinstance(column.low, Decimal) and column.low < 0
            if may_be_negative and self.rows.count(
                self.figure, Condition(of=column.ref, op="under", values=("0",))
            ):
                cause = f"Some of {column.header} is below zero, which may stand for money that went out."
                is_unsigned = any(
                    term.is_open or "spend" in self.lexicon.forms(term.lower) for term in self.terms
                )
                yield Doubt(cause, self.as_metric(f"{column.ref} is over 0")) if is_unsigned else cause

    def _stand_ins(self) -> Iterator[Doubt]:
        """999, far from every other value, is how forms say "unknown"."""
        for column in self.measured:
            for end, beyond in ((column.high, "over"), (column.low, "under")):
                if isinstance(end, Decimal) and _NO_VALUE.fullmatch(value := f"{end.normalize():f}"):
                    near = Condition(of=column.ref, op=beyond, values=(str(end / _FAR_OUT),))
                    same = Condition(of=column.ref, values=(value,))
                    whole = self.figure.model_copy(update={"where": ()})
                    is_alone = self.rows.count(whole, near) == self.rows.count(whole, same)
                    if is_alone and self.rows.count(self.figure, same):
                        cause = f"In {column.header}, {value} may stand for a missing value."
                        yield self.about_rows(cause, column, [value])

    def _serial_numbers(self, rows: int) -> Iterator[Doubt]:
        for column in self.measured if self.figure.function == "sum" and rows >= _LEAST_SERIAL else ():
            low, high = column.low, column.high
            is_a_run = isinstance(low, Decimal) and isinstance(high, Decimal) and high - low + 1 == rows
            if column.whole and is_a_run and column.distinct == rows:
                yield Doubt(f"{column.header} seems to number the rows.", self.as_metric())

    def _one_thing_by_two_names(self) -> Iterator[Doubt]:
        asked = {value.lower() for test in self.figure.where for value in test.values}
        sought = set(map(plain_name, asked))
        for column in self.measured | self.grouped | self.tested:
            names = [plain_name(value) for value in column.values if value.lower() not in asked]
            is_missed = column in self.tested and not sought.isdisjoint(names)
            if is_missed or (column in self.measured | self.grouped and len(set(names)) < len(names)):
                cause = f"Some values of {column.header} seem to be one thing, written in two ways."
                yield Doubt(cause, f"Write each in one way, {MODEL}.")

    def _several_rows_each(self, owner: Column) -> Iterator[Doubt]:
        """The lines of one order, or the history of one ticket."""
        figure, table = self.figure, self.schema.by_name[self.figure.table]
        cause = f"Several rows can share one {owner.header}."
        cure = f"Give a table with one row for each {owner.header}, {MODEL}."
        states = (column for column in self.tested if is_named(column, "statuses"))
        if any(self._varies_within(owner, column) for column in states):
            yield Doubt(f"{cause} They may be its history.", cure)
        elif figure.function == "count" and self.rows.count(figure) != self.different(owner):
            yield Doubt(cause, self.as_metric(what=f"count of distinct {owner.ref}"))
        elif (
            self.measured
            and figure.function != "distinct"
            and self.rows.count(figure) != self.different(owner)
        ):
            is_of_wholes = figure.function != "sum" and naming(
                self.lexicon.names.of_rows(table.name), self.terms
            )
            is_repeated = not any(self._varies_within(owner, column) for column in self.measured)
            if is_of_wholes or (is_repeated and figure.function in ("sum", "average", "median")):
                yield Doubt(cause, cure)

    def _varies_within(self, owner: Column, column: Column) -> bool:
        groups = self.rows.groups(
            self.figure.model_copy(update={"where": ()}), "distinct", column.ref, owner.ref
        )
        return any(each > 1 for each in groups.values())

    def _kinds_of_figure(self, column: Column) -> Iterator[Doubt]:
        """Budgets beside actuals, or several indicators in one column of values."""
        is_of_kinds = not listed("kinds_of_figure").isdisjoint(
            words(f"{column.name} {' '.join(column.values)}")
        )
        if is_of_kinds and column not in self.grouped and self.different(column) > 1:
            cause = f"{column.header} tells apart kinds of figure, which do not add up."
            yield Doubt(cause, f"Name the {column.header} that is meant, {MODEL}.")

    def _wholes_among_parts(self, column: Column, figures: Iterable[Column]) -> Iterator[Doubt]:
        wholes, table = overlap_marks(self.lexicon.store, column), self.schema.by_name[column.table]
        # In a mere list, one of three figures is too often the sum of the others by chance.
        least_parts = 3 if column.distinct == table.rows else 2
        for measure in filter(is_additive, filter(is_measure, figures)) if column.values else ():
            sums = self.rows.groups(self.figure, "sum", measure.ref, column.ref)
            name, most = max(sums.items(), key=lambda each: each[1], default=("", Decimal(0)))
            if (
                len(sums) > least_parts
                and most
                and abs(sum(sums.values()) - 2 * most) <= _ROUNDING * abs(most)
            ):
                # Half of everything may fall in one group by chance, but then so do most of the rows.
                sizes = self.rows.groups(self.figure, "count", "", column.ref)
                own_size = sizes.pop(name, 0)
                wholes += [name] if own_size <= max(sizes.values()) else []
        yield from self.to_leave_out(column, wholes, "may sum up or repeat others")

    def _sum_over_time(self, columns: tuple[Column, ...]) -> Iterator[Doubt]:
        """ "Sales has 36 staff" is not the sum of three months of 12."""
        totals = [term.lower for term in self.terms if term.cued("total")]
        if self.figure.function != "sum" or self.says_takings or set(totals) - {"total"}:
            return
        is_of_days = is_daily(self.schema.by_name[self.figure.table])
        for clock in columns:
            steps = step(days_held(self.lexicon.store).get(clock.ref, ())) if clock.kind == "date" else ""
            is_regular = is_period(clock) or holds_years(clock) or steps not in ("", "daily", "weekdays")
            # What is kept for each day, such as rain, does add up over a period that is named.
            is_meant = clock in self.grouped or (clock in self.tested and (totals or is_of_days))
            if (is_regular or (steps and is_of_days)) and not is_meant and self.different(clock) > 1:
                cause = f"The rows are of more than one {clock.header}, and may not add up over time."
                yield Doubt(cause, f"Name the day or the year, or say “in total”, {MODEL}.")
