"""The document as it will be read: Markdown, HTML or JSON, rendered, with its claims in place.

A pin that names an offset is put into the source at each end of a claim, and travels through the renderer
and the sanitiser as text. Marks are made from the pins afterwards, so no markup of the user's can be one.
"""

import re
import secrets
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape, unescape
from itertools import pairwise
from typing import Any, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token
from markupsafe import Markup

from secondsource.html_documents import is_html_document
from secondsource.review.marking import Mark, Piece, label_place
from secondsource.review.sanitising import INLINE_TAGS, sanitised
from secondsource.tools.documents.block_parser import without_outer_fence
from secondsource.tools.documents.blocks import Block, block_at, read_blocks
from secondsource.tools.documents.front_matter import read_front_matter
from secondsource.tools.documents.inline_text import TAG, WIKILINK
from secondsource.tools.documents.json_fields import KeyPath, decoded, is_json_object, plain_values
from secondsource.tools.documents.markup import LINE_END
from secondsource.tools.documents.structured import Content

_SECRET = secrets.token_hex(8)
"""It keeps a text from spelling out a pin. No page holds it."""
_PIN = re.compile(rf"\ue000{_SECRET}(\d+)\ue001")
_CLEAN_TAG = re.compile(r"""(</?(\w+)(?:[^>"]|"[^"]*")*>)""")
_RAW_HTML = re.compile(rf"<!--(?:(?!<!--).)*?-->|{TAG.pattern}|<", re.I | re.S)
_FOOTNOTE = re.compile(r"\[\^([^\s\[\]]{1,40})\]:?")


class Field(NamedTuple):
    name: str
    """Its keys in a JSON document. Any other document is one field with no name."""
    content: list[Markup | Piece]
    """Sanitised tags, and the text between them."""


@dataclass(frozen=True)
class Rendered:
    fields: list[Field]
    left_out: list[int]
    """Offsets of words that the checker read and that rendering drops, such as a row's surplus cell."""


def rendered(text: str, marks: Sequence[Mark]) -> Rendered:
    """`marks` come riskiest first, and where claims overlap the first is shown."""
    renderer = _Renderer(marks)
    if is_html_document(text):
        fields = [Field("", renderer.html(text))]
    elif is_json_object(text):
        fields = list(_json_fields(text, renderer))
    else:
        fields = [Field("", renderer.markdown(text, range(len(text) + 1)))]
    return Rendered(fields, sorted({*renderer.lost, *(mark.claim.start for mark in renderer.unplaced())}))


def _json_fields(text: str, renderer: "_Renderer") -> Iterator[Field]:
    prose = {part.offsets[0] for part in Content.of(text, "en").parts}
    for path, token in plain_values(text):
        value, offsets = decoded(token) if token[0].startswith('"') else (token[0], [token.start()])
        plain: list[Markup | Piece] = [Piece(value, None, [])]
        yield Field(_field_name(path), renderer.markdown(value, offsets) if offsets[0] in prose else plain)


def _field_name(path: KeyPath) -> str:
    return " › ".join(str(key + 1) if isinstance(key, int) else key for key in path) or "text"


class _Span(NamedTuple):
    """A mark's place in one field's text."""

    start: int
    end: int
    label_at: int
    mark: Mark


class _Renderer:
    def __init__(self, marks: Sequence[Mark]) -> None:
        self._marks = marks
        self._placed: set[int] = set()
        self.lost: list[int] = []

    def unplaced(self) -> list[Mark]:
        return [mark for mark in self._marks if mark.claim.number not in self._placed]

    def html(self, text: str) -> list[Markup | Piece]:
        spans = [
            _Span(mark.claim.start, mark.claim.end, label_place(text, mark.claim.start, mark.claim.end), mark)
            for mark in self._marks
        ]
        pins = {at for span in spans for at in span[:3]}
        return self._marked(sanitised(_pinned(text, pins)), spans, pins, range(len(text) + 1))

    def markdown(self, text: str, offsets: Sequence[int]) -> list[Markup | Piece]:
        """`offsets` places each of its characters, and its end, in the document."""
        blocks, spans = read_blocks(text), []
        for mark in self._marks:
            start, end = (bisect_left(offsets, at) for at in (mark.claim.start, mark.claim.end))
            if start < end <= len(text):
                # A claim in a link's title lies in no block.
                words = _without_outer_markup(blocks, start, end) or (start, end)
                spans.append(_Span(*words, label_place(text, *words), mark))
        # A pin in each block shows whether any of what the checker read has been dropped.
        pins = {at for span in spans for at in span[:3]} | {block.extent[0] for block in blocks}
        return self._marked(sanitised(_markdown_as_html(_pinned(text, pins))), spans, pins, offsets)

    def _marked(
        self, html: str, spans: Sequence[_Span], pins: set[int], offsets: Sequence[int]
    ) -> list[Markup | Piece]:
        content: list[Markup | Piece] = []
        missing, mark = set(pins), None
        following, endings = _marks_at(sorted(pins), spans)
        for before, text, after in _texts_between_tags(html):
            # A mark around the white space between rows or items would be out of place in HTML.
            is_words = not text.isspace() or before in INLINE_TAGS
            is_arrow = before == "a" and after == "</a>"
            for index, part in enumerate(_PIN.split(unescape(text))):
                if index % 2 == 0:
                    content += [Piece(part, mark if is_words and not is_arrow else None, [])] if part else []
                elif (at := int(part)) in missing:
                    missing.remove(at)
                    mark, ending = following.get(at), endings.get(at, [])
                    content += [Piece("", None, ending)] if ending else []
                    self._placed.update(each.claim.number for each in ending)
            content.append(Markup(_unpinned(after)))
        self.lost += (offsets[at] for at in missing)
        return content


