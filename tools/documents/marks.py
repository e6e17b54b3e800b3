"""Where the marks of Markdown or HTML stand in a text as written, and which of them belong together."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from secondsource.tools.documents.blocks import Block, block_at
from secondsource.tools.documents.formats.html_hidden import EMPTY_TAGS

Span = tuple[int, int]

OPTIONAL_ENDS = ("p", "li", "dt", "dd", "tr", "td", "th", "thead", "tbody", "option", "head", "body", "html")
"""The elements that need no end tag."""
_QUOTES = {"“": "”", "«": "»", "‘": "’", '"': '"', "(": ")", "[": "]", "==": "=="}

_HTML = r"""
    (?P<comment> <!--(?:(?!<!--).)*?--> )
  | (?P<tag> <(?P<slash>/?)(?P<name>[a-z][a-z\d-]*)(?:\s(?:[^<>"']|"[^"<]*"|'[^'<]*')*+)?/?> )
  | &\#?\w{1,32};"""
_MARKDOWN = r"""
  | \\. | <\w+:[^\s<>]*> | \[\^[^\s\[\]]+\]
  | (?P<run> \*+ | _+ | ~+ | `+ )
  | (?P<label> !?\[\[(?:[^\[\]|\n]*\|)? | !?\[ )
  | (?P<target> \]\] | \]\((?:[^()\n]|\([^()\n]*\))*+\) | \]\[[^\[\]^]*\] | \] )"""
_HTML_MARK, _MARKDOWN_MARK = (re.compile(each, re.I | re.S | re.X) for each in (_HTML, _HTML + _MARKDOWN))
_EDITORIAL = re.compile(r"<!--\s*(?:editorial\s*:|(/)editorial)", re.I)
_QUOTE = re.compile(r"""[“”«»‘"()\[\]]|’(?!\w)|==(?=\w)|(?<=\S)==""")
# Other straight single quotes may be apostrophes.
_SINGLE_QUOTED = re.compile(r"(?<!\w)'(?=[^\W\d])(?:[^']|(?<=\w)'(?=\w))*+(?<=[.,!?])'(?!\w)")
# An empty row's cells lie between its own tags and the words.
_NEIGHBOURS = 3


class Pair(NamedTuple):
    """Two marks that enclose something. An end tag that is left out has no width."""

    opener: Span
    closer: Span
    name: str = ""
    """The tag's, if it is one."""


class Marks:
    """The marks of one text. `blocks` are its words, which tell a mark from a character that is shown."""

    def __init__(self, text: str, blocks: Sequence[Block], is_html: bool) -> None:
        self._text, self._blocks = text, blocks
        found = list((_HTML_MARK if is_html else _MARKDOWN_MARK).finditer(text))
        self._units = [each.span() for each in found if each.lastgroup not in ("run", "label", "target")]
        hidden = [each for each in found if is_html or not self._is_shown(each.start())]
        pairs = [*_elements(hidden), *self._inline(hidden), *(p for each in blocks for p in _quoted(each))]
        self._ends = sorted((span, pair) for pair in pairs for span in pair[:2])

    def near(self, start: int, end: int) -> set[Pair]:
        """The pairs with a mark in a stretch, or next to it."""
        first, last = (bisect_left(self._ends, at, key=lambda each: each[0][0]) for at in (start, end))
        return {pair for _, pair in self._ends[max(first - _NEIGHBOURS, 0) : last + _NEIGHBOURS]}

    def unit_around(self, at: int) -> Span:
        """The tag, entity or escape that an offset would split. Else just that offset."""
        index = bisect_right(self._units, at, key=lambda unit: unit[1])
        return next((unit for unit in self._units[index : index + 1] if unit[0] < at), (at, at))

    def _is_shown(self, at: int) -> bool:
        index = block_at(self._blocks, at)
        return any(block.index_of(at) < block.index_of(at + 1) for block in self._blocks[index : index + 1])

    def _inline(self, marks: Sequence[re.Match[str]]) -> Iterator[Pair]:
        """Emphasis, code spans and links. Each asterisk is a mark, since a run may close two stretches."""
        opened: dict[str, list[Span]] = defaultdict(list)
        for mark in marks:
            start, end = mark.span()
            if mark.lastgroup == "label":
                opened["["].append(mark.span())
            elif mark.lastgroup == "target" and opened["["]:
                yield Pair(opened["["].pop(), mark.span())
            elif mark.lastgroup == "run" and mark[0][0] == "`":
                if opened[mark[0]]:
                    yield Pair(opened[mark[0]].pop(), mark.span())
                elif not mark[0].startswith("```"):
                    opened[mark[0]].append(mark.span())
            elif mark.lastgroup == "run":
                before, after = self._text[start - 1 : start].strip(), self._text[end : end + 1].strip()
                may_close = before and (before.isalnum() or not after.isalnum())
                waiting = opened[mark[0][0]]
                while may_close and waiting and start < end:
                    yield Pair(waiting.pop(), (start, start + 1))
                    start += 1
                waiting += [(at, at + 1) for at in range(start, end) if after]


def _elements(marks: Sequence[re.Match[str]]) -> Iterator[Pair]:
    """HTML's elements, and the comments that mark a stretch as editorial."""
    opened: list[tuple[str, Span]] = []
    editorial: list[Span] = []
    for mark in marks:
        if found := _EDITORIAL.match(mark[0]):
            if not found[1]:
                editorial.append(mark.span())
            elif editorial:
                yield Pair(editorial.pop(), mark.span())
        name = (mark["name"] or "").lower()
        if not name or name in EMPTY_TAGS or mark[0].endswith("/>"):
            continue
        left_out = (mark.start(), mark.start())
        if not mark["slash"]:
            if opened and opened[-1][0] == name and name in OPTIONAL_ENDS:
                yield Pair(opened.pop()[1], left_out, name)
            opened.append((name, mark.span()))
        elif any(name == each for each, _ in reversed(opened)):
            while (inner := opened.pop())[0] != name:
                yield Pair(inner[1], left_out, inner[0])
            yield Pair(inner[1], mark.span(), name)


def _quoted(block: Block) -> Iterator[Pair]:
    """Quotation marks, brackets and highlighting, however they are encoded."""
    opened: dict[str, list[Span]] = defaultdict(list)
    for start, end in (found.span() for found in _SINGLE_QUOTED.finditer(block.text)):
        yield Pair(block.locate(start, start + 1), block.locate(end - 1, end))
    for mark in _QUOTE.finditer(block.text):
        span = block.locate(*mark.span())
        if opened[mark[0]]:
            yield Pair(opened[mark[0]].pop(), span)
        elif mark[0] in _QUOTES and not (mark[0] == '"' and block.text[: mark.start()][-1:].isalnum()):
            opened[_QUOTES[mark[0]]].append(span)
