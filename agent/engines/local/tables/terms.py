"""A sentence as terms: each stored value, figure, set phrase and other word is one."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cache, cached_property
from typing import Any

from secondsource.graphstore.tables.store import Cell
from secondsource.tools.text.negation import Negation, negators
from secondsource.tools.text.words import fold, word_lists
from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

_TOKEN = re.compile(r"n['’]t\b|['’](?:s|ve|re|d|ll|m)\b|[^\W_]+?(?=n['’]t\b)|[^\W_]+|[^\s_-]", re.I)
_LONGEST_CUE = 3
_PUNCTUATION = frozenset(',.!()"“”•◦▪')


class Closeness(IntEnum):
    """How a word of the text stands to a word of the schema."""

    SAME = 0
    RELATED = 1
    """Another form, an abbreviation or a synonym."""
    NEAR = 2
    """By their embeddings."""


@dataclass(eq=False)
class Term:
    text: str
    start: int
    end: int
    quantity: Quantity | None = None
    period: Period | None = None
    place: int = 0
    """What an ordinal stands for."""
    cells: tuple[Cell, ...] = ()
    """The stored values that it may name."""
    is_respelt: bool = False
    """Its cells are spelt otherwise than it is."""
    is_several: bool = False
    """It names more than one value: "North or South"."""
    cues: frozenset[str] = frozenset()
    """The lists of data/cues.toml that hold it."""
    links: dict[str, Closeness] = field(default_factory=dict)
    """The words of the schema's names that it may stand for."""

    @cached_property
    def lower(self) -> str:
        return fold(self.text)

    @property
    def unit(self) -> str:
        return self.quantity.unit if self.quantity else ""

    @property
    def is_open(self) -> bool:
        """It is an amount with a bound on one side only."""
        return self.quantity is not None and None in (self.quantity.low, self.quantity.high)

    @property
    def is_punctuation(self) -> bool:
        return self.text in _PUNCTUATION

    @property
    def is_word(self) -> bool:
        return self.lower.isalnum() and not (self.quantity or self.period)

    @property
    def is_glue(self) -> bool:
        """It is grammar, and says nothing of the data."""
        return self.is_punctuation or self.cued("be", "have", "preposition", "article", "idle")

    def cued(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)


Terms = Sequence[Term]


def meanings() -> dict[str, Any]:
    return word_lists(__package__, "meanings")


@cache
def listed(*path: str) -> frozenset[str]:
    """One of the lists in data/meanings.toml."""
    found: Any = meanings()
    for key in path:
        found = found.get(key, "")
    return frozenset(found.split())


def runs(text: str, longest: int) -> Iterator[tuple[int, int, str]]:
    """Every run of words up to a length: its start, its end and its folded spelling."""
    found = [(match.span(), fold(match.group())) for match in re.finditer(r"[^\W_]+", text)]
    for at, ((start, _), _) in enumerate(found):
        spelled: list[str] = []
        for (_, end), word in found[at : at + longest]:
            spelled.append(word)
            yield start, end, " ".join(spelled)


def words_between(text: str, start: int, end: int) -> Iterator[Term]:
    """The words and set phrases of a stretch, longest phrase first."""
    tokens = list(_TOKEN.finditer(text, start, end))
    while tokens:
        for size in range(min(_LONGEST_CUE, len(tokens)), 0, -1):
            if cues := _cues().get(tuple(fold(token[0]) for token in tokens[:size]), frozenset()):
                break
        first, last, tokens = tokens[0].start(), tokens[size - 1].end(), tokens[size:]
        yield Term(text[first:last], first, last, cues=cues)


def is_set_phrase(phrase: str) -> bool:
    return tuple(phrase.split()) in _cues()


@cache
def _cues() -> dict[tuple[str, ...], frozenset[str]]:
    negating = negators(Negation.PARTICLE | Negation.ABSENCE | Negation.EXCEPTION | Negation.PREFIX)
    found: dict[tuple[str, ...], frozenset[str]] = {(word,): frozenset({"negation"}) for word in negating}
    for cue, phrases in word_lists(__package__, "cues").items():
        for phrase in phrases.split(", "):
            key = tuple(phrase.split())
            found[key] = found.get(key, frozenset()) | {cue}
    return found


def cued(terms: Terms, *cues: str) -> Term | None:
    return next((term for term in terms if term.cued(*cues)), None)


def before(terms: Terms, term: Term) -> Terms:
    """Nearest first."""
    return terms[: terms.index(term)][::-1]


def after(terms: Terms, term: Term) -> Terms:
    return terms[terms.index(term) + 1 :]


def first(terms: Terms, *skipping: str) -> Term:
    """The first that has none of these cues, or an empty term."""
    return next((term for term in terms if not term.cued(*skipping)), Term("", 0, 0))


def taken_for(terms: Terms | frozenset[Term], meant: str) -> str:
    said = " ".join(term.text for term in sorted(terms, key=lambda term: term.start))
    return f"“{said}” is taken to mean {meant}."
