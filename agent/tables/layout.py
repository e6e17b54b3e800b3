"""What a store's tables and columns are for, as far as its schema shows."""

from collections import Counter
from functools import cache

from secondsource.graphstore.figures.routes import Route, route
from secondsource.graphstore.tables.schema import Column, Schema, Table
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.words import stem, words

_SMALL_TABLE = 30


class Layout:
    def __init__(self, schema: Schema) -> None:
        self._schema = schema
        self._joining = {f"{join.table}.{join.column}" for join in schema.joins}
        self._with_full_names = {
            column.table for column in schema.columns.values() if column.derived and column.kind == "text"
        }
        self._entities = {table.name for table in schema.tables if _holds_named_things(table)}
        self.dates_before: dict[str, int] = {}
        """For each column, how many dates stand to its left."""
        seen: Counter[str] = Counter()
        for column in schema.columns.values():
            self.dates_before[column.ref] = seen[column.table]
            seen[column.table] += column.kind == "date"
        self.route = cache(self._route)
        self.key_of = cache(self._key_of)

    def leads_to(self, start: str, end: str) -> bool:
        """Whether each row of one table has at most one row of the other."""
        steps = self.route(start, end)
        return steps is not None and not any(step.to_many for step in steps)

    def is_entity(self, table: str) -> bool:
        """Its rows are named things, as against events."""
        return table in self._entities

    def is_joining(self, column: Column) -> bool:
        return column.ref in self._joining

    def is_category(self, ref: str) -> bool:
        column = self._schema.columns[ref]
        rows = self._schema.by_name[column.table].rows
        return bool(column.values) and (rows <= _SMALL_TABLE or column.distinct * 2 <= rows)

    def is_name_part(self, ref: str) -> bool:
        column = self._schema.columns[ref]
        return column.table in self._with_full_names and "name" in column.name

    def identifies(self, ref: str) -> bool:
        """Whether a value of this column stands for one row. Not so for one that is reached by a role."""
        column = self._schema.columns.get(ref)
        if column is None:
            return False
        table = self._schema.by_name[column.table]
        is_unique = column.kind == "text" and column.distinct == table.rows
        is_label = column.name == table.label and bool(table.key)
        return is_unique or is_label or table.key == (column.name,) or self.is_name_part(ref)

    def is_label(self, ref: str) -> bool:
        """People call a row by it. Some other column may merely happen to have no value twice."""
        column = self._schema.columns[ref]
        table = self._schema.by_name[column.table]
        return column.name in (table.label, *table.key) or self.is_name_part(ref)

    def _key_of(self, table: str) -> str:
        """A column that every row has, and that tells rows apart if one does."""
        found = self._schema.by_name[table]
        fullest = min(found.columns, key=lambda column: (column.empty, not self.is_joining(column)))
        return f"{table}.{found.key[0] if len(found.key) == 1 else fullest.name}"

    def _route(self, start: str, end: str) -> Route | None:
        try:
            return route(self._schema, start, end)
        except Unanswerable:
            return None


def _holds_named_things(table: Table) -> bool:
    """A docket number is no name, where each row of deliveries also has its delivery date."""
    own = {"date", *map(stem, words(table.name))}
    dates = (column for column in table.columns if column.kind == "date")
    happens = any(own.issuperset(map(stem, words(column.name))) for column in dates)
    return bool(table.label and table.key) and not (happens and table.key == (table.label,))
