"""The words of each page of a PDF, with their place and style, from what pdfplumber finds on it."""

import io
import logging
import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

import pdfplumber

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.parts import Run
from secondsource.tools.documents.formats.pdf_drawings import (
    Cell,
    Direction,
    Glyph,
    Overlay,
    RuledCells,
    bullets,
    struck_glyphs,
    turned,
)
from secondsource.tools.documents.formats.pdf_limits import checked_pages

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
    pieces = _words(glyphs, struck_glyphs(glyphs, page, overlay), RuledCells(page), overlay)
    dots = bullets(page)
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
        left, y = turned(x, y, direction)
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
