"""Inline Markdown as plain characters, each of which remembers where it came from."""

import html
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import takewhile
from typing import Any, Literal, NamedTuple

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from secondsource.tools.documents.formats.html_hidden import HIDING_STYLE, STRIKING_STYLE, STRIKING_TAGS
from secondsource.tools.documents.formats.parts import picture_name
from secondsource.tools.documents.markup import ENTITY, NUMBERED_CITATIONS
from secondsource.tools.text.superscripts import TAGGED, written_out
from secondsource.tools.text.words import INVISIBLE

_InlineRule = Callable[[StateInline, bool], bool]

_BLOCK_TAGS = (
    "address|article|aside|blockquote|body|br|caption|center|dd|details|div|dl|dt|figcaption|figure|footer|"
    "h[1-6]|head|header|hr|html|li|main|nav|ol|p|pre|section|summary|table|tbody|tfoot|thead|title|tr|ul"
)
_INLINE_TAGS = (
    "a|abbr|b|big|cite|code|col|colgroup|del|em|font|i|iframe|img|ins|kbd|link|mark|meta|picture|q|s|"
    "small|source|span|strike|strong|sub|sup|td|th|time|tt|u|video|wbr|"
    # A custom element, whose name always has a hyphen.
    "(?-i:[a-z][a-z0-9]*(?:-[a-z0-9]+)+)"
)
# Only real tags are markup: "<Acme Ltd>" and "a <b and c> d" are words that a plain-text reader sees.
TAG = re.compile(
    rf"</?(?:(?P<block>{_BLOCK_TAGS})|(?P<inline>{_INLINE_TAGS}))"
    r"""(?:\s+(?:[\w:-]+\s*=\s*(?:"[^"<]*"|'[^'<]*'|[^\s"'<>]+)|open|hidden|controls))*\s*/?>""",
    re.I,
)
_ALT = re.compile(r"""\salt\s*=\s*(["'])(.*?)\1""", re.I | re.S)
_SOURCE = re.compile(r"""\ssrc\s*=\s*["']?([^"'>]*)""", re.I)
_TARGET = re.compile(r"""\shref\s*=\s*["']?([^"'>]*)""", re.I)
_EMBEDDED_PICTURE = re.compile(r"!\[\[([^\[\]|]+\.(?:png|jpe?g|gif|svg|webp|avif|bmp))[|\]]", re.I)
_HIDING = re.compile(rf"{HIDING_STYLE.pattern}|\shidden(?=[\s=/>])", re.I)
_ESCAPE = re.compile(r"\\(?=\W|_)")
_LONGEST_SCRAP = 60
WIKILINK = re.compile(r"!?\[\[(?:[^\[\]|]*\|)?([^\[\]|]+)\]\]")
_FOOTNOTE_BODY = re.compile(r"\[\^[^\s\[\]]{1,40}\]:")
_MARKER = re.compile(
    r"\[\^[^\s\[\]]{1,40}\](?:\([^\s()]*\))?"
    rf"|{NUMBERED_CITATIONS.pattern}"
    r"|<sup>\[?\d{1,3}\]</sup>|(?<=[.,;])<sup>\d{1,3}</sup>|【\d[\d:]*(?:†[\w.]*)?】"
    r"|^\[(?:[ xX]|![a-zA-Z]+)\][+-]?(?=\s|$)"
)
_WORDS = re.compile(r"(?:[^\n!&*<(\[\\\]_`~【]++|\((?!\[))+")
_HYPHENS = "\u2010\u2011"


class Link(NamedTuple):
    """A link, or a picture with a description."""

    at: int
    """Where it starts in its paragraph, which tells it from another to the same target."""
    target: str
    is_picture: bool = False


class Glyph(NamedTuple):
    """One visible character, and the characters of the source that wrote it."""

    char: str
    start: int
    end: int
    bold: bool = False
    link: Link | None = None
    """The innermost that it belongs to."""


class LeftOut(NamedTuple):
    """A stretch of the document that a reader sees, but that is in no block."""

    kind: Literal["struck", "picture"]
    start: int
    end: int
    text: str
    """The words that are struck out, or the picture's name."""


@dataclass
class Line:
    glyphs: list[Glyph] = field(default_factory=list)
    separate: bool = False
    """Markup, rather than wrapping, put this on a new line."""
    goes_on_in_bold: bool = False
    """The break before it lies inside a bold stretch."""


def _emit(state: StateInline, silent: bool, end: int, kind: str = "text", content: str = "") -> bool:
    if not silent:
        state.push(kind, "", 0).content = content
    state.pos = end
    return True


def _leave_out(state: StateInline, silent: bool, kind: str, text: str) -> None:
    """Notes what the latest token stands for."""
    if not silent:
        state.tokens[-1].meta["left_out"] = kind, text


def _plain_words(state: StateInline, silent: bool) -> bool:
    found = _WORDS.match(state.src, state.pos, state.posMax)
    return found is not None and _emit(state, silent, found.end(), content=found[0])


def _any_character(state: StateInline, silent: bool) -> bool:
    # In a silent scan the link rule counts the brackets that no rule takes.
    return not silent and _emit(state, silent, state.pos + 1, content=state.src[state.pos])


