"""What every store of tables offers."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Protocol, runtime_checkable

from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.errors import InputError, StoreError

Rows = list[tuple[Any, ...]]


class NoRows(InputError):
    """None of the tables that were read has a row."""


@dataclass(frozen=True)
class Cell:
    column: str
    """A `Column.ref`."""
    value: str
    """As stored."""


@runtime_checkable
class Store(Protocol):
    """Tables to query, in DuckDB's dialect and by the schema's names. A failure raises StoreError."""

    @property
    def name(self) -> str:
        """Its path or address, without a password."""

    @property
    def schema(self) -> Schema: ...

    def refresh(self) -> bool:
        """Catches up with the data before a check. True if the schema may have changed."""

    def rows(self, sql: str) -> Rows:
        """Runs a query that our own code wrote."""

    def untrusted_results(self, queries: Sequence[str]) -> list[Rows | StoreError]:
        """Runs SELECTs that a model or the producer wrote, locked down. A query's failure is its result."""

    def cells(self, phrases: Collection[str]) -> Mapping[str, Sequence[Cell]]:
        """The text cells that spell each phrase. A phrase is `" ".join(words(text))`."""

    def close(self) -> None: ...


@dataclass(frozen=True, eq=False)
class RowStore:
    """Tables that a function gives as rows: the short way to a `Store` of one's own.

    Their types, keys and joins are inferred as for files, and they are read again before each check.
    """

    name: str
    read: Callable[[], Mapping[str, Iterable[Mapping[str, object]]]]
    """Gives each table's rows, by its name. A row has a value for each column."""


@dataclass(frozen=True, eq=False)
class HeldTables:
    """Data frames by their names, or an open connection to DuckDB or a warehouse. They stay the user's."""

    held: Any


def run_untrusted(store: Store, sql: str) -> Rows:
    """The rows of one query that a model or the producer wrote. A failure raises StoreError."""
    [result] = store.untrusted_results([sql])
    if isinstance(result, StoreError):
        raise result
    return result


def first_line(error: object) -> str:
    return str(error).strip().partition("\n")[0][:300].rstrip(".!")


def failed(store: str, cause: object) -> StoreError:
    return StoreError(f"A query on {store} failed: {first_line(cause)}.")


def timed_out(store: str, seconds: float) -> StoreError:
    return StoreError(f"A query on {store} took over {seconds:g} s. Raise tables.timeout to allow it.")


def without_secrets(text: str, secrets: Iterable[str], shown: str) -> str:
    """The text with its secrets starred out. One may equal a name that is shown anyway."""
    for secret in secrets:
        text = text if secret in shown else text.replace(secret, "***")
    return text
