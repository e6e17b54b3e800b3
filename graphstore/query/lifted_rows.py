"""The rows that a SELECT reads, as a figure's table, expressions and conditions."""

from decimal import Decimal

from sqlglot import exp

from secondsource.graphstore.query.expressions import resolve
from secondsource.graphstore.query.fan_out import equalities
from secondsource.graphstore.query.lineage import Field, Lineage, aggregates, cte_named, filters, sources
from secondsource.graphstore.query.routes import Route, along, route
from secondsource.graphstore.tables.schema import Join, Schema, Table
from secondsource.schemas.errors import Unanswerable

OPERATORS: dict[type, str] = {exp.Add: "+", exp.Sub: "-", exp.Mul: "*", exp.Div: "/"}
_PART_CALLS: dict[type, str] = {exp.Year: "year", exp.Quarter: "quarter", exp.Month: "month", exp.Day: "day"}
_EXTRACTED = {"year": "year", "quarter": "quarter_of_year", "month": "month_of_year", "day": "day_of_month"}
_FORMATTED = {"%Y": "year", "%Y-%m": "month", "%Y-%m-%d": "day"}
_MOST_DIGITS = 18
_NOT_ROW_BY_ROW = ("group", "having", "qualify", "limit", "offset", "distinct", "sample")


class NotLiftable(Exception):
    """No assertion asks what the query does."""


def inner_select(source: exp.Expr) -> exp.Select | None:
    """The SELECT that a subquery or the name of a CTE stands for."""
    inner = (cte.this if (cte := cte_named(source)) else source).unnest()
    return inner if isinstance(inner, exp.Select) and not source.args.get("pivots") else None


def digits(literal: exp.Literal) -> str:
    """A number without an exponent. A huge one would take gigabytes to write out."""
    number = Decimal(literal.name)
    if abs(number.adjusted()) > _MOST_DIGITS:
        raise NotLiftable
    return f"{number:f}"


def underlying(node: exp.Expr | Field, lineage: Lineage) -> exp.Expr | Field:
    """The expression or the stored field that it is, behind names, brackets and casts."""
    if isinstance(node, exp.Paren | exp.Cast | exp.Alias):
        return underlying(node.this, lineage)
    if isinstance(node, exp.Column) and (field := lineage.resolve(node)):
        return underlying(field, lineage)
    if isinstance(node, Field) and len(node.expressions) + len(node.inputs) == 1:
        return underlying(node.inputs[0] if node.inputs else node.expressions[0], lineage)
    return node


