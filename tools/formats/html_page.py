"""HTML as parts. Every word is kept: an extractor of the main article drops sidebars that hold facts."""

import re
from collections import Counter
from dataclasses import dataclass, field
from html.parser import HTMLParser

from secondsource.tools.formats.parts import (
    CUT_AT_A_HYPHEN,
    Kind,
    Paragraph,
    Part,
    Role,
    Run,
    grid_parts,
    is_blank,
    words_of,
)
from secondsource.tools.limits import NESTING, Limit

SPANNED_CELLS = Limit(1_000_000, "merged table cells", "Save its tables as CSV.")

_BLOCKS = re.compile(
    "p|div|li|h[1-6]|title|section|article|header|footer|main|aside|nav|blockquote|pre|dl|dt|dd|ul|ol|hr"
    "|figure|figcaption|caption|address|details|summary|option|button|body|center|fieldset|legend|form"
    "|textarea|text"
)
_UNSEEN = ("script", "style", "template", "xml")
_ROLES: dict[str, Role] = {
    "del": "struck",
    "s": "struck",
    "strike": "struck",
    "sup": "raised",
    "code": "code",
}
_WHITE_SPACE = re.compile(r"\s+")


def read_html(text: str, name: str) -> list[Part]:
    page = _Page(name)
    # The standard parser takes the sections that Word writes, such as <![if !supportLists]>, for errors.
    page.feed(re.sub(r"<!\[(?!CDATA\[)", "<!-[", text))
    page.close()
    while page.grids:
        page.end_table()
    page.end_block()
    return page.parts


def _number(written: str | None) -> int:
    return int(written) if written and re.fullmatch("[0-9]{1,6}", written) else 1


@dataclass
class _Grid:
    """A table that is still open."""

    rows: list[tuple[list[list[Part]], str]] = field(default_factory=list)
    cell: list[Part] | None = None
    first_tags: list[str] = field(default_factory=list)
    """Whether each cell of the first row is a "th" or a "td"."""
    reaching_down: dict[int, tuple[int, list[Part]]] = field(default_factory=dict)
    """By column: a cell that spans rows, after the number of rows that the table has when it ends."""

    def fill_from_above(self) -> int:
        cells = self.rows[-1][0]
        before = len(cells)
        while (above := self.reaching_down.get(len(cells))) and above[0] >= len(self.rows):
            cells.append(above[1])
        return len(cells) - before

    def has_header(self) -> bool:
        """Word processors mark no header cells, so a first row in bold, or wide and all words, is one too."""
        if "th" in self.first_tags:
            return self.first_tags[-1] == "th"
        cells = self.rows[0][0] if self.rows else []
        runs = [run for cell in cells for part in cell if isinstance(part, Paragraph) for run in part.runs]
        is_bold = all(run.bold for run in runs if run.text.strip())
        return len(self.rows) > 1 and (is_bold or (len(cells) > 2 and not re.search(r"\d", words_of(runs))))


class _Page(HTMLParser):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.name = name
        self.parts: list[Part] = []
        self.grids: list[_Grid] = []
        self.spanned = 0
        self.counters: list[int | None] = []
        """For each open list, the number of its next item, if it is numbered."""
        self.open: Counter[str] = Counter()
        self.runs: list[Run] = []
        self.kind: Kind = "paragraph"
        self.level = 1
        self.label = self.place = self.link = ""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        given = dict(attrs)
        self.open[tag] += 1
        if self._is_unseen():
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
            self.runs.append(Run(given.get("alt") or given.get("value") or "", "picture", link=self.link))

    def _is_unseen(self) -> bool:
        return any(self.open[tag] for tag in _UNSEEN)

    def _open_in_table(self, tag: str, given: dict[str, str | None]) -> None:
        if tag == "table" or not self.grids:
            self.grids.append(_Grid())
            NESTING.enforce(len(self.grids), self.name)
        grid = self.grids[-1]
        if tag == "tr" or (tag != "table" and not grid.rows):
            self._end_row()
            grid.rows.append(([], f"line {self.getpos()[0]}"))
        if tag in ("td", "th"):
            self._add_spanned(grid.fill_from_above())
            cells, grid.cell = grid.rows[-1][0], []
            width, height = _number(given.get("colspan")), _number(given.get("rowspan"))
            self._add_spanned(max(width - 1, 0))
            for cell in [grid.cell, *([] for _ in range(width - 1))]:
                grid.reaching_down[len(cells)] = len(grid.rows) + height - 1, cell
                cells.append(cell)
            if len(grid.rows) == 1:
                grid.first_tags.append("th" if self.open["thead"] else tag)

    def _add_spanned(self, cells: int) -> None:
        self.spanned += cells
        SPANNED_CELLS.enforce(self.spanned, self.name)

    def _end_row(self) -> None:
        grid = self.grids[-1]
        grid.cell = None
        if grid.rows:
            self._add_spanned(grid.fill_from_above())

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

    def handle_endtag(self, tag: str) -> None:
        was_unseen = self._is_unseen()
        self.open[tag] = max(self.open[tag] - 1, 0)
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
            self.open["code"] = self.open["sup"] = 0
            if tag in ("ul", "ol") and self.counters:
                self.counters.pop()

    def handle_data(self, data: str) -> None:
        if self._is_unseen():
            return
        if data.strip() and not self.place:
            blank_lines = data.count("\n", 0, len(data) - len(data.lstrip()))
            self.place = f"line {self.getpos()[0] + blank_lines}"
        role: Role = next((role for tag, role in _ROLES.items() if self.open[tag]), "text")
        if role == "code" and self.open["pre"]:
            self.kind = "code"
        text = data if self.open["pre"] else _WHITE_SPACE.sub(" ", CUT_AT_A_HYPHEN.sub("", data))
        self.runs.append(Run(text, role, bool(self.open["b"] or self.open["strong"]), self.link))

    def handle_comment(self, data: str) -> None:
        if not data.startswith(("[", "-[")):
            self.runs.append(Run(data, "comment"))

    def _current(self) -> list[Part]:
        """Where a part goes: into the open cell, or else in front of the open table."""
        return next((grid.cell for grid in reversed(self.grids) if grid.cell is not None), self.parts)

    def end_block(self) -> None:
        if not is_blank(self.runs):
            place = self.place or f"line {self.getpos()[0]}"
            self._current().append(Paragraph(self.runs, place, self.kind, self.level, self.label))
            self.kind, self.label = "paragraph", ""
        self.runs, self.place = [], ""

    def end_table(self) -> None:
        self.end_block()
        self._end_row()
        grid = self.grids.pop()
        self._current().extend(grid_parts(grid.rows, grid.has_header()))
