"""A store of very many tables, of which only those that a check needs are opened and profiled."""

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.store import Cell, NoRows, Rows, Store
from secondsource.schemas.errors import StoreError
from secondsource.schemas.settings import TableSettings

if TYPE_CHECKING:
    from secondsource.graphstore.tables.catalog import Outline

_MOST_OWNERS = 3


class Listed(Store, Protocol):
    """A store that lists its tables, and reads them only when told to."""

    @property
    def outlines(self) -> "Sequence[Outline]":
        """As of the last `refresh`."""

    def read(self, names: "Mapping[Outline, str]") -> None:
        """From now on it is a store of these tables, under these names."""


class WideStore:
    """Its `schema` is that of the open tables. Each check starts from those that the settings name."""

    def __init__(self, listed: Listed, settings: TableSettings) -> None:
        self.name, self.listed, self.settings = listed.name, listed, settings
        self._nothing = Schema((), fiscal_year_starts=settings.fiscal_year_starts)
        self._list()

    @property
    def schema(self) -> Schema:
        return self.listed.schema if self._has_rows() else self._nothing

    def open(self, names: Iterable[str]) -> None:
        """Adds these tables to the open ones."""
        self.opened |= self.catalog.outlines.keys() & names

    def refresh(self) -> bool:
        if self.listed.refresh():
            self._list()
        self.opened = self._always_open
        return True

    def rows(self, sql: str) -> Rows:
        if not self._has_rows():
            raise self._empty()
        return self.listed.rows(sql)

    def untrusted_results(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        self.open(name for sql in queries for name in self.tables_read(sql))
        return self.listed.untrusted_results(queries) if self._has_rows() else [self._empty()] * len(queries)

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        return self.listed.cells(phrases) if self._has_rows() else {}

    def close(self) -> None:
        self.listed.close()

    def tables_read(self, sql: str) -> list[str]:
        from secondsource.graphstore.tables.untrusted import tables_written

        found = (self.catalog.named_in(each) for each in tables_written(sql))
        return list(dict.fromkeys(name for names in found for name in names[:1]))

    def defined_by(self, meaning: str) -> list[str]:
        """The tables that a definition names, or else the few that have a column which it names."""
        said = set(meaning.lower().split())
        owners = [name for name, columns in self.catalog.columns.items() if not said.isdisjoint(columns)]
        return self.catalog.named_in(meaning) or owners[:_MOST_OWNERS]

    def _list(self) -> None:
        from secondsource.graphstore.tables.catalog import Catalog

        self.catalog = Catalog(self.listed.outlines)
        settings = self.settings
        joined = (f'"{ref}"' for pair in settings.joins.items() for ref in pair)
        meanings = (*settings.metrics.values(), *settings.synonyms.values(), *joined)
        self.opened = self._always_open = frozenset(
            name for each in meanings for name in self.defined_by(each)
        )
        self._read: frozenset[str] | None = None
        self._is_empty = True

    def _has_rows(self) -> bool:
        """Reads the open tables, unless they were the last to be read."""
        if not self.opened:
            return False
        if self.opened != self._read:
            self._read = None
            try:
                outlines = self.catalog.outlines.items()
                self.listed.read({outline: name for name, outline in outlines if name in self.opened})
                self._is_empty = False
            except NoRows:
                self._is_empty = True
            self._read = self.opened
        return not self._is_empty

    def _empty(self) -> StoreError:
        return StoreError(f"The query reads no table of {self.name} that has any rows.")


def open_named(stores: Iterable[Store], text: str) -> None:
    """In each wide store, opens the tables that an assertion or a definition names, with their joins."""
    for store in stores:
        if isinstance(store, WideStore):
            store.open(store.catalog.with_joined(store.defined_by(text)))


def whole(store: Store) -> Store:
    """The store with every table open, for what cannot be told from a part."""
    if isinstance(store, WideStore):
        store.open(store.catalog.outlines)
    return store
