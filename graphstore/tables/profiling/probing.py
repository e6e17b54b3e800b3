"""Cheap looks at a store's data, which give nothing where a query fails."""

import weakref
from collections.abc import Callable, Sequence
from datetime import date, timedelta
from decimal import Decimal
from functools import wraps
from itertools import pairwise
from typing import Literal, TypeVar

from secondsource.graphstore.tables.column_names import is_identifier, vocabulary
from secondsource.graphstore.tables.quoting import quoted
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.graphstore.tables.store import Rows, Store
from secondsource.schemas.errors import StoreError

T = TypeVar("T")
Step = Literal["", "daily", "weekdays", "weekly", "month starts", "month ends", "monthly", "quarter starts",
               "quarter ends", "quarterly", "year starts", "year ends", "yearly"]  # fmt: skip

_MOST_DAYS = 40_000
_STEPS_OF_MONTHS: dict[int, tuple[Step, Step, Step]] = {
    1: ("month starts", "month ends", "monthly"),
    3: ("quarter starts", "quarter ends", "quarterly"),
    12: ("year starts", "year ends", "yearly"),
}


def once_per_schema(find: Callable[[Store], T]) -> Callable[[Store], T]:
    """Keeps a result for as long as the store's schema object lives. Equal schemas may hide other data."""
    kept: dict[int, T] = {}

    @wraps(find)
    def cached(store: Store) -> T:
        schema = store.schema
        if id(schema) not in kept:
            kept[id(schema)] = find(store)
            weakref.finalize(schema, kept.pop, id(schema), None)
        return kept[id(schema)]

    return cached


def probe(store: Store, sql: str) -> Rows:
    """The query's rows, or none if it fails."""
    try:
        return store.rows(sql)
    except StoreError:
        return []


def head(table: Table, columns: Sequence[Column], rows: int) -> str:
    """What follows FROM to read only a table's first rows."""
    listed = ", ".join(quoted(column.name) for column in columns)
    return f"(SELECT {listed} FROM {quoted(table.name)} LIMIT {rows}) AS head"


def is_named(column: Column, listed: str) -> bool:
    """Whether its name has a word of one of the lists under [traps]."""
    return not set(column.name.split("_")).isdisjoint(vocabulary("traps")[listed])


def is_period(column: Column) -> bool:
    """Whether it names a year, a quarter or the like without being a date."""
    *before, last = column.name.split("_")
    is_label = column.kind == "text" or (column.whole and not column.unit)
    return is_label and "per" not in before and last in vocabulary("keys")["periods"]


def is_code(column: Column) -> bool:
    """Whether its whole numbers name things and measure nothing."""
    is_classed = column.name.split("_")[-1] in vocabulary("traps")["codes"]
    return column.whole and not column.unit and (is_classed or is_identifier(column.name))


def is_fraction(column: Column) -> bool:
    """Whether all its values lie in 0..1."""
    return all(isinstance(end, Decimal) and 0 <= end <= 1 for end in (column.low, column.high))


@once_per_schema
def days_held(store: Store) -> dict[str, list[date]]:
    """The days of each date column, sorted, by `Column.ref`."""
    found = {}
    for column in store.schema.columns.values():
        if column.kind == "date":
            name = quoted(column.name)
            days = f"SELECT DISTINCT CAST({name} AS DATE) FROM {quoted(column.table)}"
            rows = probe(store, f"{days} WHERE {name} IS NOT NULL ORDER BY 1 LIMIT {_MOST_DAYS}")
            # The last date of all stands for "never", and has no next day.
            found[column.ref] = [day for (day,) in rows if isinstance(day, date) and day < date.max]
    return found


def step(days: Sequence[date]) -> Step:
    """How sorted days follow one another. Empty if they keep no regular step."""
    if len(days) < 2:
        return "month starts" if days and days[0].day == 1 else ""
    months = [months_between(*pair) for pair in pairwise(days)]
    starts, ends, other = _STEPS_OF_MONTHS[next(n for n in (12, 3, 1) if all(m % n == 0 for m in months))]
    if all(day.day == 1 for day in days):
        return starts if starts != "year starts" or days[0].month == 1 else other
    if all((day + timedelta(1)).day == 1 for day in days):
        return ends if ends != "year ends" or days[0].month == 12 else other
    if len(days) < 4:
        return ""
    gaps = [(later - day).days for day, later in pairwise(days)]
    if len(set(months)) == 1 and months[0] in _STEPS_OF_MONTHS and max(gaps) - min(gaps) < 7:
        return other
    if all(gap % 7 == 0 for gap in gaps):
        return "weekly"
    if gaps.count(1) >= 0.9 * len(gaps):
        return "daily"
    return "weekdays" if gaps.count(1) >= 0.7 * len(gaps) and all(day.weekday() < 5 for day in days) else ""


def months_between(first: date, last: date) -> int:
    return (last.year - first.year) * 12 + last.month - first.month
