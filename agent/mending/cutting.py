"""Cuts that leave whole sentences, lists and tables behind, and nothing that points at what is gone."""

import re
from collections.abc import Callable, Iterator, Sequence

from secondsource.agent.mending.clauses import clause_cuts
from secondsource.agent.mending.leaning import is_leant_on
from secondsource.agent.mending.places import Page, Place, Span, sentences_of
from secondsource.schemas.edit import Edit
from secondsource.tools.text.words import INVISIBLE
from secondsource.tools.values.quantities import find_quantities

_UNSEEN = f"{INVISIBLE}\u200c\u200d"
_SPACE = rf"(?:[{_UNSEEN}]|[^\S\r\n])"
_MARKER = re.compile(rf"(?:{_SPACE}|>)*(?:[-*+]|(?P<number>\d+)[.)]){_SPACE}+(?:\[[ xX]\] )?")
_INDENT = re.compile(rf"(?:{_SPACE}|>)*")
_GAP = re.compile(rf"{_SPACE}*(?:(?:\r\n|\r|\n){_INDENT.pattern})?")
_BLANK_LINES = re.compile(rf"(?:{_SPACE}*+(?:\r\n|\r|\n))*")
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


def _back_over(is_skipped: Callable[[str], bool], text: str, at: int) -> int:
    while at and is_skipped(text[at - 1]):
        at -= 1
    return at


def _sentence(place: Place, made: Sequence[Edit]) -> Span | None:
    block, text = place.block, place.page.text
    before = [span for span in sentences_of(block) if span[1] <= place.sentence[0]]
    after = [span for span in sentences_of(block) if span[0] >= place.sentence[1]]
    if place.said.endswith(":") or (before and place.text[: before[-1][1]].endswith(("?", ":"))):
        return None
    start, end = block.locate(*place.sentence)
    start = _back_over(lambda char: char in "*_`[", text, start)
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
    return _back_over(lambda char: char.isspace() or char in f">{_UNSEEN}", text, start), end


def _block(place: Place, made: Sequence[Edit]) -> Span | None:
    page, text = place.page, place.page.text
    start, end = _lines(page, place.index)
    if not _has_company(place, made) or _shares_its_lines(place) or "<" in text[start:end]:
        return None
    marker = _MARKER.match(text, start)
    if place.block.kind == "item":
        below = _past(_BLANK_LINES, text, end)
        following = _MARKER.match(text, below)
        is_parent = _past(_INDENT, text, below) - below > _past(_INDENT, text, start) - start
        # Later items would skip a number.
        if not marker or is_parent or (marker["number"] and following) or _is_counted(place):
            return None
    elif text[start:end].lstrip().startswith(">") or _is_introduced(place):
        return None
    last_word = _back_over(lambda char: char.isspace() or char in _UNSEEN, text, start)
    written = page.lines(last_word - 1, last_word)[1] if last_word else 0
    if 0 < written == start:
        return start, end
    # One run of blank lines goes with it: the one after it, unless it ends the document.
    blank = _past(_BLANK_LINES, text, end)
    return (start, blank) if blank < len(text) else (written, end)


def _row(place: Place, made: Sequence[Edit]) -> Span | None:
    siblings = _siblings(place)
    has_a_total = any(index in siblings for index in place.page.totals)
    is_needed = has_a_total or _is_counted(place)
    return _lines(place.page, place.index) if _has_company(place, made) and not is_needed else None


def _lines(page: Page, index: int) -> Span:
    return page.lines(*page.blocks[index].extent)


def _shares_its_lines(place: Place) -> bool:
    start, end = _lines(place.page, place.index)
    beside = place.page.blocks[max(place.index - 1, 0) : place.index + 2]
    return sum(start < block.extent[1] and block.extent[0] < end for block in beside) > 1


def _siblings(place: Place) -> range:
    """The unbroken run of its list's items, its table's cells, or its section's blocks."""
    runs = place.page.sections if place.block.kind == "paragraph" else place.page.lists
    return runs[place.index]


def _has_company(place: Place, made: Sequence[Edit]) -> bool:
    start, end = _lines(place.page, place.index)
    # Cuts are made from the top, so the last block is the likeliest to be left.
    others = (place.page.blocks[index].extent for index in reversed(_siblings(place)))
    return any(not (start <= extent[0] < end or _is_cut(extent, made)) for extent in others)


def _is_counted(place: Place) -> bool:
    """ "Three things stand out:" would no longer be true."""
    page, siblings = place.page, _siblings(place)
    above = (page.blocks[index] for index in reversed(range(siblings.start)))
    lead = next((block for block in above if block.kind != "header"), None)
    said = lead.text[slice(*sentences_of(lead)[-1])] if lead else ""
    counts = {each.value for each in find_quantities(said, page.lang) if not each.unit}
    return bool(counts) and len({_lines(page, index) for index in siblings}) in counts


def _is_introduced(place: Place) -> bool:
    above = place.page.blocks[place.index - 1].text if place.index else ""
    return above.endswith((":", "?"))


def _is_cut(span: Span, made: Sequence[Edit]) -> bool:
    return any(not edit.now and edit.start <= span[0] and span[1] <= edit.end for edit in made)
