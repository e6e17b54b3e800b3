"""The figures that a table offers for a sentence: a count of its rows, or something of one column."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import filterfalse

from secondsource.agent.engines.local.tables.columns import (
    is_additive,
    is_daily,
    is_flag,
    is_in,
    is_measure,
    is_money,
    may_be_in,
    unit_of,
)
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.names import Name, naming
from secondsource.agent.engines.local.tables.terms import (
    Closeness,
    Term,
    Terms,
    after,
    before,
    cued,
    first,
    listed,
    taken_for,
)
from secondsource.graphstore.tables.column_names import is_identifier
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.schemas.table_assertion import Figure, Function
from secondsource.tools.values.quantities import is_currency


@dataclass(frozen=True)
class Wanted:
    """What a sentence's form shows of the figure. It never holds the claimed value."""

    unit: str = ""
    noun: Term | None = None
    """What is counted or measured: "orders" in "8 urgent orders" and "the most orders"."""
    is_any_count: bool = False
    """Rows are counted, whether or not a noun says so."""
    is_size: bool = False
    """A sale is measured by its takings, as in "the largest order"."""
    is_a_date: bool = False


@dataclass(frozen=True)
class Measure:
    function: Function | None
    """None if no word says: it is then the one row's value, or a sum."""
    of: str = ""
    column: Column | None = None
    heads: frozenset[Term] = frozenset()
    """The terms that name it."""
    used: frozenset[Term] = frozenset()
    words: frozenset[str] = frozenset()
    guesses: tuple[str, ...] = ()
    strain: int = 0
    defined: Figure | None = None
    """The user's metric."""
    dated_by: str = ""
    """The ref of the date by which that metric is declared to go."""

    @property
    def counts(self) -> bool:
        return self.function in ("count", "distinct")


