"""Tables on a PostgreSQL server, which does all the work, in one read-only snapshot for each check."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import closing, suppress
from datetime import date, datetime
from itertools import groupby
from typing import Any

import psycopg
import sqlglot
from psycopg.abc import Buffer
from psycopg.types.datetime import DateLoader, TimestampLoader
from sqlglot import exp

from secondsource.graphstore.tables.catalog import MOST_READ_WHOLE, Outline
from secondsource.graphstore.tables.profiling.declared_types import Family, typed_fields
from secondsource.graphstore.tables.profiling.measuring import Ask
from secondsource.graphstore.tables.quoting import literal, quoted
from secondsource.graphstore.tables.sandbox import MOST_ROWS
from secondsource.graphstore.tables.servers.postgres_address import Address
from secondsource.graphstore.tables.servers.postgres_dialect import for_postgres
from secondsource.graphstore.tables.servers.server_store import ServerStore, within_size
from secondsource.graphstore.tables.store import Rows, failed, first_line, timed_out
from secondsource.graphstore.tables.views import Reference, View, commented
from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import TableSettings

_CONNECTION_DEFAULTS = {
    "connect_timeout": "10",
    "application_name": "secondsource",
    # A server that vanishes cannot enforce its timeout, so the connection itself must notice.
    "keepalives_idle": "15",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    "tcp_user_timeout": "30000",
}
# LOCAL, so that nothing outlasts the transaction on a pooled connection. An idle snapshot holds
# back the server's vacuum, so the server may end it; the next refresh connects again.
_SETTINGS = """
    SET LOCAL statement_timeout = {timeout}; SET LOCAL idle_in_transaction_session_timeout = '20min';
    SET LOCAL standard_conforming_strings = on; SET LOCAL DateStyle = ISO; SET LOCAL search_path = pg_catalog;
    SET LOCAL TimeZone = 'UTC'; SAVEPOINT unlocked
"""

_COLUMNS = """
    SELECT c.oid, n.nspname, c.relname, obj_description(c.oid, 'pg_class'),
        a.attnum, a.attname, col_description(c.oid, a.attnum), base.typname, base.typtype
    FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
    JOIN pg_attribute a ON a.attrelid = c.oid AND a.attnum > 0 AND NOT a.attisdropped
    JOIN pg_type t ON t.oid = a.atttypid
    JOIN pg_type base ON base.oid = coalesce(nullif(t.typbasetype, 0), t.oid)
    WHERE c.relkind IN ('r', 'p', 'v', 'm') AND NOT c.relispartition AND c.relispopulated
        AND n.nspname = ANY({schemas}) AND has_column_privilege(c.oid, a.attnum, 'SELECT')
        AND NOT EXISTS (
            SELECT FROM pg_depend WHERE classid = 'pg_class'::regclass AND objid = c.oid AND deptype = 'e')
    ORDER BY array_position({schemas}, n.nspname::text), c.relname, a.attnum
"""
_CONSTRAINTS = """
    SELECT conrelid, contype, conkey, confrelid, confkey FROM pg_constraint
    WHERE contype = 'p' OR (contype = 'f' AND cardinality(conkey) = 1) ORDER BY conname
