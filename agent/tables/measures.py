"""All that a claim may be measuring: each table's rows, its columns, and what follows from two of them."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Literal

from secondsource.agent.tables import weights
from secondsource.agent.tables.lexicon import Lexicon, Roots
from secondsource.graphstore.tables.schema import Column, Table
from secondsource.schemas.table_assertion import Figure
from secondsource.tools.words import word_lists

_YEARS = (1000, 2200)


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
    """How likely it is to be meant, before any word is read."""
    defined: Figure | None = None
    """The user's own definition."""

    @property
    def is_span(self) -> bool:
        """It is the time between two dates."""
        return self.kind == "level" and " - " in self.of

    @property
    def is_count(self) -> bool:
        return self.kind in ("rows", "distinct")

    def is_in(self, kind: str) -> bool:
        """Whether a figure whose unit has this `dimension` can be of this measure."""
        return bool(kind) and (kind in self.amounts or kind == dimension(self.unit))


def dimension(unit: str) -> str:
    """Money, time, mass and so on; or the unit itself."""
    units = word_lists("secondsource.tools", "quantities")
    if unit in units["currencies"]:
        return "money"
    return str(units["sizes"][unit][0]) if unit in units["sizes"] else unit


def measures_of(lexicon: Lexicon, metrics: Mapping[str, Figure]) -> list[Measure]:
    found = [_defined(name, figure, lexicon) for name, figure in metrics.items()]
    for table in lexicon.schema.tables:
        found.append(
            Measure("rows", table.name, "", lexicon.name_of(table.name), amounts=frozenset({"count"}))
        )
        found += [measure for column in table.columns if (measure := _of_column(column, table, lexicon))]
    return [*found, *_products(found, lexicon), *_spans(found, lexicon)]


def _defined(name: str, figure: Figure, lexicon: Lexicon) -> Measure:
    column, roots = lexicon.schema.columns.get(figure.of), lexicon.name_of(name)
    return Measure(
        "rows" if figure.function in ("count", "distinct") else "amount",
        figure.table,
        figure.of,
        roots,
        unit=column.unit if column else "",
        amounts=frozenset({"money"} if roots <= lexicon.meanings.amounts["money"] else ()),
        prior=weights.DEFINED,
        defined=figure,
    )


def _of_column(column: Column, table: Table, lexicon: Lexicon) -> Measure | None:
    name = lexicon.name_of(column.name)
    if lexicon.layout.is_joining(column) or table.key == (column.name,) or column.kind == "boolean":
        return None
    holds_years = isinstance(column.low, Decimal) and column.whole and _YEARS[0] < column.low < _YEARS[1]
    if column.kind == "date" or (holds_years and "year" in name):
        return Measure("date", table.name, column.ref, name, amounts=frozenset({"date"}))
    if lexicon.layout.identifies(column.ref):
        return None
    if column.kind == "text" or column.name.rpartition("_")[2] in ("id", "code", "zip"):
        return Measure("distinct", table.name, column.ref, name, prior=weights.DISTINCT_VALUES)
    amounts, is_level = _amounts_in(column, lexicon), _is_level(column, table, lexicon)
    return Measure(
        "level" if is_level else "amount",
        table.name,
        column.ref,
        name - lexicon.name_of(column.unit) - lexicon.name_of(table.name) or name,
        unit=column.unit,
        amounts=amounts,
        prior=_prior_of_money(name, is_level, table, lexicon) if "money" in amounts else 0,
    )


def _amounts_in(column: Column, lexicon: Lexicon) -> frozenset[str]:
    name, headers, kind = lexicon.name_of(column.name), lexicon.meanings.headers, dimension(column.unit)
    amounts = {kind} & lexicon.meanings.amounts.keys()
    if name & headers["quantity"] and kind != "money" and not name & (headers["money"] | headers["levels"]):
        amounts.add("quantity")
    # A rating and a rate have one root.
    elif not kind and not column.name.endswith("rating") and name & (headers["takings"] | headers["money"]):
        amounts.add("money")
    if "money" in amounts and name & headers["price"]:
        amounts.add("price")
    return frozenset(amounts)


def _is_level(column: Column, table: Table, lexicon: Lexicon) -> bool:
    name, headers = lexicon.name_of(column.name), lexicon.meanings.headers
    if name == {"price"}:
        # The price of one sale adds up. That of a product, or of one unit among several, does not.
        has_quantity = any(lexicon.name_of(other.name) & headers["quantity"] for other in table.columns)
        return has_quantity or lexicon.layout.is_entity(table.name)
    return bool(name & headers["levels"]) or column.unit == "%"


def _prior_of_money(name: Roots, is_level: bool, table: Table, lexicon: Lexicon) -> float:
    """How likely a column is to be what a report calls revenue or spend."""
    headers = lexicon.meanings.headers
    return (
        weights.TAKINGS * bool(name & headers["takings"])
        + weights.OF_A_DATED_TABLE * any(column.kind == "date" for column in table.columns)
        + weights.LEVEL * is_level
        + weights.OF_A_THING * lexicon.layout.is_entity(table.name)
        + weights.NOT_TAKINGS * bool(name & headers["aside"])
    )


def _products(measures: list[Measure], lexicon: Lexicon) -> Iterator[Measure]:
    """A line's value is its quantity at its own price, or else at the price of what it is for."""
    prices = [measure for measure in measures if "price" in measure.amounts]
    for quantity in (measure for measure in measures if "quantity" in measure.amounts):
        within_reach = [
            ((reach.hops, "price" not in price.name), price)
            for price in prices
            if (reach := lexicon.reach(quantity.table, price.table)) and not reach.fans_out
        ]
        if within_reach:
            _, price = min(within_reach, key=lambda pair: pair[0])
            prior = (
                weights.PRODUCT_OF_A_THING if lexicon.layout.is_entity(quantity.table) else weights.PRODUCT
            )
            of = f"{quantity.of} * {price.of}"
            yield Measure("amount", quantity.table, of, frozenset(), price.unit, frozenset({"money"}), prior)


def _spans(measures: list[Measure], lexicon: Lexicon) -> Iterator[Measure]:
    """The days from one of a row's dates to a later one."""
    columns = [lexicon.schema.columns[measure.of] for measure in measures if measure.kind == "date"]
    for first, second in combinations(columns, 2):
        if first.table == second.table and first.kind == second.kind == "date":
            name = (lexicon.name_of(first.name) | lexicon.name_of(second.name)) - {"date"}
            of = f"{second.ref} - {first.ref}"
            yield Measure("level", first.table, of, name, "day", frozenset({"time"}), weights.SPAN)
