"""Clause boundaries by punctuation and conjunctions alone, in English and Spanish, with no parser."""

import re
from enum import Flag, auto
from functools import cache

_CONJUNCTIONS = "(?:and|but|while|whereas|y|pero|mientras)"


class Break(Flag):
    """The places at which a sentence may be cut, and the sets of them that callers go by."""

    STATEMENT = auto()
    """A semicolon, or a comma with a conjunction: each side is likely to stand by itself."""
    COMMA = auto()
    """Any comma or semicolon."""
    CONJUNCTION = auto()
    ASIDE = auto()
    """A colon or a bracket."""
    DASH = auto()

    PHRASE = COMMA | CONJUNCTION
    """Parts the items of a list too, to keep a figure or name with its own words."""
    PUNCTUATION = COMMA | ASIDE | DASH


_PATTERNS = {
    Break.STATEMENT: rf";\s|, {_CONJUNCTIONS} ",
    Break.COMMA: r"[,;]\s",
    Break.CONJUNCTION: rf" {_CONJUNCTIONS} ",
    Break.ASIDE: r":\s|[()]",
    Break.DASH: "—",
}


def clause_spans(text: str, breaks: Break = Break.PHRASE) -> list[tuple[int, int]]:
    """Start and end of each clause of a sentence, without what parts them. There is always one."""
    cuts = list(_pattern(breaks).finditer(text))
    starts = [0, *(cut.end() for cut in cuts)]
    ends = [*(cut.start() for cut in cuts), len(text)]
    return list(zip(starts, ends, strict=True))


def split_clauses(text: str, breaks: Break = Break.PHRASE) -> list[str]:
    """The text of each clause."""
    return [text[start:end] for start, end in clause_spans(text, breaks)]


def clause_around(text: str, start: int, end: int, breaks: Break = Break.PHRASE) -> tuple[int, int]:
    """Start and end of the clause that holds a stretch. A break inside the stretch does not count."""
    return clause_spans(text[:start], breaks)[-1][0], end + clause_spans(text[end:], breaks)[0][1]


@cache
def _pattern(breaks: Break) -> re.Pattern[str]:
    return re.compile("|".join(_PATTERNS[each] for each in breaks))
