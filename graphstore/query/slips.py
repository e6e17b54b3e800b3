"""The ways in which a query for a figure commonly goes wrong, each as a change to the figure."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import date, timedelta
from typing import Any

from secondsource.graphstore.query.expressions import (
    CYCLES,
    DatePart,
    Ref,
    Route,
    kind_of,
    refs,
    resolve,
    steps_from,
)
from secondsource.graphstore.query.periods import Span, span_name, span_of
from secondsource.graphstore.query.restating import FigureWords
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.table_assertion import Condition, Figure

_BARE_COLUMN = re.compile(r"(?<![\w.])(?!\d+\b)\w+(?![\w.]|\s*\()")
_FARTHEST = 3
_RIVALS = {
    "sum": ("average", "count", "max"),
    "average": ("median", "sum"),
    "median": ("average",),
    "max": ("sum", "average", "min"),
    "min": ("average", "max"),
}
_NAMES = {"sum": "total", "max": "highest value", "min": "lowest value", "count": "number of rows"}


@dataclass(frozen=True)
class Slip:
    kind: str
    explanation: str
    """It follows "The claimed figure is"."""
    odds: float
    """How often a wrong figure comes about in just this way."""
    update: dict[str, Any] = field(default_factory=dict)
    old: Condition | None = None
    new: Condition | None = None
    repeated_by: Route = ()
    """A join that repeats rows, which no figure can express."""
    shows: str = ""
    lacks: str = ""
    """What the producer's normalised query would hold, or not hold, had it slipped in this way."""

    def applied(self, figure: Figure) -> Figure:
        where = [condition for condition in figure.where if condition != self.old]
        if self.new and (self.old is None or self.old in figure.where):
            where.append(self.new)
        return figure.model_copy(update={"where": tuple(where), **self.update})


def qualified(figure: Figure) -> Figure:
    """With every column's table spelt out, so that the figure can be moved to another table."""

    def spelt(text: str) -> str:
        return _BARE_COLUMN.sub(rf"{figure.table}.\g<0>", text)

    update: dict[str, Any] = {"of": spelt(figure.of), "per": spelt(figure.per)}
    for slot, conditions in (("where", figure.where), ("without", figure.without)):
        update[slot] = tuple(
            condition.model_copy(update={"of": spelt(condition.of)}) for condition in conditions
        )
    return figure.model_copy(update=update)


