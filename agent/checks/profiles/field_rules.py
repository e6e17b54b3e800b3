"""The rules that read one field at a time: its length, its phrases and its discount."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence

from secondsource.agent.checks.profiles.context import (
    RuleContext,
    RuleResult,
    TextBlock,
    Unchecked,
    Violation,
    whole,
)
from secondsource.agent.checks.profiles.offers import find_amounts, find_discounts
from secondsource.agent.checks.profiles.patterns import Span, phrase_spans
from secondsource.schemas.profile import DiscountRule, Language, LengthRule, PhraseRule
from secondsource.tools.documents.structured import Part

_Hit = tuple[TextBlock, Span]
_EXAMPLES = 3


def check_length(rule: LengthRule, parts: Sequence[Part]) -> Iterator[RuleResult]:
    allowed = f"{rule.min} to {rule.max}" if rule.min else f"at most {rule.max}"
    allowed = allowed if rule.max else f"at least {rule.min}"
    for part in parts:
        length = len(unicodedata.normalize("NFC", part.text.strip()))
        problem = f"It has {length} characters, and should have {allowed}."
        if length < rule.min:
            yield Violation(whole(part), problem, f"Lengthen it by {rule.min - length} or more.")
        elif rule.max and length > rule.max:
            yield Violation(whole(part), problem, f"Shorten it by {length - rule.max} or more.")


def check_discount(rule: DiscountRule, parts: Sequence[Part], context: RuleContext) -> Iterator[RuleResult]:
    recorded = context.record.discounts(context.record_keys(rule.record))
    # A record may give a two-for-one its worth as well.
    recorded = {each for each in recorded if each.unit.startswith("for")} or recorded
    right = " or ".join(sorted(map(str, recorded)))
    for part in parts:
        stated = [
            (block, each)
            for block in context.text_blocks(part)
            for each in find_discounts(block.text, part.lang, context.record.currency)
        ]
        if not (stated or rule.must_appear):
            continue
        if not recorded:
            yield context.not_recorded(rule.record, part)
            continue
        if not stated:
            yield Violation(
                whole(part), f"It states no discount, and the record's is {right}.", f"State {right}."
            )
        for block, each in stated:
            if each not in recorded:
                quote = block.quote(each.start, each.end)
                problem = f"It offers {quote}, but the record's discount is {right}."
                yield Violation(block.span(each.start, each.end), problem, f"Change {quote} to {right}.")


def check_phrases(rule: PhraseRule, parts: Sequence[Part], context: RuleContext) -> Iterator[RuleResult]:
    holds = context.holds(rule.iff) if rule.iff else True
    for part in parts:
        if rule.iff and holds is None:
            yield context.not_recorded(rule.iff.record, part)
        elif rule.phrases and part.lang not in rule.phrases:
            why = f"The rule {rule.id} has no phrases in the language of {part.place()}."
            yield Unchecked(whole(part), why, "Add them to the profile, or check that field yourself.")
        else:
            yield from _phrases_in(part, rule, (rule.must == "appear") == holds, context)


def _phrases_in(part: Part, rule: PhraseRule, is_wanted: bool, context: RuleContext) -> Iterator[Violation]:
    own = [phrase for lang, phrases in rule.phrases.items() if lang == part.lang for phrase in phrases]
    # The language of a few words is only a guess, unless the document states it.
    phrases = own if is_wanted and part.stated_lang else _in_any_language(rule.phrases)
    hits, hints = _hits(part, phrases, rule, context)
    because = ""
    if rule.iff:
        values = ", ".join(str(field.value) for field in context.recorded(rule.iff.record))
        because = f", and the record's {rule.iff.record.replace('_', ' ')} is {values}"
    examples = " or ".join(f"“{phrase}”" for phrase in own[:_EXAMPLES]) or "an amount"
    for block, span in hints[:1]:
        fix = f"Say just {examples}." if is_wanted else "Remove it."
        problem = f"{block.quote(*span)} is ambiguous{because}."
        yield Violation(block.span(*span), problem, fix, rule.vague_severity)
    if is_wanted and not (hits or hints):
        fix = f"Add one, such as {examples}." if rule.called else f"Add {examples}."
        yield Violation(whole(part), f"It lacks {rule.called or examples}{because}.", fix)
    for block, span in () if is_wanted else hits:
        what = f", which is {rule.called}" if rule.called else ""
        yield Violation(block.span(*span), f"It says {block.quote(*span)}{what}{because}.", "Remove it.")


def _hits(
    part: Part, phrases: Sequence[str], rule: PhraseRule, context: RuleContext
) -> tuple[list[_Hit], list[_Hit]]:
    """The phrases and the vague wording. Where one holds the other, the longer counts."""
    hits: list[_Hit] = []
    hints: list[_Hit] = []
    for block in context.text_blocks(part):
        exact = phrase_spans(phrases, block.text)
        vague = phrase_spans(_in_any_language(rule.vague), block.text)
        vague = [span for span in vague if not _inside(span, exact)]
        exact = [span for span in exact if not _inside(span, vague)]
        amounts = find_amounts(block.text, part.lang, context.profile.currency) if rule.amounts else []
        exact += [(each.start, each.end) for each in amounts if each.unit in rule.amounts]
        hits += [(block, span) for span in sorted(exact)]
        hints += [(block, span) for span in vague]
    return hits, hints


def _inside(span: Span, others: Sequence[Span]) -> bool:
    return any(start <= span[0] and span[1] <= end for start, end in others)


def _in_any_language(phrases: Mapping[Language, Sequence[str]]) -> list[str]:
    return [phrase for listed in phrases.values() for phrase in listed]
