"""Words as names and types are compared."""

import re
from functools import cache
from typing import NamedTuple

from secondsource.tools.text.words import fold, word_lists

# Dotted initials are one word, so that "B.B.C." is "BBC".
_TOKEN = re.compile(r"[^\W\d_](?:\.[^\W\d_](?![^\W_])|\. [A-Z](?=\.))+|(?:[^\W_]|[\u0300-\u036f])+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


class Token(NamedTuple):
    start: int
    end: int
    text: str
    lower: str

    @property
    def key(self) -> str:
        return _singular(self.lower)


def tokens(text: str) -> list[Token]:
    return [
        Token(*found.span(), found[0], re.sub("[. ]", "", fold(found[0]))) for found in _TOKEN.finditer(text)
    ]


def keys(text: str) -> tuple[str, ...]:
    """The words that tell one name from another."""
    found = [token.key for token in tokens(text)]
    return tuple(key for key in found if key not in listed("connectors")) or tuple(found)


def spaced(identifier: str) -> str:
    return " ".join(_HUMP.sub(" ", identifier).replace("_", " ").split())


@cache
def listed(name: str) -> frozenset[str]:
    """One of the lists in data/wording.toml."""
    return frozenset(word_lists(__package__, "wording")[name])


def _singular(word: str) -> str:
    if len(word) < 4 or word.endswith("ss"):
        return word
    return word[:-2] if word.endswith("oes") else word.removesuffix("s")
