"""Whether a figure or a date in the evidence bears out a claimed one: True, False, or None for "cannot tell".

These hold for all evidence:

- A claimed figure is right if it covers the true value. `quantities` says what each wording covers.
- Units convert within a dimension. Two currencies differ, and other unlike units cannot be compared.
- Evidence that gives the claim's own number as a bound agrees only if it bounds the same side.
- A claimed date is right if the evidence's days lie within it, and wrong if they lie outside it. Evidence
  that is coarser than the claim cannot tell, and nor can evidence whose two readings give two answers.
- A claimed date with no year may be in any. Evidence with no year cannot bear out a year, and its
  "last month" cannot bear out a date, since the day of writing is not known.

Whatever depends on the kind of evidence is a field of `Policy`.
"""

from calendar import monthrange
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from datetime import MAXYEAR, MINYEAR, date, timedelta
from decimal import Decimal
from typing import Literal, NamedTuple

from secondsource.tools.values.dates import Figure, Period, readings
from secondsource.tools.values.quantities import Quantity, is_currency

_HALF = Decimal("0.5")
_HALVES_MATTER_BELOW = 10
_ROUNDED_WITHIN = Decimal("0.005")
_ABOUT_A_PRECISE_FIGURE = Decimal("0.025")
_YEAR = timedelta(364)
_FOLD = {3: "threefold", 10: "tenfold"}
_ROUNDED = "The figure is rounded, and the text does not say so."


@dataclass(frozen=True)
class Policy:
    bare_number: Literal["money", "any", "equal"] = "money"
    """What a held number with no unit may be: a count or money; anything, even a year; or what it equals."""
    loosest_bound: Literal[3, 10] | None = None
    """A true bound that is off by this factor or more misleads: "over 400" is no way to put 40,000."""
    precise_about: bool = False
    """Three digits promise more than "about" takes back: 171 is about 180, but hardly about 179."""
    rounding: bool = False
    """A whole number covers what rounds to it, and an amount may be rounded to its zeros within 0.5%."""
    range_by_its_ends: bool = False
    """A claimed range must share its ends: "March to October" holds "May to October", but says more."""
    first_reading: bool = False
    """A claimed 01/02/2024, winter or fiscal year is taken in its usual sense."""


RECORD = Policy()
"""A value that is stored under a key, or counted from such values."""
EDGE = Policy(bare_number="any")
"""A value in an edge list, where the type of the edge implies its unit."""
TABLE = Policy(precise_about=True)
"""The result of a query that code planned."""
MODEL = Policy(loosest_bound=10, precise_about=True, rounding=True)
"""A value that a model asked for or cited. The model also read the bound, and may have averaged a count."""
PROSE = Policy(bare_number="equal", loosest_bound=3, range_by_its_ends=True, first_reading=True)
"""A figure that stands near the claim's words in a text, and so may be that of something else."""


class Agreement(NamedTuple):
    holds: bool | None
    doubt: str = ""
    """Why it cannot be told, as a sentence."""


def compare(held: Figure, claimed: Figure, policy: Policy) -> bool | None:
    """Whether a figure or a date of the evidence bears out the claim's."""
    if isinstance(held, Quantity) and isinstance(claimed, Quantity):
        return _compare_quantities(held, claimed, policy)
    if isinstance(held, Period) and isinstance(claimed, Period):
        return _compare_dates(held, claimed, policy)
    return _compare_year_with_number(held, claimed) if policy.bare_number == "any" else None


def compare_number(value: Decimal, claimed: Quantity, policy: Policy) -> Agreement:
    """Whether a number that is already in the claim's unit bears it out."""
    if policy.rounding and (rounded := with_rounding(claimed)) != claimed:
        if value in (rounded.low, rounded.high) and abs(value) < _HALVES_MATTER_BELOW:
            # 4.5 stars are neither 4 nor 5.
            return Agreement(None, _ROUNDED)
        claimed = rounded
    if claimed.covers(value):
        doubt = _why_too_loose(value, claimed, policy)
        return Agreement(None, doubt) if doubt else Agreement(True)
    if policy.rounding and not claimed.approximate and _rounds_to_zeros(value, claimed.value):
        is_a_count = not claimed.unit and value == value.to_integral_value()
        if is_a_count or abs(value / claimed.value - 1) > _ROUNDED_WITHIN:
            return Agreement(None, _ROUNDED)
        return Agreement(True)
    return Agreement(False)