"""
_FAMILIES: dict[Family, tuple[str, ...]] = {
    "text": ("text", "varchar", "bpchar", "citext", "name"),
    "name": ("uuid", "time", "inet"),
    "integer": ("int2", "int4"),
    "decimal": ("int8",),
    "numeric": ("numeric",),
    "money": ("money",),
    "float": ("float4",),
    "double": ("float8",),
    "date": ("date",),
    "timestamp": ("timestamp",),
    "zoned timestamp": ("timestamptz",),
    "boolean": ("bool",),
}
_FAMILY_OF = {sql_type: family for family, types in _FAMILIES.items() for sql_type in types}


class _EndlessDate(DateLoader):
    def load(self, data: Buffer) -> date:
        return {b"infinity": date.max, b"-infinity": date.min}.get(bytes(data)) or super().load(data)


class _EndlessTimestamp(TimestampLoader):
    def load(self, data: Buffer) -> datetime:
        return {b"infinity": datetime.max, b"-infinity": datetime.min}.get(bytes(data)) or super().load(data)


class PostgresStore(ServerStore):
    def __init__(self, address: Address, settings: TableSettings) -> None:
        super().__init__(address.name, settings)
        self._address = address
        self._version = ""
        self._selects: dict[str, exp.Query] = {}
        self._connection = self._connect()
        self.refresh()

    def close(self) -> None:
        self._connection.close()

    def _connect(self) -> psycopg.Connection[Any]:
        parameters: dict[str, Any] = _CONNECTION_DEFAULTS | self._address.parameters
        parameters["client_encoding"] = "utf8"
        try:
            connection = psycopg.connect(prepare_threshold=None, **parameters)
        except (psycopg.Error, UnicodeError) as error:
            # Raised below, so that the driver's error, which holds the password, is not chained.
            cause = first_line(self._address.hide(str(error)))
        else:
            connection.read_only = True
            connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
            connection.adapters.register_loader("date", _EndlessDate)
            connection.adapters.register_loader("timestamp", _EndlessTimestamp)
            return connection
        raise InputError(f"Cannot reach {self.name}: {cause}. Check the URL and that the server is up.")

    def _catch_up(self) -> bool:
        with suppress(psycopg.Error):
            self._connection.rollback()
        if self._connection.closed:
            self._connection = self._connect()
        try:
            # The snapshot's bounds stay the same until somebody on the server writes.
            start = "SELECT CAST(txid_current_snapshot() AS text), CAST(current_schemas(false) AS text[])"
            [(version, schemas)] = self._connection.execute(start).fetchall()
            timeout = max(1, round(self._settings.timeout * 1000))
            self._connection.execute(_SETTINGS.format(timeout=timeout).encode())
        except psycopg.Error as error:
            raise failed(self.name, self._address.hide(str(error))) from None
        if version == self._version:
            return False
        is_first, self._version = not self.schema.tables, ""
        self._listed = self._run(
            _COLUMNS.format(schemas=f"ARRAY[{', '.join(map(literal, schemas))}]::text[]")
        )
        self._constraints = self._run(_CONSTRAINTS)
        if self.outlines or (is_first and len(_titles(self._listed)) > MOST_READ_WHOLE):
            self.outlines = _outlines(self._listed, self._constraints)
        else:
            self._read({})
        self._version = version
        return True

    def _read(self, names: Mapping[str, str]) -> None:
        self._selects = {}
        self._profile(_server_views(self._listed, self._constraints, self.rows, names), names)

    def _use_views(self) -> None:
        self._selects = {
            view.name: sqlglot.parse_one(view.select, read="duckdb", into=exp.Select) for view in self._views
        }

    def _answer(self, query: exp.Expr) -> Rows:
        return self._run(for_postgres(query, self._selects, self.schema))

    def _answer_vetted(self, query: exp.Expr) -> Rows:
        sql = for_postgres(query, self._selects, self.schema)
        return self._run(f"SELECT * FROM ({sql}) AS result LIMIT {MOST_ROWS + 1}", streamed=True)

    def _run(self, sql: str, *, streamed: bool = False) -> Rows:
        with self._lock:
            try:
                with self._connection.cursor() as cursor:
                    return _stream(cursor, sql) if streamed else cursor.execute(sql.encode()).fetchall()
            except psycopg.errors.QueryCanceled:
                problem = timed_out(self.name, self._settings.timeout)
            except (psycopg.Error, UnicodeError) as error:
                problem = failed(self.name, self._address.hide(str(error)))
            finally:
                # This keeps the snapshot through an error, and frees locks that would hold up a migration.
                with suppress(psycopg.Error):
                    self._connection.execute("ROLLBACK TO unlocked")
        raise problem


def _stream(cursor: psycopg.Cursor[Any], sql: str) -> Rows:
    """Streams the rows. That uses the extended protocol, in which the server takes one statement."""
    with closing(cursor.stream(sql.encode())) as stream:  # type: ignore[type-var]
        return within_size(stream)


def _titles(listed: Rows) -> dict[int, str]:
    """By oid. A table that an earlier schema of the search path hides has its own schema in front."""
    oids: dict[str, int] = {}
    for oid, schema, name in dict.fromkeys(row[:3] for row in listed):
        oids[f"{schema}.{name}" if name in oids else name] = oid
    return {oid: title for title, oid in oids.items()}


def _outlines(listed: Rows, constraints: Rows) -> list[Outline]:
    titles = _titles(listed)
    targets: dict[int, list[str]] = defaultdict(list)
    for oid, _, _, target, _ in constraints:
        targets[oid] += [titles[target]] if target in titles else []
    return [
        Outline(titles[oid], tuple(row[5] for row in rows), comment or "", tuple(targets[oid]))
        for (oid, _, _, comment), rows in groupby(listed, lambda row: row[:4])
    ]


def _server_views(listed: Rows, constraints: Rows, translated: Ask, only: Collection[str]) -> Iterator[View]:
    headers, titles = {(row[0], row[4]): row[5] for row in listed}, _titles(listed)
    for (oid, schema, name, comment), rows in groupby(listed, lambda row: row[:4]):
        if only and titles[oid] not in only:
            continue
        columns: list[tuple[str, Family]] = []
        warnings, comments = [], {}
        for *_, header, said, sql_type, category in rows:
            comments[header] = said
            if family := "name" if category == "e" else _FAMILY_OF.get(sql_type):
                columns.append((header, family))
            else:
                warnings.append(f"skipped the column {header!r}, of type {sql_type}.")
        source = f"{quoted(schema)}.{quoted(name)}"
        own = [constraint[1:] for constraint in constraints if constraint[0] == oid]
        yield View(
            titles[oid],
            source,
            commented(typed_fields(source, columns, translated), comments),
            comment or "",
            tuple(headers.get((oid, at), "") for kind, key, _, _ in own if kind == "p" for at in key),
            tuple(
                Reference(headers[oid, key[0]], titles[target], headers[target, target_key[0]])
                for kind, key, target, target_key in own
                if kind == "f" and (oid, key[0]) in headers and (target, target_key[0]) in headers
            ),
            tuple(warnings),
            namespace=schema,
        )
