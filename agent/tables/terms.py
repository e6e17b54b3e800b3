"""A text as terms: each of the store's values, each figure and each set phrase is one."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from secondsource.agent.tables.wording import cue_phrases
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.syntax import Word
from secondsource.tools.words import fold, words

_TOKEN = re.compile(r"n['’]t\b|['’](?:s|ve|re|d|ll|m)\b|[^\W_]+?(?=n['’]t\b)|[^\W_]+|[^\s-]")
_LONGEST_CUE = 4


@dataclass(eq=False)
class Term(Word):
    cells: tuple[Cell, ...] = ()
    """The stored values that it may name."""
    loose: float = 0
    """For an ordinary word that is also a value: how likely it is to mean that value. A name has 0."""
    cues: frozenset[str] = frozenset()

    def cued(self, *cues: str) -> bool:
        return not self.cues.isdisjoint(cues)

    @cached_property
    def is_plain(self) -> bool:
        """A word, as against a name, a figure or punctuation."""
        return not self.mark and not self.is_punctuation


class Token(NamedTuple):
    start: int
    end: int
    text: str


Span = tuple[int, int]
Terms = Sequence[Term]


def tokens_of(text: str) -> list[Token]:
    return [Token(*found.span(), found.group()) for found in _TOKEN.finditer(text)]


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
    free = [
        token
        for token in tokens_of(text)
        if not any(start < token.end and token.start < end for start, end in taken)
    ]
    at = 0
    while at < len(free):
        size, cues = _cue_at(text, free[at : at + _LONGEST_CUE])
        start, end = free[at].start, free[at + size - 1].end
        found.append(Term(text[start:end], start, end, fold(text[start:end]), cues=cues))
        at += size
    return sorted(found, key=lambda term: term.start)


def _cue_at(text: str, tokens: Sequence[Token]) -> tuple[int, frozenset[str]]:
    for size in range(len(tokens), 0, -1):
        written = text[tokens[0].start : tokens[size - 1].end]
        whole = written[0].isalnum() and written[-1].isalnum() and not re.search(r"[,;:()]", written)
        if whole and (cues := cue_phrases().get(tuple(words(written)))):
            return size, cues
    return 1, frozenset()


def before(terms: Terms, term: Term, skipping: Sequence[str] = ()) -> Term | None:
    earlier = terms[: terms.index(term)]
    return next((other for other in reversed(earlier) if other.lower not in skipping), None)


def after(terms: Terms, term: Term, skipping: Sequence[str] = ()) -> Term | None:
    later = terms[terms.index(term) + 1 :]
    return next((other for other in later if other.lower not in skipping), None)


def cued(terms: Terms, *cues: str) -> Term | None:
    return next((term for term in terms if term.cued(*cues)), None)


def modifies(term: Term, terms: Terms) -> bool:
    """It stands before a noun, as an adjective does."""
    following = after(terms, term) if term in terms else None
    is_finite = term.tag in ("VBD", "VBZ", "VBP") and term.dep != "amod"
    return following is not None and (following.is_noun or following.lower == "ones") and not is_finite
