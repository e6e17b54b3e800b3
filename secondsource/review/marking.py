"""The document's source as numbered lines, cut into pieces where its claims start and end."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from secondsource.review.questions import Question
from secondsource.schemas.verdict import CheckedClaim

_LINE = re.compile(r"^.*", re.M)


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
    span: range
    pieces: list[Piece]


def marks_of(questions: Sequence[Question]) -> list[Mark]:
    return [Mark(claim, question) for question in questions for claim in question.claims]


def marked_lines(text: str, marks: Sequence[Mark]) -> list[Line]:
    """The characters as given, so that nothing hides from the operator in markup."""
    lines = []
    for number, line in enumerate(_LINE.finditer(text.rstrip()), 1):
        first, last = line.start(), line.start() + len(line[0].removesuffix("\r"))
        here = [mark for mark in marks if mark.claim.start < last and first < mark.claim.end]
        labels = [label_place(text, mark.claim.start, mark.claim.end) for mark in here]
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
        lines.append(Line(number, range(first, line.end() + 1), pieces))
    return lines


def label_place(text: str, start: int, end: int) -> int:
    """After a claim's last word, and after any punctuation mark that follows it."""
    end = start + len(text[start:end].rstrip())
    return end + text.startswith(tuple(".,;:!?"), end)
