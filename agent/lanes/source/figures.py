"""Figures and dates, compared in code. A model cannot tell 4.2M from 4,200,000, or from 4.3M."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import lru_cache
from itertools import permutations

from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.question import Question
from secondsource.agent.lanes.source.wording import cue, terms
from secondsource.graphstore.derive.values import in_year, is_currency
from secondsource.tools.dates import Period, find_figures
from secondsource.tools.phrases import word_before
from secondsource.tools.quantities import Quantity, parse_quantity

_LISTED = re.compile(r",? ?(?:and |y )?")
_STAR_SCALE = re.compile(r"stars? out of 5\b.{0,8}$|out of 5(?:\.0)?[ -]stars?.?$")
_NEXT_WORD = re.compile(r" [^\W\d]+")
_CHANGE_OR_LEVEL = {"by", "to", "from"}
_CLAUSE_BREAK = re.compile(r"[,;] | (?:and|y|but|pero) ")
# "Over 400" is not a fair way to put 40,000.
_LOOSEST_BOUND = 3
_MOST_OPERANDS = 12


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
    def preposition(self) -> str:
        return word_before(self.within, self.value.start).lower()


@dataclass(frozen=True)
class Comparison:
    hypothesis: str
    """The claim, with each figure spelled as its twin or rival in the premise is."""
    workings: str = ""
    """Arithmetic that the premise implies, for the model to read with it."""
    missing: tuple[Figure, ...] = ()
    """The claim's figures that the premise does not bear out."""
    rival: Figure | None = None
    """What the premise gives in the place of the one missing figure."""
    unbounded: bool = False
    """The claim drops the "up to" or "at least" of a figure."""


@lru_cache(maxsize=4096)
def _found(text: str, today: date, lang: str) -> tuple[Figure, ...]:
    found = (Figure(each, text[each.start : each.end], text) for each in find_figures(text, today, lang))
    # An item of a list may open with "May help".
    return tuple(figure for figure in found if figure.wording != "May" or figure.value.start)


def claimed(question: Question) -> tuple[Figure, ...]:
    return _found(question.text, question.today, question.lang)


def held(passages: Iterable[Passage], question: Question) -> list[Figure]:
    return [
        _measured(replace(figure, passage=passage), passage, question)
        for passage in passages
        if not question.evidence.retraction(passage)
        for figure in _found(passage.text, question.today, passage.source.lang)
    ]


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
    if isinstance(theirs.value, Period) and isinstance(ours.value, Period):
        return _dates_agree(theirs.value, ours.value)
    if isinstance(theirs.value, Quantity) and isinstance(ours.value, Quantity):
        return _quantities_agree(theirs.value, ours.value)
    return True if theirs.wording == ours.wording else None


def _dates_agree(theirs: Period, ours: Period) -> bool | None:
    if theirs.relative and not ours.relative:
        # A source's "last month" is counted from the day it was written, not from today.
        return None
    if not ours.year_given and not ours.relative:
        ours = in_year(ours, theirs.first.year)
    if ours.first <= theirs.first and theirs.last <= ours.last:
        is_dated = theirs.year_given or not ours.year_given
        return True if is_dated and not _is_stretched(theirs, ours) else None
    return False if theirs.last < ours.first or theirs.first > ours.last else None


def _is_stretched(theirs: Period, ours: Period) -> bool:
    """ "March to October" holds "May to October", but does not say the same."""
    if ours.precision != "range" or ours.relative:
        return False
    by_month = ours.first.day == 1 and (ours.last + timedelta(1)).day == 1
    by_year = by_month and (ours.first.month, ours.last.month) == (1, 12)
    parts = 1 if by_year else 2 if by_month else 3
    ends = ((ours.first, theirs.first), (ours.last, theirs.last))
    moved = [one.timetuple()[:parts] != other.timetuple()[:parts] for one, other in ends]
    # A single date can bear out only one end.
    return any(moved) if theirs.precision == "range" else all(moved)


