"""Finds the few passages, among very many, that share the rarest terms with a question."""

import heapq
import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence


class Index:
    """An inverted index. Passages go by their position, and the caller decides what a term is."""

    def __init__(self, passages: Iterable[Iterable[str]]) -> None:
        self._holders: dict[str, list[int]] = {}
        self._size = 0
        for at, terms in enumerate(passages):
            self._size += 1
            for term in set(terms):
                self._holders.setdefault(term, []).append(at)

    def __contains__(self, term: str) -> bool:
        return term in self._holders

    def holders(self, term: str) -> Sequence[int]:
        return self._holders.get(term, ())

    def rarity(self, term: str) -> float:
        """Inverse document frequency. A term that no passage holds counts like one that a single one does."""
        return math.log(1 + self._size / max(len(self.holders(term)), 1))

    def search(self, terms: Iterable[str], limit: int, allowed: Callable[[int], bool]) -> list[int]:
        """The best first, and the earlier of two that tie."""
        scores: dict[int, float] = defaultdict(float)
        for term in sorted(set(terms)):
            rarity = self.rarity(term)
            for at in self.holders(term):
                scores[at] += rarity
        return heapq.nsmallest(limit, filter(allowed, scores), key=lambda at: (-scores[at], at))
