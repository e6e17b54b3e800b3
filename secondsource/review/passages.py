"""The sentence that holds a claim, and the edits that reword or cut it."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

from secondsource.agent.mending.places import sentences_of
from secondsource.review.edits import with_line_ends_of
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import Edit
from secondsource.tools.documents.blocks import line_number, read_blocks
from secondsource.tools.documents.structured import Content

_OPENING = re.compile(r"[*_`\[]*\Z")
_CLOSING = re.compile(r"(?:[*_`]|\]\([^()\s]*\)|\]\]| ?\[\^?\d{1,3}\])*")
_PAIRED = re.compile(r"[*_`\[\]()<>\"“”]")
_MARKER = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)]|#+)[ \t]+)?")
_LINE_END = re.compile(r"[ \t]*(?:\r?\n|\Z)")
_BLANK_LINE = re.compile(r"[ \t]*\r?\n")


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

    def cuts(self, going: Sequence[Stretch], staying: Sequence[Stretch]) -> tuple[Edit, ...]:
        """Each one's sentence or, where other claims share that, its clause. All or none."""
        spans: list[tuple[int, int]] = []
        for claim in going:
            span = self._cut(claim, staying)
            if span is None:
                return ()
            if spans and span[0] < spans[-1][1]:
                earlier = spans.pop()
                span = min(earlier[0], span[0]), max(earlier[1], span[1])
            spans.append(span)
        return tuple(
            Edit(start=start, end=end, was=self._text[start:end], now="", kind="cut", source="")
            for start, end in spans
        )

    def _cut(self, claim: Stretch, staying: Sequence[Stretch]) -> tuple[int, int] | None:
        passage = self.around(claim)
        inside = Stretch(start=passage.start, end=passage.end)
        others = [each for each in staying if each.overlaps(inside)]
        if not others:
            return self._with_its_space(passage.start, passage.end)
        before = [each.end for each in others if each.end <= claim.start]
        # Later clauses lean on the first, for their subject if nothing else.
        if not before or any(map(claim.overlaps, others)):
            return None
        return None if _PAIRED.search(self._text, max(before), claim.end) else (max(before), claim.end)

    @cached_property
    def _content(self) -> Content:
        return Content.of(self._text, "en")

    @cached_property
    def _sentences(self) -> list[tuple[int, int]]:
        """Each with the emphasis, link or footnote marks that enclose it."""
        found = []
        for part in self._content.parts:
            for block in read_blocks(part.text):
                for span in sentences_of(block):
                    start, end = block.locate(*span)
                    opening = _OPENING.search(part.text, max(start - 8, 0), start)
                    closing = _CLOSING.match(part.text, end)
                    assert opening and closing
                    found.append((part.offsets[opening.start()], part.offsets[closing.end()]))
        return found

    def _passage(self, start: int, end: int) -> DocumentPassage:
        return DocumentPassage(start, end, self._content.decoded(start, end), line_number(self._text, start))

    def _with_its_space(self, start: int, end: int) -> tuple[int, int]:
        """A sentence with the space beside it; or with its line and bullet, if it has those to itself."""
        text = self._text
        line_start, line_end = text.rfind("\n", 0, start) + 1, _LINE_END.match(text, end)
        if line_end and _MARKER.fullmatch(text, line_start, start):
            blank = _BLANK_LINE.match(text, line_end.end())
            stood_alone = not line_start or text.endswith(("\n\n", "\n\r\n"), 0, line_start)
            return line_start, blank.end() if blank and stood_alone else line_end.end()
        if not line_end and text.startswith(" ", end):
            return start, end + 1
        return len(text[:start].rstrip(" ")), end
