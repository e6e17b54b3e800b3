"""A text as terms: each of the store's values, each figure and each set phrase is one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property

from secondsource.agent.tables.wording import cue_phrases
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold, words

_TOKEN = re.compile(r"n['’]t\b|['’](?:s|ve|re|d|ll|m)\b|[^\W_]+?(?=n['’]t\b)|[^\W_]+|[^\s-]", re.I)
LONGEST_CUE = 4


@dataclass(eq=False)
class Term(Word):
    cells: tuple[Cell, ...] = ()
    """The stored values that it may name."""
    loose: float = 0
    """For an ordinary word that is also a value: how likely it is to mean that value. A name has 0."""
    cues: frozenset[str] = frozenset()
    """The lists of data/cues.toml that hold it. A question marks its own word of degree as "compares"."""

    @property
    def unit(self) -> str | None:
        """None if it is no figure, and empty for a plain number."""
        return self.quantity.unit if self.quantity else None

    def cued(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @cached_property
    def is_plain(self) -> bool:
        """A word, as against a name, a figure or punctuation."""
        return not self.mark and not self.is_punctuation


Span = tuple[int, int]
Terms = Sequence[Term]


def runs(text: str, longest: int) -> Iterator[tuple[Span, str]]:
    """Every run of words up to a length, with its folded spelling."""
    found = [(match.span(), fold(match.group())) for match in re.finditer(r"[^\W_]+", text)]
    for at, ((start, _), _) in enumerate(found):
        spelled: list[str] = []
        for (_, end), word in found[at : at + longest]:
            spelled.append(word)
            yield (start, end), " ".join(spelled)


def plain_terms(text: str, taken: Mapping[Span, Term]) -> list[Term]:
    """The terms already found, with the words and set phrases between them."""
    found = list(taken.values())
    covered = {at for start, end in taken for at in range(start, end)}
    free = [token.span() for token in _TOKEN.finditer(text) if covered.isdisjoint(range(*token.span()))]
    at = 0
    while at < len(free):
        size, cues = _cue_at(text, free[at : at + LONGEST_CUE])
        start, end = free[at][0], free[at + size - 1][1]
        found.append(Term(text[start:end], start, end, fold(text[start:end]), cues=cues))
        at += size
    return sorted(found, key=lambda term: term.start)


def _cue_at(text: str, tokens: Sequence[Span]) -> tuple[int, frozenset[str]]:
    """How many of these tokens make the longest set phrase, and its cues."""
    for size in range(len(tokens), 0, -1):
        written = text[tokens[0][0] : tokens[size - 1][1]]
        whole = written[0].isalnum() and written[-1].isalnum() and not re.search(r"[,;:()]", written)
        if whole and (cues := cue_phrases().get(tuple(words(written)))):
            return size, cues
    return 1, frozenset()


def before(terms: Terms, term: Term, skipping: Sequence[str] = ()) -> Term | None:
    earlier = terms[: terms.index(term)]
    return next((other for other in reversed(earlier) if other.lower not in skipping), None)


def after(terms: Terms, term: Term, skipping: Sequence[str] = ()) -> Term | None:
    return next((other for other in rest_after(terms, term) if other.lower not in skipping), None)


def rest_after(terms: Terms, term: Term) -> Terms:
    return terms[terms.index(term) + 1 :]


def word_before(terms: Terms, term: Term) -> str:
    """Folded. Empty if there is none, or if the term is not one of these."""
    previous = before(terms, term) if term in terms else None
    return previous.lower if previous else ""


def word_after(terms: Terms, term: Term) -> str:
    following = after(terms, term)
    return following.lower if following else ""


def cued(terms: Terms, *cues: str) -> Term | None:
    return next((term for term in terms if term.cued(*cues)), None)


def modifies(term: Term, terms: Terms) -> bool:
    """It stands before a noun, as an adjective does."""
    following = after(terms, term) if term in terms else None
    is_finite = term.tag in ("VBD", "VBZ", "VBP") and term.dep != "amod"
    return following is not None and (following.is_noun or following.lower == "ones") and not is_finite
