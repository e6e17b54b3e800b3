"""What a derivation found, whether two found the same, and why a result may settle nothing."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Context, Decimal
from typing import Any

from secondsource.graphstore.query.plan import MOST_GROUPS
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.verdict import Reason

Scalar = Decimal | date | str | bool
# Binary floating point is noise beyond these digits.
_FLOAT = Context(prec=14)
_TOLERANCE = Decimal("1e-11")


@dataclass(frozen=True)
class Group:
    key: Scalar
    name: Scalar
    figure: Scalar | None = None


@dataclass(frozen=True)
class Result:
    value: Scalar | None = None
    groups: tuple[Group, ...] = ()
    """Best first."""
    queries: tuple[str, ...] = ()

    @property
    def cut_off(self) -> bool:
        return len(self.groups) >= MOST_GROUPS


def scalar(value: Any) -> Scalar | None:
    if isinstance(value, datetime):
        return value.date()
    if value is None or isinstance(value, bool | str | date):
        return value
    if not isinstance(value, int | float | Decimal):
        return str(value)
    number = _FLOAT.create_decimal(repr(value)) if isinstance(value, float) else Decimal(value)
    if not number.is_finite():
        raise Unanswerable("The tables give a result that is not a finite number.")
    return number


def groups_of(rows: Iterable[tuple[Any, Any, Any]], folds_case: bool) -> tuple[Group, ...]:
    """Groups, from the key, name and figure of each."""
    groups = []
    for key, name, figure in rows:
        told_by = scalar(key.lower() if folds_case else key)
        called = scalar(key if name in (None, "") else name)
        if told_by is not None and called is not None:
            groups.append(Group(told_by, called, scalar(figure)))
    return tuple(groups)


def equal(one: Scalar | None, other: Scalar | None) -> bool:
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return abs(one - other) <= _TOLERANCE * max(abs(one), abs(other))
    return one == other


def agree(one: Result, other: Result) -> bool:
    if not _close(one.value, other.value) or len(one.groups) != len(other.groups):
        return False
    if one.cut_off:
        # Among equals, either side may have kept different groups.
        theirs = {group.key: group.figure for group in other.groups}
        last = other.groups[-1].figure
        return all(_close(group.figure, theirs.get(group.key, last)) for group in one.groups)
    ours, others = (sorted(side.groups, key=lambda group: group.key) for side in (one, other))
    return all(equal(a.key, b.key) and _close(a.figure, b.figure) for a, b in zip(ours, others, strict=True))


def _close(one: Scalar | None, other: Scalar | None) -> bool:
    """Whether they agree but for the drift of floating-point sums, which is worst where they cancel."""
    if isinstance(one, Decimal) and isinstance(other, Decimal):
        return abs(one - other) <= Decimal("1e-9") * max(abs(one), abs(other), Decimal(1))
    return one == other


class Unsettled(Unanswerable):
    """The assertion fits the store, but its result does not decide the claim."""

    def __init__(self, reason: Reason, message: str, cure: str) -> None:
        super().__init__(message)
        self.reason, self.cure = reason, cure


def not_covered(message: str) -> Unsettled:
    return Unsettled(Reason.NOT_COVERED, message, "Supply tables that cover it, or remove the claim.")


def ambiguous(message: str, cure: str) -> Unsettled:
    return Unsettled(Reason.AMBIGUOUS, message, cure)
