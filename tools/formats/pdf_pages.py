"""The text of each page of a PDF, as pieces that know where they stand."""

import io
import logging
import math
import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.tools.formats.parts import Run
from secondsource.tools.formats.pdf_limits import enforce_limits

_SHOWS_TEXT = (b"Tj", b"TJ", b"'", b'"')
_DRAWS_PICTURE = (b"Do", b"INLINE IMAGE")
_CURVES_IN_A_PICTURE = 100
"""Letters may be drawn as outlines. Rules and borders take fewer curves than this."""
_USUAL_WIDTH = 470
"""Of a character in a font that states none, in thousandths of its size."""
_WIDEST_BULLET = 6
# Ligatures, and the codes of a bullet in fonts that do not say what their characters are.
_PLAIN = str.maketrans({"ﬀ": "ff", "ﬁ": "fi", "ﬂ": "fl", "ﬃ": "ffi", "ﬄ": "ffl", "\uf0b7": "•", "\x7f": "•"})


@dataclass
class Piece:
    """Text on one baseline. Lengths are in points, and `y` grows upwards."""

    runs: list[Run]
    left: float
    right: float
    y: float
    size: float

    @property
    def text(self) -> str:
        return "".join(run.text for run in self.runs).strip()


@dataclass
class Page:
    number: int
    bottom: float
    top: float
    pieces: list[Piece] = field(default_factory=list)
    """In the order drawn, which is nearly always the order of reading."""
    notes: list[str] = field(default_factory=list)
    """What is typed over the page or into its form fields."""
    has_picture: bool = False


def read_pages(data: bytes, name: str) -> list[Page]:
    from pypdf import PdfReader

    try:
        with _stopping_at_damage():
            pages = PdfReader(io.BytesIO(data)).pages
            enforce_limits(pages, name)
            return [_PageReader(page, number).read() for number, page in enumerate(pages, 1)]
    except InputError:
        raise
    # A damaged file fails inside the library in many ways.
    except Exception as error:
        cause = str(error).rstrip(".")[:200]
        raise InputError(
            f"Cannot read the PDF {name}: {cause}. Give a whole copy with no password."
        ) from error


@contextmanager
def _stopping_at_damage() -> Iterator[None]:
    """pypdf skips content that it cannot decode, and only logs that it did."""
    thread, skipped = threading.get_ident(), []

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            is_of_content = record.name == "pypdf.filters" or re.search("X(Form)?Object", str(record.msg))
            if record.thread == thread and is_of_content:
                skipped.append(record.getMessage())

    logger, listener = logging.getLogger("pypdf"), Listener(logging.WARNING)
    logger.addHandler(listener)
    try:
        yield
    finally:
        logger.removeHandler(listener)
    if skipped:
        raise ValueError(skipped[0])


class _Font:
    """The widths of a font's characters, which pypdf does not pass on."""

    def __init__(self, font: Any) -> None:
        self.is_bold = any(weight in str(font.get("/BaseFont")) for weight in ("Bold", "Black", "CMBX"))
        self.code_length, self.default = 1, float(_USUAL_WIDTH)
        self.widths: dict[int, float] = {}
        if "/DescendantFonts" in font:
            self._read_composite(font["/DescendantFonts"][0].get_object())
        elif "/Widths" in font and "/FirstChar" in font:
            scale = 1000 * float(font["/FontMatrix"][0]) if "/FontMatrix" in font else 1
            widths = (scale * float(width.get_object()) for width in font["/Widths"])
            self.widths = dict(enumerate(widths, font["/FirstChar"]))

    def _read_composite(self, font: Any) -> None:
        self.code_length, self.default = 2, float(font["/DW"]) if "/DW" in font else 1000
        entries = (entry.get_object() for entry in (font["/W"] if "/W" in font else ()))  # noqa: SIM401
        for first in entries:
            following: Any = next(entries, [])
            if isinstance(following, list):
                self.widths.update(enumerate((float(width.get_object()) for width in following), first))
            else:
                codes = range(max(first, 0), min(following, 0xFFFF) + 1)
                self.widths.update(dict.fromkeys(codes, float(next(entries, self.default))))

    def advance(self, shown: Any) -> float:
        """How far an operand moves the pen, as a share of the font's size."""
        if isinstance(shown, list):
            return sum(map(self.advance, shown))
        if isinstance(shown, int | float):
            return -shown / 1000
        codes, step = getattr(shown, "original_bytes", b""), self.code_length
        starts = range(0, len(codes), step)
        return (
            sum(self.widths.get(int.from_bytes(codes[at : at + step]), self.default) for at in starts) / 1000
        )


