"""What a store needs of a connection to a warehouse."""

from collections.abc import Generator
from dataclasses import dataclass
from typing import Any, Protocol

from secondsource.graphstore.tables.catalog import Outline
from secondsource.graphstore.tables.profiling.declared_types import Family
from secondsource.graphstore.tables.views import Reference


@dataclass(frozen=True)
class ListedColumn:
    header: str
    sql_type: str
    family: Family | None
    """None if it cannot be read."""
    comment: str | None = None


@dataclass(frozen=True)
class ListedTable:
    title: str
    path: tuple[str, ...]
    """The parts of its whole name."""
    columns: tuple[ListedColumn, ...]
    caption: str = ""
    key: tuple[str, ...] = ()
    """Only one that the warehouse enforces."""
    references: tuple[Reference, ...] = ()
    is_view: bool = False

    @property
    def outline(self) -> Outline:
        headers = tuple(column.header for column in self.columns)
        return Outline(
            self.title, headers, self.caption, tuple(each.target_title for each in self.references)
        )


class Connection(Protocol):
    """A failure raises StoreError, whose message holds no password."""

    name: str
    dialect: str
    """As sqlglot calls it."""
    untried: str
    """The warehouse's name, if no test has run on it."""

    def begin(self) -> list[ListedTable]:
        """Starts a check, on the data as it now is, and lists the tables."""

    def digest(self, table: ListedTable) -> str | None:
        """A query whose result changes when the table's rows do, if the warehouse has one."""

    def run(self, sql: str) -> Generator[tuple[Any, ...], None, None]:
        """The rows of a query in the warehouse's dialect, within the time allowed."""

    def close(self) -> None: ...
