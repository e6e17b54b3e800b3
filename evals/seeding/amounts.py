"""Figures and dates as a report would write them, and wrong ones that no rounding explains."""

from datetime import date, timedelta
from decimal import ROUND_HALF_UP, Decimal
from random import Random

from secondsource.evals.seeding.english import listed, plural
from secondsource.tools.values.quantities import find_quantities

_FACTORS = ("0.55", "0.65", "0.75", "0.82", "1.18", "1.25", "1.4", "1.6")
_SCALES = ((Decimal(10**9), " billion"), (Decimal(10**6), " million"))
_LEAST_GAP = Decimal("0.03")


def written(value: Decimal, unit: str = "", *, exact: bool = False) -> str:
    """Money in the millions is rounded to three figures, unless it is to be exact."""
    sign, size = "-" * (value < 0), abs(value)
    digits = _digits(size, unit, exact)
    if unit in listed("currencies"):
        return f"{sign}{listed('currencies')[unit]}{digits}"
    if unit in ("", "%"):
        return f"{sign}{digits}{unit}"
    return f"{sign}{digits} {plural(unit) if unit in listed('counted_units') and size != 1 else unit}"


def differs(wrong: Decimal, true: Decimal, unit: str = "") -> bool:
    """Whether the wrong figure, as written, is beyond any rounding of the true one."""
    readings = (find_quantities(written(wrong, unit, exact=exact)) for exact in (False, True))
    covered = any(reading.covers(true) for found in readings for reading in found[:1])
    return abs(wrong - true) > abs(true) * _LEAST_GAP and not covered


def changed(value: Decimal, rng: Random, most: Decimal | None = None) -> Decimal:
    """Another figure, as round as this one and at least two of its last places away."""
    place = Decimal(1).scaleb(int(value.normalize().as_tuple().exponent))
    if abs(value) < 10 * place and place > 1:
        place /= 10
    wrong = _rounded(value * Decimal(rng.choice(_FACTORS)) / place, 0) * place
    if abs(wrong - value) < 2 * place:
        wrong = value + rng.choice((2, 3)) * place
    return value * Decimal("0.7") // place * place if most is not None and wrong > most else wrong


def other_unit(unit: str) -> str:
    return str(listed("unit_swaps").get(unit, ""))


def day(when: date) -> str:
    return f"{when.day} {month(when)}"


def month(when: date) -> str:
    return f"{listed('months')[when.month - 1]} {when.year}"


def earlier(when: date, rng: Random) -> date:
    """A day in another month. It is never later, so it cannot lie in the future."""
    return when - timedelta(rng.randint(45, 300))


def counted(number: int) -> str:
    small = listed("small_numbers")
    return str(small[number]) if 0 <= number < 10 else f"{number:,}"


def _digits(size: Decimal, unit: str, exact: bool) -> str:
    is_money = len(unit) == 3 and unit.isupper()
    if is_money and (scaled := next((each for each in _SCALES if size >= each[0]), None)):
        scale, word = scaled
        short = _rounded(size / scale, 2 if size < 10 * scale else 1)
        if not exact or short * scale == size:
            return f"{short.normalize():,f}{word}"
    if size == int(size) or (is_money and size >= 1000 and not exact):
        return f"{_rounded(size, 0):,}"
    is_fine = is_money or size < 10 or size == _rounded(size, 2)
    places = 2 if is_fine and unit != "%" else 1
    if exact:
        places = max(places, -int(size.normalize().as_tuple().exponent))
    return f"{_rounded(size, places):,}"


def _rounded(value: Decimal, places: int) -> Decimal:
    """Adding a zero pads it to that many places. Unlike `quantize`, this takes a figure of any size."""
    return value.scaleb(places).to_integral_value(ROUND_HALF_UP).scaleb(-places) + Decimal(0).scaleb(-places)
