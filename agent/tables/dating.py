"""Which of the dates within a table's reach a claim's period is about."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from secondsource.agent.tables.lexicon import Field, Lexicon, Reach, Roots
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.terms import Term, Terms, after, modifies

LIKELY = 0.5
"""The appeal of a date that some word asks for."""


@dataclass(frozen=True)
class DateChoice:
    lexicon: Lexicon
    table: str
    terms: Terms
    visited: Collection[str]
    """The tables that the claim's other words have brought in."""

    def appeals(self, dates: Sequence[Field], when: When) -> dict[Field, float]:
        is_dated = any(each.table == self.table for each in dates) and not self.lexicon.is_entity(self.table)
        found = {}
        for date in dates:
            reach = self.lexicon.reach(self.table, date.table)
            if reach and (date.column.kind == "date" or when.months % 12 == 0):
                later = 0.07 * self._place(date)
                found[date] = (
                    self._asked(date, when)
                    + self._usual(date)
                    - later
                    - self._far(date, reach, is_dated) * (date.ref != when.column)
                )
        return found

    def moment_of(self, date: Field) -> Roots:
        """The words for what happened on that date."""
        moments = self.lexicon.meanings.moments
        named = next((words for words in moments.values() if words & date.name), frozenset())
        return named or (moments["start"] if self._is_namesake(date) or "sinc" in date.name else named)

    def _place(self, date: Field) -> int:
        columns = self.lexicon.schema.by_name[date.table].columns
        return sum(other.kind == "date" for other in columns[: columns.index(date.column)])

    def _is_namesake(self, date: Field) -> bool:
        return date.name - {"date", "year"} <= self.lexicon.table_name(date.table)

    def _asked(self, date: Field, when: When) -> float:
        said = [t for t in self.terms if t.is_plain and not self._describes_a_thing(t)]
        name, is_namesake = date.name - {"date", "year"}, self._is_namesake(date)
        own = name - self.lexicon.table_name(date.table)
        named = max((self.lexicon.strength(term, own) for term in said), default=0)
        moment = self.moment_of(date)
        implied = date.table in self.visited and any(
            term.root in moment and not term.is_noun for term in said
        )
        hinted = bool(when.hints & (name if is_namesake else own))
        by_name = max(
            named, 0.7 * implied * (0.6 if is_namesake and not self.lexicon.is_entity(date.table) else 1)
        )
        return max(by_name, (0.3 if is_namesake else 1.1) * hinted, 1.2 * (date.ref == when.column))

    def _describes_a_thing(self, term: Term) -> bool:
        """ "Paid orders" and "shipping costs" say nothing of the date. "New members" does."""
        following = after(self.terms, term)
        return (
            modifies(term, self.terms)
            and term.lower != "new"
            and not (following and following.root == "date")
        )

    def _usual(self, date: Field) -> float:
        is_birth = bool(date.name & self.lexicon.meanings.headers["birth"])
        return 0.2 * (not date.column.empty) + 0.2 * self._is_namesake(date) - 0.4 * is_birth

    def _far(self, date: Field, reach: Reach, is_dated: bool) -> float:
        if not reach.hops:
            return 0
        cost = 0.06 * reach.hops + 0.5 * self.lexicon.is_entity(date.table) + 0.5 * is_dated
        if not reach.fans_out:
            return cost
        if is_dated:
            return cost + 1
        # "Customers who ordered in May" are dated by their orders.
        others = (self.lexicon.reach(table, date.table) for table in self.visited if table != self.table)
        if any(other and not other.fans_out for other in others):
            return cost - 0.55
        acts = any(
            term.is_verb and term.root not in self.lexicon.meanings.words["states"] for term in self.terms
        )
        return cost - 0.2 if acts else cost + 0.45
