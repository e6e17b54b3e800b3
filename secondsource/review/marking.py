"""The document as numbered lines, cut into pieces where its claims start and end."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from secondsource.review.questions import Question
from secondsource.schemas.verdict import CheckedClaim

_LINE = re.compile(r"^.*", re.M)
_KINDS = {"heading": re.compile(r"#{1,6} "), "row": re.compile(r"\s*\|"), "blank": re.compile(r"\s*$")}


class Mark(NamedTuple):
    claim: CheckedClaim
    question: Question


class Piece(NamedTuple):
    text: str
    mark: Mark | None
    """Where claims overlap, the riskiest."""
    ending: list[Mark]
    """The claims whose labels follow it."""


class Line(NamedTuple):
    number: int
    kind: str
    pieces: list[Piece]


def marked_lines(text: str, questions: Sequence[Question]) -> list[Line]:
    """The characters as given, so that nothing hides from the operator in markup."""
    marks = [Mark(claim, question) for question in questions for claim in question.claims]
    lines = []
    for number, line in enumerate(_LINE.finditer(text.rstrip()), 1):
        first, last = line.start(), line.start() + len(line[0].removesuffix("\r"))
        here = [mark for mark in marks if mark.claim.start < last and first < mark.claim.end]
        labels = [_label_place(mark.claim, text) for mark in here]
        ends = [at for mark in here for at in (mark.claim.start, mark.claim.end)]
        bounds = {at for at in (*ends, *labels) if first < at < last}
        pieces = [
            Piece(
                text[start:end],
                next((mark for mark in here if mark.claim.start <= start < mark.claim.end), None),
                [mark for mark, at in zip(here, labels, strict=True) if at == end],
            )
            for start, end in pairwise(sorted({first, last, *bounds}))
        ]
        kind = next((kind for kind, form in _KINDS.items() if form.match(line[0])), "")
        lines.append(Line(number, kind, pieces))
    return lines


def _label_place(claim: CheckedClaim, text: str) -> int:
    """After the claim's last word, and after any punctuation mark that follows it."""
    end = claim.start + len(text[claim.start : claim.end].rstrip())
    return end + text.startswith(tuple(".,;:!?"), end)
