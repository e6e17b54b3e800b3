"""What the seeder asks of a store of tables: which columns mean what, and the answers to its own SQL."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cache
from random import Random

from sqlglot import exp

from secondsource.evals.seeding.attributes import is_sayable, is_year
from secondsource.evals.seeding.english import (
    listed,
    participle,
    phrase,
    place,
    plural,
    singular,
    with_article,
)
from secondsource.graphstore.tables.schema import Column, Join, Table
from secondsource.graphstore.tables.store import Store
from secondsource.tools.text.words import words

_COMMONEST = 8
_LEAST_ROWS = 3
_SHORTEST_ADJECTIVE = 4


@dataclass(frozen=True)
class Filter:
    sql: str
    wording: str
    is_adjective: bool = False
    """It stands before a plural noun, as in "cancelled orders". Otherwise it follows."""

    def of(self, things: str) -> str:
        return f"{self.wording} {things}" if self.is_adjective else f"{things} {self.wording}"


def quoted(name: str) -> str:
    return exp.to_identifier(name, quoted=True).sql("duckdb")


def ref(column: Column) -> str:
    return f"{quoted(column.table)}.{quoted(column.name)}"


def literal(text: str) -> str:
    return exp.Literal.string(text).sql("duckdb")


def joined(join: Join, table: str) -> str:
    """The clause that brings in one end of a join."""
    near = f"{quoted(join.table)}.{quoted(join.column)}"
    return f" JOIN {quoted(table)} ON {near} = {quoted(join.target)}.{quoted(join.target_column)}"


def noun(table: Table) -> str:
    return singular(phrase(table.title))


def label(column: Column) -> str:
    return phrase(column.header)


def year_of(column: Column) -> str:
    """In SQL, for a column of dates or of years."""
    return f"EXTRACT(YEAR FROM {ref(column)})" if column.kind == "date" else ref(column)


def holds_years(column: Column) -> bool:
    return all(isinstance(end, Decimal) and is_year(label(column), end) for end in (column.low, column.high))


class Database:
    def __init__(self, store: Store) -> None:
        self.store = store
        self.tables = store.schema.by_name
        self.joins = [join for join in store.schema.joins if join.table != join.target]
        self.rows = cache(store.rows)

    def number(self, sql: str) -> Decimal:
        """A query's one figure, clear of floating-point noise. Nothing counts as zero."""
        return Decimal(str(round(self.rows(sql)[0][0] or 0, 6)))

    def parents(self, table: Table) -> list[Join]:
        """A table that is pointed at twice is left out, as no plain wording says which way is meant."""
        joins = [join for join in self.joins if join.table == table.name]
        return [join for join in joins if sum(other.target == join.target for other in joins) == 1]

    def children(self, table: Table) -> list[Join]:
        return [j for child in self.tables.values() for j in self.parents(child) if j.target == table.name]

    def facts(self, table: Table) -> list[Column]:
        """The columns that say something about a row, as against identifying it."""
        keys = {*table.key, *(join.column for join in self.store.schema.joins if join.table == table.name)}
        return [
            column
            for column in table.columns
            if column.name not in keys
            and column.distinct > 1
            and not column.derived
            and label(column)
            and set(words(column.name)).isdisjoint(listed("identifiers"))
        ]

    def measures(self, table: Table) -> list[Column]:
        return [c for c in self.facts(table) if c.kind == "number" and not holds_years(c)]

    def categories(self, table: Table) -> list[Column]:
        texts = (c for c in self.facts(table) if c.kind == "text" and "name" not in words(c.name))
        return [column for column in texts if column.distinct < table.rows - column.empty]

    def times(self, table: Table) -> list[Column]:
        return [c for c in self.facts(table) if c.kind == "date" or holds_years(c)]

    def name_column(self, table: Table) -> Column | None:
        return next((c for c in table.columns if c.name == table.label and table.key), None)

    def is_list(self, table: Table) -> bool:
        """It only lists values for its parent, so its rows are not things to be counted."""
        return len(table.columns) <= 2 and bool(self.parents(table)) and not self.measures(table)

    def commonest(self, column: Column) -> list[str]:
        """Frequent values that are spelt one way only."""
        found = self.rows(
            f"SELECT MIN({ref(column)}) FROM {quoted(column.table)} WHERE {ref(column)} IS NOT NULL "
            f"GROUP BY LOWER(TRIM({ref(column)})) HAVING COUNT(DISTINCT {ref(column)}) = 1 "
            f"AND COUNT(*) >= {_LEAST_ROWS} ORDER BY COUNT(*) DESC, 1 LIMIT {_COMMONEST}"
        )
        return [value for (value,) in found if is_sayable(value)]

    def filters(self, table: Table, rng: Random) -> list[Filter]:
        """One filter on each column that allows it, in a random order."""
        found = [
            self.equal_to(column, rng.choice(values))
            for column in self.categories(table)
            if (values := self.commonest(column))
        ]
        found += filter(None, (self._in_year(column, rng) for column in self.times(table)))
        return rng.sample(found, len(found))

    def equal_to(self, column: Column, value: str) -> Filter:
        name, key = label(column), " ".join(words(value))
        sql = f"{ref(column)} = {literal(value)}"
        # The column can go unsaid only if no other holds this value.
        if len(self.store.cells([key]).get(key, ())) == 1:
            if name in listed("places"):
                return Filter(sql, f"in the {value} region" if name == "region" else f"in {place(value)}")
            if name.split()[-1] in listed("sorts") and value.isalpha() and len(value) >= _SHORTEST_ADJECTIVE:
                return Filter(sql, value, is_adjective=True)
        return Filter(sql, f"whose {name} {'are' if plural(name) == name else 'is'} {value}")

    def mentions(self, word: str) -> bool:
        """Whether any header or cell holds a word that starts so."""
        return any(self._holding(table, word) for table in self.tables.values())

    def years(self) -> Iterator[int]:
        for table in self.tables.values():
            for column in self.times(table):
                yield column.high.year if isinstance(column.high, date) else int(column.high or 0)

    def _holding(self, table: Table, word: str) -> bool:
        if any(word in name.lower() for name in (table.title, *(c.header for c in table.columns))):
            return True
        pattern = literal(f"%{word}%")
        tests = " OR ".join(f"LOWER({ref(c)}) LIKE {pattern}" for c in table.columns if c.kind == "text")
        return bool(tests and self.rows(f"SELECT 1 FROM {quoted(table.name)} WHERE {tests} LIMIT 1"))

    def _in_year(self, column: Column, rng: Random) -> Filter | None:
        year = year_of(column)
        found = self.rows(
            f"SELECT {year} FROM {quoted(column.table)} WHERE {ref(column)} IS NOT NULL GROUP BY 1 "
            f"HAVING COUNT(*) >= {_LEAST_ROWS} ORDER BY COUNT(*) DESC, 1 LIMIT {_COMMONEST}"
        )
        name = label(column)
        if not found or name.split()[-1] == "since":
            return None
        chosen = int(rng.choice(found)[0])
        if verb := participle(name):
            wording = f"{verb} in {chosen}"
        else:
            wording = f"with {with_article(name)} {'in' if column.kind == 'date' else 'of'} {chosen}"
        return Filter(f"{year} = {chosen}", wording)
