"""Tables in a warehouse, such as MariaDB or Spark. Their profile is kept until their rows change."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from dataclasses import replace
from typing import Any

import duckdb
from sqlglot import exp
from sqlglot.errors import UnsupportedError

from secondsource.graphstore.tables.catalog import MOST_READ_WHOLE
from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.profiling.declared_types import typed_fields
from secondsource.graphstore.tables.profiling.profile_cache import ProfileCache
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.sandbox import MOST_ROWS
from secondsource.graphstore.tables.servers.server_store import ServerStore, within_size
from secondsource.graphstore.tables.servers.warehouses.connection import Connection, ListedTable
from secondsource.graphstore.tables.servers.warehouses.translator import Translator
from secondsource.graphstore.tables.store import Rows, failed, first_line
from secondsource.graphstore.tables.untrusted import refusal
from secondsource.graphstore.tables.views import Field, View, commented
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_MEANINGS = {
    "division": "7 / 2 = 3.5",
    "averages": "(SELECT avg(n) FROM (SELECT 1 AS n UNION ALL SELECT 2) AS two) = 1.5",
    "case": "CAST('a' AS TEXT) <> 'A' AND lower('É') = 'é'",
    "accents": "CAST('e' AS TEXT) <> 'é'",
    "empty values": "'' IS NOT NULL AND CAST('a ' AS TEXT) <> 'a'",
    "quotes in text": r"length('\''') = 2",
    "weekdays": "EXTRACT(ISODOW FROM DATE '2024-01-07') = 7",
}
"""What must hold in a warehouse that is untried, before it is asked anything else."""


class WarehouseStore(ServerStore):
    # All at once, since a model has only one more try.
    _INSTEAD = (
        ". This one has no lists, series, string_agg, mode, first, last, product, split_part, ROLLUP or "
        "regexp function but regexp_matches. Use arg_min, arg_max, or GROUP BY with rank(), for a first, "
        "last or commonest value; a row for each item of a list; substring with strpos; and UNION ALL"
    )

    def __init__(self, connection: Connection, settings: TableSettings, use_cache: bool) -> None:
        super().__init__(connection.name, settings)
        self._connection, self._use_cache = connection, use_cache
        self._translator = Translator(connection.dialect)
        self._listed: list[ListedTable] = []
        self._digests: dict[str, object] = {}
        self._version: object = None
        self.refresh()

    def close(self) -> None:
        self._connection.close()

    def _catch_up(self) -> bool:
        is_first, earlier = not self._listed, self._version
        self._listed = self._connection.begin()
        self._digests = {}
        if is_first and self._connection.untried:
            self._require_our_meanings()
        if self.outlines or (is_first and len(self._listed) > MOST_READ_WHOLE):
            self.outlines = [table.outline for table in self._listed]
            return True
        self._read({})
        return self._version is not earlier

    def _read(self, names: Mapping[str, str]) -> None:
        tables = [table for table in self._listed if not names or table.title in names]
        version = [(table, names.get(table.title), self._digest(table)) for table in tables]
        if version == self._version:
            return
        self._version = None
        cache = None
        if self._use_cache and not self._connection.untried:
            cache = ProfileCache(repr((self.name, sorted(names))), version, self._settings)
        self._profile(map(self._view, tables), names, cache)
        if untried := self._connection.untried:
            warning = (
                f"secondsource is untried on {untried}, whose time zones, collations and arithmetic may "
                f"differ from what it expects. Confirm any verdict that rests on {self.name}."
            )
            self.schema = replace(self.schema, warnings=(warning, *self.schema.warnings))
        types = {ref: column.sql_type for ref, column in self.schema.columns.items()}
        self._translator = Translator(self._connection.dialect, self._views, types)
        self._version = version

    def _digest(self, table: ListedTable) -> object:
        """Equal to an earlier one only if the table's rows are the same. None for a view that fails."""
        if table.title not in self._digests:
            sql = self._connection.digest(table)
            try:
                self._digests[table.title] = list(self._connection.run(sql)) if sql else object()
            except StoreError:
                if not table.is_view:
                    raise
                self._digests[table.title] = None
        return self._digests[table.title]

    def _view(self, table: ListedTable) -> View:
        source = ".".join(map(quoted, table.path))
        if self._digest(table) is None:
            return View(table.title, source, (), warnings=("skipped: the view fails or takes too long.",))
        readable = [(column.header, column.family) for column in table.columns if column.family]
        fields = typed_fields(source, readable, self._of_source)
        if self._connection.dialect == "mysql":
            fields = tuple(self._without_zero_dates(field, source) for field in fields)
            fields = tuple(self._spelt_as_its_target(field, table, source) for field in fields)
        return View(
            table.title,
            source,
            commented(fields, {column.header: column.comment for column in table.columns}),
            table.caption,
            table.key,
            table.references,
            tuple(
                f"skipped the column {column.header!r}, of type {column.sql_type}."
                for column in table.columns
                if not column.family
            ),
            namespace="".join(table.path[-2:-1]),
        )

    def _without_zero_dates(self, field: Field, source: str) -> Field:
        """MariaDB may hold 0000-00-00 for an empty date."""
        real = f"month({quoted(field.header)}) * day({quoted(field.header)}) > 0"
        if field.kind == "date" and self._of_source(f"SELECT 1 FROM {source} WHERE NOT {real} LIMIT 1"):
            return replace(field, sql=f"CASE WHEN {real} THEN {field.sql} END")
        return field

    def _spelt_as_its_target(self, field: Field, table: ListedTable, source: str) -> Field:
        """Under MariaDB's collations the foreign key 'ab' may point at 'AB', which our joins would miss."""
        reference = next((each for each in table.references if each.header == field.header), None)
        if not reference or field.kind != "text":
            return field
        target = ".".join(map(quoted, (*table.path[:-1], reference.target_title)))
        theirs, ours = f"_target.{quoted(reference.target_header)}", f"{source}.{quoted(field.header)}"
        pairs = f"{source} JOIN {target} AS _target ON {theirs} = {ours}"
        differ = f"CAST({theirs} AS TEXT) <> CAST({ours} AS TEXT)"
        if not self._of_source(f"SELECT 1 FROM {pairs} WHERE {differ} LIMIT 1"):
            return field
        [key] = typed_fields(target, [(reference.target_header, "text")], self._of_source)
        found = f"SELECT min({key.sql}) FROM {target} AS _target WHERE {theirs} = {ours}"
        return replace(field, sql=f"coalesce(({found}), {field.sql})")

    def _of_source(self, sql: str) -> Rows:
        """Runs a query of ours on the warehouse's own tables and columns."""
        return list(self._connection.run(self._translator.translate_plain(sql)))

    def _require_our_meanings(self) -> None:
        for subject, test in _MEANINGS.items():
            try:
                holds = self.rows(f"SELECT CASE WHEN {test} THEN 1 ELSE 0 END") == [(1,)]
            except StoreError:
                holds = False
            if not holds:
                raise InputError(
                    f"secondsource is untried on {self._connection.untried}, and {self.name} treats "
                    f"{subject} otherwise than it expects. Export the tables to Parquet, and name those."
                )

    def _use_views(self) -> None:
        self._translator = Translator(self._connection.dialect, self._views)

    def _answer(self, query: exp.Expr) -> Rows:
        with self._lock:
            return list(self._stream(query))

    def _answer_vetted(self, query: exp.Expr) -> Rows:
        assert isinstance(query, exp.Query)
        self._require_valid(query)
        query = query.unnest().copy()
        # A query around it would lose its order in MariaDB.
        limit = query.args.get("limit")
        if limit and not limit.expression.is_int:
            raise refusal("its LIMIT is not a plain number")
        if not limit or limit.expression.to_py() > MOST_ROWS:
            query.set("limit", exp.Limit(expression=exp.Literal.number(MOST_ROWS + 1)))
        try:
            with self._lock:
                return within_size(self._stream(query))
        except UnsupportedError as error:
            raise refusal(first_line(error)) from None

    def _stream(self, query: exp.Expr) -> Iterator[tuple[Any, ...]]:
        translation = self._translator.translate(query)
        with closing(self._connection.run(translation.sql)) as rows:
            yield from map(translation.read, rows)

    def _require_valid(self, query: exp.Query) -> None:
        """Has DuckDB read the query, over empty tables.

        A warehouse may answer what is an error there, such as a sum of text or a column that is not grouped.
        """
        with duckdb.connect(config={"enable_external_access": False, "threads": 1}) as empty:
            try:
                for name in {table.name for table in query.find_all(exp.Table)} & self.schema.by_name.keys():
                    columns = (f"{quoted(c.name)} {c.sql_type}" for c in self.schema.by_name[name].columns)
                    empty.execute(f"CREATE TABLE {quoted(name)} ({', '.join(columns)})")
                empty.execute(f"DESCRIBE {query.sql('duckdb', comments=False)}")
            except duckdb.Error as error:
                raise failed(self.name, error) from None

    def _is_allowed(self, node: exp.Expr) -> bool:
        name = node.name.lower() if isinstance(node, exp.Anonymous) else node.key
        is_listed = super()._is_allowed(node) or isinstance(node, exp.TryCast)
        return is_listed and name not in vocabulary("server")["only_postgres"]
