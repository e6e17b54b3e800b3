"""The words of each page of a PDF, with their place and style, and what is drawn around and over them."""

import io
import logging
import math
import re
from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import pdfplumber

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.parts import Run
from secondsource.tools.documents.formats.pdf_limits import checked_pages

Point = tuple[float, float]
"""From the lower left corner of the page as it is shown."""
Direction = tuple[float, float]

_THICKEST_STROKE = 3
_WIDEST_BULLET = 6
_MOST_CROSSINGS = 10_000
"""Finding cells costs the square of this. More rules than that make a chart or a map."""

TOUCHING = 0.15
"""A gap narrower than this share of the font's size is no space."""

_CURVES_IN_A_PICTURE = 100
"""Letters may be drawn as outlines. Rules and borders take fewer curves than this."""
_SMALLEST_PICTURE = 5
"""In points. Anything thinner is a rule or a bullet."""
_BOLD = re.compile("Bold|Black|CMBX")
# Ligatures, and the codes of a bullet in fonts that do not say what their characters are.
_PLAIN = {"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "(cid:127)": "•", "\n": " "}

# It warns of every flaw in a font or a colour. `checked_pages` finds the damage that loses words.
logging.getLogger("pdfminer").setLevel(logging.ERROR)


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


def _turned(x: float, y: float, direction: Direction) -> Point:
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


def _struck_glyphs(glyphs: Sequence[Glyph], page: Any, overlay: Overlay) -> set[int]:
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
            (start, y), (end, end_y) = sorted(_turned(*point, direction) for point in stroke)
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


def _bullets(page: Any) -> dict[int, float]:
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


@dataclass
class Piece:
    """Text on one baseline. Lengths are in points, and `y` grows upwards."""

    runs: list[Run]
    left: float
    right: float
    y: float
    size: float
    cell: Cell | None = None

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs).strip()


@dataclass
class Page:
    number: int
    height: float
    pieces: list[Piece]
    """In the order drawn, which is nearly always the order of reading."""
    notes: list[str]
    """What is typed over the page or into its form fields."""
    pictures: set[object] = field(default_factory=set)
    """A key for each, which is the same wherever that picture is shown again."""


def read_pages(data: bytes, name: str) -> list[Page]:
    try:
        with checked_pages(data, name) as checked, pdfplumber.open(io.BytesIO(data)) as pdf:
            if len(checked) != len(pdf.pages):
                raise ValueError("its list of pages is damaged")
            return [_read(page, Overlay(source)) for page, source in zip(pdf.pages, checked, strict=True)]
    except InputError:
        raise
    # A damaged file fails inside the libraries in many ways.
    except Exception as error:
        cause = str(error).rstrip(".")[:200] or type(error).__name__
        raise InputError(
            f"Cannot read the PDF {name}: {cause}. Give a whole copy with no password."
        ) from error


def _read(page: Any, overlay: Overlay) -> Page:
    glyphs = list(_glyphs(page.chars))
    pieces = _words(glyphs, _struck_glyphs(glyphs, page, overlay), RuledCells(page), overlay)
    dots = _bullets(page)
    for before, piece in zip([None, *pieces], pieces if dots else (), strict=False):
        if before and abs(before.y - piece.y) < piece.size / 2:
            continue
        beside = (dots.get(y) for y in range(round(piece.y), round(piece.y + min(piece.size, 20) / 2)))
        if any(x is not None and 0 < piece.left - x < 1.2 * piece.size for x in beside):
            piece.runs.insert(0, Run("• "))
    read = Page(page.page_number, page.height, pieces, overlay.notes, set(_pictures(page)))
    page.close()
    return read


def _pictures(page: Any) -> Iterator[object]:
    for image in page.images:
        if min(image["width"], image["height"]) > _SMALLEST_PICTURE:
            yield image["stream"].objid or ("page", page.page_number)
    curves = sum(step[0] == "c" for curve in page.curves for step in curve["path"])
    if curves > _CURVES_IN_A_PICTURE:
        yield "curves", curves


def _glyphs(chars: Sequence[dict[str, Any]]) -> Iterator[Glyph]:
    """Each character once, though bold may be faked by printing it twice."""
    # A superscript may be lifted without moving the baseline, and then stands out only by its box.
    descents: dict[str, Counter[float]] = defaultdict(Counter)
    for char in chars:
        descents[char["fontname"]][_descent(char)] += 1
    usual = {font: counts.most_common(1)[0][0] for font, counts in descents.items()}
    printed: dict[str, list[tuple[float, float]]] = defaultdict(list)
    for char in chars:
        across, up, _, _, x, y = char["matrix"]
        scale = math.hypot(across, up) or 1
        direction: Direction = round(across / scale, 2), round(up / scale, 2)
        size = (char["height"] if abs(across) >= abs(up) else char["width"]) or 1
        left, y = _turned(x, y, direction)
        y += (_descent(char) - usual[char["fontname"]]) * size
        text, width = char["text"], abs(char["adv"]) * scale
        twins = printed[text]
        if not any(abs(left - at[0]) < width / 3 and abs(y - at[1]) < size / 10 for at in twins[-20:]):
            twins.append((left, y))
            text = _PLAIN.get(text, "\ufffd" if text.startswith("(cid:") else text)
            yield Glyph(text, left, left + width, y, size, direction, char)


def _descent(char: dict[str, Any]) -> float:
    is_level = char["height"] and not char["matrix"][1]
    return round(float(char["y0"] - char["matrix"][5]) / float(char["height"]), 2) if is_level else 0


def _words(glyphs: Sequence[Glyph], struck: set[int], cells: RuledCells, overlay: Overlay) -> list[Piece]:
    """A piece for each word, or each part of one in a style of its own, with the spaces after it."""
    pieces: list[Piece] = []
    for index, glyph in enumerate(glyphs):
        last = pieces[-1] if pieces else None
        goes_on = (
            last is not None
            and abs(glyph.y - last.y) < 0.1 * last.size
            and -last.size < glyph.left - last.right < TOUCHING * last.size
        )
        if not glyph.text.strip():
            if last and last.runs[-1].text != " ":
                last.runs.append(Run(" ", bold=last.runs[0].bold, link=last.runs[0].link))
            if last and goes_on:
                last.right = glyph.right
            continue
        is_bold = bool(_BOLD.search(glyph.char["fontname"]))
        run = Run(glyph.text, "struck" if index in struck else "text", is_bold, overlay.link_at(glyph))
        cell = cells.around(glyph)
        is_alike = last and len(last.runs) == 1 and last.runs[0][1:] == run[1:] and last.cell == cell
        if last and goes_on and is_alike and abs(last.size - glyph.size) < 0.5:
            last.runs[0] = run._replace(text=last.runs[0].text + run.text)
            last.right = max(last.right, glyph.right)
        else:
            pieces.append(Piece([run], glyph.left, glyph.right, glyph.y, glyph.size, cell))
    return pieces
