"""The words that negate, and the test of whether a text holds one."""

import re
from enum import Flag, auto
from functools import cache

from secondsource.tools.text.words import fold, word_lists

# "Isn't" and "cannot" hold their "not" inside one word.
_FUSED_NOT = re.compile(r"n't\b|(?<=\bcan)not\b")


class Negation(Flag):
    """The kinds of word in data/negation.toml, and the sets of them that callers go by."""

    ADVERB = auto()
    DETERMINER = auto()
    CONJUNCTION = auto()
    PRONOUN = auto()
    ABSENCE = auto()
    EXCEPTION = auto()
    PREFIX = auto()
    FALSITY = auto()

    PARTICLE = ADVERB | DETERMINER
    """Words that can be lifted out to leave the opposite statement, for a reader that does so."""
    GRAMMATICAL = PARTICLE | CONJUNCTION | PRONOUN
    """Words that make their clause negative."""
    DENIAL = GRAMMATICAL | ABSENCE | FALSITY
    """Words that can set two statements of one fact against each other."""
    EXCLUSION = PARTICLE | CONJUNCTION | ABSENCE | EXCEPTION
    """Words that rule out the value or item beside them."""


def is_negated(text: str, kinds: Negation = Negation.DENIAL, lang: str | None = None) -> bool:
    """Whether the text holds a negation of these kinds, in this language or else in any."""
    return _pattern(kinds, lang).search(_FUSED_NOT.sub(" not", fold(text))) is not None


@cache
def negators(kinds: Negation = Negation.GRAMMATICAL) -> frozenset[str]:
    """The single English words of these kinds, for text that is already cut into words."""
    return frozenset(entry for entry in _entries(kinds, "en") if " " not in entry)


def _entries(kinds: Negation, lang: str | None) -> list[str]:
    languages = word_lists(__package__, "negation")
    tables = [languages[lang]] if lang in languages else languages.values()
    return [entry for table in tables for kind in kinds for entry in table[str(kind.name).lower()]]


@cache
def _pattern(kinds: Negation, lang: str | None) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(_entries(kinds, lang))})\b")
