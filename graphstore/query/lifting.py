"""Lifts an output of a written query into the assertion that asks the same, where there is one.

An assertion ignores case, rounding and casts, and keeps a row whose join column points at nothing. So it
stands for the query only once the two are seen to give the same value.
"""

import operator
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from fractions import Fraction
from itertools import permutations

from sqlglot import exp

from secondsource.graphstore.query.lifted_conditions import lifted_conditions
from secondsource.graphstore.query.lifted_figures import aggregated, conditional, is_number, of_rows
from secondsource.graphstore.query.lifted_rows import (
    OPERATORS,
    LiftedRows,
    NotLiftable,
    digits,
    inner_select,
    underlying,
)
from secondsource.graphstore.query.lineage import (
    ANY,
    ODD_TREE,
    Field,
    Lineage,
    aggregates,
    filters,
    select_tree,
    sources,
)
from secondsource.graphstore.query.plan import plan_of
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.errors import Unanswerable
from secondsource.schemas.table_assertion import Ask, Figure, TableAssertion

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


@dataclass(frozen=True)
class _Operation:
    sign: str
    left: "_Term"
    right: "_Term"


_Term = Figure | TableAssertion | Fraction | _Operation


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


def _assertion(term: _Term) -> TableAssertion:
    if isinstance(term, TableAssertion):
        return term
    if isinstance(term, Figure):
        return TableAssertion(ask=Ask.VALUE, figure=term)
    figures = list(dict.fromkeys(_figures(term)))
    for figure, baseline in permutations(figures) if len(figures) == 2 else ():
        for ask, unit, formula in _FORMULAS:
            if all(_value(term, {figure: a, baseline: b}) == formula(a, b) for a, b in _TRIALS):
                if ask is Ask.SHARE and not _is_part(figure, baseline):
                    raise NotLiftable
                return TableAssertion(ask=ask, figure=figure, baseline=baseline, unit=unit)
    raise NotLiftable


def _is_part(part: Figure, whole: Figure) -> bool:
    adds_up = part.function in ("count", "distinct", "sum") and bool(part.where)
    return adds_up and (part.function, part.of) == (whole.function, whole.of)


def _figures(term: _Term) -> Iterator[Figure]:
    if isinstance(term, Figure):
        yield term
    elif isinstance(term, _Operation):
        yield from _figures(term.left)
        yield from _figures(term.right)


def _value(term: _Term, values: Mapping[Figure, Fraction]) -> Fraction:
    if isinstance(term, _Operation):
        return _OPERATIONS[term.sign](_value(term.left, values), _value(term.right, values))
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

    def of_field(self, field: Field) -> _Term:
        if isinstance(field.owner, exp.Select) and not _is_one_row(field.owner):
            return of_rows(field, self.lineage, self.schema)
        if len(field.expressions) + len(field.inputs) != 1:
            raise NotLiftable
        return self.of_field(field.inputs[0]) if field.inputs else self._of(field.expressions[0])

    def _of(self, node: exp.Expr) -> _Term:
        guards_zero = isinstance(node, exp.Nullif) and is_number(node.expression, 0)
        defaults_to_zero = isinstance(node, exp.Coalesce) and all(is_number(e, 0) for e in node.expressions)
        if isinstance(node, exp.Paren | exp.Cast | exp.Round) or guards_zero or defaults_to_zero:
            return self._of(node.this)
        if isinstance(node, exp.Literal) and node.is_number:
            return Fraction(digits(node))
        if type(node) in OPERATORS:
            return _Operation(OPERATORS[type(node)], self._of(node.this), self._of(node.expression))
        if isinstance(node, exp.Column) and (field := self.lineage.resolve(node)):
            return self.of_field(field)
        if isinstance(node, exp.Subquery):
            return self.of_field(self.lineage.fields(node)[0])
        if node.parent_select is None:
            raise NotLiftable
        rows = LiftedRows(node.parent_select, self.lineage, self.schema)
        return self._rate(node, rows) or aggregated(node, rows)

    def _rate(self, node: exp.Expr, rows: LiftedRows) -> _Term | None:
        """The average of ones and zeros is one count over another."""
        if not isinstance(node, exp.Avg):
            return None
        test, measure = conditional(node.this, self.lineage, ignores_zero=True)
        case = underlying(node.this, self.lineage)
        has_zeros = not isinstance(case, exp.Case | exp.If) or is_number(
            case.args.get("default") or case.args.get("false"), 0
        )
        if test is None or not has_zeros or not isinstance(measure, exp.Literal):
            return None
        whole = aggregated(exp.Count(this=exp.Star()), rows)
        part = whole.model_copy(update={"where": lifted_conditions([test], rows)})
        return _Operation("*", Fraction(digits(measure)), _Operation("/", part, whole))