def _line_end(state: StateInline, silent: bool) -> bool:
    if state.src[state.pos] != "\n":
        return False
    hard = state.src.endswith("  ", 0, state.pos)
    return _emit(state, silent, state.pos + 1, "hardbreak" if hard else "softbreak")


def _notation(state: StateInline, silent: bool) -> bool:
    """Footnote and citation markers, wikilinks and entities."""
    place = (state.src, state.pos, state.posMax)
    starts_line = state.pos == 0 or state.src[state.pos - 1] == "\n"
    if starts_line and (found := _FOOTNOTE_BODY.match(*place)):
        return _emit(state, silent, found.end(), "hardbreak")
    if found := _MARKER.match(*place):
        return _emit(state, silent, found.end(), "marker")
    if found := WIKILINK.match(*place):
        _emit(state, silent, found.end(), "label", found[1])
        if picture := _EMBEDDED_PICTURE.match(found[0]):
            _leave_out(state, silent, "picture", picture[1])
        return True
    if found := TAGGED.match(*place):
        written = written_out(found)
        is_citation = written.lstrip().startswith("[")
        return _emit(state, silent, found.end(), *(("marker", "") if is_citation else ("label", written)))
    if found := ENTITY.match(*place):
        return _emit(state, silent, found.end(), content=html.unescape(found[0]))
    return False


def _find_closer(state: StateInline, closer: str, start: int) -> int:
    # Looking once for the last closer keeps a run of unclosed openers linear.
    last = state.env["last_closer"]
    if (state.src, closer) not in last:
        last[state.src, closer] = state.src.rfind(closer)
    return state.src.find(closer, start, state.posMax) if last[state.src, closer] >= start else -1


def _strikes(tag: re.Match[str]) -> bool:
    return tag["inline"].lower() in STRIKING_TAGS or bool(STRIKING_STYLE.search(tag[0]))


def _end_of_unread(state: StateInline, tag: re.Match[str]) -> int | None:
    """Where an element ends whose words are no part of the sentence: it is struck out, or hidden.

    Hidden words that could state something by themselves are read, since many viewers show them.
    """
    name = tag["inline"]
    is_struck = _strikes(tag)
    if tag[0].startswith("</") or not (is_struck or _HIDING.search(tag[0])):
        return None
    close = _find_closer(state, f"</{name}>", tag.end())
    is_brief = close - tag.end() < _LONGEST_SCRAP and len(state.src[tag.end() : max(close, 0)].split()) < 3
    return close + len(f"</{name}>") if close >= 0 and (is_struck or is_brief) else None


def _html(state: StateInline, silent: bool) -> bool:
    if state.src.startswith("<!--", state.pos):
        close = _find_closer(state, "-->", state.pos + 2)
        return close >= 0 and _emit(state, silent, close + 3, "marker")
    tag = TAG.match(state.src, state.pos, state.posMax)
    if tag is None:
        return False
    if tag["block"]:
        return _emit(state, silent, tag.end(), "hardbreak")
    if end := _end_of_unread(state, tag):
        _emit(state, silent, end, "marker")
        if _strikes(tag):
            _leave_out(state, silent, "struck", _ESCAPE.sub("", TAG.sub("", state.src[tag.end() : end])))
        return True
    if _HIDING.search(tag[0]):
        return _emit(state, silent, tag.end(), "hardbreak")
    if tag["inline"].lower() in ("td", "th"):
        return _emit(state, silent, tag.end(), content=" ")
    alt = _ALT.search(tag[0])
    _emit(state, silent, tag.end(), "label", alt[2] if alt else "")
    if tag["inline"].lower() == "img" and (source := _SOURCE.search(tag[0])):
        _leave_out(state, silent, "picture", picture_name(source[1]))
        if not silent:
            state.tokens[-1].attrs["src"] = source[1]
    elif tag["inline"].lower() == "a" and not silent:
        target = _TARGET.search(tag[0])
        state.tokens[-1].attrs["href"] = target[1] if target else ""
    return True


def _placed(rule: _InlineRule) -> _InlineRule:
    """markdown-it keeps no inline offsets, so each rule stamps the tokens it makes."""

    def stamping(state: StateInline, silent: bool) -> bool:
        start, known = state.pos, len(state.tokens)
        if not rule(state, silent):
            return False
        if silent:
            return True
        if state.pending:
            state.pushPending()
        cursor = start
        for token in state.tokens[known:]:
            if "span" in token.meta:
                continue
            find = state.src.rfind if token.type == "label" else state.src.find
            at = find(token.content, cursor, state.pos) if token.content and not token.children else -1
            rewritten = at < 0 or (state.src[start] in "\\&" and len(token.content) == 1)
            token.meta["span"] = (start, state.pos) if rewritten else (at, at + len(token.content))
            cursor = cursor if rewritten else at + len(token.content)
        return True

    return stamping


