"""Cuts that leave whole sentences, lists and tables behind, and nothing that points at what is gone."""

import re
from collections.abc import Iterator, Sequence

from secondsource.agent.mending.clauses import clause_cuts
from secondsource.agent.mending.leaning import is_leant_on
from secondsource.agent.mending.places import Page, Place, Span, sentences_of
from secondsource.schemas.edit import Edit
from secondsource.tools.documents import Block
from secondsource.tools.quantities import find_quantities
from secondsource.tools.words import words

_MARKER = re.compile(r"[ \t>]*(?:[-*+]|(?P<number>\d+)[.)])[ \t]+(?:\[[ xX]\] )?")
_REST_OF_LINE = re.compile(r"[^\r\n]*(?:\r\n|\r|\n)?")
_INDENT = re.compile(r"[ \t>]*")
_GAP = re.compile(r"[ \t]*(?:(?:\r\n|\r|\n)[ \t>]*)?")
_BLANK_LINES = re.compile(r"(?:[ \t]*(?:\r\n|\r|\n))*")
_CLOSING = re.compile(r"(?:[*_`]|\]\([^()\s]*\)|\]\]| ?\[\^?\d{1,3}\])*")
_PAIRS = {"[": "]", "(": ")", "“": "”", "«": "»"}


def cuts(place: Place, why: str, made: Sequence[Edit]) -> Iterator[Edit]:
    """The smallest first. `made` holds the cuts proposed so far, which may empty a list between them."""
    page, block = place.page, place.block
    if block.kind == "cell":
        spans = [_row(place, made)]
    elif block.kind in ("paragraph", "item") and _stands_free(place):
        for changes in clause_cuts(place):
            if edit := place.edit(changes, "cut", why):
                yield edit
        spans = [_sentence(place, made)]
    else:
        return
    for start, end in filter(None, spans):
        yield Edit(start=start, end=end, was=page.text[start:end], now="", kind="cut", source=why)


def _stands_free(place: Place) -> bool:
    """It is no part of a quotation or a parenthesis, and nothing later leans on it."""
    is_enclosed = not _is_balanced(place.text[: place.sentence[0]]) or not _is_balanced(place.said)
    return not is_enclosed and not is_leant_on(place)


def _is_balanced(text: str) -> bool:
    paired = all(text.count(left) == text.count(right) for left, right in _PAIRS.items())
    return paired and not any(text.count(mark) % 2 for mark in ('"', "`", "*", "**"))


def _past(pattern: re.Pattern[str], text: str, at: int) -> int:
    found = pattern.match(text, at)
    return found.end() if found else at


def _sentence(place: Place, made: Sequence[Edit]) -> Span | None:
    block, text = place.block, place.page.text
    before = [span for span in sentences_of(block) if span[1] <= place.sentence[0]]
    after = [span for span in sentences_of(block) if span[0] >= place.sentence[1]]
    if place.said.endswith(":") or (before and place.text[: before[-1][1]].endswith(("?", ":"))):
        return None
    start, end = block.locate(*place.sentence)
    start -= len(text[:start]) - len(text[:start].rstrip("*_`["))
    end = _past(_CLOSING, text, end)
    if not _is_balanced(text[start:end]) or "<" in text[start:end]:
        return None
    if not before and not after:
        # A label such as "Subject:" is part of the document's frame.
        return None if block.label and block.kind == "paragraph" else _block(place, made)
    if all(_is_cut(block.locate(*span), made) for span in (*before, *after)):
        return None
    # Each sentence takes the space on one side, and never one that its neighbour's cut has taken.
    if all(_is_cut(block.locate(*span), made) for span in before):
        return (start, gap) if (gap := _past(_GAP, text, end)) > end else None
    return len(text[:start].rstrip(" \t\r\n>")), end


def _block(place: Place, made: Sequence[Edit]) -> Span | None:
    page, text = place.page, place.page.text
    start, end = _lines(page, place.index)
    if not _has_company(place, made) or "<" in text[start:end]:
        return None
    marker = _MARKER.match(text, start)
    if place.block.kind == "item":
        below = _past(_BLANK_LINES, text, end)
        following = _MARKER.match(text, below)
        is_parent = _past(_INDENT, text, below) - below > _past(_INDENT, text, start) - start
        # Later items would skip a number.
        if not marker or is_parent or (marker["number"] and following) or _is_counted(place):
            return None
    elif text[start:].lstrip().startswith(">") or _is_introduced(place):
        return None
    written = (
        _past(_REST_OF_LINE, text, len(text[:start].rstrip())) if text[:start].strip("\ufeff \t\r\n") else 0
    )
    if 0 < written == start:
        return start, end
    # One run of blank lines goes with it: the one after it, unless it ends the document.
    blank = _past(_BLANK_LINES, text, end)
    return (start, blank) if blank < len(text) else (written, end)


def _row(place: Place, made: Sequence[Edit]) -> Span | None:
    span = _lines(place.page, place.index)
    has_total = any("total" in words(block.row[0]) for _, block in _siblings(place) if block.row)
    return span if _has_company(place, made) and not has_total and not _is_counted(place) else None


def _lines(page: Page, index: int) -> Span:
    first, last = page.extents[index]
    start = (
        max(page.text.rfind("\n", 0, first), page.text.rfind("\r", 0, first), page.text.rfind("\ufeff", 0, 1))
        + 1
    )
    return start, _past(_REST_OF_LINE, page.text, last)


def _siblings(place: Place) -> list[tuple[int, Block]]:
    """The unbroken run of its list's items, its table's cells, or its section's blocks."""
    blocks, ours = place.page.blocks, place.block

    def is_alike(block: Block) -> bool:
        if ours.kind == "paragraph":
            return block.kind != "heading"
        return (block.kind, block.lead_in) == (ours.kind, ours.lead_in)

    first = last = place.index
    while first and is_alike(blocks[first - 1]):
        first -= 1
    while last + 1 < len(blocks) and is_alike(blocks[last + 1]):
        last += 1
    return [(index, blocks[index]) for index in range(first, last + 1)]


def _has_company(place: Place, made: Sequence[Edit]) -> bool:
    start, end = _lines(place.page, place.index)
    others = (place.page.extents[index] for index, _ in _siblings(place))
    return any(not (start <= extent[0] < end or _is_cut(extent, made)) for extent in others)


def _is_counted(place: Place) -> bool:
    """ "Three things stand out:" would no longer be true."""
    first = _siblings(place)[0][0]
    above = [block for block in place.page.blocks[:first] if block.kind != "header"][-1:]
    lead = [block.text[slice(*sentences_of(block)[-1])] for block in above]
    counts = (each for text in lead for each in find_quantities(text, place.page.lang))
    size = len({_lines(place.page, index) for index, _ in _siblings(place)})
    return any(count.value == size and not count.unit for count in counts)


def _is_introduced(place: Place) -> bool:
    above = place.page.blocks[place.index - 1].text if place.index else ""
    return above.endswith((":", "?"))


def _is_cut(span: Span, made: Sequence[Edit]) -> bool:
    return any(not edit.now and edit.start <= span[0] and span[1] <= edit.end for edit in made)
