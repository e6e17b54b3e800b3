"""The fold's arithmetic: tests, parts of dates, and aggregates over weighted values."""

from bisect import bisect_right
from datetime import date, datetime
from decimal import Context, Decimal
from itertools import accumulate
from typing import Any

from secondsource.graphstore.query.conditions import Check
from secondsource.graphstore.query.expressions import Part

Tally = list[tuple[Any, int]]
"""Values, each with the number of times that it counts."""
_WIDE = Context(prec=60)
_NINE_PLACES = Decimal("1e-9")


def passes(check: Check, value: Any, computed: bool) -> bool:
    """A computed number is tested to nine places."""
    if value is None or check.op in ("empty", "not_empty"):
        return (value is None) == (check.op == "empty")
    if isinstance(value, datetime):
        value = value.date()
    elif computed and isinstance(value, Decimal):
        value = value.quantize(_NINE_PLACES, context=_WIDE)
    return any(_matches(check.op, value, wanted) for wanted in check.values) != (check.op == "is_not")


def _matches(op: str, value: Any, wanted: Any) -> bool:
    if isinstance(wanted, str):
        return wanted.lower() in value.lower() if op == "contains" else bool(wanted.lower() == value.lower())
    first, last = wanted if isinstance(wanted, tuple) else (wanted, wanted)
    early, late = bool(value < first), bool(value > last)
    ordered = {"under": early, "at_least": not early, "over": late, "at_most": not late}
    return ordered.get(op, not (early or late))


def part_of(part: Part, day: date) -> date | int:
    if part.name == "day":
        return date(day.year, day.month, day.day)
    year, month = divmod(12 * day.year + day.month - 1 + (13 - part.year_starts) % 12, 12)
    return {
        "day_of_month": day.day,
        "weekday": day.isoweekday(),
        "month": 100 * year + month + 1,
        "month_of_year": month + 1,
        "quarter": 10 * year + month // 3 + 1,
        "quarter_of_year": month // 3 + 1,
        "year": year,
    }[part.name.replace("fiscal_", "")]


def finish(function: str, tally: Tally) -> Any:
    """None if there is nothing to sum, average or pick from."""
    filled = [entry for entry in tally if entry[0] is not None]
    if function == "count":
        return sum(times for _, times in filled)
    if function == "distinct":
        return len({value for value, _ in filled})
    if not filled:
        return None
    if function in ("min", "max"):
        return (min if function == "min" else max)(filled)[0]
    if function == "median":
        filled.sort()
        ends = list(accumulate(times for _, times in filled))
        lower, upper = (
            filled[bisect_right(ends, place)][0] for place in ((ends[-1] - 1) // 2, ends[-1] // 2)
        )
        return Decimal(lower + upper) / 2
    total = sum(value * times for value, times in filled)
    return total if function == "sum" else Decimal(total) / sum(times for _, times in filled)
