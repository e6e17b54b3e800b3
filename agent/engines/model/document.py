"""The text in numbered sentences, and as a model is shown it."""

import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from itertools import groupby

from secondsource.schemas.claim import Stretch
from secondsource.tools.documents.blocks import LONGEST_BLOCK, Block, blocks_to_check
from secondsource.tools.text.sentences import sentence_spans

_LINE = re.compile(r"\S(?:[^\r\n]*\S)?")
_LINK_TITLE = re.compile(
    r"""(?:\]\(|^ {0,3}\[[^\]^]+\]: *)[^\s"']+\s+(["'])([^\r\n]{1,2000}?)\1(?=\s*\)|\s*$)""", re.M
)
_SHOWN_WHOLE = 40_000
"""Characters. Of a longer text, a request shows the opening and what is near its questions."""
_OPENING, _LOOK_BACK = 12, 12


@dataclass(frozen=True, eq=False)
class Sentence:
    """A sentence, a heading, a table cell, a line of code or a link's title, without markup."""

    index: int
    text: str
    kind: str
    group: int
    """Shared by the sentences of one paragraph, row or code block."""
    frame: tuple[int, ...]
    """The sentences that it stands under: headings, a lead-in, its column's header and its row's label."""
    block: Block | None = field(repr=False)
    offset: int
    """Where it starts: in its block, or in the document if it is taken from there as it stands."""

    @property
    def id(self) -> str:
        return f"s{self.index + 1}"

    @property
    def section(self) -> str:
        return self.block.headings[-1] if self.block and self.block.headings else ""

    def place(self, start: int = 0, end: int | None = None) -> Stretch:
        """Where `text[start:end]` lies in the document as given."""
        start, end = self.offset + start, self.offset + (len(self.text) if end is None else end)
        if self.block and self.kind != "code":
            start, end = self.block.locate(start, end)
        return Stretch(start=start, end=end)


class Document:
    def __init__(self, text: str) -> None:
        self.sentences: list[Sentence] = []
        self.too_long: list[Stretch] = []
        self._is_long = len(text) > _SHOWN_WHOLE
        self._latest: dict[str, tuple[int, ...]] = {}
        """By a block's text, the sentences of the last block to have it."""
        group, column = 0, -1
        for block in blocks_to_check(text):
            is_cell = block.kind in ("cell", "header")
            group += not (is_cell and 0 <= column < block.column_index)
            column = block.column_index if is_cell else -1
            self._add(block, group, text)
        for number, title in enumerate(_LINK_TITLE.finditer(text), group + 1):
            self.sentences.append(
                Sentence(len(self.sentences), title[2], "link title", number, (), None, title.start(2))
            )
        self._groups = {key: list(each) for key, each in groupby(self.sentences, lambda one: one.group)}
        self.by_id = {sentence.id: sentence for sentence in self.sentences}

    def around(self, sentence: Sentence) -> list[Sentence]:
        """Its paragraph or row, and what that stands under."""
        return [*(self.sentences[at] for at in sentence.frame), *self._groups[sentence.group]]

    def shown(
        self, wanted: Collection[Sentence], wording: Callable[[Sentence], str] = lambda one: one.text
    ) -> list[dict[str, dict[str, str]]]:
        """Block by block, each sentence under its id."""
        sentences = self.sentences
        if self._is_long:
            near = {at for one in wanted for at in range(max(one.index - _LOOK_BACK, 0), one.index)}
            near |= {other.index for one in wanted for other in self.around(one)} | set(range(_OPENING))
            sentences = [one for one in sentences if one.index in near]
        groups = (list(each) for _, each in groupby(sentences, lambda one: one.group))
        return [{group[0].kind: {one.id: wording(one) for one in group}} for group in groups]

    def _add(self, block: Block, group: int, text: str) -> None:
        above = (*block.headings, block.lead_in, *((block.column, block.row[0]) if block.row else ()))
        frame = tuple(
            dict.fromkeys(at for said in above if said != block.text for at in self._latest.get(said, ()))
        )
        kind = {"cell": "row", "header": "table header"}.get(block.kind, block.kind)
        first = len(self.sentences)
        for offset, said in _pieces(block, text):
            sentence = Sentence(len(self.sentences), said, kind, group, frame, block, offset)
            if block.runs_on or len(said) > LONGEST_BLOCK:
                self.too_long.append(sentence.place())
            else:
                self.sentences.append(sentence)
        self._latest[block.text] = tuple(range(first, len(self.sentences)))


def _pieces(block: Block, text: str) -> Iterator[tuple[int, str]]:
    if block.kind == "code":
        # A table of results is read by its lines and their spacing.
        yield from ((line.start(), line[0]) for line in _LINE.finditer(text, *block.extent))
    elif block.kind in ("heading", "cell", "header") or block.runs_on:
        yield 0, block.text
    else:
        yield from ((start, block.text[start:end]) for start, end in sentence_spans(block.text))
