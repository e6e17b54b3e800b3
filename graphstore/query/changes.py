"""A figure against its baseline, compared with a claimed change."""

from dataclasses import replace
from decimal import Decimal

from secondsource.graphstore.query.amounts import Comparison, Scale, amount_text, compare_amount
from secondsource.graphstore.query.claimed import Change, Direction
from secondsource.graphstore.query.results import equal
from secondsource.graphstore.query.unsettled import ambiguous, not_covered
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.values.quantities import Quantity

_ABOUT_THE_SAME = Decimal("0.05")
_ALL_BUT_THE_SAME = Decimal("0.02")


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
