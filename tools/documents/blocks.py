"""Markdown or plain text as blocks of plain words that map back to the characters as given."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any, Literal

from markdown_it.token import Token

from secondsource.tools.documents.block_parser import (
    block_parser,
    first_unpaired_line,
    without_fences,
    without_outer_fence,
)
from secondsource.tools.documents.citations import Citation, read_citations
from secondsource.tools.documents.front_matter import Field, Piece, read_front_matter
from secondsource.tools.documents.furniture import (
    Role,
    badges_in,
    is_labelled_metadata,
    is_only_addresses,
    only_cites,
    points_within_the_page,
    read_value,
)
from secondsource.tools.documents.inline_text import (
    Glyph,
    LeftOut,
    bold_label,
    is_bold,
    read_lines,
    spell,
    tidy,
)
from secondsource.tools.documents.markup import cell_spans
from secondsource.tools.documents.wrapping import find_wraps, unwrap
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.vocabulary import is_a_sentence
from secondsource.tools.text.words import visible, words

BlockKind = Literal["heading", "paragraph", "item", "cell", "header", "code"]

LONGEST_BLOCK = 2500
"""In characters. Reading a block costs more than its length would say, so longer prose is cut up."""

_BOLD_HEADING_LEVEL = 7
_KINDS: dict[Role, BlockKind] = {"metadata": "item", "heading": "heading", "prose": "paragraph"}
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_ODD_SPACE = re.compile(r"[^\S \t\r\n]")
_STOP = re.compile(r"""[.!?…;。！？।؟]["'”’»)]*$""")
_RUN_ON_PART = re.compile(rf".{{1,{LONGEST_BLOCK}}}(?!\S)|.{{{LONGEST_BLOCK}}}")
_AMOUNT = re.compile(r"(?!(?:19|20)\d\d$)[$€£¥]?\d[\d.,]* ?(?:%|[kKmMB]|bn|[mb]illion)?")
_PROGRAM_LINE = re.compile(r"^(?:\$|>>>|#|//|import|from|def|return|SELECT|FROM|WHERE) |\w\(.*\)$| = |[{};]$")
_HEADING_ID = re.compile(r"(?<=\S) \{ ?[#.][\w:-]+(?: [#.][\w:-]+)* ?\}$")
_SECTION_NUMBER = re.compile(r"^\d{1,2}(?:\.\d{1,2})*[.)] ")
_SCRIPT = re.compile(r"\s*<(script|style)\b(?:(?!</\1>).)*</\1>\s*", re.I | re.S)


@dataclass(frozen=True)
class Block:
    """A heading, paragraph, list item, table cell or piece of code, without its markup."""

    kind: BlockKind
    text: str
    headings: tuple[str, ...] = ()
    """The enclosing headings, outermost first."""
    label: str = ""
    """A bold lead-in that ends in "." or ":". It is also the prefix of `text`."""
    lead_in: str = ""
    """For an item: its parent item, the paragraph that introduces its list, or its front matter key."""
    column: str = ""
    column_index: int = 0
    row: tuple[str, ...] = ()
    header: tuple[str, ...] = ()
    runs_on: bool = False
    """It is a part of a sentence that is longer than any block may be."""
    is_furniture: bool = False
    """It states nothing: it is the page's metadata, a bare address, or a link that repeats a heading."""
    citations: tuple[Citation, ...] = ()
    """The links that follow its sentences' full stops. Those of one word are not in `text`."""
    _glyphs: Sequence[Glyph] = field(default=(), repr=False, compare=False)

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given."""
        end = min(end, len(self._glyphs))
        if start < end:
            return self._glyphs[start].start, self._glyphs[end - 1].end
        point = self._glyphs[start].start if start < len(self._glyphs) else self._glyphs[-1].end
        return point, point

    @property
    def extent(self) -> tuple[int, int]:
        return self._glyphs[0].start, self._glyphs[-1].end

    def after(self, start: int) -> "Block":
        """The block without the first characters of its text."""
        return replace(self, text=self.text[start:], label=self.label[start:], _glyphs=self._glyphs[start:])

    def index_of(self, offset: int) -> int:
        """The reverse of `locate`: how much of `text` starts before an offset of the document."""
        return bisect_left(self._glyphs, offset, key=lambda glyph: glyph.start)


def read_blocks(text: str) -> list[Block]:
    """Every visible word of a document, in order. No block is empty."""
    return list(_read(text)[0])


def blocks_to_check(text: str) -> list[Block]:
    """The blocks that could state something, which are all but the page's furniture."""
    return [block for block in _read(text)[0] if not block.is_furniture]


