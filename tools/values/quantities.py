"""Figures in text, each with the interval of true values that its wording covers.

| Wording | Covers |
|---|---|
| a plain count, an ordinal | itself |
| a decimal, a scale or a unit | what rounds to it: "$4.2M" is 4.15 to 4.25 million |
| a fraction | 2.5 points either way, or a tenth of itself if that is less |
| twice, tripled | a tenth either way |
| about | half its last significant place either way, but 5% at least and 10% at most |
| nearly | from 10% below up to itself |
| just under, just over | 5% on that side, and not itself |
| over, under | everything on that side, and not itself |
| at least, up to | everything on that side, and itself |
| 5–7, between 5 and 7 | both ends and all between |

About reaches at least as far as plain rounding does. So do nearly and just, up to a fifth of the figure.
"""

import re
from dataclasses import dataclass, replace
from decimal import Context, Decimal
from functools import cache

from secondsource.tools.text.phrases import Contexts, any_of, ending_at, word_before
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.numerals import Numeral, find_numerals, number_vocabulary

_PLAIN_NUMBER = re.compile(r"[-+]?\d{1,40}(?:(\.\d{1,40})?[eE][-+]?\d{1,2})?")
_BARE_M = re.compile(r"\d ?mm?\b", re.I)
_MILLION = 10**6
# Thirds and the like are carried to many places, and must not miss a bound by the last of them.
_SETTLED = Context(prec=13)


@dataclass(frozen=True)
class Quantity:
    start: int
    end: int
    """With bound words, currency, scale and unit, but without the counted noun."""
    value: Decimal
    """The figure as stated; for a range, its lower end."""
    low: Decimal | None
    high: Decimal | None
    """None is unbounded."""
    unit: str = ""
    """A currency code, "%", "pp", "x", a unit of data/quantities.toml, or "clock" (hours since midnight)."""
    ordinal: bool = False
    approximate: bool = False
    """Wording other than rounding widened it: a bound, a range or a vague phrase."""
    strict: bool = False
    """The stated figure itself is excluded, as in "more than 5"."""

    def covers(self, value: Decimal) -> bool:
        """Whether a true value makes the wording right."""
        if not value.is_finite():
            return False
        if value.adjusted() < 9 and len(self.value.as_tuple().digits) < _SETTLED.prec:
            value = _SETTLED.create_decimal(value)
        if self.strict and value == self.value:
            return False
        return (self.low is None or self.low <= value) and (self.high is None or value <= self.high)

    def converted(self, unit: str) -> "Quantity | None":
        """The same amount in another unit of its dimension. Currencies never convert."""
        if unit == self.unit:
            return self
        sizes = word_lists(__package__, "quantities")["sizes"]
        if self.unit not in sizes or unit not in sizes or sizes[self.unit][0] != sizes[unit][0]:
            return None
        old, new = Decimal(sizes[self.unit][1]), Decimal(sizes[unit][1])
        low, high = (None if end is None else end * old / new for end in (self.low, self.high))
        return replace(self, value=self.value * old / new, low=low, high=high, unit=unit)


def find_quantities(text: str, lang: str = "en") -> list[Quantity]:
    """Every figure, in order and without overlap. Years count as numbers here; see `find_figures`."""
    reader = _bound_reader(lang)
    numerals = list(find_numerals(text, lang))
    found: list[Quantity] = []
    joined = False
    for numeral, following in zip(numerals, [*numerals[1:], None], strict=False):
        if joined:
            joined = False
            continue
        quantity, joined = reader.pair(text, numeral, following)
        floor = found[-1].end if found else 0
        ceiling = following.start if following and not joined else len(text)
        quantity = replace(quantity, start=max(quantity.start, floor))
        found.append(
            quantity if quantity.approximate and not joined else reader.bound(text, quantity, floor, ceiling)
        )
    return found


def parse_quantity(text: str, lang: str = "en") -> Quantity | None:
    """The figure that a whole stored value holds, or None if it holds anything else."""
    bare = text.strip()
    start = len(text) - len(text.lstrip())
    if _PLAIN_NUMBER.fullmatch(bare):
        value = Decimal(bare)
        return Quantity(start, start + len(bare), value, value, value)
    found = find_quantities(text, lang)
    whole = len(found) == 1 and text[found[0].start : found[0].end] == bare.removeprefix("+")
    return found[0] if whole else None


def amount_readings(quantity: Quantity, written: str) -> tuple[Quantity, ...]:
    """The quantity, and its other reading if it has one: a bare "4.9m" or "4.9MM" may be millions."""
    if quantity.unit not in ("m", "mm") or not _BARE_M.search(written):
        return (quantity,)
    low, high = (None if end is None else end * _MILLION for end in (quantity.low, quantity.high))
    return quantity, replace(quantity, value=quantity.value * _MILLION, low=low, high=high, unit="")


def nearest_reading(quantity: Quantity, written: str, true_value: Decimal) -> Quantity:
    """The one of `amount_readings` that is of the true value's size."""
    is_far_larger = true_value**2 > quantity.value**2 * _MILLION
    return amount_readings(quantity, written)[-is_far_larger]


