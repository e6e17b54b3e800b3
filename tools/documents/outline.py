"""What a reader is shown of Markdown or HTML, so that two versions of a text can be compared."""

import re
from collections import Counter
from collections.abc import Sequence
from functools import cache
from html import escape, unescape
from html.parser import HTMLParser
from itertools import takewhile
from operator import eq
from typing import Any

from markdown_it import MarkdownIt

from secondsource.tools.documents.formats.html_hidden import EMPTY_TAGS
from secondsource.tools.documents.marks import OPTIONAL_ENDS

NOTE_MARK = re.compile(r"\[\^([^\s\[\]]{1,40})\]")

_NOTE_OPENING = re.compile(rf"^ {{0,3}}{NOTE_MARK.pattern}:", re.M)
_VERBATIM = ("code", "pre", "script", "style")
_NEVER_EMPTY = re.compile("a|b|i|em|strong|code|p|li|ul|ol|blockquote|h[1-6]")
_HALF_A_TAG = re.compile(r"<[a-z]+ [\w-]+=|<!--|</[a-z]", re.I)
# Marks that are shown as written, since nothing pairs with them. "4*" and "a * b" are words.
_LOOSE_MARKS = {
    "emphasis": re.compile(r"\*\*|~~|(?<![\w*])[*_](?=[^\s*_])|(?<=[^\s\d*_])[*_](?![\w*])"),
    "a code span": re.compile("`"),
    "a link": re.compile(r"\]\("),
}
_QUOTED = re.compile(r'(?<!\w)"[^"]*"|(?<=\d)"')
_BRACKETS = {"“”": "a quotation", "«»": "a quotation", "[]": "a bracket"}


class Outline(HTMLParser):
    """A text's visible characters, each with the elements around it, and the flaws in its markup.

    `references` are the link definitions of the document that a piece of Markdown comes from.
    """

    def __init__(self, text: str, is_html: bool, references: dict[str, Any]) -> None:
        super().__init__()
        self.characters: list[tuple[str, tuple[str, ...]]] = []
        self.flaws: Counter[str] = Counter()
        self._open: list[tuple[str, str, int]] = []
        """Each element's tag, its description, and how many characters came before it."""
        self._prose: list[str] = []
        self._column = 0
        # The standard parser raises on a section that it does not know, such as Word's <![if !vml]>.
        self.feed((text if is_html else _as_html(text, references)).replace("<![", "<!-["))
        self.flaws["leave a tag open"] += self.rawdata.startswith("<")
        self.close()
        while self._open:
            self._end(is_written=False)
        self._note_loose_marks("".join(self._prose), is_html)

    def damage_since(self, before: "Outline", was: str, now: str) -> str:
        """What writing `now` for `was` does to the markup, as in "leave <a> open". Empty if nothing."""
        if flaws := self.flaws - before.flaws:
            return next(iter(flaws))
        old, new = before.characters, self.characters
        head = _shared(old, new)
        tail = _shared(old[head:][::-1], new[head:][::-1])
        for shown, written in ((old, was), (new, now)):
            changed = Counter(char for char, _ in shown[head : len(shown) - tail])
            if changed - Counter(written + unescape(written)):
                return "change how the text around it is shown"
        return ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        self.flaws["break a tag"] += any('"' in name or "<" in name for name, _ in attrs)
        if tag in EMPTY_TAGS:
            return
        if self._open and self._open[-1][0] == tag and tag in OPTIONAL_ENDS:
            self._end(is_written=False)
        parent, _, count = self._open[-1] if self._open else ("", "", 0)
        if parent == "li" and tag in ("ul", "ol") and count == len(self.characters):
            self.flaws["leave a bullet with nothing after it"] += 1
        is_cell = tag in ("td", "th")
        self._column = 0 if tag == "tr" else self._column + is_cell
        # Whether a list's items are paragraphs depends on the blank lines between any two of them.
        description = "" if (parent, tag) == ("li", "p") else f"{tag} {attrs} {self._column * is_cell}"
        self._open.append((tag, description, len(self.characters)))

    def handle_startendtag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        """An element that closes itself encloses nothing."""

    def handle_endtag(self, tag: str) -> None:
        if not any(tag == each[0] for each in reversed(self._open)):
            self.flaws[f"leave </{tag}> with nothing to close"] += tag not in (*EMPTY_TAGS, *OPTIONAL_ENDS)
            return
        while self._open[-1][0] != tag:
            self._end(is_written=False)
        self._end(is_written=True)

    def handle_data(self, data: str) -> None:
        around = tuple(description for _, description, _ in self._open if description)
        self.characters += ((char, around) for char in data if not char.isspace())
        self._prose.append("x" if any(tag in _VERBATIM for tag, _, _ in self._open) else data)

    def _end(self, is_written: bool) -> None:
        tag, _, count = self._open.pop()
        self.flaws[f"leave <{tag}> open"] += not is_written and tag not in OPTIONAL_ENDS
        if count == len(self.characters) and _NEVER_EMPTY.fullmatch(tag):
            self.flaws["leave a bullet, link or other mark with nothing in it"] += 1

    def _note_loose_marks(self, prose: str, is_html: bool) -> None:
        for name, pattern in () if is_html else (*_LOOSE_MARKS.items(), ("a tag", _HALF_A_TAG)):
            self.flaws[f"leave {name} open"] += len(pattern.findall(prose))
        for (left, right), name in ((tuple(marks), name) for marks, name in _BRACKETS.items()):
            self.flaws[f"leave {name} open"] += abs(prose.count(left) - prose.count(right))
        self.flaws["leave a quotation open"] += _QUOTED.sub("", prose).count('"')


def link_definitions(markdown: str) -> dict[str, Any]:
    env: dict[str, Any] = {}
    if "]:" in markdown:
        _parser().parse(_with_plain_notes(markdown), env)
    return dict(env.get("references", {}))


def _shared(ours: Sequence[object], theirs: Sequence[object]) -> int:
    return len(list(takewhile(bool, map(eq, ours, theirs))))


def _with_plain_notes(markdown: str) -> str:
    """Each footnote as a paragraph. CommonMark has none, and would take a short one for a link's target."""
    return _NOTE_OPENING.sub(r"\n^\1:", markdown.removeprefix("\ufeff"))


def _as_html(markdown: str, references: dict[str, Any]) -> str:
    return str(_parser().render(_with_plain_notes(markdown), {"references": dict(references)}))


@cache
def _parser() -> MarkdownIt:
    # The checker, too, takes an indented paragraph for prose.
    parser = MarkdownIt("commonmark").enable(["table", "strikethrough"]).disable(["code", "text_join"])
    # A character that is escaped is no loose mark.
    parser.add_render_rule("text_special", _escaped)
    return parser


def _escaped(_: object, tokens: Sequence[Any], index: int, *__: object) -> str:
    char = tokens[index].content
    return f"<code>{escape(char)}</code>" if char in "*_`~<[]" else escape(char)
