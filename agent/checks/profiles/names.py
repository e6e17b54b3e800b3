"""The name rule, and the names of places that a text gives."""

import re
from collections.abc import Iterator, Sequence

from rapidfuzz.fuzz import ratio

from secondsource.agent.checks.profiles.context import RuleContext, RuleResult, TextBlock, Violation, whole
from secondsource.agent.checks.profiles.patterns import Span, cue, flat, pattern, phrase_spans
from secondsource.agent.checks.profiles.record import Record
from secondsource.schemas.profile import NameRule
from secondsource.tools.documents.structured import Part
from secondsource.tools.text.names import capitalised_names, compact_key
from secondsource.tools.text.words import words

_SHORTENED = "|".join(rf"(?<=\b{word})" for word in ("Av", "Ave", "Blvd", "Col", "St", "Sta", "Dr"))
_NAME_GAP = rf"-| (?:(?:de|del|la|las|los|of|the|&) )*|(?:{_SHORTENED})\. "
_WORD = re.compile(r"[^\W_]+")
_NEAR = 80


def check_name(rule: NameRule, parts: Sequence[Part], context: RuleContext) -> Iterator[RuleResult]:
    names = list(dict.fromkeys(field.text for field in context.recorded(rule.record)))
    if not names:
        yield context.not_recorded(rule.record, parts[0])
        return
    labels = context.parts(rule.labels) if rule.labels else []
    headlines = context.parts(rule.headlines) if rule.headlines else []
    fix = f"Write “{names[0]}”."
    # The languages in which the name is given, rightly or not. "" is text of no stated language.
    named = {part.stated_lang for part in labels}
    for part in labels:
        if compact_key(part.text) not in map(compact_key, names):
            yield Violation(
                whole(part), f"It gives “{part.text}”, but the record's name is “{names[0]}”.", fix
            )
    for block in (each for part in parts if part not in labels for each in context.text_blocks(part)):
        wrong = dict.fromkeys(_near_misses(block, names, context.record), True)
        # The right name is blanked in a block.
        is_named = block.text != block.original.text
        if block.part in headlines and not (wrong or is_named):
            wrong = _other_names(block, context.record)
        if is_named or any(wrong.values()):
            named.add(block.part.stated_lang)
        for span, is_sure in wrong.items():
            doubt = "" if is_sure else ", which may be meant as the name"
            problem = f"It gives {block.quote(*span)}{doubt}, but the record's name is “{names[0]}”."
            yield Violation(block.span(*span), problem, fix, None if is_sure else max(rule.severity, "P1"))
    for lang, part in {part.stated_lang: part for part in reversed(parts)}.items():
        if not (named & {lang, ""} if lang else named):
            yield Violation(
                whole(part), f"The record's name, “{names[0]}”, is given nowhere in this language.", fix
            )


def place_names(text: str) -> Iterator[Span]:
    """Capitalised words that the wording around them makes a place: "in Roma", "our Polanco branch"."""
    folded, last = flat(text), -1
    for start, end, name in capitalised_names(text, _NAME_GAP, "possessive"):
        is_listed = last >= 0 and pattern("<and_also>").fullmatch(folded, last, start)
        is_placed = (
            pattern(r"\b<before_a_place> $").search(folded, 0, start)
            or (start and pattern(r" <premises>\b").match(folded, end))
            or (" " in name and cue("street").search(folded, start, end))
        )
        if (is_listed or is_placed) and _distinctive_words(name):
            last = end
            yield start, end


def is_recorded(name: str, record: Record) -> bool:
    return any(_distinctive_words(name) <= set(words(field.text)) for field in record.fields)


def _distinctive_words(name: str) -> set[str]:
    """Without the words that are translated, such as Street, or are capitalised but name no place."""
    kinds = ("street", "premises", "particle", "not_a_place", "day", "month")
    return {word for word in words(name) if not any(cue(kind).fullmatch(word) for kind in kinds)}


def _near_misses(block: TextBlock, names: Sequence[str], record: Record) -> list[Span]:
    """Runs of capitalised words that are spelt almost as one of the names."""
    tokens = list(_WORD.finditer(block.text))
    scored = [
        (ratio(compact_key(block.text[first.start() : last.end()]), compact_key(name)), first, last)
        for name in names
        for at, first in enumerate(tokens)
        for last in tokens[at + max(len(words(name)) - 2, 0) : at + len(words(name)) + 1]
        if not (first[0].islower() or last[0].islower() or "_" in block.text[first.start() : last.end()])
    ]
    found: list[Span] = []
    for score, first, last in sorted(scored, key=lambda each: -each[0]):
        start, end = first.start(), last.end()
        if score >= _NEAR and not any(start < other[1] and other[0] < end for other in found):
            found.append((start, end))
    # A short form of the name, or a street that shares it, is in the record too.
    return sorted(
        (start, end)
        for start, end in found
        if not any(phrase_spans([block.text[start:end]], field.text) for field in record.fields)
    )


def _other_names(block: TextBlock, record: Record) -> dict[Span, bool]:
    """What stands where a headline would give the name, and whether it is surely one.

    A headline may capitalise any word, so "en Comidas" and "Taco Night:" are only doubtful.
    """
    folded = flat(block.text)
    others = {}
    for start, end, name in capitalised_names(block.text, _NAME_GAP, "possessive"):
        before, after = folded[:start], folded[end:]
        if is_recorded(name, record):
            continue
        if host := pattern(r"(?<!\w)(<before_a_host>) (?:the )?$").search(before):
            others[start, end] = " " in name or host[1] != "en"
        elif pattern("(?:^|<headline_break>)$").search(before) and pattern("<headline_break>|$").match(after):
            others[start, end] = False
    return dict(sorted(others.items(), key=lambda other: other[1])[-1:])
