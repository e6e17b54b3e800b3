"""A claim's amount in the unit that a column is kept in."""

from dataclasses import replace
from decimal import Decimal

from secondsource.tools.documents.sheets.headers import CENT, currencies
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.quantities import Quantity

_DATA = ("kB", "MB", "GB", "TB")


def scaled(quantity: Quantity, factor: Decimal) -> Quantity:
    low, high = (None if end is None else end * factor for end in (quantity.low, quantity.high))
    return replace(quantity, value=quantity.value * factor, low=low, high=high)


def in_unit(quantity: Quantity, unit: str) -> list[Quantity]:
    """Each way to read the amount in that unit: none across dimensions, and two for sizes of data."""
    powers = {name: power for power, name in enumerate(_DATA, 1)}
    powers |= dict.fromkeys(word_lists(__package__, "answers")["byte_units"], 0)
    if quantity.unit in powers and unit in powers:
        power = powers[quantity.unit] - powers[unit]
        return [scaled(quantity, Decimal(base) ** power) for base in (1000, 1024)]
    currency, _, part = unit.rpartition(" ")
    if part == CENT and quantity.unit in ([currency] if currency else currencies().values()):
        return [replace(scaled(quantity, Decimal(100)), unit=unit)]
    converted = quantity.converted(unit)
    return [converted] if converted else []
