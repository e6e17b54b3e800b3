"""Statements about one named row."""

import re
from collections.abc import Callable
from datetime import date, datetime
from decimal import Decimal
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.attributes import Attribute, is_sayable, ranked, state
from secondsource.evals.seeding.database import Database, joined, label, literal, noun, quoted, ref
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import Sentence, data, listed, measure, plural, with_article
from secondsource.evals.seeding.table_totals import MOST_INFLATION, is_additive
from secondsource.graphstore.tables.schema import Column, Join, Table
from secondsource.tools.text.words import words

_MOST_NAMES = 2000


class NamedRows:
    """Each maker gives a statement, or None if this draw of row and column allows none."""

    def __init__(self, database: Database, rng: Random) -> None:
        self._db, self._rng = database, rng
        self.makers: list[Callable[[Table], Statement | None]] = [
            # Those that are listed twice are drawn twice as often.
            self._cell,
            self._cell,
            self._link,
            self._link,
            self._children,
            self._highest,
        ]

    def _cell(self, table: Table) -> Statement | None:
        columns = self._db.categories(table) + self._db.measures(table) + self._db.times(table)
        if not columns or not (row := self._row(table)):
            return None
        name, where = row
        column = self._rng.choice(columns)
        value = self._db.rows(f"SELECT {ref(column)} FROM {quoted(table.name)} WHERE {where}")[0][0]
        if value is None or (isinstance(value, str) and not is_sayable(value)):
            return None
        if isinstance(value, datetime):
            value = value.date()
        elif not isinstance(value, str | date):
            value = Decimal(str(value))
        rivals = []
        if column.kind == "text":
            cells = self._db.rows(f"SELECT * FROM {quoted(table.name)} WHERE {where}")[0]
            rivals = [rival for rival in self._db.commonest(column) if rival not in cells]
        return state(Attribute(name, noun(table), label(column), value, column.unit, rivals), self._rng)

    def _link(self, table: Table) -> Statement | None:
        """One of the values that another table lists for a row, or the row that it points at."""
        links = self._links(table)
        if not links or not (row := self._row(table)):
            return None
        name, where = row
        join, column, role = self._rng.choice(links)
        own = self._linked(table, join, column, where)
        if not (sayable := [value for value in own if is_sayable(value)]):
            return None
        people = list(filter(_is_personal, sayable)) if role in listed("affiliates") else []
        value = self._rng.choice(people or sayable)
        forms = "listed" if join.target == table.name else "category"
        slots = {
            "name": name,
            "label": role,
            "a_label": with_article(role),
            "labels": plural(role),
            "be": "is",
        }
        sentence = Sentence(forms, self._rng, value=value, **slots)
        sentence.about(name, noun(table))
        why = f"For {name}, the {role} on record: {', '.join(own[:12])}{', …' * (len(own) > 12)}."
        sentence.recast("negation", why, data("forms")["denied"][forms])
        taken = {word for held in own for word in words(held)}
        other = self._row(table)
        theirs = self._linked(table, join, column, other[1]) if other else []
        if rivals := [rival for rival in theirs if is_sayable(rival) and taken.isdisjoint(words(rival))]:
            kind = "swapped_attribution" if role in listed("authors") else "swapped_entity"
            sentence.vary(kind, why, value=self._rng.choice(rivals))
        for other_join, other_column, title in links:
            if title in listed("authors") and role in listed("affiliates"):
                authors = self._linked(table, other_join, other_column, where)
                if authors and _is_personal(value) and set(words(value)).isdisjoint(words(" ".join(authors))):
                    why = f"{value} is listed as {with_article(role)}. "
                    why += f"The {title} on record: {', '.join(authors)}."
                    retitled = {"label": title, "a_label": with_article(title), "labels": plural(title)}
                    sentence.vary("affiliation_as_authorship", why, **retitled)
        return sentence.statement

    def _children(self, table: Table) -> Statement | None:
        """How many rows point at a row, or what they add up to."""
        joins = self._db.children(table)
        if not joins or not (row := self._row(table)):
            return None
        (name, where), join = row, self._rng.choice(joins)
        child = self._db.tables[join.table]
        rest = f"FROM {quoted(table.name)}{joined(join, child.name)}"
        count = self._db.number(f"SELECT COUNT(*) {rest} WHERE {where}")
        summed = [column for column in self._db.measures(child) if is_additive(column)]
        if count < 2 or self._db.is_list(child):
            return None
        column = self._rng.choice([None, *summed])
        selected, unit = (f"SUM({ref(column)})", column.unit) if column else ("COUNT(*)", "")
        query = f"SELECT {selected} {rest} WHERE {where}"
        if not (true := self._db.number(query)):
            return None
        value, things = amounts.written(true, unit), plural(noun(child))
        if column:
            sentence = Sentence(
                "sum", self._rng, things=f"{things} for {name}", label=measure(label(column)), value=value
            )
        else:
            sentence = Sentence("has", self._rng, name=name, label=things, value=value)
        sentence.about(name, noun(table))
        sentence.statement.query = query
        why = f"The right query gives {value}."
        if amounts.differs(wrong := amounts.changed(true, self._rng), true, unit):
            sentence.vary(
                "changed_number" if column else "wrong_count", why, value=amounts.written(wrong, unit)
            )
        if siblings := [other for other in joins if other != join]:
            sibling = self._rng.choice(siblings)
            fanned = f"SELECT {selected} {rest}{joined(sibling, sibling.table)} WHERE {where}"
            result = self._db.number(fanned)
            if true < result <= true * MOST_INFLATION and amounts.differs(result, true, unit):
                sentence.vary("fan_out", why, fanned, value=amounts.written(result, unit))
        return sentence.statement

    def _highest(self, table: Table) -> Statement | None:
        names, measures = self._db.name_column(table), self._db.measures(table)
        if not names or not measures:
            return None
        column = self._rng.choice(measures)
        found = self._db.rows(
            f"SELECT {ref(names)}, {ref(column)} FROM {quoted(table.name)} WHERE {ref(column)} IS NOT NULL "
            "ORDER BY 2 DESC, 1 LIMIT 3"
        )
        if not all(name in self._names(names) for name, _ in found):
            return None
        leaders = [(name, Decimal(str(value))) for name, value in found]
        slots = {"label": measure(label(column)), "thing": noun(table), "things": plural(noun(table))}
        sentence = ranked(leaders, "highest", self._rng, column.unit, **slots)
        return sentence.statement if sentence else None

    def _links(self, table: Table) -> list[tuple[Join, Column, str]]:
        """Each way to other names: the join, the column that holds them, and the noun for one."""
        links = [
            (join, column, label(column))
            for join in self._db.children(table)
            if self._db.is_list(child := self._db.tables[join.table])
            for column in self._db.facts(child)
            if column.kind == "text"
        ]
        for join in self._db.parents(table):
            if names := self._db.name_column(parent := self._db.tables[join.target]):
                links.append((join, names, noun(parent)))
        return links

    def _linked(self, table: Table, join: Join, column: Column, where: str) -> list[str]:
        found = self._db.rows(
            f"SELECT DISTINCT {ref(column)} FROM {quoted(table.name)}{joined(join, column.table)} "
            f"WHERE {where} AND {ref(column)} IS NOT NULL ORDER BY 1"
        )
        return [str(value) for (value,) in found]

    def _row(self, table: Table) -> tuple[str, str] | None:
        """A name, and the test that finds its row."""
        column = self._db.name_column(table)
        if not column or not (names := self._names(column)):
            return None
        name = self._rng.choice(names)
        return (name, f"{ref(column)} = {literal(name)}") if is_sayable(name) else None

    def _names(self, column: Column) -> list[str]:
        """Those that one row alone bears."""
        found = self._db.rows(
            f"SELECT MIN({ref(column)}) FROM {quoted(column.table)} WHERE {ref(column)} IS NOT NULL "
            f"GROUP BY LOWER({ref(column)}) HAVING COUNT(*) = 1 ORDER BY 1 LIMIT {_MOST_NAMES}"
        )
        return [str(name) for (name,) in found]


def _is_personal(name: str) -> bool:
    """Whether it looks like a person's name."""
    found = re.fullmatch(r"[A-Z][a-z]+ ([A-Z][a-z]+)", name)
    return found is not None and found[1] not in listed("company_endings")
