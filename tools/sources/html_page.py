"""HTML as lines."""

import re
from html.parser import HTMLParser

from secondsource.tools.sources.layout import Line, table_lines

_BLOCKS = re.compile(
    "p|div|li|h[1-6]|title|section|article|header|footer|main|aside|nav|blockquote|pre|dl|dt|dd|ul|ol|hr"
    "|figure|figcaption|caption|address|details|summary|option|button|body"
)
_UNSEEN = ("script", "style", "template", "del", "s", "strike")


def html_lines(text: str) -> list[Line]:
    """Every word: an extractor of the main article drops the sidebars that hold hours and prices."""
    page = _Page()
    page.feed(text)
    page.close()
    page.end_table()
    page.end_block()
    return page.lines


class _Page(HTMLParser):
    def __init__(self) -> None:
        super().__init__()
        self.lines: list[Line] = []
        self.pieces: list[str] = []
        self.prefix = self.place = self.unseen = ""
        self.rows: list[tuple[list[str], str]] = []
        self.has_header = False
        self.counters: list[int | None] = []
        """For each open list, the number of its latest item, if it is numbered."""

    def handle_starttag(self, tag: str, attrs: list[tuple[str, str | None]]) -> None:
        if tag in _UNSEEN:
            self.unseen = self.unseen or tag
        elif tag == "tr":
            self.end_block()
            self.rows.append(([], f"line {self.getpos()[0]}"))
        elif self.rows:
            self._in_table(tag)
        elif tag == "br":
            self.end_block(blank_line=False)
        elif _BLOCKS.fullmatch(tag):
            self.end_block()
            self._open(tag)

    def _in_table(self, tag: str) -> None:
        cells = self.rows[-1][0]
        if tag in ("td", "th"):
            cells.append("")
            if len(self.rows) == 1:
                self.has_header = tag == "th"
        elif cells and (tag == "br" or _BLOCKS.fullmatch(tag)):
            cells[-1] += " "

    def _open(self, tag: str) -> None:
        if tag in ("ul", "ol"):
            self.counters.append(0 if tag == "ol" else None)
        elif tag == "li":
            self.prefix = "- "
            if self.counters and self.counters[-1] is not None:
                self.counters[-1] += 1
                self.prefix = f"{self.counters[-1]}. "
        elif tag == "title" or tag[1:].isdigit():
            self.prefix = "# "

    def handle_endtag(self, tag: str) -> None:
        if tag == self.unseen:
            self.unseen = ""
        elif tag == "table":
            self.end_table()
        elif not self.rows and _BLOCKS.fullmatch(tag):
            self.end_block()
            self.prefix = ""
            if tag in ("ul", "ol") and self.counters:
                self.counters.pop()

    def handle_data(self, data: str) -> None:
        if self.unseen:
            return
        if self.rows and self.rows[-1][0]:
            self.rows[-1][0][-1] += data
            return
        self.pieces.append(data)
        if data.strip() and not self.place:
            blank_lines = data.count("\n", 0, len(data) - len(data.lstrip()))
            self.place = f"line {self.getpos()[0] + blank_lines}"

    def end_block(self, blank_line: bool = True) -> None:
        if text := " ".join("".join(self.pieces).split()):
            self.lines.append((self.prefix + text, self.place))
            self.prefix = ""
        if blank_line and self.lines and self.lines[-1][0]:
            self.lines.append(("", ""))
        self.pieces, self.place = [], ""

    def end_table(self) -> None:
        self.lines += table_lines(
            [([cell.strip() for cell in cells], at) for cells, at in self.rows], self.has_header
        )
        self.rows = []
