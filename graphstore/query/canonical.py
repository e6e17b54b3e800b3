"""One spelling for each SQL expression, so that texts can be compared. A column starts with @."""

import re
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal

from sqlglot import exp

from secondsource.graphstore.query.periods import span_of
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.documents.sheets.cells import clean
from secondsource.tools.text.words import words

_TRANSPARENT = (
    exp.Alias,
    exp.Paren,
    exp.Cast,
    exp.Round,
    exp.Lower,
    exp.Upper,
    exp.Trim,
    exp.Nullif,
    exp.Coalesce,
)
_TRANSPARENT_IN_TIME = (exp.TsOrDsToDate, exp.TsOrDsToTimestamp, exp.Date, exp.Ordered)
_COMMUTATIVE = (exp.Add, exp.Mul, exp.And)
_MIRRORED: dict[type, str] = {exp.LT: "lt", exp.LTE: "lte", exp.GT: "gt", exp.GTE: "gte", exp.EQ: "eq"}
_MIRROR = {"lt": "gt", "lte": "gte", "gt": "lt", "gte": "lte", "eq": "eq"}
_PERIOD = re.compile(r"(?:year|month)\((.*)\)")
_DAY = re.compile(r"\d{4}-\d\d-\d\d")


def bare(name: str) -> str:
    """A name without case or separators, so that a header and the store's name for it are one."""
    return "".join(words(name))


class Spelling:
    def __init__(self, column: Callable[[exp.Column], str], subquery: Callable[[exp.Expr], str]) -> None:
        self.column, self.subquery = column, subquery
        self.measures: set[tuple[str, frozenset[str]]] = set()
        """Each aggregate that was met, with the filters that apply to it alone."""

    def of(self, node: exp.Expr) -> str:
        node = _unwrapped(node)
        if isinstance(node, exp.Column):
            return self.column(node)
        if isinstance(node, exp.Query):
            return self.subquery(node)
        if isinstance(node, exp.Literal):
            return _constant(node.name)
        if isinstance(node, exp.AggFunc | exp.Filter) and not isinstance(node.parent, exp.Window):
            return self._aggregate(node)
        if isinstance(node, exp.Extract):
            return f"{node.name.lower()}({self.of(node.expression)})"
        if isinstance(node, exp.TimeToStr) and (
            part := {"%Y": "year", "%Y-%m": "month"}.get(node.text("format"))
        ):
            return f"{part}({self.of(node.this)})"
        if isinstance(node, exp.Predicate | exp.Not | exp.And):
            return "&".join(sorted(self.conjuncts(node)))
        return self._call(node)

    def conjuncts(self, node: exp.Expr) -> set[str]:
        return set(self._conjuncts(_unwrapped(node)))

    def _conjuncts(self, node: exp.Expr) -> Iterator[str]:
        if isinstance(node, exp.And):
            yield from self.conjuncts(node.left) | self.conjuncts(node.right)
        elif isinstance(node, exp.Between):
            yield from _compared("gte", self.of(node.this), self.of(node.args["low"]))
            yield from _compared("lte", self.of(node.this), self.of(node.args["high"]))
        elif isinstance(node, exp.In) and node.expressions:
            options = {
                "&".join(sorted(_compared("eq", self.of(node.this), self.of(one))))
                for one in node.expressions
            }
            yield from options.pop().split("&") if len(options) == 1 else [f"or({','.join(sorted(options))})"]
        elif type(node) in _MIRRORED or isinstance(node, exp.ILike | exp.Like):
            yield from _compared(
                _MIRRORED.get(type(node), "eq"), self.of(node.this), self.of(node.expression)
            )
        elif isinstance(node, exp.NEQ):
            yield f"not({'&'.join(sorted(_compared('eq', self.of(node.this), self.of(node.expression))))})"
        elif not _is_filled_test(node) and node != exp.true():
            yield self._call(node) if isinstance(node, exp.Predicate | exp.Not) else self.of(node)

    def _call(self, node: exp.Expr) -> str:
        if isinstance(node, exp.Or):
            options = sorted(set(map(self.of, _operands(node))))
            return options[0] if len(options) == 1 else f"or({','.join(options)})"
        if isinstance(node, _COMMUTATIVE):
            return f"{node.key}({','.join(sorted(map(self.of, _operands(node))))})"
        parts = [self.of(child) for child in node.iter_expressions()]
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
        return f"{name}({','.join(parts)})" if parts else node.sql().lower()

    def _aggregate(self, node: exp.Expr) -> str:
        filters: set[str] = set()
        if isinstance(node, exp.Filter):
            node, filters = node.this, self.conjuncts(node.expression.this)
        name, argument = node.key, _unwrapped(node.this) if isinstance(node.this, exp.Expr) else exp.Star()
        if isinstance(argument, exp.Case) and len(argument.args["ifs"]) == 1 and not argument.this:
            case, otherwise = argument.args["ifs"][0], argument.args.get("default")
            if otherwise is None or self.of(otherwise) in ("0", "null"):
                argument, filters = case.args["true"], filters | self.conjuncts(case.this)
        if isinstance(node, exp.CountIf):
            name, argument, filters = "count", exp.Star(), filters | self.conjuncts(argument)
        measured = self.of(argument)
        if (name, measured) in (("count", "1"), ("sum", "1")):
            name, measured = "count", "*"
        self.measures.add((f"{name}({measured})", frozenset(filters)))
        return f"{name}({measured}){sorted(filters) or ''}"


def _unwrapped(node: exp.Expr) -> exp.Expr:
    while isinstance(node, _TRANSPARENT + _TRANSPARENT_IN_TIME):
        node = node.this
    return node


def _operands(node: exp.Expr) -> Iterator[exp.Expr]:
    for side in map(_unwrapped, (node.this, node.expression)):
        yield from _operands(side) if type(side) is type(node) else [side]


def _constant(text: str) -> str:
    if re.fullmatch(r"-?\d+\.\d+", text):
        return f"{Decimal(text).normalize():f}"
    return text[:10] if _DAY.match(text) else clean(text).lower()


def _is_filled_test(node: exp.Expr) -> bool:
    """Aggregates and groups pass over empty cells whether or not a query says so."""
    inner = _unwrapped(node.this) if isinstance(node, exp.Not) else node
    negated = isinstance(node, exp.Not) or bool(node.args.get("negate"))
    return negated and isinstance(inner, exp.Is) and isinstance(inner.expression, exp.Null)


def _compared(operator: str, left: str, right: str) -> Iterator[str]:
    """A column stands on the left, and a test on dates is a half-open range of days."""
    if "@" not in left or ("@" in right and right < left):
        operator, left, right = _MIRROR[operator], right, left
    period = _PERIOD.fullmatch(left)
    try:
        span = span_of(right) if period or _DAY.fullmatch(right) else None
    except Unanswerable:
        span = None
    if span is None or span[1] == date.max:
        yield f"{operator}({left},{right})"
        return
    left, first, after = period[1] if period else left, span[0], span[1] + timedelta(days=1)
    if operator in ("eq", "gte", "gt"):
        yield f"gte({left},{after if operator == 'gt' else first})"
    if operator in ("eq", "lte", "lt"):
        yield f"lt({left},{first if operator == 'lt' else after})"
