"""HTML as parts. Every word is kept: an extractor of the main article drops sidebars that hold facts."""

import re
from collections import Counter
from dataclasses import replace
from html.parser import HTMLParser

from secondsource.tools.documents.formats.html_hidden import (
    EMPTY_TAGS,
    STRIKING_STYLE,
    STRIKING_TAGS,
    HiddenElement,
    classes_with,
    is_hidden,
)
from secondsource.tools.documents.formats.parts import (
    CUT_AT_A_HYPHEN,
    Kind,
    MergedCells,
    Paragraph,
    Part,
    Role,
    Run,
    grid_parts,
    is_blank,
    picture_name,
)
from secondsource.tools.limits import NESTING, Limit

HTML_TAGS = Limit(1_000_000, "tags", "Split it, or save it as plain text.")
SPANNED_CELLS = Limit(1_000_000, "merged table cells", "Save its tables as CSV.")

_BLOCKS = re.compile(
    "p|div|li|h[1-6]|title|section|article|header|footer|main|aside|nav|blockquote|pre|dl|dt|dd|ul|ol|hr"
    "|figure|figcaption|caption|address|details|summary|option|button|body|center|fieldset|legend|form"
    "|textarea|text"
)
_UNSEEN = ("script", "style", "template", "xml")
_ROLES: dict[str, Role] = {
    **dict.fromkeys(STRIKING_TAGS, "struck"),
    "sup": "raised",
    "sub": "lowered",
    "code": "code",
}
_STYLES_LIKE_TAGS = {
    "s": STRIKING_STYLE,
    "sup": re.compile(r"vertical-align\s*:\s*super", re.I),
    "sub": re.compile(r"vertical-align\s*:\s*sub", re.I),
}
_ENDED_BY_THE_NEXT = ("p", "td", "th", "tr")
_WHITE_SPACE = re.compile(r"\s+")


def read_html(text: str, name: str) -> list[Part]:
    HTML_TAGS.enforce(text.count("<"), name)
    parser = _Parser(name)
    # The standard parser takes the sections that Word writes, such as <![if !supportLists]>, for errors.
    parser.feed(re.sub(r"<!\[(?!CDATA\[)", "<!-[", text))
    parser.close()
    while parser.hidden:
        parser.end_hidden()
    return parser.pages[0].finish()


def _number(written: str | None) -> int:
    return int(written) if written and re.fullmatch("[0-9]{1,6}", written) else 1


def _picture_name(tag: str, given: dict[str, str | None]) -> str:
    """Empty for a form's field, and for what the page says is only decoration."""
    is_decoration = given.get("aria-hidden") == "true" or given.get("role") in ("presentation", "none")
    if tag == "input" or is_decoration:
        return ""
    return picture_name(given.get("src") or given.get("data") or "") or given.get("id") or tag


