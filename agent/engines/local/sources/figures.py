"""The figures and dates of a claim and of its passages. Code compares them, since entailment cannot."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.question import Question
from secondsource.tools.text.phrases import word_before
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.values.comparing import PROSE, compare
from secondsource.tools.values.dates import Period, find_dates, find_figures, readings
from secondsource.tools.values.quantities import Quantity, is_currency, parse_quantity

_STAR_SCALE = re.compile(r"stars? out of 5\b.{0,8}$|out of 5(?:\.0)?[ -]stars?.?$")


@dataclass(frozen=True)
class Figure:
    value: Quantity | Period
    wording: str
    within: str
    """The text that its offsets index."""
    passage: Passage | None = None

    @property
    def unit(self) -> str:
        return self.value.unit if isinstance(self.value, Quantity) else "date"

    @property
    def is_definite(self) -> bool:
        """Small counts in words, such as "two sisters", often sum up what a source only lists."""
        if isinstance(self.value, Period):
            return not self.value.relative
        if self.value.value == 5 and _STAR_SCALE.search(self.within, 0, self.value.end + len(" stars")):
            return False
        return any(map(str.isdigit, self.wording)) or is_currency(self.unit) or self.value.value > 12

    @property
    def is_a_count_in_words(self) -> bool:
        """Of three or more, since "one" and "two" are often no figure."""
        value = self.value
        return (
            isinstance(value, Quantity) and self.wording.isalpha() and not value.ordinal and value.value > 2
        )

    @property
    def preposition(self) -> str:
        return word_before(self.within, self.value.start).lower()


@lru_cache(maxsize=4096)
def _found(text: str, today: date, lang: str) -> tuple[Figure, ...]:
    found = (Figure(each, text[each.start : each.end], text) for each in find_figures(text, today, lang))
    # An item of a list may open with "May help".
    return tuple(figure for figure in found if figure.wording != "May" or figure.value.start)


def claimed(question: Question) -> tuple[Figure, ...]:
    return _found(question.text, question.today, question.lang)


def held(passages: Iterable[Passage], question: Question) -> list[Figure]:
    return [
        _in_order(_measured(replace(figure, passage=passage), passage, question), passage, question)
        for passage in passages
        if not question.evidence.retraction(passage)
        for figure in _found(passage.text, question.today, passage.source.lang)
    ]


def _in_order(figure: Figure, passage: Passage, question: Question) -> Figure:
    """A date such as 01/02/2024, read as the other dates of its source show."""
    if not isinstance(figure.value, Period) or len(both := readings(figure.value)) < 2:
        return figure
    day_first = question.evidence.day_first.get(passage.source.name)
    return (
        figure if day_first is None else replace(figure, value=replace(both[not day_first], ambiguous=False))
    )


def unclear_date(question: Question) -> Figure | None:
    """A source's date that bears out the claim's only if day and month are read in one of two orders."""
    is_dated = any(figure.unit == "date" for figure in claimed(question))
    if not is_dated or None not in question.evidence.day_first.values():
        return None
    given = held(question.found, question)
    for ours in claimed(question):
        if isinstance(ours.value, Period) and not any(agree(theirs, ours) for theirs in given):
            for theirs in given:
                both = readings(theirs.value) if isinstance(theirs.value, Period) else ()
                if any(compare(replace(reading, ambiguous=False), ours.value, PROSE) for reading in both):
                    return theirs
    return None


def _measured(figure: Figure, passage: Passage, question: Question) -> Figure:
    """A field's unit may end its key, as in session_minutes, or be the currency of its record."""
    if figure.unit or not passage.is_field or figure.value.end < len(passage.text) - 1:
        return figure
    key = passage.text.rpartition(":")[0]
    last = key.rpartition(" ")[2]
    currency = question.evidence.currencies.get(passage.source.name) if cue("money", key) else None
    for suffix in (last, last.upper(), "%" if cue("percentage", key) else "", currency):
        wording = f"{figure.wording} {suffix}"
        if suffix and (quantity := parse_quantity(wording, passage.source.lang)):
            measured = replace(quantity, start=figure.value.start, end=figure.value.end)
            return replace(figure, value=measured, wording=wording)
    return figure


def agree(theirs: Figure, ours: Figure) -> bool | None:
    """Whether the source's figure bears out the claim's. None if the two cannot be compared."""
    is_ambiguous = isinstance(ours.value, Period) and ours.value.ambiguous
    is_other_kind = (theirs.unit == "date") != (ours.unit == "date")
    if theirs.wording == ours.wording and (is_ambiguous or is_other_kind):
        # A copy of 01/02/2024 or of 2000 means what the source means, however each was read.
        return True
    return compare(theirs.value, ours.value, PROSE)


def is_stated(figure: Figure, passages: Sequence[Passage], question: Question) -> bool:
    figures = held(passages, question)
    return any(agree(other, figure) for other in figures) or is_spelled(figure, figures, passages, question)


def is_spelled(
    figure: Figure, figures: list[Figure], passages: Sequence[Passage], question: Question
) -> bool:
    """Its parts may lie apart, as a day and its year do, or be no figure there, as in a model number."""
    value = figure.value
    if isinstance(value, Quantity) and any(
        isinstance(other.value, Quantity) and other.value.value == value.value for other in figures
    ):
        return False
    said = "\n".join(
        f"{passage.text}\n{passage.unit.heading}\n{passage.unit.date}\n{passage.source.date}"
        for passage in passages
        if not question.evidence.retraction(passage)
    )
    if isinstance(value, Quantity) and not value.ordinal:
        # The day of a date counts nothing.
        for day in (each for each in find_dates(said, question.today) if each.precision == "day"):
            said = f"{said[: day.start]}{' ' * (day.end - day.start)}{said[day.end :]}"
    present = set(terms(said, question.lang))
    if not figure.unit:
        present.update(*(terms(question.evidence.version(passage), question.lang) for passage in passages))
    parts = terms(figure.wording, question.lang)
    dated = any(isinstance(other.value, Period) and other.value.year_given for other in figures)
    if isinstance(value, Period) and value.precision in ("day", "month", "season") and not dated:
        # Sources often give the year once, far from the day.
        present |= {
            part for part in parts if len(part) == 4 and part.isdigit() and part in question.evidence.index
        }
    return bool(parts) and present.issuperset(parts)
