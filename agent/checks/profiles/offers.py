"""Sums of money, percentages and discounts, as a text states them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from decimal import Decimal

from secondsource.agent.checks.profiles.patterns import cue, flat, pattern, table
from secondsource.tools.text.phrases import blanked
from secondsource.tools.values.quantities import find_quantities, is_currency

_HALF = Decimal(50)


@dataclass(frozen=True)
class Amount:
    value: Decimal
    unit: str
    """A currency code, "%", or "for 1" as in 2 for 1."""
    bounds: tuple[Decimal | None, Decimal | None] | None = None
    """Of wording that is not exact: "up to 20%" is not 20%."""
    start: int = field(default=0, compare=False)
    end: int = field(default=0, compare=False)

    def __str__(self) -> str:
        joint = "" if self.unit == "%" else " "
        return f"{'about or up to ' * bool(self.bounds)}{self.value.normalize():f}{joint}{self.unit}"


def find_amounts(text: str, lang: str, currency: str) -> list[Amount]:
    """Money, percentages and offers such as two for one. `currency` is what a bare "$" means."""
    folded = flat(text)
    worded = list(_in_words(folded))
    rest = blanked(text, [(each.start, each.end) for each in worded])
    return sorted([*worded, *_in_figures(rest, folded, lang, currency)], key=lambda each: each.start)


def find_discounts(text: str, lang: str, currency: str) -> list[Amount]:
    """The amounts that are worded as discounts, or else any percentage but that of "100% agave"."""
    folded, amounts = flat(text), find_amounts(text, lang, currency)
    plain = [each for each in amounts if is_discount_wording(folded, each)]
    return plain or [each for each in amounts if each.unit == "%" and each.value < 100]


def is_discount_wording(folded: str, stated: Amount) -> bool:
    """Whether its wording makes it a discount."""
    return bool(
        stated.unit.startswith("for")
        or cue("half_price").fullmatch(folded, stated.start, stated.end)
        or pattern("<off_before>$").search(folded, 0, stated.start)
        or pattern(r"<off_after>\b").match(folded, stated.end)
    )


def _in_words(folded: str) -> Iterator[Amount]:
    small = table("small_numbers")
    for found in pattern("<several_for>").finditer(folded):
        got, paid = (int(small.get(number, number)) for number in found.groups())
        if got > paid:
            yield Amount(Decimal(got), f"for {paid}", None, *found.span())
    for found in pattern("<buy_and_get>").finditer(folded):
        paid, free = (int(small.get(number or "1", number or "1")) for number in found.groups()[:2])
        # "Compra 1 y llévate 2" counts what is taken home, and "buy 1, get 2 free" what is free.
        got = free if free > paid and not found[3] else paid + free
        yield Amount(Decimal(got), f"for {paid}", None, *found.span())
    for found in cue("one_free").finditer(folded):
        yield Amount(Decimal(2), "for 1", None, *found.span())
    for found in cue("half_price").finditer(folded):
        yield Amount(_HALF, "%", None, *found.span())


def _in_figures(text: str, folded: str, lang: str, currency: str) -> Iterator[Amount]:
    # A minus before a discount is no sign.
    unsigned = re.sub(r"(?<!\S)[-−–](?=[$\d])", " ", text)
    for quantity in find_quantities(unsigned, "es" if lang == "es" else "en"):
        written = folded[quantity.start : quantity.end]
        bounds = (quantity.low, quantity.high) if quantity.approximate else None
        found = Amount(quantity.value, quantity.unit, bounds, quantity.start, quantity.end)
        if named := _named_currency(folded, quantity.end):
            yield replace(found, unit=named[0], end=named[1])
        elif quantity.unit == "USD" and not pattern("<says_dollars>").search(written):
            yield replace(found, unit=currency)
        elif is_currency(quantity.unit) or (quantity.unit == "%" and pattern("<percent>").search(written)):
            yield found


def _named_currency(folded: str, at: int) -> tuple[str, int] | None:
    for code, names in table("currency_words").items():
        if found := pattern(rf"[ -]?(?:{names})(?!\w)").match(folded, at):
            return code, found.end()
    return None
