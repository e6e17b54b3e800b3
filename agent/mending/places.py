"""Where a claim stands among a document's plain words, and the way back to the characters as given."""

import re
from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise, takewhile
from typing import TYPE_CHECKING, NamedTuple

from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit, EditKind
from secondsource.tools.documents import Block, read_blocks
from secondsource.tools.sources.sentences import sentence_spans

if TYPE_CHECKING:
    from spacy.tokens import Doc

Span = tuple[int, int]

_LINK = re.compile(r"\[\[.*?\]\]|\[[^\[\]]*\][(\[]|<a\b.*?</a>", re.I | re.S)
# A value from the evidence must stay text in the document.
_MARKUP = re.compile(r"[\[\]<>|*`\\\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]|(?<!\w)_|://")
_PIECE = re.compile(r"\s+|\S+")


class Change(NamedTuple):
    """Characters of a block's plain text, and what takes their place."""

    start: int
    end: int
    now: str


class Page:
    def __init__(self, text: str, lang: str, reader: Reader, asides: Sequence[Stretch]) -> None:
        self.text, self.lang, self.reader, self.asides = text, lang, reader, asides
        self.blocks = read_blocks(text)
        self.extents = [block.locate(0, len(block.text)) for block in self.blocks]

    def place(self, stretch: Stretch) -> "Place | None":
        """None where the stretch does not lie in one block."""
        held = [
            n for n, (start, end) in enumerate(self.extents) if start < stretch.end and stretch.start < end
        ]
        if len(held) != 1:
            return None
        block = self.blocks[held[0]]
        start, end = (
            bisect_left(range(len(block.text)), at, key=lambda n: block.locate(n, n + 1)[0])
            for at in (stretch.start, stretch.end)
        )
        around = [span for span in sentences_of(block) if span[0] < end and start < span[1]]
        return Place(self, held[0], (start, end), (around[0][0], around[-1][1])) if around else None


def sentences_of(block: Block) -> list[Span]:
    """A bold label is no sentence."""
    if block.kind == "cell":
        return [(0, len(block.text))]
    skip = len(block.label) if block.label != block.text else 0
    return [(start + skip, end + skip) for start, end in sentence_spans(block.text[skip:])]


@dataclass(frozen=True)
class Place:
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
        first, last = self.page.extents[self.index]
        links = _LINK.finditer(self.page.text, self.page.text.rfind("\n", 0, first) + 1, last + 200)
        return any(link.start() < end and start < link.end() for link in links)

    def edit(self, changes: Sequence[Change], kind: EditKind, source: str) -> Edit | None:
        """One edit for them all, with what lies between kept. None if a change would take markup with it."""
        text, placed = self.page.text, []
        for change in sorted(map(self._tightened, changes)):
            start, end = self.block.locate(change.start, change.end)
            plain = self.text[change.start : change.end]
            if text[start:end].split() != plain.split() or _MARKUP.search(change.now):
                return None
            placed += [Change(start, end, change.now)] if change.now != plain else []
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


def _shared(ours: Sequence[str], theirs: Sequence[str]) -> int:
    return len(list(takewhile(lambda pair: pair[0] == pair[1], zip(ours, theirs, strict=False))))
