"""Where a claim stands among a document's plain words, and the way back to the characters as given."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby, pairwise, repeat, takewhile
from typing import TYPE_CHECKING, NamedTuple

from secondsource.agent.mending.splicing import Splicer
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit, EditKind
from secondsource.tools.documents.blocks import Block, block_at
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import fold, stem, words

if TYPE_CHECKING:
    from spacy.tokens import Doc

Span = tuple[int, int]

_LINK = re.compile(r"\[\[.*?\]\]|\[[^\[\]]*\][(\[]|<a\b.*?</a>", re.I | re.S)
# A value from the evidence must stay text in the document.
_MARKUP = re.compile(r"[\[\]<>|*`\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|(?<!\w)_|://")
# How far before a block's first word, or after its last, the markup of a link may stand.
_LINK_REACH = 500
_PIECE = re.compile(r"\s+|\S+")
_LINE_END = re.compile(r"\r\n?|\n")
# In a quotation, a wrapped line opens with its marker.
_GAP = re.compile(r"\s*[\r\n][\s>]*|\s+")
_BROKEN_COMPOUND = re.compile(r"(?<=\w-)[^\S\r\n]*[\r\n][\s>]*")


class Change(NamedTuple):
    """Characters of a block's plain text, and what takes their place."""

    start: int
    end: int
    now: str


class Page:
    """A document, as the edits to it need it."""

    def __init__(self, text: str, lang: str, reader: Reader, asides: Sequence[Stretch]) -> None:
        self.text, self.lang, self.reader, self.asides = text, lang, reader, Stretches(asides)
        self.splicer = Splicer(text)
        self.blocks = self.splicer.blocks
        first_line = int(text.startswith("\ufeff"))
        self._line_starts = [first_line, *(found.end() for found in _LINE_END.finditer(text)), len(text)]
        self._is_decomposed = unicodedata.normalize("NFD", text) == text != unicodedata.normalize("NFC", text)
        self._apostrophe = "’" if text.count("’") > text.count("'") else "'"

    def lines(self, start: int, end: int) -> Span:
        """The whole lines that some characters lie on, with their line ends."""
        first, last = (bisect_right(self._line_starts, at) for at in (start, end - 1))
        return self._line_starts[first - 1], self._line_starts[last]

    @cached_property
    def first_uses(self) -> dict[str, int]:
        """Where the stem of each word first stands."""
        uses = (
            (stem(word), block.locate(*found.span())[0])
            for block in self.blocks
            for found in re.finditer(r"\w+", block.text)
            for word in words(found[0])
        )
        return dict(reversed(list(uses)))

    @cached_property
    def sections(self) -> list[range]:
        """For each block, the indexes of those that no heading parts from it."""
        return self._runs(lambda block: block.kind == "heading")

    @cached_property
    def lists(self) -> list[range]:
        """For each block, the indexes of the unbroken run of its list's items or its table's cells."""
        return self._runs(lambda block: (block.kind, block.lead_in))

    @cached_property
    def totals(self) -> list[int]:
        """The indexes of the cells in rows that give a total."""
        return [at for at, block in enumerate(self.blocks) if block.row and "total" in words(block.row[0])]

    def _runs(self, key: Callable[[Block], object]) -> list[range]:
        runs: list[range] = []
        for _, group in groupby(self.blocks, key):
            run = range(len(runs), len(runs) + len(list(group)))
            runs += [run] * len(run)
        return runs

    def in_its_style(self, now: str, was: str) -> str:
        """New words with the file's own accents and apostrophes, and the spaces and wraps of the old ones."""
        gaps = chain(_GAP.findall(_BROKEN_COMPOUND.sub("", was)), repeat(" "))
        now = re.sub(" ", lambda _: next(gaps), now)
        now = now.replace("'", self._apostrophe)
        return unicodedata.normalize("NFD", now) if self._is_decomposed else now

    def place(self, stretch: Stretch) -> "Place | None":
        """None where the stretch does not lie in one block."""
        index = block_at(self.blocks, stretch.start)
        held = [block for block in self.blocks[index : index + 2] if block.extent[0] < stretch.end]
        if len(held) != 1 or held[0].runs_on:
            return None
        [block] = held
        start, end = block.index_of(stretch.start), block.index_of(stretch.end)
        around = [span for span in sentences_of(block) if span[0] < end and start < span[1]]
        return Place(self, index, (start, end), (around[0][0], around[-1][1])) if around else None


