"""Short reports, drawn from whatever statements the evidence allows."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from random import Random

from secondsource.evals.seeding.drafts import Statement, laid_out
from secondsource.evals.seeding.english import data

Maker = Callable[[], Statement | None]
"""Draws one statement, or fails to."""

_LENGTH = 6
_DRAWS = 12


def reports(makers: Sequence[Maker], rng: Random) -> Iterator[list[str | Statement]]:
    """Makers take turns, until they have nothing new to say."""
    said: set[tuple[str, ...]] = set()

    def fresh(maker: Maker) -> Statement | None:
        for _ in range(_DRAWS):
            if (statement := maker()) and statement.faults:
                gist = (statement.query or statement.faults[0].why, statement.subject)
                if gist not in said:
                    said.add(gist)
                    return statement
        return None

    def drawn() -> Iterator[Statement]:
        found = True
        while found:
            found = False
            for statement in filter(None, map(fresh, rng.sample(makers, len(makers)))):
                found = True
                yield statement

    return in_order(drawn(), rng)


def in_order(statements: Iterator[Statement], rng: Random) -> Iterator[list[str | Statement]]:
    while batch := list(islice(statements, _LENGTH)):
        yield laid_out(rng.choice(data("forms")["titles"]), batch)
