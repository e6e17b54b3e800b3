"""The conditions that a claim's words put on rows, before it is known which table's rows they are."""

from dataclasses import dataclass
from typing import Literal

from secondsource.agent.tables.lexicon import Roots
from secondsource.agent.tables.measures import Measure
from secondsource.agent.tables.terms import Term
from secondsource.schemas.table_assertion import Condition, Operator

Origin = Literal["own", "referred", "heading", "definition"]
"""The claim's own words, what its pronoun refers to, a heading above it, or a note on scope."""


@dataclass(frozen=True)
class Option:
    """A filter, as it would be tested on one column."""

    conditions: tuple[Condition, ...]
    """One, or the two ends of a range."""
    table: str
    name: Roots = frozenset()
    role: Roots = frozenset()
    weight: float = 0
    tally: Measure | None = None
    """For a limit: what is held against it, which may have to be added up first."""

    @property
    def of(self) -> str:
        return self.conditions[0].of

    @property
    def op(self) -> Operator:
        return self.conditions[0].op

    @property
    def values(self) -> tuple[str, ...]:
        return self.conditions[0].values


@dataclass(frozen=True)
class Filter:
    options: tuple[Option, ...]
    """The columns that it may be about. Fitting leaves one."""
    terms: tuple[Term, ...] = ()
    loose: float = 0
    """As `Term.loose`. A loose filter is dropped if its word has a better use."""
    negated: bool = False
    origin: Origin = "own"
    only_for: Roots = frozenset()
    """A definition of one measure leaves the others alone."""

    @property
    def option(self) -> Option:
        """The first, which in a fit is the one chosen."""
        return self.options[0]

    @property
    def columns(self) -> set[str]:
        return {option.of for option in self.options}

    @property
    def is_presence(self) -> bool:
        """It asks only that a cell be filled, or that a related row exist."""
        return self.option.op == "not_empty"

    @property
    def picks_values(self) -> bool:
        return not (self.negated or self.is_presence)

    def overlaps(self, other: "Filter") -> bool:
        return not self.columns.isdisjoint(other.columns)


Filters = tuple[Filter, ...]
