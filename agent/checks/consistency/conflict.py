"""Two places in a document that cannot both be right, and the words that the search goes by."""

from dataclasses import dataclass
from functools import cache

from secondsource.schemas.claim import Stretch
from secondsource.tools.text.words import word_lists, words


@dataclass(frozen=True)
class Conflict:
    first: Stretch
    second: Stretch
    problem: str


@cache
def phrases(name: str, lang: str) -> frozenset[str]:
    return frozenset(word_lists(__package__, "wording")[lang][name].split(", "))


def says(text: str, name: str, lang: str) -> bool:
    """Whether the text holds one of a list's phrases."""
    spelled = f" {' '.join(words(text))} "
    return any(f" {phrase} " in spelled for phrase in phrases(name, lang))


def is_only(text: str, name: str, lang: str) -> bool:
    return " ".join(words(text)) in phrases(name, lang)
