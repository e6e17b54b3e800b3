"""Markdown's notation as patterns, for readers of megabytes, which a full parse would slow too much."""

import html
import re
from collections.abc import Iterator

LINE_END = re.compile(r"\r\n|\r|\n")
LINK = re.compile(
    r"\[\[(?P<wiki>[^\[\]\n]++(?:\n[^\[\]\n]++)*+)\]\]"
    r"|\[(?P<label>[^\[\]]*)\]\((?P<path>(?:[^()\n]{1,2000}+|\([^()\n]*\)){0,9}+)\)"
)
"""A wikilink, or a label with its path."""
# Brackets belong to an address only in pairs, as in /wiki/Mercury_(planet).
ADDRESS = re.compile(r"https?://(?:[^\s<>()\[\]\"`|]|\([^\s<>()]*\))+", re.I)
_NUMBERS = r"\d{1,3}(?:\s?[,–-]\s?\d{1,3})*"
_NUMBERED = rf"""(?:\[\[{_NUMBERS}\]\]|\[{_NUMBERS}\])(?:\((?:[^\s()]|\([^\s()]*\))*+(?:\ "[^"\n]*")?\))?"""
_NUMBERED_RUN = rf"{_NUMBERED}(?:[,;]\ ?{_NUMBERED})*"
NUMBERED_CITATIONS = re.compile(rf"\({_NUMBERED_RUN}\)|{_NUMBERED_RUN}")
"""Such as `[1]`, `[2](address)` and `([1], [3])`."""
ENTITY = re.compile(r"&#?\w{1,32};")
STRUCK_ELEMENT = re.compile(
    r"<(?:(del|s|strike)(?=[\s>])|(\w+)(?=\s[^<>]{0,200}?line-through))[^<>]{0,500}+>"
    r"(?:(?!</?(?:\1|\2)[\s>]).){0,2000}+</(?:\1|\2)>",
    re.I | re.S,
)
"""HTML whose words are struck out."""

# A stretch stops at the next opening mark, which keeps a run of unclosed ones linear.
_EMPHASIS = re.compile(
    r"(?<![\\\w])(\*{1,3}|_{1,3}|==)(?!\s|\1)(.(?:(?!\s\1\S|(?<![\\\w])\1\w).){0,499}?)(?<=[^\s\\])\1(?!\w)"
)
_ESCAPE = re.compile(r"\\([!-/:-@\[-`{-~])")
_CELL = re.compile(r"(?:[^|\\\[]++|\[\[[^\[\]]*\]\]|\\\||[^|])*+")


def without_emphasis(text: str) -> str:
    """One line without its marks of bold, italics and highlighting, which may be nested once."""
    text, found = _EMPHASIS.subn(r"\2", text)
    return _EMPHASIS.sub(r"\2", text) if found else text


def unescaped(text: str) -> str:
    """With the character that each backslash escape and HTML entity stands for."""
    return ENTITY.sub(lambda entity: html.unescape(entity[0]), _ESCAPE.sub(r"\1", text))


def cell_spans(line: str, start: int = 0) -> Iterator[tuple[int, int]]:
    """Where each cell of a table's row lies. A pipe that is escaped, or in a wikilink, is text."""
    at, end = start + line.startswith("|", start), len(line.rstrip())
    while at < end and (cell := _CELL.match(line, at)):
        yield cell.span()
        at = cell.end() + 1


def row_cells(line: str) -> list[str]:
    """The cells of a table's row as written, without the spaces around them."""
    line = line.strip()
    return [line[start:end].strip() for start, end in cell_spans(line)]
