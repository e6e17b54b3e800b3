"""Finds the slip that yields a refuted answer. It runs after the verdict, and never changes one.

Candidates are tried likeliest first. One is offered only if its odds are not swamped by the chance that it
hits the claimed figure by accident, which grows with the figure's vagueness.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from functools import partial

from secondsource.graphstore.query.claimed import amount_in, change_in, share_in
from secondsource.graphstore.query.expressions import Ref, kind_of, resolve
from secondsource.graphstore.query.judging import Judge, Side
from secondsource.graphstore.query.misquotes import misquotes
from secondsource.graphstore.query.names import text_of
from secondsource.graphstore.query.restating import FigureWords, ordinal
from secondsource.graphstore.query.results import Result, Scalar
from secondsource.graphstore.query.sides import Sides
from secondsource.graphstore.query.slips import Slip, Slips, qualified
from secondsource.graphstore.query.sql import by_query
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Store, run_untrusted
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.table_assertion import Ask, Condition, Figure, TableAssertion
from secondsource.schemas.verdict import Diagnosis
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import Quantity

_LEAST_ODDS = 0.08
"""Of a slip against a coincidence."""
_CHANCE_OF_A_DATE = 0.01
_MOST_TRIES, _FEWEST_TRIES, _ROWS_TO_READ = 80, 6, 20_000_000
_SUPPORTED, _CONTRADICTED = 10, 0.1


@dataclass(frozen=True)
class _Candidate:
    odds: float
    find: Callable[[], Diagnosis | None]
    in_query: bool = True
    """The slip is in the query, and not in copying its result."""


def diagnose(
    assertion: TableAssertion, produced: Sequence[str | None], sides: Sides, today: date
) -> Diagnosis | None:
    if assertion.figure is None or assertion.negated:
        return None
    try:
        assertion = sides.as_meant(assertion)
        judge = Judge(assertion, sides.by_query(assertion), sides.store, today)
        if judge.comparison().agrees:
            return None
        named = _unknown_filter(judge, sides.store) or _misnamed(judge, sides.store)
        return named or _Search(judge, sides, [sql for sql in produced if sql]).best()
    except (Unanswerable, StoreError):
        return None


def _traces(sql: str, schema: Schema) -> list[str]:
    """What a producer's query computes, as text in which the marks of a slip can be looked for."""
    from secondsource.graphstore.query.equivalence import normalised

    query = normalised(sql, schema)
    return [str(shape) for shape in query.every] if query else []


