"""What one claim leaves for the next, and all that a claim takes from its surroundings."""

from dataclasses import dataclass, field

from secondsource.agent.tables.filters import Filter, Filters
from secondsource.agent.tables.lexicon import Field, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.nearby import Nearby
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.terms import Term
from secondsource.schemas.table_assertion import Summary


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
    has_a_gap: bool = False
    """Its reading may lack a condition."""
    won: When | None = None
    """The month or year that a rank put first."""

    @property
    def spoken_of(self) -> Filters:
        return (*self.filters, self.subject) if self.subject else self.filters


@dataclass(frozen=True)
class Context:
    """What one claim takes from the headings, notes and claims above it."""

    filters: Filters = ()
    when: When | None = None
    around: When | None = None
    """The period that gives a bare month or quarter its year."""
    hints: Roots = frozenset()
    """The words of its headings."""
    topic: Roots = frozenset()
    """The nouns of the lead-in or remark just before it."""
    previous: Focus = Focus()
    refers_back: bool = False
    pronoun: Term | None = None
    """The word by which it refers back."""
    other_scopes: tuple[tuple[Filters, When | None], ...] = ()
    """Those that the author may have had in mind."""
    lifted: frozenset[str] = frozenset()
    """Columns on which every value is said to count."""
    dating: Roots = frozenset()
    """Words for the date that periods go by."""
    nearby: Nearby = field(default_factory=Nearby)
    guesses: tuple[str, ...] = ()
    gaps: tuple[str, ...] = ()
    """As `Fit.gaps`."""
    lost: Term | None = None
    """A pronoun with nothing to refer to."""
