"""What code can settle, or forbid, with no model."""

import re

from secondsource.agent.lanes.source import verdicts
from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.question import Question
from secondsource.agent.lanes.source.wording import cue, exact, terms
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.words import fold

_CLAUSE_END = re.compile(r"[,;] ")
_SCOPING = ("negation", "hedge", "condition", "qualifier")


def verbatim(question: Question) -> Passage | None:
    """A passage that is the claim, or opens with it and goes on without limiting it."""
    wanted = exact(question.text)
    for passage in question.found:
        if not exact(passage.text).startswith(wanted) or not _stands_alone(passage, question):
            continue
        cuts = [len(passage.text), *(end.start() for end in _CLAUSE_END.finditer(passage.text))]
        rest = next((passage.text[cut:] for cut in cuts if exact(passage.text[:cut]) == wanted), None)
        if rest is not None and not any(cue(name, rest) for name in _SCOPING):
            return passage
    return None


def _stands_alone(passage: Passage, question: Question) -> bool:
    whole = passage.text == passage.unit.text and not passage.text.endswith(("?", "？"))
    return whole and question.may_rest_on(passage) and not question.evidence.retraction(passage)


def in_another_language(question: Question) -> Verdict:
    if passage := verbatim(question):
        return verdicts.confirmed([passage])
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.CANNOT_PLAN,
        notes=(
            "The local engine judges English and Spanish. In other languages it accepts only a source's own words.",
        ),
        cure="Use the source's sentence as it stands, or the Claude engine.",
    )


def forbidden(question: Question, unattested: list[str]) -> Verdict | None:
    """The verdict on a claim that no judge may pass."""
    if quotations := question.altered_quotations():
        missing = [*unattested, *(f"“{quoted}”" for quoted in quotations)]
        return verdicts.uncovered(question, question.found[:1], missing, "No source has these words.")
    return None


def against_a_flag(question: Question) -> Verdict | None:
    """A claim that affirms, by name, a field that is false or has no value."""
    if cue("negation", question.text):
        return None
    flags = [passage for passage in question.found if passage.is_field and _is_named(passage, question)]
    best = max(flags, key=lambda passage: question.share(passage.terms), default=None)
    if best is None or any(
        other.unit.value is True and question.share(other.terms) >= question.share(best.terms)
        for other in flags
    ):
        return None
    if best.unit.value is False:
        return verdicts.contradicted(question, [best], ())
    return verdicts.uncovered(question, [best], (), f"The record gives no value for {best.unit.place}.")


def _is_named(passage: Passage, question: Question) -> bool:
    if not (passage.unit.value is None or isinstance(passage.unit.value, bool)):
        return False
    name = re.sub(r"(?<=[a-z])(?=[A-Z][a-z]{2})|_", " ", passage.unit.key[-1])
    parts = terms(name, passage.source.lang)
    return bool(parts) and not cue("negation", fold(name)) and all(part in question.words for part in parts)