class _Search:
    def __init__(self, judge: Judge, sides: Sides, produced: Sequence[str]) -> None:
        self.judge, self.sides, self.produced = judge, sides, produced
        self.assertion, self.store, self.schema = judge.assertion, sides.store, sides.store.schema
        assert self.assertion.figure is not None
        self.figure, baseline = qualified(self.assertion.figure), self.assertion.baseline
        self.baseline = qualified(baseline) if baseline and len(judge.sides) > 1 else None
        self.traces = " ".join(trace for sql in produced for trace in _traces(sql, self.schema))
        self.claimed = self._claimed()

    def best(self) -> Diagnosis | None:
        if flipped := self._flipped():
            return flipped
        chance = self._chance()
        if chance is None:
            return None
        in_query, in_copying = self._weights()
        candidates = [*self._misquotes(), *self._arithmetic(), *self._other_rows(), *self._slips()]
        weighed = [
            replace(one, odds=one.odds * (in_query if one.in_query else in_copying)) for one in candidates
        ]
        likely = sorted(
            (one for one in weighed if one.odds >= _LEAST_ODDS * chance), key=lambda one: -one.odds
        )
        rows = max(table.rows for table in self.schema.tables)
        tries = max(_FEWEST_TRIES, min(_MOST_TRIES, _ROWS_TO_READ // (rows + 1)))
        for candidate in likely:
            tries -= candidate.in_query
            with suppress(Unanswerable):
                if (tries >= 0 or not candidate.in_query) and (found := candidate.find()):
                    return found
        return None

    def _claimed(self) -> Quantity | None:
        answer, ask = self.assertion.answer, self.assertion.ask
        if ask is Ask.CHANGE:
            return change_in(answer).size
        return share_in(answer) if ask is Ask.SHARE else amount_in(answer) if ask is Ask.VALUE else None

    def _chance(self) -> float | None:
        """The chance that an unrelated figure of about the right size would pass for the claimed one."""
        if self.assertion.ask is Ask.VALUE and self.judge.plan and self.judge.plan.kind == "date":
            return _CHANCE_OF_A_DATE
        claimed = self.claimed
        if claimed is None or claimed.low is None or claimed.high is None or not claimed.value:
            return None
        return float((claimed.high - claimed.low) / abs(claimed.value))

    def _weights(self) -> tuple[float, float]:
        """The weights of a slip in the query and of one in copying, by the producer's own result."""
        for sql in self.produced[:2] if self.traces and self.claimed else ():
            with suppress(StoreError):
                cells = [cell for row in run_untrusted(self.store, sql)[:50] for cell in row]
                numbers = [abs(Decimal(str(cell))) for cell in cells if type(cell) in (int, float, Decimal)]
                numbers = [number for number in numbers if number.is_finite()]
                true = self.judge.comparison().number
                if self.claimed and any(self.claimed.covers(number) for number in numbers):
                    return 3, 0.3
                if true and any(abs(number - abs(true)) <= abs(true) / 1000 for number in numbers):
                    return _CONTRADICTED, _SUPPORTED
        return 1, 1

    def _evidence(self, shows: str, lacks: str = "") -> float:
        if not self.traces or not (shows or lacks):
            return 1
        is_marked = shows.lower() in self.traces and not (lacks and lacks in self.traces)
        return _SUPPORTED if is_marked else _CONTRADICTED

    def _yields(self, sides: Sequence[Side]) -> bool:
        with suppress(Unanswerable):
            return Judge(self.assertion, sides, self.store, self.judge.today).comparison().agrees
        return False

    def _with_values(self, *values: Scalar | None) -> list[Side]:
        return [Side(side.plan, Result(value)) for side, value in zip(self.judge.sides, values, strict=True)]

    def _flipped(self) -> Diagnosis | None:
        if self.baseline is None:
            return None
        figure, baseline = self.judge.numbers()
        is_share = self.assertion.ask is Ask.SHARE
        if is_share and figure <= baseline:
            return None
        is_multiple = is_share or (self.claimed is not None and self.claimed.unit == "x")
        if self.claimed is None or is_multiple:
            mirrored = self.judge.sides[::-1]
        else:
            mirrored = self._with_values(2 * baseline - figure, baseline)
        if figure == baseline or not self._yields(mirrored):
            return None
        way = "higher, not lower" if figure > baseline else "lower, not higher"
        return Diagnosis(
            kind="flipped_direction", explanation=f"The direction is reversed: the figure is {way}."
        )

    def _misquotes(self) -> Iterator[_Candidate]:
        true = self.judge.comparison().number
        counts = self.judge.scale.counts and self.assertion.ask is Ask.VALUE
        for odds, kind, said in misquotes(true, self.claimed, counts) if true and self.claimed else ():
            yield _Candidate(odds, partial(Diagnosis, kind=kind, explanation=said), in_query=False)

    def _arithmetic(self) -> Iterator[_Candidate]:
        if self.baseline and self.claimed and self.claimed.unit == "%":
            figure, baseline = self.judge.numbers()
            if self.assertion.ask is Ask.CHANGE:
                said = "the difference as a percentage of the new figure, not of the one that it started from"
                odds, sides = 0.3, self._with_values(2 * figure - baseline, figure)
            else:
                said = "the part as a percentage of the rest, not of the whole"
                odds, sides = 0.08, self._with_values(figure, baseline - figure)
            yield _Candidate(odds, partial(self._offer, "wrong_denominator", said, sides))
        elif self.figure.function == "average" and not self.figure.per and not self.baseline:
            yield _Candidate(0.15, self._empty_as_zero)

    def _offer(self, kind: str, said: str, sides: Sequence[Side]) -> Diagnosis | None:
        if not self._yields(sides):
            return None
        return Diagnosis(kind=kind, explanation=f"The claimed figure is {said}.")

    def _result(self, figure: Figure) -> Result:
        return self.sides.by_query(TableAssertion(ask=Ask.VALUE, figure=figure))[0].result

    def _empty_as_zero(self) -> Diagnosis | None:
        where = tuple(c for c in self.figure.where if (c.of, c.op) != (self.figure.of, "not_empty"))
        total = self._result(self.figure.model_copy(update={"function": "sum"})).value
        rows = self._result(
            self.figure.model_copy(update={"function": "count", "of": "", "where": where})
        ).value
        if not isinstance(total, Decimal) or not isinstance(rows, Decimal) or not rows:
            return None
        of = FigureWords(self.figure, self.schema).expression(self.figure.of)
        said = f"the average with each empty {of} taken as zero"
        return self._offer("null_handling", said, self._with_values(total / rows))

    def _slips(self) -> Iterator[_Candidate]:
        figure, baseline = self.figure, self.baseline
        for slip in Slips(figure, self.schema).all():
            shared = baseline is not None and (slip.old is not None or baseline.table == figure.table)
            yield self._slip(
                slip, slip.applied(figure), slip.applied(baseline) if baseline and shared else baseline
            )
        if baseline is None:
            return
        is_share = self.assertion.ask is Ask.SHARE
        for slip in Slips(baseline, self.schema).all():
            if is_share and slip.kind not in ("inner_join_drop", "join_fanout"):
                said = f"a share of another whole: {slip.explanation}"
                slip = Slip("wrong_denominator", said, 1.5 * slip.odds, slip.update, slip.old, slip.new)
            if is_share or slip.kind == "wrong_period":
                yield self._slip(slip, figure, slip.applied(baseline))
        if is_share:
            yield from self._other_wholes(baseline)

    def _other_wholes(self, baseline: Figure) -> Iterator[_Candidate]:
        """The part's own conditions, less one that the whole has too; or everything."""
        wholes = [tuple(c for c in self.figure.where if c != shared) for shared in baseline.where]
        for where in dict.fromkeys([*wholes, ()]):
            whole = self.figure.model_copy(update={"where": where})
            slip = Slip("wrong_denominator", f"a share of {FigureWords(whole, self.schema).whole()}", 0.1)
            yield self._slip(slip, self.figure, whole)

    def _slip(self, slip: Slip, figure: Figure, baseline: Figure | None) -> _Candidate:
        def find() -> Diagnosis | None:
            varied = self.assertion.model_copy(update={"figure": figure, "baseline": baseline})
            if slip.repeated_by:
                sides = [
                    Side(plan, by_query(plan, self.store, slip.repeated_by))
                    for plan in self.sides.plans(varied)
                ]
            else:
                sides = self.sides.by_query(varied)
            return self._offer(slip.kind, slip.explanation, sides)

        # A join that repeats rows can be too large to run.
        costly = (
            slip.repeated_by and max(self.schema.by_name[s.target].rows for s in slip.repeated_by) > 100_000
        )
        return _Candidate(0 if costly else slip.odds * self._evidence(slip.shows, slip.lacks), find)

    def _other_rows(self) -> Iterator[_Candidate]:
        for condition in () if self.figure.per else self.figure.where:
            of = resolve(condition.of, self.schema, self.figure.table)
            if condition.op == "is" and isinstance(of, Ref) and of.column.kind != "date":
                asked = f",{condition.values[0].lower()})"
                swapped = f"(@{of.column.table}." in self.traces and asked not in self.traces
                odds = 0.2 / max(2, of.column.distinct - 1) * (_SUPPORTED**2 if swapped else 1)
                if asked in self.traces:
                    odds *= _CONTRADICTED
                # What both sides are about is the subject, and less often mistaken than the part.
                if self.assertion.ask is Ask.SHARE and self.baseline and condition in self.baseline.where:
                    odds /= 3
                yield _Candidate(odds, partial(self._other_row, condition))

    def _other_row(self, condition: Condition) -> Diagnosis | None:
        """One query for each side gives the figure for every other value of the condition."""
        by_value: list[dict[str, Scalar | None]] = []
        for figure in filter(None, (self.figure, self.baseline)):
            function = "max" if figure.function == "value" else figure.function
            update = {
                "where": tuple(c for c in figure.where if c != condition),
                "per": condition.of,
                "function": function,
            }
            groups = (
                self._result(figure.model_copy(update=update)).groups if condition in figure.where else ()
            )
            by_value.append({text_of(group.name): group.figure for group in groups})
        # A value that the producer's query names is the likeliest.
        for name in sorted(by_value[0], key=lambda name: f",{name.lower()})" not in self.traces):
            sides = [
                Side(side.plan, Result(values.get(name))) if values else side
                for side, values in zip(self.judge.sides, by_value, strict=True)
            ]
            if found := self._offer("wrong_entity", f"that for {name}, not for {condition.values[0]}", sides):
                return found
        return None


def _unknown_filter(judge: Judge, store: Store) -> Diagnosis | None:
    """Nothing was found, because the claim is about something that the tables do not have."""
    figure = judge.assertion.figure
    if figure is None or judge.result.value or judge.result.groups:
        return None
    names = [
        name
        for condition in figure.where
        if condition.op == "is" and kind_of(resolve(condition.of, store.schema, figure.table)) == "text"
        for name in condition.values
    ]
    if invented := next((name for name in names if not _is_stored(name, store)), None):
        return _invented(invented)
    if judge.assertion.ask is Ask.EXISTS and len(names) == 2:
        said = f"The tables have both {names[0]} and {names[1]}, but not together."
        return Diagnosis(kind="wrong_entity", explanation=said)
    return None


def _misnamed(judge: Judge, store: Store) -> Diagnosis | None:
    assertion, names, groups = judge.assertion, judge.names, judge.result.groups
    named = bool(groups) and isinstance(groups[0].name, str)
    is_rank = assertion.ask is Ask.RANK
    if not is_rank and not (assertion.ask is Ask.VALUE and named and judge.comparison().number is None):
        return None
    claimed = names.listed(assertion.answer)
    for name in claimed:
        meant = names.meant(name)
        if not meant and named and not _is_stored(name, store):
            return _invented(name)
        if not meant and is_rank and judge.result.cut_off:
            return Diagnosis(kind="wrong_rank", explanation=f"{name} is not among the first {len(groups)}.")
        if not meant:
            said = f"The tables have {name}, but in other rows."
            return Diagnosis(kind="wrong_entity", explanation=said) if named else None
        if is_rank and not 0 <= (place := judge.place_of(meant[0])) - assertion.position < len(claimed):
            said = f"{judge.ranked(meant[:1])} is {ordinal(place)} {assertion.order}."
            return Diagnosis(kind="wrong_rank", explanation=said)
    return None


def _is_stored(name: str, store: Store) -> bool:
    phrase = " ".join(words(name))
    return any(store.cells({phrase, phrase.removeprefix("the ")}).values())


def _invented(name: str) -> Diagnosis:
    return Diagnosis(kind="invented_entity", explanation=f'No cell of the tables spells "{name}".')
