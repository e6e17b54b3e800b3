"""The details rule: each price, hour, place and condition of a text must be in the record."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cached_property, partial

from secondsource.agent.preflight.lexicon import function_words
from secondsource.agent.profiles.names import is_recorded, place_names
from secondsource.agent.profiles.offers import find_sums, is_off
from secondsource.agent.profiles.record import Field
from secondsource.agent.profiles.scene import Breach, Result, Scene, Unchecked, whole
from secondsource.agent.profiles.schedule import Timetable, days_of, find_days, find_hours
from secondsource.agent.profiles.wording import (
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
from secondsource.tools.dates import Period, find_dates, parse_date
from secondsource.tools.quantities import Quantity, find_quantities
from secondsource.tools.structured import Part
from secondsource.tools.words import words

_STEM = 5
_COUNTED = ("people", "hours", "minutes", "nights", "years", "ration", "address")
_NOT_WORDING = re.compile(r"\S*://\S*|[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\d\S*", re.I)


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
    for found in pattern(separator).finditer(flat(text)):
        yield start, text[start : found.start()]
        start = found.end()
    yield start, text[start:]


class _Reader:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.record = scene, scene.record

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
            self._limits,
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
                yield _Stated("condition", (period.start, period.end), self._has_date(period))

    def _hours(self, text: str, _: str) -> Iterator[_Stated]:
        folded = flat(text)
        timetable = self._timetable
        if cue("validity").search(folded):
            terms = Timetable.of([each for each in self.record.fields if _is_about_validity(each)])
            timetable = Timetable(
                terms.open or timetable.open, timetable.shut, terms.hours or timetable.hours
            )
        days = list(find_days(folded))
        excepted = frozenset(day for each in days if each.denied for day in each.days)
        lacking = [each for each in days if not timetable.has_days(each, excepted)]
        yield from (_Stated("hour", each.span, each not in lacking) for each in days)
        for hours in find_hours(folded):
            edges = {"opening": 0, "closing": -1}
            before = folded[: hours.span[0]]
            edge = next(
                (at for name, at in edges.items() if pattern(rf"\b<{name}><at> $").search(before)), None
            )
            tied = days_of(hours, days, folded) - {day for each in lacking for day in each.days}
            yield _Stated("hour", hours.span, timetable.has_hours(hours, tied, edge))

    def _terms(self, kind: Detail, text: str, _: str) -> Iterator[_Stated]:
        """Usual wording that is known in both languages, such as a minimum spend or a terrace."""
        folded = flat(text)
        for wording in table(f"{kind}s").values():
            heard: set[bool] = set()
            for found in pattern(rf"\b(?:{wording})\b").finditer(folded):
                denied = is_denied(folded, *found.span())
                yield _Stated(kind, found.span(), denied in heard or denied in self._stances(wording))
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
                ours = _what_is_counted(folded, each)
                theirs = {kind for value, kind in self._figures if value == each.value}
                is_known = bool(theirs and (not ours or theirs & {ours, ""}))
                span = each.start, counted.end() if counted else each.end
                yield _Stated("place" if is_address else "condition", span, is_known)

    def _limits(self, text: str, lang: str) -> Iterator[_Stated]:
        """Any other clause that restricts the offer must be mostly in the words of one field."""
        for at, clause in _pieces(text, "<clause_break>"):
            if cue("restriction").search(flat(clause)):
                ours = _stems(clause, lang)
                theirs = (_stems(f"{field.label} {field.text}", lang) for field in self.record.fields)
                shared = max((len(ours & stems) for stems in theirs), default=0)
                start = at + len(clause) - len(clause.lstrip())
                yield _Stated(
                    "condition", (start, at + len(clause.rstrip(" .!"))), 3 * shared >= 2 * len(ours)
                )

    def _stances(self, wording: str) -> set[bool]:
        """Whether the record denies a term, each time that it uses it."""
        term, stances = pattern(rf"\b(?:{wording})\b"), set()
        for field in self.record.fields:
            folded, key = flat(field.text), field.label
            stances |= {
                is_denied(folded, *found.span()) != _is_excluded(field) for found in term.finditer(folded)
            }
            if found := term.search(key):
                stances.add(is_denied(key, *found.span()) != field.is_no)
            elif found := term.search(both := f"{key} {folded}"):
                stances |= {is_denied(both, *found.span())} if found.start() < len(key) else set()
        return stances

    def _has_date(self, period: Period) -> bool:
        size = {"day": 3, "range": 3, "month": 2}.get(period.precision, 1)
        compared = slice(0 if period.year_given else 1, size)
        recorded = {day.timetuple()[compared] for each in self._periods for day in (each.first, each.last)}
        return all(day.timetuple()[compared] in recorded for day in (period.first, period.last))

    @cached_property
    def _timetable(self) -> Timetable:
        return Timetable.of([each for each in self.record.fields if not _NOT_WORDING.fullmatch(each.text)])

    @cached_property
    def _periods(self) -> list[Period]:
        periods = []
        for field in self.record.fields:
            stamp = parse_date(field.text, self.scene.today)
            periods += [stamp] if stamp else find_dates(field.text, self.scene.today, field.lang)
        return periods

    @cached_property
    def _figures(self) -> set[tuple[Decimal, str]]:
        """A price or an hour that happens to be 4 is no warrant for "4 people"."""
        figures: set[tuple[Decimal, str]] = set()
        for field in self.record.fields:
            text = _NOT_WORDING.sub("", field.text)
            spans = [(each.start, each.end) for each in find_sums(text, field.lang, self.record.currency)]
            spans += [each.span for each in find_hours(flat(text))]
            if not (field.number is not None and cue("not_a_count").search(field.label)):
                is_about_it = field.number is not None or cue("address").search(field.label)
                label = field.label if is_about_it else ""
                found = find_quantities(blanked(text, spans), field.lang)
                figures |= {(each.value, _what_is_counted(flat(text), each, label)) for each in found}
        return figures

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


def _what_is_counted(folded: str, figure: Quantity, label: str = "") -> str:
    """By the words that follow it, or by its key. Empty where neither says."""
    for kind in _COUNTED:
        follows = pattern(rf"[ +-]*<{kind}>\b").match(folded, figure.end)
        if follows or cue(kind).search(folded, figure.start, figure.end) or cue(kind).search(label):
            return kind
    return ""


def _is_about_validity(field: Field) -> bool:
    return bool(cue("validity").search(f"{field.label} {flat(field.text)}"))


def _is_excluded(field: Field) -> bool:
    return bool(cue("negation").search(field.label))


def _stems(text: str, lang: str) -> set[str]:
    return {
        word.removesuffix("s")[:_STEM]
        for word in words(text)
        if word not in function_words(lang)
        and not (cue("restriction").fullmatch(word) or cue("filler").fullmatch(word))
    }
