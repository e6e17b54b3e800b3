"""Another column, or another row, that a figure's words fit as well as the one that was taken."""

import re
from collections.abc import Iterator

from secondsource.agent.engines.local.tables.columns import (
    dimension,
    has_unique_labels,
    holds_years,
    is_flag,
    key_of,
    unit_of,
)
from secondsource.agent.engines.local.tables.doubts import MODEL, FigureCheck
from secondsource.agent.engines.local.tables.plan import Doubt
from secondsource.agent.engines.local.tables.terms import cued, listed
from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.profiling.probing import is_named
from secondsource.graphstore.tables.schema import Column
from secondsource.tools.text.words import words

_YEAR = re.compile(r"(?<!\d)(?:19|20)\d\d(?!\d)")
_NAME_IT = f"Name the column that is meant, {MODEL}."


class Lookalikes(FigureCheck):
    def __iter__(self) -> Iterator[Doubt]:
        own = self.schema.by_name[self.figure.table].columns
        yield from self._date_of_a_status(own)
        yield from self._year_in_a_header(own)
        yield from self._flag_of_a_parent(own)
        yield from self._sum_of_durations()
        yield from self._rows_that_may_be_added()
        for column in self.tested | self.grouped:
            yield from self._namesakes(column)

    def _date_of_a_status(self, own: tuple[Column, ...]) -> Iterator[Doubt]:
        """What was cancelled in May did not have to start in May."""
        dates = [column for column in own if column.kind == "date"]
        if len(dates) < 2 or not any(is_named(column, "statuses") for column in self.tested):
            return
        said = {word for term in self.terms for word in term.links}
        for column in self.tested.intersection(dates):
            event = self.lexicon.names.event_of(column)
            if event and said.isdisjoint(event):
                yield Doubt(f"The date may not be meant of {column.header}.", _NAME_IT)

    def _year_in_a_header(self, own: tuple[Column, ...]) -> Iterator[Doubt]:
        """A lone `cost_2020` beside a date is more likely in that year's money than of that year."""
        clocks = {column for column in own if column.kind == "date" or holds_years(column)}
        years = {year for column in own for year in _YEAR.findall(column.name)}
        is_said = any(term.period and term.text in years for term in self.terms)
        if len(years) == 1 and is_said and clocks and clocks.isdisjoint(self.tested):
            for column in (each for each in self.measured if _YEAR.search(each.name)):
                yield Doubt(f"The year may pick out rows, and not the column {column.header}.", _NAME_IT)

    def _flag_of_a_parent(self, own: tuple[Column, ...]) -> Iterator[Doubt]:
        """A call in a shift that had overtime was not thereby made in overtime."""
        for flag in (each for each in self.tested if is_flag(each) and each.table != self.figure.table):
            said = set(words(flag.name)) - listed("unsaid", "any")
            for column in own:
                if said and any(said <= set(words(value)) for value in (column.name, *column.values)):
                    yield Doubt(f"It may be about {column.header}, and not {flag.ref}.", _NAME_IT)

    def _sum_of_durations(self) -> Iterator[Doubt]:
        """ "Big jobs took more hours" is as likely to be about each as about all."""
        is_of_time = any(dimension(unit_of(each, self.schema)) == "time" for each in self.measured)
        is_a_comparison = cued(self.terms, "more", "less") and not cued(self.terms, "total")
        rows = self.lexicon.names.table_words(self.figure.table)
        names_rows = any(not rows.isdisjoint(t.links) and not t.cells for t in self.terms)
        if self.figure.function == "sum" and is_of_time and is_a_comparison and names_rows:
            yield Doubt("It may be about the total or the average.", f"Say which, {MODEL}.")

    def _rows_that_may_be_added(self) -> Iterator[Doubt]:
        """Sales "with returned orders" may be all sales, and not those of the returned ones."""
        rows = self.lexicon.names.table_words(self.figure.table)
        for word, value, noun in zip(self.terms, self.terms[1:], self.terms[2:], strict=False):
            if word.lower == "with" and value.cells and not rows.isdisjoint(noun.links):
                yield Doubt(
                    f"It may be about {value.text} {noun.text} alone, or about all.", f"Say which, {MODEL}."
                )

    def _namesakes(self, column: Column) -> Iterator[Doubt]:
        """Several people with one surname are not one person."""
        if (key := self._what_tells_apart(column)) is None:
            return
        if column in self.grouped:
            are_several = self.different(key) > self.different(column)
        else:
            tests = (t for t in self.figure.where if t.op == "is" and column in self.columns(t.of))
            are_several = any(self.different(key) > len(test.values) for test in tests)
        if are_several:
            cause = f"More than one has the same {column.header}."
            yield Doubt(cause, f"Give the whole name, {MODEL}.")

    def _what_tells_apart(self, column: Column) -> Column | None:
        table, keys = self.schema.by_name[column.table], vocabulary("keys")
        if table.name == self.figure.table and self.figure.function == "count" and has_unique_labels(table):
            # "Two of the staff are called Lee" counts the namesakes.
            return None
        if column.name in (*keys["first_names"], *keys["last_names"]):
            return self.schema.columns.get(f"{table.name}.full_name")
        is_pointed_at = table.name != self.figure.table and len(table.key) == 1
        is_its_name = column.name == table.label and has_unique_labels(table)
        has_namesakes = column.distinct < table.rows - column.empty
        return key_of(table) if is_pointed_at and is_its_name and has_namesakes else None
