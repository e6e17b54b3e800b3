"""What a column is for, as far as the schema shows, and the ways to it from another table's rows."""

from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from secondsource.agent.engines.local.tables.terms import listed, meanings
from secondsource.graphstore.query.expressions import Route, along, route
from secondsource.graphstore.tables.profiling.probing import is_code, is_fraction, is_named, is_period
from secondsource.graphstore.tables.schema import Column, Schema, Table
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.documents.sheets.headers import mentions, unit_spellings
from secondsource.tools.text.words import stem, word_lists, words
from secondsource.tools.values.quantities import is_currency

_SMALL_TABLE = 30
_MOST_STEPS_TO_MANY = 2


@dataclass(frozen=True)
class Field:
    """A column, as the rows of some table have it."""

    ref: str
    column: Column
    route: Route = ()

    @property
    def is_to_many(self) -> bool:
        return any(step.to_many for step in self.route)

    @property
    def has_role(self) -> bool:
        """It is reached through a join that must be named, such as `trips.origin_id.city`."""
        return self.ref.count(".") > 1


def fields(schema: Schema, table: Table, column: Column) -> list[Field]:
    found = []
    into = [join for join in schema.joins if (join.table, join.target) == (table.name, column.table)]
    if len(into) > 1 or table.name == column.table:
        found += [Field(f"{table.name}.{join.column}.{column.name}", column, (along(join),)) for join in into]
    try:
        plain = Field(column.ref, column, route(schema, table.name, column.table))
    except Unanswerable:
        return found
    # Up to a parent and down again leads to rows that have nothing to do with ours.
    is_direct = len(plain.route) <= _MOST_STEPS_TO_MANY and bool(plain.route) and plain.route[0].to_many
    return [plain, *found] if is_direct or not plain.is_to_many else found


def is_flag(column: Column) -> bool:
    return column.kind == "boolean" or (column.whole and column.distinct == 2 and is_fraction(column))


def holds_years(column: Column) -> bool:
    is_named_so = not {"year", "yr", "season"}.isdisjoint(column.name.split("_"))
    return column.whole and is_named_so and isinstance(column.low, Decimal) and 1000 <= column.low < 2200


def is_measure(column: Column) -> bool:
    is_label = is_code(column) or is_period(column) or holds_years(column)
    is_label |= column.whole and not column.unit and column.name in listed("numbered")
    return column.kind == "number" and not (is_label or is_flag(column))


def is_rate(column: Column) -> bool:
    return column.unit == "%" or is_named(column, "rates") or (is_fraction(column) and not column.whole)


def is_additive(column: Column) -> bool:
    said = words(f"{column.table} {column.name}" if column.name == "value" else column.name)
    return not is_rate(column) and listed("levels").isdisjoint(said)


def is_money(column: Column) -> bool:
    is_named_so = mentions(column.header, "money") or mentions(column.header, "prices")
    return is_currency(column.unit) or (is_named_so and not column.unit)


def unit_of(column: Column, schema: Schema) -> str:
    """Also from a header such as `load_g` or `age`, which is too doubtful to convert an answer by."""
    *named, last = column.name.split("_")
    if column.unit or not is_measure(column):
        return column.unit
    is_a_minimum = last == "min" and column.ref.removesuffix("min") + "max" in schema.columns
    is_a_unit = (named or len(last) > 3) and not is_a_minimum
    return "year" if last == "age" else unit_spellings().get(last, "") if is_a_unit else ""


def dimension(unit: str) -> str:
    sizes = word_lists("secondsource.tools.values", "quantities")["sizes"]
    return "money" if is_currency(unit) else sizes[unit][0] if unit in sizes else unit


def is_in(column: Column, unit: str, schema: Schema) -> bool:
    """Whether it is known to measure what the unit does."""
    if dimension(unit) == "money":
        return is_money(column)
    return dimension(unit_of(column, schema)) == dimension(unit)


def may_be_in(column: Column, unit: str, schema: Schema) -> bool:
    is_open = not unit_of(column, schema) and column.name not in listed("bare", "quantities")
    if unit == "%":
        # Beside sums of money, an unmarked figure is as likely to be one too.
        figures = filter(is_measure, schema.by_name[column.table].columns)
        is_among_money = any(is_money(each) or each.name == "total" for each in figures)
        return is_rate(column) or (is_open and not column.whole and not is_among_money)
    named = {
        kind for kind in meanings()["dimensions"] if listed("dimensions", kind) & set(words(column.name))
    }
    return not unit or is_in(column, unit, schema) or (is_open and named <= {dimension(unit)})


def is_category(column: Column, schema: Schema) -> bool:
    rows = schema.by_name[column.table].rows
    return bool(column.values) and (rows <= _SMALL_TABLE or column.distinct * 2 <= rows)


def identifies(column: Column, schema: Schema) -> bool:
    """Whether people call one of its table's rows by a value of it."""
    table = schema.by_name[column.table]
    is_name_part = "name" in column.name and f"{table.name}.full_name" in schema.columns
    is_key = table.key == (column.name,) or (column.name in table.key[:1] and column.kind == "text")
    return is_key or column.name == table.label or is_name_part


def holds_named_things(table: Table) -> bool:
    """As against events. A docket number is no name, where each delivery also has its delivery date."""
    own = {"date", *map(stem, words(table.name))}
    dates = (column for column in table.columns if column.kind == "date")
    happens = any(own.issuperset(map(stem, words(column.name))) for column in dates)
    return has_unique_labels(table) and bool(table.key) and not (happens and table.key == (table.label,))


def is_daily(table: Table) -> bool:
    """Whether each row is one day."""
    key = key_of(table)
    if table.key != (key.name,) or not (isinstance(key.low, date) and isinstance(key.high, date)):
        return False
    return table.rows <= (key.high - key.low).days + 1 < 2 * table.rows


def has_unique_labels(table: Table) -> bool:
    """Whether its rows have names of their own, but for the odd namesake."""
    return any(each.name == table.label and each.distinct * 10 > table.rows * 9 for each in table.columns)


def has_a_past(table: Table) -> bool:
    """Whether some of its rows may no longer hold."""
    has_a_state = any(is_named(c, kind) for c in table.columns for kind in ("statuses", "kept", "removed"))
    may_have_ended = any(column.kind == "date" and column.empty for column in table.columns)
    return has_a_state or may_have_ended or len(table.key) > 1


def is_list(table: Table) -> bool:
    """Whether it only lists values, such as tags, for another table's rows."""
    return len(table.columns) <= 3 and not any(map(is_measure, table.columns))


def key_of(table: Table) -> Column:
    """A column that every row has, and that tells rows apart if one does."""
    return min(table.columns, key=lambda column: (table.key != (column.name,), column.empty))