class _Parser(HTMLParser):
    """A script may show a hidden element, so it is read too, but apart from the visible sentences."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.spanned = 0
        self.pages = [_Page(self)]
        """The visible page, then one for each hidden element that is open."""
        self.hidden: list[HiddenElement] = []
        self.classes: dict[str, set[str]] = {tag: set() for tag in _STYLES_LIKE_TAGS}
        """For each of those tags, the classes that the page's style sheets make look like it."""

    def add_spanned(self, cells: int) -> None:
        self.spanned += cells
        SPANNED_CELLS.enforce(self.spanned, self.name)

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        if self.hidden and self.hidden[-1].gives_way_to(tag):
            self.end_hidden()
        if is_hidden(tag, given) and not self.pages[-1].is_unseen():
            self.hidden.append(HiddenElement(tag))
            self.pages.append(_Page(self))
            NESTING.enforce(len(self.hidden), self.name)
        self.pages[-1].open_tag(tag, given)
        if self.hidden:
            self.hidden[-1].note_opening(tag)
            if self.hidden[-1].is_closed:
                self.end_hidden()

    def handle_endtag(self, tag: str) -> None:
        # The end of an element around a hidden one ends that too.
        while (
            self.hidden and not self.hidden[-1].holds(tag) and any(page.open[tag] for page in self.pages[:-1])
        ):
            self.end_hidden()
        self.pages[-1].close_tag(tag)
        if self.hidden:
            self.hidden[-1].note_closing(tag)
            if self.hidden[-1].is_closed:
                self.end_hidden()

    def handle_data(self, data: str) -> None:
        for tag, style in _STYLES_LIKE_TAGS.items() if self.pages[-1].open["style"] else ():
            self.classes[tag] |= classes_with(style, data)
        self.pages[-1].add_text(data)

    def handle_comment(self, data: str) -> None:
        if not data.startswith(("[", "-[")):
            self.pages[-1].runs.append(Run(data, "comment"))

    def end_hidden(self) -> None:
        self.hidden.pop()
        parts = self.pages.pop().finish()
        if parts and isinstance(last := parts[-1], Paragraph) and last.kind == "heading":
            # It would otherwise stand over the visible text that follows.
            parts[-1] = replace(last, kind="paragraph")
        self.pages[-1].waiting += parts


