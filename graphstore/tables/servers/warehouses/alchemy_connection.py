"""A read-only connection through SQLAlchemy: to MariaDB, or to a warehouse that is untried."""

import os
import threading
from collections.abc import Generator, Iterator, Mapping
from contextlib import contextmanager, suppress
from math import ceil
from typing import Any
from warnings import catch_warnings

import sqlalchemy
from sqlalchemy import types
from sqlalchemy.dialects import mysql
from sqlalchemy.engine import ObjectKind

from secondsource.graphstore.tables.profiling.declared_types import Family
from secondsource.graphstore.tables.servers.warehouses.address import WAREHOUSES, WarehouseAddress
from secondsource.graphstore.tables.servers.warehouses.connection import ListedColumn, ListedTable
from secondsource.graphstore.tables.store import failed, first_line, timed_out, without_secrets
from secondsource.graphstore.tables.views import Reference
from secondsource.schemas.errors import InputError, StoreError

_MYSQL = (
    "SET SESSION sql_mode = 'NO_UNSIGNED_SUBTRACTION', time_zone = '+00:00', lc_time_names = 'en_US', "
    "div_precision_increment = 30, group_concat_max_len = 1073741824, max_sort_length = 16384, "
    "sql_select_limit = 18446744073709551615, sql_notes = 0, max_error_count = 64",
    "SET SESSION TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY",
)
# A cast to text takes the connection's collation, so that case, accents and spaces count in every column.
_SESSIONS = {
    "mariadb": (
        "SET NAMES utf8mb4 COLLATE utf8mb4_nopad_bin",
        *_MYSQL,
        # An idle snapshot keeps old rows alive, so the server may end it. The next check connects again.
        "SET SESSION max_statement_time = {seconds}, idle_readonly_transaction_timeout = 1200",
    ),
    "mysql": (
        "SET NAMES utf8mb4 COLLATE utf8mb4_0900_bin",
        *_MYSQL,
        "SET SESSION max_execution_time = {milliseconds}",
    ),
    "snowflake": ("ALTER SESSION SET TIMEZONE = 'UTC', STATEMENT_TIMEOUT_IN_SECONDS = {whole_seconds}",),
    "redshift": ("SET timezone TO 'UTC'", "SET statement_timeout TO {milliseconds}"),
    "databricks": ("SET TIME ZONE 'UTC'", "SET STATEMENT_TIMEOUT = {whole_seconds}"),
    "trino": ("SET TIME ZONE 'UTC'", "SET SESSION query_max_run_time = '{milliseconds}ms'"),
}
_AS_WRITTEN = {"no_parameters": True, "stream_results": True}
_TIMED_OUT = (1969, 3024)
_LIST_CUT = 1260
_TOO_LONG = (
    "a median or percentile has more values than fit the server's max_allowed_packet. "
    "Raise that, or pick the rows by row_number()"
)
_GRACE = 10
"""Seconds to wait for a server to connect, or to end a query that is over its time."""
# The first that fits.
_FAMILIES: tuple[tuple[type[Any], Family], ...] = (
    (types.Boolean, "boolean"),
    (types.BigInteger, "decimal"),
    (types.Integer, "integer"),
    (mysql.YEAR, "integer"),
    (mysql.FLOAT, "float"),
    (types.Float, "double"),
    (types.Numeric, "decimal"),
    (mysql.TIMESTAMP, "zoned timestamp"),
    (types.DateTime, "timestamp"),
    (types.Date, "date"),
    (types.String, "text"),
    (types.Uuid, "name"),
    (types.Time, "name"),
)


