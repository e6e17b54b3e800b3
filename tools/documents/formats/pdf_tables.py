"""Tables on a page of a PDF: text between rules, or side by side with clear gutters, row under row."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter

from secondsource.tools.documents.formats.parts import Role, Row, Run
from secondsource.tools.documents.formats.pdf_pages import TOUCHING, Cell, Piece

LIST_MARKER = re.compile(r"(?:(?P<bullet>[•◦▪‣●○■])\s*|[-–*](?:\s+|$)|(?P<number>\d{1,2})[.)](?:\s+|$))")
_WIDEST_SPACE = 0.5
"""As a share of the font's size. A wider gap may part two cells."""
_TALLEST_CELL = 12
"""In lines, where no rules show the cells."""
_FIGURE = re.compile(r"\W*\d[\d\W]*")


def on_one_line(left: Piece, right: Piece) -> bool:
    return abs(left.y - right.y) < 0.6 * max(left.size, right.size) and right.right > left.left


def _in_one_phrase(left: Piece, right: Piece) -> bool:
    return on_one_line(left, right) and (
        right.left - left.right < _WIDEST_SPACE * left.size or _is_marker(left)
    )


def _is_marker(piece: Piece) -> bool:
    """A bullet or number that is drawn apart from its item. A lone dash may be a table's empty cell."""
    text = piece.text if len(piece.runs) < 4 else ""
    return bool(LIST_MARKER.fullmatch(text)) and text not in "-–"


def joined(pieces: Sequence[Piece], belong_together: Callable[[Piece, Piece], bool]) -> list[Piece]:
    """Neighbours merged. Small text off the baseline of its neighbour becomes a raised or lowered run."""
    merged: list[Piece] = []
    for piece in pieces:
        if not merged or not belong_together(merged[-1], piece):
            merged.append(replace(piece, runs=list(piece.runs)))
            continue
        last, runs = merged[-1], piece.runs
        if _is_marker(last):
            last.y, last.size = piece.y, piece.size
        elif _is_raised(piece, last):
            runs = _shifted(runs, "raised")
        elif piece.size < 0.9 * last.size and piece.y < last.y - 0.05 * last.size:
            runs = _shifted(runs, "lowered")
        elif _is_raised(last, piece):
            last.runs = _shifted(last.runs, "raised")
            last.y, last.size = piece.y, piece.size
        if piece.left - last.right > TOUCHING * last.size:
            last.runs.append(Run(" "))
        last.runs += runs
        last.right = max(last.right, piece.right)
    return merged


def _shifted(runs: Sequence[Run], role: Role) -> list[Run]:
    return [run._replace(role=role) if run.role == "text" else run for run in runs]


def _is_raised(piece: Piece, beside: Piece) -> bool:
    return piece.size < 0.9 * beside.size and piece.y > beside.y + 0.15 * beside.size


@dataclass
class _Stack:
    """Phrases one under another: a wrapped cell, or a paragraph."""

    pieces: list[Piece]
    left: float
    right: float

    def takes(self, piece: Piece, following: Piece | None, before: "_Stack | None") -> bool:
        last = self.pieces[-1]
        if before and before.is_left_of(self) and piece.left < before.right:
            return False
        # A row with one cell is followed by a capital; the first cell of a row seldom wraps before one.
        may_be_a_row = before is not None and before.left > self.right and piece.text[0].isupper()
        opens_row = (
            following and on_one_line(piece, following) and (following.left < self.right or may_be_a_row)
        )
        is_below = 0 < last.y - piece.y < 1.6 * last.size and abs(last.size - piece.size) < 0.5
        return is_below and piece.left < self.right and self.left < piece.right and not opens_row

    def is_left_of(self, other: "_Stack") -> bool:
        slack = 0.7 * self.pieces[0].size
        top, bottom = self.pieces[0].y + slack, self.pieces[-1].y - slack
        return self.right < other.left and other.pieces[-1].y < top and bottom < other.pieces[0].y


def _rows(phrases: Sequence[Piece]) -> list[list[_Stack]]:
    stacks: list[_Stack] = []
    for piece, following in zip(phrases, [*phrases[1:], None], strict=False):
        if stacks and stacks[-1].takes(piece, following, stacks[-2] if len(stacks) > 1 else None):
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
    # A centred heading need not overlap the figures that are set to the right under it.
    lefts = [min(stack.left for stack in column) for column in zip(*fullest, strict=True)]
    fitting = [all(s.right < left for s, left in zip(row, lefts[1:], strict=False)) for row in fullest]
    if sum(fitting) >= 0.9 * len(fitting):
        starts = lefts
    # Justified lines have wide gaps too, and columns of prose stand side by side.
    astride = sum(
        any(bisect_right(starts, s.right) - bisect_right(starts, s.left) > 1 for s in row) for row in rows
    )
    if 2 * astride >= len(rows) or any(len(stack.pieces) > _TALLEST_CELL for row in rows for stack in row):
        return []
    has_gap = any(b.left - a.right > a.pieces[0].size for row in rows for a, b in pairwise(row))
    return starts if len(rows) > 1 and has_gap and len(starts) >= most else []


