"""Parses expressions and resolves them against a schema, along the joins from one table's rows."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal

from secondsource.graphstore.tables.schema import Column, ColumnKind, Join, Schema
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.values.quantities import is_currency

CYCLES = {"month": "month_of_year", "quarter": "quarter_of_year", "fiscal_quarter": "quarter_of_fiscal_year"}
"""Each period, with the part that pools it across years."""
PARTS = ("day", "day_of_month", "weekday", "year", "fiscal_year", *CYCLES, *CYCLES.values())
_NUMBER = re.compile(r"\d{1,18}(?:\.\d{1,9})?")
_TOKEN = re.compile(r"[\w.]+|\S")
_MOST_TOKENS = 100


@dataclass(frozen=True)
class JoinStep:
    """A join from a row of `table` to the rows of `target` whose `target_column` equals its `column`."""

    table: str
    column: str
    target: str
    target_column: str
    to_many: bool = False

    def __str__(self) -> str:
        return f"{self.table}.{self.column} = {self.target}.{self.target_column}"


Route = tuple[JoinStep, ...]


def along(join: Join) -> JoinStep:
    return JoinStep(join.table, join.column, join.target, join.target_column)


def steps_from(schema: Schema, table: str) -> list[JoinStep]:
    steps = [along(join) for join in schema.joins if join.table == table]
    for join in schema.joins:
        if join.target == table:
            unique = schema.by_name[join.table].key == (join.column,)
            steps.append(JoinStep(table, join.target_column, join.table, join.column, not unique))
    return list(dict.fromkeys(steps))


def route(schema: Schema, start_table: str, end_table: str) -> Route:
    """The one shortest chain. A chain that cannot fan out beats any that can."""
    for name in (start_table, end_table):
        if name not in schema.by_name:
            raise Unanswerable(f'There is no table "{name}".')
    chains = _shortest(schema, start_table, end_table, fanning=False) or _shortest(
        schema, start_table, end_table, fanning=True
    )
    if not chains:
        raise Unanswerable(f"No join leads from {start_table} to {end_table}.")
    if len(chains) > 1:
        ways = ", or by ".join(" and ".join(map(str, chain)) for chain in chains[:4])
        raise Unanswerable(f"{start_table} reaches {end_table} in more than one way: by {ways}.")
    return chains[0]


def _shortest(schema: Schema, start: str, end: str, fanning: bool) -> Sequence[Route]:
    frontier: dict[str, list[Route]] = {start: [()]}
    seen = {start}
    while frontier and end not in frontier:
        reached: dict[str, list[Route]] = {}
        for table, chains in frontier.items():
            for step in steps_from(schema, table):
                if step.target not in seen and (fanning or not step.to_many):
                    # A few chains are enough to show a tie, and all of them can be exponentially many.
                    reached.setdefault(step.target, []).extend((*chain, step) for chain in chains[:4])
        seen.update(reached)
        frontier = reached
    return frontier.get(end, [])


@dataclass(frozen=True)
class Ref:
    column: Column
    route: Route = ()


@dataclass(frozen=True)
class Number:
    value: Decimal


@dataclass(frozen=True)
class Arithmetic:
    operator: str
    left: "Expression"
    right: "Expression"


@dataclass(frozen=True)
class DatePart:
    """A part of a date. All but a day are numbers: a month is 202407, a quarter 20243, and Monday 1."""

    name: str
    of: "Expression"
    year_starts: int = 1


Expression = Ref | Number | Arithmetic | DatePart


def resolve(text: str, schema: Schema, table: str) -> Expression:
    """Raises Unanswerable if the text is no expression, or does not fit the schema."""
    return _Parser(text, schema, table).whole()


def refs(expression: Expression) -> Iterator[Ref]:
    match expression:
        case Ref():
            yield expression
        case DatePart():
            yield from refs(expression.of)
        case Arithmetic():
            yield from refs(expression.left)
            yield from refs(expression.right)


def rerouted(expression: Expression, change: Callable[[Route], Route]) -> Expression:
    match expression:
        case Ref():
            return Ref(expression.column, change(expression.route))
        case DatePart():
            return replace(expression, of=rerouted(expression.of, change))
        case Arithmetic(operator, left, right):
            return Arithmetic(operator, rerouted(left, change), rerouted(right, change))
    return expression


def beyond(expression: Expression, start: Route) -> Expression | None:
    """The expression as seen from the end of a route, if all its columns lie that way."""
    if any(ref.route[: len(start)] != start for ref in refs(expression)):
        return None
    return rerouted(expression, lambda steps: steps[len(start) :])


def kind_of(expression: Expression) -> ColumnKind:
    if isinstance(expression, Ref):
        return expression.column.kind
    return "date" if isinstance(expression, DatePart) and expression.name == "day" else "number"


def unit_of(expression: Expression) -> str:
    """The expression's unit. Empty where it is unknown, as when a constant may have converted it."""
    if isinstance(expression, Ref):
        return expression.column.unit
    if not isinstance(expression, Arithmetic):
        return ""
    if kind_of(expression.left) == "date":
        return "day"
    left, right = unit_of(expression.left), unit_of(expression.right)
    if expression.operator in "+-":
        return left or right
    if expression.operator == "/" and (right == left or is_currency(right)):
        return ""
    if money := next(filter(is_currency, (left, right)), ""):
        return money
    scaled = Number in (type(expression.left), type(expression.right))
    return "" if scaled or right or left == "%" else left


