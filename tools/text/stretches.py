"""Stretches of one text, such as its claims, searched by place."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable
from itertools import accumulate
from typing import Generic, TypeVar

from secondsource.schemas.claim import Stretch

_Held = TypeVar("_Held", bound=Stretch)
_Other = TypeVar("_Other", bound=Stretch)


class Stretches(Generic[_Held]):
    def __init__(self, stretches: Iterable[_Held]) -> None:
        self._held = sorted(stretches, key=lambda each: each.start)
        self._reach = list(accumulate((each.end for each in self._held), max))

    def overlapping(self, other: Stretch) -> list[_Held]:
        """In order of their starts."""
        first = bisect_right(self._reach, other.start)
        last = bisect_left(self._held, other.end, key=lambda each: each.start)
        return [each for each in self._held[first:last] if each.overlaps(other)]

    def clear_of(self, others: Iterable[_Other]) -> list[_Other]:
        """Those of the others that overlap none of these."""
        return [other for other in others if not self.overlapping(other)]