class Measures:
    """For one sentence, against one table."""

    def __init__(self, terms: Terms, wanted: Wanted, table: Table, lexicon: Lexicon) -> None:
        self._terms, self._wanted, self._table = terms, wanted, table
        self._lexicon, self._names = lexicon, lexicon.names
        self._rows = naming(self._names.of_rows(table.name), terms)

    def __iter__(self) -> Iterator[Measure]:
        noun = self._wanted.noun
        yield from self._metrics()
        yield from self._counts()
        for measure in () if self._wanted.is_any_count else (*self._amounts(), *self._takings_of_lines()):
            if noun is None or noun in measure.used or self._is_what_the_table_measures(noun):
                yield from self._with_functions(measure)

    def _is_what_the_table_measures(self, noun: Term) -> bool:
        name = self._names.of_table(self._table.name)
        return name not in self._names.of_rows(self._table.name) and naming([name], [noun]) is not None

    def _saying(self, words: Iterable[str]) -> frozenset[Term]:
        return frozenset(term for term in self._terms if not term.links.keys().isdisjoint(words))

    def _metrics(self) -> Iterator[Measure]:
        for name, figure in () if self._is_of_a_numbered_row() else self._lexicon.metrics.items():
            said = self._names.spelled(name)
            named = naming([Name(said, said[-1])], self._terms)
            # "Tickets took 8 hours" is no count of them.
            fits = not (
                self._wanted.unit
                and figure.function in ("count", "distinct")
                and not self._wanted.is_any_count
            )
            if figure.table == self._table.name and named and named.is_exact and fits:
                heads, column = self._saying(said), self._lexicon.schema.columns.get(figure.of)
                used = heads | {term for term in self._terms if term.cued("total", figure.function)}
                measure = Measure(figure.function, figure.of, column, heads, used, strain=-2, defined=figure)
                yield replace(measure, dated_by=self._lexicon.dated_by.get(name, ""))

    def _is_of_a_numbered_row(self) -> bool:
        """Whether its one figure only says which row: "order 2 was cancelled" gives no metric's value."""
        figures = [term for term in self._terms if term.quantity]
        if len(figures) != 1 or not figures[0].quantity or figures[0].quantity.unit:
            return False
        noun, verb = first(before(self._terms, figures[0])), first(after(self._terms, figures[0]))
        english = self._lexicon.english
        is_a_thing = noun.links and not noun.cues and english.lemma(noun.lower, "noun") == noun.lower
        return bool(is_a_thing and (verb.cued("be", "have") or english.is_inflected_verb(verb.lower)))

    def _counts(self) -> Iterator[Measure]:
        noun, table, unit = self._wanted.noun, self._table, self._wanted.unit
        count = Measure("count", used=frozenset(t for t in self._terms if t.cued("distinct", "total")))
        if unit or noun is None:
            yield from [count] * (self._wanted.is_any_count or (unit == "day" and is_daily(table)))
            return
        if self._rows and noun in self._rows.heads:
            yield replace(count, heads=frozenset([noun]), guesses=self._rows.guesses(table.title), strain=-1)
            if not self._rows.unsaid:
                return
        elif noun.cued("rows"):
            yield replace(count, used=count.used | {noun})
        # "12 women" counts the rows that the noun picks out, but they may be no one's.
        of_a_kind = replace(count, guesses=(taken_for([noun], f"rows of {table.title}"),))
        # Beside a quantity, "12 mugs" is no number of rows.
        has_quantities = any(
            self._names.own(c.ref).head in listed("bare", "quantities") for c in table.columns
        )
        if not has_quantities and any(cell.column.startswith(f"{table.name}.") for cell in noun.cells):
            yield of_a_kind
        for column in filterfalse(is_measure, table.columns):
            names = self._names.of_column(column.ref)
            named = naming(names[:1] if column.kind == "date" else names, self._terms)
            if named is None or noun not in named.heads or self._points_at(noun):
                continue
            words, used = self._names.column_words(column.ref), count.used | {noun}
            if is_flag(column):
                yield of_a_kind
            elif column.kind == "date" and {"date", "day"}.isdisjoint(noun.links):
                yield replace(of_a_kind, of=column.ref, heads=named.heads, used=used, words=words)
            elif not noun.cells or cued(self._terms, "distinct"):
                guesses, strain = named.guesses(column.header), is_identifier(column.name)
                yield Measure("distinct", column.ref, column, named.heads, used, words, guesses, strain)

    def _points_at(self, noun: Term) -> bool:
        """Whether the table points at one that the noun names, whose own rows are then counted."""
        joins = (join for join in self._lexicon.schema.joins if join.table == self._table.name != join.target)
        return any(noun.links.get(self._names.of_table(j.target).head) is Closeness.SAME for j in joins)

    def _amounts(self) -> Iterator[Measure]:
        names, wanted = self._names, self._wanted
        columns = [each for each in self._table.columns if is_measure(each) and self._fits_the_unit(each)]
        if wanted.is_a_date:
            columns = [column for column in self._table.columns if column.kind == "date"]
        in_unit = [
            column for column in columns if wanted.unit and is_in(column, wanted.unit, self._lexicon.schema)
        ]
        implied = listed("in_percent") if wanted.unit == "%" else ()
        for at, column in enumerate(columns):
            words, is_takings = names.column_words(column.ref), names.holds_takings(column)
            found = Measure(None, column.ref, column, used=self._saying(words), words=words)
            if named := naming(names.of_column(column.ref), self._terms, implied):
                if wanted.unit and not (named.is_own or column in in_unit or is_currency(wanted.unit)):
                    # "Litres of milk" are not `milk_cartons`.
                    continue
                strain = len(named.unsaid) + (not named.is_own) + at * wanted.is_a_date
                yield replace(found, heads=named.heads, guesses=named.guesses(column.header), strain=strain)
            elif (
                is_money(column)
                and not is_additive(column)
                and any(map(self._lexicon.is_plain_verb, self._terms))
            ):
                # What something brought in is not its price.
                continue
            elif column in in_unit or (wanted.is_size and self._rows and is_takings):
                is_sure = self._rows and len(in_unit) <= 1
                guesses = () if is_sure else (f"The figure is taken to be of {column.header}.",)
                yield replace(found, guesses=guesses, strain=2 - is_takings)

    def _fits_the_unit(self, column: Column) -> bool:
        """An answer is converted only to a unit that the column states plainly."""
        unit, schema = self._wanted.unit, self._lexicon.schema
        is_another = unit and not column.unit and unit_of(column, schema) not in ("", unit)
        return may_be_in(column, unit, schema) and not is_another

    def _takings_of_lines(self) -> Iterator[Measure]:
        """Quantity times price, where nothing else in a line could change it."""
        said = frozenset(t for t in self._terms if listed("takings") & self._lexicon.forms(t.lower))
        measures = list(filter(is_measure, self._table.columns))
        heads = [self._names.own(column.ref).head for column in measures]
        if said and sorted(heads) in (["price", "quantity"], ["price", "qty"]):
            of, guess = " * ".join(each.ref for each in measures), taken_for(said, "quantity times price")
            yield Measure("sum", of, heads=said, used=said, guesses=(guess,))

    def _with_functions(self, measure: Measure) -> Iterator[Measure]:
        yield replace(measure, used=measure.used | {term for term in self._terms if term.cued("total")})
        function: Function
        for function in ("average", "median") if measure.function is None else ():
            if cues := [term for term in self._terms if term.cued(function)]:
                # "The median pay" of a column so named is first of all its cell.
                strain = measure.strain + (len(cues) == 1 and cues[0] in measure.used)
                yield replace(measure, function=function, used=measure.used | {cues[0]}, strain=strain)