class LiftedRows:
    """Raises NotLiftable unless they are the rows of one table, joined only to those that they point at."""

    def __init__(self, select: exp.Select, lineage: Lineage, schema: Schema) -> None:
        self.lineage, self.schema = lineage, schema
        self.tests: list[exp.Expr] = []
        """The conditions that are not joins."""
        self._tables: dict[int, Table] = {}
        self._pointers: dict[int, tuple[Field, Join]] = {}
        self._add(select)
        roots = [table for place, table in self._tables.items() if place not in self._pointers]
        if len(roots) != 1:
            raise NotLiftable
        self.table = roots[0]

    def required(self) -> list[str]:
        """The join columns with empty cells, whose rows an inner join drops."""
        pointers = (field for field, _ in self._pointers.values())
        return [self.text(field) for field in pointers if (c := self.lineage.column(field)) and c.empty]

    def text(self, node: exp.Expr | Field) -> str:
        """As an assertion's expression."""
        node = underlying(node, self.lineage)
        if isinstance(node, Field):
            return self._ref(node)
        if isinstance(node, exp.Literal) and node.is_number:
            return digits(node)
        if isinstance(node, exp.Neg):
            return f"-{self._operand(node.this)}"
        if type(node) in OPERATORS:
            return f"{self._operand(node.this)} {OPERATORS[type(node)]} {self._operand(node.expression)}"
        if isinstance(node, exp.DateDiff) and node.text("unit").lower() == "day":
            return f"{self._operand(node.this)} - {self._operand(node.expression)}"
        if part := date_part(node):
            return f"{part[0]}({self.text(part[1])})"
        raise NotLiftable

    def things(self, keys: list[exp.Expr | Field]) -> tuple[str, str] | None:
        """If the keys group by the rows of one table: the expression for those rows, and for their names."""
        fields = [each for key in keys if isinstance(each := underlying(key, self.lineage), Field)]
        for place, table in self._tables.items() if len(fields) == len(keys) else ():
            pointer = self._pointers[place][0] if place in self._pointers else None
            own = [field for field in fields if id(field.owner) == place and field is not pointer]
            key = next((field for field in own if table.key == (field.name,)), None)
            identity = pointer if pointer and (key or pointer in fields) else key
            if identity and all(field in own or field is pointer for field in fields):
                # By the pointer, a row that nothing points at is no group, as in an inner join.
                return self.text(identity), self._path(place, table.label or identity.name)
        return None

    def _operand(self, node: exp.Expr) -> str:
        text = self.text(node)
        return f"({text})" if " " in text else text

    def _add(self, select: exp.Select) -> None:
        joins = select.args.get("joins") or ()
        if any(join.side or join.method or join.kind not in ("", "INNER", "CROSS") for join in joins):
            raise NotLiftable
        for source in sources(select):
            inner, table = inner_select(source), self.lineage.table(source)
            if inner and not aggregates(inner) and not any(map(inner.args.get, _NOT_ROW_BY_ROW)):
                self._add(inner)
            elif table and id(source) not in self._tables and not source.args.get("pivots"):
                self._tables[id(source)] = table
            else:
                raise NotLiftable
        for one, other in equalities(select, self.lineage):
            self._join(underlying(one, self.lineage), underlying(other, self.lineage))
        for test in filters(select):
            if not (isinstance(test, exp.EQ) and type(test.left) is type(test.right) is exp.Column):
                self.tests.append(test)

    def _join(self, one: exp.Expr | Field, other: exp.Expr | Field) -> None:
        if isinstance(one, Field) and isinstance(other, Field):
            for pointer, target in ((one, other), (other, one)):
                ours, theirs = self.lineage.column(pointer), self.lineage.column(target)
                join = ours and theirs and Join(ours.table, ours.name, theirs.table, theirs.name)
                if join and join in self.schema.joins and id(target.owner) not in self._pointers:
                    self._pointers[id(target.owner)] = pointer, join
                    return
        raise NotLiftable

    def _route(self, place: int) -> Route:
        if place not in self._pointers:
            return ()
        pointer, join = self._pointers[place]
        return (*self._route(id(pointer.owner)), along(join))

    def _ref(self, field: Field) -> str:
        if id(field.owner) not in self._tables:
            raise NotLiftable
        return self._path(id(field.owner), field.name)

    def _path(self, place: int, column: str) -> str:
        """The column by its table's name alone, if that leads there by the query's own joins."""
        steps, table = self._route(place), self._tables[place].name
        try:
            is_shortest = route(self.schema, self.table.name, table) == steps
        except Unanswerable:
            is_shortest = False
        way = [table] if is_shortest else [self.table.name, *(step.column for step in steps)]
        text = ".".join([*way, column])
        resolve(text, self.schema, self.table.name)
        return text


def date_part(node: exp.Expr | Field) -> tuple[str, exp.Expr] | None:
    """The name that an assertion has for the part of a date that it takes, and the date."""
    if isinstance(node, exp.TimestampTrunc | exp.DateTrunc):
        unit = node.text("unit").lower()
        return (unit, node.this) if unit in _EXTRACTED else None
    if isinstance(node, exp.TimeToStr):
        return (_FORMATTED[node.text("format")], node.this) if node.text("format") in _FORMATTED else None
    if isinstance(node, exp.Extract):
        unit, of = node.name, node.expression
    elif isinstance(node, exp.Anonymous) and node.name.lower() in ("date_part", "datepart"):
        unit, of = node.expressions[0].name, node.expressions[1]
    elif isinstance(node, exp.Expr) and type(node) in _PART_CALLS:
        unit, of = _PART_CALLS[type(node)], node.this
    else:
        return None
    return (_EXTRACTED[unit.lower()], of) if unit.lower() in _EXTRACTED else None
