"""All that a claim may be measuring: each table's rows, its columns, and what follows from two of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

from secondsource.agent.tables.lexicon import Lexicon, Roots
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.schemas.table_assertion import Figure
from secondsource.tools.words import word_lists


@dataclass(frozen=True)
class Measure:
    kind: Literal["rows", "distinct", "amount", "level", "date"]
    """An amount can be added up over rows, and a level cannot."""
    table: str
    of: str
    name: Roots
    unit: str = ""
    amounts: frozenset[str] = frozenset()
    """The kinds of amount, in data/meanings.toml, whose words may ask for it."""
    prior: float = 0
    defined: Figure | None = None
    """The user's own definition."""

    @property
    def is_span(self) -> bool:
        return self.kind == "level" and " - " in self.of

    @property
    def is_count(self) -> bool:
        return self.kind in ("rows", "distinct")


def dimension(unit: str) -> str:
    """Money, time, mass and so on; or the unit itself."""
    units = word_lists("secondsource.tools", "quantities")
    if unit in units["currencies"]:
        return "money"
    return str(units["sizes"][unit][0]) if unit in units["sizes"] else unit


def measures_of(lexicon: Lexicon, metrics: Mapping[str, Figure]) -> list[Measure]:
    found = [
        Measure(
            "rows" if figure.function in ("count", "distinct") else "amount",
            figure.table,
            figure.of,
            lexicon.name_of(name),
            column.unit if (column := lexicon.schema.columns.get(figure.of)) else "",
            frozenset({"money"} if lexicon.name_of(name) <= lexicon.meanings.amounts["money"] else ()),
            prior=1,
            defined=figure,
        )
        for name, figure in metrics.items()
    ]
    for table in lexicon.schema.tables:
        found.append(
            Measure("rows", table.name, "", lexicon.table_name(table.name), "", frozenset({"count"}))
        )
        found += [measure for column in table.columns if (measure := _of_column(column, table, lexicon))]
    return [*found, *_products(found, lexicon), *_spans(found, lexicon)]


def is_year(column: Column, lexicon: Lexicon) -> bool:
    in_range = column.kind == "number" and column.whole and 1000 < (column.low or 0) < 2200  # type: ignore[operator]
    return in_range and "year" in lexicon.name_of(column.name)


def _of_column(column: Column, table: Table, lexicon: Lexicon) -> Measure | None:
    name, headers = lexicon.name_of(column.name), lexicon.meanings.headers
    if lexicon.is_joining(column) or table.key == (column.name,) or column.kind == "boolean":
        return None
    if column.kind == "date" or is_year(column, lexicon):
        return Measure("date", table.name, column.ref, name, "", frozenset({"date"}))
    if lexicon.identifies(column.ref):
        return None
    if column.kind == "text" or column.name.rpartition("_")[2] in ("id", "code", "zip"):
        return Measure("distinct", table.name, column.ref, name, prior=-0.2)
    kind = dimension(column.unit)
    amounts = {kind} & lexicon.meanings.amounts.keys()
    if name & headers["quantity"] and kind != "money" and not name & (headers["money"] | headers["levels"]):
        amounts.add("quantity")
    elif not kind and not column.name.endswith("rating") and name & (headers["takings"] | headers["money"]):
        amounts.add("money")
    is_level = bool(name & headers["levels"]) or column.unit == "%"
    if "money" in amounts and name & headers["price"]:
        amounts.add("price")
    # The price of one sale adds up. That of a product, or of one unit among several, does not.
    has_quantity = any(lexicon.name_of(other.name) & headers["quantity"] for other in table.columns)
    is_level &= not (name == {"price"} and not has_quantity and not lexicon.is_entity(table.name))
    dated = any(other.kind == "date" for other in table.columns)
    prior = (
        0.2 * bool(name & headers["takings"])
        + 0.1 * dated
        - 0.15 * is_level
        - 0.1 * lexicon.is_entity(table.name)
    )
    prior -= 0.35 * bool(name & headers["aside"])
    return Measure(
        "level" if is_level else "amount",
        table.name,
        column.ref,
        name - lexicon.name_of(column.unit) - lexicon.table_name(table.name) or name,
        column.unit,
        frozenset(amounts),
        prior if "money" in amounts else 0,
    )


def _products(measures: list[Measure], lexicon: Lexicon) -> Iterator[Measure]:
    """A line's value is its quantity at its own price, or else at the price of what it is for."""
    for quantity in (measure for measure in measures if "quantity" in measure.amounts):
        reaches = {
            measure: reach.hops
            for measure in measures
            if "price" in measure.amounts
            if (reach := lexicon.reach(quantity.table, measure.table)) and not reach.fans_out
        }
        if reaches:
            price = min(reaches, key=lambda measure: (reaches[measure], "price" not in measure.name))
            of = f"{quantity.of} * {price.of}"
            yield Measure(
                "amount",
                quantity.table,
                of,
                frozenset(),
                price.unit,
                frozenset({"money"}),
                -0.4 if lexicon.is_entity(quantity.table) else 0.15,
            )


def _spans(measures: list[Measure], lexicon: Lexicon) -> Iterator[Measure]:
    """The days from one of a row's dates to a later one."""
    columns = [lexicon.schema.columns[measure.of] for measure in measures if measure.kind == "date"]
    for first, second in combinations(columns, 2):
        if first.table == second.table and first.kind == second.kind == "date":
            name = (lexicon.name_of(first.name) | lexicon.name_of(second.name)) - {"date"}
            of = f"{second.ref} - {first.ref}"
            yield Measure("level", first.table, of, name, "day", frozenset({"time"}), -0.3)
