"""Compares a derived number, or its change from a baseline, with what was claimed, across units."""

from dataclasses import dataclass, replace
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Literal

from secondsource.graphstore.query.claimed import Change, Direction
from secondsource.graphstore.query.expressions import Ref
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.query.results import ambiguous, equal, not_covered
from secondsource.graphstore.query.units import in_unit
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.comparing import TABLE, compare_number
from secondsource.tools.values.quantities import Quantity, is_currency

_WIDE = Context(prec=400, rounding=ROUND_HALF_UP)
_UNKNOWN_UNIT = "Put the unit in the column's header, or state the figure as the column keeps it."

_ABOUT_THE_SAME = Decimal("0.05")
_ALL_BUT_THE_SAME = Decimal("0.02")


@dataclass(frozen=True)
class Scale:
    """What a figure is measured in."""

    unit: str = ""
    counts: bool = False
    fraction: bool = False
    """It has no unit and lies between 0 and 1, as a rate would."""


@dataclass(frozen=True)
class Comparison:
    agrees: bool
    shown: str
    """What the tables give, in the claim's own format."""
    number: Decimal | None = None
    """The same, as a number in the claim's unit."""
    direction: Literal["", "up", "down", "same"] = ""
    names: tuple[str, ...] = ()
    """The same, where it is the name of each thing that belongs in the answer, or a date."""


def scale_of(plan: Plan) -> Scale:
    of = plan.per if plan.function == "value" else plan.measure
    fraction = False
    if isinstance(of, Ref) and not plan.unit and plan.function not in ("count", "distinct", "sum"):
        low, high = of.column.low, of.column.high
        within = isinstance(low, Decimal) and isinstance(high, Decimal) and low >= 0 and high <= 1
        fraction = of.column.kind == "boolean" or within
    return Scale(plan.unit, plan.counts, fraction and not plan.counts)


def compare_amount(value: Decimal, scale: Scale, claimed: Quantity) -> Comparison:
    found = _compared(value, scale, claimed)
    if found.agrees and found.number is not None and compare_number(found.number, claimed, TABLE).doubt:
        said = f"The tables give {found.shown}, which is further off than the claim's digits suggest."
        raise ambiguous(said, "Use what the tables give, or round it further.")
    return found


def _compared(value: Decimal, scale: Scale, claimed: Quantity) -> Comparison:
    unit = claimed.unit
    if unit == scale.unit or not unit or (scale.counts and unit == "x"):
        return Comparison(claimed.covers(value), amount_text(value, scale.unit, claimed), value)
    if scale.unit:
        return _converted(value, scale.unit, claimed)
    if unit in ("pp", "bp", "x", "clock") or (scale.counts and (unit == "%" or is_currency(unit))):
        raise Unanswerable("The claim's figure is another kind of amount than the one asked of the tables.")
    if unit == "%":
        return _percent(value, scale.fraction, claimed)
    if not claimed.covers(value) and not is_currency(unit):
        raise ambiguous(f"The tables give {amount_text(value)}, but do not say in what unit.", _UNKNOWN_UNIT)
    return Comparison(claimed.covers(value), amount_text(value, unit, claimed), value)


def amount_text(value: Decimal, unit: str = "", like: Quantity | None = None) -> str:
    """The amount as text, to two places, or more if the claim has more or the value is small."""
    places = max(2, 2 - value.adjusted() if value and abs(value) < 1 else 0)
    if like and like.low is not None and not like.approximate:
        places = max(places, min(6, -(like.value - like.low).adjusted() - 1))
    number = f"{abs(value).quantize(Decimal(1).scaleb(-places), context=_WIDE):,f}"
    whole, _, part = number.partition(".")
    part = part.rstrip("0")
    part = part.ljust(2, "0") if part and is_currency(unit) else part
    number, sign = f"{whole}.{part}" if part else whole, "-" * (value < 0)
    if is_currency(unit):
        symbol = word_lists("secondsource.tools.values", "quantities")["currencies"][unit][0]
        return f"{sign}{symbol}{' ' * symbol.isalpha()}{number}"
    if unit in ("", "%"):
        return f"{sign}{number}{unit}"
    names = word_lists("secondsource.tools.values", "quantities")["en"]["units"].get(unit, [unit])
    plural = {"x": "times", "pp": "percentage points", "byte": "bytes", "cent": "cents"}.get(unit)
    spelt = plural or (names[1] if names[0] == unit and len(names) > 1 and number != "1" else unit)
    return f"{sign}{number} {spelt}"


