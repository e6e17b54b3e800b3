"""Which claims a lesson bears on, and which lessons a report rests on."""

from collections.abc import Sequence
from functools import lru_cache

from secondsource.decisions import Decision
from secondsource.schemas.lessons import Definition
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Receipt
from secondsource.tools.text.words import stem, words


def stems(text: str) -> str:
    """In a form in which `in` finds a phrase, whatever its case and endings."""
    return f" {' '.join(map(stem, words(text)))} "


# The inbox holds each lesson against every run.
_phrase = lru_cache(4096)(stems)


def wordings(report: Report) -> str:
    """What its claims say, for `bears_on`."""
    return stems(" ".join(f"{each.section} {each.text}" for each in report.claims))


def bears_on(lesson: Decision, said: str) -> bool:
    """Whether it could change the check of a report that has these `wordings`."""
    if lesson.definition and _phrase(lesson.definition.term) in said:
        return True
    pieces = lesson.question.frame if lesson.question else ()
    return all(_phrase(piece).strip() in said for piece in pieces)


def signed(lesson: Decision) -> Definition | None:
    """Its definition, as a receipt names it."""
    kept_by = f"{lesson.who} (decision {lesson.id})"
    return lesson.definition and lesson.definition.model_copy(update={"kept_by": kept_by})


def marks(report: Report) -> list[str]:
    """What the lessons that it used have left in it."""
    receipts: list[Receipt] = [each for claim in report.claims for each in claim.receipts]
    found = [claim.question_by.when for claim in report.claims if claim.question_by]
    return sorted({*found, *(each.definition for each in receipts if each.definition)})


def is_marked(lesson: Decision, found: Sequence[str]) -> bool:
    definition = signed(lesson) if found else None
    return lesson.when in found or (definition is not None and any(str(definition) in each for each in found))


def used_by(report: Report, lessons: Sequence[Decision]) -> list[Decision]:
    found = marks(report)
    return [each for each in lessons if is_marked(each, found)]
