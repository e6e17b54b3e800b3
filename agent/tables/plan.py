"""How a claim is to be put to the tables."""

from dataclasses import dataclass

from secondsource.schemas.table_assertion import TableAssertion


@dataclass(frozen=True)
class TableReading:
    """One way to understand a claim. The claim holds if every assertion does."""

    assertions: tuple[TableAssertion, ...]
    assumptions: tuple[str, ...] = ()


@dataclass(frozen=True)
class TablePlan:
    readings: tuple[TableReading, ...] = ()
    """Rivals: the claim is settled only if they all end the same way."""
    excuses: tuple[TableReading, ...] = ()
    """Less likely readings. None can earn a pass, but a claim that holds on one is not called false."""
    guesses: tuple[str, ...] = ()
    """What the planner was unsure of. A mismatch may then be its own fault."""
    gaps: tuple[str, ...] = ()
    """The guesses on which a match proves nothing either: it may be chance, or the producer's own slip."""
    obstacle: str = ""
    """Why there is no reading."""
