"""Which pieces of a PDF's pages are running heads and page numbers."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from secondsource.tools.documents.formats.parts import Paragraph, Run, words_of
from secondsource.tools.documents.formats.pdf_pages import Page, Piece
from secondsource.tools.documents.formats.pdf_tables import joined, on_one_line

_MARGIN = 0.11
"""The share of a page's height in which a line may be a running head."""
_EDGE = 28
"""Points from the paper's edge within which nothing else is printed."""
_NUMBER = re.compile(r"(?i)(?:\bpage |^|(?<= ))(\d{1,4})(?: ?(?:of|/) ?\d{1,4})?$|^(\d{1,4})(?= )")
_NUMBERING = re.compile(r"(?i)[-–— ]*(?:page|p[aá]gina)? ?\d{1,3}(?: ?(?:of|de|/) ?\d{1,4})?[-–— ]*")


def take_margins(pages: Sequence[Page]) -> list[Paragraph]:
    """Removes from the pages each outermost line that recurs, numbers the page or lies at the edge."""
    candidates = [(page, line, _key(line, page)) for page in pages for line in _outermost_lines(page)]
    uses = Counter(key for _, _, key in candidates)
    taken = []
    for page, line, key in candidates:
        at_edge = min(page.height - line[0].y, line[0].y) < _EDGE
        if uses[key] > 1 or at_edge or _NUMBERING.fullmatch(_text(line)):
            gone = set(map(id, line))
            page.pieces = [piece for piece in page.pieces if id(piece) not in gone]
            for piece in joined(line, lambda left, right: right.left - left.right < left.size):
                text = _unnumbered(words_of(piece.runs).strip(), page)
                taken.append(Paragraph([Run(text)], f"page {page.number}"))
    return taken


def _unnumbered(text: str, page: Page) -> str:
    if _NUMBERING.fullmatch(text):
        return ""
    return _NUMBER.sub(lambda number: "" if int(number[1] or number[2]) == page.number else number[0], text)


def _text(line: Sequence[Piece]) -> str:
    return " ".join(" ".join(piece.text for piece in joined(line, on_one_line)).split())


def _key(line: Sequence[Piece], page: Page) -> tuple[int, str]:
    """The same for the lines of two pages that differ only by the page's number."""
    return round(line[0].y), _unnumbered(_text(line), page)


def _outermost_lines(page: Page) -> Iterator[list[Piece]]:
    """The top and bottom lines, if they are in the margin and stand clear of the rest."""
    margin = _MARGIN * page.height
    for edge, direction in ((page.height, -1), (0, 1)):
        depths = [((piece.y - edge) * direction, piece) for piece in page.pieces]
        least = min((depth for depth, _ in depths), default=margin)
        line = [piece for depth, piece in depths if depth < least + 2]
        inner = [(depth - least, piece.size) for depth, piece in depths if depth >= least + 2]
        if 0 <= least < margin and (inner or page.pictures):
            gap, size = min(inner, default=(margin, 0))
            if gap > 2.2 * line[0].size or (least < _EDGE and line[0].size < 0.85 * size):
                yield line