def sentences_of(block: Block) -> list[Span]:
    """Start and end of each sentence in a block's text. A bold label is no sentence, nor is a citation."""
    if block.kind == "cell":
        return [(0, len(block.text))]
    skip = len(block.label) if block.label != block.text else 0
    edges = [skip, *(block.index_of(at) for each in block.citations for at in each), len(block.text)]
    return [
        (first + start, first + end)
        for first, last in zip(edges[::2], edges[1::2], strict=True)
        for start, end in sentence_spans(block.text[first:last])
    ]


@dataclass(frozen=True)
class Place:
    """Where a claim and its sentence stand in a block."""

    page: Page
    index: int
    claim: Span
    sentence: Span

    @property
    def block(self) -> Block:
        return self.page.blocks[self.index]

    @property
    def text(self) -> str:
        return self.block.text

    @property
    def said(self) -> str:
        return self.text[slice(*self.sentence)]

    @cached_property
    def parse(self) -> "Doc":
        """Of the sentence, so its offsets start there."""
        return self.page.reader.english.nlp(self.said)

    def find(self, phrase: str) -> Span | None:
        """The one place in the claim where a phrase stands."""
        pattern = re.compile(rf"(?<![\w.,]){re.escape(phrase.strip())}(?!\w|[.,]\d)", re.I)
        found = [match.span() for match in pattern.finditer(self.text, self.claim[0], self.claim[1] + 2)]
        found = [span for span in found if span[0] < self.claim[1]]
        return found[0] if len(found) == 1 and phrase.strip() else None

    def is_linked(self, span: Span) -> bool:
        start, end = self.block.locate(*span)
        first, last = self.block.extent
        links = _LINK.finditer(self.page.text, max(first - _LINK_REACH, 0), last + _LINK_REACH)
        return any(link.start() < end and start < link.end() for link in links)

    def edit(self, changes: Sequence[Change], kind: EditKind, source: str) -> Edit | None:
        """One edit for them all, with what lies between kept. None if a change would take markup with it."""
        text, placed = self.page.text, []
        for change in sorted(map(self._tightened, changes)):
            start, end = self.block.locate(change.start, change.end)
            plain = self.text[change.start : change.end]
            if _letters(text[start:end]) != _letters(plain) or _MARKUP.search(change.now):
                return None
            if change.now != plain:
                placed.append(Change(start, end, self.page.in_its_style(change.now, text[start:end])))
        if not placed or any(one.end > other.start for one, other in pairwise(placed)):
            return None
        now = placed[0].now + "".join(
            text[one.end : other.start] + other.now for one, other in pairwise(placed)
        )
        start, end = placed[0].start, placed[-1].end
        return Edit(start=start, end=end, was=text[start:end], now=now, kind=kind, source=source)

    def _tightened(self, change: Change) -> Change:
        """Words that stay are left alone if there is markup among them, as in "about **$5**"."""
        plain = self.text[change.start : change.end]
        if self.page.text[slice(*self.block.locate(change.start, change.end))] == plain:
            return change
        old, new = _PIECE.findall(plain), _PIECE.findall(change.now)
        head = _shared(old[:-1], new[:-1])
        tail = _shared(old[:head:-1], new[:head:-1])
        before, after = len("".join(old[:head])), len("".join(old[len(old) - tail :]))
        return Change(change.start + before, change.end - after, change.now[before : len(change.now) - after])


def _letters(text: str) -> str:
    """What is left of a text however it is spaced, wrapped or encoded. Markup is not lost."""
    return fold(_GAP.sub("", text)).replace("\u2010", "-")


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