def satisfies(held: Figure, op: str, limit: Figure) -> bool | None:
    """Whether a stored value meets a filter: is, under, at_most, over or at_least.

    A filter's date with no year is the latest such date, not any.
    """
    if isinstance(held, Period) and isinstance(limit, Period):
        if limit.ambiguous:
            return True if op == "is" and _are_written_alike(held, limit) else None
        return _unanimous(_days_satisfy(reading, op, limit) for reading in readings(held))
    if isinstance(held, Period) or isinstance(limit, Period):
        return None
    if op == "is":
        return _compare_quantities(held, limit, RECORD)
    converted = _in_unit_of(held, limit, RECORD)
    if converted is None:
        return False if _are_currencies(held, limit) else None
    return _is_in_order(op, below=held.value < converted.value, above=held.value > converted.value)


def with_rounding(claimed: Quantity) -> Quantity:
    """A whole number widened to all that rounds to it. Zero and a time of day stay as they are."""
    if claimed.low != claimed.high or not claimed.value or claimed.unit == "clock":
        return claimed
    return replace(claimed, low=claimed.value - _HALF, high=claimed.value + _HALF)


def lies_within(first: date, last: date, claimed: Period) -> bool | None:
    """Whether a run of days lies inside a claimed period. None if it lies partly inside."""
    if claimed.year_given or claimed.relative:
        return _lies_between(first, last, claimed.first, claimed.last)
    return _lies_within_any_year(first, last, claimed)


def lies_within_but_for_year(held: Period, claimed: Period) -> bool:
    """Whether a date would lie inside a claimed part of a year, if it were of that year."""
    is_part_of_a_year = claimed.last - claimed.first < _YEAR
    return is_part_of_a_year and _lies_within_any_year(held.first, held.last, claimed) is True


def _compare_quantities(held: Quantity, claimed: Quantity, policy: Policy) -> bool | None:
    converted = _in_unit_of(held, claimed, policy)
    if converted is None:
        return False if _are_currencies(held, claimed) else None
    if held.value != converted.value or not held.approximate:
        return compare_number(held.value, converted, policy).holds
    sides = _side(held) * _side(converted)
    # "About 40" leaves "over 40" open.
    return None if converted.strict and not sides else sides >= 0


def _in_unit_of(held: Quantity, claimed: Quantity, policy: Policy) -> Quantity | None:
    """The claim in the evidence's unit. None if the two may measure different things."""
    if held.ordinal and claimed.unit:
        return None
    if held.unit and claimed.unit:
        return claimed.converted(held.unit)
    if policy.bare_number == "equal":
        is_alike = (held.unit, held.ordinal) == (claimed.unit, claimed.ordinal)
        return claimed if is_alike or held.value == claimed.value else None
    is_comparable = policy.bare_number == "any" or not claimed.unit or is_currency(claimed.unit)
    return claimed if is_comparable else None


def _are_currencies(held: Quantity, claimed: Quantity) -> bool:
    return is_currency(held.unit) and is_currency(claimed.unit)


def _side(quantity: Quantity) -> int:
    """1 if it covers only values from its own upwards, -1 if only downwards, and else 0."""
    return (quantity.low == quantity.value) - (quantity.high == quantity.value)


def _why_too_loose(value: Decimal, claimed: Quantity, policy: Policy) -> str:
    """Why a figure that covers the true value still misleads. Empty if it does not."""
    stated, size = abs(claimed.value), abs(value)
    if claimed.low is None or claimed.high is None:
        factor = policy.loosest_bound
        if factor and stated and max(stated, size) >= factor * min(stated, size):
            return f"The bound is off {_FOLD[factor]} or more."
        return ""
    is_about = claimed.approximate and claimed.low < claimed.value < claimed.high
    is_precise = 3 <= len(claimed.value.normalize().as_tuple().digits) < 12
    is_far = abs(value - claimed.value) > _ABOUT_A_PRECISE_FIGURE * stated
    if policy.precise_about and is_about and is_precise and is_far:
        return "That is further off than the claim's digits suggest."
    return ""


def _rounds_to_zeros(value: Decimal, stated: Decimal) -> bool:
    """Whether a value rounds to a stated figure's trailing zeros, as 43,538 does to 43,500."""
    _, digits, exponent = stated.normalize().as_tuple()
    is_round = abs(stated) >= 1000 and len(digits) >= 2 and int(exponent) > 0
    return is_round and abs(value - stated) <= _HALF.scaleb(int(exponent))


