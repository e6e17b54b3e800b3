"""Which line breaks of a source only wrap its text, and which part two things."""

import re
from collections.abc import Sequence

from secondsource.tools.documents.sources.speakers import TURN, find_speakers
from secondsource.tools.documents.sources.tags import is_cut_in_a_tag, opens_with_tag, standing_named
from secondsource.tools.documents.wrapping import NARROWEST, Wraps, find_wraps, is_finished

_USUAL_WIDTHS = range(50, 121)
_ANY_WIDTH = range(15, 201)
_LEAST_WRAPPED = 0.1
"""The share of a text's lines that must stop inside a sentence for it to count as hard-wrapped."""

_IN_SECOND_SENTENCE = re.compile(r"[a-z]{2}[.!?] [A-Z][^.!?]* [a-z]+$")
_UNFINISHED = re.compile(r"(?:[,;&]|\b(?:the|an?|of|in|on|at|to|by|and|with|for|from|is|was|de|el|la|en|y))$")
_FIELD = re.compile(r"\**[A-ZÀ-Þ][\w-]*(?: [\w-]+){0,2}\**:\** ")
_DASH = re.compile(r"- [a-z]")
_LATER_NUMBER = re.compile(r"(?!1[.)])\d{1,3}[.)](?:\s|$)")
# A heading, a list's item, a citation label, a rule or a fence.
_STRUCTURE = re.compile(
    r"(?:#{1,6}|1[.)]|[-*+•·▪◦]|\[[^\[\]]{1,20}\]:?)\s|[-=*_`~]{3}|(?i:passage|source) \d+:"
)


def breaks_off(line: str) -> bool:
    """Whether it ends in a comma, or in a word that no sentence ends with."""
    return bool(_UNFINISHED.search(line[-8:]))


class LineBreaks:
    """Each question is about `line`, which is at the position `at` from 0, and the lines above it."""

    def __init__(self, lines: Sequence[str]) -> None:
        # In any other text, a full line may still be a whole item.
        self._wraps = Wraps(set(), set())
        if _is_hard_wrapped(lines):
            self._wraps = find_wraps(lines, narrowest=min(max(map(len, lines)), NARROWEST))
        self.speakers = find_speakers(lines, self._wraps.full)

    def continues_sentence(self, at: int, line: str, passage: Sequence[str], is_labelled: bool) -> bool:
        """It goes on with the lines of `passage`, although it may open like an item, a field or a tag."""
        above = passage[-1]
        if at in self._wraps.false_markers or is_cut_in_a_tag(above, line):
            return True
        if at - 1 not in self._wraps.full or is_finished(above) or "|" in line:
            return False
        if _DASH.match(line):
            return passage[0][:1].isupper()
        if _LATER_NUMBER.match(line):
            return not is_labelled
        turn = TURN.match(line)
        is_turn = turn and turn["name"] in self.speakers
        is_field = _FIELD.match(line) and (_FIELD.match(above) or standing_named(line) != "plain")
        return not (is_turn or is_field or opens_with_tag(line) or _STRUCTURE.match(line))

    def continues_paragraph(self, at: int, line: str, above: str) -> bool:
        """For a line that opens with no marker."""
        is_full = at - 1 in self._wraps.full or len(above) in _USUAL_WIDTHS
        return not _FIELD.match(line) and (is_full or line[0].islower() or breaks_off(above))


def _is_hard_wrapped(lines: Sequence[str]) -> bool:
    openings = [line.lstrip(" \t>-")[:1] for line in lines]
    cut = sum(
        bool(opening.islower() or (opening and _IN_SECOND_SENTENCE.search(above)))
        for above, opening in zip(lines, openings[1:], strict=False)
        if len(above) in _ANY_WIDTH and above[-1] not in ".!?"
    )
    return cut > 0 and cut >= _LEAST_WRAPPED * sum(map(bool, openings))
