"""The traps of a store's profile that a figure falls into. One that cannot change it is passed over."""

from collections.abc import Iterable, Iterator, Sequence
from datetime import timedelta

from secondsource.agent.engines.local.tables.columns import fields, is_money, is_rate
from secondsource.agent.engines.local.tables.drafts import Rows
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.names import naming
from secondsource.agent.engines.local.tables.plan import Doubt
from secondsource.agent.engines.local.tables.terms import Terms, cued, listed
from secondsource.graphstore.query.expressions import refs, resolve
from secondsource.graphstore.query.periods import span_of
from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.profiling.marked_rows import REMOVED, note_on_rows
from secondsource.graphstore.tables.profiling.probing import is_named, is_period
from secondsource.graphstore.tables.profiling.traps import Trap, find_traps
from secondsource.graphstore.tables.schema import Column
from secondsource.schemas.table_assertion import Condition, Figure
from secondsource.tools.text.words import words
from secondsource.tools.values.cell_dates import UTC
from secondsource.tools.values.quantities import is_currency

Found = Iterator[Doubt | str]
"""A doubt keeps a claim from passing too. A plain note only keeps it from being refuted."""
MODEL = "or check it with a model"


class FigureCheck:
    """What the checks of one figure share."""

    def __init__(self, figure: Figure, terms: Terms, lexicon: Lexicon, rows: Rows) -> None:
        self.figure, self.terms, self.lexicon, self.rows = figure, terms, lexicon, rows
        self.unit = next((term.unit for term in terms if term.unit), "")
        self.says_takings = any(
            listed("takings") & lexicon.forms(term.lower) for term in terms if not term.cells
        )
        self.schema = lexicon.schema
        self.measured, self.grouped = self.columns(figure.of), self.columns(figure.per)
        self.tested = self.columns(*(each.of for each in (*figure.where, *figure.without)))

    def columns(self, *expressions: str) -> set[Column]:
        resolved = (resolve(each, self.schema, self.figure.table) for each in expressions if each)
        return {ref.column for each in resolved for ref in refs(each)}

    def as_metric(self, where: str = "", what: str = "") -> str:
        """The cure: a definition of the figure, or of `what` in its place."""
        function = {"value": "sum", "distinct": "count"}.get(self.figure.function, self.figure.function)
        of = "distinct " * (self.figure.function == "distinct") + (self.figure.of or self.figure.table)
        definition = (what or f"{function} of {of}") + (f" where {where}" if where else "")
        return f'Define the term under [tables.metrics] in secondsource.toml, as in "{definition}", {MODEL}.'

    def to_leave_out(self, column: Column, values: Sequence[str], why: str) -> Iterator[Doubt]:
        """A doubt, if it takes in rows with one of these values."""
        if values and self.takes_in(column, values):
            yield self.about_rows(note_on_rows(column, values, why), column, values)

    def about_rows(self, cause: str, column: Column, marks: Sequence[str], may_pass: bool = False) -> Doubt:
        """A doubt about marked rows. With no marks, any value is one."""
        where = f"{column.ref} is not {' or '.join(marks)}" if marks else f"{column.ref} is empty"
        leaving_out = Condition(of=column.ref, op="is_not" if marks else "empty", values=tuple(marks))
        return Doubt(cause, self.as_metric(where), leaving_out, may_pass)

    def different(self, column: Column) -> int:
        return self.rows.count(self.figure, distinct=column.ref)

    def takes_in(self, column: Column, values: Sequence[str]) -> bool:
        """Whether some of its rows, or the rows that they point at, have one of the values unasked."""
        table = self.schema.by_name[self.figure.table]
        is_own = any(
            f.ref == column.ref and len(f.route) <= 1 and not f.is_to_many
            for f in fields(self.schema, table, column)
        )
        marked = Condition(of=column.ref, op="is" if values else "not_empty", values=tuple(values))
        return is_own and column not in self.tested and self.rows.count(self.figure, marked) > 0


