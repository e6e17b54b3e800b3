"""The dated parts of a page: timeline entries, and the tables of facts and takes."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from secondsource.tools.documents.markup import row_cells
from secondsource.tools.values.cell_dates import iso_date

_ENTRY = re.compile(
    r"\s*+(?:[-*+] +)?(?:\*\*(\d{4}-\d\d(?:-\d\d)?)\*\*|\*{0,2}(\d{4})年(\d\d?)月(\d\d?)日\*{0,2})"
    r"\s*(\||--|[-–—:])\s*(.*)",
    re.DOTALL,
)
_BRACKETED = re.compile(r"\[\[[^\[\]]*\]\]|\[[^\[\]]*\]|\([^()]*\)")
_SPACED_DASH = re.compile(r" (?:--|[-–—])\s+")
_MARKER = re.compile(r"<!-- ?timeline ?-->|--- timeline ---")
_HEADING = re.compile(r"## +(?:timeline|history)", re.IGNORECASE)
_YEAR_LED = re.compile(r"[-*+] +\**\d{4}")
_LEDGER = re.compile(r"<!---? *gbrain:(fact|take)s:(begin|end) *-->")

BACKLINK = "Referenced in ["


class LedgerRow(NamedTuple):
    kind: Literal["fact", "take"]
    line: int
    cells: dict[str, str] | None
    """By column name. Empty for the header; None if the row is malformed."""


def dated_entry(text: str) -> tuple[str, str] | None:
    """The date of an entry, empty if it is impossible, and its text without the source label."""
    found = _ENTRY.match(text)
    if found is None:
        return None
    date, year, month, day, separator, rest = found.groups()
    if separator == "|" and not rest.startswith(BACKLINK):
        outside_brackets = _BRACKETED.sub(lambda part: "_" * len(part[0]), rest.partition("\n")[0])
        if dash := _SPACED_DASH.search(outside_brackets):
            rest = rest[dash.end() :]
    return iso_date(date or f"{year}-{month}-{day}"), rest


def timeline_lines(lines: list[str]) -> range:
    """The indexes of the lines that make up the timeline."""
    filled = [(index, line.strip()) for index, line in enumerate(lines) if line.strip()]
    for position, (index, line) in enumerate(filled):
        following = filled[position + 1][1] if position + 1 < len(filled) else ""
        if _MARKER.fullmatch(line) or (line == "---" and position and _HEADING.fullmatch(following)):
            return range(index, len(lines))
    for start, line in filled:
        if _HEADING.fullmatch(line):
            below = range(start + 1, len(lines))
            end = next((index for index in below if lines[index].lstrip().startswith("## ")), len(lines))
            if _holds_only_entries(lines[start + 1 : end]):
                return range(start, end)
    return range(0)


def _holds_only_entries(section: list[str]) -> bool:
    """Whether every line is a bullet that opens with a year, or continues the line above it."""
    for above, line in pairwise(["", *section]):
        continues = above.strip() and not line.startswith(("- ", "* ", "+ ", "#"))
        if line[:1].strip() and not (continues or _YEAR_LED.match(line)):
            return False
    return True


def is_marker(line: str) -> bool:
    return bool(_MARKER.fullmatch(line.strip()))


def ledger_rows(body: str, visible: str) -> Iterator[LedgerRow]:
    """The rows between the markers. `visible` is the body without code and comments."""
    if "gbrain:" not in body:
        return
    kind: Literal["fact", "take"] | None = None
    header: list[str] = []
    for number, (written, line) in enumerate(zip(body.split("\n"), visible.split("\n"), strict=True), 1):
        if marker := _LEDGER.search(written):
            kind, header = None if marker[2] == "end" else "fact" if marker[1] == "fact" else "take", []
        elif kind and line.lstrip().startswith("|"):
            cells = row_cells(line)
            if not header or not line.strip("|-: \t"):
                header = header or [cell.lower() for cell in cells]
                yield LedgerRow(kind, number, {})
            elif len(cells) == len(header) and "claim" in header:
                yield LedgerRow(kind, number, dict(zip(header, cells, strict=True)))
            else:
                yield LedgerRow(kind, number, None)
