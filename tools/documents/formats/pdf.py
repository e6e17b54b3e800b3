"""A PDF as parts. The file records only where text stands, so paragraphs and tables are told by eye."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise
from statistics import median_low

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.parts import Paragraph, Part, Run, Table, table_parts, words_of
from secondsource.tools.documents.formats.pdf_pages import Page, Piece, read_pages
from secondsource.tools.documents.formats.pdf_tables import LIST_MARKER, joined, lines_and_tables, on_one_line
from secondsource.tools.documents.formats.running_heads import running_heads

_HEADING_SIZE = 1.12
_FINISHED = re.compile(r"[.!?:][\"”’)]?(?:\[?\d{1,3}\]?)?$")
_LABEL = re.compile(r"[A-ZÀ-Þ][\w.'’/-]*(?: [\w.'’/-]+){0,3}: |[\[(]?\d\d?:\d\d")
_BROKEN_WORD = re.compile(r"[^\W\d]{2}[-‐\u00ad]$")
# "Sixty-" keeps its hyphen at the end of a line; "har-" does not.
_COMPOUND = re.compile(r"(?i)(?:(?:twen|thir|for|fif|six|seven|eigh|nine)ty|\b(?:non|well|self|year))-$")
# Word prints tracked changes in balloons in the margin.
_DELETION = re.compile(r"(?:Deleted|Eliminado|Moved (?:up|down) \[\d+\]): ")
_UNREADABLE = re.compile(r"[\x00-\x08\x0e-\x1f\ufffd\ue000-\uf8ff]")

_MARGIN = 0.11
"""The share of a page's height in which a line may be a running head."""
_EDGE = 28
"""Points from the paper's edge within which nothing else is printed."""
_NUMBER = re.compile(r"(?i)(?:\bpage |^|(?<= ))(\d{1,4})(?: ?(?:of|/) ?\d{1,4})?$|^(\d{1,4})(?= )")
_NUMBERING = re.compile(r"(?i)[-–— ]*(?:page|p[aá]gina)? ?\d{1,3}(?: ?(?:of|de|/) ?\d{1,4})?[-–— ]*")


def read_pdf(data: bytes, name: str) -> tuple[list[Part], list[int]]:
    """The parts, and the numbers of the pages that show something but hold no text that can be read."""
    pages = read_pages(data, name)
    margins = list(running_heads(_take_margins(pages)))
    unread = [page.number for page in pages if _is_unread(page)]
    pages = [page for page in pages if not _is_unread(page)]
    if not any(page.pieces or page.notes for page in pages):
        raise InputError(
            f"{name} holds no text on page 1 or after, so it may be a scan. Run OCR on it first."
        )
    flow = _Flow(pages)
    for page in pages:
        flow.add(page)
    notes = [Paragraph([Run(note)], f"page {page.number}") for page in pages for note in page.notes]
    return [*flow.parts, *notes, *_pictures(pages), *margins], unread


def _pictures(pages: Sequence[Page]) -> Iterator[Paragraph]:
    """One for each page with a picture that no earlier page shows."""
    seen: set[object] = set()
    for page in pages:
        if page.pictures - seen:
            place = f"page {page.number}"
            yield Paragraph([Run("", "picture", picture=f"Picture on {place}")], place)
        seen |= page.pictures


def _is_unread(page: Page) -> bool:
    text = "".join(piece.text for piece in page.pieces)
    return len(_UNREADABLE.findall(text)) * 4 > len(text) if text else bool(page.pictures)


