"""Lifts an output of a written query into the assertion that asks the same, where there is one.

An assertion ignores case, rounding and casts, and keeps a row whose join column points at nothing. So it
stands for the query only once the two are seen to give the same value.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from sqlglot import exp

from secondsource.graphstore.query.lifted_rows import (
    OPERATORS,
    LiftedRows,
    NotLiftable,
    digits,
    inner_select,
    lifted_conditions,
    underlying,
)
from secondsource.graphstore.query.lineage import (
    ANY,
    ODD_TREE,
    Lineage,
    QueryColumn,
    aggregates,
    conjuncts,
    filters,
    select_tree,
    sources,
)
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, Function, TableAssertion

_Formula = Callable[[Fraction, Fraction], Fraction]
_OPERATIONS: dict[str, _Formula] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.truediv,
}
_FORMULAS: list[tuple[Ask, str, _Formula]] = [
    (Ask.SHARE, "", lambda figure, baseline: 100 * figure / baseline),
    (Ask.CHANGE, "%", lambda figure, baseline: 100 * (figure - baseline) / baseline),
    (Ask.CHANGE, "", operator.sub),
]
# A formula is known by what it gives for these, however it is arranged.
_TRIALS = [(Fraction(a), Fraction(b)) for a, b in ((7919, 613), (389, 10007), (104729, 2741))]

_FUNCTIONS: dict[type, Function] = {
    exp.Count: "count",
    exp.Sum: "sum",
    exp.Avg: "average",
    exp.Median: "median",
    exp.Min: "min",
    exp.Max: "max",
}


@dataclass(frozen=True)
class _Operation:
    sign: str
    left: "Term"
    right: "Term"


Term = Figure | TableAssertion | Fraction | _Operation


def lifted(sql: str, column: int, schema: Schema) -> TableAssertion | None:
    """The assertion, without an answer, for the query's output at that place, counted from 0.

    A change has the unit "%" if the query gives a percentage, and none if it gives a difference.
    """
    query, lineage = select_tree(sql), Lineage(schema)
    if query is None:
        return None
    try:
        outputs = lineage.fields(query)
        if column < 0 or any(field.name == ANY and not field.expressions for field in outputs):
            return None
        assertion = _assertion(_Terms(lineage, schema).of_field(outputs[column]))
        for figure in filter(None, (assertion.figure, assertion.baseline)):
            plan_of(figure, schema)
    except (NotLiftable, Unanswerable, *ODD_TREE):
        return None
    return assertion


def terms_in(sql: str, schema: Schema) -> Iterator[Term]:
    """Each aggregate anywhere in a query, and each piece of arithmetic on aggregates, the outermost first.

    They tell what is added up, and over which rows at most: conditions that no figure can have are left out.
    """
    if (query := select_tree(sql)) is None:
        return
    query = query.copy()
    for join in query.find_all(exp.Join):
        # A plain look-up, under which a condition on the other table drops the same rows either way.
        is_plain = join.args.get("using") or len(list(conjuncts(join.args.get("on")))) == 1
        if join.side == "LEFT" and is_plain:
            join.set("side", None)
            join.set("kind", None)
    terms = _LooseTerms(Lineage(schema), schema)
    for node in query.find_all(exp.AggFunc, exp.Filter, *OPERATORS):
        if not isinstance(node.parent, exp.Filter):
            with suppress(NotLiftable, Unanswerable, *ODD_TREE):
                yield terms.of(node)


def _assertion(term: Term) -> TableAssertion:
    if isinstance(term, TableAssertion):
        return term
    if isinstance(term, Figure):
        return TableAssertion(ask=Ask.VALUE, figure=term)
    figures = list(dict.fromkeys(figures_of(term)))
    for figure, baseline in permutations(figures) if len(figures) == 2 else ():
        for ask, unit, formula in _FORMULAS:
            if all(value_of(term, {figure: a, baseline: b}) == formula(a, b) for a, b in _TRIALS):
                if ask is Ask.SHARE and not _is_part(figure, baseline):
                    raise NotLiftable
                return TableAssertion(ask=ask, figure=figure, baseline=baseline, unit=unit)
    raise NotLiftable


def _is_part(part: Figure, whole: Figure) -> bool:
    adds_up = part.function in ("count", "distinct", "sum") and bool(part.where)
    return adds_up and (part.function, part.of) == (whole.function, whole.of)


def figures_of(term: Term) -> Iterator[Figure]:
    if isinstance(term, Figure):
        yield term
    elif isinstance(term, _Operation):
        yield from figures_of(term.left)
        yield from figures_of(term.right)


def value_of(term: Term, values: Mapping[Figure, Fraction]) -> Fraction:
    if isinstance(term, _Operation):
        return _OPERATIONS[term.sign](value_of(term.left, values), value_of(term.right, values))
    if isinstance(term, TableAssertion):
        raise NotLiftable
    return values[term] if isinstance(term, Figure) else term


def _is_one_row(select: exp.Select | None) -> bool:
    if select is None or any(map(select.args.get, ("group", "having", "qualify", "offset", "sample"))):
        return False
    if aggregates(select):
        return True
    is_filtered = filters(select) or any(join.args.get("using") for join in select.args.get("joins") or ())
    return not is_filtered and all(_is_one_row(inner_select(source)) for source in sources(select))


class _Terms:
    """Reads an output as arithmetic on figures."""

    def __init__(self, lineage: Lineage, schema: Schema) -> None:
        self.lineage, self.schema = lineage, schema

    def of_field(self, field: QueryColumn) -> Term:
        if isinstance(field.owner, exp.Select) and not _is_one_row(field.owner):
            return _of_rows(field, self.lineage, self.schema)
        if len(field.expressions) + len(field.inputs) != 1:
            raise NotLiftable
        return self.of_field(field.inputs[0]) if field.inputs else self.of(field.expressions[0])

    def of(self, node: exp.Expr) -> Term:
        guards_zero = isinstance(node, exp.Nullif) and _is_number(node.expression, 0)
        defaults_to_zero = isinstance(node, exp.Coalesce) and all(_is_number(e, 0) for e in node.expressions)
        if isinstance(node, exp.Paren | exp.Cast | exp.Round) or guards_zero or defaults_to_zero:
            return self.of(node.this)
        if isinstance(node, exp.Literal) and node.is_number:
            return Fraction(digits(node))
        if type(node) in OPERATORS:
            return _Operation(OPERATORS[type(node)], self.of(node.this), self.of(node.expression))
        if isinstance(node, exp.Column) and (field := self.lineage.resolve(node)):
            return self.of_field(field)
        if isinstance(node, exp.Subquery):
            return self.of_field(self.lineage.fields(node)[0])
        if node.parent_select is None:
            raise NotLiftable
        rows = self._rows(node.parent_select)
        return self._rate(node, rows) or _aggregated(node, rows)

    def _rows(self, select: exp.Select) -> LiftedRows:
        return LiftedRows(select, self.lineage, self.schema)

    def _rate(self, node: exp.Expr, rows: LiftedRows) -> Term | None:
        """The average of ones and zeros is one count over another."""
        if not isinstance(node, exp.Avg):
            return None
        test, measure = _conditional(node.this, self.lineage, ignores_zero=True)
        case = underlying(node.this, self.lineage)
        has_zeros = not isinstance(case, exp.Case | exp.If) or _is_number(
            case.args.get("default") or case.args.get("false"), 0
        )
        if test is None or not has_zeros or not isinstance(measure, exp.Literal):
            return None
        whole = _aggregated(exp.Count(this=exp.Star()), rows)
        part = whole.model_copy(update={"where": lifted_conditions([test], rows)})
        return _Operation("*", Fraction(digits(measure)), _Operation("/", part, whole))


class _LooseTerms(_Terms):
    """Reads arithmetic on the figures of groups too, and passes over conditions that it cannot lift."""

    def of_field(self, field: QueryColumn) -> Term:
        found = underlying(field, self.lineage)
        if isinstance(found, QueryColumn):
            raise NotLiftable
        return self.of(found)

    def _rows(self, select: exp.Select) -> LiftedRows:
        rows = super()._rows(select)
        tests, rows.tests = rows.tests, []
        liftable = []
        for test in tests:
            with suppress(NotLiftable, Unanswerable, *ODD_TREE):
                lifted_conditions([test], rows)
                liftable.append(test)
        rows.tests = liftable
        return rows


def _is_number(node: object, number: int) -> bool:
    return isinstance(node, exp.Literal) and node.is_number and float(node.name) == number


def _aggregated(node: exp.Expr, rows: LiftedRows) -> Figure:
    tests = []
    if isinstance(node, exp.Filter):
        node, tests = node.this, [node.expression.this]
    if isinstance(node, exp.CountIf):
        return _figure("count", "", [*tests, node.this], rows)
    is_median = isinstance(node, exp.PercentileCont) and node.text("expression") == "0.5"
    function = "median" if is_median else _FUNCTIONS.get(type(node))
    if function is None or node.expressions:
        raise NotLiftable
    argument = node.this or exp.Star()
    if isinstance(argument, exp.Distinct) and function == "count" and len(argument.expressions) == 1:
        function, argument = "distinct", argument.expressions[0]
    test, measure = _conditional(argument, rows.lineage, ignores_zero=function == "sum")
    tests += [test] if test else []
    counts = function == "count" and isinstance(measure, exp.Star | exp.Literal)
    if counts or (function == "sum" and _is_number(measure, 1)):
        return _figure("count", "", tests, rows)
    return _figure(function, rows.text(measure), tests, rows)


def _conditional(
    node: exp.Expr, lineage: Lineage, ignores_zero: bool
) -> tuple[exp.Expr | None, exp.Expr | QueryColumn]:
    """The test and the value of `CASE WHEN test THEN value END`. A test alone is 1 where it holds."""
    found = underlying(node, lineage)
    if isinstance(found, exp.Predicate | exp.Not | exp.And) and ignores_zero:
        return found, exp.Literal.number(1)
    if isinstance(found, exp.Case) and not found.this and len(found.args["ifs"]) == 1:
        branch, otherwise = found.args["ifs"][0], found.args.get("default")
    elif isinstance(found, exp.If):
        branch, otherwise = found, found.args.get("false")
    else:
        return None, found
    if otherwise and not isinstance(otherwise, exp.Null) and not (ignores_zero and _is_number(otherwise, 0)):
        raise NotLiftable
    return branch.this, underlying(branch.args["true"], lineage)


def _figure(function: Function, of: str, tests: list[exp.Expr], rows: LiftedRows) -> Figure:
    return Figure(function=function, table=rows.table.name, of=of, where=lifted_conditions(tests, rows))


def _of_rows(output: QueryColumn, lineage: Lineage, schema: Schema) -> Figure | TableAssertion:
    """An output of a SELECT that may give many rows: its values, or the name or the figure of the top one."""
    layers = _layers(output.owner)
    if any(layer.args.get(clause) for layer in layers for clause in ("having", "offset", "sample")):
        raise NotLiftable
    base, picks = layers[-1], [pick for layer in layers for pick in _picks(layer, lineage)]
    if not picks and not base.args.get("group") and not aggregates(base):
        rows = LiftedRows(layers[0], lineage, schema)
        return _figure("value", rows.text(output), [], rows)
    tests = [test for layer in layers[:-1] for test in conjuncts(layer.args.get("where"))]
    if len(picks) != 1 or not all(_first_by(test, lineage) for test in tests):
        raise NotLiftable
    return _top(output, base, *picks[0], LiftedRows(base, lineage, schema))


def _layers(select: exp.Expr) -> list[exp.Select]:
    """It, and each SELECT that is all that the one before reads, down to one that groups or reads tables."""
    if not isinstance(select, exp.Select):
        raise NotLiftable
    inner = inner_select(around[0]) if len(around := sources(select)) == 1 else None
    is_last = inner is None or select.args.get("group") or aggregates(select)
    return [select, *(_layers(inner) if inner and not is_last else ())]


def _picks(select: exp.Select, lineage: Lineage) -> list[tuple[exp.Expr | QueryColumn, bool]]:
    """For each clause that keeps only the top rows: what they are ranked by, and if highest first."""
    picks = [pick for test in conjuncts(select.args.get("where")) if (pick := _first_by(test, lineage))]
    if qualify := select.args.get("qualify"):
        if (pick := _first_by(qualify.this, lineage)) is None:
            raise NotLiftable
        picks.append(pick)
    if limit := select.args.get("limit"):
        if not _is_number(limit.expression, 1) or not select.args.get("order"):
            raise NotLiftable
        first = select.args["order"].expressions[0]
        key = lineage.fields(select)[int(first.this.name) - 1] if first.this.is_int else first.this
        picks.append((key, bool(first.args.get("desc"))))
    return picks


def _first_by(test: exp.Expr, lineage: Lineage) -> tuple[exp.Expr | QueryColumn, bool] | None:
    """From `rank() OVER (ORDER BY x) = 1`, or `x = (SELECT max(x) FROM the same CTE)`."""
    if not isinstance(test, exp.EQ | exp.LTE):
        return None
    left = underlying(test.left, lineage)
    if isinstance(left, exp.Window) and _is_number(test.right, 1) and not left.args.get("partition_by"):
        if isinstance(left.this, exp.Rank | exp.DenseRank | exp.RowNumber) and left.args.get("order"):
            first = left.args["order"].expressions[0]
            return first.this, bool(first.args.get("desc"))
    elif isinstance(test, exp.EQ) and (inner := inner_select(test.right)) and test.parent_select:
        extreme, read = inner.expressions[0].unalias(), list(map(inner_select, sources(inner)))
        is_whole = len(read) == 1 and not inner.args.get("where") and not inner.args.get("group")
        is_same = is_whole and read[0] and read[0] is inner_select(sources(test.parent_select)[0])
        if is_same and isinstance(extreme, exp.Max | exp.Min) and underlying(extreme.this, lineage) is left:
            return left, isinstance(extreme, exp.Max)
    return None


def _unrounded(node: exp.Expr | QueryColumn, lineage: Lineage) -> exp.Expr | QueryColumn:
    found = underlying(node, lineage)
    return _unrounded(found.this, lineage) if isinstance(found, exp.Round) else found


def _top(
    output: QueryColumn, base: exp.Select, by: exp.Expr | QueryColumn, highest: bool, rows: LiftedRows
) -> Figure | TableAssertion:
    by, asked = _unrounded(by, rows.lineage), _unrounded(output, rows.lineage)
    extreme: Function = "max" if highest else "min"
    if not base.args.get("group"):
        figure = _figure(extreme, rows.text(by), [], rows)
        if rows.text(asked) == figure.of:
            return figure
        keys = [asked]
    elif isinstance(by, exp.Expr):
        figure, keys = _aggregated(by, rows), _group_keys(base, rows.lineage)
    else:
        raise NotLiftable
    if not (things := rows.things(keys)) and len(keys) != 1:
        raise NotLiftable
    per, name = things or (rows.text(keys[0]),) * 2
    if isinstance(asked, exp.Expr) and asked == by:
        return figure.model_copy(update={"per": per, "then": extreme})
    figure = figure.model_copy(update={"per": per})
    named = plan_of(figure, rows.schema).things
    # An assertion ranks things by their names, so it does not ask for their keys.
    if rows.text(asked) != name or (named and named.label != named.key and name == per):
        raise NotLiftable
    return TableAssertion(ask=Ask.RANK, figure=figure, order="highest" if highest else "lowest")


def _group_keys(select: exp.Select, lineage: Lineage) -> list[exp.Expr | QueryColumn]:
    group, outputs = select.args["group"], lineage.fields(select)
    if group.args.get("all"):
        return [field for field in outputs if not any(map(aggregates, field.expressions))]
    return [outputs[int(key.name) - 1] if key.is_int else key for key in group.expressions]
