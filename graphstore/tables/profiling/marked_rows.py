"""The values of a column that mark rows which a figure may have to leave out: removed rows and totals."""

from collections.abc import Sequence

from secondsource.graphstore.tables.column_names import vocabulary
from secondsource.graphstore.tables.profiling.probing import is_fraction, is_named
from secondsource.graphstore.tables.schema import Column
from secondsource.graphstore.tables.sheets.totals import is_bare
from secondsource.graphstore.tables.store import Store
from secondsource.tools.documents.sheets.headers import sheet_words
from secondsource.tools.text.words import words

REMOVED = "may not be meant to count"
"""What to say of the rows that `removed_marks` and `dummy_marks` pick out."""


def removed_marks(column: Column) -> list[str] | None:
    """The values that mark a row as deleted or void. Empty if any value does, and None if none does."""
    if _is_flag(column):
        false, true = ("false", "true") if column.kind == "boolean" else ("0", "1")
        if column.distinct > 1 and is_named(column, "kept"):
            return [false]
        if column.values != ("false",) and is_named(column, "removed"):
            return [true]
    elif column.empty and is_named(column, "removed"):
        return []
    statuses = column.values if is_named(column, "statuses") else ()
    return [value for value in statuses if value.lower() in vocabulary("traps")["removed"]] or None


def dummy_marks(column: Column) -> list[str]:
    """The values that may mark a row as not real, such as "Test account" or the status code X."""
    lists = vocabulary("traps")
    if is_named(column, "statuses") and all(len(value) == 1 for value in column.values):
        return [value for value in column.values if value.lower() in lists["removed_codes"]]
    return [value for value in column.values if not set(words(value)[:1]).isdisjoint(lists["tests"])]


def total_marks(store: Store, column: Column, values: Sequence[str]) -> list[str]:
    """Those of a column's `values` that label a total."""
    totals, found = sheet_words("rows")["totals"], []
    for value in values:
        said = words(value)
        is_short = bool(column.values) and 0 < len(said) <= 3
        if (is_short or is_bare(said)) and (said[0] in totals or said[-1] in totals):
            found.append(value)
    # Among countries there is often a row for the world, far down the table.
    return found + (_held(store, column, ["world"]) if "countr" in column.name else [])


def overlap_marks(store: Store, column: Column) -> list[str]:
    """The values of rows that overlap others with no label of a total: "of which", or Asia beside India."""
    table, lists = store.schema.by_name[column.table], vocabulary("traps")
    found = [value for value in column.values if value.lower().startswith(("of which", "both "))]
    names_the_rows = column.name in table.key or table.label in ("", column.name)
    if names_the_rows and _held(store, column, lists["countries"]):
        found += sorted(_held(store, column, lists["regions"]))
    return found


def note_on_rows(column: Column, marks: Sequence[str], why: str) -> str:
    """One sentence on the rows with these marks."""
    shown = " or ".join(marks if _is_flag(column) else map(repr, marks))
    return f"Rows where {column.name} is {shown or 'filled'} {why}."


def _is_flag(column: Column) -> bool:
    return column.kind == "boolean" or (column.whole and is_fraction(column) and column.high == 1)


def _held(store: Store, column: Column, phrases: Sequence[str]) -> list[str]:
    found = store.cells(phrases).values()
    return [cell.value for cells in found for cell in cells if cell.column == column.ref]
