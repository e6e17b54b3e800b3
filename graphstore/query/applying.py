"""Whether a question applies the declared metrics that its claim names, as they are defined.

It is judged by what the question adds up and over which rows, and never by the claimed result.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import cache
from itertools import permutations
from math import isclose

from sqlglot import exp

from secondsource.graphstore.query.lifting import Term, figures_of, lifted, terms_in, value_of
from secondsource.graphstore.query.lineage import select_tree
from secondsource.graphstore.query.metrics import read_metrics
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.query.sql import by_query
from secondsource.graphstore.tables.declared_metrics import in_force, named_in
from secondsource.graphstore.tables.profiling.probing import once_per_schema
from secondsource.graphstore.tables.schema import Metric, MetricPart
from secondsource.graphstore.tables.store import Store
from secondsource.schemas.errors import StoreError, Unanswerable
from secondsource.schemas.settings import TableSettings
from secondsource.schemas.table_assertion import Condition, Figure, TableAssertion
from secondsource.tools.text.words import stem, words

_COUNTS = ("count", "distinct")
_TRIAL = (7919, 613, 104729, 389)
"""A formula is known by what it gives for these, however it is arranged."""


@dataclass(frozen=True)
class Application:
    applied: tuple[Metric, ...] = ()
    fault: str = ""
    """Why the question cannot settle the claim."""


class DeclaredMetrics:
    """Those of one store that the user has not defined again. Good for one check."""

    def __init__(self, store: Store, settings: TableSettings) -> None:
        self._store, self._schema, self._settings = store, store.schema, settings
        self._metrics = in_force(store.schema, settings)
        self._count = cache(self._rows_of)

    def obstacle(self, claim: str) -> str:
        """Why no question can settle a claim with this wording, if none can."""
        named = filter(self._is_binding, self._named(claim))
        return next(filter(None, map(self._obstacle_of, named)), "")

    def formulas(self, claim: str) -> list[Metric]:
        """Those that it names which are arithmetic on several figures."""
        return [each for each in self._named(claim) if each.sql and each.figure is None]

    def application(self, claim: str, heading: str, asked: str | Sequence[TableAssertion]) -> Application:
        """`asked` is a query, or typed assertions. A query that fails raises StoreError."""
        named = self._named(claim)
        required = [each for each in named if self._is_binding(each)]
        named += [] if required else self._named(heading)
        if not named:
            return Application()
        terms: list[Term] = list(terms_in(asked, self._schema)) if isinstance(asked, str) else []
        typed = () if isinstance(asked, str) else asked
        terms += [figure for each in typed for figure in (each.figure, each.baseline) if figure]
        figures = {figure for each in terms for figure in figures_of(each)}
        applied, used = [], self._of_the_users(figures, f"{heading} {claim}")
        for metric in (each for each in named if not each.obstacle):
            if found := {
                figure for each in terms if self._gives(each, metric) for figure in figures_of(each)
            }:
                applied.append(metric)
                used |= found
        # A table's name, or a heading, stands for a metric only where its measure is asked for.
        others = [each for each in figures - used if not self._is_of_rows_left_out(each, named, claim)]
        for metric in named:
            rivals = [each for each in others if self._has_the_measure_of(each, metric)]
            is_unknown = not figures and self._may_be_measured(metric, str(asked))
            if metric.obstacle and metric.measured is None:
                is_unknown |= any(e.function in _COUNTS or not self._is_a_noun(metric) for e in others)
            if not (metric in applied or metric in required or rivals or is_unknown):
                continue
            if fault := self._obstacle_of(metric):
                return Application(fault=fault)
            if metric.is_a_measure and metric not in applied and not rivals:
                continue
            if metric not in applied or rivals:
                return Application(
                    fault=f"The question does not apply {metric.origin}, which is: {metric.sql}"
                )
            if column := self._other_date(metric, f"{heading} {claim}", str(asked)):
                dates = " and ".join(sorted({each.dated_by for each in metric.parts}))
                return Application(
                    fault=f"The question goes by {column}, but {metric.origin} goes by {dates}."
                )
        return Application(tuple(applied))

    def _named(self, text: str) -> list[Metric]:
        return named_in(text, self._metrics, self._settings)

    def _of_the_users(self, figures: set[Figure], claim: str) -> set[Figure]:
        """Those that apply one of the user's own metrics which the claim has the words of."""
        said, own = set(map(stem, words(claim))), read_metrics(self._settings.metrics, self._schema)
        meant = [figure for name, figure in own.items() if said.issuperset(map(stem, words(name)))]
        return {each for each in figures if any(self._applies(each, defined) for defined in meant)}

    def _is_binding(self, metric: Metric) -> bool:
        """Whether a claim that has its name must be about it."""
        return not self._is_a_noun(metric) and bool(metric.obstacle or not metric.is_a_measure)

    def _is_a_noun(self, metric: Metric) -> bool:
        """Whether it is called as a table's rows are, so that any sentence about them may have the word."""
        tables = {stem(word) for name in self._schema.by_name for word in words(name)[-1:]}
        counts = metric.measured is None or metric.measured.function in _COUNTS
        return counts and any(" ".join(map(stem, words(name))) in tables for name in metric.names)

    def _obstacle_of(self, metric: Metric) -> str:
        known = _inexact(self._store)
        if metric not in known:
            known[metric] = metric.obstacle or self._why_inexact(metric)
        return known[metric] and f"The checker cannot apply {metric.origin} exactly: {known[metric]}."

    def _why_inexact(self, metric: Metric) -> str:
        """A figure ignores case, casts and rows that point at nothing. Its definition must give the same."""
        queries = [sql for each in metric.parts for sql in (each.sql, _counting(each))]
        for sql, rows in zip(queries, self._store.untrusted_results(queries), strict=True):
            if isinstance(rows, StoreError):
                raise rows
            assertion = lifted(sql, 0, self._schema)
            assert assertion and assertion.figure
            ours, theirs = by_query(plan_of(assertion.figure, self._schema), self._store).value, rows[0][0]
            if not _are_equal(ours, theirs):
                return "on this data, its result depends on a cast, on case or on rows that point at nothing"
        return ""

    def _gives(self, term: Term, metric: Metric) -> bool:
        if isinstance(term, Figure):
            return metric.figure is not None and self._applies(term, metric.figure)
        figures = list(dict.fromkeys(figures_of(term)))
        formula = next(terms_in(metric.sql, self._schema), None)
        if formula is None or isinstance(formula, Figure):
            return False
        parts = list(dict.fromkeys(figures_of(formula)))
        values = [Fraction(each) for each in _TRIAL]
        for order in permutations(figures) if len(figures) == len(parts) else ():
            try:
                wanted = value_of(formula, dict(zip(parts, values, strict=False)))
                given = value_of(term, dict(zip(order, values, strict=False)))
            except ZeroDivisionError:
                continue
            if given in (wanted, 100 * wanted) and self._fit(order, parts):
                return True
        return False

    def _fit(self, figures: Sequence[Figure], parts: Sequence[Figure]) -> bool:
        """Whether each applies its part, and a condition that only one part has narrows no other."""
        own = {test for each in parts for test in each.where}
        shared = set.intersection(*(set(each.where) for each in figures))
        return all(
            self._applies(figure, part) and (set(figure.where) & own) <= {*part.where, *shared}
            for figure, part in zip(figures, parts, strict=True)
        )

    def _applies(self, figure: Figure, defined: Figure) -> bool:
        """Whether it has the same measure, and reads no row that the definition leaves out."""
        figure, defined = self._plain(figure), self._plain(defined)
        if _measure(figure) != _measure(defined):
            return False
        lacking = tuple(each for each in defined.where if each not in figure.where)
        return not lacking or self._count(figure, ()) == self._count(figure, lacking)

    def _has_the_measure_of(self, figure: Figure, metric: Metric) -> bool:
        defined = filter(None, [metric.measured, *(each.figure for each in metric.parts)])
        return _measure(self._plain(figure)) in (_measure(self._plain(each)) for each in defined)

    def _may_be_measured(self, metric: Metric, sql: str) -> bool:
        """For a query in which no figure can be made out."""
        measured, query = metric.measured, select_tree(sql)
        if query is None or not query.find(exp.AggFunc):
            return False
        return measured is None or any(
            each.name.lower() == measured.table for each in query.find_all(exp.Table)
        )

    def _is_of_rows_left_out(self, figure: Figure, named: Sequence[Metric], claim: str) -> bool:
        """ "Cancelled orders" counts the very rows that a metric of orders may leave out."""
        said = set(map(stem, words(claim)))
        asked_for = {
            (test.of, value.lower())
            for test in figure.where
            for value in test.values
            if test.op == "is" and said.issuperset(map(stem, words(value)))
        }
        return any(
            (of == test.of) and (value in map(str.lower, test.values)) == (test.op == "is_not")
            for metric in named
            if metric.figure and self._is_a_noun(metric)
            for test in metric.figure.where
            if test.op in ("is", "is_not")
            for of, value in asked_for
        )

    def _other_date(self, metric: Metric, claim: str, asked: str) -> str:
        """A date of its rows that the question uses, though neither the definition nor the claim does."""
        used, defined = (set(re.findall(r"\w+", each.lower())) for each in (asked, metric.sql))
        dates = [self._schema.columns[each.dated_by] for each in metric.parts if each.dated_by]
        # The words that both dates have, such as "at", do not say which is meant.
        said = set(map(stem, words(claim))) - {stem(word) for each in dates for word in words(each.name)}
        for column in (column for each in dates for column in self._schema.by_name[each.table].columns):
            is_another = column.kind == "date" and column not in dates and column.name in used - defined
            if is_another and not any(stem(word) in said for word in words(column.name) if len(word) > 2):
                return column.ref
        return ""

    def _plain(self, figure: Figure) -> Figure:
        """Its measure and rows alone. A count of a column, or of a key's values, is one of rows."""
        function, of, where = figure.function, figure.of, figure.where
        key = [f"{figure.table}.{each}" for each in self._schema.by_name[figure.table].key]
        if of and (function == "count" or (function == "distinct" and key == [of])):
            function, of, where = "count", "", (*where, Condition(of=of, op="not_empty"))
        return Figure(function=function, table=figure.table, of=of, where=where, without=figure.without)

    def _rows_of(self, figure: Figure, added: tuple[Condition, ...]) -> object:
        rows = figure.model_copy(update={"function": "count", "of": "", "where": (*figure.where, *added)})
        try:
            return by_query(plan_of(rows, self._schema), self._store).value
        except Unanswerable:
            return object()


@once_per_schema
def _inexact(store: Store) -> dict[Metric, str]:
    """Why each metric that has been tried on this data cannot be applied, or nothing."""
    return {}


def _measure(figure: Figure) -> tuple[object, ...]:
    """However its products and sums are ordered."""
    is_commutative = re.fullmatch(r"[\w.]+( [*+] )[\w.]+(?:\1[\w.]+)*", figure.of)
    pieces: Iterator[str] = (re.sub(r"^(\d+)\.0+$", r"\1", each) for each in figure.of.split())
    return figure.function, figure.table, *(sorted(pieces) if is_commutative else pieces)


def _counting(part: MetricPart) -> str:
    query = select_tree(part.sql)
    assert isinstance(query, exp.Select)
    return query.select("COUNT(*)", append=False).sql("duckdb")


def _are_equal(ours: object, theirs: object) -> bool:
    try:
        return isclose(float(str(ours or 0)), float(str(theirs or 0)), rel_tol=1e-9)
    except ValueError:
        return str(ours)[:10] == str(theirs)[:10]
