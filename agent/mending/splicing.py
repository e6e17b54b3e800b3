"""Edits that keep the markup whole: marks go or stay in pairs, and a parser confirms the result."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

from secondsource.agent.mending.applying import apply_edits, collide
from secondsource.schemas.edit import Edit
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.blocks import Block, block_at, read_blocks
from secondsource.tools.documents.marks import Marks, Pair, Span
from secondsource.tools.documents.markup import LINE_END, NUMBERED_CITATIONS
from secondsource.tools.documents.outline import NOTE_MARK, Outline, link_definitions
from secondsource.tools.text.words import INVISIBLE

_UNSEEN = f"{INVISIBLE}\u200c\u200d"
_SPACE = rf"(?:[{_UNSEEN}]|[^\S\r\n])"
_GAP = rf"(?:\\?(?:\r\n|\r|\n)(?:{_SPACE}|>)*+|{_SPACE}|&nbsp;|<br ?/?>)*+"
_GAP_AFTER, _GAP_BEFORE = re.compile(_GAP, re.I), re.compile(rf"{_GAP}\Z", re.I)
_BREAK = re.compile(r"<br ?/?>|\\[\r\n]", re.I)
_LONGEST_GAP = 200
_NOTHING = re.compile(rf"(?:[\s{_UNSEEN}]|&nbsp;|<br ?/?>|</?t[dh]\b[^<>]*>)*+", re.I)
_LINKED_NOTE = (
    r"<sup\b[^<>]*>\[?<a\b[^<>]*>[^<>]{1,6}</a>\]?</sup>|<a\b[^<>]*><sup\b[^<>]*>[^<>]{1,6}</sup></a>"
)
_NOTE = re.compile(
    rf"""{_SPACE}?(?:{NOTE_MARK.pattern}(?:\([^\s()]*\))? | (?>{NUMBERED_CITATIONS.pattern}))(?!:)
      | <sup\b[^<>]*>\[?[\d,*†\ ]{{1,9}}\]?</sup> | 【[^【】]{{1,40}}】 | {_LINKED_NOTE}""",
    re.I | re.X,
)
_DEFINITION = re.compile(
    rf"^ {{0,3}}{NOTE_MARK.pattern}:.*"
    r"(?:\n(?!\[\^|#|[-*+] )[ \t]*\S.*|(?:\n[ \t\r]*)+\n(?: {4}|\t).*)*",
    re.M,
)
_INDENT = re.compile(rf"(?:{_SPACE}|>)*+")
_HTML_LABEL = re.compile(r"(<(b|strong)>)([^<>*]*\w[.:]?)(</\2>)(?=:?\s)", re.I)
_LINE_OPENING = re.compile(
    rf"(?:{_SPACE}|>)*+"
    rf"(?:(?:(?P<item>[-*+]|(?P<number>\d+)[.)])|•|#+|{NOTE_MARK.pattern}:){_SPACE}+(?:\[[ xX]\] )?)?"
)
_LINE_CLOSING = re.compile(rf"(?:{_SPACE}|[#\\])*+(?:\r\n|\r|\n|\Z)")
_UNDERLINE = re.compile(r"(?:(?:=+|-{2,}) *(?:\r?\n|\Z))?")
_BLANK_LINES = re.compile(rf"(?:(?:{_SPACE}|>)*+(?:\r\n|\r|\n))*")
_GOES_WHEN_EMPTY = re.compile("p|li|ul|ol|dl|dt|dd|tr|blockquote|figcaption|caption|h[1-6]")
_INLINE = re.compile("|a|abbr|b|cite|code|em|font|i|ins|kbd|mark|q|small|span|strong|sub|sup|time|u")
# A longer bold lead-in that ends in a full stop says something by itself.
_LONGEST_LABEL = 2


class BrokenMarkupError(InputError):
    """An edit cannot be made whole. `harm` is what it would do, as in "leave <a> open"."""

    def __init__(self, harm: str) -> None:
        super().__init__(f"That would {harm}. Reword it so that each mark and tag has its partner.")
        self.harm = harm


class Splicer:
    """Edits to one text in Markdown or HTML."""

    def __init__(self, text: str, is_html: bool = False) -> None:
        self._text, self._is_html = text, is_html
        self.blocks = read_blocks(_with_plain_marks(text) if is_html else text)

    def widened(self, start: int, end: int, *, with_blocks: bool = False) -> Span:
        """Some words with their footnote marks, and with the marks that enclose nothing else."""
        first, last = self._marks.unit_around(start), self._marks.unit_around(end)
        if first == last and first[0] < first[1]:
            return start, end
        span = first[0], last[1]
        while True:
            start, end = span
            span = start, self._after_notes(end)
            for pair in self._marks.near(start, end):
                may_go = _INLINE.fullmatch(pair.name) or (
                    with_blocks and _GOES_WHEN_EMPTY.fullmatch(pair.name)
                )
                if may_go and self._holds_only(pair, start, end):
                    span = min(span[0], pair.opener[0]), max(span[1], pair.closer[1])
            if span == (start, end):
                return span

    def after_marks(self, at: int) -> int:
        """Where the closing marks and footnote marks end that follow some words."""
        at = self._after_notes(at)
        ends = [pair.closer[1] for pair in self._marks.near(at, at) if pair.closer[0] == at < pair.closer[1]]
        return self.after_marks(ends[0]) if ends else at

    def cut(self, start: int, end: int, staying: Sequence[Span] = (), *, is_first: bool = False) -> Edit:
        """The edit that takes some words out, and any label, bullet or mark that would be left empty.

        A sentence takes its citation along, which would else seem to back the sentence before.

        Args:
            staying: Words that must not go with them.
            is_first: What stands before it in its paragraph is cut too, and has taken the space between.

        Raises:
            BrokenMarkupError: It would strand a label that must stay, or the items under it.
        """
        end = self._with_its_citation(start, end, staying)
        start, end = self.widened(self._with_its_label(start, end, staying), end, with_blocks=True)
        pairs = self._marks.near(start, end)
        closers = self._written([p.closer for p in pairs if p.opener[0] < start <= p.closer[0] < end])
        openers = self._written([p.opener for p in pairs if start <= p.opener[0] < end < p.closer[1]])
        opens, closes = self._opens_a_block(start), self._closes_a_block(end)
        left = _reach(_GAP_BEFORE.search(self._text, max(start - _LONGEST_GAP, 0), start))[0]
        right = _reach(_GAP_AFTER.match(self._text, end))[1]
        if opens and closes:
            # A line break that parts it from the line above, or else from the one below, goes with it.
            if _BREAK.search(self._text, left, start):
                return self._edit(left, end, closers + openers)
            if _BREAK.search(self._text, end, right):
                return self._edit(start, right, closers + openers)
            lines = None if closers or openers else self._lines(start, end)
            return self._edit(*(lines or (start, end)), closers + openers)
        if opens or (not closers and any(pair.opener[1] == left for pair in pairs) and not closes):
            return self._edit(start, right, closers + openers)
        if closes or right == end or (not openers and any(pair.closer[0] == right for pair in pairs)):
            return self._edit(left, end, closers + openers)
        if is_first and not closers:
            return self._edit(start, right, openers)
        if not openers:
            return self._edit(left, end, closers)
        return self._edit(left, right, closers + self._text[end:right] + openers)

    def cuts(self, going: Sequence[Span], staying: Sequence[Span]) -> list[Edit]:
        """The cuts of several stretches, with the footnotes that they leave loose. Neighbours go as one."""
        spans: list[Span] = []
        for start, end in sorted(going):
            if spans and self._go_together(spans[-1], (start, end)):
                start, end = spans[-1][0], max(end, spans.pop()[1])
            spans.append((start, end))
        edits: list[Edit] = []
        for edit in (self.cut(*span, staying) for span in spans):
            if edits and collide(edits[-1], edit):
                earlier = edits.pop()
                edit = self._edit(earlier.start, edit.end, earlier.now + edit.now)
            edits.append(edit)
        edits += self.loose_notes(edits)
        if harm := next(filter(None, (self.damage(edit, edits) for edit in edits)), ""):
            raise BrokenMarkupError(harm)
        return sorted(edits, key=lambda edit: edit.start)

    def loose_notes(self, edits: Sequence[Edit]) -> list[Edit]:
        """The cuts of each footnote that loses its last mark, and of each mark that loses its footnote."""
        written = {label for edit in edits for label in NOTE_MARK.findall(edit.now)}
        cuts = []
        for label, (definition, marks) in self._notes.items():
            left = [mark for mark in marks if not _takes(edits, mark[1] - 1)]
            if label in written:
                continue
            if _takes(edits, definition[0]):
                cuts += [self._edit(*mark, "") for mark in left]
            elif marks and not left:
                cuts.append(self._edit(*(self._lines(*definition) or definition), ""))
        made = [*edits]
        for cut in cuts:
            # Two notes at the end of a text may both reach for the blank line between them.
            start = max([cut.start, *(each.end for each in made if each.start <= cut.start < each.end)])
            end = min([cut.end, *(each.start for each in made if start < each.start)])
            made += [self._edit(start, end, "")] if start < end else []
        return made[len(edits) :]

    def takes_a_note(self, edit: Edit) -> bool:
        """Whether it takes a footnote whose marks stay behind."""
        return any(marks and _takes([edit], definition[0]) for definition, marks in self._notes.values())

    def damage(self, edit: Edit, others: Sequence[Edit] = (), *, is_ours: bool = True) -> str:
        """What an edit would do to the markup, alone or after those of `others` that lie near it.

        Our own edits cannot reach far, so only the lines around them are parsed.
        """
        start, end = self._surroundings(edit) if is_ours else (0, len(self._text))
        near = [
            each for each in others if start <= each.start and each.end <= end and not collide(each, edit)
        ]
        for made in [[], near] if near else [[]]:
            before, after = (self._outline(start, end, each) for each in (made, [*made, edit]))
            if harm := after.damage_since(before, edit.was, edit.now):
                return harm
        return ""

    @cached_property
    def _marks(self) -> Marks:
        return Marks(self._text, self.blocks, self._is_html)

    @cached_property
    def _references(self) -> dict[str, Any]:
        return {} if self._is_html else link_definitions(self._text)

    @cached_property
    def _line_starts(self) -> list[int]:
        first = int(self._text.startswith("\ufeff"))
        return [first, *(found.end() for found in LINE_END.finditer(self._text))]

    @cached_property
    def _notes(self) -> dict[str, tuple[Span, list[Span]]]:
        """By its label, each footnote's definition and marks."""
        notes = {
            found[1]: ((found.start(), found.start() + len(found[0].rstrip())), list[Span]())
            for found in _DEFINITION.finditer(self._text)
            if not self._is_shown(found.start(), found.end(1))
        }
        for mark in NOTE_MARK.finditer(self._text):
            if mark[1] in notes and not 0 <= mark.start() - notes[mark[1]][0][0] <= len("   "):
                notes[mark[1]][1].append(mark.span())
        return notes

    def _after_notes(self, at: int) -> int:
        while (note := _NOTE.match(self._text, at)) and not self._is_shown(at, note.end()):
            at = note.end()
        return at

    def _outline(self, start: int, end: int, edits: Sequence[Edit]) -> Outline:
        moved = (
            each.model_copy(update={"start": each.start - start, "end": each.end - start}) for each in edits
        )
        return Outline(apply_edits(self._text[start:end], moved), self._is_html, self._references)

    def _surroundings(self, edit: Edit) -> Span:
        """From the block before an edit to the block after it. Markdown is read by whole lines."""

        def whole(start: int, end: int) -> Span:
            return (start, end) if self._is_html else (self._line_start(start), self._line_end(end))

        start, end = whole(edit.start, edit.end)
        first, last = block_at(self.blocks, start) - 1, block_at(self.blocks, end)
        return whole(
            self.blocks[first].extent[0] if first >= 0 else 0,
            self.blocks[last].extent[1] if last < len(self.blocks) else len(self._text),
        )

    def _line_start(self, at: int) -> int:
        return min(self._line_starts[max(bisect_right(self._line_starts, at) - 1, 0)], at)

    def _line_end(self, at: int) -> int:
        index = bisect_left(self._line_starts, max(at, 1))
        return self._line_starts[index] if index < len(self._line_starts) else len(self._text)

    def _touched(self, start: int, end: int) -> Iterator[Block]:
        for index in range(block_at(self.blocks, start), len(self.blocks)):
            if self.blocks[index].extent[0] >= end:
                break
            yield self.blocks[index]

    def _is_shown(self, start: int, end: int) -> bool:
        """Whether any of a stretch is read as words."""
        return any(
            block.text[block.index_of(start) : block.index_of(end)].strip()
            for block in self._touched(start, end)
        )

    def _opens_a_block(self, at: int) -> bool:
        return not any(block.extent[0] < at for block in self._touched(at, at + 1))

    def _closes_a_block(self, at: int) -> bool:
        return not any(at < block.extent[1] for block in self._touched(at - 1, at))

    def _go_together(self, one: Span, other: Span) -> bool:
        """Nothing is read between them, and they are parts of one block or are whole blocks."""
        blocks = list(self._touched(one[0], other[1]))
        are_whole = self._opens_a_block(one[0]) and self._closes_a_block(other[1])
        are_alike = len(blocks) == 1 or (are_whole and {block.kind for block in blocks} != {"cell"})
        return other[0] < one[1] or (are_alike and not self._is_shown(one[1], other[0]))

    def _holds_only(self, pair: Pair, start: int, end: int) -> bool:
        return bool(
            pair.opener[1] < end
            and start < pair.closer[0]
            and _NOTHING.fullmatch(self._text, min(pair.opener[1], start), start)
            and _NOTHING.fullmatch(self._text, end, max(pair.closer[0], end))
        )

    def _with_its_citation(self, start: int, end: int, staying: Sequence[Span]) -> int:
        """Where a cut ends, with the links after its last full stop."""
        for block in self._touched(start, end):
            for first, last in block.citations:
                is_needed = any(each[0] < last and first < each[1] for each in staying)
                if start < first <= end < last and not is_needed:
                    return last
        return end

    def _with_its_label(self, start: int, end: int, staying: Sequence[Span]) -> int:
        """Where a cut starts, with any label or lead-in that would have nothing after it."""
        index = block_at(self.blocks, start)
        if index == len(self.blocks) or not self._closes_a_block(end):
            return start
        block = self.blocks[index]
        label = block.text[: block.index_of(start)].strip()
        if not label and self._ends_a_list(index, end):
            block = self.blocks[index - 1]
            label = block.text
        elif label != block.label and not label.endswith(":"):
            return start
        first, last = block.locate(0, len(label))
        is_needed = any(each[0] < last and first < each[1] for each in staying)
        if not label or (label.endswith(".") and (is_needed or len(label.split()) > _LONGEST_LABEL)):
            return start
        if is_needed or ". " in label:
            raise BrokenMarkupError(f"leave “{label}” with nothing after it")
        return self._with_its_label(first, end, staying)

    def _ends_a_list(self, index: int, end: int) -> bool:
        """Whether the blocks from one on, up to an offset, are all that the block above introduces."""
        above, block = self.blocks[index - 1], self.blocks[index]
        if not index or not above.text.endswith(":") or {above.kind, block.kind} - {"paragraph", "item"}:
            return False
        following = self.blocks[block_at(self.blocks, end) :][:1]
        if block.kind == "item":
            return block.lead_in == above.text and all(each.lead_in != above.text for each in following)
        before, after = self._text[above.extent[1] : block.extent[0]], self._text[end:]
        if re.search(r"<(?:ul|ol|dd)\b", before, re.I):
            return re.match(r"(?:\s|</\w+>)*?(?:</[uod]l>|<dt\b)", after, re.I) is not None
        return above.kind != "item" and all(each.kind == "heading" for each in following)

    def _lines(self, start: int, end: int) -> Span | None:
        """The lines of a stretch that has them to itself, with one run of blank lines."""
        text, first = self._text, self._line_start(start)
        opening, closing = _LINE_OPENING.fullmatch(text, first, start), _LINE_CLOSING.match(text, end)
        if not opening or not closing:
            return None
        last = closing.end()
        # Under anything but a heading, such a line is a rule or closes the front matter.
        if any(block.kind == "heading" for block in self._touched(start, end)):
            last = _reach(_UNDERLINE.match(text, last))[1]
        below = _reach(_BLANK_LINES.match(text, last))[1]
        ours, theirs = (text[slice(*_reach(_INDENT.match(text, at)))].expandtabs(4) for at in (first, below))
        if opening["item"] and theirs.startswith(f"{ours} "):
            raise BrokenMarkupError("leave what is listed under it with no item above")
        following = _LINE_OPENING.match(text, below)
        if opening["number"] and following and following["number"] and ours == theirs:
            # The next item takes its number, since a list counts on from its first.
            return start, following.end()
        written = self._line_end(len(text[:first].rstrip(f"> \t\r\n{_UNSEEN}")))
        if self._line_starts[0] < written == first:
            return first, last
        if ">" in text[written:first]:
            return written, last
        # The blank lines after it go, unless it ends the document.
        return (first, below) if below < len(text) else (min(written, first), last)

    def _written(self, spans: Sequence[Span]) -> str:
        return "".join(self._text[start:end] for start, end in sorted(spans))

    def _edit(self, start: int, end: int, now: str) -> Edit:
        if self._text.startswith(now, start, end):
            start, now = start + len(now), ""
        return Edit(start=start, end=end, was=self._text[start:end], now=now, kind="cut", source="")


def item_at(text: str, line: int) -> str:
    """The bullet or number that opens the first line with words from an offset on. Empty if none does."""
    opening = _LINE_OPENING.match(text, _reach(_BLANK_LINES.match(text, line))[1])
    return opening["item"] or "" if opening else ""


def _takes(edits: Sequence[Edit], at: int) -> bool:
    return any(edit.start <= at < edit.end for edit in edits)


def _reach(found: re.Match[str] | None) -> Span:
    assert found, "The pattern may be empty, so it always matches."
    return found.span()


def _with_plain_marks(page: str) -> str:
    """HTML whose bold labels and linked footnote marks read as in Markdown. No word changes its place."""

    def padded(mark: str, tag: str) -> str:
        return mark.ljust(len(tag), "\u200b")

    page = re.sub(_LINKED_NOTE, lambda note: padded("", note[0]), page, flags=re.I)
    return _HTML_LABEL.sub(lambda bold: padded("**", bold[1]) + bold[3] + padded("**", bold[4]), page)
