"""Rates with their intervals, and the test for paired results."""

from dataclasses import dataclass
from math import sqrt

_Z = 1.96


@dataclass
class Rate:
    hits: int = 0
    n: int = 0

    def add(self, hit: bool) -> None:
        self.hits += hit
        self.n += 1

    @property
    def percent(self) -> float | None:
        return round(100 * self.hits / self.n, 1) if self.n else None

    @property
    def interval(self) -> tuple[float, float]:
        """Wilson's, at 95%, in percent."""
        if not self.n:
            return 0.0, 100.0
        centre = self.hits + _Z**2 / 2
        reach = _Z * sqrt(self.hits * (self.n - self.hits) / self.n + _Z**2 / 4)
        low, high = (round(abs(100 * end / (self.n + _Z**2)), 1) for end in (centre - reach, centre + reach))
        return low, high

    @property
    def opposite(self) -> "Rate":
        return Rate(self.n - self.hits, self.n)

    def as_json(self) -> dict[str, object]:
        return {"percent": self.percent, "interval": self.interval, "hits": self.hits, "n": self.n}


def balanced(one: Rate, other: Rate) -> tuple[float, float] | None:
    """The mean of two rates and its 95% margin, by the normal approximation. It needs both."""
    if not (one.n and other.n):
        return None
    shares = [(rate.hits / rate.n, rate.n) for rate in (one, other)]
    variance = sum(share * (1 - share) / n for share, n in shares)
    return round(50 * sum(share for share, _ in shares), 1), round(50 * _Z * sqrt(variance), 1)


def mcnemar(gained: int, lost: int) -> float:
    """The exact two-sided p-value: how often fair coins would split the flips at least this unevenly."""
    flips, ways, tail = gained + lost, 1, 0
    for heads in range(min(gained, lost) + 1):
        tail += ways
        ways = ways * (flips - heads) // (heads + 1)
    return min(1.0, 2 * tail / (1 << flips))
