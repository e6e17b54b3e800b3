"""Which line breaks only wrap a sentence. An editor that wraps lines knows nothing of Markdown."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import groupby, pairwise
from typing import NamedTuple

from secondsource.tools.documents.citations import is_a_source_line
from secondsource.tools.documents.inline_text import Glyph, Line, bold_label, is_bold, spell

NARROWEST = 30
"""Text is seldom wrapped at fewer columns."""

# A line as long as this may be full at any width.
_WIDE = 60
_RAGGEDNESS = 0.75
_FINISHED = re.compile(r"""[.!?:|]["'”’)\]*_]*$""")
_OPENING = re.compile(r"(?P<indent>[ >]*+)(?:(?:(?P<bullet>[-+*])|(?P<number>\d{1,9})[.)])(?: +|$))?")
_OVER_A_FIGURE = re.compile(r" *>=? ?[$€£¥]?\d")
_FIELD = re.compile(r"[A-ZÀ-Þ][\w.'’/-]*(?: [\w.'’/-]+){0,3}: ")
# "Twenty-" and "five" are one word, unlike the start of "two- and three-day".
_BROKEN_COMPOUND = re.compile(r"\w-\n(?!(?:and|or|to) \w+-)\w")


class Wraps(NamedTuple):
    """Numbers of lines, from 0."""

    full: set[int]
    """They run on into the next, so that spaces at their end are no hard break."""
    false_markers: set[int]
    """They go on with a sentence, although they open like a list item or a quotation: "40. It grew"."""


def is_finished(line: str) -> bool:
    """Whether a line ends as a sentence, a lead-in or a table's row does."""
    return bool(_FINISHED.search(line.rstrip()[-20:]))


def find_wraps(lines: Sequence[str], narrowest: int = NARROWEST) -> Wraps:
    wraps = Wraps(set(), set())
    numbered = enumerate(line.rstrip().expandtabs(4) for line in lines)
    for is_text, run in groupby(numbered, key=lambda pair: bool(pair[1].strip(" >"))):
        if is_text:
            _add_wraps(dict(run), wraps, narrowest)
    return wraps


def _add_wraps(lines: dict[int, str], wraps: Wraps, narrowest: int) -> None:
    """Of lines with no blank one among them."""
    width = min(max(_RAGGEDNESS * max(map(len, lines.values())), narrowest), _WIDE)
    openings = {at: found for at, line in lines.items() if (found := _OPENING.match(line))}
    markers = Counter(map(_marker, openings.values()))
    is_prose = any(is_finished(line) or ". " in line for line in lines.values())
    full = set()
    for (at, above), (_, below) in pairwise(lines.items()):
        opening = openings[at + 1]
        words = below[opening.end("indent") :].split()
        is_full = len(above) + 1 + len(words[0]) >= width
        if is_full and (is_prose or words[0].islower()):
            full.add(at)
        if is_finished(above) or above.lstrip(" >").startswith("#") or _has_siblings(opening, markers):
            continue
        if _is_false_marker(opening, above, is_full):
            wraps.false_markers.add(at + 1)
    # An edit may have left a short line in a wrapped paragraph.
    wraps.full.update(lines if 2 * len(full) > len(lines) else full)


def _marker(opening: re.Match[str]) -> tuple[int, str | int]:
    """Numbers may be aligned on the right, so their indent says nothing."""
    return (0, int(opening["number"])) if opening["number"] else (len(opening["indent"]), opening["bullet"])


def _has_siblings(opening: re.Match[str], markers: Counter[tuple[int, str | int]]) -> bool:
    indent, marker = _marker(opening)
    if isinstance(marker, int):
        return sum(markers[indent, marker + step] for step in (-1, 0, 1)) > 1
    return bool(marker) and markers[indent, marker] > 1


def _is_false_marker(opening: re.Match[str], above: str, is_full: bool) -> bool:
    """For a marker that stands alone, under an unfinished sentence."""
    rest = opening.string[opening.end() :]
    if opening["number"]:
        return is_full or int(opening["number"]) != 1
    if opening["bullet"]:
        is_one_of_a_pair = " - " in f"{above.lstrip(' >')} {rest} "
        return is_full and (is_one_of_a_pair or not rest.lstrip("*_[")[:1].isupper())
    return is_full and ">" not in above and _OVER_A_FIGURE.match(opening.string) is not None


def unwrap(lines: Sequence[Line]) -> Iterator[list[Glyph]]:
    """The lines of one Markdown paragraph, joined wherever the break does not part two things."""
    for above, below in pairwise(lines):
        below.separate |= above.separate and not above.glyphs
    joined: list[Glyph] = []
    above_line, fields = None, 0
    for line in (line for line in lines if line.glyphs):
        if above_line and _starts_afresh(above_line, line, fields > 1):
            yield joined
            joined = []
        if joined and not _BROKEN_COMPOUND.match(f"{spell(joined[-2:])}\n{spell(line.glyphs[:NARROWEST])}"):
            last, first = joined[-1], line.glyphs[0]
            link = last.link if last.link == first.link else None
            joined.append(Glyph(" ", last.end, first.start, last.bold, link))
        joined.extend(line.glyphs)
        above_line = line
        fields = fields + 1 if _FIELD.match(spell(line.glyphs)) else 0
    if joined:
        yield joined


def _starts_afresh(above: Line, below: Line, among_fields: bool) -> bool:
    before, after = spell(above.glyphs), spell(below.glyphs)
    if below.separate or after[0] in "•◦▪‣":
        return True
    if below.goes_on_in_bold or (before.endswith(".") and ":" in after and is_a_source_line(below.glyphs)):
        return False
    is_field = bool(_FIELD.match(before))
    is_title = is_bold(above.glyphs) and not above.goes_on_in_bold
    if _FIELD.match(after) or bold_label(below.glyphs):
        return is_field or is_title or before[-1] in ".!?:"
    return after[0].isupper() and (is_title or (is_field and among_fields and len(before) < _WIDE))
