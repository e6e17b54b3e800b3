"""Whether two queries are the same query, however they are spelt.

A query is reduced to its shapes: for each thing that it computes, the tables read, the filters, the groups
and the measure. Aliases, layout, case, operand order, wrappers, casts, rounding, order and limits are
dropped. Taking two queries for one can only lower a level, so doubtful cases fall on that side.
"""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from hashlib import sha256

from sqlglot import exp, parse
from sqlglot.errors import SqlglotError

from secondsource.graphstore.query.canonical import Spelling, bare
from secondsource.graphstore.tables.schema import Schema

_DIALECTS = ("duckdb", "postgres", "sqlite", "mysql", "tsql")
_LONGEST_TEXT, _MOST_TABLES = 2000, 64


@dataclass(frozen=True)
class Shape:
    tables: tuple[str, ...]
    filters: frozenset[str]
    groups: frozenset[str]
    measure: str


@dataclass(frozen=True)
class Normalised:
    outer: frozenset[Shape]
    """What the query returns."""
    every: frozenset[Shape]
    """That, and what its subqueries compute on the way."""

    def repeats(self, other: "Normalised") -> bool:
        """Whether it computes what the other does, or only names or summarises the other's groups."""
        return bool({*self.outer, *(shape for shape in self.every if shape.groups)} & other.every)


@dataclass
class _Relation:
    """A table or query, with its subqueries merged in."""

    tables: list[str] = field(default_factory=list)
    filters: set[str] = field(default_factory=set)
    groups: set[str] = field(default_factory=set)
    columns: dict[str, str] = field(default_factory=dict)
    measures: set[tuple[str, frozenset[str]]] = field(default_factory=set)
    """Each aggregate, with the filters that apply to it alone."""
    open_table: str = ""
    """The table to which any other column belongs."""

    def shapes(self) -> set[Shape]:
        measures = self.measures or {
            (column, frozenset()) for column in self.columns.values() if "@" in column
        }
        groups = frozenset(self.groups if self.measures else ())
        tables = tuple(sorted(self.tables))
        return {Shape(tables, frozenset(self.filters | own), groups, measure) for measure, own in measures}


def parsed(sql: str) -> exp.Query | None:
    for dialect in _DIALECTS:
        try:
            statements = [statement for statement in parse(sql, dialect=dialect) if statement]
        except (SqlglotError, RecursionError):
            continue
        if len(statements) == 1 and isinstance(statements[0], exp.Query):
            return statements[0]
    return None


def normalised(sql: str, schema: Schema) -> Normalised | None:
    """The query in a form that can be compared. None if it is not one query that can be parsed."""
    query = parsed(sql)
    if query is None:
        return None
    reducer = _Reducer(schema)
    try:
        outer = reducer.relation(query, {}, []).shapes()
    except RecursionError:
        return None
    return Normalised(frozenset(outer), frozenset(outer | reducer.seen))


Sources = dict[str, _Relation]