def left_out(text: str) -> list[LeftOut]:
    """What is struck out in a document, and its pictures."""
    return list(_read(text)[1])


def block_at(blocks: Sequence[Block], offset: int) -> int:
    """The index of the first block that ends after an offset of the document."""
    return bisect_right(blocks, offset, key=lambda block: block.extent[1])


def line_number(text: str, at: int) -> int:
    """The line that `text[at]` is on, from 1, whichever way lines end."""
    return 1 + text.count("\n", 0, at) + text.count("\r", 0, at) - text.count("\r\n", 0, at + 1)


# Each step of a check reads the same document.
@lru_cache(maxsize=1)
def _read(text: str) -> tuple[list[Block], list[LeftOut]]:
    reader = _Reader(text)
    return reader.read(), reader.env["left_out"]


def _parts(text: str) -> Iterator[tuple[int, int, bool]]:
    """Runs of whole sentences that fit in a block. One that is too long by itself comes in flagged parts."""
    if len(text) <= LONGEST_BLOCK:
        yield 0, len(text), False
        return
    ends = [end for _, end in sentence_spans(text) if _STOP.search(text, max(end - 4, 0), end)]
    start = reached = 0
    for end in [*ends, len(text)]:
        if end - start > LONGEST_BLOCK and reached > start:
            yield start, reached, False
            start = reached
        if end - start > LONGEST_BLOCK:
            yield from ((*part.span(), True) for part in _RUN_ON_PART.finditer(text, start, end))
            start = end
        reached = end
    yield start, len(text), False


def _unquoted(glyphs: Sequence[Glyph]) -> Sequence[Glyph]:
    is_quoted = len(glyphs) > 1 and glyphs[0].char + glyphs[-1].char in ('""', "''", "“”", "‘’")
    return tidy(glyphs[1:-1]) if is_quoted else glyphs


def _is_a_bare_link(glyphs: Sequence[Glyph]) -> bool:
    return all(glyph.link for glyph in glyphs) and only_cites(spell(glyphs))


def _title_key(title: str) -> str:
    """A table of contents may leave the numbers of sections to its list."""
    return " ".join(words(_SECTION_NUMBER.sub("", title)))


@dataclass
class _List:
    lead_in: str
    latest_item: str = ""


