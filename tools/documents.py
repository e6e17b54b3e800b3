"""Markdown or plain text as blocks of plain words that map back to the characters as given."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise, takewhile
from typing import Any, Literal

from markdown_it import MarkdownIt, rules_block
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from secondsource.tools.inline_text import Glyph, Line, inline_parser, read_lines, spell, tidy

BlockKind = Literal["heading", "paragraph", "item", "cell", "header", "code"]
_BlockRule = Callable[[StateBlock, int, int, bool], bool]

_DEEPEST = 40
_BOLD_HEADING_LEVEL = 7
_SHORT_LINE = 60
_LINE = re.compile(r"([^\r\n]*)(?:\r\n|\r|\n|\Z)")
_CELL = re.compile(r"(?:\[\[[^\[\]]*\]\]|\\.|[^|])*")
_FIELD = re.compile(r"[A-ZÀ-Þ][\w.'’/-]*(?: [\w.'’/-]+){0,3}: ")
_YAML_LINE = re.compile(r"\s*(?:- +)?(?:(?P<key>[\w-]+(?: [\w-]+){0,3}):(?:\s+|$))?(?:[|>][+-]?$)?")
_LINK_DEFINITION = re.compile(r"\[[^^\]][^\]]*\]:\s*<?(?:\w+:\S|[./#]|\S+[./][a-z])")
_PROGRAM_LINE = re.compile(r"^(?:\$|>>>|#|//|import|from|def|return|SELECT|FROM|WHERE) |\w\(.*\)$| = |[{};]$")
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
    _glyphs: Sequence[Glyph] = field(default=(), repr=False, compare=False)

    def locate(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given."""
        end = min(end, len(self._glyphs))
        if start < end:
            return self._glyphs[start].start, self._glyphs[end - 1].end
        point = self._glyphs[start].start if start < len(self._glyphs) else self._glyphs[-1].end
        return point, point


def read_blocks(text: str) -> list[Block]:
    """Every visible word of a document, in order. No block is empty."""
    return _Reader(text).read()


