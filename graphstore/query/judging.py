"""An assertion's results against the claim's own words for the answer."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal

from secondsource.graphstore.query.amounts import (
    Comparison,
    Scale,
    amount_text,
    compare_amount,
    compare_change,
    scale_of,
)
from secondsource.graphstore.query.claimed import amount_in, change_in, share_in
from secondsource.graphstore.query.expressions import DatePart
from secondsource.graphstore.query.names import GroupNames, is_on, text_of
from secondsource.graphstore.query.plan import Plan
from secondsource.graphstore.query.results import Group, Result, Scalar, ambiguous, equal, not_covered
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.tools.values.quantities import Quantity

_SHOWN = 5
_NOTHING = "No row of the tables fits this."
_WHICH_ROW = "Say which one is meant."


@dataclass(frozen=True)
class Side:
    """A figure with its result. Written queries have no plan."""

    plan: Plan | None
    result: Result


class Judge:
    """Compares results with a claim's answer. Raises Unanswerable where they do not decide it."""

    def __init__(self, assertion: TableAssertion, sides: Sequence[Side], store: Store, today: date) -> None:
        self.assertion, self.sides, self.today = assertion, sides, today
        self.plan, self.result = sides[0].plan, sides[0].result
        self.names = GroupNames(self.result.groups, self.plan, store, today)
        self.scale = scale_of(self.plan) if self.plan else Scale(assertion.unit)

    def comparison(self) -> Comparison:
        compare = {
            Ask.EXISTS: self._exists,
            Ask.VALUE: self._value,
            Ask.SHARE: self._share,
            Ask.CHANGE: self._change,
            Ask.RANK: self._rank,
        }[self.assertion.ask]
        found = compare()
        return replace(found, agrees=not found.agrees) if self.assertion.negated else found

    def place_of(self, group: Group) -> int:
        """Its place in a ranking where equals share the best of their places."""
        groups = self.result.groups
        return next(place for place, other in enumerate(groups, 1) if equal(other.figure, group.figure))

    def ranked(self, groups: Sequence[Group]) -> str:
        return _joined([f"{self.names.called(group)} ({self.shown(group.figure)})" for group in groups])

    def shown(self, value: Scalar | None) -> str:
        if isinstance(value, Decimal):
            return amount_text(value, self.scale.unit)
        return "nothing" if value is None else text_of(value)

    def summary(self) -> str:
        """The figure's result, whatever was claimed."""
        groups = self.result.groups
        if not groups:
            return self.shown(self.result.value)
        return self.ranked(groups) if groups[0].figure is not None else self._called(groups)

    def _called(self, groups: Sequence[Group]) -> str:
        return _joined(sorted(map(self.names.called, groups)))

    def _exists(self) -> Comparison:
        listed = self.plan.lists if self.plan else bool(self.result.groups)
        found = Decimal(len(self.result.groups)) if listed else self.result.value
        if isinstance(found, bool):
            return Comparison(found, text_of(found))
        if not isinstance(found, Decimal) or (self.plan and not listed and not self.plan.counts):
            raise Unanswerable("Only a count can show that something exists.")
        if listed and self.plan and self.plan.things and self.plan.things.everyone and not self.plan.having:
            found = Decimal(sum(bool(group.figure) for group in self.result.groups))
        return Comparison(found > 0, f"{amount_text(found)}{' or more' * self.result.cut_off}", found)

    def _value(self) -> Comparison:
        answer, groups, plan = self.assertion.answer, self.result.groups, self.plan
        if self.result.value is not None:
            return self._one(self.result.value)
        if not groups:
            raise not_covered(_NOTHING)
        by_name = plan is not None and (plan.things is not None or isinstance(plan.per, DatePart))
        lists_figures = plan is not None and plan.function != "value" and not plan.having
        if plan and lists_figures and (amount_in(answer) or plan.kind == "date"):
            return self._any_of([group.figure for group in groups if group.figure is not None])
        if isinstance(groups[0].name, Decimal) and not by_name and amount_in(answer):
            return self._any_of([group.name for group in groups])
        return self._all_of(self.names.listed(answer))

    def _one(self, value: Scalar) -> Comparison:
        answer = self.assertion.answer
        if isinstance(value, date):
            return Comparison(is_on(value, answer, self.today), text_of(value), names=(value.isoformat(),))
        if isinstance(value, Decimal):
            claimed = share_in(answer) if self.scale.unit == "%" or self.scale.fraction else None
            return compare_amount(value, self.scale, _one_figure(claimed or amount_in(answer), answer))
        names = replace(self.names, groups=[Group(value, value)])
        return Comparison(bool(names.meant(answer)), text_of(value), names=(text_of(value),))

    def _any_of(self, values: Sequence[Scalar]) -> Comparison:
        """One figure is claimed, and the rows hold several."""
        found = [self._one(value) for value in dict.fromkeys(values)]
        shown = _joined([comparison.shown for comparison in found])
        if self.result.cut_off or len({comparison.agrees for comparison in found}) > 1:
            raise ambiguous(f"Several rows fit, and they differ: {shown}.", _WHICH_ROW)
        return found[0] if len(found) == 1 else Comparison(found[0].agrees, shown)

    def _all_of(self, claimed: Sequence[str]) -> Comparison:
        groups, shown = self.result.groups, self._called(self.result.groups)
        meant = [self.names.meant(name) for name in claimed]
        named = {group for found in meant for group in found}
        whole = all(meant) and named == set(groups)
        if self.result.cut_off or (len(claimed) == 1 and named and not whole):
            raise ambiguous(f"Several rows fit, and they differ: {shown}.", _WHICH_ROW)
        return Comparison(whole, shown, names=tuple(sorted(map(self.names.called, groups))))

    def numbers(self) -> tuple[Decimal, Decimal]:
        if len(self.sides) != 2:
            raise Unanswerable("The assertion has no baseline.")
        figure, baseline = map(_lone_value, self.sides)
        units = {side.plan.unit for side in self.sides if side.plan} - {""}
        if isinstance(figure, date) and isinstance(baseline, date):
            return Decimal(figure.toordinal()), Decimal(baseline.toordinal())
        if not isinstance(figure, Decimal) or not isinstance(baseline, Decimal) or len(units) > 1:
            raise Unanswerable("The figure and its baseline are not amounts of one kind.")
        return figure, baseline

    def _share(self) -> Comparison:
        claimed = _one_figure(share_in(self.assertion.answer), self.assertion.answer)
        if self.plan is None:
            return self._one(_lone_value(self.sides[0]))
        part, whole = self.numbers()
        if not whole:
            raise not_covered("The whole is zero, so there is no share of it.")
        found = compare_amount(100 * part / whole, Scale("%"), claimed)
        return replace(found, shown=f"{found.shown} ({self.shown(part)} of {self.shown(whole)})")

    def _change(self) -> Comparison:
        claimed = change_in(self.assertion.answer)
        if self.plan is None:
            return self._written_change()
        figure, baseline = self.numbers()
        dated = self.plan.kind == "date"
        if dated and claimed.size and claimed.size.unit in ("%", "x"):
            raise Unanswerable("Dates differ by a length of time, not by a proportion.")
        if dated and claimed.direction == "same":
            found = Comparison(figure == baseline, "the same" if figure == baseline else "not the same")
        else:
            found = compare_change(figure, baseline, Scale("day") if dated else self.scale, claimed)
        both = " against ".join(self.shown(_lone_value(side)) for side in self.sides)
        return replace(found, shown=f"{both}: {found.shown}")

    def _written_change(self) -> Comparison:
        """Written queries give the signed change itself."""
        claimed, change = change_in(self.assertion.answer), _lone_value(self.sides[0])
        if not isinstance(change, Decimal):
            raise Unanswerable("The queries do not give the size of a change.")
        if self.scale.unit == "x":
            return compare_change(change, Decimal(1), Scale(), claimed)
        size = claimed.size
        if self.scale.unit == "%" and (size is None or size.unit in ("%", "x")):
            return compare_change(100 + change, Decimal(100), Scale(), claimed)
        if self.scale.unit == "%" or (size and size.unit in ("%", "x")):
            raise Unanswerable("The queries and the claim give the change in different terms.")
        return compare_change(
            change, Decimal(0), Scale("%") if self.scale.unit == "pp" else self.scale, claimed
        )

    def _rank(self) -> Comparison:
        assertion, groups = self.assertion, self.result.groups
        if self.plan is None:
            return self._value()
        if not self.plan.lists or self.plan.function == "value" or assertion.position < 1:
            raise Unanswerable("A rank needs groups with a figure each, and a place among them.")
        if not groups or (len(groups) > 1 and not any(group.figure for group in groups)):
            raise not_covered(_NOTHING)
        claimed = self.names.listed(assertion.answer)
        start, end = assertion.position - 1, assertion.position - 1 + len(claimed)
        if self.result.cut_off and (end >= len(groups) or equal(groups[end - 1].figure, groups[-1].figure)):
            raise ambiguous("Too many stand at or above that place to list.", "State the figure instead.")
        placed, meant = groups[start:end], [self.names.meant(name) for name in claimed]
        if assertion.negated and not all(meant):
            raise not_covered(f"{assertion.answer} is not among those ranked.")
        if len(placed) < len(claimed):
            return Comparison(False, f"only {len(groups)} in all: {self.ranked(groups)}")
        level = [group for group in groups if any(equal(group.figure, other.figure) for other in placed)]
        chosen = {next((group for group in found if group in level), None) for found in meant}
        ordered = [group for group in level if group in chosen]
        fits = len(ordered) == len(placed) and all(
            equal(a.figure, b.figure) for a, b in zip(ordered, placed, strict=True)
        )
        joint = assertion.allows_ties and self.place_of(placed[0]) == assertion.position
        if fits and len(level) > len(placed) and not joint:
            raise ambiguous(f"The tables show a tie: {self.ranked(level)}.", "Say that the place is shared.")
        names = tuple(map(self.names.called, placed)) if len(level) == len(placed) else ()
        return Comparison(fits, self.ranked(level), names=names)


def _lone_value(side: Side) -> Scalar:
    groups = side.result.groups
    if len(groups) > 1:
        raise ambiguous("Several rows fit, and they differ.", _WHICH_ROW)
    if groups:
        return groups[0].key if groups[0].figure is None else groups[0].figure
    if side.result.value is None:
        raise not_covered(_NOTHING)
    return side.result.value


def _one_figure(claimed: Quantity | None, answer: str) -> Quantity:
    if claimed is None:
        raise Unanswerable(f'"{answer}" does not read as one figure of the kind that was asked for.')
    return claimed


def _joined(texts: Sequence[str]) -> str:
    if len(texts) > _SHOWN:
        return f"{', '.join(texts[:_SHOWN])} and others"
    return " and ".join(filter(None, [", ".join(texts[:-1]), *texts[-1:]]))