def is_currency(unit: str) -> bool:
    return unit in word_lists(__package__, "quantities")["currencies"]


def _plain(numeral: Numeral) -> Quantity:
    value, slack = numeral.value, numeral.slack
    # Even adding zero would round a number of over 28 digits.
    low, high = numeral.spread or ((value - slack, value + slack) if slack else (value, value))
    vague = numeral.spread is not None
    return Quantity(numeral.start, numeral.end, value, low, high, numeral.unit, numeral.ordinal, vague)


def widened(quantity: Quantity, bound: str) -> Quantity:
    """What a plain figure covers under a bound: about, nearly, just_under, over, at_least and so on."""
    value, size = quantity.value, abs(quantity.value)
    rounding = Decimal(0) if quantity.low is None else value - quantity.low
    last_place = Decimal(5).scaleb(int(value.normalize().as_tuple().exponent) - 1)
    about = max(rounding, size / 20, min(last_place, size / 10))
    near = max(size / 10, min(rounding, size / 5))
    just = max(size / 20, min(rounding or 1, size / 5))
    # "Nearly -5" falls short in size, not in value.
    short = (value - near, value) if value >= 0 else (value, value + near)
    low, high = {
        "about": (value - about, value + about),
        "nearly": short,
        "just_under": (value - just, value),
        "just_over": (value, value + just),
        "over": (value, None),
        "under": (None, value),
        "at_least": (value, None),
        "at_most": (None, value),
    }[bound]
    return replace(quantity, low=low, high=high, approximate=True, strict=bound.endswith(("over", "under")))


class _BoundReader:
    """Reads the words around numerals that make ranges and bounds of them."""

    def __init__(self, lang: str) -> None:
        self.words = words = number_vocabulary(lang)
        tables = (words["bounds"], words["trailing_bounds"])
        self.bounds = {
            phrase: name for table in tables for name, phrases in table.items() for phrase in phrases
        }
        leading, trailing = (
            any_of(phrase for phrases in table.values() for phrase in phrases) for table in tables
        )
        article = r"(?:(?:el|un|los|las)\s)?" if lang == "es" else ""
        self.leading = re.compile(rf"(?<![\w-])({leading})\s?{article}$", re.I)
        self.trailing = re.compile(rf"(?:\s(?=\w))?({trailing})(?!\w|\sthan|\sde\b)", re.I)
        self.between = re.compile(rf"\b{any_of(words['between'])}\s{article}$", re.I)
        self.false_bounds = Contexts(words["false_bounds"])

    def pair(self, text: str, first: Numeral, second: Numeral | None) -> tuple[Quantity, bool]:
        """The quantity that starts with `first`, and whether it is a range that takes in `second`."""
        if second is None or first.ordinal or second.ordinal or "clock" in (first.unit, second.unit):
            return _plain(first), False
        link = text[first.end : second.start].strip().lower()
        between = ending_at(self.between, text, first.start) if link in self.words["and"] else None
        if not (between or link in ("-", "–", *self.words["range_words"])):
            return _plain(first), False
        if first.unit and second.unit and first.unit != second.unit:
            return _plain(first), False
        opener = self._opener(text, first) if link.isalpha() and not between else ""
        if opener in self.words["differences"] and (first.unit or first.scale):
            return _plain(first), False
        is_change = link.isalpha() and word_before(text, first.start).lower() in self.words["changes"]
        shared = first
        # In "5 to 7 million" the scale is shared; in "900 to 1.2 million" it is not.
        if second.scale and not first.scale and first.value * 10**second.scale < second.value * 10:
            shared = shared.scaled(second.scale)
        if second.unit and not first.unit:
            shared = shared.measured_in(second.unit)
        if is_change or shared.value >= second.value:
            return _plain(shared if is_change else first), False
        start = between.start() if between else first.start
        low, high = shared.value, second.value
        return Quantity(start, second.end, low, low, high, shared.unit, approximate=True), True

    def _opener(self, text: str, numeral: Numeral) -> str:
        """The word before a figure and its bound words."""
        bound = ending_at(self.leading, text, numeral.start)
        return word_before(text, bound.start() if bound else numeral.start).lower()

    def bound(self, text: str, quantity: Quantity, floor: int, ceiling: int) -> Quantity:
        """The quantity with any bound words that lie between `floor` and `ceiling`."""
        before = ending_at(self.leading, text, quantity.start)
        after = self.trailing.match(text, quantity.end)
        if before and before.start() >= floor and not self.false_bounds.hold(text, before.start()):
            phrase, wider = before[1], replace(quantity, start=before.start())
        elif after and after.end() <= ceiling:
            phrase, wider = after[1], replace(quantity, end=after.end())
        else:
            return quantity
        bound = self.bounds.get(" ".join(phrase.lower().split()))
        if bound is None or quantity.ordinal or quantity.unit == "clock":
            return quantity
        return wider if quantity.approximate else widened(wider, bound)


@cache
def _bound_reader(lang: str) -> _BoundReader:
    return _BoundReader(lang)
