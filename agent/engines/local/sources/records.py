"""What a record's flags, lists and opening hours settle about a claim, with no model."""

from collections.abc import Sequence

from secondsource.agent.engines.local.sources import verdicts
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.flags import Mention, mentions
from secondsource.agent.engines.local.sources.hours import compare_hours
from secondsource.agent.engines.local.sources.question import Question
from secondsource.schemas.verdict import Verdict
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue, spellings, terms


def by_fields(question: Question) -> Verdict | None:
    """One wrong field sinks a claim. It passes only if fields account for all that it says."""
    if not question.evidence.fields:
        return None
    if left_out := next((passage for passage in question.found if _is_left_out(passage, question)), None):
        return verdicts.uncovered(
            question, [left_out], (), f"The record lists it under {left_out.unit.place}."
        )
    named, timetable = mentions(question), compare_hours(question)
    if timetable and timetable.differing:
        return verdicts.contradicted(question, timetable.differing, ())
    if timetable and not timetable.complete:
        return verdicts.uncovered(question, timetable.agreeing, (), "The record lacks some of these days.")
    if cue("unknown", question.text):
        agreeing = [each for each in named if each.recorded is None]
    elif against := _against(named, question):
        return against
    else:
        agreeing = [each for each in named if each.recorded == each.affirmed]
    fields = [*(each.field for each in agreeing), *(timetable.agreeing if timetable else ())]
    held = {term for each in agreeing for term in each.terms}
    rest = timetable.rest if timetable else question.text
    is_whole = fields and len(agreeing) == len(named) and _says_no_more(rest, held, fields, question)
    return verdicts.confirmed(fields) if is_whole else None


def _against(named: Sequence[Mention], question: Question) -> Verdict | None:
    wrong = [each for each in named if each.recorded is not None and each.recorded != each.affirmed]
    if wrong:
        return verdicts.contradicted(question, [each.field for each in wrong], ())
    for each in named:
        if each.recorded is None and not _is_in_prose(each, question):
            note = f"The record gives no value for {each.field.unit.place}."
            return verdicts.uncovered(question, [each.field], (), note)
    return None


def _is_in_prose(mention: Mention, question: Question) -> bool:
    """Free text may tell what a field leaves empty."""
    name = mention.terms.intersection(question.words)
    return any(not passage.is_field and name <= passage.terms for passage in question.found)


def _says_no_more(text: str, held: set[str], fields: Sequence[Passage], question: Question) -> bool:
    for field in fields:
        held = held | field.terms | question.evidence.setting(field)
    kinds = {term for each in question.evidence.fields if cue("kind", each.text) for term in each.terms}
    return all(
        term in held or term in kinds or any(cue(name, word) for name in ("having", "opening", "unknown"))
        for term, word in spellings(text, question.lang).items()
    )


def _is_left_out(passage: Passage, question: Question) -> bool:
    """An item of a list such as not_included, named with no sign that it comes apart."""
    value = passage.unit.value
    if not (passage.is_field and isinstance(value, str) and passage.unit.place.endswith("]")):
        return False
    parts = terms(value, passage.source.lang)
    return (
        bool(parts)
        and all(part in question.words for part in parts)
        and is_negated(passage.unit.key[-1].replace("_", " "))
        and not (cue("apart", question.text) or is_negated(question.text))
    )