def _table(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Records each row's width, as markdown-it drops surplus cells and keeps no cell offsets."""
    found = rules_block.table(state, first, last, silent)
    if found and not silent:
        for line in range(first, state.line):
            state.env["row_widths"][line] = state.eMarks[line] - state.bMarks[line] - state.tShift[line]
    return found


def _only_at(pattern: re.Pattern[str], rule: _BlockRule) -> _BlockRule:
    def guarded(state: StateBlock, first: int, last: int, silent: bool) -> bool:
        opening = pattern.match(state.src, state.bMarks[first] + state.tShift[first], state.eMarks[first])
        return opening is not None and rule(state, first, last, silent)

    return guarded


def _too_deep(state: StateBlock, first: int, last: int, silent: bool) -> bool:
    """Past its nesting limit markdown-it discards text, so stop nesting before that."""
    return state.level >= _DEEPEST and rules_block.paragraph(state, first, last, silent)


@cache
def _parser() -> MarkdownIt:
    # Indented code is off: in plain text an indented paragraph is prose, and code goes unchecked.
    parser = inline_parser().enable("table").disable(["code", "inline", "text_join"])
    parser.options["maxNesting"] = _DEEPEST + 5
    ruler = parser.block.ruler
    ruler.at("table", _table, {"alt": ["paragraph", "reference"]})
    ruler.at("reference", _only_at(_LINK_DEFINITION, rules_block.reference))
    # "2019. It opened" starts with a year, not with a list marker.
    lists = _only_at(re.compile(r"(?!\d{4})"), rules_block.list_block)
    ruler.at("list", lists, {"alt": ["paragraph", "reference", "blockquote"]})
    ruler.before("table", "too_deep", _too_deep)
    return parser


def _is_bold(glyphs: Sequence[Glyph]) -> bool:
    return glyphs[0].bold and all(glyph.bold or glyph.char in " :." for glyph in glyphs)


def _label(glyphs: Sequence[Glyph]) -> str:
    bold = spell(list(takewhile(lambda glyph: glyph.bold, glyphs)))
    for label in (bold, spell(glyphs[: len(bold) + 1])):
        if bold and label.endswith((".", ":")):
            return label
    return ""


def _starts_afresh(above: Line, below: Line, among_fields: bool) -> bool:
    """Whether a line break separates two things, rather than wrapping one."""
    before, after = spell(above.glyphs), spell(below.glyphs)
    if below.separate or after[0] in "•◦▪‣":
        return True
    if _FIELD.match(after) or _label(below.glyphs):
        return bool(_FIELD.match(before)) or before[-1] in ".!?:" or _is_bold(above.glyphs)
    is_field = among_fields and len(before) < _SHORT_LINE and bool(_FIELD.match(before))
    return after[0].isupper() and (is_field or _is_bold(above.glyphs))


def _unwrap(lines: Sequence[Line]) -> Iterator[list[Glyph]]:
    for above, below in pairwise(lines):
        below.separate |= above.separate and not above.glyphs
    joined: list[Glyph] = []
    above_line, fields = None, 0
    for line in (line for line in lines if line.glyphs):
        if above_line and _starts_afresh(above_line, line, fields > 1):
            yield joined
            joined = []
        if joined:
            joined.append(Glyph(" ", joined[-1].end, line.glyphs[0].start, joined[-1].bold))
        joined.extend(line.glyphs)
        above_line = line
        fields = fields + 1 if _FIELD.match(spell(line.glyphs)) else 0
    if joined:
        yield joined


@dataclass
class _List:
    lead_in: str
    latest_item: str = ""


class _Reader:
    def __init__(self, text: str) -> None:
        found = list(_LINE.finditer(text.replace("\0", "\ufffd"), int(text.startswith("\ufeff"))))
        self.lines = [line[1] for line in found]
        self.line_starts = [line.start() for line in found]
        self.env: dict[str, Any] = {"row_widths": {}}
        self.blocks: list[Block] = []
        self.headings: list[tuple[int, str]] = []
        self.lists: list[_List] = []
        self.header: tuple[str, ...] | None = None

    def read(self) -> list[Block]:
        skipped = self._front_matter()
        tokens = _parser().parse("\n" * skipped + "\n".join(self.lines[skipped:]), self.env)
        for index, token in enumerate(tokens):
            line = token.map[0] if token.map else 0
            match token.type:
                case "bullet_list_open" | "ordered_list_open":
                    self.lists.append(_List(self._lead_in()))
                case "bullet_list_close" | "ordered_list_close":
                    self.lists.pop()
                case "table_open":
                    self.header = None
                case "tr_open":
                    self._row(line)
                case "heading_open":
                    self._heading(tokens[index + 1], line, int(token.tag[1]))
                case "paragraph_open":
                    self._prose(tokens[index + 1].content, line)
                case "html_block":
                    self._prose(token.content, line)
                case "fence":
                    self._code(token.content, line + 1)
        return self.blocks

    def _add(self, kind: BlockKind, glyphs: Sequence[Glyph], **context: Any) -> None:
        if glyphs:
            headings = tuple(title for _, title in self.headings)
            self.blocks.append(
                Block(kind, spell(glyphs), headings, _label(glyphs), _glyphs=glyphs, **context)
            )

    def _place(self, content: str, line: int) -> tuple[str, list[int]]:
        """A token's content, unindented, with each character's offset in the document."""
        pieces: list[str] = []
        offsets: list[int] = []
        for piece in content.strip("\n").split("\n"):
            piece = piece.lstrip()
            # Lines of nothing but exotic spaces are trimmed from the content.
            while (column := self.lines[line].rfind(piece)) < 0:
                line += 1
            start = self.line_starts[line] + column
            pieces.append(piece)
            offsets.extend(range(start, start + len(piece) + 1))
            line += 1
        return "\n".join(pieces), offsets

    def _inline(self, source: str, offsets: Sequence[int]) -> list[Glyph]:
        """Inline Markdown as one run, whatever breaks it holds."""
        glyphs: list[Glyph] = []
        for run in _unwrap(read_lines(_parser(), source, offsets, self.env)):
            glyphs += [Glyph(" ", glyphs[-1].end, run[0].start), *run] if glyphs else run
        return glyphs

    def _lead_in(self) -> str:
        if self.lists:
            return self.lists[-1].latest_item
        above = self.blocks[-1] if self.blocks else None
        introduces = above and above.kind in ("paragraph", "heading") and above.text.endswith(":")
        return above.text if above and introduces else ""

    def _heading(self, inline: Token, line: int, level: int) -> None:
        self._open_section(self._inline(*self._place(inline.content, line)), level)

    def _open_section(self, title: Sequence[Glyph], level: int) -> None:
        self.headings = [heading for heading in self.headings if heading[0] < level]
        self._add("heading", title)
        if title:
            self.headings.append((level, spell(title)))

    def _prose(self, content: str, line: int) -> None:
        indented = not self.lists and self.lines[line].startswith(("    ", "\t"))
        is_program = indented and all(_PROGRAM_LINE.search(row.strip()[:200]) for row in content.split("\n"))
        if is_program or _SCRIPT.fullmatch(content):
            self._code(content, line)
            return
        for glyphs in _unwrap(read_lines(_parser(), *self._place(content, line), self.env)):
            if self.lists:
                self._add("item", glyphs, lead_in=self.lists[-1].lead_in)
                self.lists[-1].latest_item = spell(glyphs)
            elif _is_bold(glyphs):
                self._open_section(glyphs, _BOLD_HEADING_LEVEL)
            else:
                self._add("paragraph", glyphs)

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
        at += source.startswith("|", at)
        cells = []
        while at < len(source.rstrip()) and (cell := _CELL.match(source, at)):
            # A pipe is escaped for the table's sake, even inside code or a wikilink.
            kept = [index for index in range(*cell.span()) if not source.startswith("\\|", index)]
            offsets = [self.line_starts[line] + index for index in kept]
            cells.append(self._inline("".join(source[index] for index in kept), offsets))
            at = cell.end() + 1
        row = tuple(spell(glyphs) for glyphs in cells)
        kind: BlockKind = "header" if self.header is None else "cell"
        self.header = header = row if self.header is None else self.header
        for index, glyphs in enumerate(cells):
            column = header[index] if index < len(header) else ""
            self._add(kind, glyphs, column=column, column_index=index, row=row, header=header)

    def _front_matter(self) -> int:
        """Adds each value as an item led in by its key, and returns the number of lines used."""
        if self.lines[0].rstrip() != "---":
            return 0
        body = list(takewhile(lambda line: line.rstrip() not in ("---", "..."), self.lines[1:]))
        openings = [opening for line in body if (opening := _YAML_LINE.match(line))]
        is_yaml = all(opening[0] or opening.string[:1] in ("", "#") for opening in openings)
        if not body or len(body) == len(self.lines) - 1 or not openings[0]["key"] or not is_yaml:
            return 0
        key = ""
        for line, opening in enumerate(openings, start=1):
            key = f"{opening['key']}:" if opening["key"] else key
            value = opening.string[opening.end() :].rstrip()
            quoted = len(value) > 1 and value[0] == value[-1] and value[0] in "\"'"
            start = self.line_starts[line] + opening.end() + quoted
            value = value[1:-1] if quoted else value
            self._add("item", self._inline(value, range(start, start + len(value))), lead_in=key)
        return len(body) + 2