def _on_page(x: float, y: float, cm: Sequence[float]) -> tuple[float, float]:
    return x * cm[0] + y * cm[2] + cm[4], x * cm[1] + y * cm[3] + cm[5]


class _PageReader:
    def __init__(self, source: Any, number: int) -> None:
        self.source = source
        self.page = Page(number, float(source.mediabox.bottom), float(source.mediabox.top))
        self.fonts: dict[int, _Font] = {}
        self.shown: list[tuple[tuple[float, float, float], Any]] = []
        """Since the last piece: the x, y and scale of the latest move, and the operand shown there."""
        self.pen: tuple[tuple[float, float, float] | None, float] = None, 0.0
        """The latest move, and the x that the text shown since has reached."""
        self.curves = 0
        self.outline: list[tuple[float, float]] = []
        """The ends of the curves of the shape being drawn."""
        self.dots: dict[int, float] = {}
        """The x of each small round shape, by its y. A browser draws bullets this way."""
        self.links: list[tuple[list[float], str]] = []

    def read(self) -> Page:
        for reference in self.source.annotations or ():
            self._annotation(reference.get_object())
        self.source.extract_text(visitor_operand_after=self._operation, visitor_text=self._text)
        self.page.has_picture |= self.curves > _CURVES_IN_A_PICTURE
        for piece in self.page.pieces:
            dots = (self.dots.get(y) for y in range(round(piece.y), round(piece.y + min(piece.size, 20) / 2)))
            if any(x is not None and 0 < piece.left - x < 1.2 * piece.size for x in dots):
                piece.runs.insert(0, Run("• "))
        return self.page

    def _annotation(self, annotation: Any) -> None:
        if not isinstance(annotation, dict):
            return
        typed = {"/FreeText": "/Contents", "/Widget": "/V"}.get(annotation.get("/Subtype", ""))
        if typed in annotation and isinstance(text := annotation[typed], str) and not text.startswith("/"):
            self.page.notes.append(text)
        elif "/A" in annotation and "/URI" in annotation["/A"] and "/Rect" in annotation:
            self.links.append(([float(edge) for edge in annotation["/Rect"]], str(annotation["/A"]["/URI"])))

    def _operation(self, operator: bytes, operands: Any, cm: Sequence[float], tm: Sequence[float]) -> None:
        if operator in _SHOWS_TEXT and operands:
            x, y = _on_page(tm[4], tm[5], cm)
            across, up = tm[0] * cm[0] + tm[1] * cm[2], tm[0] * cm[1] + tm[1] * cm[3]
            scale = math.hypot(across, up) or 1
            # Measured along the text, so that a page on its side reads like any other.
            move = (x * across + y * up) / scale, (y * across - x * up) / scale, scale
            self.shown.append((move, operands[-1]))
        elif operator == b"c" and len(operands) == 6:
            self.curves += 1
            self.outline.append(_on_page(operands[4], operands[5], cm))
        elif self.outline:
            xs, ys = zip(*self.outline, strict=True)
            if max(max(xs) - min(xs), max(ys) - min(ys)) < _WIDEST_BULLET:
                self.dots[round((min(ys) + max(ys)) / 2)] = max(xs)
            self.outline = []
        self.page.has_picture |= operator in _DRAWS_PICTURE

    def _text(self, text: str, cm: Sequence[float], tm: Sequence[float], resource: Any, size: float) -> None:
        if id(resource) not in self.fonts:
            self.fonts[id(resource)] = _Font(resource or {})
        font, edges = self.fonts[id(resource)], []
        # With nothing shown, pypdf has handed over the text of an operation that it has not finished.
        shown = self.shown or [(self.pen[0] or (0.0, 0.0, 1.0), None)]
        for move, operand in shown if text else ():
            start = self.pen[1] if move == self.pen[0] else move[0]
            self.pen = move, start + font.advance(operand) * size * move[2]
            edges += [start, self.pen[1]]
        self.shown = []
        if text.strip():
            _, y, scale = shown[0][0]
            words = text.translate(_PLAIN).replace("\n", " ")
            run = Run(words, bold=font.is_bold, link=self._link(min(edges), max(edges), y))
            self.page.pieces.append(Piece([run], min(edges), max(edges), y, abs(size) * scale or 1))
        elif text and self.page.pieces:
            self.page.pieces[-1].runs.append(Run(" "))

    def _link(self, left: float, right: float, y: float) -> str:
        for (x0, y0, x1, y1), target in self.links:
            if min(y0, y1) - 1 <= y <= max(y0, y1) and min(right, x1) - max(left, x0) > 2:
                return target
        return ""
