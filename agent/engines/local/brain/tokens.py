"""A statement as a row of tokens, and the lists of small words that give it its shape."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from secondsource.tools.text.negation import Negation, negators
from secondsource.tools.text.words import STRAIGHT_QUOTES, fold, word_lists

_TOKEN = re.compile(
    r"\w+?(?=n't\b)|n't\b|'s\b|(?<=s)'(?= )|\d+(?:[.,]\d+)+[^\W_]*|(?:[^\W_][\u0300-\u036f]*)+[+#]*"
    r"|(?<!\w)-(?=\d)|[^\s\"'`_-]"
)
SMALL = ("be", "have", "do", "articles", "relatives", "prepositions", "idle")
"""The lists of words that name no key."""
_SPELLED_OUT = {"n't": "not", "'": "'s"}


class Token(NamedTuple):
    word: str
    """Folded."""
    start: int
    end: int


Run = tuple[Token, ...]


def word_list(name: str) -> Any:
    """An entry of data/plain.toml."""
    if name == "negators":
        return negators(Negation.PARTICLE | Negation.ABSENCE)
    return word_lists(__package__, "plain")[name]


def is_a(token: Token, *lists: str) -> bool:
    return any(token.word in word_list(name) for name in lists)


def has(run: Run, *lists: str) -> bool:
    return any(is_a(token, *lists) for token in run)


def tokens_of(text: str) -> Run:
    """Every word and sign but hyphens, quotation marks and the final stop."""
    found = [
        Token(_SPELLED_OUT.get(match[0], fold(match[0])), *match.span())
        for match in _TOKEN.finditer(text.translate(STRAIGHT_QUOTES))
    ]
    return tuple(found[:-1] if found and found[-1].word in ".!;" else found)


def said(run: Run) -> str:
    return " ".join(token.word for token in run)


def without(run: Run, *lists: str) -> Run:
    return tuple(token for token in run if not is_a(token, *lists))


def after(run: Run, *lists: str) -> Run:
    """What follows any leading words of these lists."""
    while run and is_a(run[0], *lists):
        run = run[1:]
    return run


def until(run: Run, *lists: str) -> Run:
    """What comes before any closing words of these lists."""
    return after(run[::-1], *lists)[::-1]


def halves(run: Run) -> Iterator[tuple[Run, Run]]:
    """Each way to cut a run in two that leaves something on both sides."""
    return ((run[:at], run[at:]) for at in range(1, len(run)))


def around(run: Run, *words: str) -> Iterator[tuple[Run, Run]]:
    """What stands before and after each of these words."""
    return ((run[:at], run[at + 1 :]) for at, token in enumerate(run) if token.word in words)


def thirds(run: Run) -> Iterator[tuple[Run, Run, Run]]:
    """Each stretch of a run, with what stands before and after it."""
    for start in range(len(run)):
        for end in range(start + 1, len(run) + 1):
            yield run[:start], run[start:end], run[end:]
