"""Rewrites a DuckDB query so that a warehouse gives it the same meaning, or fails.

sqlglot translates the syntax, once the clauses and expressions that would change their meaning are replaced.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import sqlglot
from sqlglot import exp
from sqlglot.dialects.duckdb import DuckDB
from sqlglot.errors import UnsupportedError
from sqlglot.optimizer.annotate_types import TypeAnnotator, annotate_types
from sqlglot.optimizer.qualify import qualify

from secondsource.graphstore.tables.servers.shorthands import grouped_by_places
from secondsource.graphstore.tables.servers.warehouses.clauses import (
    limit_further_in,
    place_empty_values,
    refuse_what_mariadb_lacks,
    sort_by_values,
    sorted_inside,
)
from secondsource.graphstore.tables.servers.warehouses.expressions import Expressions
from secondsource.graphstore.tables.servers.warehouses.forms import OF_PAIRS
from secondsource.graphstore.tables.untrusted import stored_tables
from secondsource.graphstore.tables.views import View

_SQL_TYPES = {"text": "TEXT", "number": "DOUBLE", "date": "TIMESTAMP", "boolean": "BOOLEAN"}
_EVERY_ROW = 2**63 - 1


def _whole_if(kind: type[exp.Expr], holds: Callable[[exp.Expr], bool]) -> dict[str, Any]:
    """A rule that types a node as a whole number where the test holds, and otherwise as sqlglot does."""

    def annotate(annotator: TypeAnnotator, node: exp.Expr) -> None:
        DuckDB.EXPRESSION_METADATA[kind]["annotator"](annotator, node)
        if holds(node):
            node.type = exp.DataType.build("bigint")

    return {"annotator": annotate}


_TYPING: dict[Any, Any] = {
    **DuckDB.EXPRESSION_METADATA,
    **dict.fromkeys((exp.ArgMax, exp.ArgMin), DuckDB.EXPRESSION_METADATA[exp.AnyValue]),
    **dict.fromkeys((exp.Median, *OF_PAIRS), DuckDB.EXPRESSION_METADATA[exp.Stddev]),
    exp.Sum: _whole_if(exp.Sum, lambda node: node.this.is_type("boolean")),
    exp.Sub: _whole_if(exp.Sub, lambda node: node.this.is_type("date") and node.expression.is_type("date")),
    exp.Anonymous: _whole_if(exp.Anonymous, lambda node: node.name.lower() == "date_part"),
}
"""sqlglot's rules for types, and ours where it has none or differs from DuckDB."""


@dataclass(frozen=True)
class Translation:
    sql: str
    booleans: tuple[int, ...] = ()
    """The places of the outputs that are true or false, which some warehouses give as 1 or 0."""

    def read(self, row: tuple[Any, ...]) -> tuple[Any, ...]:
        """A row of the result, as DuckDB would give it."""
        return tuple(
            bool(value) if at in self.booleans and value is not None else value
            for at, value in enumerate(row)
        )


class Translator:
    """Translates queries over these views.

    Args:
        types: `Column.sql_type` by `Column.ref`, where it is known yet.
    """

    def __init__(
        self, dialect: str, views: Sequence[View] = (), types: Mapping[str, str] | None = None
    ) -> None:
        self._dialect, self._expressions = dialect, Expressions(dialect)
        self._views = {view.name: view for view in views}
        self._fields: dict[str, exp.Expr] = {}
        self.types = {
            view.name: {
                field.name: (types or {}).get(f"{view.name}.{field.name}") or _SQL_TYPES[field.kind]
                for field in view.fields
            }
            for view in views
        }

    def translate(self, query: exp.Expr) -> Translation:
        """Raises SqlglotError if the query cannot keep its meaning."""
        assert isinstance(query, exp.Query)
        named = {table.name.lower() for table in stored_tables(query)}
        schema: dict[str, object] = {name: self.types[name] for name in named & self.types.keys()}
        query = query.copy()
        for group in list(query.find_all(exp.Group)):
            if places := grouped_by_places(group):
                group.replace(places if places.expressions[0].is_int else None)
        for within in list(query.find_all(exp.WithinGroup)):
            sorted_inside(within)
        query = qualify(query, dialect="duckdb", schema=schema)
        query = annotate_types(query, dialect="duckdb", schema=schema, expression_metadata=_TYPING)
        booleans = tuple(at for at, output in enumerate(query.selects) if output.is_type("boolean"))
        used = {(column.table, column.name) for column in query.find_all(exp.Column)}
        for table in list(stored_tables(query)):
            table.replace(self._standing_for(table, used))
        if self._dialect == "mysql":
            refuse_what_mariadb_lacks(query)
            limit_further_in(query)
            sort_by_values(query)
            place_empty_values(query)
        return Translation(self._expressions.written(self._expressions.rewritten(query)), booleans)

    def translate_plain(self, sql: str) -> str:
        """For a query on the warehouse's own tables, whose types are not known."""
        return self._expressions.written(self._expressions.rewritten(sqlglot.parse_one(sql, read="duckdb")))

    def _standing_for(self, table: exp.Table, used: set[tuple[str, str]]) -> exp.Expr:
        """A SELECT of those columns of a view that the query uses."""
        if not (view := self._views.get(table.name)) or table.alias_column_names:
            raise UnsupportedError(f"there is no table {table.sql('duckdb')[:80]}")
        fields = [field for field in view.fields if (table.alias, field.name) in used]
        outputs = [self._parsed(field.sql).as_(field.name, quoted=True) for field in fields]
        select = exp.select(*outputs or [exp.Literal.number(1).as_("one")])
        select.set("from_", exp.From(this=self._parsed(view.source, exp.Table)))
        if self._dialect == "mysql" and isinstance(table.parent, exp.Join):
            # A limit has the rows set aside and indexed. A join on a cast would compare every pair.
            select = select.limit(_EVERY_ROW, copy=False)
        return exp.Subquery(this=select, alias=table.args["alias"], joins=table.args.get("joins"))

    def _parsed(self, sql: str, into: type[exp.Expr] | None = None) -> exp.Expr:
        if sql not in self._fields:
            self._fields[sql] = exp.maybe_parse(sql, dialect="duckdb", into=into)
        return self._fields[sql].copy()