def _quantities_agree(theirs: Quantity, ours: Quantity) -> bool | None:
    if theirs.ordinal and ours.unit:
        return None
    if theirs.unit and ours.unit:
        converted = ours.converted(theirs.unit)
        if converted is None:
            return False if is_currency(theirs.unit) and is_currency(ours.unit) else None
        ours = converted
    elif theirs.value != ours.value and (theirs.unit or ours.unit or theirs.ordinal != ours.ordinal):
        return None
    if theirs.value == ours.value and (theirs.approximate or not ours.strict):
        return not ((theirs.low is None and ours.high is None) or (theirs.high is None and ours.low is None))
    if ours.covers(theirs.value) and None in (ours.low, ours.high):
        small, large = sorted((abs(ours.value), abs(theirs.value)))
        return True if large <= small * _LOOSEST_BOUND else None
    return ours.covers(theirs.value)


def is_stated(figure: Figure, passages: Sequence[Passage], question: Question) -> bool:
    figures = held(passages, question)
    return any(agree(other, figure) for other in figures) or _is_spelled(figure, figures, passages, question)


def _is_spelled(
    figure: Figure, figures: list[Figure], passages: Sequence[Passage], question: Question
) -> bool:
    """Its parts may lie apart, as a day and its year do, or be no figure there, as in a model number."""
    value = figure.value
    if isinstance(value, Quantity) and any(
        isinstance(other.value, Quantity) and other.value.value == value.value for other in figures
    ):
        return False
    present = {
        term
        for passage in passages
        if not question.evidence.retraction(passage)
        for term in terms(
            f"{passage.text} {passage.unit.heading} {passage.unit.date} {passage.source.date}", question.lang
        )
    }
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


def compare(question: Question, premise: Sequence[Passage]) -> Comparison:
    figures, ours = held(premise, question), claimed(question)
    spare = [other for other in figures if not any(agree(other, figure) for figure in ours)]
    spelled: dict[Figure, str] = {}
    missing, workings, unbounded = [], [], False
    for figure in ours:
        twins = [other for other in figures if agree(other, figure)]
        twin = next((each for each in twins if each.wording == figure.wording), twins[0] if twins else None)
        if twin and (displaced := _displaced(figure, twin, figures, spare, question)):
            wording = _respelled(question.text, {figure: displaced.wording})
            return Comparison(wording, missing=(figure,), rival=displaced)
        if twin:
            unbounded |= all(_drops_bound(figure, each) for each in twins) and not cue(
                "qualifier", question.text
            )
            is_translated = twin.passage and twin.passage.source.lang != question.lang
            spelled[figure] = figure.wording if is_translated else _spelling(figure, twin, figures)
        elif cue("change", question.text) and (working := _worked_out(figure, figures)):
            workings.append(working)
        elif not _is_spelled(figure, figures, premise, question):
            missing.append(figure)
    rival = None
    if len(missing) == 1 and missing[0].is_definite:
        rival = next((other for other in spare if agree(other, missing[0]) is False), None)
    if rival:
        spelled[missing[0]] = rival.wording
    return Comparison(
        _respelled(question.text, spelled), " ".join(workings), tuple(missing), rival, unbounded
    )


def _respelled(text: str, spellings: dict[Figure, str]) -> str:
    for figure in sorted(spellings, key=lambda figure: -figure.value.start):
        text = text[: figure.value.start] + spellings[figure] + text[figure.value.end :]
    return text


def _spelling(figure: Figure, twin: Figure, figures: list[Figure]) -> str:
    if isinstance(figure.value, Period):
        is_numeric = isinstance(twin.value, Period) and not any(map(str.isalpha, twin.wording))
        return twin.wording if is_numeric and figure.value.precision in ("day", "month") else figure.wording
    if figure.unit and not twin.unit:
        return figure.wording
    if figure.value.approximate and len(run := _list_around(twin, figures)) > 1:
        return twin.within[run[0].value.start : run[-1].value.end]
    if terms(twin.wording, "en") == terms(figure.wording, "en"):
        return figure.wording
    same = isinstance(twin.value, Quantity) and twin.value.value == figure.value.value
    comparable = bool(twin.unit) == bool(figure.unit) and twin.unit != "date"
    return (
        twin.wording
        if comparable and not (same and twin.value.end - twin.value.start < len(twin.wording))
        else figure.wording
    )


def _drops_bound(figure: Figure, twin: Figure) -> bool:
    if not (isinstance(figure.value, Quantity) and isinstance(twin.value, Quantity)):
        return False
    return twin.value.low is None and not figure.value.approximate