def _converted(value: Decimal, unit: str, claimed: Quantity) -> Comparison:
    readings = in_unit(claimed, unit)
    if is_currency(unit) and is_currency(claimed.unit):
        return Comparison(False, amount_text(value, unit, claimed))
    if not readings:
        raise Unanswerable(f"The tables give {amount_text(value, unit)}, which is not in the claim's unit.")
    size = in_unit(Quantity(0, 0, Decimal(1), None, None, claimed.unit), unit)[0].value
    agrees = any(reading.covers(value) for reading in readings)
    return Comparison(agrees, amount_text(value / size, claimed.unit, claimed), value / size)


def _percent(value: Decimal, fraction: bool, claimed: Quantity) -> Comparison:
    """A rate with no unit may be kept as 0.25 or as 25."""
    likely, other = (100 * value, value) if fraction else (value, 100 * value)
    doubtful = fraction or abs(value) <= 1
    if (
        doubtful
        and claimed.covers(likely) != claimed.covers(other)
        and not (fraction and claimed.covers(likely))
    ):
        said = f"The tables give {amount_text(value)}, which may be a fraction or a percentage."
        raise ambiguous(said, _UNKNOWN_UNIT)
    return Comparison(claimed.covers(likely), amount_text(likely, "%", claimed), likely)


def direction_of(figure: Decimal, baseline: Decimal) -> Direction:
    return "same" if equal(figure, baseline) else "up" if figure > baseline else "down"


def compare_change(figure: Decimal, baseline: Decimal, scale: Scale, claimed: Change) -> Comparison:
    direction, size = direction_of(figure, baseline), claimed.size
    gap = abs(figure - baseline)
    if size is None:
        return Comparison(
            _same_way(direction, gap, baseline, claimed), _moved(direction, ""), direction=direction
        )
    if size.unit == "x":
        return _multiple(figure, baseline, size, claimed.direction)
    is_rate = scale.unit == "%" or scale.fraction
    points = gap * (100 if scale.fraction else 1)
    if size.unit in ("pp", "bp") or (claimed.in_points and is_rate and not size.unit):
        if not is_rate:
            raise Unanswerable("Percentage points compare two rates, and these figures are not rates.")
        sized = compare_amount(points, Scale("pp"), size)
    elif size.unit == "%":
        sized = compare_amount(100 * _part(gap, abs(baseline)), Scale("%"), size)
        if is_rate and direction == claimed.direction and not sized.agrees and size.covers(points):
            said = (
                f"The rate is {direction} {amount_text(points, 'pp')}, which is {sized.shown} of what it was."
            )
            raise ambiguous(said, 'Say "percentage points" for the difference between two rates.')
    else:
        sized = compare_amount(gap, replace(scale, fraction=False), size)
    agrees = sized.agrees and direction == claimed.direction
    return Comparison(agrees, _moved(direction, sized.shown), sized.number, direction)


def _moved(direction: Direction, size: str) -> str:
    return "the same" if direction == "same" else f"{direction} {size}".strip()


def _same_way(direction: Direction, gap: Decimal, baseline: Decimal, claimed: Change) -> bool:
    if claimed.direction != "same" or direction == "same":
        return direction == claimed.direction
    if claimed.roughly:
        return gap <= _ABOUT_THE_SAME * abs(baseline)
    if gap <= _ALL_BUT_THE_SAME * abs(baseline):
        said = f"The two figures differ by {amount_text(100 * gap / abs(baseline), '%')}."
        raise ambiguous(said, 'Say "about the same", or give the difference.')
    return False


def _multiple(figure: Decimal, baseline: Decimal, size: Quantity, direction: Direction | None) -> Comparison:
    if figure < 0 or baseline < 0:
        raise Unanswerable("A negative figure is no multiple of another.")
    # "Three times fewer" is a third as many.
    inverted = direction == "down" and size.value > 1
    ratio = _part(baseline, figure) if inverted else _part(figure, baseline)
    agrees = size.covers(ratio) and direction in (None, direction_of(figure, baseline))
    return Comparison(
        agrees, f"{amount_text(_part(figure, baseline), 'x')} as much", ratio, direction_of(figure, baseline)
    )


def _part(figure: Decimal, baseline: Decimal) -> Decimal:
    if not baseline:
        raise not_covered("The figure that it is compared with is zero, so there is no proportion.")
    return figure / baseline
