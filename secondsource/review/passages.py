"""The sentence that holds a claim, and the edits that reword or cut it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from secondsource.agent.mending.documents import DocumentSplicer
from secondsource.agent.mending.places import sentences_of
from secondsource.agent.mending.splicing import BrokenMarkupError
from secondsource.html_documents import is_html_document
from secondsource.review.edits import with_line_ends_of
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.documents.marks import Span
from secondsource.tools.documents.structured import Content
from secondsource.tools.text.sentences import sentence_spans


class Cuts(NamedTuple):
    edits: tuple[Edit, ...] = ()
    harm: str = ""
    """Where there are none, what a cut would do."""


@dataclass(frozen=True)
class DocumentPassage:
    start: int
    end: int
    """Characters of the text as given."""
    text: str
    """With its markup, but without the escapes of a JSON document."""
    line: int


class Passages:
    def __init__(self, text: str) -> None:
        self._text = text

    def around(self, stretch: Stretch) -> DocumentPassage:
        held = [span for span in self._sentences if span[0] < stretch.end and stretch.start < span[1]]
        return self._passage(
            min([stretch.start, *(span[0] for span in held)]), max([stretch.end, *(span[1] for span in held)])
        )

    def on_line(self, number: int) -> DocumentPassage | None:
        lines = self._text.split("\n")
        if self._content.is_structured or not 0 < number <= len(lines):
            return None
        start = sum(len(line) + 1 for line in lines[: number - 1])
        return self._passage(start, start + len(lines[number - 1].rstrip()))

    def reworded(self, passage: DocumentPassage, wording: str) -> Edit:
        # Browsers send every line end as CRLF, whatever the document uses.
        now = self._content.escape(with_line_ends_of(self._text, wording))
        was = self._text[passage.start : passage.end]
        return Edit(start=passage.start, end=passage.end, was=was, now=now, kind="replace", source="")

    def whole(self, edits: Sequence[Edit]) -> list[Edit]:
        """The edits, with the cuts of the footnotes that they leave loose.

        Raises:
            BrokenMarkupError: The rest of the document would not parse as it does.
        """
        self._document.require_whole(edits)
        return [*edits, *self._document.loose_notes(edits)]

    def cuts(self, going: Sequence[Stretch], staying: Sequence[Stretch]) -> Cuts:
        """Each one's sentence or, where other claims share that, its clause. All or none."""
        spans = [span for claim in going if (span := self._words_to_cut(claim, staying))]
        if len(spans) < len(going):
            return Cuts(harm="harm the other claims in its sentence")
        try:
            return Cuts(tuple(self._document.cuts(spans, [(each.start, each.end) for each in staying])))
        except BrokenMarkupError as error:
            return Cuts(harm=error.harm)

    def _words_to_cut(self, claim: Stretch, staying: Sequence[Stretch]) -> Span | None:
        passage = self.around(claim)
        inside = Stretch(start=passage.start, end=passage.end)
        others = [each for each in staying if each.overlaps(inside)]
        if not others:
            return passage.start, passage.end
        before = [each.end for each in others if each.end <= claim.start]
        # Later clauses lean on the first, for their subject if nothing else.
        if not before or any(map(claim.overlaps, others)):
            return None
        return self._document.after_marks(max(before)), claim.end

    @cached_property
    def _document(self) -> DocumentSplicer:
        return DocumentSplicer(self._text, is_html_document(self._text))

    @property
    def _content(self) -> Content:
        return self._document.content

    @cached_property
    def _sentences(self) -> list[Span]:
        """Each with the emphasis, link or footnote marks that are its alone."""
        return [
            part.span(*splicer.widened(*block.locate(*span)))
            for part in self._content.parts
            for splicer in [self._document.splicer(part)]
            for block in splicer.blocks
            for span in (*sentence_spans(block.label), *sentences_of(block))
        ]

    def _passage(self, start: int, end: int) -> DocumentPassage:
        return DocumentPassage(start, end, self._content.decoded(start, end), line_number(self._text, start))