class _Reader:
    def __init__(self, text: str) -> None:
        shown, self.offsets = visible(text)
        found = list(_LINE.finditer(_ODD_SPACE.sub(" ", shown).replace("\0", "\ufffd")))
        self.line_starts = [line.start() for line in found]
        lines = without_outer_fence([line[1] for line in found])
        wraps = find_wraps(lines)
        self.lines = [line.rstrip() if at in wraps.full else line for at, line in enumerate(lines)]
        self.env: dict[str, Any] = {"false_markers": wraps.false_markers, "left_out": []}
        self.blocks: list[Block] = []
        self.headings: list[tuple[int, str]] = []
        self.lists: list[_List] = []
        self.contents: set[int] = set()
        """The indexes of the blocks that are only a link to a place in the page."""
        self.header: tuple[str, ...] | None = None
        self.table_lines = range(0)
        self.unfenced_from = len(lines)
        """From this line on, only its looks make something code."""

    def _tokens(self) -> list[Token]:
        skipped = self._front_matter()

        def parse() -> list[Token]:
            return block_parser().parse("\n" * skipped + "\n".join(self.lines[skipped:]), self.env)

        tokens = parse()
        if (line := first_unpaired_line(tokens)) is None:
            return tokens
        self.lines[line:], self.unfenced_from = without_fences(self.lines[line:]), line
        return parse()

    def read(self) -> list[Block]:
        tokens = self._tokens()
        for index, token in enumerate(tokens):
            line = token.map[0] if token.map else 0
            match token.type:
                case "bullet_list_open" | "ordered_list_open":
                    self.lists.append(_List(self._lead_in()))
                case "bullet_list_close" | "ordered_list_close":
                    self.lists.pop()
                case "table_open":
                    self.header, self.table_lines = None, range(*token.map or [0])
                case "tr_open":
                    self._row(line)
                case "heading_open":
                    title, offsets = self._place(tokens[index + 1].content, line)
                    self._open_section(self._inline(_HEADING_ID.sub("", title), offsets), int(token.tag[1]))
                case "paragraph_open":
                    self._prose(tokens[index + 1].content, line)
                case "html_block":
                    self._prose(token.content, line)
                case "fence":
                    self._code(token.content, line + 1)
                case "directive" if token.content:
                    start = len(self.lines[line]) - token.meta["from_end"]
                    self._add("heading", self._pieces([Piece(line, start, start + len(token.content))]))
        self._read_contents()
        return self.blocks

    def _read_contents(self) -> None:
        """A link that repeats a heading is checked there. Any other to a section is read as its title."""
        headings = (block for at, block in enumerate(self.blocks) if at not in self.contents)
        titles = {_title_key(block.text) for block in headings if block.kind == "heading"}
        for at in self.contents:
            block = self.blocks[at]
            if _title_key(block.text) in titles:
                self.blocks[at] = replace(block, is_furniture=True)
            elif block.kind == "item" and not is_a_sentence(block.text):
                self.blocks[at] = replace(block, kind="heading")

    def _add(self, kind: BlockKind, glyphs: Sequence[Glyph], **context: Any) -> None:
        headings = tuple(title for _, title in self.headings)
        glyphs, citations = read_citations(glyphs) if kind in ("paragraph", "item") else (glyphs, [])
        parts = [(0, len(glyphs), False)] if kind == "code" else _parts(spell(glyphs))
        for start, end, runs_on in parts:
            if part := tidy(glyphs[start:end]) if end - start < len(glyphs) else glyphs:
                label = bold_label(part)
                context["citations"] = tuple(
                    each for each in citations if part[0].start < each.start <= part[-1].end
                )
                self.blocks.append(
                    Block(kind, spell(part), headings, label, runs_on=runs_on, _glyphs=part, **context)
                )

    def _place(self, content: str, line: int) -> tuple[str, list[int]]:
        """A token's content, unindented, with each character's offset in the document."""
        pieces: list[str] = []
        offsets: list[int] = []
        for piece in content.strip("\n").split("\n"):
            piece = piece.lstrip()
            start = self.line_starts[line] + self.lines[line].rindex(piece)
            pieces.append(piece)
            offsets.extend(self.offsets[start : start + len(piece) + 1])
            line += 1
        return "\n".join(pieces), offsets

    def _inline(self, source: str, offsets: Sequence[int]) -> list[Glyph]:
        """Inline Markdown as one run, whatever breaks it holds."""
        glyphs: list[Glyph] = []
        for run in unwrap(read_lines(block_parser(), source, offsets, self.env)):
            glyphs += [Glyph(" ", glyphs[-1].end, run[0].start), *run] if glyphs else run
        return glyphs

    def _lead_in(self) -> str:
        if self.lists:
            return self.lists[-1].latest_item
        above = self.blocks[-1] if self.blocks else None
        introduces = above and above.kind in ("paragraph", "heading") and above.text.endswith(":")
        return above.text if above and introduces else ""

    def _open_section(self, title: Sequence[Glyph], level: int) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < level]
        self._add("heading", title)
        if title:
            self.headings.append((level, spell(title[:LONGEST_BLOCK])))

    def _prose(self, content: str, line: int) -> None:
        indented = not self.lists and self.lines[line].startswith(("    ", "\t"))
        may_be_code = indented or line >= self.unfenced_from
        is_program = may_be_code and all(
            _PROGRAM_LINE.search(row.strip()[:200]) for row in content.split("\n")
        )
        if is_program or _SCRIPT.fullmatch(content):
            self._code(content, line)
            return
        for glyphs in unwrap(read_lines(block_parser(), *self._place(content, line), self.env)):
            is_furniture = is_only_addresses(spell(glyphs))
            if points_within_the_page(glyphs):
                self.contents.add(len(self.blocks))
            if badges := badges_in(glyphs):
                for badge in badges:
                    self._add("heading", badge, is_furniture=is_labelled_metadata(spell(badge)))
            elif self.lists:
                self._add("item", glyphs, lead_in=self.lists[-1].lead_in, is_furniture=is_furniture)
                self.lists[-1].latest_item = self.blocks[-1].text
            elif is_bold(glyphs) and not is_furniture:
                self._open_section(glyphs, _BOLD_HEADING_LEVEL)
            else:
                self._add("paragraph", glyphs, is_furniture=is_furniture)

    def _code(self, content: str, line: int) -> None:
        if content.strip():
            leading_blanks = len(content) - len(content.lstrip("\n"))
            source, offsets = self._place(content, line + leading_blanks)
            self._add(
                "code", tidy([Glyph(char, at, at + 1) for char, at in zip(source, offsets, strict=False)])
            )

    def _row(self, line: int) -> None:
        source = self.lines[line]
        at = len(source) - len(source[len(source) - self.env["row_widths"][line] :].lstrip())
        cells = []
        for span in cell_spans(source, at):
            # A pipe is escaped for the table's sake, even inside code or a wikilink.
            kept = [index for index in range(*span) if not source.startswith("\\|", index)]
            offsets = [self.offsets[self.line_starts[line] + index] for index in kept]
            cells.append(self._inline("".join(source[index] for index in kept), offsets))
        row = tuple(spell(glyphs[:LONGEST_BLOCK]) for glyphs in cells)
        # Markdown has no table without a header, so a list of fields may put its first one there.
        if self.header is None and len(row) == 2 and _AMOUNT.fullmatch(row[1]):
            self.header = ("", "")
        kind: BlockKind = "header" if self.header is None else "cell"
        self.header = header = row if self.header is None else self.header
        # A header with no row under it names nothing: it is a call-out in a box.
        has_rows = line + 2 in self.table_lines
        for index, glyphs in enumerate(cells):
            if kind == "header" and (not has_rows or is_a_sentence(row[index])):
                self._add("paragraph", glyphs)
            else:
                column = header[index] if index < len(header) else ""
                cites = kind == "cell" and bool(column) and only_cites(column)
                is_furniture = cites and (is_only_addresses(row[index]) or _is_a_bare_link(glyphs))
                place = {"column": column, "column_index": index, "row": row, "header": header}
                self._add(kind, glyphs, is_furniture=is_furniture, **place)

    def _front_matter(self) -> int:
        """Adds its fields, and returns the number of lines used."""
        front = read_front_matter(self.lines)
        for each in front.fields if front else ():
            for role, glyphs in read_value(each.keys, _unquoted(self._pieces(each.value))):
                if role == "field":
                    self._field(each, glyphs)
                elif each.keys == ("title",):
                    self._open_section(glyphs, 1)
                else:
                    self._add(_KINDS[role], glyphs, is_furniture=role == "metadata")
        return front.lines.stop + 1 if front else 0

    def _field(self, written: Field, value: Sequence[Glyph]) -> None:
        """Adds a value with its key, since "12M" says nothing without "revenue"."""
        key = self._pieces([written.label] if written.label else [])
        gap = [Glyph(" ", key[-1].end, value[0].start)] if key and value else []
        spaced = [glyph._replace(char=" ") if glyph.char == "_" else glyph for glyph in key]
        above = written.keys[: -1 if key else None]
        lead_in = f"{above[-1].replace('_', ' ')}:" if above else ""
        self._add("item", tidy([*spaced, *gap, *value]), lead_in=lead_in)

    def _pieces(self, pieces: Sequence[Piece]) -> list[Glyph]:
        """Parts of lines, read as one line of inline Markdown."""
        source = " ".join(self.lines[line][start:end] for line, start, end in pieces)
        offsets: list[int] = []
        for line, start, end in pieces:
            offsets += self.offsets[self.line_starts[line] + start : self.line_starts[line] + end + 1]
        return self._inline(source, offsets)
