"""Answer an assertion on one path, and compare the answer with the claim's own words."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import product

from secondsource.agent.engines.local.derive.facts import Origin, note_on_ambiguity
from secondsource.agent.engines.local.derive.measuring import (
    Measured,
    listed,
    measured,
    pages_by_item,
    stored_values,
)
from secondsource.agent.engines.local.derive.solver import Row, Solver, origins_of
from secondsource.agent.engines.local.derive.values import Stored, claimed_figure, origin_of
from secondsource.graphstore.graph.language.fields import NUMBER_OF
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.schemas.assertion import Assertion, Measure, is_link, is_named
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.names import name_key
from secondsource.tools.text.words import fold, words
from secondsource.tools.values.comparing import RECORD, compare
from secondsource.tools.values.quantities import Quantity

RECORDED = "recorded"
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


def answer(assertion: Assertion, solver: Solver) -> Answer:
    """Raises Unanswerable where the path cannot tell."""
    found: Answer = getattr(_Answerer(assertion, solver), assertion.kind.value)()
    return replace(found, agrees=not found.agrees) if assertion.negated else found


def true_value(claimed: str, stored: Sequence[Stored], solver: Solver) -> TrueValue | None:
    if len({value.text for value in stored}) != 1:
        return None
    value = stored[0]
    if note_on_ambiguity(value.text, solver.reader.today):
        return None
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
            return self._listed_instead() or Answer(False, NOTHING_FOUND, closed=True, absent=True)
        closed = any(link.negated for link in self.assertion.links)
        return Answer(True, RECORDED, (*origins_of(rows[:3]), *self._listings(rows[:3])), closed=closed)

    def _listed_instead(self) -> Answer | None:
        """What a named page gives under the key for which the claim has another value."""
        filters, reader = self.assertion.filters, self.solver.reader
        if len(filters) != 1 or filters[0].op not in ("has", "lacks") or not is_named(filters[0].of):
            return None
        [wanted] = filters
        items = self.solver.values.items(wanted.of, wanted.attribute)
        column = reader.fields.column(reader.names.type_of(wanted.of), wanted.attribute)
        if not (items and column):
            raise Unanswerable(f"The page of {self.title(wanted.of)} gives no {wanted.attribute}.")
        shown = f"{wanted.attribute}: {listed(self.title(item.page) or item.text for item in items)}"
        origins = tuple(origin_of(wanted.of, item) for item in items)
        if wanted.op == "lacks" or column.is_optional:
            return Answer(False, shown, origins, closed=column.several and wanted.op == "has")
        value = TrueValue(kind="name", was=wanted.values[0], texts=(items[0].text,))
        return Answer(False, shown, origins, value=value if len(wanted.values) == 1 else None)

    def _listings(self, rows: Sequence[Row]) -> Iterator[Origin]:
        """Where the rows' pages give the keys that the assertion asks about."""
        for row, wanted in product(rows, self.assertion.filters):
            slug = row.thing(wanted.of) or ""
            items = self.solver.values.items(slug, wanted.attribute) if wanted.op in ("has", "lacks") else []
            asked = [item for item in items if item.names & {*wanted.values, *map(name_key, wanted.values)}]
            yield from (origin_of(slug, item) for item in asked or items)

    def attribute(self) -> Answer:
        measure, rows = self._measure(), self.solver.rows(self.assertion)
        if not rows:
            return self.relation()
        stored = [value for row in rows for value in stored_values(row, measure, self.solver)]
        results = [(self._agrees(value), value) for value in stored]
        if is_link(measure.of) and measure.attribute == "since":
            # A date borrowed from elsewhere on the page, such as `joined`, may not be this role's.
            results = [
                (agrees if agrees or value.key == "since" else None, value) for agrees, value in results
            ]
        matching = [value for agrees, value in results if agrees]
        if not matching and (not results or any(agrees is None for agrees, _ in results)):
            quotes = "\n".join(dict.fromkeys(value.origin.quote for value in stored))
            unclear = note_on_ambiguity(quotes, self.solver.reader.today)
            held = f" {unclear or f'It gives {stored[0].text}.'}" if stored else ""
            raise Unanswerable(f"The brain gives no {measure.attribute or 'date'} that settles this.{held}")
        if not matching and (doubt := self._may_be_the_same(measure, stored)):
            raise Unanswerable(doubt)
        shown = matching or stored
        origins = (*(value.origin for value in shown), *origins_of(rows[:1]))
        result = ", ".join(dict.fromkeys(value.shown for value in shown))
        return Answer(
            bool(matching),
            result,
            origins,
            closed=measure.attribute.startswith(NUMBER_OF),
            value=true_value(self.assertion.answer, shown, self.solver),
        )

    def _may_be_the_same(self, measure: Measure, stored: Sequence[Stored]) -> str:
        """Why a value that differs is no contradiction: a town may lie in the country that is claimed."""
        value, reader, claimed = stored[0], self.solver.reader, self.assertion.answer
        if value.key.startswith(NUMBER_OF) and value.text == "0":
            return f"The page gives no {value.key.removeprefix(NUMBER_OF)}."
        if value.number or self.solver.values.is_date(value) or is_link(measure.of):
            return ""
        ours, theirs = set(words(claimed)), [set(words(each.text)) for each in stored]
        is_rival = reader.catalogue.attributes.holding(reader.catalogue.vocabulary.types, claimed)
        if is_rival and not any(ours <= each or each <= ours for each in theirs):
            return ""
        return f'The brain gives {value.text} as the {value.key}, which "{claimed}" may or may not fit.'

    def count(self) -> Answer:
        return self.aggregate()

    def aggregate(self) -> Answer:
        rows = self.solver.rows(self.assertion)
        total = measured(rows, self._measure(), self.solver)
        self._need_no_gaps()
        agrees, value = self._covers(total.low, total.unit), self._amount(total.low, total.unit)
        return Answer(agrees, total.shown, (*total.origins, *self._listings(rows)), closed=True, value=value)

    def list(self) -> Answer:
        rows = self.solver.rows(self.assertion)
        self._need_no_gaps()
        found = {row.thing(self.assertion.subject) or "" for row in rows}
        agrees = set(map(fold, found)) == set(map(fold, self._claimed_things()))
        shown = listed(map(self.title, found)) or "none"
        return Answer(
            agrees, shown, origins_of(rows), closed=True, absent=not found, value=self._named(found)
        )

    def rank(self) -> Answer:
        assertion, groups = self.assertion, defaultdict(list)
        if self._measure().function == "commonest":
            return self._commonest()
        for row in self.solver.rows(assertion):
            groups[row.thing(assertion.subject) or ""].append(row)
        self._need_no_gaps()
        measure = self._measure()
        if measure.function == "value":
            measure = measure.model_copy(
                update={"function": "max" if assertion.order == "highest" else "min"}
            )
        scores = {thing: measured(rows, measure, self.solver) for thing, rows in groups.items()}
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
            raise Unanswerable(f"The records show a tie between {listed(map(self.title, tied))}.")
        shown = ", ".join(f"{self.title(thing)} ({scores[thing].shown})" for thing in ranked[:5])
        origins = tuple(origin for thing in ranked for origin in scores[thing].origins)
        return Answer(
            claimed[0] in tied,
            shown,
            origins,
            closed=True,
            value=self._named(tied) if len(tied) == 1 else None,
        )

    def _commonest(self) -> Answer:
        listers = pages_by_item(self.solver.rows(self.assertion), self._measure(), self.solver)
        self._need_no_gaps()
        ranked = sorted(listers, key=lambda name: -len(listers[name]))
        tied = [name for name in ranked if len(listers[name]) == len(listers[ranked[0]])]
        agrees = name_key(self.assertion.answer) in map(name_key, tied)
        if not tied or (agrees and len(tied) > 1):
            raise Unanswerable(f"The records show no single commonest {self._measure().attribute}.")
        shown = ", ".join(f"{self.title(name)} ({len(listers[name])})" for name in ranked[:5])
        return Answer(agrees, shown, tuple(listers[ranked[0]]), closed=True)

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

    def _between(self, one: Measured, other: Measured, agrees: bool, value: TrueValue) -> Answer:
        closed = self._measure().function != "value"
        return Answer(
            agrees,
            f"{one.shown} against {other.shown}",
            (*one.origins, *other.origins),
            closed=closed,
            value=value,
        )

    def _sides(self) -> tuple[Measured, Measured]:
        if self.assertion.baseline is None:
            raise Unanswerable("The assertion has no baseline.")
        one, other = (
            measured(self.solver.rows(self.assertion, about=measure.of), measure, self.solver)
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

    def _agrees(self, value: Stored) -> bool | None:
        values = self.solver.values
        held, claimed = values.period(value.text), values.claimed_period(self.assertion.answer)
        if not (values.is_date(value) and held and claimed):
            return values.agrees(value, self.assertion.answer)
        # "Until the end of 2021" is how a bare `until: 2021` is said.
        is_part_of_year = (held.precision, claimed.precision) == ("year", "season")
        if value.key == "until" and is_part_of_year and held.last == claimed.last:
            return True
        return compare(held, claimed, RECORD)

    def _figure(self) -> Quantity:
        named = nouns("counts").get(" ".join(words(self.assertion.answer)))
        figure = claimed_figure(self.assertion.answer if named is None else str(named))
        if figure is None:
            raise Unanswerable(f'"{self.assertion.answer}" is not one figure.')
        return figure

    def _covers(self, value: Decimal, unit: str) -> bool:
        claimed = self._figure()
        mixed = (claimed.unit == "%") != (unit == "%")
        agrees = None if mixed else compare(Quantity(0, 0, value, value, value, unit), claimed, RECORD)
        if agrees is None:
            raise Unanswerable(f'"{self.assertion.answer}" is in another unit than the records.')
        return agrees

    def _claimed_things(self) -> Sequence[str]:
        reader, text = self.solver.reader, self.assertion.answer
        parts = [part.strip() for part in text.split(";")]
        if all(map(reader.names.type_of, parts)):
            return parts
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

    def _need_no_gaps(self) -> None:
        if self.solver.gaps:
            raise Unanswerable(f"Some of the pages concerned give no {self.solver.gaps[0]}.")