class Traps(FigureCheck):
    def __iter__(self) -> Found:
        of_its_table = {
            "line_items": self._line_items,
            "duplicate_rows": self._copies,
            "snapshots": self._snapshots,
            "currencies": self._currencies,
            "minor_units": self._minor_units,
            "rate": self._rate,
            "unique_counts": self._unique_counts,
            "total_rows": self._total_rows,
        }
        of_any_table = {
            "removed_rows": self._removed_rows,
            "time_zone": self._time_zone,
            "repeated_header": self._repeated_header,
            "spellings": self._unclean,
            "stored_as_text": self._unclean,
        }
        for trap in find_traps(self.lexicon.store):
            checks = of_any_table | (of_its_table if trap.table == self.figure.table else {})
            if check := checks.get(trap.kind):
                yield from check(trap, [self.schema.columns[f"{trap.table}.{name}"] for name in trap.columns])
        yield from self._void_takings()

    def _has_several_rows(self) -> bool:
        figure = self.figure
        return self.rows.count(figure) > (self.rows.count(figure, distinct=figure.per) if figure.per else 1)

    def _is(self, *functions: str, of: Iterable[Column]) -> bool:
        return self.figure.function in functions and not self.measured.isdisjoint(of)

    def _line_items(self, trap: Trap, columns: list[Column]) -> Found:
        owner, repeated = columns[0], [column for column in columns[1:] if not column.empty]
        points = any((join.table, join.column) == (owner.table, owner.name) for join in self.schema.joins)
        counts = self.figure.function == "count" and not points
        if not (counts or self._is("sum", "average", "median", of=repeated)):
            return
        if self.rows.count(self.figure) != self.different(owner):
            one_row = f"Give a table with one row for each {owner.header}, {MODEL}."
            yield Doubt(
                trap.note, self.as_metric(what=f"count of distinct {owner.ref}") if counts else one_row
            )

    def _copies(self, trap: Trap, columns: list[Column]) -> Found:
        if self.figure.function not in ("value", "distinct", "min", "max"):
            yield trap.note

    def _snapshots(self, trap: Trap, columns: list[Column]) -> Found:
        is_of_several = any(
            each.kind == "text" and each not in self.tested | self.grouped for each in columns
        )
        if self.figure.function in ("min", "max") and is_of_several and not self.grouped:
            yield f"The {self.figure.function} is that of one row, and not of a period's sum."
        if self.figure.function != "sum":
            return
        clock = (each for each in columns if each.kind == "date" or is_period(each))
        within_groups = (each for each in clock if self.figure.per not in (each.ref, f"day({each.ref})"))
        if not any(self.different(each) > 1 for each in within_groups):
            return
        said = {word for column in self.measured for word in self.lexicon.names.column_words(column.ref)}
        is_asked_for = self.says_takings or cued(self.terms, "total")
        if (
            self._is("sum", of=columns)
            or not is_asked_for
            or not said.isdisjoint(vocabulary("traps")["levels"])
        ):
            yield Doubt(trap.note, f"Name the day or the year that the figure is for, {MODEL}.")
        else:
            yield trap.note

    def _currencies(self, trap: Trap, columns: list[Column]) -> Found:
        stating, is_stated = columns[0], is_currency(self.unit)
        if stating.kind != "text" or not (is_stated or any(map(is_money, self.measured | self.tested))):
            return
        currency = self.unit if is_stated else next(iter(stating.values), "USD")
        other = Condition(of=stating.ref, op="is_not", values=(currency,))
        if self.different(stating) > 1 or (is_stated and self.rows.count(self.figure, other)):
            yield Doubt(trap.note, self.as_metric(f"{stating.ref} is {currency}"))

    def _minor_units(self, trap: Trap, columns: list[Column]) -> Found:
        for column in (each for each in columns[:-1] if each in self.measured | self.tested):
            yield Doubt(trap.note, f'If so, head the column "{column.header} (cents)". {self.as_metric()}')

    def _rate(self, trap: Trap, columns: list[Column]) -> Found:
        if not (
            self._is("sum", "average", "median", of=filter(is_rate, columns)) and self._has_several_rows()
        ):
            return
        has_weights = not all(map(is_rate, columns))
        if self.figure.function == "sum" or (has_weights and self.figure.function == "average"):
            yield Doubt(trap.note, self.as_metric())
        else:
            yield trap.note

    def _unique_counts(self, trap: Trap, columns: list[Column]) -> Found:
        if self._is("sum", of=columns) and self._has_several_rows():
            yield Doubt(trap.note, self.as_metric())

    def _total_rows(self, trap: Trap, columns: list[Column]) -> Found:
        if self.figure.function != "value" and self.takes_in(columns[0], trap.values):
            yield self.about_rows(trap.note, columns[0], trap.values)

    def _removed_rows(self, trap: Trap, columns: list[Column]) -> Found:
        column, marks = columns[0], " or ".join(trap.values)
        if self.figure.function == "value" or not self.takes_in(column, trap.values):
            return
        is_grave = self._sums_takings() or not listed("deleted").isdisjoint(words(f"{column.name} {marks}"))
        yield self.about_rows(trap.note, column, trap.values, may_pass=not is_grave)

    def _sums_takings(self) -> bool:
        """Not so where the sentence asks for the column by its header."""
        names = self.lexicon.names
        is_literal = any(
            naming([names.own(each.ref)], self.terms) for each in self.measured if each.name != "total"
        )
        is_of_takings = len(self.measured) > 1 or any(map(names.holds_takings, self.measured))
        return self.figure.function == "sum" and is_of_takings and (self.says_takings or not is_literal)

    def _void_takings(self) -> Found:
        """A refunded order may or may not be revenue."""
        tables = self.lexicon.near_tables(self.figure.table) if self._sums_takings() else ()
        for column in (each for table in tables for each in table.columns if is_named(each, "statuses")):
            void = tuple(
                v for v in column.values if any(listed("void") & self.lexicon.forms(w) for w in words(v))
            )
            yield from self.to_leave_out(column, void, REMOVED)

    def _repeated_header(self, trap: Trap, columns: list[Column]) -> Found:
        if not (self.measured | self.tested | self.grouped).isdisjoint(columns):
            yield Doubt(trap.note, f"Give the table one row for each value, {MODEL}.")

    def _unclean(self, trap: Trap, columns: list[Column]) -> Found:
        if columns[0] in self.measured | self.grouped:
            yield trap.note

    def _time_zone(self, trap: Trap, columns: list[Column]) -> Found:
        zone = columns[0].zone
        tests = (t for t in self.figure.where if t.values and not self.columns(t.of).isdisjoint(columns))
        if zone == self.lexicon.settings.time_zone:
            return
        if not self.grouped.isdisjoint(columns) or any(map(self._has_rows_at_its_ends, tests)):
            cure = (
                'Set tables.time_zone to "UTC" if days are counted so' if zone == UTC else "Give local times"
            )
            yield Doubt(trap.note, f"{cure}, {MODEL}.")

    def _has_rows_at_its_ends(self, period: Condition) -> bool:
        """Only rows within a day of either end could fall on the other side in another zone."""
        if (span := span_of(period.values[0])) is None:
            return True
        days = (span[0] - timedelta(1), *span, span[1] + timedelta(1))
        others = tuple(each for each in self.figure.where if each is not period)
        ends = Condition(of=period.of, values=tuple(day.isoformat() for day in days))
        return self.rows.count(self.figure.model_copy(update={"where": others}), ends) > 0
