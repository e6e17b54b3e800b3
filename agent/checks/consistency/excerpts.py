"""A document's sentences, each with its figures and its way back to the text as given."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from itertools import pairwise

from secondsource.schemas.claim import Stretch
from secondsource.tools.documents.blocks import Block
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.values.dates import find_figures
from secondsource.tools.values.quantities import Quantity

Interval = tuple[Decimal, Decimal]


@dataclass(frozen=True)
class Excerpt:
    """A sentence or a whole block, with its figures."""

    block: Block
    start: int
    text: str
    figures: tuple[Quantity, ...]
    """Neither dates nor places in an order."""

    def place(self, start: int = 0, end: int | None = None) -> Stretch:
        end = len(self.text) if end is None else end
        first, last = self.block.locate(self.start + start, self.start + end)
        return Stretch(start=first, end=last)

    def place_of(self, first: Quantity, last: Quantity | None = None) -> Stretch:
        return self.place(first.start, (last or first).end)

    def written(self, figure: Quantity) -> str:
        return self.text[figure.start : figure.end]


def whole(block: Block, today: date, lang: str) -> Excerpt:
    """The block as one excerpt."""
    return _excerpt(block, 0, block.text, today, lang)


def sentences(block: Block, today: date, lang: str) -> Iterator[Excerpt]:
    """The block's sentences."""
    for start, end in pairwise([0, *sentence_ends(block.text, "goes_on")]):
        if text := block.text[start:end].lstrip():
            yield _excerpt(block, end - len(text), text, today, lang)


def _excerpt(block: Block, start: int, text: str, today: date, lang: str) -> Excerpt:
    figures = (each for each in find_figures(text, today, lang) if isinstance(each, Quantity))
    return Excerpt(block, start, text, tuple(each for each in figures if not each.ordinal))


def interval(figure: Quantity) -> Interval | None:
    """The true values that a figure allows, if they are bounded. A round thousand may be rounded."""
    if figure.low is None or figure.high is None:
        return None
    zeros = int(figure.value.normalize().as_tuple().exponent) if figure.value else 0
    slack = Decimal(5).scaleb(zeros - 1) if zeros >= 3 and figure.low == figure.high else Decimal(0)
    slack = min(slack, abs(figure.value) / 20)
    return min(figure.low, figure.value - slack), max(figure.high, figure.value + slack)


def intervals(figures: Sequence[Quantity]) -> list[Interval] | None:
    """The interval of each figure. None if any is unbounded."""
    found = [each for each in map(interval, figures) if each]
    return found if len(found) == len(figures) else None


def are_apart(one: Interval, other: Interval) -> bool:
    return one[1] < other[0] or other[1] < one[0]


def shown(number: Decimal) -> str:
    """The number as a finding writes it."""
    return f"{number:,.2f}".rstrip("0").removesuffix(".")
