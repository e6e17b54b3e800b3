"""Statements about many rows, and the figures that buggy queries really give for them."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.attributes import ranked
from secondsource.evals.seeding.database import Database, Filter, joined, label, noun, quoted, ref, year_of
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import Sentence, listed, measure, plural
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.tools.text.words import words

MOST_INFLATION = 12
"""A figure that is inflated further would not get into a report."""


@dataclass(frozen=True)
class Scope:
    """Some of a table's rows."""

    table: Table
    wording: str
    filters: tuple[Filter, ...]
    joins: str = ""
    parent: Table | None = None

    def sql(self, selected: str) -> str:
        where = " WHERE " + " AND ".join(f.sql for f in self.filters) if self.filters else ""
        return f"SELECT {selected} FROM {quoted(self.table.name)}{self.joins}{where}"


def is_additive(column: Column) -> bool:
    named = set(words(column.name))
    return named.isdisjoint(listed("averaged")) and not named.isdisjoint(listed("summed"))


class Totals:
    """Each maker gives a statement, or None if this draw of table and filters allows none."""

    def __init__(self, database: Database, rng: Random) -> None:
        self._db, self._rng = database, rng
        self.makers: list[Callable[[Table], Statement | None]] = [
            self._count,
            self._measure,
            self._distinct,
            self._share,
            self._commonest,
            self._so_far,
        ]

    def _count(self, table: Table) -> Statement | None:
        scope = self._scope(table)
        if not scope or self._db.is_list(table) or (true := self._db.number(scope.sql("COUNT(*)"))) < 2:
            return None
        return self._figure("count", scope, "COUNT(*)", true, self._bugs(scope, "COUNT(*)"))

    def _measure(self, table: Table) -> Statement | None:
        scope, measures = self._scope(table), self._db.measures(table)
        if not scope or not measures:
            return None
        column = self._rng.choice(measures)
        if self._db.number(scope.sql(f"COUNT({ref(column)})")) < 2:
            return None
        forms, function = ("sum", "SUM") if is_additive(column) else ("average", "AVG")
        if forms == "average" and column.empty:
            # Whether blanks count is a matter of reading.
            return None
        selected = f"{function}({ref(column)})"
        true = self._db.number(scope.sql(selected))
        return self._figure(forms, scope, selected, true, self._bugs(scope, selected), column)

    def _distinct(self, table: Table) -> Statement | None:
        scope = self._scope(table)
        if not scope:
            return None
        options = [(ref(c), plural(label(c))) for c in self._db.categories(table) if c.distinct > 10]
        options += [
            (f"{quoted(table.name)}.{quoted(join.column)}", plural(noun(self._db.tables[join.target])))
            for join in self._db.parents(table)
            if not scope.parent
        ]
        if not options:
            return None
        column, things = self._rng.choice(options)
        selected = f"COUNT(DISTINCT {column})"
        true = self._db.number(scope.sql(selected))
        # Values that differ only in case or spacing would make the count a matter of reading.
        loosely = f"COUNT(DISTINCT LOWER(TRIM(CAST({column} AS TEXT))))"
        if true < 2 or true != self._db.number(scope.sql(loosely)):
            return None
        if scope.parent and self._db.is_list(table):
            scope = replace(scope, wording=scope.filters[0].of(plural(noun(scope.parent))))
        bugs = [("no_distinct", scope.sql(f"COUNT({column})"))]
        return self._figure("distinct", scope, selected, true, bugs, kinds=things)

    def _share(self, table: Table) -> Statement | None:
        columns = [c for c in self._db.categories(table) if not c.empty and self._db.commonest(c)]
        if not columns or not table.key:
            return None
        column = self._rng.choice(columns)
        value = self._rng.choice(self._db.commonest(column))
        test = self._db.equal_to(column, value)
        count = self._db.number(Scope(table, "", (test,)).sql("COUNT(*)"))
        true = round(100 * count / table.rows, 1)
        wrong = amounts.changed(true, self._rng, Decimal(99))
        if true < 2 or not amounts.differs(wrong, true, "%"):
            return None
        things, share = plural(noun(table)), amounts.written(true, "%")
        sentence = Sentence("share", self._rng, things=things, some=test.of(things), value=share)
        why = f"It is {count:,} of {table.rows:,} rows, or {share}."
        sentence.vary("changed_number", why, value=amounts.written(wrong, "%"))
        return sentence.statement

    def _commonest(self, table: Table) -> Statement | None:
        if not (columns := self._db.categories(table)):
            return None
        column = self._rng.choice(columns)
        owner = table
        counted = "COUNT(*)"
        if self._db.is_list(table):
            join = self._db.parents(table)[0]
            owner, counted = self._db.tables[join.target], f"COUNT(DISTINCT {quoted(join.column)})"
        found = self._db.rows(
            f"SELECT {ref(column)}, {counted} FROM {quoted(table.name)} WHERE {ref(column)} IS NOT NULL "
            "GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT 3"
        )
        leaders = [(name, Decimal(count)) for name, count in found]
        sentence = ranked(leaders, "commonest", self._rng, label=label(column), things=plural(noun(owner)))
        return sentence.statement if sentence and plural(label(column)) != label(column) else None

    def _so_far(self, table: Table) -> Statement | None:
        """A running count, whose stale version leaves out the latest year."""
        times = [
            column
            for column in self._db.times(table)
            if not column.empty and set(words(column.name)).isdisjoint(listed("not_arrivals"))
        ]
        if not times or not table.key:
            return None
        column = times[0]
        year = year_of(column)
        latest = int(self._db.number(f"SELECT MAX({year}) FROM {quoted(table.name)}"))
        filters = [f for f in self._db.filters(table, self._rng) if ref(column) not in f.sql]
        scope = self._own(table, filters[: self._rng.randint(0, 1)])
        true = self._db.number(scope.sql("COUNT(*)"))
        before = replace(scope, filters=(*scope.filters, Filter(f"{year} < {latest}", "")))
        old = self._db.number(before.sql("COUNT(*)"))
        if old < 2 or not amounts.differs(old, true):
            return None
        sentence = Sentence("so_far", self._rng, things=scope.wording, value=amounts.written(true))
        why = f"That was the count before {latest}, by {label(column)}. It is now {true:,}."
        sentence.vary("stale_figure", why, value=amounts.written(old))
        return sentence.statement

    def _figure(
        self,
        forms: str,
        scope: Scope,
        selected: str,
        true: Decimal,
        bugs: Iterable[tuple[str, str]],
        column: Column | None = None,
        kinds: str = "",
    ) -> Statement:
        unit = column.unit if column else ""
        name = measure(label(column)) if column else ""
        value = amounts.written(true, unit)
        sentence = Sentence(forms, self._rng, things=scope.wording, label=name, kinds=kinds, value=value)
        sentence.statement.query = scope.sql(selected)
        why = f"The right query gives {value}."
        wrong = amounts.changed(true, self._rng)
        if amounts.differs(wrong, true, unit):
            sentence.vary(
                "changed_number" if column else "wrong_count", why, value=amounts.written(wrong, unit)
            )
        if true and (swapped := amounts.other_unit(unit)):
            sentence.vary("changed_unit", why, value=amounts.written(true, swapped))
        for kind, query in bugs:
            result = self._db.number(query)
            if 1 < result <= true * MOST_INFLATION and amounts.differs(result, true, unit):
                sentence.vary(kind, why, query, value=amounts.written(result, unit))
        return sentence.statement

    def _bugs(self, scope: Scope, selected: str) -> Iterator[tuple[str, str]]:
        """Each kind of slip that this query allows, and the query with that slip."""
        yield "dropped_filter", replace(scope, filters=scope.filters[:-1]).sql(selected)
        many = self._db.children(scope.table)
        if scope.parent:
            many += [join for join in self._db.children(scope.parent) if join.table != scope.table.name]
        if many:
            join = self._rng.choice(many)
            fanned = replace(scope, joins=scope.joins + joined(join, join.table))
            if self._db.number(fanned.sql("COUNT(*)")) > self._db.number(scope.sql("COUNT(*)")):
                yield "fan_out", fanned.sql(selected)

    def _scope(self, table: Table) -> Scope | None:
        """The rows that pass one or two filters of their own, or one of a parent's."""
        own = [] if self._db.is_list(table) else self._db.filters(table, self._rng)
        parents = self._db.parents(table)
        if own and (not parents or self._rng.random() < 0.7):
            return self._own(table, own[: self._rng.randint(1, 2)])
        if not parents:
            return None
        join = self._rng.choice(parents)
        parent = self._db.tables[join.target]
        if not (filters := self._db.filters(parent, self._rng)):
            return None
        link = "linked to" if self._db.name_column(table) else "for"
        wording = f"{plural(noun(table))} {link} {filters[0].of(plural(noun(parent)))}"
        return Scope(table, wording, (filters[0],), joined(join, parent.name), parent)

    def _own(self, table: Table, filters: list[Filter]) -> Scope:
        """Worded as in "cancelled orders in Cork placed in 2025 whose carrier is Swift"."""
        adjectives = [each for each in filters if each.is_adjective]
        places = [each for each in filters if each.wording.startswith("in ")]
        clauses = [each for each in filters if each.wording.startswith("whose ")]
        times = [each for each in filters if each not in (*adjectives, *places, *clauses)]
        # Two places are mostly one inside the other, and two adjectives read as one name.
        phrases = [*adjectives[:1], *places[:1], *times]
        wording = plural(noun(table))
        for each in phrases:
            wording = each.of(wording)
        wording += " " + " and ".join(each.wording for each in clauses)
        return Scope(table, wording.strip(), (*phrases, *clauses))
