"""The run of days that a claim is about."""

import re
from calendar import monthrange
from dataclasses import dataclass, replace
from datetime import date, timedelta

from secondsource.agent.tables.lexicon import Roots
from secondsource.agent.tables.terms import Term, Terms, before, cued
from secondsource.schemas.table_assertion import Condition
from secondsource.tools.dates import Period, find_dates

_ARTICLES = ("the", "of", "start", "end", "beginning")
_LIFTING_REACH = 4


@dataclass(frozen=True)
class When:
    first: date = date.min
    last: date = date.max
    hints: Roots = frozenset()
    """Words, from where the period was set, for the date that is meant."""
    column: str = ""
    """The date that it was tested on in the claim that this one refers to."""
    own: bool = True
    """The claim states it, rather than taking it from its surroundings."""

    @property
    def is_always(self) -> bool:
        return (self.first, self.last) == (date.min, date.max)

    @property
    def is_open(self) -> bool:
        return self.first == date.min or self.last == date.max

    @property
    def months(self) -> int:
        return (self.last.year - self.first.year) * 12 + self.last.month - self.first.month + 1

    @property
    def is_whole_years(self) -> bool:
        return (self.first.month, self.first.day, self.last.month, self.last.day) == (1, 1, 12, 31)

    def shifted(self, months: int) -> "When":
        return replace(self, first=_moved(self.first, months), last=_moved(self.last, months))

    def year(self) -> "When":
        if self.months >= 12:
            return self
        return replace(self, first=date(self.last.year, 1, 1), last=date(self.last.year, 12, 31))

    def conditions(self, ref: str, in_years: bool) -> tuple[Condition, ...]:
        def written(day: date) -> str:
            return str(day.year) if in_years or self.is_whole_years else day.isoformat()

        first, last = written(self.first), written(self.last)
        since = Condition(of=ref, op="at_least", values=(first,))
        until = Condition(of=ref, op="at_most", values=(last,))
        if self.is_open:
            return (until if self.first == date.min else since,)
        if first == last or not in_years:
            return (Condition(of=ref, values=(first if first == last else f"{first}..{last}",)),)
        return since, until


@dataclass(frozen=True)
class Calendar:
    today: date
    fiscal_year_starts: int

    def stated(self, terms: Terms, around: When | None) -> tuple[When | None, list[Term]]:
        """The period that some words set, with those words. `around` gives a year to one that has none."""
        if any(term.period for term in terms):
            return self._dated(terms, around)
        if always := cued(terms, "all_time"):
            return When(), [always]
        # "Whatever the order date."
        lifting = cued(terms, "including")
        reached = terms[terms.index(lifting) :][:_LIFTING_REACH] if lifting else []
        if ends := [at for at, term in enumerate(reached) if term.lower in ("date", "year", "when")]:
            return When(), list(reached[: ends[0] + 1])
        whole = cued(terms, "this_year")
        if whole and around and not around.is_open:
            return replace(around.year(), own=True), [whole]
        return None, []

    def of(self, term: Term, terms: Terms, around: When | None) -> When:
        assert term.period is not None
        when = self._placed(term.period, around)
        lead = before(terms, term, _ARTICLES)
        if _is_fiscal(term, terms) and self.fiscal_year_starts > 1:
            # A fiscal year is named for the year in which it ends.
            when = when.shifted(self.fiscal_year_starts - 1 - 12)
        if lead is None or term.period.precision == "range":
            return when
        if lead.lower == "since":
            return replace(when, last=date.max)
        if lead.cued("after"):
            return When(when.last + timedelta(1), date.max)
        if lead.cued("before"):
            return When(date.min, when.first - timedelta(1))
        return replace(when, first=date.min) if lead.cued("by") else when

    def ends(self, term: Term, around: When | None) -> tuple[When, When] | None:
        """The two periods that a change runs between: "from 2023 to 2024"."""
        assert term.period is not None
        parts = re.split(r"\s(?:to|and|through)\s|\s?[–—]\s?|(?<=\d{4})-(?=\d{4})", term.text, maxsplit=1)
        found = [period for part in parts for period in find_dates(part, self.today)]
        if term.period.precision != "range" or len(found) != 2:
            return None
        last = self._placed(found[1], around)
        first = self._placed(found[0], last)
        return (first if first.first < last.first else first.shifted(-12)), last

    def _dated(self, terms: Terms, around: When | None) -> tuple[When, list[Term]]:
        year = next((term for term in terms if term.period and term.period.precision == "year"), None)
        part = next((term for term in terms if term.period and term.period.precision != "year"), None)
        if part and year:
            # "In 2024, the third quarter ..."
            return self.of(part, terms, self.of(year, terms, around)), [part, year]
        stated = part or year
        assert stated is not None
        when, same = self.of(stated, terms, around), cued(terms, "same_period")
        if year and same and around and not (around.is_open or when.is_open):
            # "The same quarter of 2023."
            return replace(around.shifted(12 * (when.last.year - around.last.year)), own=True), [year, same]
        return when, [stated]

    def _placed(self, period: Period, around: When | None) -> When:
        when = When(period.first, period.last)
        if period.year_given or period.relative:
            return when
        if around is None or around.last == date.max:
            # A report speaks of a period that is over.
            return when.shifted(-12) if when.last > self.today and when.months > 1 else when
        placed = when.shifted(12 * (around.last.year - when.last.year))
        # Beside a first quarter, "Q4" is the one just before it.
        is_previous = around.months < 12 and placed.shifted(-12).last + timedelta(1) == around.first
        return placed.shifted(-12) if is_previous or placed.first > self.today else placed


def _is_fiscal(term: Term, terms: Terms) -> bool:
    lead = before(terms, term, ("year",))
    return "fy" in term.lower or "fiscal" in term.lower or bool(lead and lead.cued("fiscal"))


def _moved(day: date, months: int) -> date:
    if day in (date.min, date.max):
        return day
    year, month = divmod(day.year * 12 + day.month - 1 + months, 12)
    longest = monthrange(year, month + 1)[1]
    is_last = day.day == monthrange(day.year, day.month)[1]
    return date(year, month + 1, longest if is_last else min(day.day, longest))