class _Page:
    def __init__(self, parser: _Parser) -> None:
        self.parser = parser
        self.parts: list[Part] = []
        self.waiting: list[Part] = []
        """Hidden parts, which follow the open paragraph or table."""
        self.grids: list[MergedCells] = []
        self.counters: list[int | None] = []
        """For each open list, the number of its next item, if it is numbered."""
        self.open: Counter[str] = Counter()
        self.open_outside: dict[str, int] = {}
        """How many of each tag that strikes out were open when the block began."""
        self.styled: list[tuple[str, int, str]] = []
        """Each open element styled like a tag: its own tag, how many of those are open, and that tag."""
        self.runs: list[Run] = []
        self.kind: Kind = "paragraph"
        self.level = 1
        self.label = self.place = self.link = ""

    def open_tag(self, tag: str, given: dict[str, str | None]) -> None:
        self.open[tag] += tag not in EMPTY_TAGS
        if self.is_unseen():
            return
        if tag in ("table", "tr", "td", "th"):
            self.end_block()
            self._open_in_table(tag, given)
        elif _BLOCKS.fullmatch(tag):
            self.end_block()
            self._open_block(tag, given)
        elif tag == "br":
            self.runs.append(Run("\n"))
        elif tag == "a":
            self.link = given.get("href") or ""
        elif tag in ("img", "input") and given.get("type") != "hidden":
            words = given.get("alt") or given.get("value") or ""
            self.runs.append(Run(words, "picture", link=self.link, picture=_picture_name(tag, given)))
        elif tag in ("svg", "canvas", "object", "embed", "iframe"):
            self.runs.append(Run("", "picture", picture=_picture_name(tag, given)))
        self._note_style(tag, given)

    def _note_style(self, tag: str, given: dict[str, str | None]) -> None:
        if tag in _ENDED_BY_THE_NEXT:
            self.styled = [each for each in self.styled if each[0] != tag]
        if tag not in EMPTY_TAGS and ("style" in given or "class" in given):
            classes = (given.get("class") or "").split()
            for like, style in _STYLES_LIKE_TAGS.items():
                is_by_class = self.parser.classes[like].intersection(classes) or any(
                    map(style.fullmatch, classes)
                )
                if is_by_class or style.search(given.get("style") or ""):
                    self.styled.append((tag, self.open[tag], like))
                    NESTING.enforce(len(self.styled), self.parser.name)

    def is_unseen(self) -> bool:
        return any(self.open[tag] for tag in _UNSEEN)

    def _open_in_table(self, tag: str, given: dict[str, str | None]) -> None:
        if tag == "table" or not self.grids:
            self.grids.append(MergedCells())
            NESTING.enforce(len(self.grids), self.parser.name)
        grid = self.grids[-1]
        if tag == "tr" or (tag != "table" and not grid.rows):
            self._end_row()
            grid.rows.append(([], f"line {self.parser.getpos()[0]}"))
        if tag in ("td", "th"):
            self.parser.add_spanned(grid.fill_from_above())
            grid.cell = []
            width, height = _number(given.get("colspan")), _number(given.get("rowspan"))
            self.parser.add_spanned(max(width - 1, 0))
            grid.add(grid.cell, width, height)
            if len(grid.rows) == 1:
                grid.first_tags.append("th" if self.open["thead"] else tag)

    def _end_row(self) -> None:
        grid = self.grids[-1]
        grid.cell = None
        if grid.rows:
            self.parser.add_spanned(grid.fill_from_above())

    def _open_block(self, tag: str, given: dict[str, str | None]) -> None:
        if tag in ("ul", "ol"):
            self.counters.append(_number(given.get("start")) if tag == "ol" else None)
        elif tag == "li":
            number = self.counters[-1] if self.counters else None
            self.kind, self.level = "item", len(self.counters) or 1
            self.label = "" if number is None else str(number)
            if number is not None:
                self.counters[-1] = number + 1
        elif tag == "title" or tag[1:].isdigit():
            self.kind, self.level = "heading", _number(tag[1:])

    def close_tag(self, tag: str) -> None:
        was_unseen = self.is_unseen()
        self.open[tag] = max(self.open[tag] - 1, 0)
        self.styled = [each for each in self.styled if each[0] != tag or each[1] <= self.open[tag]]
        if was_unseen:
            return
        if tag == "table" and self.grids:
            self.end_table()
        elif tag == "a":
            self.link = ""
        elif _BLOCKS.fullmatch(tag):
            self.end_block()
            self.kind = "paragraph"
            # An inline tag that was left open would otherwise set aside the rest of the page.
            self.open["code"] = self.open["sup"] = self.open["sub"] = 0
            if tag in ("ul", "ol") and self.counters:
                self.counters.pop()

    def add_text(self, data: str) -> None:
        if self.is_unseen():
            return
        if data.strip() and not self.place:
            blank_lines = data.count("\n", 0, len(data) - len(data.lstrip()))
            self.place = f"line {self.parser.getpos()[0] + blank_lines}"
        likes = [like for _, _, like in self.styled]
        role: Role = next((role for tag, role in _ROLES.items() if self.open[tag] or tag in likes), "text")
        if role == "code" and self.open["pre"]:
            self.kind = "code"
        text = data if self.open["pre"] else _WHITE_SPACE.sub(" ", CUT_AT_A_HYPHEN.sub("", data))
        self.runs.append(Run(text, role, bool(self.open["b"] or self.open["strong"]), self.link))

    def _current(self) -> list[Part]:
        """Where a part goes: into the open cell, or else in front of the open table."""
        return next((grid.cell for grid in reversed(self.grids) if grid.cell is not None), self.parts)

    def end_block(self) -> None:
        if not is_blank(self.runs):
            place = self.place or f"line {self.parser.getpos()[0]}"
            self._current().append(Paragraph(self.runs, place, self.kind, self.level, self.label))
            self.kind, self.label = "paragraph", ""
            # A stroke that is left open in one block must not strike out the rest of the page.
            for tag in STRIKING_TAGS:
                self.open[tag] = min(self.open[tag], self.open_outside.get(tag, 0))
        self.open_outside = {tag: self.open[tag] for tag in STRIKING_TAGS}
        self.runs, self.place = [], ""
        if not self.grids:
            self.parts += self.waiting
            self.waiting = []

    def end_table(self) -> None:
        self.end_block()
        self._end_row()
        grid = self.grids.pop()
        self._current().extend(grid_parts(grid.rows, grid.has_header()))

    def finish(self) -> list[Part]:
        while self.grids:
            self.end_table()
        self.end_block()
        return self.parts