def _cells(row: Sequence[_Stack], starts: Sequence[float]) -> list[list[Run]]:
    cells: list[list[Run]] = [[] for _ in starts]
    for stack in row:
        column = max(bisect_right(starts, (stack.left + stack.right) / 2) - 1, 0)
        cells[column] += [run for piece in stack.pieces for run in (*piece.runs, Run(" "))]
    return cells


def _ruled_rows(pieces: Sequence[Piece], place: str) -> list[Row]:
    """The rows of a ruled table. Empty if the rules only frame the text, or part only some of its cells."""
    inside: dict[Cell, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.cell:
            inside[piece.cell].append(piece)
    columns = sorted({cell.column for cell in inside})
    rows: dict[int, list[list[Run]]] = {cell.rows[0]: [[] for _ in columns] for cell in inside}
    lines: dict[range, list[int]] = defaultdict(list)
    for cell, words in inside.items():
        phrases = joined(
            words, lambda left, right: on_one_line(left, right) and right.left - left.right < 2 * left.size
        )
        figures = sum(bool(_FIGURE.fullmatch(phrase.text)) for phrase in phrases)
        if figures > 1 or (figures and any(_are_two_cells(*pair) for pair in pairwise(phrases))):
            return []
        lines[cell.rows].append(sum(not line.text[0].islower() for line in joined(phrases, on_one_line)))
        for row in rows.keys() & cell.rows:
            rows[row][columns.index(cell.column)] = [
                run for each in phrases for run in (*each.runs, Run(" "))
            ]
    # Cells that each hold as many entries are rows with no rule between them. Headings wrap that way too.
    if any(span[0] > min(rows) and len(n) > 1 and min(n) == max(n) > 1 for span, n in lines.items()):
        return []
    # Shading behind lines of prose makes cells too, but none side by side.
    is_table = len(rows) > 1 and 2 * sum(sum(map(bool, row)) > 1 for row in rows.values()) >= len(rows)
    return [Row(rows[row], place) for row in sorted(rows)] if is_table else []


def _are_two_cells(left: Piece, right: Piece) -> bool:
    """Accounts set the currency apart from the amount, in one cell."""
    return on_one_line(left, right) and len(left.text) > 1


def lines_and_tables(pieces: Sequence[Piece], place: str) -> Iterator[tuple[list[Piece], list[Row]]]:
    """Each stretch of prose with the rows of the table that follows it, if one does."""
    between_rules: dict[int, list[Piece]] = defaultdict(list)
    for piece in pieces:
        if piece.cell:
            between_rules[piece.cell.table].append(piece)
    tables = {number: rows for number, words in between_rules.items() if (rows := _ruled_rows(words, place))}
    loose: list[Piece] = []
    for piece in pieces:
        if not piece.cell or piece.cell.table not in tables:
            loose.append(piece)
        elif piece is between_rules[piece.cell.table][0]:
            *earlier, (prose, _) = _by_gaps(loose, place)
            yield from (*earlier, (prose, tables[piece.cell.table]))
            loose = []
    yield from _by_gaps(loose, place)


def _by_gaps(pieces: Sequence[Piece], place: str) -> Iterator[tuple[list[Piece], list[Row]]]:
    prose: list[Piece] = []
    for side_by_side, group in groupby(
        _with_lone_cells(_rows(joined(pieces, _in_one_phrase))), itemgetter(0)
    ):
        rows = [row for _, row in group]
        if side_by_side and (starts := _column_starts(rows)):
            yield prose, [Row(_cells(row, starts), place) for row in rows]
            prose = []
        else:
            prose += [piece for row in rows for stack in row for piece in stack.pieces]
    yield prose, []


def _with_lone_cells(rows: Sequence[list[_Stack]]) -> Iterator[tuple[bool, list[_Stack]]]:
    """Each row, after whether it may be a table's. One with a single cell is, between two that it fits."""
    for above, row, below in zip([[], *rows], rows, [*rows[1:], []], strict=False):
        is_between = len(above) > 1 and len(below) > 1 and row[0].right < min(above[1].left, below[1].left)
        is_close = is_between and above[0].pieces[-1].y - below[0].pieces[0].y < 5 * row[0].pieces[0].size
        yield len(row) > 1 or is_close, row