def _marks_at(pins: Sequence[int], spans: Sequence[_Span]) -> tuple[dict[int, Mark], dict[int, list[Mark]]]:
    """By pin: the mark of the text that follows it, and the marks whose labels stand there."""
    following: dict[int, Mark] = {}
    endings: dict[int, list[Mark]] = {}
    for span in spans:
        endings.setdefault(span.label_at, []).append(span.mark)
        for at in pins[bisect_left(pins, span.start) : bisect_left(pins, span.end)]:
            following.setdefault(at, span.mark)
    return following, endings


def _texts_between_tags(html: str) -> Iterator[tuple[str, str, str]]:
    """Each run of text in sanitised HTML, with the name of the tag before it and the whole tag after it."""
    parts = ["", *_CLEAN_TAG.split(html), ""]
    return zip(parts[::3], parts[1::3], parts[2::3], strict=True)


def _without_outer_markup(blocks: Sequence[Block], start: int, end: int) -> tuple[int, int] | None:
    """From the first to the last character that is read. A pin in markup would change what that means."""
    inside = []
    for block in blocks[block_at(blocks, start) :]:
        if block.extent[0] >= end:
            break
        first, last = block.index_of(start), block.index_of(end)
        inside += [block.locate(first, last)] if first < last else []
    return (inside[0][0], inside[-1][1]) if inside else None


def _pinned(text: str, pins: Iterable[int]) -> str:
    places = sorted(pins)
    pieces = (f"\ue000{_SECRET}{at}\ue001{text[at:end]}" for at, end in pairwise([*places, len(text)]))
    return (text[: places[0]] if places else text) + "".join(pieces)


def _unpinned(text: str) -> str:
    return _PIN.sub("", text)


def _markdown_as_html(text: str) -> str:
    lines, fields = without_outer_fence(LINE_END.split(text.removeprefix("\ufeff"))), ""
    if front := read_front_matter([_unpinned(line) for line in lines]):
        fields, lines = "\n".join(lines[at] for at in front.lines), lines[front.lines.stop + 1 :]
    html: str = _markdown().render("\n".join(lines), {"references": _References(), "lines": lines})
    return f"<pre>{escape(fields)}</pre>{html}" if fields else html


class _References(dict[str, Any]):
    """Link definitions, found also by a label that holds a pin. Labels come in upper case."""

    def get(self, label: str, default: Any = None) -> Any:
        return super().get(_unpinned(label.lower()).upper(), default)


@cache
def _markdown() -> MarkdownIt:
    parser = MarkdownIt("commonmark", {"inline_definitions": True}).enable(["table", "strikethrough"])
    # The checker, too, takes an indented paragraph for prose.
    parser.disable("code")
    normalise = parser.normalizeLink
    parser.normalizeLink = lambda url: normalise(_unpinned(url))  # type: ignore[method-assign]
    parser.inline.ruler.before("link", "notation", _notation)
    parser.add_render_rule("html_block", _raw_html)
    parser.add_render_rule("html_inline", _raw_html)
    parser.add_render_rule("definition", _definition)
    parser.add_render_rule("image", _image)
    return parser


def _notation(state: StateInline, silent: bool) -> bool:
    """A wikilink or a footnote's mark, which CommonMark lacks."""
    place = state.src, state.pos, state.posMax
    if found := WIKILINK.match(*place):
        html = f"<a>{escape(found[1])}</a>" if found[0].count(_SECRET) == found[1].count(_SECRET) else ""
    elif found := _FOOTNOTE.match(*place):
        html = f"{'<br>' * (state.pos > 0 and found[0].endswith(':'))}<sup>{escape(found[1])}</sup>"
    if not found or not html:
        return False
    if not silent:
        state.push("html_inline", "", 0).content = html
    state.pos = found.end()
    return True


def _raw_html(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """What the checker takes for a tag stays one. The rest, such as "<Acme Ltd>", is shown as words."""
    return _RAW_HTML.sub(lambda found: "&lt;" if found[0] == "<" else found[0], tokens[index].content)


def _definition(_: object, tokens: Sequence[Token], index: int, __: object, env: dict[str, Any]) -> str:
    first, end = tokens[index].map or (0, 0)
    return f"<p><code>{escape(' '.join(env['lines'][first:end]))}</code></p>"


def _image(_: object, tokens: Sequence[Token], index: int, *__: object) -> str:
    """With its description as written, since the usual rule drops any code or entity in that."""
    attributes = tokens[index].attrs | {"alt": tokens[index].content}
    return "<img" + "".join(f' {name}="{escape(str(value))}"' for name, value in attributes.items()) + ">"
