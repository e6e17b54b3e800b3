"""Edits that keep the markup whole, for a document whose prose may lie in the fields of a JSON object."""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Sequence

from secondsource.agent.mending.splicing import BrokenMarkupError, Splicer
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.block_parser import block_parser, first_unpaired_line
from secondsource.tools.documents.front_matter import is_unclosed
from secondsource.tools.documents.marks import Span
from secondsource.tools.documents.markup import LINE_END
from secondsource.tools.documents.outline import Outline, link_definitions
from secondsource.tools.documents.structured import Content, Part


class DocumentSplicer:
    """Edits to a whole document. Each field of a JSON document is a text of its own."""

    def __init__(self, text: str, is_html: bool = False) -> None:
        self.content, self._is_html = Content.of(text, "en"), is_html
        self._splicers: dict[int, Splicer] = {}

    def splicer(self, part: Part) -> Splicer:
        if part.offsets[0] not in self._splicers:
            self._splicers[part.offsets[0]] = Splicer(part.text, self._is_html)
        return self._splicers[part.offsets[0]]

    def after_marks(self, at: int) -> int:
        """As `Splicer.after_marks`."""
        part = self.content.part_at(at)
        return part.offsets[self.splicer(part).after_marks(bisect_left(part.offsets, at))]

    def cuts(self, going: Sequence[Span], staying: Sequence[Span]) -> list[Edit]:
        """As `Splicer.cuts`."""
        return [
            self._in_document(edit, part)
            for part in self._parts(going)
            for edit in self.splicer(part).cuts(_within(part, going), _within(part, staying))
        ]

    def loose_notes(self, edits: Sequence[Edit]) -> list[Edit]:
        """As `Splicer.loose_notes`."""
        return [
            self._in_document(note, part)
            for part, ours in self._by_part(edits)
            for note in self.splicer(part).loose_notes(ours)
        ]

    def require_whole(self, edits: Sequence[Edit]) -> None:
        """Raises BrokenMarkupError unless the rest of the document would parse as it does."""
        for part, ours in self._by_part(edits):
            for edit in ours:
                if harm := self.splicer(part).damage(edit, ours, is_ours=False):
                    raise BrokenMarkupError(harm)

    def _parts(self, spans: Sequence[Span]) -> list[Part]:
        return list(
            {part.offsets[0]: part for part in (self.content.part_at(at) for at, _ in spans)}.values()
        )

    def _by_part(self, edits: Sequence[Edit]) -> Iterator[tuple[Part, list[Edit]]]:
        for part in self._parts([(edit.start, edit.end) for edit in edits]):
            ours = [
                edit.model_copy(
                    update={
                        "start": start,
                        "end": end,
                        "was": part.text[start:end],
                        "now": self.content.unescape(edit.now),
                    }
                )
                for edit in edits
                for start, end in _within(part, [(edit.start, edit.end)])
            ]
            yield part, ours

    def _in_document(self, edit: Edit, part: Part) -> Edit:
        start, end = part.span(edit.start, edit.end)
        was, now = self.content.text[start:end], self.content.escape(edit.now)
        return edit.model_copy(update={"start": start, "end": end, "was": was, "now": now})


def require_whole_rewrite(text: str, rewritten: str, is_html: bool) -> None:
    """Raises BrokenMarkupError if a rewritten document has a flaw in its markup that the first had not."""
    before = Content.of(text, "en")
    try:
        after = Content.of(rewritten, "en")
    except InputError:
        after = None
    if after is None or after.is_structured != before.is_structured:
        raise BrokenMarkupError("break its JSON")
    if flaws := _flaws(after, is_html) - _flaws(before, is_html):
        raise BrokenMarkupError(next(iter(flaws)))


def _flaws(content: Content, is_html: bool) -> Counter[str]:
    flaws = Counter[str]()
    for text in (part.text for part in content.parts):
        if is_html:
            flaws += Outline(text, True, {}).flaws
            continue
        flaws += Outline(text, False, link_definitions(text)).flaws
        flaws["leave a code fence open"] += first_unpaired_line(block_parser().parse(text)) is not None
        flaws["leave its front matter open"] += is_unclosed(LINE_END.sub("\n", text))
    return flaws


def _within(part: Part, spans: Sequence[Span]) -> list[Span]:
    """Those that lie in a part, as offsets of its text."""
    if not part.path:
        return list(spans)
    return [
        (bisect_left(part.offsets, start), bisect_left(part.offsets, end))
        for start, end in spans
        if part.offsets[0] <= start and end <= part.offsets[-1]
    ]