def _list_around(figure: Figure, figures: list[Figure]) -> list[Figure]:
    """The figures listed with this one, as in "41, 44 and 47 metres"."""
    runs: list[list[Figure]] = []
    for other in figures:
        if other.passage is figure.passage:
            joined = runs and _LISTED.fullmatch(other.within, runs[-1][-1].value.end, other.value.start)
            runs[-1:] = [[*runs[-1], other]] if joined else [*runs[-1:], [other]]
    return next(run for run in runs if figure in run)


def _displaced(
    figure: Figure, twin: Figure, figures: list[Figure], spare: list[Figure], question: Question
) -> Figure | None:
    """The figure that stands where the claim puts its own, which the source has in another role."""
    if not twin.passage:
        return None
    if isinstance(figure.value, Quantity) and figure.value.approximate and cue("sweep", question.text):
        listed = _list_around(twin, held([twin.passage], question))
        outside = (
            each
            for each in listed
            if isinstance(each.value, Quantity) and not figure.value.covers(each.value.value)
        )
        if len(listed) > 1 and (stray := next(outside, None)):
            return stray
    if twin.passage.is_field:
        start, end = figure.value.start, figure.value.end
        clause = (
            f"{_CLAUSE_BREAK.split(question.text[:start])[-1]} {_CLAUSE_BREAK.split(question.text[end:])[0]}"
        )
        named = set(terms(clause, question.lang))
        twins = [other.passage for other in figures if other.passage and agree(other, figure)]
        alike = (other for other in figures if other.unit == twin.unit and not agree(other, figure))
        fields = ((other, other.passage) for other in alike if other.passage and other.passage.is_field)
        beside_it = [each for each in claimed(question) if each is not figure and each.wording in clause]
        better = (
            other
            for other, field in fields
            if all(each.is_field and _key_terms(each) & named < _key_terms(field) & named for each in twins)
            and not any(agree(other, each) for each in beside_it)
        )
        return next(better, None)
    counted = _counted(figure, question.lang)
    if counted and all(_counted(each, question.lang) != counted for each in figures if agree(each, figure)):
        near = (other for other in spare if other.passage is twin.passage and agree(other, figure) is False)
        if other_count := next((other for other in near if _counted(other, question.lang) == counted), None):
            return other_count
    if (
        figure.preposition == twin.preposition
        or not {figure.preposition, twin.preposition} <= _CHANGE_OR_LEVEL
    ):
        return None
    beside = (other for other in spare if other.passage is twin.passage and agree(other, figure) is False)
    return next((other for other in beside if other.preposition == figure.preposition), None)


def _counted(figure: Figure, lang: str) -> list[str]:
    """The term for what a bare number counts."""
    noun = _NEXT_WORD.match(figure.within, figure.value.end)
    return terms(noun[0], lang) if noun and not figure.unit else []


def _key_terms(passage: Passage) -> set[str]:
    return set(terms(passage.text.rpartition(": ")[0], passage.source.lang))


def _worked_out(figure: Figure, figures: Sequence[Figure]) -> str:
    """A sentence that gives the claim's figure as a change between two figures of one passage."""
    if not isinstance(figure.value, Quantity) or (not figure.is_definite and not figure.unit):
        return ""
    for old, new in permutations(figures[:_MOST_OPERANDS], 2):
        if isinstance(old.value, Quantity) and isinstance(new.value, Quantity) and old.unit == new.unit:
            together = old.passage and new.passage and old.passage.unit.group == new.passage.unit.group
            changes = _changes(old.value, new.value) if together else ()
            if any(unit == figure.unit and figure.value.covers(abs(size)) for size, unit in changes):
                direction = "more" if new.value.value > old.value.value else "less"
                return f"{new.wording} is {figure.wording} {direction} than {old.wording}."
    return ""


def _changes(old: Quantity, new: Quantity) -> Iterator[tuple[Decimal, str]]:
    if old.value and old.value != new.value and not (old.ordinal or new.ordinal):
        yield new.value - old.value, "pp" if old.unit == "%" else old.unit
        if old.unit != "%":
            yield 100 * (new.value - old.value) / old.value, "%"