class Slips:
    def __init__(self, figure: Figure, schema: Schema) -> None:
        self.figure, self.schema, self.wording = figure, schema, FigureWords(figure, schema)
        self.table = schema.by_name[figure.table]

    def all(self) -> Iterator[Slip]:
        yield from self._aggregates()
        yield from self._denominators()
        yield from self._joins()
        yield from self._parent_totals()
        for condition in self.figure.where:
            yield self._dropped(condition)
            yield from self._periods(condition)
        if self.figure.without:
            yield Slip("dropped_filter", "what comes out if nothing is left out", 0.08, {"without": ()})

    def _title(self, table: str) -> str:
        return self.schema.by_name[table].title

    def _resolved(self, text: str) -> list[Ref]:
        return list(refs(resolve(text, self.schema, self.table.name))) if text else []

    def _aggregates(self) -> Iterator[Slip]:
        figure = self.figure
        slot, function = ("then", figure.then) if figure.then else ("function", figure.function)
        for place, rival in enumerate(_RIVALS.get(function, ()), 1):
            said = f"the {_NAMES.get(rival, rival)}, not the {_NAMES.get(function, function)}"
            shows = f"{'avg' if rival == 'average' else rival}("
            yield Slip("wrong_aggregate", said, 0.08 / place, {slot: rival}, shows=shows)
        of = self.wording.expression(figure.of)
        if figure.function == "distinct":
            said = f"the number of rows of {self.table.title}, not of different {of} values"
            yield Slip("rows_not_distinct", said, 0.4, {"function": "count"}, lacks="distinct(")
        if figure.function in ("count", "distinct") and any(
            r.column.empty for r in self._resolved(figure.of)
        ):
            said = f"the number of all the rows, with those where {of} is empty"
            yield Slip("null_handling", said, 0.2, {"function": "count", "of": ""}, shows="count(*)")
        for join in () if figure.per else self.schema.joins:
            update = {"function": "distinct", "of": f"{join.table}.{join.column}"}
            said = f"the number of different rows of {self._title(join.target)}"
            if join.table == figure.table and figure.function == "distinct":
                yield Slip("rows_not_distinct", f"{said}, not of different {of} values", 0.05, update)
            elif join.table == figure.table and figure.function == "count" and not figure.of:
                yield Slip(
                    "wrong_aggregate", f"{said}, not of {self.table.title}", 0.01, update, shows="distinct("
                )

    def _denominators(self) -> Iterator[Slip]:
        figure = self.figure
        if figure.then == "average" and figure.function == "sum":
            said = f"the average for each row of {self.table.title}, not for each {self.wording.groups()}"
            yield Slip(
                "wrong_denominator", said, 0.2, {"function": "average", "per": "", "then": "", "having": ()}
            )
        if figure.then == "average":
            said = "the average of only those that have something to count"
            yield Slip(
                "inner_join_drop", said, 0.1, {"having": (Condition(of="", op="is_not", values=("0",)),)}
            )
        for join in self.schema.joins if figure.function == "average" and not figure.per else ():
            if join.table == figure.table:
                said = f"the average for each row of {self._title(join.target)}, not of {self.table.title}"
                update = {"function": "sum", "per": f"{join.table}.{join.column}", "then": "average"}
                yield Slip("wrong_denominator", said, 0.03, update)

    def _dropped(self, condition: Condition) -> Slip:
        read, said = self._resolved(condition.of)[0], self.wording.condition(condition)
        if condition.op == "not_empty" and not any(step.to_many for step in read.route):
            said = f"what comes out if rows with no {self.wording.expression(condition.of)} are counted too"
            return Slip("null_handling", said, 0.3, old=condition)
        said = f"what comes out without the condition that {said}"
        return Slip("dropped_filter", said, 0.15, old=condition, lacks=f"(@{read.column.ref},")

    def _periods(self, condition: Condition) -> Iterator[Slip]:
        of = resolve(condition.of, self.schema, self.table.name)
        is_period = isinstance(of, DatePart) and of.name in ("year", "fiscal_year", *CYCLES)
        if len(condition.values) != 1 or not (is_period or kind_of(of) == "date"):
            return
        span, column = span_of(condition.values[0]), next(refs(of)).column
        for place, other in enumerate(_neighbours(span) if span else (), 1):
            text = str(other[0].year) if span_name(other).isdecimal() else f"{other[0]}..{other[1]}"
            new = condition.model_copy(update={"values": (text,)})
            said = f"that for {span_name(other)}, not for {span_name(span or other)}"
            yield Slip("wrong_period", said, 0.1 / place, old=condition, new=new, shows=str(other[0].year))
        for rival in self.schema.by_name[column.table].columns:
            if rival.kind == "date" and rival != column and column.ref in condition.of:
                new = condition.model_copy(update={"of": condition.of.replace(column.ref, rival.ref)})
                said = f"what comes out if the period goes by {rival.header}, not by {column.header}"
                yield Slip("wrong_period", said, 0.03, old=condition, new=new, shows=f"@{rival.ref}")

    def _joins(self) -> Iterator[Slip]:
        figure = self.figure
        used = {step.target for c in figure.where for ref in self._resolved(c.of) for step in ref.route}
        for steps in _chains(self.schema, figure.table):
            last, odds = steps[-1], 0.08 / len(steps)
            ours, theirs, shows = self.table.title, self._title(last.target), f"'{last.target}'"
            if last.target not in used:
                present = Condition(of=f"{last.target}.{last.target_column}", op="not_empty")
                said = f"what is left when a join drops the rows of {ours} that have no {theirs}"
                yield Slip(
                    "inner_join_drop", said, odds * (0.9 if last.to_many else 0.3), new=present, shows=shows
                )
            if figure.function == "distinct" and last.target in used and all(s.to_many for s in steps):
                of = self.wording.expression(figure.of)
                said = f"the number of rows of {theirs}, not of different {of} values"
                update = {"table": last.target, "function": "count"}
                yield Slip("rows_not_distinct", said, 0.3, update, lacks="distinct(")
            if not last.to_many or figure.function not in ("count", "sum", "average", "median"):
                continue
            said = f"what comes out when a join repeats each row of {ours} once for each of its {theirs} rows"
            if not all(step.to_many for step in steps):
                yield Slip("join_fanout", said, odds, repeated_by=steps, shows=shows)
            elif last.target in used and figure.function == "count":
                said = f"the number of rows of {theirs}, not of different {ours}"
                yield Slip("rows_not_distinct", said, 0.3, {"table": last.target}, shows=f"{last.target}")
            else:
                yield Slip("join_fanout", said, 2 * odds, {"table": last.target}, shows=shows)

    def _parent_totals(self) -> Iterator[Slip]:
        for step in steps_from(self.schema, self.table.name) if self.figure.function == "sum" else ():
            parent = self.schema.by_name[step.target]
            keys = {*parent.key, *(join.column for join in self.schema.joins if join.table == parent.name)}
            for column in () if step.to_many else parent.columns:
                if column.kind == "number" and column.name not in keys:
                    said = f"the total of {parent.title} {column.header}, which a join repeats"
                    said += f" once for each {self.table.title} row"
                    yield Slip("join_fanout", said, 0.04, {"of": column.ref}, shows=f"sum(@{column.ref})")


def _chains(schema: Schema, table: str) -> Iterator[Route]:
    """Routes that go to one row for a while and then to many, nearest first."""
    chains: list[Route] = [()]
    for _ in range(_FARTHEST):
        chains = [
            (*chain, step)
            for chain in chains
            for step in steps_from(schema, chain[-1].target if chain else table)
            if step.target not in {table, *(earlier.target for earlier in chain)}
            and (step.to_many or not any(earlier.to_many for earlier in chain))
        ][:40]
        yield from chains


def _neighbours(span: Span) -> list[Span]:
    """Periods of the same length, likeliest first."""
    first, last = span
    if not 3 < first.year <= last.year < 9996:
        return []
    after = last + timedelta(days=1)
    if first.day != 1 or after.day != 1:
        return [(first + shift, last + shift) for shift in (first - after, after - first)]
    months = 12 * (after.year - first.year) + after.month - first.month
    shifts = dict.fromkeys([-12, -months, months, 12, -24, 24])
    shifted = [
        (_later(first, shift), _later(after, shift) - timedelta(days=1))
        for shift in shifts
        if abs(shift) < 30
    ]
    whole_year = (date(first.year, 1, 1), date(first.year, 12, 31))
    return [shifted[0], whole_year, *shifted[1:]] if months < 12 else shifted


def _later(start: date, months: int) -> date:
    year, month = divmod(12 * start.year + start.month - 1 + months, 12)
    return date(year, month + 1, 1)