class _Parser:
    def __init__(self, text: str, schema: Schema, table: str) -> None:
        self.text, self.schema, self.table = text, schema, table
        self.tokens = _TOKEN.findall(text.lower())[::-1]

    def whole(self) -> Expression:
        if len(self.tokens) > _MOST_TOKENS:
            raise Unanswerable("An expression is too long.")
        expression = self._sum()
        if self.tokens or not any(refs(expression)):
            raise self._malformed()
        return expression

    def _take(self, *wanted: str) -> str:
        return self.tokens.pop() if self.tokens and self.tokens[-1] in wanted else ""

    def _malformed(self) -> Unanswerable:
        return Unanswerable(f'"{self.text}" is not an expression over columns.')

    def _sum(self) -> Expression:
        left = self._product()
        while operator := self._take("+", "-"):
            left = self._combined(operator, left, self._product())
        return left

    def _product(self) -> Expression:
        left = self._term()
        while operator := self._take("*", "/"):
            left = self._combined(operator, left, self._term())
        return left

    def _term(self) -> Expression:
        if self._take("-"):
            return self._combined("-", Number(Decimal(0)), self._term())
        if self._take("("):
            return self._enclosed()
        if not self.tokens:
            raise self._malformed()
        token = self.tokens.pop()
        if _NUMBER.fullmatch(token):
            return Number(Decimal(token))
        if not self._take("("):
            return self._ref(token)
        inner = self._enclosed()
        if token not in PARTS or kind_of(inner) != "date":
            raise Unanswerable(f'"{self.text}" is not a part of a date.')
        return DatePart(token, inner, self.schema.fiscal_year_starts if "fiscal" in token else 1)

    def _enclosed(self) -> Expression:
        inner = self._sum()
        if not self._take(")"):
            raise self._malformed()
        return inner

    def _combined(self, operator: str, left: Expression, right: Expression) -> Expression:
        kinds = {kind_of(left), kind_of(right)}
        if kinds != {"number"} and (kinds, operator) != ({"date"}, "-"):
            raise Unanswerable(f'"{self.text}" does arithmetic on what is not a number.')
        if operator in "+-" and len({unit_of(left), unit_of(right)} - {""}) > 1:
            raise Unanswerable(f'"{self.text}" mixes units.')
        return Arithmetic(operator, left, right)

    def _ref(self, token: str) -> Ref:
        table, *names = token.split(".") if "." in token else (self.table, token)
        steps = route(self.schema, self.table, table)
        for name in names[:-1]:
            joins = [join for join in self.schema.joins if (join.table, join.column) == (table, name)]
            if len(joins) != 1:
                raise Unanswerable(f"{table}.{name} does not point at one table.")
            steps, table = (*steps, along(joins[0])), joins[0].target
        column = self.schema.columns.get(f"{table}.{names[-1]}")
        if column is None:
            raise Unanswerable(f'There is no column "{table}.{names[-1]}".')
        return Ref(column, steps)