class AlchemyConnection:
    def __init__(self, given: WarehouseAddress | sqlalchemy.Engine | sqlalchemy.Connection, timeout: float):
        """It takes a connection of its own from a given engine, and never hands that back to the pool."""
        self._engine = _engine_at(given, timeout) if isinstance(given, WarehouseAddress) else given.engine
        url, kind = self._engine.url, self._engine.url.get_backend_name()
        if kind not in WAREHOUSES:
            raise InputError(
                f"Cannot use a SQLAlchemy engine for {kind}. Name a file by its path and PostgreSQL by its "
                f"URL, or give an engine for {', '.join(WAREHOUSES)}."
            )
        shown = sqlalchemy.URL.create(kind, url.username, None, url.host, url.port, url.database)
        self.name, self.dialect = shown.render_as_string(), WAREHOUSES[kind].dialect
        self.untried = kind
        given_as_options = (value for key, value in url.query.items() if "password" in key or "token" in key)
        self._secrets = [str(secret) for secret in (url.password, *given_as_options) if secret]
        self._timeout = timeout
        self._connection: sqlalchemy.Connection | None = None

    def begin(self) -> list[ListedTable]:
        # A new connection has a new snapshot, and none of the last one's locks.
        self.close()
        try:
            self._connection = self._engine.connect()
            self._connection.detach()
        except Exception as error:
            # Raised below, so that the driver's error, which may hold the password, is not chained.
            cause = first_line(self._hidden(error))
        else:
            return self._begun(self._connection)
        raise InputError(f"Cannot reach {self.name}: {cause}. Check the URL and that the server is up.")

    def digest(self, table: ListedTable) -> str | None:
        if self.dialect != "mysql":
            return None
        quote = self._engine.dialect.identifier_preparer.quote_identifier
        headers = [quote(column.header) for column in table.columns if column.family]
        cells = ", ".join(f"QUOTE(CAST({header} AS CHAR))" for header in headers) or "1"
        # The preparer doubles a percent sign for the driver, which is not asked to read any.
        return (
            f"SELECT COUNT(*), SUM(CAST(CONV(LEFT(MD5(CONCAT_WS(',', {cells})), 15), 16, 10) AS UNSIGNED)) "
            f"FROM {'.'.join(map(quote, table.path))}"
        ).replace("%%", "%")

    def run(self, sql: str) -> Generator[tuple[Any, ...], None, None]:
        if not (connection := self._connection):
            raise failed(self.name, "the connection is closed")
        try:
            yield from self._rows(connection, sql)
        finally:
            self._unlock(connection)

    def _unlock(self, connection: sqlalchemy.Connection) -> None:
        """Keeps the snapshot, and frees the locks that would hold up a migration."""
        if self.dialect == "mysql":
            with suppress(sqlalchemy.exc.SQLAlchemyError):
                connection.exec_driver_sql("ROLLBACK TO unlocked")

    def _rows(self, connection: sqlalchemy.Connection, sql: str) -> Iterator[tuple[Any, ...]]:
        with self._guarded(), connection.exec_driver_sql(sql, None, _AS_WRITTEN) as result:
            yield from map(tuple, result)
        if self.dialect == "mysql":
            # Where others fail, it warns, and gives a value that is cut short, zero or empty.
            with self._guarded():
                warnings = connection.exec_driver_sql("SHOW WARNINGS").all()
            for _, code, message in warnings:
                if code in _TIMED_OUT:
                    raise timed_out(self.name, self._timeout)
                raise failed(self.name, _TOO_LONG if code == _LIST_CUT else message)

    def close(self) -> None:
        if connection := self._connection:
            self._connection = None
            with suppress(sqlalchemy.exc.SQLAlchemyError):
                connection.close()

    def _begun(self, connection: sqlalchemy.Connection) -> list[ListedTable]:
        kind = "mariadb" if getattr(connection.dialect, "is_mariadb", False) else self._engine.name
        self.untried = "" if kind == "mariadb" else kind
        seconds = max(self._timeout, 0.001)
        limits = {"seconds": seconds, "milliseconds": ceil(seconds * 1000), "whole_seconds": ceil(seconds)}
        with self._guarded(is_timed=False):
            for statement in _SESSIONS.get(kind, ()):
                connection.exec_driver_sql(statement.format(**limits))
            if self.dialect == "mysql":
                connection.exec_driver_sql("START TRANSACTION READ ONLY, WITH CONSISTENT SNAPSHOT")
                connection.exec_driver_sql("SAVEPOINT unlocked")
            inspector = sqlalchemy.inspect(connection)
            if schema := inspector.default_schema_name:
                # It warns of a type that it does not know, for which the report has a warning of its own.
                with catch_warnings(action="ignore", category=sqlalchemy.exc.SAWarning):
                    tables = list(self._listed(inspector, schema))
                self._unlock(connection)
                return tables
        raise InputError(f"{self.name} names no database. Put its name after the host.")

    def _listed(self, inspector: sqlalchemy.Inspector, schema: str) -> Iterator[ListedTable]:
        dialect = self._engine.dialect

        def stored(name: str) -> str:
            return str(dialect.denormalize_name(name)) if dialect.requires_name_normalize else name

        # Most warehouses take a key on trust, so theirs are inferred and proven.
        keys = inspector.get_multi_pk_constraint() if self.dialect == "mysql" else {}
        foreign = inspector.get_multi_foreign_keys()
        captions = inspector.get_multi_table_comment() if dialect.supports_comments else {}
        views = inspector.get_view_names()
        for table, columns in sorted(inspector.get_multi_columns(kind=ObjectKind.ANY).items()):
            yield ListedTable(
                stored(table[1]),
                (stored(schema), stored(table[1])),
                tuple(_column(stored(column["name"]), column) for column in columns),
                (captions[table]["text"] or "") if table in captions else "",
                tuple(keys[table]["constrained_columns"]) if table in keys else (),
                tuple(
                    Reference(
                        key["constrained_columns"][0], key["referred_table"], key["referred_columns"][0]
                    )
                    for key in foreign.get(table, ())
                    if len(key["constrained_columns"]) == 1 and key["referred_schema"] in (None, schema)
                ),
                table[1] in views,
            )

    @contextmanager
    def _guarded(self, is_timed: bool = True) -> Iterator[None]:
        """Turns the driver's errors into ours, and drops a connection that outstays the server's limit."""
        watch = threading.Timer(self._timeout + _GRACE, self._drop)
        watch.daemon = True
        if is_timed:
            watch.start()
        try:
            yield
        except Exception as error:
            codes = getattr(getattr(error, "orig", None), "args", ())[:1]
            is_late = watch.finished.is_set() or any(code in _TIMED_OUT for code in codes)
            problem: StoreError = (
                timed_out(self.name, self._timeout) if is_late else failed(self.name, self._hidden(error))
            )
            raise problem from None
        finally:
            watch.cancel()

    def _drop(self) -> None:
        if self._connection:
            self._connection.invalidate()

    def _hidden(self, error: Exception) -> str:
        cause = getattr(error, "orig", None) or error
        return without_secrets(str(cause.args[-1] if cause.args else cause), self._secrets, self.name)


