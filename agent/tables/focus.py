"""What one claim leaves for the next, and all that a claim takes from its surroundings."""

from dataclasses import dataclass

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.lexicon import Field, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.terms import Term
from secondsource.schemas.table_assertion import Summary

Filters = tuple[Filter, ...]


@dataclass(frozen=True)
class Focus:
    """What one planned claim leaves for the next to refer to."""

    measure: Measure | None = None
    summary: Summary = ""
    filters: Filters = ()
    when: When | None = None
    subject: Filter | None = None
    is_a_set: bool = False
    """It counted or added up some rows, which "they" or a bare number may go on about."""
    group: Field | None = None
    position: int = 0
    order_is_lowest: bool = False
    is_guessed: bool = False
    won: When | None = None
    """The month or year that a rank put first."""


@dataclass(frozen=True)
class Context:
    filters: Filters = ()
    when: When | None = None
    around: When | None = None
    """The period that gives a bare month or quarter its year."""
    hints: Roots = frozenset()
    topic: Roots = frozenset()
    previous: Focus = Focus()
    refers_back: bool = False
    used: tuple[Term, ...] = ()
    doubts: tuple[tuple[Filters, When | None], ...] = ()
    """Other scopes that the author may have had in mind."""
    lifted: frozenset[str] = frozenset()
    dating: Roots = frozenset()
    guesses: tuple[str, ...] = ()
    lost: Term | None = None
    """A pronoun with nothing to refer to."""
