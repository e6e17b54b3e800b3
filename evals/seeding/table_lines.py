"""Tables as lines of text, so that a document's figures can be found in them."""

from collections.abc import Iterator

from secondsource.evals.seeding.attributes import is_sayable
from secondsource.evals.seeding.corpus import Line
from secondsource.evals.seeding.database import Database, joined, label, noun, quoted, ref, year_of
from secondsource.evals.seeding.english import plural
from secondsource.graphstore.tables.schema import Column, Table

_MOST_ROWS = 2000
_MOST_GROUPS = 200


def table_lines(database: Database) -> Iterator[Line]:
    """The cells of named rows; and counts, sums and averages, overall and by one column."""
    for table in database.tables.values():
        if names := database.name_column(table):
            columns = [column for column in database.facts(table) if column != names]
            selected = ", ".join(map(ref, (names, *columns)))
            for name, *cells in database.rows(
                f"SELECT {selected} FROM {quoted(table.name)} ORDER BY {selected} LIMIT {_MOST_ROWS}"
            ):
                for column, cell in zip(columns, cells, strict=True):
                    if cell is not None and is_sayable(str(name)):
                        yield Line(f"{label(column)}: {_shown(cell, column)}", str(name), str(name))
        yield from _totals(database, table, "''", "")
        for column in database.categories(table) + database.times(table):
            group = year_of(column) if column.kind == "date" else ref(column)
            yield from _totals(database, table, group, "")
        for join in database.parents(table):
            parent = database.tables[join.target]
            for column in filter(None, (database.name_column(parent), *database.categories(parent))):
                yield from _totals(database, table, ref(column), joined(join, parent.name))


def table_names(database: Database) -> dict[str, str]:
    names: dict[str, str] = {}
    for table in database.tables.values():
        for column in database.categories(table):
            names |= dict.fromkeys(database.commonest(column), label(column))
        if named := database.name_column(table):
            found = database.rows(
                f"SELECT {ref(named)} FROM {quoted(table.name)} ORDER BY 1 LIMIT {_MOST_ROWS}"
            )
            names |= {str(name): noun(table) for (name,) in found if name}
    return {name: sort for name, sort in names.items() if is_sayable(name) and name[0].isupper()}


def _totals(database: Database, table: Table, group: str, joins: str) -> Iterator[Line]:
    """`group` and `joins` are SQL."""
    measures = [(name, column) for column in database.measures(table) for name in ("SUM", "AVG")]
    selected = "".join(f", {function}({ref(column)})" for function, column in measures)
    things = plural(noun(table))
    for value, count, *figures in database.rows(
        f"SELECT {group}, COUNT(*){selected} FROM {quoted(table.name)}{joins} "
        f"GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT {_MOST_GROUPS}"
    ):
        if value is None:
            continue
        about = str(value)
        yield Line(f"{count} {things}", about, about)
        for (function, column), figure in zip(measures, figures, strict=True):
            if figure is not None:
                kind = "combined" if function == "SUM" else "average"
                needs = [about, "average" * (function == "AVG"), label(column) * (not column.unit)]
                text = f"{kind} {label(column)} of {things}: {_shown(round(figure, 2), column)}"
                yield Line(text, about, " ".join(needs))


def _shown(cell: object, column: Column) -> str:
    return f"{cell} {column.unit}".strip()
