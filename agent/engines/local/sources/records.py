"""What a record's yes-or-no fields, lists and opening hours settle about a claim, with no model."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from secondsource.agent.engines.local.sources import verdicts
from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.hours import compare_hours
from secondsource.agent.engines.local.sources.question import Question
from secondsource.schemas.verdict import Verdict
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.negation import is_negated
from secondsource.tools.text.terms import cue, frame, spellings, term_of, terms
from secondsource.tools.text.words import fold, split_identifier, words

_WORD = re.compile(r"[^\W_]+")
_ANSWERS = {"yes": True, "true": True, "free": True, "no": False, "false": False, "none": False}


@dataclass(frozen=True)
class NamedFlag:
    """A yes-or-no field that a claim names."""

    field: Passage
    recorded: bool | None
    """None is unknown, not false."""
    affirmed: bool
    terms: frozenset[str]
    """The claim's terms that the field accounts for."""


def _named_flags(question: Question) -> list[NamedFlag]:
    """The yes-or-no fields that a claim names, and whether it affirms or denies each."""
    flags = [each for each in question.evidence.fields if _is_flag(each) and question.may_rest_on(each)]
    text = fold(question.text)
    for proper in question.names:
        # "Mill Street" says nothing of a flag named "street".
        text = text.replace(fold(proper), "_" * len(proper)) if " " in proper else text
    prefixes = Counter((each.unit.group, *_words(each.unit.key[-1])[:-1][:1]) for each in flags)
    found: dict[tuple[int, int], list[NamedFlag]] = {}
    for flag in flags:
        name = _words(flag.unit.key[-1])
        shared = len(name) > 1 and prefixes[flag.unit.group, name[0]] > 2
        telling = [word for word in name[shared:] if not cue("having", word)]
        name = telling if terms(" ".join(telling), question.lang) else name[shared:]
        places = [] if is_negated(" ".join(name)) else list(_places(name, text, question.lang))
        for start, end in places if places and _is_in_context(flag, name, question) else ():
            held = frozenset(terms(text[start:end], question.lang)) | flag.terms
            mention = NamedFlag(flag, _answer(flag), _is_affirmed(text, start, end), held)
            found.setdefault((start, end), []).append(mention)
    return [mention for rivals in found.values() for mention in _meant(rivals, question)]


def _is_flag(field: Passage) -> bool:
    value = field.unit.value
    is_answer = value is None or isinstance(value, bool) or str(value).lower() in _ANSWERS
    return is_answer and not field.unit.place.endswith("]")


def _answer(flag: Passage) -> bool | None:
    return None if flag.unit.value is None else _ANSWERS[str(flag.unit.value).lower()]


def _words(key: str) -> list[str]:
    return words(split_identifier(key))


def _is_in_context(flag: Passage, name: Sequence[str], question: Question) -> bool:
    """Among flags for kinds of one thing, such as access.ramp, a noun counts only beside that thing."""
    kinds = question.evidence.fields_with(flag)
    if len(flag.unit.key) < 2 or not all(
        _is_flag(each) and len(_words(each.unit.key[-1])) == 1 for each in kinds
    ):
        return True
    parent = _words(flag.unit.key[-2])[-1:]
    if not parent or cue("having", parent[0]) or term_of(parent[0], question.lang) in question.words:
        return True
    is_adjective = question.lang == "en" and english_for(load_pipeline()).lemma(name[0], "adj")
    return bool(is_adjective or flag.unit.label)


def _places(name: Sequence[str], text: str, lang: str) -> Iterator[tuple[int, int]]:
    """Where the name stands, written apart or as one word, in any inflection."""
    wanted, joined = terms(" ".join(name), lang), "".join(name)
    said, letters = _contents(text, lang)
    if not name or (said.isdisjoint(wanted) and joined not in letters):
        return
    found = list(_WORD.finditer(text))
    for at, first in enumerate(found):
        for last in found[at : at + len(name) + 1]:
            stretch = text[first.start() : last.end()]
            is_inflected = (
                term_of(first[0], lang) and len(wanted) >= len(name) - 1 and terms(stretch, lang) == wanted
            )
            if "".join(words(stretch)) == joined or (is_inflected and term_of(name[-1], lang)):
                yield first.start(), last.end()
                break


@lru_cache(maxsize=1)
def _contents(text: str, lang: str) -> tuple[frozenset[str], str]:
    """A claim's terms and its letters. They rule out at once most of the flags of a wide record."""
    return frozenset(terms(text, lang)), "".join(words(text))


def _is_affirmed(text: str, start: int, end: int) -> bool:
    """A denial reaches along a list, but not into the next clause."""
    before, after = frame("<turn>").split(text[:start])[-1], frame("<turn>").split(text[end:])[0]
    denied = is_negated(before.replace("not only", "")) or cue("lacking", before)
    return not (denied or frame("<withheld>").search(after))


def _meant(rivals: list[NamedFlag], question: Question) -> list[NamedFlag]:
    """Of several items with one flag, those whose other words the claim shares most."""
    shares = [question.share(each.field.terms | question.evidence.setting(each.field)) for each in rivals]
    most = max(shares)
    best = [each for each, share in zip(rivals, shares, strict=True) if share == most]
    return best if len({each.recorded for each in best}) == 1 else []


def by_fields(question: Question) -> Verdict | None:
    """The verdict of the fields, if they give one: any that is wrong refutes, and a pass needs all words."""
    if not question.evidence.fields:
        return None
    if left_out := next((passage for passage in question.found if _is_left_out(passage, question)), None):
        return verdicts.uncovered(
            question, [left_out], (), f"The record lists it under {left_out.unit.place}."
        )
    named, timetable = _named_flags(question), compare_hours(question)
    if timetable and timetable.differing and not timetable.is_sure:
        note = "The record's hours depend on the day, and it is not plain which days these are for."
        return verdicts.uncovered(question, timetable.differing, (), note)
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


def _against(named: Sequence[NamedFlag], question: Question) -> Verdict | None:
    wrong = [each for each in named if each.recorded is not None and each.recorded != each.affirmed]
    if wrong:
        return verdicts.contradicted(question, [each.field for each in wrong], ())
    for each in named:
        if each.recorded is None and not _is_in_prose(each, question):
            note = f"The record gives no value for {each.field.unit.place}."
            return verdicts.uncovered(question, [each.field], (), note)
    return None


def _is_in_prose(mention: NamedFlag, question: Question) -> bool:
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
