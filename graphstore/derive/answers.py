"""Answer an assertion on one path, and compare the answer with the claim's own words."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from secondsource.graphstore.derive.events import date_of_event
from secondsource.graphstore.derive.facts import Origin
from secondsource.graphstore.derive.solver import Row, Solver, Unanswerable
from secondsource.graphstore.derive.values import (
    Stored,
    claimed_figure,
    compare_dates,
    compare_numbers,
    in_year,
)
from secondsource.graphstore.language.lexicon import nouns
from secondsource.schemas.assertion import Assertion, Measure, is_link, is_named, is_variable
from secondsource.schemas.edit import TrueValue
from secondsource.tools.quantities import Quantity
from secondsource.tools.syntax import Name
from secondsource.tools.words import fold, words

NOTHING_FOUND = "no such record"


@dataclass(frozen=True)
class Answer:
    agrees: bool
    result: str
    origins: tuple[Origin, ...] = ()
    closed: bool = False
    """It rests on nothing being left out of the records."""
    absent: bool = False
    """Nothing was found, as opposed to something else."""
    value: TrueValue | None = None
    """The result as data, if it is one thing that could take the place of the claimed answer."""


@dataclass(frozen=True)
class _Measured:
    """A number, or a run of days as ordinals."""

    low: Decimal
    high: Decimal
    shown: str
    unit: str
    origins: tuple[Origin, ...]


def answer(assertion: Assertion, solver: Solver) -> Answer:
    """Raises Unanswerable where the path cannot tell."""
    found: Answer = getattr(_Answerer(assertion, solver), assertion.kind.value)()
    return replace(found, agrees=not found.agrees) if assertion.negated else found


def true_value(claimed: str, stored: Sequence[Stored], solver: Solver) -> TrueValue | None:
    if len({value.text for value in stored}) != 1:
        return None
    value = stored[0]
    if solver.values.is_date(value):
        return TrueValue(kind="date", was=claimed, texts=(value.text,))
    if value.number is None:
        return TrueValue(kind="role" if value.key == "role" else "name", was=claimed, texts=(value.text,))
    if value.number.approximate:
        return None
    return TrueValue(kind="amount", was=claimed, number=value.number.value, unit=value.number.unit)


class _Answerer:
    """One method for each kind of assertion."""

    def __init__(self, assertion: Assertion, solver: Solver) -> None:
        self.assertion, self.solver = assertion, solver
        self.title = solver.reader.names.title

    def relation(self) -> Answer:
        rows = self.solver.rows(self.assertion)
        if not rows:
            self._need_no_gaps()
            return Answer(False, NOTHING_FOUND, closed=True, absent=True)
        closed = any(link.negated for link in self.assertion.links)
        return Answer(True, "recorded", _origins(rows[:3]), closed=closed)

    def attribute(self) -> Answer:
        measure, rows = self._measure(), self.solver.rows(self.assertion)
        if not rows:
            return self.relation()
        stored = [value for row in rows for value in self._stored(row, measure)]
        results = [(self._agrees(value), value) for value in stored]
        if is_link(measure.of) and measure.attribute == "since":
            # A date borrowed from elsewhere on the page, such as `joined`, may not be this role's.
            results = [
                (agrees if agrees or value.key == "since" else None, value) for agrees, value in results
            ]
        matching = [value for agrees, value in results if agrees]
        if not matching and (not results or any(agrees is None for agrees, _ in results)):
            held = f" It gives {stored[0].text}." if stored else ""
            raise Unanswerable(f"The brain gives no {measure.attribute or 'date'} that settles this.{held}")
        shown = matching or stored
        origins = (*(value.origin for value in shown), *_origins(rows[:1]))
        result = ", ".join(dict.fromkeys(value.shown for value in shown))
        return Answer(
            bool(matching), result, origins, value=true_value(self.assertion.answer, shown, self.solver)
        )

    def count(self) -> Answer:
        return self.aggregate()

    def aggregate(self) -> Answer:
        measure = self._measure()
        measured = self._measured(self.solver.rows(self.assertion), measure)
        self._need_no_gaps()
        agrees, value = self._covers(measured.low, measured.unit), self._amount(measured.low, measured.unit)
        return Answer(agrees, measured.shown, measured.origins, closed=True, value=value)

    def list(self) -> Answer:
        rows = self.solver.rows(self.assertion)
        self._need_no_gaps()
        found = {row.thing(self.assertion.subject) or "" for row in rows}
        agrees = set(map(fold, found)) == set(map(fold, self._claimed_things()))
        shown = self._listed(found) or "none"
        return Answer(agrees, shown, _origins(rows), closed=True, absent=not found, value=self._named(found))

    def rank(self) -> Answer:
        assertion, groups = self.assertion, defaultdict(list)
        for row in self.solver.rows(assertion):
            groups[row.thing(assertion.subject) or ""].append(row)
        self._need_no_gaps()
        measure = self._measure()
        if measure.function == "value":
            measure = measure.model_copy(
                update={"function": "max" if assertion.order == "highest" else "min"}
            )
        scores = {thing: self._measured(rows, measure) for thing, rows in groups.items()}
        ranked = sorted(scores, key=lambda thing: scores[thing].low, reverse=assertion.order == "highest")
        claimed = self._claimed_things()
        if len(claimed) != 1:
            raise Unanswerable("A rank needs one name as its answer.")
        type_of = self.solver.reader.names.type_of
        if ranked and type_of(claimed[0]) and type_of(claimed[0]) not in map(type_of, ranked):
            raise Unanswerable(f"{self.title(claimed[0])} is not the kind of thing that was ranked.")
        if not 0 < assertion.position <= len(ranked):
            return Answer(False, f"only {len(ranked)} on record", closed=True, absent=not ranked)
        place = scores[ranked[assertion.position - 1]]
        tied = [
            thing for thing in ranked if scores[thing].low <= place.high and place.low <= scores[thing].high
        ]
        if len(tied) > 1 and claimed[0] in tied:
            raise Unanswerable(f"The records show a tie between {self._listed(tied)}.")
        shown = ", ".join(f"{self.title(thing)} ({scores[thing].shown})" for thing in ranked[:5])
        origins = tuple(origin for thing in ranked for origin in scores[thing].origins)
        return Answer(
            claimed[0] in tied,
            shown,
            origins,
            closed=True,
            value=self._named(tied) if len(tied) == 1 else None,
        )

    def share(self) -> Answer:
        part, whole = self._sides()
        if not whole.low:
            raise Unanswerable("The brain records nothing to take a share of.")
        named = nouns("shares").get(" ".join(words(self.assertion.answer)).removesuffix(" of"))
        percent = 100 * part.low / whole.low
        agrees = named[0] <= percent <= named[1] if named else self._covers(percent, "%")
        return Answer(
            agrees,
            f"{part.shown} out of {whole.shown}",
            (*part.origins, *whole.origins),
            closed=True,
            value=self._amount(percent, "%"),
        )

    def comparison(self) -> Answer:
        one, other = self._sides()
        direction = "more" if one.low > other.high else "less" if one.high < other.low else "same"
        claimed = {
            name
            for name, said in nouns("directions").items()
            if set(words(self.assertion.answer)) & set(said)
        }
        if len(claimed) != 1 or (direction == "same" and (one.low, one.high) != (other.low, other.high)):
            raise Unanswerable(f"The records ({one.shown}, {other.shown}) do not settle the comparison.")
        if direction == "same" and one.low != one.high:
            raise Unanswerable(f"Both are dated {one.shown}, which does not say which came first.")
        way = {"more": "up", "less": "down"}.get(direction, direction)
        value = TrueValue.model_validate({"kind": "amount", "was": self.assertion.answer, "direction": way})
        return self._between(one, other, claimed == {direction}, value)

    def change(self) -> Answer:
        one, other = self._sides()
        if one.low != one.high or other.low != other.high:
            raise Unanswerable(f"The records ({one.shown}, {other.shown}) are too coarse to subtract.")
        claimed, gap = self._figure(), abs(one.low - other.low)
        if claimed.unit == "%" and other.low:
            percent = 100 * gap / abs(other.low)
            return self._between(one, other, claimed.covers(percent), self._amount(percent, "%"))
        return self._between(one, other, self._covers(gap, one.unit), self._amount(gap, one.unit))

    def _amount(self, number: Decimal, unit: str) -> TrueValue:
        return TrueValue(kind="amount", was=self.assertion.answer, number=number, unit=unit)

    def _named(self, things: Iterable[str]) -> TrueValue | None:
        titles = tuple(sorted(map(self.title, things)))
        was = "; ".join(map(self.title, self._claimed_things()))
        return TrueValue(kind="name", was=was, texts=titles) if titles else None

    def _between(self, one: _Measured, other: _Measured, agrees: bool, value: TrueValue) -> Answer:
        closed = self._measure().function != "value"
        return Answer(
            agrees,
            f"{one.shown} against {other.shown}",
            (*one.origins, *other.origins),
            closed=closed,
            value=value,
        )

    def _sides(self) -> tuple[_Measured, _Measured]:
        if self.assertion.baseline is None:
            raise Unanswerable("The assertion has no baseline.")
        one, other = (
            self._measured(self.solver.rows(self.assertion, about=measure.of), measure)
            for measure in (self._measure(), self.assertion.baseline)
        )
        self._need_no_gaps()
        if one.unit != other.unit:
            raise Unanswerable(f"{one.shown} and {other.shown} are in different units.")
        return one, other

    def _measure(self) -> Measure:
        if self.assertion.measure is None:
            raise Unanswerable("The assertion has no measure.")
        return self.assertion.measure

    def _stored(self, row: Row, measure: Measure) -> Sequence[Stored]:
        if measure.event:
            return date_of_event(row.thing(measure.of) or "", measure.event, self.solver)
        return self.solver.stored(row, measure.of, measure.attribute)

    def _measured(self, rows: Sequence[Row], measure: Measure) -> _Measured:
        things: dict[object, Sequence[Row]] = {}
        for row in rows:
            fact = row.facts.get(measure.of) if is_link(measure.of) else None
            key = (fact.source, fact.target) if fact else row.thing(measure.of)
            things[key] = [*things.get(key, ()), row]
        if measure.function == "count":
            names = self._listed(thing for thing in things if isinstance(thing, str))
            shown = f"{len(things)} ({names})" if names else str(len(things))
            return _Measured(Decimal(len(things)), Decimal(len(things)), shown, "", _origins(rows))
        values = [self._one_value(same, measure) for same in things.values()]
        if not values or len({value.unit for value in values}) > 1:
            raise Unanswerable(f"The brain gives no {measure.attribute} that can be combined here.")
        origins = (*(origin for value in values for origin in value.origins), *_origins(rows))
        if measure.function in ("sum", "average"):
            total = sum(value.low for value in values) / Decimal(
                len(values) if measure.function == "average" else 1
            )
            return _Measured(total, total, f"{total:,f} {values[0].unit}".strip(), values[0].unit, origins)
        if measure.function == "value" and len(values) > 1 and is_variable(measure.of):
            raise Unanswerable(
                "Several pages fit the description, and the claim does not say which it means."
            )
        chosen = (max if measure.function == "max" else min)(values, key=lambda value: value.low)
        return replace(chosen, origins=origins)

    def _one_value(self, rows: Sequence[Row], measure: Measure) -> _Measured:
        found = []
        for value in (value for row in rows for value in self._stored(row, measure)):
            period = self.solver.values.period(value.text) if self.solver.values.is_date(value) else None
            if period:
                days = (Decimal(period.first.toordinal()), Decimal(period.last.toordinal()))
                found.append(_Measured(*days, value.text, "day", (value.origin,)))
            elif value.number:
                number = value.number
                found.append(_Measured(number.value, number.value, value.shown, number.unit, (value.origin,)))
        if not found:
            fact = rows[0].facts.get(measure.of)
            thing = fact.target if fact else rows[0].thing(measure.of) or ""
            raise Unanswerable(
                f"The brain gives no {measure.attribute or measure.event} for {self.title(thing)}."
            )
        return (max if measure.function == "max" else min)(found, key=lambda value: value.low)

    def _agrees(self, value: Stored) -> bool | None:
        values = self.solver.values
        held, claimed = values.period(value.text), values.claimed_period(self.assertion.answer)
        if (
            values.is_date(value)
            and held
            and claimed
            and (held.precision, claimed.precision) == ("year", "season")
        ):
            # "Until the end of 2021" is how a bare `until: 2021` is said.
            return (
                (held.last == claimed.last or None)
                if value.key == "until" and held.last.year == claimed.last.year
                else values.agrees(value, self.assertion.answer)
            )
        if values.is_date(value) and held and claimed and not claimed.year_given:
            return compare_dates(held, "is", in_year(claimed, held.first.year))
        return values.agrees(value, self.assertion.answer)

    def _figure(self) -> Quantity:
        named = nouns("counts").get(" ".join(words(self.assertion.answer)))
        figure = claimed_figure(self.assertion.answer if named is None else str(named))
        if figure is None:
            raise Unanswerable(f'"{self.assertion.answer}" is not one figure.')
        return figure

    def _covers(self, value: Decimal, unit: str) -> bool:
        claimed = self._figure()
        mixed = (claimed.unit == "%") != (unit == "%")
        agrees = None if mixed else compare_numbers(Quantity(0, 0, value, value, value, unit), "is", claimed)
        if agrees is None:
            raise Unanswerable(f'"{self.assertion.answer}" is in another unit than the records.')
        return agrees

    def _claimed_things(self) -> Sequence[str]:
        reader, text = self.solver.reader, self.assertion.answer
        parts = [part.strip() for part in text.split(";")]
        whole = [reader.brain.lookup([part])[part].slugs if reader.brain else () for part in parts]
        if all(len(slugs) == 1 for slugs in whole):
            return [slugs[0] for slugs in whole]
        context = [
            end for link in self.assertion.links for end in (link.source, link.target) if is_named(end)
        ]
        text = "the " + ", ".join(self.title(part) for part in parts)
        names = [mark for mark in reader.names.marks(text, reader.today, context) if isinstance(mark, Name)]
        if not names or any(len(name.slugs) > 1 for name in names):
            raise Unanswerable(f'It is not clear which pages "{self.assertion.answer}" names.')
        return [name.slug or text[name.start : name.end] for name in names]

    def _listed(self, things: Iterable[str]) -> str:
        titles = sorted(map(self.title, things))
        return ", ".join(titles[:20]) + (f" and {len(titles) - 20} more" if len(titles) > 20 else "")

    def _need_no_gaps(self) -> None:
        if self.solver.gaps:
            raise Unanswerable(f"Some of the pages concerned give no {self.solver.gaps[0]}.")


def _origins(rows: Sequence[Row]) -> tuple[Origin, ...]:
    return tuple(dict.fromkeys(fact.origin for row in rows for fact in row.facts.values()))
