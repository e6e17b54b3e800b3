"""Hides a claim's answers from the planner."""

import re
from collections.abc import Callable, Iterable, Sequence

Span = tuple[int, int]


def answer_spans(answers: Iterable[str], text: str, figures: Sequence[Span]) -> list[Span]:
    return apart([span for answer in answers if (span := span_of(answer, text))], figures)


def apart(spans: Iterable[Span], figures: Sequence[Span]) -> list[Span]:
    """In order and without overlap, each widened to the whole of any figure that it touches."""
    kept: list[Span] = []
    for span in sorted({_widened(span, figures) for span in spans}):
        if not kept or span[0] >= kept[-1][1]:
            kept.append(span)
    return kept


def masked(text: str, spans: Sequence[Span], kind: Callable[[str], str]) -> str:
    for number, (start, end) in reversed(list(enumerate(spans, 1))):
        text = f"{text[:start]}[{kind(text[start:end])} {number}]{text[end:]}"
    return text


def _widened(span: Span, figures: Sequence[Span]) -> Span:
    touched = [span, *((start, end) for start, end in figures if start < span[1] and span[0] < end)]
    return min(start for start, _ in touched), max(end for _, end in touched)


def span_of(answer: str, text: str) -> Span | None:
    """In "of Ann and Bo, Ann is older", the answer is the Ann that stands outside the list."""
    found = re.finditer(rf"(?<!\w){re.escape(answer.strip())}(?!\w)", text, re.IGNORECASE)

    def is_listed(span: Span) -> bool:
        start, end = span
        return text.endswith((" and ", " or "), 0, start) or text.startswith((", ", " and ", " or "), end)

    return min((match.span() for match in found), key=is_listed, default=None)
