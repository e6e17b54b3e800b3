"""The tokens that one check may use, shared by its concurrent requests and searches."""

import threading

from secondsource.schemas.errors import BudgetSpent
from secondsource.schemas.report import Usage


class Budget:
    """A check overruns its limit by at most one request, whatever the concurrency.

    A request's cost is known only once it is answered, so each first reserves the most that it can cost.
    While those in flight could use up the limit, the next one waits to see what they really cost.
    """

    def __init__(self, limit: int, section: str = "claude") -> None:
        """`section` is the one in the settings that holds the limit."""
        self.usage = Usage()
        self._limit, self._section = limit, section
        self._spent = 0
        self._reserved = 0
        self._changed = threading.Condition()

    def reserve(self, ceiling: int) -> None:
        with self._changed:
            self._changed.wait_for(lambda: not self._reserved or self._spent + self._reserved < self._limit)
            if self._spent >= self._limit:
                raise BudgetSpent(
                    f"The budget of {self._limit:,} tokens is spent. "
                    f"Raise budget under [{self._section}] in secondsource.toml, or check a shorter text."
                )
            self._reserved += ceiling

    def settle(self, ceiling: int, used: Usage | None) -> None:
        """None is a request that timed out. It may be billed all the same, so it costs its ceiling."""
        with self._changed:
            self.usage += used or Usage(requests=1)
            self.charge(ceiling, ceiling if used is None else used.input_tokens + used.output_tokens)

    def charge(self, ceiling: int, tokens: int) -> None:
        """Settles a reservation for work whose usage is reported elsewhere."""
        with self._changed:
            self._reserved -= ceiling
            self._spent += tokens
            self._changed.notify_all()
