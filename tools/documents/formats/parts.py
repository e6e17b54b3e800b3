"""What a laid-out file holds, whatever its format: paragraphs and tables of styled text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Literal, NamedTuple
from urllib.parse import unquote

from secondsource.tools.text.superscripts import lowered, raised

Role = Literal["text", "struck", "raised", "lowered", "code", "picture", "note", "comment"]
Kind = Literal["paragraph", "heading", "item", "note", "code", "margin"]

CUT_AT_A_HYPHEN = re.compile(r"(?<=\w[-–])\r?\n[ \t]*(?!(?:and|or|to) \w+-)(?=\w)")
"""The line break in a wrapped "sixty-eight", but not in "two- and three-day"."""

_FIGURE = re.compile(r"(?<!\w)(?!(?:19|20)\d\d\b)\d")
"""A number that is not a year."""


class Run(NamedTuple):
    """A stretch in one style. A line feed in it is a line break that the author made."""

    text: str
    role: Role = "text"
    """A picture's text is its description, and a note's is the key of the footnote that it calls."""
    bold: bool = False
    link: str = ""
    picture: str = ""
    """What a picture is called, so that a finding can name it."""


@dataclass(frozen=True)
class Paragraph:
    runs: Sequence[Run]
    place: str
    kind: Kind = "paragraph"
    level: int = 1
    """Of a heading, or of an item in nested lists."""
    label: str = ""
    """A numbered item's number, or a footnote's key."""
    runs_on: bool = False
    """Whether it is the rest of the paragraph before, which a page break cut."""


class Row(NamedTuple):
    cells: Sequence[Sequence[Run]]
    place: str


@dataclass(frozen=True)
class Table:
    header: Row | None
    rows: Sequence[Row]


Part = Paragraph | Table


def words_of(runs: Iterable[Run]) -> str:
    """The text that stands, without pictures, comments or what is struck out."""
    return "".join(run.text for run in with_superscripts(runs) if run.role in ("text", "code"))


def with_superscripts(runs: Iterable[Run]) -> Iterator[Run]:
    """Raised and lowered runs as text."""
    before = ""
    for role, group in groupby(runs, lambda run: run.role):
        same = list(group)
        text = "".join(run.text for run in same)
        if role in ("raised", "lowered"):
            text = raised(text, before, bool(same[0].link)) if role == "raised" else lowered(text, before)
            same = [same[0]._replace(text=text, role="text")]
        yield from same
        before = before[-10:] + text if role in ("text", "raised", "lowered") else before


def picture_name(address: str) -> str:
    """The name of a picture's file. Empty if the address holds the picture itself."""
    return "" if address.startswith("data:") else unquote(re.split("[?#]", address)[0].rpartition("/")[2])


def is_blank(runs: Iterable[Run]) -> bool:
    return not any(run.text.strip() or run.picture for run in runs)


def grid_parts(rows: Sequence[tuple[Sequence[Sequence[Part]], str]], has_header: bool | None) -> list[Part]:
    """A grid whose cells hold parts. If it only arranges the page, those parts in order."""
    inside = [part for cells, _ in rows for cell in cells for part in cell]
    holds_sections = any(isinstance(part, Table) or part.kind == "heading" for part in inside)
    if holds_sections or all(len(cells) < 2 for cells, _ in rows):
        return inside
    return table_parts([Row([_flattened(cell) for cell in cells], at) for cells, at in rows], has_header)


def _flattened(cell: Sequence[Part]) -> list[Run]:
    return [run for part in cell if isinstance(part, Paragraph) for run in (*part.runs, Run(" "))]


def table_parts(rows: Sequence[Row], has_header: bool | None = None) -> list[Part]:
    """The titles above a table, then the table. Where the format marks no header, the first row tells."""
    rows = [row for row in rows if not all(map(is_blank, row.cells))]
    filled = [sum(not is_blank(cell) for cell in row.cells) for row in rows]
    first = 0
    if max(filled, default=0) > 1:
        while filled[first] == 1 and not is_blank(rows[first].cells[0]):
            first += 1
    titles: list[Part] = [Paragraph(row.cells[0], row.place) for row in rows[:first]]
    if not rows:
        return []
    top, *body = rows[first:]
    if has_header is None:
        # Two columns that start with a figure are names and values.
        has_header = len(top.cells) > 2 or not _holds_figure(top)
    if not has_header:
        return [*titles, Table(None, [top, *body])]
    if len(body) > 1 and _is_second_header(top, body[0]) and _holds_figure(body[1]):
        top, body = _joined_header(top, body[0]), body[1:]
    return [*titles, Table(top, body)]


def _holds_figure(row: Row) -> bool:
    return any(_FIGURE.search(words_of(cell)) for cell in row.cells)


def _is_second_header(top: Row, row: Row) -> bool:
    """A name that spans columns is repeated or followed by blanks. Their own names or units stand below."""
    names = [words_of(cell).strip() for cell in top.cells]
    spans = (
        name in ("", before) and not is_blank(below)
        for before, name, below in zip(names, names[1:], row.cells[1:], strict=False)
    )
    return (any(spans) or is_blank(row.cells[0])) and not _holds_figure(row)


def _joined_header(top: Row, row: Row) -> Row:
    cells: list[Sequence[Run]] = []
    group: Sequence[Run] = ()
    for index in range(max(len(top.cells), len(row.cells))):
        above, below = (line.cells[index] if index < len(line.cells) else () for line in (top, row))
        group = group if is_blank(above) and not is_blank(below) else above
        same = words_of(group).strip() == words_of(below).strip()
        cells.append(below if same else [*group, Run(" "), *below])
    return Row(cells, top.place)


def as_note(parts: Iterable[Part], key: str) -> Iterator[Part]:
    """The parts of a footnote, the first paragraph under its key."""
    for index, part in enumerate(parts):
        yield replace(part, kind="note", label=key) if index == 0 and isinstance(part, Paragraph) else part


@dataclass
class MergedCells:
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

    def add(self, cell: list[Part], width: int, height: int) -> None:
        """Puts a cell at the end of the last row. Empty ones follow it if it spans columns."""
        cells = self.rows[-1][0]
        for each in [cell, *([] for _ in range(width - 1))]:
            self.reaching_down[len(cells)] = len(self.rows) + height - 1, each
            cells.append(each)

    def has_header(self) -> bool:
        """Word processors mark no header cells, so a first row in bold, or wide and all words, is one too."""
        if "th" in self.first_tags:
            return self.first_tags[-1] == "th"
        cells = self.rows[0][0] if self.rows else []
        runs = [run for cell in cells for part in cell if isinstance(part, Paragraph) for run in part.runs]
        is_bold = all(run.bold for run in runs if run.text.strip())
        return len(self.rows) > 1 and (is_bold or (len(cells) > 2 and not re.search(r"\d", words_of(runs))))