class _Flow:
    """The parts so far. A paragraph or table that a page break cut is taken up again."""

    def __init__(self, pages: Sequence[Page]) -> None:
        sizes: Counter[int] = Counter()
        for page in pages:
            for piece in page.pieces:
                sizes[round(piece.size)] += len(piece.text)
        self.body_size = max(sizes, key=sizes.__getitem__, default=0)
        self.heading_sizes = sorted(size for size in sizes if size > self.body_size * _HEADING_SIZE)[::-1]
        self.hyphenated = {
            word.lower()
            for page in pages
            for piece in page.pieces
            for word in re.findall(r"\b\w+-\w+", piece.text)
        }
        self.parts: list[Part] = []
        self.last_line: Piece | None = None
        """The end of the latest paragraph, if nothing but small print has come since."""
        self.last_index = 0

    def add(self, page: Page) -> None:
        place = f"page {page.number}"
        for index, (lines, rows) in enumerate(lines_and_tables(page.pieces, place)):
            for paragraph in _paragraphs(lines):
                self._add_paragraph(paragraph, place)
            if rows:
                above = self.parts[-1] if self.parts and index == 0 and not lines else None
                if isinstance(above, Table) and len(above.rows[-1].cells) == len(rows[0].cells):
                    repeats = above.header is not None and above.header.cells == rows[0].cells
                    self.parts[-1] = replace(above, rows=[*above.rows, *rows[repeats:]])
                else:
                    self.parts += table_parts(rows)
                self.last_line = None

    def _add_paragraph(self, lines: Sequence[Piece], place: str) -> None:
        paragraph = Paragraph(self._unwrapped(lines), place)
        size = round(lines[0].size)
        if size < self.body_size and _DELETION.match(lines[0].text):
            paragraph = replace(paragraph, runs=[run._replace(role="struck") for run in paragraph.runs])
        elif size in self.heading_sizes:
            paragraph = replace(paragraph, kind="heading", level=self.heading_sizes.index(size) + 1)
        elif marker := LIST_MARKER.match(lines[0].text):
            runs = _without_opening(paragraph.runs, marker[0].strip())
            paragraph = replace(paragraph, runs=runs, kind="item", label=marker["number"] or "")
        elif self.last_line and _is_cut(self.last_line, lines[0]):
            self.last_index += 1
            self.parts.insert(self.last_index, replace(paragraph, runs_on=True))
            self.last_line = lines[-1]
            return
        self.parts.append(paragraph)
        if size >= self.body_size:
            self.last_line, self.last_index = lines[-1], len(self.parts) - 1

    def _unwrapped(self, lines: Sequence[Piece]) -> list[Run]:
        runs = _trimmed(lines[0].runs)
        for above, below in pairwise(lines):
            before, after = above.text, below.text
            if _BROKEN_WORD.search(before[-3:]) and after[0].islower():
                whole = before.split()[-1] + re.split(r"\W", after)[0]
                if (
                    not _COMPOUND.search(whole[: len(before.split()[-1])])
                    and whole.lower() not in self.hyphenated
                ):
                    runs[-1] = runs[-1]._replace(text=runs[-1].text[:-1])
            elif not re.search(r"\S[-–/]$", before[-2:]):
                # A transcript's next turn may follow a full line, so a possible break is kept.
                runs.append(Run("\n" if _FINISHED.search(before[-8:]) or _LABEL.match(after) else " "))
            runs += _trimmed(below.runs)
        return runs


def _trimmed(runs: Sequence[Run]) -> list[Run]:
    kept = list(runs)
    while not kept[-1].text.strip():
        kept.pop()
    kept[-1] = kept[-1]._replace(text=kept[-1].text.rstrip())
    kept[0] = kept[0]._replace(text=kept[0].text.lstrip())
    return kept


def _without_opening(runs: Sequence[Run], opening: str) -> list[Run]:
    kept, left = [], len(opening)
    for run in runs:
        kept.append(run._replace(text=run.text[left:]))
        left = max(left - len(run.text), 0)
    return kept


def _is_cut(above: Piece, below: Piece) -> bool:
    """Whether the foot of a page or column ends in the middle of a sentence that `below` goes on with."""
    is_full = above.right - above.left > 20 * above.size and not above.runs[0].bold and below.y > above.y
    unfinished = not _FINISHED.search(above.text[-8:]) and abs(above.size - below.size) < 0.5
    return unfinished and (below.text[0].islower() or is_full)


def _paragraphs(pieces: Sequence[Piece]) -> Iterator[list[Piece]]:
    lines = joined(pieces, on_one_line)
    if not lines:
        return
    steps = [(above.y - below.y) / above.size for above, below in pairwise(lines)]
    # Lines within a sentence show the spacing. Without any, it is taken to be single.
    wrapped = [
        step for step, below in zip(steps, lines[1:], strict=True) if below.text[0].islower() and step > 0
    ]
    spacing = median_low(wrapped or [1.3])
    block = [lines[0]]
    for step, (above, below) in zip(steps, pairwise(lines), strict=True):
        if not 0 < step < spacing * 1.2 or abs(above.size - below.size) > 0.5:
            yield from _split_at_short_lines(block)
            block = []
        block.append(below)
    yield from _split_at_short_lines(block)


def _split_at_short_lines(block: Sequence[Piece]) -> Iterator[list[Piece]]:
    """Evenly spaced lines may still be several paragraphs or items."""
    edge = max(line.right for line in block)
    paragraph = [block[0]]
    for above, below in pairwise(block):
        next_word = len(below.text.split()[0]) * below.size * 0.6
        is_short = edge - above.right > next_word + 0.15 * (edge - above.left)
        is_finished = bool(_FINISHED.search(above.text[-8:]))
        is_indented = below.left > above.left + below.size and len(paragraph) > 1
        is_title = all(run.bold for run in above.runs if run.text.strip()) and not below.runs[0].bold
        marker = LIST_MARKER.match(below.text)
        # A wrapped line may open with a figure that ends a sentence, or with a dash.
        in_list = is_finished or is_short or LIST_MARKER.match(paragraph[0].text)
        starts_item = marker and (in_list or marker["bullet"])
        opens = not below.text[0].islower()
        if starts_item or (opens and (is_short or is_title or (is_indented and is_finished))):
            yield paragraph
            paragraph = []
        paragraph.append(below)
    yield paragraph


def _take_margins(pages: Sequence[Page]) -> list[Paragraph]:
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
