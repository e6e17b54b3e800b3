"""The record's side of the details rule: the terms, dates, times and figures that it holds."""

import re
from dataclasses import replace
from datetime import date
from decimal import Decimal
from functools import cached_property

from secondsource.agent.checks.profiles.offers import find_sums
from secondsource.agent.checks.profiles.record import Field, Record
from secondsource.agent.checks.profiles.schedule import Timetable
from secondsource.agent.checks.profiles.wording import blanked, cue, flat, is_denied, pattern, rules_out
from secondsource.tools.values.comparing import lies_within
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.hours import find_hours
from secondsource.tools.values.quantities import Quantity, find_quantities

_COUNTED = ("people", "hours", "minutes", "nights", "years", "ration", "address")
# Addresses, ids and timestamps hold digits that are no figures.
_NOT_WORDING = re.compile(r"\S*://\S*|[\da-f]{8}-[\da-f-]{27}|\d{4}-\d\d-\d\d\S*", re.I)


class RecordedDetails:
    def __init__(self, record: Record, today: date) -> None:
        self._record, self._today = record, today

    def stances(self, wording: str) -> set[bool]:
        """Whether the record denies a term, each time that it uses it."""
        term, stances = pattern(rf"\b(?:{wording})\b"), set()
        for field in self._record.fields:
            folded, key = flat(field.text), field.label
            stances |= {
                is_denied(folded, *found.span()) != _is_excluded(field) for found in term.finditer(folded)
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
    def timetable(self) -> Timetable:
        return Timetable.of([each for each in self._record.fields if not _NOT_WORDING.fullmatch(each.text)])

    @cached_property
    def _periods(self) -> list[Period]:
        periods = []
        for field in self._record.fields:
            stamp = parse_date(field.text, self._today)
            periods += [stamp] if stamp else find_dates(field.text, self._today, field.lang)
        return periods

    @cached_property
    def figures(self) -> set[tuple[Decimal, str]]:
        """Each with what it counts. A price or an hour of 4 is no warrant for "4 people"."""
        figures: set[tuple[Decimal, str]] = set()
        for field in self._record.fields:
            text = _NOT_WORDING.sub("", field.text)
            spans = [(each.start, each.end) for each in find_sums(text, field.lang, self._record.currency)]
            spans += [each.span for each in find_hours(flat(text))]
            if not (field.number is not None and cue("not_a_count").search(field.label)):
                is_about_it = field.number is not None or cue("address").search(field.label)
                label = field.label if is_about_it else ""
                found = find_quantities(blanked(text, spans), field.lang)
                figures |= {(each.value, what_is_counted(flat(text), each, label)) for each in found}
        return figures

    @cached_property
    def valid_times(self) -> Timetable:
        """When the offer holds. Where the record does not say, that is when the business is open."""
        terms = Timetable.of([each for each in self._record.fields if _is_about_validity(each)])
        usual = self.timetable
        return Timetable(terms.open or usual.open, usual.shut, terms.hours or usual.hours)


def what_is_counted(folded: str, figure: Quantity, label: str = "") -> str:
    """By the words that follow it, or by its key. Empty where neither says."""
    for kind in _COUNTED:
        follows = pattern(rf"[ +-]*<{kind}>\b").match(folded, figure.end)
        if follows or cue(kind).search(folded, figure.start, figure.end) or cue(kind).search(label):
            return kind
    return ""


def _is_about_validity(field: Field) -> bool:
    return bool(cue("validity").search(f"{field.label} {flat(field.text)}"))


def _is_excluded(field: Field) -> bool:
    return rules_out(field.label)
