"""What is known of a store's tables without asking it a question."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from typing import Literal

from secondsource.schemas.table_assertion import Figure

ColumnKind = Literal["text", "number", "date", "boolean"]
FEW_VALUES = 60
MIXED_ZONES = "mixed"


@dataclass(frozen=True)
class Column:
    table: str
    name: str
    """A lower-case identifier, made from the header."""
    header: str
    """As the user wrote it."""
    kind: ColumnKind
    unit: str = ""
    """As `Quantity.unit`, from the header or the cells."""
    distinct: int = 0
    empty: int = 0
    values: tuple[str, ...] = ()
    """Every distinct value of a text or boolean column, if there are at most FEW_VALUES."""
    low: Decimal | date | None = None
    high: Decimal | date | None = None
    whole: bool = False
    """Every value is a whole number."""
    derived: bool = False
    """The store made it, as with a full name from its parts, or whole units from cents."""
    why_text: str = ""
    """Why cells that look like numbers or dates are kept as text, and the cure, as whole sentences."""
    sql_type: str = ""
    """As queries see it, without a width: TEXT, BOOLEAN, DATE, TIMESTAMP, INTEGER, DECIMAL or DOUBLE."""
    scaled: bool = False
    """A scale that its header, title or cells state is already multiplied into the values."""
    zone: str = ""
    """The zone whose clock its times show: UTC, an offset such as "-04:00", an abbreviation such as "CET",
    or MIXED_ZONES. Empty if the cells state none."""
    comment: str = ""
    """What its database, or dbt, says of it."""

    @property
    def ref(self) -> str:
        return f"{self.table}.{self.name}"


@dataclass(frozen=True)
class Doubt:
    """Something in a table that may have been misread. No figure that it could change is given."""

    cause: str
    cure: str
    columns: tuple[int, ...]
    """The positions of the columns that it touches."""
    is_of_rows: bool = False
    """Some rows may not be data. That changes counts and what sums up the columns, but no single value."""

    def __str__(self) -> str:
        return f"{self.cause} {self.cure}"


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    """As the user wrote it."""
    rows: int
    columns: tuple[Column, ...]
    key: tuple[str, ...] = ()
    """The columns that tell its rows apart, if any do: its grain."""
    label: str = ""
    """The column by which people call one of its rows, if there is one."""
    caption: str = ""
    doubts: tuple[Doubt, ...] = ()
    namespace: str = ""
    """The database's schema that holds it, if it has one."""


@dataclass(frozen=True)
class Join:
    """A foreign key: each row of `table` points at one row of `target` at most."""

    table: str
    column: str
    target: str
    target_column: str


@dataclass(frozen=True)
class MetricPart:
    """One aggregate of a metric, with all its filters."""

    sql: str
    figure: Figure
    dated_by: str
    """The ref of the column that puts its rows in periods, if it has one."""


@dataclass(frozen=True)
class Metric:
    """A figure that is declared with the data, as in a dbt project."""

    names: tuple[str, ...]
    origin: str
    """What a receipt calls it."""
    description: str = ""
    sql: str = ""
    parts: tuple[MetricPart, ...] = ()
    figure: Figure | None = None
    """The whole of it, if one figure can say that."""
    obstacle: str = ""
    """Why it cannot be applied exactly, as a clause. It then has no query."""
    measured: Figure | None = None
    """What it adds up or counts, if that is known. It may be known in spite of an obstacle."""
    is_a_measure: bool = False
    """It is only what metrics are built from, so its name may be an everyday word for something else."""


@dataclass(frozen=True)
class Schema:
    tables: tuple[Table, ...]
    joins: tuple[Join, ...] = ()
    fiscal_year_starts: int = 1
    """A month. A fiscal year is named for the year in which it ends."""
    warnings: tuple[str, ...] = ()
    """What was skipped or assumed in reading the tables."""
    metrics: tuple[Metric, ...] = ()

    @cached_property
    def by_name(self) -> dict[str, Table]:
        return {table.name: table for table in self.tables}

    @cached_property
    def columns(self) -> dict[str, Column]:
        """By `Column.ref`."""
        return {column.ref: column for table in self.tables for column in table.columns}