class _Reducer:
    def __init__(self, schema: Schema) -> None:
        self.tables = {bare(name): table for table in schema.tables for name in (table.title, table.name)}
        self.row_counts = {
            f"count(@{ref})": "count(*)" for ref, column in schema.columns.items() if not column.empty
        }
        self.seen: set[Shape] = set()

    def relation(self, node: exp.Expr, named: Mapping[str, _Relation], outer: list[Sources]) -> _Relation:
        named = dict(named)
        for cte in node.ctes if isinstance(node, exp.Query) else ():
            named[bare(cte.alias)] = _renamed(self.relation(cte.this, named, outer), cte)
        if isinstance(node, exp.Subquery):
            return _renamed(self.relation(node.this, named, outer), node)
        if isinstance(node, exp.Table):
            return named.get(bare(node.name)) or self._table(node)
        if isinstance(node, exp.Select):
            found = self._select(node, named, outer)
        else:
            parts = [node.left, node.right] if isinstance(node, exp.SetOperation) else []
            inner = [self.relation(part, named, outer) for part in parts]
            name = f"{node.key}({sorted(map(_described, inner)) or node.sql().lower()})"
            found = _Relation([name], columns={"": f"@{name}"}, open_table=name)
        self.seen |= found.shapes()
        return found

    def _table(self, node: exp.Table) -> _Relation:
        name = node.name or next((text.name for text in node.find_all(exp.Literal)), "")
        # A producer may have read the file that the store calls a table.
        table = self.tables.get(bare(name)) or self.tables.get(bare(re.sub(r".*/|\.\w+$", "", name)))
        if table is None:
            return _Relation([bare(name)], open_table=bare(name))
        columns = {
            bare(said): f"@{column.ref}" for column in table.columns for said in (column.header, column.name)
        }
        return _Relation([table.name], columns=columns)

    def _select(self, select: exp.Select, named: Mapping[str, _Relation], outer: list[Sources]) -> _Relation:
        joins, start = select.args.get("joins") or [], select.args.get("from_")
        nodes = [*([start.this] if start else []), *(join.this for join in joins)]
        sources = {
            bare(node.alias_or_name) or str(place): self.relation(node, named, outer)
            for place, node in enumerate(nodes)
        }
        found = _Relation()
        scalars: list[_Relation] = []

        def subquery(query: exp.Expr) -> str:
            scalars.append(self.relation(query, named, [sources, *outer]))
            return _described(scalars[-1])

        spelling = Spelling(lambda column: _column(column, [sources, *outer], found), subquery)
        wraps = not select.args.get("group") and not any(map(_aggregates, select.expressions))
        for alias, source in sources.items():
            sources[alias] = _merged(source, found, wraps and len(sources) == 1)
        for place, output in enumerate(select.expressions):
            if output.is_star:
                found.columns |= {
                    name: text for source in sources.values() for name, text in source.columns.items()
                }
            else:
                found.columns[bare(output.alias_or_name) or str(place)] = spelling.of(output)
        found.measures |= spelling.measures
        if not sources and len(scalars) == 1:
            return scalars[0]
        for clause in (select.args.get("where"), select.args.get("having"), select.args.get("qualify")):
            found.filters |= spelling.conjuncts(clause.this) if clause else set()
        for place, join in enumerate(joins, 1):
            found.filters |= spelling.conjuncts(join.args["on"]) if join.args.get("on") else set()
            found.filters |= set(_using(join, list(sources.values())[: place + 1]))
        found.groups |= set(_groups(select, spelling))
        for ordered in select.args["order"].expressions if select.args.get("order") else ():
            spelling.of(ordered.this)
        found.measures |= spelling.measures
        found.measures = {(self.row_counts.get(text, text), only) for text, only in found.measures}
        # The least spelling of a group's own name is that name.
        own = {f"min({group})": group for group in found.groups}
        found.measures = {measure for measure in found.measures if measure[0] not in own}
        found.columns = {name: _short(own.get(text, text)) for name, text in found.columns.items()}
        if len(found.tables) > _MOST_TABLES:
            found.tables = [_short(str(sorted(found.tables)))]
        return found


def _aggregates(node: exp.Expr) -> bool:
    inside = node.walk(prune=lambda part: isinstance(part, exp.Query | exp.Window))
    return any(isinstance(part, exp.AggFunc) for part in inside)


def _described(relation: _Relation) -> str:
    shapes = relation.shapes() or {
        Shape(tuple(sorted(relation.tables)), frozenset(relation.filters), frozenset(), "")
    }
    parts = ((shape.tables, sorted(shape.filters), sorted(shape.groups), shape.measure) for shape in shapes)
    return _short(str(sorted(parts)))


def _short(text: str) -> str:
    """A long text as its hash. Each step of a query repeats the steps before it, so texts would double."""
    if len(text) <= _LONGEST_TEXT:
        return text
    return "@" * ("@" in text) + sha256(text.encode(errors="replace")).hexdigest()


def _renamed(relation: _Relation, node: exp.Expr) -> _Relation:
    relation.columns |= dict(
        zip(map(bare, node.alias_column_names), list(relation.columns.values()), strict=False)
    )
    return relation


def _merged(source: _Relation, into: _Relation, only_wraps: bool) -> _Relation:
    """Adds a source to a query. Groups that are grouped or joined again stay a table of their own."""
    if (source.measures or source.groups) and not only_wraps:
        into.tables.append(_described(source))
        return source
    into.tables += source.tables
    into.filters |= source.filters
    into.groups |= source.groups
    into.measures |= source.measures
    return source


def _column(column: exp.Column, scopes: list[Sources], query: _Relation) -> str:
    name, table = bare(column.name), bare(column.table)
    for sources in scopes:
        candidates = [source for alias, source in sources.items() if table in ("", alias)]
        for source in candidates:
            if name in source.columns:
                return source.columns[name]
        if not table and name in query.columns:
            return query.columns[name]
        if unknown := next((source.open_table for source in candidates if source.open_table), ""):
            return f"@{unknown}.{name}"
    return f"@{name}"


def _using(join: exp.Join, sources: list[_Relation]) -> Iterator[str]:
    names = [bare(name.name) for name in join.args.get("using") or ()]
    for name in sources[-1].columns if join.method == "NATURAL" else names:
        sides = [source.columns[name] for source in sources if name in source.columns]
        if len(sides) > 1:
            yield f"eq({','.join(sorted([sides[0], sides[-1]]))})"


def _groups(select: exp.Select, spelling: Spelling) -> Iterator[str]:
    group, outputs = select.args.get("group"), select.expressions
    if select.args.get("distinct") or (group and group.args.get("all")):
        yield from (spelling.of(output) for output in outputs if not _aggregates(output))
    for key in group.expressions if group else ():
        yield spelling.of(
            outputs[int(key.name) - 1] if key.is_int and 0 < int(key.name) <= len(outputs) else key
        )
