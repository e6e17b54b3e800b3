"""The conditions and periods that the text around a claim mentions, whether or not it sets them.

A slip that drops a condition agrees with a reading that misses it. So each of these gives a rival reading.
"""

from dataclasses import dataclass, field, replace
from enum import IntEnum
from itertools import takewhile

from secondsource.agent.tables import weights
from secondsource.agent.tables.filters import Filter, Filters, Origin
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.results import DIRECTIONS, results
from secondsource.agent.tables.scope import Scope
from secondsource.agent.tables.terms import Terms, cued
from secondsource.tools.clauses import is_finite

_WEEK = 7


class Extent(IntEnum):
    """How far on a mention may hold."""

    SENTENCE = 1
    BLOCK = 2
    SECTION = 3
    DOCUMENT = 4


@dataclass(frozen=True)
class Nearby:
    filters: Filters = ()
    """Those of other claims have the origin "referred"."""
    when: When | None = None
    leaves_some_out: bool = False
    """It says that only some rows count, perhaps in words that the store lacks."""


@dataclass
class Surroundings:
    scope: Scope
    _held: list[tuple[Extent, tuple[str, ...], Nearby]] = field(default_factory=list)
    """Each with the headings over it."""

    def nearby(self) -> Nearby:
        """What holds at the place being read. The latest mention of a column or a period prevails."""
        path = self.scope.headings
        held = [said for _, headings, said in self._held if headings == path[: len(headings)]]
        filters = {(each.origin, *sorted(each.columns)): each for said in held for each in said.filters}
        when = next((said.when for said in reversed(held) if said.when), None)
        return Nearby(tuple(filters.values()), when, any(said.leaves_some_out for said in held))

    def leave(self, extent: Extent) -> None:
        self._held = [each for each in self._held if each[0] > extent]

    def hear_heading(self, terms: Terms) -> None:
        self._hear(terms, "heading", Extent.SECTION, Extent.SECTION)

    def hear_remark(self, terms: Terms, extent: Extent = Extent.SECTION) -> None:
        """A note, a question, or a sentence that could not be planned."""
        self._hear(terms, "definition", extent, Extent.BLOCK)
        self._hold(extent, Nearby(leaves_some_out=bool(cued(terms, "excluding", "only", "defining"))))

    def hear_claim(self, terms: Terms) -> None:
        # The names in a rank or a comparison are its contenders, and set no scene.
        compares = cued(terms, "highest", "lowest", "second", *DIRECTIONS)
        self._hear(terms, "referred", Extent.BLOCK, None if compares else Extent.SENTENCE)
        # "Among paid orders, ..." may open a whole paragraph.
        opening = list(takewhile(lambda term: term.text != ",", terms))
        if len(opening) < len(terms) and not (results(opening) or any(map(is_finite, opening))):
            self._hear(opening, "definition", Extent.BLOCK, Extent.SENTENCE)

    def _hear(self, terms: Terms, origin: Origin, of_states: Extent, of_names: Extent | None) -> None:
        """Statuses and the period hold as far as `of_states`, and other values as far as `of_names`."""
        filters = [replace(each, origin=origin) for each in self._filters(terms)]
        states = tuple(each for each in filters if each.columns & self.scope.lexicon.statuses)
        self._hold(of_states, Nearby(states, self._period(terms)))
        if of_names:
            self._hold(of_names, Nearby(tuple(each for each in filters if each not in states)))

    def _hold(self, extent: Extent, said: Nearby) -> None:
        if said != Nearby():
            self._held.append((extent, () if extent is Extent.DOCUMENT else self.scope.headings, said))

    def _filters(self, terms: Terms) -> list[Filter]:
        finder, events = self.scope.finder, self.scope.lexicon.meanings.words["events"]
        found = finder.find(terms)
        flags = filter(None, (finder.flag(term) for term in terms if term not in found.used))

        def is_meant(each: Filter) -> bool:
            # "Cases opened in May" need not be open.
            is_a_deed = each.loose == weights.INFLECTED and each.terms[0].root in events
            return not (is_a_deed or each.is_presence)

        return [each for each in (*found.filters, *flags) if is_meant(each)]

    def _period(self, terms: Terms) -> When | None:
        """Not a day, a week or the current month, which date the report, nor a time to come."""
        calendar = self.scope.calendar
        when, _ = calendar.stated(terms, self.scope.standing().when)
        if when is None or (when.last - when.first).days < _WEEK:
            return None
        return replace(when, own=False) if when.first < calendar.today.replace(day=1) else None
