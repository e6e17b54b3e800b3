"""The details rule: each price, hour, place and condition of a text must be in the record."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from fractions import Fraction
from functools import cached_property, partial
from itertools import groupby, pairwise
from typing import get_args

from secondsource.agent.checks.profiles.context import RuleContext, RuleResult, Unchecked, Violation, whole
from secondsource.agent.checks.profiles.names import is_recorded, place_names
from secondsource.agent.checks.profiles.offers import find_amounts, is_discount_wording
from secondsource.agent.checks.profiles.patterns import (
    Span,
    cue,
    flat,
    is_denied,
    pattern,
    phrase_spans,
    rules_out,
    statements,
    table,
)
from secondsource.agent.checks.profiles.record import Record, RecordField
from secondsource.schemas.profile import Detail, DetailsRule, PhraseRule
from secondsource.tools.documents.structured import Part
from secondsource.tools.english.lexicon import function_words
from secondsource.tools.text.phrases import blanked
from secondsource.tools.text.words import words
from secondsource.tools.values.comparing import lies_within
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.hours import Days, End, Hours, find_days, find_hours, is_one_time, parse_days
from secondsource.tools.values.quantities import Quantity, find_quantities

_STEM = 5
_MOSTLY = Fraction(2, 3)
_COUNTED = ("people", "hours", "minutes", "nights", "years", "ration", "address")
# Addresses, ids and timestamps hold digits that are no figures.
_NOT_WORDING = re.compile(r"\S*://\S*|[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\d\S*", re.I)


@dataclass(frozen=True)
class _Stated:
    kind: Detail
    span: Span
    is_recorded: bool


def check_details(rule: DetailsRule, parts: Sequence[Part], context: RuleContext) -> Iterator[RuleResult]:
    finder = _DetailFinder(context)
    for part in parts:
        if part.lang == "other":
            why = f"The rule {rule.id} reads only English and Spanish."
            yield Unchecked(whole(part), why, f"Check {part.place()} yourself.")
            continue
        for block in context.text_blocks(part):
            for at, sentence in statements(block.text):
                for each in sorted(finder.read(sentence, part.lang), key=lambda each: each.span):
                    if each.kind in rule.kinds and not each.is_recorded:
                        start, end = at + each.span[0], at + each.span[1]
                        problem = f"The record lacks this {each.kind}: {block.quote(start, end)}."
                        fix = "Match the record or remove it. If it is true, add it to the record."
                        yield Violation(block.span(start, end), problem, fix)


def _clauses(text: str) -> Iterator[tuple[int, str]]:
    start = 0
    for found in pattern("<clause_break>").finditer(flat(text)):
        yield start, text[start : found.start()]
        start = found.end()
    yield start, text[start:]


class _DetailFinder:
    """Finds the details that a sentence states, and whether the record has each."""

    def __init__(self, context: RuleContext) -> None:
        self.context, self.record = context, context.record
        self.recorded = _RecordedDetails(context.record, context.today)

    def read(self, sentence: str, lang: str) -> list[_Stated]:
        """The details that a sentence states. Each step reads what the steps before it left."""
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
        for each in find_amounts(text, lang, self.record.currency):
            is_discount = is_discount_wording(flat(text), each)
            known = self.record.savings if is_discount and each.unit != "%" else self.record.amounts
            # "Over $300" repeats a recorded minimum, but "up to 20%" is not 20%.
            exact = replace(each, bounds=None) if each.bounds and each.bounds[1] is None else each
            is_purity = each.unit == "%" and each.value == 100 and not is_discount
            yield _Stated("price", (each.start, each.end), each in known or exact in known or is_purity)

    def _dates(self, text: str, lang: str) -> Iterator[_Stated]:
        for period in find_dates(text, self.context.today, lang):
            if not period.relative and not cue("day").fullmatch(flat(text), period.start, period.end):
                yield _Stated("condition", (period.start, period.end), self.recorded.has_date(period))

    def _hours(self, text: str, _: str) -> Iterator[_Stated]:
        folded = flat(text)
        timetable = self.recorded.valid_times if cue("validity").search(folded) else self.recorded.timetable
        days = _stated_days(folded)
        excepted = frozenset(day for each in days if each.denied for day in each.days)
        lacking = [each for each in days if not timetable.has_days(each, excepted)]
        yield from (_Stated("hour", each.span, each not in lacking) for each in days)
        for hours in find_hours(folded):
            before = folded[: hours.span[0]]
            end = next((end for end in get_args(End) if pattern(rf"\b<{end}><at> $").search(before)), None)
            tied = _days_of(hours, days, folded) - {day for each in lacking for day in each.days}
            yield _Stated("hour", hours.span, timetable.has_hours(hours, tied, end))

    def _terms(self, kind: Detail, text: str, _: str) -> Iterator[_Stated]:
        """Usual wording that is known in both languages, such as a minimum spend or a terrace."""
        folded = flat(text)
        for wording in table(f"{kind}s").values():
            seen: set[bool] = set()
            for found in pattern(rf"\b(?:{wording})\b").finditer(folded):
                denied = is_denied(folded, *found.span())
                yield _Stated(kind, found.span(), denied in seen or denied in self.recorded.stances(wording))
                seen.add(denied)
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
                theirs = {kind for value, kind in self.recorded.figures if value == each.value}
                is_known = bool(theirs and (not ours or theirs & {ours, ""}))
                span = each.start, counted.end() if counted else each.end
                yield _Stated("place" if is_address else "condition", span, is_known)

    def _restrictions(self, text: str, lang: str) -> Iterator[_Stated]:
        """Any other clause that restricts the offer must be mostly in the words of one field."""
        for at, clause in _clauses(text):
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
            for rule in self.context.profile.rules.values()
            if isinstance(rule, PhraseRule)
            and rule.iff
            and self.context.holds(rule.iff) == (rule.must == "appear")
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


class _RecordedDetails:
    def __init__(self, record: Record, today: date) -> None:
        self._record, self._today = record, today

    def stances(self, wording: str) -> set[bool]:
        """Whether the record denies a term, each time that it uses it."""
        term, stances = pattern(rf"\b(?:{wording})\b"), set()
        for field in self._record.fields:
            folded, key = flat(field.text), field.label
            stances |= {
                is_denied(field.text, *found.span()) != _is_excluded(field) for found in term.finditer(folded)
            }
            if found := term.search(key):
                stances.add(is_denied(key, *found.span()) != field.is_no)
            elif found := term.search(both := f"{key} {folded}"):
                stances |= {is_denied(both, *found.span())} if found.start() < len(key) else set()
        return stances

    def has_date(self, period: Period) -> bool:
        """Whether a date of the record begins or ends in the period, or on each end of a range."""
        ends = [replace(period, first=day, last=day, precision="day") for day in (period.first, period.last)]
        recorded = [day for each in self._periods for day in (each.first, each.last)]
        wanted = ends if period.precision == "range" else [period]
        return all(any(lies_within(day, day, each) for day in recorded) for each in wanted)

    @cached_property
    def timetable(self) -> "_Timetable":
        return _Timetable.of([each for each in self._record.fields if not _NOT_WORDING.fullmatch(each.text)])

    @cached_property
    def _periods(self) -> list[Period]:
        periods = []
        for field in self._record.fields:
            stamp = parse_date(field.text, self._today)
            periods += [stamp] if stamp else find_dates(field.text, self._today, field.lang)
        return periods

    @cached_property
    def figures(self) -> set[tuple[Decimal, str]]:
        """The record's numbers, each with what it counts. A price of 4 does not bear out "4 people"."""
        figures: set[tuple[Decimal, str]] = set()
        for field in self._record.fields:
            text = _NOT_WORDING.sub("", field.text)
            spans = [(each.start, each.end) for each in find_amounts(text, field.lang, self._record.currency)]
            spans += [each.span for each in find_hours(flat(text))]
            if not (field.number is not None and cue("not_a_count").search(field.label)):
                is_about_it = field.number is not None or cue("address").search(field.label)
                label = field.label if is_about_it else ""
                found = find_quantities(blanked(text, spans), field.lang)
                figures |= {(each.value, _what_is_counted(flat(text), each, label)) for each in found}
        return figures

    @cached_property
    def valid_times(self) -> "_Timetable":
        """When the offer holds. Where the record does not say, that is when the business is open."""
        terms = _Timetable.of([each for each in self._record.fields if _is_about_validity(each)])
        usual = self.timetable
        return _Timetable(terms.open or usual.open, usual.shut, terms.hours or usual.hours)