def inline_parser() -> MarkdownIt:
    parser = MarkdownIt("commonmark").enable("strikethrough").disable(["entity", "fragments_join"])
    ruler = parser.inline.ruler
    ruler.at("text", _plain_words)
    ruler.at("newline", _line_end)
    ruler.at("html_inline", _html)
    ruler.before("link", "notation", _notation)
    ruler.push("any_character", _any_character)
    for name, rule in zip(ruler.get_active_rules(), ruler.getRules(""), strict=True):
        ruler.at(name, _placed(rule))
    return parser


def _flatten(
    tokens: Sequence[Token], shift: int = 0, link: Link | None = None
) -> Iterator[tuple[Token, int, int, Link | None]]:
    """Each token that is not struck out, with its span and link. A picture gives way to its description."""
    struck = 0
    for token in tokens:
        start, end = token.meta["span"]
        if "href" in token.attrs or token.type == "link_close":
            link = Link(shift + start, str(token.attrs["href"])) if token.attrs.get("href") else None
        own = Link(shift + start, str(token.attrs["src"]), True) if "src" in token.attrs else link
        if token.type in ("s_open", "s_close"):
            struck += token.nesting
        elif struck:
            continue
        elif token.type == "image":
            yield from _flatten(token.children or [], shift + start + len("!["), own)
        else:
            yield token, shift + start, shift + end, own


def _left_out(tokens: Sequence[Token], offsets: Sequence[int]) -> Iterator[LeftOut]:
    opened: list[int] = []
    for index, token in enumerate(tokens):
        (start, end), found = token.meta["span"], token.meta.get("left_out")
        if token.type == "s_open":
            opened.append(index)
        elif token.type == "s_close":
            first = opened.pop()
            start = tokens[first].meta["span"][0]
            inside = () if opened else tokens[first:index]
            found = "struck", "".join(" " if "break" in each.type else each.content for each in inside)
        elif token.type == "image" and token.attrs["src"]:
            found = "picture", picture_name(str(token.attrs["src"])) or token.content
        if found and not opened:
            yield LeftOut(found[0], offsets[start], offsets[end - 1] + 1, " ".join(found[1].split()))


def read_lines(parser: MarkdownIt, source: str, offsets: Sequence[int], env: dict[str, Any]) -> list[Line]:
    """The visible lines of inline Markdown; `offsets` places each of its characters in the document.

    What is left out of them is added to the list `env["left_out"]`.
    """
    lines, bold, after_marker = [Line()], 0, False
    tokens = parser.inline.parse(source, parser, {**env, "last_closer": {}}, [])
    env["left_out"] += _left_out(tokens, offsets)
    for token, start, end, link in _flatten(tokens):
        glyphs = lines[-1].glyphs
        if token.type in ("softbreak", "hardbreak"):
            lines.append(Line(separate=token.type == "hardbreak", goes_on_in_bold=bold > 0))
        elif token.type in ("strong_open", "strong_close"):
            bold += token.nesting
        elif token.content:
            while after_marker and token.content[0] in ".,;:?" and glyphs and glyphs[-1].char == " ":
                glyphs.pop()
            verbatim = len(token.content) == end - start
            for index, char in enumerate(token.content):
                first, last = (start + index, start + index) if verbatim else (start, end - 1)
                glyphs.append(Glyph(char, offsets[first], offsets[last] + 1, bold > 0, link))
        after_marker = token.type == "marker"
    for line in lines:
        line.glyphs = tidy(line.glyphs)
    return lines


def spell(glyphs: Sequence[Glyph]) -> str:
    return "".join(glyph.char for glyph in glyphs)


def is_bold(glyphs: Sequence[Glyph]) -> bool:
    return glyphs[0].bold and all(glyph.bold or glyph.char in " :." for glyph in glyphs)


def bold_label(glyphs: Sequence[Glyph]) -> str:
    """The bold words at the start, if "." or ":" ends or follows them."""
    bold = spell(list(takewhile(lambda glyph: glyph.bold, glyphs)))
    for label in (bold, spell(glyphs[: len(bold) + 1])):
        if bold and label.endswith((".", ":")):
            return label
    return ""


def tidy(glyphs: Sequence[Glyph]) -> list[Glyph]:
    """Single plain spaces, none at either end, nothing invisible, plain hyphens and composed accents."""
    kept: list[Glyph] = []
    for glyph in glyphs:
        if glyph.char.isspace():
            if kept and kept[-1].char != " ":
                kept.append(glyph if glyph.char == " " else glyph._replace(char=" "))
        elif glyph.char not in INVISIBLE:
            kept.append(glyph._replace(char="-") if glyph.char in _HYPHENS else glyph)
    if kept and kept[-1].char == " ":
        kept.pop()
    return kept if unicodedata.is_normalized("NFC", spell(kept)) else _compose(kept)


def _compose(glyphs: Sequence[Glyph]) -> list[Glyph]:
    clusters: list[list[Glyph]] = []
    for glyph in glyphs:
        attaches = unicodedata.category(glyph.char)[0] == "M" or "\u1160" <= glyph.char <= "\u11ff"
        if attaches and clusters:
            clusters[-1].append(glyph)
        else:
            clusters.append([glyph])
    return [
        cluster[0]._replace(char=char, end=cluster[-1].end)
        for cluster in clusters
        for char in unicodedata.normalize("NFC", spell(cluster))
    ]
