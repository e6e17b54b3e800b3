"""A user's HTML as plain structure that can run, load, restyle and hide nothing.

What a browser would keep out of sight is first written out as notes. nh3 then has the last word.
"""

import re
from collections.abc import Mapping
from html import escape
from html.parser import HTMLParser

import nh3

from secondsource.tools.documents.formats.html_hidden import HIDING_STYLE, STRIKING_STYLE, classes_with
from secondsource.tools.documents.formats.parts import picture_name

INLINE_TAGS = {"a", "b", "code", "em", "i", "s", "span", "strong", "sub", "sup"}
_BLOCK_TAGS = {
    *("blockquote", "br", "caption", "dd", "div", "dl", "dt", "h1", "h2", "h3", "h4", "h5", "h6", "hr"),
    *("li", "ol", "p", "pre", "table", "tbody", "td", "tfoot", "th", "thead", "tr", "ul"),
}
_TAGS = INLINE_TAGS | _BLOCK_TAGS
_PLAIN_BLOCKS = (
    *("address", "article", "aside", "center", "details", "dialog", "fieldset", "figcaption", "figure"),
    *("footer", "form", "header", "legend", "main", "nav", "option", "section", "summary", "textarea"),
)
# Any other tag becomes a span. An underline or a highlight of the user's would pass for a claim's mark.
_RENAMED = dict.fromkeys(_PLAIN_BLOCKS, "div") | {"del": "s", "strike": "s", "a": "span", "title": "div"}
_WITHOUT_CONTENT = ("area", "base", "col", "embed", "img", "input", "link", "meta", "source", "track", "wbr")
_FRAME = ("html", "head", "body", "colgroup")
_PROGRAMS = ("script", "style")
_COUNTS = ("colspan", "rowspan", "start")
_CLASSES = {"note", "link", "struck", "unseen", "right", "center"}
_ALIGNED = re.compile(r"text-align\s*:\s*(right|center)", re.I)
WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f]+", re.I)

_CLEANER = nh3.Cleaner(
    tags=_TAGS,
    attributes={
        "*": set(),
        "a": {"href", "title"},
        "span": {"title"},
        "ol": {"start"},
        "td": {"colspan", "rowspan"},
        "th": {"colspan", "rowspan"},
    },
    allowed_classes=dict.fromkeys(_TAGS, _CLASSES),
    set_tag_attribute_values={"a": {"target": "_blank"}},
    url_schemes={"http", "https"},
)


def sanitised(html: str) -> str:
    """Well-formed HTML with the same words, and with comments, titles and pictures' descriptions as notes."""
    rewriter = _Rewriter()
    rewriter.feed(html)
    rewriter.close()
    return _CLEANER.clean("".join(rewriter.written))


def _note(kind: str, text: str) -> str:
    return f'<span class="note"><i>{kind}</i> {escape(text.strip())}</span>'


class _Rewriter(HTMLParser):
    """Writes every tag afresh, so that no attribute of the user's is left but a few counts."""

    def __init__(self) -> None:
        super().__init__()
        self.written: list[str] = []
        self._after_link = ""
        self._is_in_a_program = False
        self._struck: set[str] = set()
        """The classes that the page's style sheets strike out."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = {name: value or "" for name, value in reversed(attrs)}
        self._is_in_a_program = tag in _PROGRAMS
        notes, classes = _notes(tag, given), _classes(given, self._struck)
        if tag == "a":
            # A claim's mark is itself a link, so the user's own follows its words as an arrow.
            address = given.get("href", "").strip()
            self._after_link, notes = notes + _arrow(address), ""
            self.written.append(f'<span class="link {classes}" title="{escape(address)}">')
        elif tag not in (*_WITHOUT_CONTENT, *_FRAME, *_PROGRAMS):
            counts = "".join(
                f' {name}="{given[name]}"'
                for name in _COUNTS
                if re.fullmatch(r"\d{1,4}", given.get(name, ""))
            )
            self.written.append(f'<{_renamed(tag)} class="{classes}"{counts}>')
        self.written.append(notes)

    def handle_endtag(self, tag: str) -> None:
        self._is_in_a_program = False
        if tag not in (*_WITHOUT_CONTENT, *_FRAME, *_PROGRAMS, "br", "hr"):
            self.written.append(f"</{_renamed(tag)}>")
        if tag == "a":
            self.written.append(self._after_link)
            self._after_link = ""

    def handle_data(self, data: str) -> None:
        if self._is_in_a_program:
            self._struck |= classes_with(STRIKING_STYLE, data)
        else:
            self.written.append(escape(data))

    def handle_comment(self, data: str) -> None:
        self.written.append(_note("comment", data))

    def parse_marked_section(self, i: int, report: bool = True) -> int:
        """As a browser does. The standard library fails on one that it does not know."""
        return self.parse_bogus_comment(i, report)


def _renamed(tag: str) -> str:
    return _RENAMED.get(tag, tag if tag in _TAGS else "span")


def _classes(given: Mapping[str, str], struck: set[str]) -> str:
    style, named = given.get("style", ""), given.get("class", "")
    aligned = _ALIGNED.search(style)
    side = (aligned[1] if aligned else given.get("align", "")).lower()
    found = {
        "unseen": "hidden" in given or HIDING_STYLE.search(style),
        "struck": STRIKING_STYLE.search(f"{style} {named}") or struck.intersection(named.split()),
        "right": side == "right",
        "center": side == "center",
    }
    return " ".join(name for name, applies in found.items() if applies)


def _notes(tag: str, given: Mapping[str, str]) -> str:
    said = given.get("alt") or (given.get("value") if tag == "input" else "")
    notes = []
    if tag == "img":
        notes.append(_note("picture", said or picture_name(given.get("src", ""))))
    elif said:
        notes.append(_note("field", said))
    elif tag == "title":
        notes.append(_note("page title", ""))
    elif tag in ("svg", "canvas", "object", "embed", "iframe", "video", "audio"):
        notes.append(_note("embedded", tag))
    if given.get("title"):
        notes.append(_note("title", given["title"]))
    return "".join(notes)


def _arrow(address: str) -> str:
    return f'<a href="{escape(address)}" title="{escape(address)}">↗</a>' * bool(
        WEB_ADDRESS.fullmatch(address)
    )
