"""Slips between a right result and the page: a wrong scale, or digits out of place."""

from collections.abc import Iterator
from decimal import Decimal
from itertools import combinations

from secondsource.graphstore.query.amounts import amount_text
from secondsource.tools.values.quantities import Quantity

# Each factor, with how often it is the slip and what it usually comes from.
_FACTORS = {
    1000: (0.05, "thousands, millions or another unit"),
    100: (0.03, "cents, percentages or another unit"),
    60: (0.03, "seconds, minutes and hours"),
    12: (0.02, "months and years"),
    10: (0.02, "a misplaced decimal point"),
    24: (0.01, "hours and days"),
    1_000_000: (0.01, "millions or another unit"),
    3600: (0.005, "seconds and hours"),
}


def misquotes(true: Decimal, claimed: Quantity, counts: bool) -> Iterator[tuple[float, str, str]]:
    """The odds, kind and explanation of each misquote that turns the true number into the claimed one."""
    for factor, (odds, source) in _FACTORS.items():
        for size, number in (("large", true * factor), ("small", true / factor)):
            if claimed.covers(number) and not (counts and factor % 100):
                said = f"The claimed figure is {factor:,} times too {size}, as happens with {source}."
                yield odds, "unit_scale", said
    if claimed.approximate or claimed.low is None or claimed.high is None or claimed.low == claimed.high:
        return
    step = claimed.high - claimed.low
    ours, theirs = (str(abs(round(number / step))) for number in (true, claimed.value))
    if len(ours) != len(theirs) or ours == theirs:
        return
    for one, other in combinations(range(len(ours)), 2):
        digits = list(ours)
        digits[one], digits[other] = digits[other], digits[one]
        if "".join(digits) == theirs:
            said = f"The claimed figure is {amount_text(true)} with two digits swapped."
            yield (0.1 if other == one + 1 else 0.02) / (len(ours) - 1), "digit_slip", said
    # A last digit that is off is as likely to come from rounding, or from a row too many.
    if (
        len(ours) > 3
        and ours[-1] == theirs[-1]
        and sum(a != b for a, b in zip(ours, theirs, strict=True)) == 1
    ):
        yield (
            0.03 / (9 * len(ours)),
            "digit_slip",
            f"The claimed figure is {amount_text(true)} with one digit changed.",
        )