def _engine_at(address: WarehouseAddress, timeout: float) -> sqlalchemy.Engine:
    options: dict[str, object] = {}
    try:
        url = sqlalchemy.make_url(address.url)
        if url.drivername.endswith("+pymysql"):
            options = {"connect_timeout": _GRACE, "read_timeout": ceil(timeout) + _GRACE}
            password = url.query.get("password") or url.password or os.environ.get("MYSQL_PWD", "")
            # PyMySQL would send it in Latin-1, where the server's own client sends UTF-8.
            options["password"] = str(password).encode()
        return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=options)
    except (ImportError, sqlalchemy.exc.NoSuchModuleError):
        problem = address.missing_extra
    except Exception:  # A driver's error may quote the URL.
        problem = f"The driver for {address.name} does not take its URL. Check the options and the database."
    raise InputError(problem)


def _column(header: str, column: Mapping[str, Any]) -> ListedColumn:
    kind = column["type"]
    family = next((family for each, family in _FAMILIES if isinstance(kind, each)), None)
    if isinstance(kind, mysql.TINYINT | mysql.BIT):
        width = kind.length if isinstance(kind, mysql.BIT) else kind.display_width
        family = "flag" if width == 1 else family
    elif family == "timestamp" and kind.timezone:
        family = "zoned timestamp"
    return ListedColumn(header, type(kind).__name__.lower(), family, column.get("comment"))
