"""The tables and views of a Spark session's current database."""

import re
import threading
import uuid
from collections.abc import Generator, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from typing import Any
from urllib.parse import unquote

from secondsource.graphstore.tables.profiling.declared_types import Family
from secondsource.graphstore.tables.servers.warehouses.address import WarehouseAddress
from secondsource.graphstore.tables.servers.warehouses.connection import ListedColumn, ListedTable
from secondsource.graphstore.tables.store import failed, timed_out, without_secrets
from secondsource.schemas.errors import InputError

_LISTING = 120
"""Seconds for listing the tables, which may have to start Spark's catalog."""
_SETTINGS = {
    "spark.sql.session.timeZone": "UTC",
    # Otherwise a sum that overflows wraps round, and a cast that fails gives an empty value.
    "spark.sql.ansi.enabled": "true",
    # Otherwise a backslash would not escape a quote, and a value could end its literal.
    "spark.sql.parser.escapedStringLiterals": "false",
    "spark.sql.parser.quotedRegexColumnNames": "false",
    # Otherwise ${...} in a value would be replaced by a setting or an environment variable.
    "spark.sql.variable.substitute": "false",
}
_FAMILIES: dict[str, Family] = {
    **dict.fromkeys(("string", "varchar", "char"), "text"),
    **dict.fromkeys(("byte", "short", "integer"), "integer"),
    **dict.fromkeys(("long", "decimal"), "decimal"),
    "float": "float",
    "double": "double",
    "date": "date",
    "timestamp": "zoned timestamp",
    "timestamp_ntz": "timestamp",
    "boolean": "boolean",
}


class SparkConnection:
    dialect = "spark"
    untried = ""

    def __init__(self, given: Any, timeout: float) -> None:
        """`given` is the address of a Spark Connect server, or a `SparkSession`, which stays its owner's."""
        self._address = given if isinstance(given, WarehouseAddress) else None
        self._session: Any = None if self._address else given
        self._timeout = timeout
        self.name = self._address.name if self._address else "spark://"
        if not self._address:
            with self._working(_LISTING):
                self.name += f"{given.catalog.currentCatalog()}/{given.catalog.currentDatabase()}"

    def begin(self) -> list[ListedTable]:
        found = {}
        if self._address:
            # A session remembers which files a table had.
            self.close()
            self._session = _session_at(self._address)
        with self._working(max(self._timeout, _LISTING)):
            catalog = self._session.catalog
            if self._address and (database := self.name.rpartition("/")[2]):
                catalog.setCurrentDatabase(database)
            place = (catalog.currentCatalog(), catalog.currentDatabase())
            # A temporary view hides a table of its name.
            for table in sorted(catalog.listTables(), key=lambda table: table.isTemporary):
                path = (table.name,) if table.isTemporary else (*place, table.name)
                columns = tuple(
                    ListedColumn(
                        field.name,
                        field.dataType.simpleString(),
                        _FAMILIES.get(field.dataType.typeName()),
                        field.metadata.get("comment"),
                    )
                    for field in self._session.table(_quoted(*path)).schema.fields
                )
                found[table.name] = ListedTable(table.name, path, columns, table.description or "")
        return [found[name] for name in sorted(found)]

    def digest(self, table: ListedTable) -> str:
        headers = [_quoted(column.header) for column in table.columns if column.family]
        # The hash passes over an empty value, so it would not see one move to the next column.
        cells = ", ".join(f"{header}, {header} IS NULL" for header in headers) or "1"
        return f"SELECT COUNT(*), SUM(CAST(XXHASH64({cells}) AS DECIMAL(38, 0))) FROM {_quoted(*table.path)}"

    def run(self, sql: str) -> Generator[tuple[Any, ...], None, None]:
        with self._working(self._timeout):
            rows = self._session.sql(sql).collect()
        yield from map(tuple, rows)

    def close(self) -> None:
        if self._address and (session := self._session):
            self._session = None
            with suppress(Exception):  # The server may have gone.
                session.stop()

    @contextmanager
    def _working(self, seconds: float) -> Iterator[None]:
        """Gives the session our settings for the while, and stops our jobs when their time is up."""
        done, is_late = threading.Event(), threading.Event()
        tag = f"secondsource-{uuid.uuid4().hex}"

        def watch() -> None:
            wait = seconds
            # A query is several jobs, and may be between two of them.
            while not done.wait(wait):
                is_late.set()
                self._session.interruptTag(tag)
                wait = 0.5

        try:
            theirs = {key: self._session.conf.get(key) for key in _SETTINGS}
            changed = {key: value for key, value in theirs.items() if value != _SETTINGS[key]}
            self._session.addTag(tag)
            threading.Thread(target=watch, daemon=True).start()
            try:
                for key in changed:
                    self._session.conf.set(key, _SETTINGS[key])
                yield
            finally:
                done.set()
                self._session.removeTag(tag)
                for key, value in changed.items():
                    self._session.conf.set(key, value)
        except Exception as error:
            tokens = re.findall(";token=([^;]+)", self._address.url) if self._address else []
            cause = without_secrets(str(error), [*tokens, *map(unquote, tokens)], self.name)
            raise (timed_out(self.name, seconds) if is_late.is_set() else failed(self.name, cause)) from None


def _session_at(address: WarehouseAddress) -> Any:
    try:
        for module in ("grpc", "pandas", "pyarrow"):
            import_module(module)
        sessions = import_module("pyspark.sql.connect.session")
    except ImportError:
        raise InputError(address.missing_extra) from None
    server, options = address.name.rpartition("/")[0], address.url.removeprefix(address.name)
    # The builder would make it the process's default session, and it would try a dead server for ten minutes.
    with suppress(Exception):  # Its error may quote the URL.
        session = sessions.SparkSession(f"{server}/{options}")
        session.client.set_retry_policies([])
        return session
    raise InputError(f"Spark does not take the URL of {address.name}. Check its options.")


def _quoted(*path: str) -> str:
    return ".".join("`" + part.replace("`", "``") + "`" for part in path)
