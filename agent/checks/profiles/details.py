"""The details rule: each price, hour, place and condition of a text must be in the record."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property, partial
from typing import get_args

from secondsource.agent.checks.profiles.names import is_recorded, place_names
from secondsource.agent.checks.profiles.offers import find_sums, is_off
from secondsource.agent.checks.profiles.recorded_details import RecordedDetails, what_is_counted
from secondsource.agent.checks.profiles.scene import Breach, Result, Scene, Unchecked, whole
from secondsource.agent.checks.profiles.schedule import days_of, stated_days
from secondsource.agent.checks.profiles.wording import (
    Span,
    blanked,
    cue,
    flat,
    is_denied,
    pattern,
    phrase_spans,
    table,
)
from secondsource.schemas.profile import Detail, DetailsRule, PhraseRule
from secondsource.tools.documents.structured import Part
from secondsource.tools.english.lexicon import function_words
from secondsource.tools.text.sentences import with_abbreviations_masked
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_dates
from secondsource.tools.values.hours import End, find_hours
from secondsource.tools.values.quantities import find_quantities

_STEM = 5
_MOSTLY = Fraction(2, 3)


@dataclass(frozen=True)
class _Stated:
    kind: Detail
    span: Span
    is_recorded: bool


def check_details(rule: DetailsRule, parts: Sequence[Part], scene: Scene) -> Iterator[Result]:
    reader = _Reader(scene)
    for part in parts:
        if part.lang == "other":
            why = f"The rule {rule.id} reads only English and Spanish."
            yield Unchecked(whole(part), why, f"Check {part.place()} yourself.")
            continue
        for passage in scene.passages(part):
            for at, sentence in _pieces(passage.text, "<sentence_break>"):
                for each in sorted(reader.read(sentence, part.lang), key=lambda each: each.span):
                    if each.kind in rule.kinds and not each.is_recorded:
                        start, end = at + each.span[0], at + each.span[1]
                        problem = f"The record lacks this {each.kind}: {passage.quote(start, end)}."
                        fix = "Match the record or remove it. If it is true, add it to the record."
                        yield Breach(passage.span(start, end), problem, fix)


def _pieces(text: str, separator: str) -> Iterator[tuple[int, str]]:
    start = 0
    for found in pattern(separator).finditer(flat(with_abbreviations_masked(text))):
        yield start, text[start : found.start()]
        start = found.end()
    yield start, text[start:]


class _Reader:
    """Finds the details that a sentence states, and whether the record has each."""

    def __init__(self, scene: Scene) -> None:
        self.scene, self.record = scene, scene.record
        self.recorded = RecordedDetails(scene.record, scene.today)

    def read(self, sentence: str, lang: str) -> list[_Stated]:
        """Each step reads what the steps before it left."""
        found: list[_Stated] = []
        rest = blanked(sentence, phrase_spans(self._required_phrases, sentence))
        steps: Sequence[Callable[[str, str], Iterator[_Stated]]] = (
            self._prices,
            partial(self._terms, "hour"),
            self._dates,
            self._hours,
            self._places,
            self._numbers,
            partial(self._terms, "condition"),
            partial(self._terms, "place"),
            self._restrictions,
        )
        for step in steps:
            stated = list(step(rest, lang))
            rest = blanked(rest, [each.span for each in stated])
            found += stated
        return found

    def _prices(self, text: str, lang: str) -> Iterator[_Stated]:
        for each in find_sums(text, lang, self.record.currency):
            is_discount = is_off(flat(text), each)
            known = self.record.savings if is_discount and each.unit != "%" else self.record.sums
            # "Over $300" repeats a recorded minimum, but "up to 20%" is not 20%.
            exact = replace(each, bounds=None) if each.bounds and each.bounds[1] is None else each
            is_purity = each.unit == "%" and each.value == 100 and not is_discount
            yield _Stated("price", (each.start, each.end), each in known or exact in known or is_purity)

    def _dates(self, text: str, lang: str) -> Iterator[_Stated]:
        for period in find_dates(text, self.scene.today, lang):
            if not period.relative and not cue("day").fullmatch(flat(text), period.start, period.end):
                yield _Stated("condition", (period.start, period.end), self.recorded.has_date(period))

    def _hours(self, text: str, _: str) -> Iterator[_Stated]:
        folded = flat(text)
        timetable = self.recorded.valid_times if cue("validity").search(folded) else self.recorded.timetable
        days = stated_days(folded)
        excepted = frozenset(day for each in days if each.denied for day in each.days)
        lacking = [each for each in days if not timetable.has_days(each, excepted)]
        yield from (_Stated("hour", each.span, each not in lacking) for each in days)
        for hours in find_hours(folded):
            before = folded[: hours.span[0]]
            end = next((end for end in get_args(End) if pattern(rf"\b<{end}><at> $").search(before)), None)
            tied = days_of(hours, days, folded) - {day for each in lacking for day in each.days}
            yield _Stated("hour", hours.span, timetable.has_hours(hours, tied, end))

    def _terms(self, kind: Detail, text: str, _: str) -> Iterator[_Stated]:
        """Usual wording that is known in both languages, such as a minimum spend or a terrace."""
        folded = flat(text)
        for wording in table(f"{kind}s").values():
            heard: set[bool] = set()
            for found in pattern(rf"\b(?:{wording})\b").finditer(folded):
                denied = is_denied(folded, *found.span())
                yield _Stated(kind, found.span(), denied in heard or denied in self.recorded.stances(wording))
                heard.add(denied)
                folded = blanked(folded, [found.span()])

    def _places(self, text: str, _: str) -> Iterator[_Stated]:
        for start, end in place_names(text):
            yield _Stated("place", (start, end), is_recorded(text[start:end], self.record))

    def _numbers(self, text: str, lang: str) -> Iterator[_Stated]:
        folded = flat(text)
        for each in find_quantities(text, lang):
            counted = pattern(r"[ +-]*<counted>\b").match(folded, each.end)
            is_address = text[max(each.start - 2, 0) : each.start].strip() in ("_", "#") and not counted
            is_in_digits = any(map(str.isdigit, text[each.start : each.end]))
            is_ration = pattern(r" (?:\w+ )?<per> ").match(folded, each.end)
            is_article = cue("article").fullmatch(folded, each.start, each.end)
            if is_in_digits or ((counted or is_ration) and not is_article):
                ours = what_is_counted(folded, each)
                theirs = {kind for value, kind in self.recorded.figures if value == each.value}
                is_known = bool(theirs and (not ours or theirs & {ours, ""}))
                span = each.start, counted.end() if counted else each.end
                yield _Stated("place" if is_address else "condition", span, is_known)

    def _restrictions(self, text: str, lang: str) -> Iterator[_Stated]:
        """Any other clause that restricts the offer must be mostly in the words of one field."""
        for at, clause in _pieces(text, "<clause_break>"):
            if cue("restriction").search(flat(clause)):
                ours = _stems(clause, lang)
                theirs = (_stems(f"{field.label} {field.text}", lang) for field in self.record.fields)
                shared = max((len(ours & stems) for stems in theirs), default=0)
                start = at + len(clause) - len(clause.lstrip())
                end = at + len(clause.rstrip(" .!"))
                yield _Stated("condition", (start, end), shared >= _MOSTLY * len(ours))

    @cached_property
    def _required_phrases(self) -> list[str]:
        """Wording that the record obliges one field to use, any other may use too."""
        return [
            phrase
            for rule in self.scene.profile.rules.values()
            if isinstance(rule, PhraseRule)
            and rule.iff
            and self.scene.holds(rule.iff) == (rule.must == "appear")
            for phrases in rule.phrases.values()
            for phrase in phrases
        ]


def _stems(text: str, lang: str) -> set[str]:
    return {
        word.removesuffix("s")[:_STEM]
        for word in words(text)
        if word not in function_words(lang)
        and not (cue("restriction").fullmatch(word) or cue("filler").fullmatch(word))
    }
