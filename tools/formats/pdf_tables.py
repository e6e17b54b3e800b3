"""Tables on a page of a PDF: text that stands side by side, row under row, with clear gutters."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise

from secondsource.tools.formats.parts import Row, Run
from secondsource.tools.formats.pdf_pages import Piece

LIST_MARKER = re.compile(r"(?:(?P<bullet>[•◦▪‣●○■])\s*|[-–*](?:\s+|$)|(?P<number>\d{1,2})[.)](?:\s+|$))")
_TOUCHING = 0.15
"""A gap narrower than this share of the font's size is no space."""


def on_one_line(left: Piece, right: Piece) -> bool:
    return abs(left.y - right.y) < 0.6 * max(left.size, right.size) and right.right > left.left


def _in_one_phrase(left: Piece, right: Piece) -> bool:
    return on_one_line(left, right) and (right.left - left.right < _TOUCHING * left.size or _is_marker(left))


def _is_marker(piece: Piece) -> bool:
    """A bullet or number that is drawn apart from its item. A lone dash may be a table's empty cell."""
    text = piece.text if len(piece.runs) < 4 else ""
    return bool(LIST_MARKER.fullmatch(text)) and text not in "-–"


def joined(pieces: Sequence[Piece], belong_together: Callable[[Piece, Piece], bool]) -> list[Piece]:
    """Neighbours merged. Small text above the baseline of its neighbour becomes a raised run."""
    merged: list[Piece] = []
    for piece in pieces:
        if not merged or not belong_together(merged[-1], piece):
            merged.append(replace(piece, runs=list(piece.runs)))
            continue
        last, runs = merged[-1], piece.runs
        if _is_marker(last):
            last.y, last.size = piece.y, piece.size
        elif _is_raised(piece, last):
            runs = [run._replace(text=run.text.lstrip(), role="raised") for run in runs]
        elif _is_raised(last, piece):
            last.runs = [run._replace(role="raised") for run in last.runs]
            last.y, last.size = piece.y, piece.size
        if piece.left - last.right > _TOUCHING * last.size:
            last.runs.append(Run(" "))
        last.runs += runs
        last.right = max(last.right, piece.right)
    return merged


def _is_raised(piece: Piece, beside: Piece) -> bool:
    return piece.size < 0.9 * beside.size and piece.y > beside.y + 0.15 * beside.size


@dataclass
class _Stack:
    """Phrases one under another: a wrapped cell, or a paragraph."""

    pieces: list[Piece]
    left: float
    right: float

    def takes(self, piece: Piece, following: Piece | None) -> bool:
        last = self.pieces[-1]
        opens_row = following is not None and on_one_line(piece, following) and following.left < self.right
        is_below = 0 < last.y - piece.y < 1.6 * last.size and abs(last.size - piece.size) < 0.5
        return is_below and piece.left < self.right and self.left < piece.right and not opens_row

    def is_left_of(self, other: "_Stack") -> bool:
        slack = 0.7 * self.pieces[0].size
        top, bottom = self.pieces[0].y + slack, self.pieces[-1].y - slack
        return self.right < other.left and other.pieces[-1].y < top and bottom < other.pieces[0].y


def _rows(phrases: Sequence[Piece]) -> list[list[_Stack]]:
    stacks: list[_Stack] = []
    for piece, following in zip(phrases, [*phrases[1:], None], strict=False):
        if stacks and stacks[-1].takes(piece, following):
            stack = stacks[-1]
            stack.pieces.append(piece)
            stack.left, stack.right = min(stack.left, piece.left), max(stack.right, piece.right)
        else:
            stacks.append(_Stack([piece], piece.left, piece.right))
    rows: list[list[_Stack]] = []
    for stack in stacks:
        if rows and rows[-1][-1].is_left_of(stack):
            rows[-1].append(stack)
        else:
            rows.append([stack])
    return rows


def _column_starts(rows: Sequence[Sequence[_Stack]]) -> list[float]:
    """Told by the fullest rows, since a heading in another may span columns. Empty if it is prose."""
    most = max(map(len, rows))
    fullest = [row for row in rows if len(row) == most]
    starts: list[float] = []
    reach = float("-inf")
    for stack in sorted((stack for row in fullest for stack in row), key=lambda stack: stack.left):
        if stack.left > reach:
            starts.append(stack.left)
        reach = max(reach, stack.right)
    has_gap = any(b.left - a.right > a.pieces[0].size for row in rows for a, b in pairwise(row))
    return starts if len(rows) > 1 and has_gap and len(starts) >= most else []


def _cells(row: Sequence[_Stack], starts: Sequence[float]) -> list[list[Run]]:
    cells: list[list[Run]] = [[] for _ in starts]
    for stack in row:
        column = max(bisect_right(starts, (stack.left + stack.right) / 2) - 1, 0)
        cells[column] += [run for piece in stack.pieces for run in (*piece.runs, Run(" "))]
    return cells


def lines_and_tables(pieces: Sequence[Piece], place: str) -> Iterator[tuple[list[Piece], list[Row]]]:
    """Each stretch of prose with the rows of the table that follows it, if one does."""
    prose: list[Piece] = []
    for side_by_side, group in groupby(_rows(joined(pieces, _in_one_phrase)), lambda row: len(row) > 1):
        rows = list(group)
        if side_by_side and (starts := _column_starts(rows)):
            yield prose, [Row(_cells(row, starts), place) for row in rows]
            prose = []
        else:
            prose += [piece for row in rows for stack in row for piece in stack.pieces]
    yield prose, []
