"""Lists of phrases as regular expressions, and the words around a place in a text."""

import re
from collections.abc import Iterable

_REACH = 40
_LAST_WORD = re.compile(r"([\w'’]+)[ \t-]$")
_NEXT_WORD = re.compile(r"[ \t]([^\W\d]+)")


def blanked(text: str, spans: Iterable[tuple[int, int]]) -> str:
    """The text with these spans as underscores, so that offsets hold."""
    chars = list(text)
    for start, end in spans:
        chars[start:end] = "_" * (end - start)
    return "".join(chars)


def any_of(phrases: Iterable[str]) -> str:
    """A pattern for the longest of these phrases that does not stop inside a word."""
    ordered = sorted(phrases, key=len, reverse=True)
    choices = [re.escape(phrase).replace(r"\ ", r"\s") + r"\b" * phrase[-1].isalnum() for phrase in ordered]
    return f"(?:{'|'.join(choices)})" if choices else "(?!)"


def ending_at(pattern: re.Pattern[str], text: str, at: int) -> re.Match[str] | None:
    """The match of a short pattern, anchored with $, that ends at this place."""
    return pattern.search(text, max(0, at - _REACH), at)


def word_before(text: str, at: int) -> str:
    found = ending_at(_LAST_WORD, text, at)
    return found[1] if found else ""


def word_after(text: str, at: int) -> str:
    found = _NEXT_WORD.match(text, at)
    return found[1] if found else ""


class Contexts:
    """Regular expressions in which @ marks the place being asked about."""

    def __init__(self, patterns: Iterable[str]) -> None:
        sides = (pattern.split("@") for pattern in patterns)
        self._sides = [
            (re.compile(rf"(?:(?<!\w)|(?=\W))(?:{before})$", re.I), re.compile(after, re.I))
            for before, after in sides
        ]

    def hold(self, text: str, at: int) -> bool:
        return any(after.match(text, at) and ending_at(before, text, at) for before, after in self._sides)
