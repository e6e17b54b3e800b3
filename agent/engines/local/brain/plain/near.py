"""Whether a word that the brain lacks means one that it has."""

from collections.abc import Callable, Sequence

from secondsource.tools.models.entailment import Entailment

# Low, because a verb and the key of its object, such as "offers" and `activities`, lie far apart.
_NEAR = 0.15
_SURE = 0.9
_LIKELY = 0.7


class NearWords:
    """Finds words of like meaning by embeddings, and rules out opposites by entailment."""

    def __init__(self, entailment: Callable[[], Entailment]) -> None:
        self._entailment = entailment

    def nearest(self, word: str, others: Sequence[str], least: float = _NEAR) -> list[str]:
        """The other words that are near this one, nearest first. `least` is a cosine."""
        from secondsource.tools.models.embedding import load_embedding

        vectors = load_embedding().embed([word, *others])
        ranked = sorted(zip(vectors[1:] @ vectors[0], others, strict=True), reverse=True)
        return [other for likeness, other in ranked if likeness >= least]

    def follows(self, ours: str, theirs: str) -> bool:
        """Whether a sentence in the claim's words follows from one in the brain's."""
        return self._entailment().score([(ours, theirs)])[0].entails >= _SURE

    def sameness(self, ours: str, theirs: str) -> float:
        """From 0, unless the claim's sentence follows from the brain's, to 2 if the reverse holds too."""
        forth, back = (each.entails for each in self._entailment().score([(ours, theirs), (theirs, ours)]))
        return forth + back if forth >= _SURE or (forth >= _LIKELY and back >= _SURE) else 0
