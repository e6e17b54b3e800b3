"""Whether a figure or a date in the evidence bears out a claimed one."""

from calendar import monthrange
from dataclasses import replace
from datetime import MAXYEAR, date

from secondsource.tools.values.dates import Period, readings
from secondsource.tools.values.quantities import Quantity, is_currency


def compare_numbers(held: Quantity, op: str, claimed: Quantity) -> bool | None:
    if held.unit and claimed.unit and held.unit != claimed.unit:
        converted = claimed.converted(held.unit)
        if converted is None:
            return False if is_currency(held.unit) and is_currency(claimed.unit) else None
        claimed = converted
    elif claimed.unit and not held.unit and not is_currency(claimed.unit):
        return None
    if op in ("is", "is_not"):
        return claimed.covers(held.value)
    below, above = held.value < claimed.value, held.value > claimed.value
    return {"under": below, "at_most": not above, "over": above, "at_least": not below}.get(op)


def compare_dates(held: Period, op: str, claimed: Period) -> bool | None:
    """None where the record is too coarse to tell, or the answer depends on how a date is read."""
    if claimed.ambiguous:
        written_alike = held.ambiguous and (held.first, held.last) == (claimed.first, claimed.last)
        return True if written_alike and op in ("is", "is_not") else None
    answers = {_compare_days(reading, op, claimed) for reading in readings(held)}
    return answers.pop() if len(answers) == 1 else None


def same_figure(held: Quantity | Period, claimed: Quantity | Period) -> bool | None:
    """None where the two cannot be compared. A claimed date without a year may be in any."""
    if isinstance(held, Quantity) and isinstance(claimed, Quantity):
        return compare_numbers(held, "is", claimed)
    if isinstance(held, Quantity) or isinstance(claimed, Quantity):
        return None
    if claimed.year_given and not held.year_given:
        # "In May" or "last year" on a page was counted from the day of writing, which is not known.
        return None
    in_any_year = not (claimed.year_given or claimed.relative)
    return compare_dates(held, "is", in_year(claimed, held.first.year) if in_any_year else claimed)


def in_year(claimed: Period, year: int) -> Period:
    """A date given without a year, moved to that year."""

    def moved(day: date, to_month_end: bool) -> date:
        new_year = min(day.year + year - claimed.first.year, MAXYEAR)
        length = monthrange(new_year, day.month)[1]
        return date(new_year, day.month, length if to_month_end else min(day.day, length))

    ends_a_month = claimed.last.day == monthrange(claimed.last.year, claimed.last.month)[1]
    last = moved(claimed.last, ends_a_month and claimed.precision != "day")
    return replace(claimed, first=moved(claimed.first, to_month_end=False), last=last)


def _compare_days(held: Period, op: str, claimed: Period) -> bool | None:
    before, after = held.last < claimed.first, held.first > claimed.last
    inside = claimed.first <= held.first and held.last <= claimed.last
    if not (before or after or inside):
        return None
    return {"under": before, "at_most": not after, "over": after, "at_least": not before}.get(op, inside)
