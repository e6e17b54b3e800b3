"""What a claim says with its answers taken out, and one way to lay that over the tables."""

from collections import Counter
from dataclasses import dataclass, field

from secondsource.agent.tables.filters import Filter
from secondsource.agent.tables.lexicon import Field, Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.periods import When
from secondsource.agent.tables.terms import Term


@dataclass(frozen=True)
class Sketch:
    """What a claim says of the rows and the measure, with its answers taken out."""

    terms: tuple[Term, ...]
    """The words still to be accounted for."""
    sentence: tuple[Term, ...]
    filters: tuple[Filter, ...] = ()
    when: When | None = None
    unit: str | None = None
    """That of the result; None where the result is a share, a change or a rank."""
    nouns: tuple[Term, ...] = ()
    """The words for what is counted, with the head last."""
    groups: tuple[Field, ...] = ()
    """For a rank, the columns that may hold its contenders."""
    hints: Roots = frozenset()
    topic: Roots = frozenset()
    """The nouns of the lead-in or remark just before it."""
    previous: Measure | None = None
    previous_was_narrowed: bool = False
    refers_back: bool = False
    guesses: tuple[str, ...] = ()
    opens_with_the_count: bool = False
    """As in "twelve have left": what is counted was said before."""
    is_a_fact: bool = False
    """The claim measures nothing, and only says what some row holds."""
    favoured: Counter[str] = field(default_factory=Counter)
    """How many of the document's names each column holds."""
    banned: frozenset[str] = frozenset()
    """Columns to do without, so as to find the next best reading."""


@dataclass
class Fit:
    """One reading: a measure, and a column for each thing that the claim says of its rows."""

    measure: Measure
    score: float = 0
    bound: list[Filter] = field(default_factory=list)
    """Each with its one chosen option."""
    group: Field | None = None
    date: Field | None = None
    when: When | None = None
    unexplained: list[Term] = field(default_factory=list)
    guesses: list[str] = field(default_factory=list)
    gaps: list[str] = field(default_factory=list)
    """Guesses by which a condition may have been lost, so that a match could be the producer's own slip."""
    doubts: list[str] = field(default_factory=list)
    """Graver still: the fit is probably wrong, and gives no reading."""
    passed_over: bool = False
    """It takes some word that the store lacks to add nothing."""
    choices: float = 0
    """How well the columns chosen for its values, date and groups suit the words."""

    @property
    def tables(self) -> set[str]:
        """Those whose rows it measures, tests or dates."""
        dated = [self.date.table] if self.date else []
        return {self.measure.table, *dated, *(each.option.table for each in self.bound)}