def _compare_year_with_number(held: Figure, claimed: Figure) -> bool | None:
    """Four digits may have been read as a year on one side, and as a number on the other."""
    if isinstance(held, Quantity) and isinstance(claimed, Period) and claimed.precision == "year":
        return held.value == claimed.first.year
    if isinstance(held, Period) and isinstance(claimed, Quantity) and claimed.value == held.first.year:
        return None if claimed.unit or claimed.approximate else True
    return None


def _compare_dates(held: Period, claimed: Period, policy: Policy) -> bool | None:
    if held.relative and not claimed.relative:
        return None
    if _are_written_alike(held, claimed):
        return True
    if claimed.ambiguous and not policy.first_reading:
        return None
    usual, *others = (
        _unanimous(_compare_readings(each, reading, policy) for each in readings(held))
        for reading in readings(claimed)
    )
    # A date is not refuted while its other reading may be right.
    return usual or _unanimous([usual, *others])


def _compare_readings(held: Period, claimed: Period, policy: Policy) -> bool | None:
    if claimed.year_given and not (held.year_given or held.relative):
        return False if _lies_within_any_year(held.first, held.last, claimed) is False else None
    is_within = lies_within(held.first, held.last, claimed)
    if is_within and policy.range_by_its_ends and _has_other_ends(held, claimed):
        return None
    return is_within


def _are_written_alike(held: Period, claimed: Period) -> bool:
    """Whether both are the same ambiguous date, and so agree however it is read."""
    return held.ambiguous and claimed.ambiguous and (held.first, held.last) == (claimed.first, claimed.last)


def _has_other_ends(held: Period, claimed: Period) -> bool:
    """Whether a claimed range reaches beyond the date that it holds, at the precision of its ends."""
    if claimed.precision != "range" or claimed.relative:
        return False
    by_month = claimed.first.day == 1 and _ends_a_month(claimed.last)
    by_year = by_month and (claimed.first.month, claimed.last.month) == (1, 12)
    parts = slice(0 if claimed.year_given else 1, 1 if by_year else 2 if by_month else 3)
    ends = ((claimed.first, held.first), (claimed.last, held.last))
    moved = [one.timetuple()[parts] != other.timetuple()[parts] for one, other in ends]
    # A single date can bear out only one end.
    return any(moved) if held.precision == "range" else all(moved)


def _days_satisfy(held: Period, op: str, limit: Period) -> bool | None:
    is_within = _lies_between(held.first, held.last, limit.first, limit.last)
    if is_within is None or op == "is":
        return is_within
    return _is_in_order(op, below=held.last < limit.first, above=held.first > limit.last)


def _is_in_order(op: str, *, below: bool, above: bool) -> bool | None:
    return {"under": below, "at_most": not above, "over": above, "at_least": not below}.get(op)


def _lies_between(first: date, last: date, opens: date, closes: date) -> bool | None:
    if opens <= first and last <= closes:
        return True
    return False if last < opens or first > closes else None


def _lies_within_any_year(first: date, last: date, claimed: Period) -> bool | None:
    # "November to February" may have begun in the year before.
    years = range(max(first.year - 1, MINYEAR), min(first.year + 1, last.year) + 1)
    answers = {_lies_between(first, last, *days) for days in _in_years(claimed, years)}
    return True if True in answers else None if None in answers else False


def _in_years(period: Period, years: Iterable[int]) -> Iterator[tuple[date, date]]:
    """A period's first and last day, had it begun in each of these years. 29 February skips most."""
    first, last = period.first, period.last
    is_a_day = period.precision == "day"
    for year in years:
        opens = _day_or_month_end(year, first.month, first.day)
        last_day = 31 if _ends_a_month(last) and not is_a_day else last.day
        if opens.day == first.day or not is_a_day:
            yield opens, _day_or_month_end(min(year + last.year - first.year, MAXYEAR), last.month, last_day)


def _day_or_month_end(year: int, month: int, day: int) -> date:
    return date(year, month, min(day, monthrange(year, month)[1]))


def _ends_a_month(day: date) -> bool:
    return day.day == monthrange(day.year, day.month)[1]


def _unanimous(answers: Iterable[bool | None]) -> bool | None:
    distinct = set(answers)
    return distinct.pop() if len(distinct) == 1 else None
