"""How a claim is to be put to the tables."""

from dataclasses import dataclass

from secondsource.schemas.table_assertion import Condition, TableAssertion

Reading = tuple[TableAssertion, ...]
"""One way to understand a claim. The claim holds if every assertion does."""


@dataclass(frozen=True)
class Doubt:
    """Why the figure that a claim asks for may not be the one that it means."""

    cause: str
    cure: str
    leaving_out: Condition | None = None
    """The condition that would leave out the rows in doubt, if that is all that it is about."""
    may_pass: bool = False
    """It only keeps the claim from being refuted."""


@dataclass(frozen=True)
class TablePlan:
    readings: tuple[Reading, ...] = ()
    """The claim is settled only if they all end the same way."""
    others: tuple[Reading, ...] = ()
    """Less likely readings. None can earn a pass, but a claim that holds on one is not called false."""
    guesses: tuple[str, ...] = ()
    """What the readings take for granted. With any, a mismatch may be their fault, and refutes nothing."""
    is_near: bool = False
    """A word was matched by its embedding, which earns level 2 at most."""
    doubt: Doubt | None = None
    """With one, the claim is neither verified nor refuted."""
    choices: tuple[Reading, ...] = ()
    """What a person may choose from, if the claim is left open."""
    term: str = ""
    """The sentence's words for what is measured."""
    obstacle: str = ""
    """Why there is no reading."""
    hints: tuple[str, ...] = ()
    """What may be behind that."""
    error: str = ""
    """The store failed, which leaves the claim unchecked."""
