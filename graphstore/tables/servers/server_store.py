"""What the stores on servers share: the server does all the work, on queries that are translated for it."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

import sqlglot
from sqlglot import exp

from secondsource.graphstore.tables.catalog import Outline
from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.profiling.cell_index import CellIndex
from secondsource.graphstore.tables.profiling.inference import infer_schema
from secondsource.graphstore.tables.profiling.profile_cache import ProfileCache
from secondsource.graphstore.tables.sandbox import MOST_BYTES
from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.servers.shorthands import spelled_out
from secondsource.graphstore.tables.store import Cell, Rows, failed
from secondsource.graphstore.tables.untrusted import refusal, vetted, within_limit
from secondsource.graphstore.tables.views import View, named
from secondsource.schemas.errors import InputError, StoreError
from secondsource.schemas.settings import TableSettings

_PLAIN_TYPES = (
    *exp.DataType.NUMERIC_TYPES,
    *exp.DataType.TEMPORAL_TYPES,
    *(exp.DataType.build(name).this for name in ("text", "varchar", "boolean", "interval")),
)


class ServerStore(ABC):
    _INSTEAD = ""
    """What follows the refusal of a function, to say how else a query can be written."""

    def __init__(self, name: str, settings: TableSettings) -> None:
        self.name = name
        self._settings = settings
        self._lock = threading.RLock()
        self._views: list[View] = []
        self.schema = Schema(())
        self.outlines: list[Outline] = []
        """Of every table, if there are so many that they are read only when asked for."""
        self._index = CellIndex(self.schema, self.rows)

    def refresh(self) -> bool:
        with self._lock:
            try:
                return self._catch_up()
            except BaseException as error:
                self.close()
                if isinstance(error, StoreError):
                    raise InputError(f"Cannot read the tables. {error}") from None
                raise

    def read(self, names: Mapping[Outline, str]) -> None:
        with self._lock:
            try:
                self._read({outline.title: name for outline, name in names.items()})
            except StoreError as error:
                raise InputError(f"Cannot read the tables. {error}") from None

    def rows(self, sql: str) -> Rows:
        try:
            return self._answer(sqlglot.parse_one(sql, read="duckdb"))
        except (sqlglot.errors.SqlglotError, RecursionError) as error:
            raise failed(self.name, error) from None

    def untrusted_results(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        results: list[Rows | StoreError] = []
        for sql in queries:
            try:
                results.append(self._run_vetted(sql))
            except StoreError as error:
                results.append(error)
        return results

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        return self._index.find(phrases)

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def _catch_up(self) -> bool:
        """Does the work of `refresh`."""

    @abstractmethod
    def _read(self, names: Mapping[str, str]) -> None:
        """Profiles the tables with these titles, under these names, or else all."""

    @abstractmethod
    def _answer(self, query: exp.Expr) -> Rows:
        """Translates and runs a query of ours."""

    @abstractmethod
    def _answer_vetted(self, query: exp.Expr) -> Rows:
        """Translates and runs someone else's, up to one row more than is allowed."""

    @abstractmethod
    def _use_views(self) -> None:
        """From now on, translates the names of `_views`."""

    def _profile(
        self, views: Iterable[View], names: Mapping[str, str], cache: ProfileCache | None = None
    ) -> None:
        """The views are not drawn on if the cache has their profile."""
        if cache and (learned := cache.read()):
            self._views, self.schema = learned.views, learned.schema
            self._use_views()
        else:
            found = [replace(view, name=names.get(view.title, "")) for view in views]
            self._views = named([view for view in found if view.fields])
            self._use_views()
            skipped = [view for view in found if not view.fields]
            self.schema = infer_schema(self.name, self._views, self._settings, self.rows, skipped)
            if cache:
                cache.write(self._views, self.schema)
        self._index = CellIndex(self.schema, self.rows)

    def _run_vetted(self, sql: str) -> Rows:
        query = vetted(sql, self._views)
        for node in query.walk():
            if not self._is_allowed(node):
                raise refusal(f"{node.sql('duckdb')[:80]!r} is not allowed on a server{self._INSTEAD}")
        try:
            return within_limit(self._answer_vetted(spelled_out(query, self.schema)))
        except (sqlglot.errors.SqlglotError, RecursionError) as error:
            raise failed(self.name, error) from None

    def _is_allowed(self, node: exp.Expr) -> bool:
        allowed = vocabulary("server")
        match node:
            case exp.Anonymous():
                return node.name.lower() in allowed["named_functions"]
            case exp.DataType():
                return node.this in _PLAIN_TYPES
            case exp.Var():
                return node.name.isalpha()
            case exp.Table():
                return isinstance(node.this, exp.Identifier)
        return node.key in allowed["syntax"] or node.key in allowed["functions"]


def within_size(stream: Iterable[tuple[Any, ...]]) -> Rows:
    """The rows of someone else's query, which is refused as soon as they are too large."""
    rows, size = [], 0
    for row in stream:
        rows.append(row)
        size += sum(len(value) for value in row if isinstance(value, str))
        if size > MOST_BYTES:
            raise refusal("its result is too large")
    return rows
