"""What is drawn around and over a PDF's words: the rules of tables, strokes, bullets and annotations."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

Point = tuple[float, float]
"""From the lower left corner of the page as it is shown."""
Direction = tuple[float, float]

_THICKEST_STROKE = 3
_WIDEST_BULLET = 6
_MOST_CROSSINGS = 10_000
"""Finding cells costs the square of this. More rules than that make a chart or a map."""


class Glyph(NamedTuple):
    """A character, measured along its line, so that text on its side reads like any other."""

    text: str
    left: float
    right: float
    y: float
    size: float
    direction: Direction
    char: dict[str, Any]
    """As pdfplumber gives it."""


class Cell(NamedTuple):
    table: int
    rows: range
    column: int


def turned(x: float, y: float, direction: Direction) -> Point:
    """How far a point lies along a direction, and how far to its left."""
    across, up = direction
    return x * across + y * up, y * across - x * up


class Overlay:
    """The annotations of one of pypdf's pages."""

    def __init__(self, page: Any) -> None:
        self._page = page
        self.notes: list[str] = []
        self.strokes: list[tuple[Point, Point]] = []
        self._links: list[tuple[list[float], list[float], str]] = []
        for reference in page.annotations or ():
            if isinstance(annotation := reference.get_object(), dict):
                self._add(annotation)

    def _add(self, annotation: Any) -> None:
        kind = annotation.get("/Subtype", "")
        typed = {"/FreeText": "/Contents", "/Widget": "/V"}.get(kind)
        if typed in annotation and isinstance(text := annotation[typed], str) and not text.startswith("/"):
            self.notes.append(text)
        elif kind == "/StrikeOut":
            is_by_line = "/QuadPoints" in annotation
            corners = self._points(annotation["/QuadPoints" if is_by_line else "/Rect"])
            for first in range(0, len(corners), 4):
                xs, ys = zip(*corners[first : first + 4], strict=True)
                middle = (min(ys) + max(ys)) / 2
                self.strokes.append(((min(xs), middle), (max(xs), middle)))
        elif "/A" in annotation and "/URI" in annotation["/A"] and "/Rect" in annotation:
            across, up = map(sorted, zip(*self._points(annotation["/Rect"]), strict=True))
            self._links.append((across, up, str(annotation["/A"]["/URI"])))

    def _points(self, numbers: Any) -> list[Point]:
        left, bottom, right, top = map(float, self._page.mediabox)
        given = [float(number) for number in numbers]
        return [
            {90: (y - bottom, right - x), 180: (right - x, top - y), 270: (top - y, x - left)}.get(
                self._page.rotation % 360, (x - left, y - bottom)
            )
            for x, y in zip(given[::2], given[1::2], strict=False)
        ]

    def link_at(self, glyph: Glyph) -> str:
        x, y = (glyph.left + glyph.right) / 2, glyph.y + glyph.size / 4
        return next((to for xs, ys, to in self._links if xs[0] <= x <= xs[-1] and ys[0] <= y <= ys[-1]), "")


def _strokes(page: Any) -> Iterator[tuple[Point, Point]]:
    # Other curves may be parts of letters that are drawn as outlines.
    bars = (curve for curve in page.curves if curve["width"] > 10 * curve["height"])
    for shape in (*page.lines, *page.rects, *bars):
        left, right = shape["x0"] - page.mediabox[0], shape["x1"] - page.mediabox[0]
        x, y = (left + right) / 2, (shape["y0"] + shape["y1"]) / 2
        if shape["height"] < min(shape["width"], _THICKEST_STROKE):
            yield (left, y), (right, y)
        elif shape["width"] < min(shape["height"], _THICKEST_STROKE):
            yield (x, shape["y0"]), (x, shape["y1"])


def struck_glyphs(glyphs: Sequence[Glyph], page: Any, overlay: Overlay) -> set[int]:
    """The index of each glyph with a line through it. A rule that runs on past words only crosses them."""
    strokes = [*_strokes(page), *overlay.strokes]
    lines: dict[Direction, list[tuple[float, int]]] = defaultdict(list)
    for index, glyph in enumerate(glyphs if strokes else ()):
        if 0 in glyph.direction:
            lines[glyph.direction].append((glyph.y + glyph.size / 3, index))
    struck: set[int] = set()
    for direction, middles in lines.items():
        middles.sort()
        reach = max(glyphs[index].size for _, index in middles) / 5
        for stroke in strokes:
            (start, y), (end, end_y) = sorted(turned(*point, direction) for point in stroke)
            near = middles[bisect_left(middles, (y - reach,)) : bisect_right(middles, (y + reach,))]
            crossed = {
                index: glyph
                for middle, index in (near if abs(y - end_y) < 1 else ())
                if abs(middle - y) < (glyph := glyphs[index]).size / 5
                and start < (glyph.left + glyph.right) / 2 < end
            }
            if crossed and _fits(start, end, list(crossed.values())):
                struck.update(crossed)
    return struck


def _fits(start: float, end: float, crossed: Sequence[Glyph]) -> bool:
    left, right = min(glyph.left for glyph in crossed), max(glyph.right for glyph in crossed)
    slack = max(crossed[0].size, (right - left) / 2)
    return all(-crossed[0].size / 2 < beyond < slack for beyond in (left - start, end - right))


def bullets(page: Any) -> dict[int, float]:
    """The right edge of each small round shape, by its y. A browser draws bullets this way."""
    return {
        round((curve["y0"] + curve["y1"]) / 2): curve["x1"] - page.mediabox[0]
        for curve in page.curves
        if max(curve["width"], curve["height"]) < _WIDEST_BULLET and any(s[0] == "c" for s in curve["path"])
    }


class RuledCells:
    """The cells of the tables that pdfplumber finds between a page's rules."""

    def __init__(self, page: Any) -> None:
        across = {round(edge["top"]) for edge in page.horizontal_edges}
        down = {round(edge["x0"]) for edge in page.vertical_edges}
        tables = page.find_tables() if 0 < len(across) * len(down) <= _MOST_CROSSINGS else []
        self._grids: list[tuple[list[float], list[float], dict[tuple[int, int], Cell]]] = []
        for number, table in enumerate(tables):
            xs = sorted({x for box in table.cells for x in (box[0], box[2])})
            ys = sorted({y for box in table.cells for y in (box[1], box[3])})
            cells = {}
            for left, top, right, bottom in table.cells:
                rows, columns = range(ys.index(top), ys.index(bottom)), range(xs.index(left), xs.index(right))
                cell = Cell(number, rows, columns[0])
                cells.update({(row, column): cell for row in rows for column in columns})
            self._grids.append((xs, ys, cells))

    def around(self, glyph: Glyph) -> Cell | None:
        char = glyph.char
        x, y = (char["x0"] + char["x1"]) / 2, (char["top"] + char["bottom"]) / 2
        for xs, ys, cells in self._grids if glyph.direction == (1, 0) else ():
            if cell := cells.get((bisect_right(ys, y) - 1, bisect_right(xs, x) - 1)):
                return cell
        return None
