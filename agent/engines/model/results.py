"""A claim's results as typed values. Code parses the digits; the model says only what kind they are."""

import re
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from secondsource.agent.engines.model.forms import Qualifier, ResultForm, ResultType
from secondsource.graphstore.query.claimed import amount_in, share_in, wording
from secondsource.tools.text.words import fold, spells
from secondsource.tools.values.cell_dates import read_iso
from secondsource.tools.values.dates import Period, find_dates
from secondsource.tools.values.numerals import find_numerals
from secondsource.tools.values.quantities import Quantity, find_quantities, widened

Span = tuple[int, int]

_UNITS = {"%": "percent", "pp": "percentage points", "x": "a multiple", "clock": "hours since midnight"}


class Misread(Exception):
    """A model's claim does not fit its sentence."""


@dataclass(frozen=True)
class Result:
    type: ResultType
    words: str
    span: Span
    """In its sentence."""
    qualifier: Qualifier
    value: str
    """As the model gave it."""
    amount: Quantity | None = None
    """As stated, before any qualifier widens it."""
    period: Period | None = None
    names: tuple[str, ...] = ()
    direction: str = ""
    taken_as: str = ""
    """The model's value, where code could not read it from the words. It needs the audit's yes."""

    @property
    def form(self) -> ResultForm:
        return ResultForm(words=self.words, type=self.type, qualifier=self.qualifier, value=self.value)

    @property
    def covered(self) -> Quantity:
        """The true values that would make a number right."""
        assert self.amount is not None
        is_plain = self.qualifier in ("exact", "includes") or self.amount.approximate
        return self.amount if is_plain else widened(self.amount, self.qualifier)

    @property
    def mask(self) -> str:
        """What a planner may know of it."""
        parts: list[str] = [self.type]
        if self.amount and self.amount.unit:
            parts.append(_UNITS.get(self.amount.unit, f"in {self.amount.unit}"))
        if self.period:
            parts.append(f"a {self.period.precision}")
        return ", ".join([*parts, *([] if self.type in ("date", "direction") else [self.qualifier])])


def typed(form: ResultForm, start: int, today: date, lang: str) -> Result:
    """`start` is where the form's words stand in their sentence."""
    result = Result(form.type, form.words, (start, start + len(form.words)), form.qualifier, form.value)
    if form.type == "number":
        return _number(result, form.value, lang)
    if form.type == "date":
        return _date(result, form.value, today, lang)
    if form.type == "direction":
        if (direction := form.value.lower()) not in ("up", "down"):
            raise Misread(f"“{form.words}” is given no direction.")
        is_known = fold(form.words) in wording()["directions"][direction]
        return replace(result, direction=direction, taken_as="" if is_known else direction)
    names = [name.strip() for name in form.value.split("|") if name.strip()] if form.type == "list" else []
    is_spelt = all(spells(form.words, name) for name in names)
    rest = form.words
    for name in sorted(names, key=len, reverse=True):
        rest = rest.replace(name, "")
    # A name that the model left off its list would go unchecked.
    is_whole = not names or all(word in ("and", "the", "y") for word in re.findall(r"\w+", rest))
    taken_as = "" if is_spelt and is_whole else f"exactly these names: {' | '.join(names)}"
    return replace(result, names=tuple(names or [form.words]), taken_as=taken_as)


def _number(result: Result, value: str, lang: str) -> Result:
    words, start = result.words, result.span[0]
    numerals, found = list(find_numerals(words, lang)), find_quantities(words, lang)
    if re.search(r"\d", words) and len(found) == 1:
        # The words around the figure stay in view, so that the audit can hold the qualifier against them.
        first, last = (numerals[0].start, numerals[0].end) if len(numerals) == 1 else (0, len(words))
        first -= words[:first].endswith("+")
        if len(bare := find_quantities(words[first:last], lang)) == 1:
            return replace(
                result, words=words[first:last], span=(start + first, start + last), amount=bare[0]
            )
    given = find_quantities(value)
    parsed = [each for each in (share_in(words), amount_in(words), *found[:1] * (len(found) == 1)) if each]
    if len(given) != 1:
        if not found and re.search(r"\d", words):
            # Such as "2G" or "1080p". It is looked for as it is spelt.
            return replace(result, type="name", qualifier="exact", names=(words,))
        if len(found) != 1:
            raise Misread(f"“{words}” is not one figure.")
        return replace(result, amount=found[0], taken_as=str(found[0].value))
    for amount in parsed:
        is_same = amount.unit == given[0].unit and abs(amount.value - given[0].value) < Decimal("0.51")
        if is_same and not amount.approximate:
            return replace(result, amount=amount)
    return replace(result, amount=given[0], taken_as=f"{result.qualifier.replace('_', ' ')} {value}")


def _date(result: Result, value: str, today: date, lang: str) -> Result:
    found, given = find_dates(result.words, today, lang), _iso_period(value)
    if len(found) == 1 and not found[0].ambiguous and (given is None or _is_same(found[0], given)):
        return replace(result, period=found[0])
    if given is None:
        raise Misread(f"“{result.words}” is not one date.")
    return replace(result, period=given, taken_as="" if value == result.words else value)


def _is_same(ours: Period, given: Period) -> bool:
    """Code counts "last year" from today, which the text may not."""
    return not ours.relative or (ours.first, ours.last) == (given.first, given.last)


def _iso_period(value: str) -> Period | None:
    try:
        days = read_iso(value)
    except ValueError:
        return None
    return Period(0, 0, *days) if days else None