def _what_is_counted(folded: str, figure: Quantity, label: str = "") -> str:
    """By the words that follow it, or by its key. Empty where neither says."""
    for kind in _COUNTED:
        follows = pattern(rf"[ +-]*<{kind}>\b").match(folded, figure.end)
        if follows or cue(kind).search(folded, figure.start, figure.end) or cue(kind).search(label):
            return kind
    return ""


def _is_about_validity(field: RecordField) -> bool:
    return bool(cue("validity").search(f"{field.label} {flat(field.text)}"))


def _is_excluded(field: RecordField) -> bool:
    return rules_out(field.label)


@dataclass(frozen=True)
class _StatedDays(Days):
    denied: bool


def _stated_days(folded: str) -> list[_StatedDays]:
    """The days that a sentence names, and whether it rules each out."""
    return [_StatedDays(each.span, each.days, is_denied(folded, *each.span)) for each in find_days(folded)]


@dataclass
class _Timetable:
    """What some fields of a record say of days and hours."""

    open: set[int]
    shut: set[int]
    hours: list[tuple[frozenset[int], Hours]]
    """Each with its days, if the record ties it to any."""

    @classmethod
    def of(cls, fields: Sequence[RecordField]) -> "_Timetable":
        timetable = cls(set(), set(), [])
        for _, run in groupby(fields, key=lambda each: each.parent):
            timetable._read(list(run))
        return timetable

    def has_days(self, stated: _StatedDays, excepted: frozenset[int]) -> bool:
        if stated.denied:
            return all(day in self.shut or (self.open and day not in self.open) for day in stated.days)
        return stated.days - excepted <= self.open - self.shut or bool(
            excepted and self.shut == excepted and not self.open
        )

    def has_hours(self, stated: Hours, days: frozenset[int], end: End | None) -> bool:
        """Whether the record gives these hours on each of the days, or on any day if none is named."""
        on_days = [[hours for tied, hours in self.hours if not tied or day in tied] for day in days]
        return all(
            any(stated.agrees_with(recorded, end) for recorded in each)
            for each in on_days or [[hours for _, hours in self.hours]]
        )

    def _read(self, siblings: Sequence[RecordField]) -> None:
        """Fields that are only a time, as in {"day": "Mon", "opens": "9:00", "closes": "17:00"}, pair up."""
        clocks = [each for each in siblings if is_one_time(flat(each.text)) and each.number is None]
        beside = frozenset(day for each in siblings if clocks for day in parse_days(flat(each.text)))
        for each in siblings:
            keyed = frozenset(day for found in find_days(each.label) for day in found.days)
            (self.shut if each.is_no else self.open).update(keyed)
            for sentence in (flat(written) for _, written in statements(each.text)):
                days = _stated_days(sentence)
                for found in days:
                    is_shut = found.denied or rules_out(each.label)
                    (self.shut if is_shut else self.open).update(found.days)
                for hours in () if each in clocks else find_hours(sentence, is_recorded=True):
                    self.hours.append((keyed or _days_of(hours, days, sentence), hours))
        times = [hours for each in clocks for hours in find_hours(flat(each.text), is_recorded=True)]
        if len(times) == 2:
            ordered = times[::-1] if cue("closing").search(clocks[0].label) else times
            pairs = frozenset(start + end for start in ordered[0].readings for end in ordered[1].readings)
            times = [Hours((0, 0), pairs)]
        keyed = frozenset(day for each in clocks for found in find_days(each.label) for day in found.days)
        self.hours += [(keyed or beside, hours) for hours in times]


def _days_of(hours: Hours, days: Sequence[_StatedDays], sentence: str) -> frozenset[int]:
    """The days that go with these hours. They pair off in the order in which the sentence begins."""
    given = [each for each in days if not each.denied]
    cuts = [0, *(edge for each in find_hours(sentence) for edge in each.span), len(sentence)]
    days_lead = bool(given) and given[0].span[0] < cuts[1]
    at = cuts.index(hours.span[0], 1)
    start, end = list(pairwise(cuts))[at - 1 if days_lead else at + 1]
    near = {day for each in given if start <= each.span[0] < end for day in each.days}
    return frozenset(near - {day for each in days if each.denied for day in each.days})
