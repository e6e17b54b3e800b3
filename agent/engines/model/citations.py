"""Code's proof of a reading: a claim's names, figures and quotations stand in the lines that it cites."""

import ast
import operator
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import cached_property
from itertools import islice, product

from secondsource.agent.engines.model.forms import LinkForm
from secondsource.agent.engines.model.texts import Line, Text
from secondsource.tools.text.words import spaced, spells, stem, words
from secondsource.tools.values.comparing import MODEL, compare_number, lies_within, lies_within_but_for_year
from secondsource.tools.values.dates import Period, find_dates, parse_date
from secondsource.tools.values.numerals import find_numerals
from secondsource.tools.values.quantities import Quantity, amount_readings, find_quantities

_OPENING = 8
"""Lines. A document's name, number and date stand there."""
_OPERATIONS: dict[type[ast.AST], Callable[[Decimal, Decimal], Decimal]] = {
    ast.Add: operator.add, ast.Sub: operator.sub, ast.Mult: operator.mul, ast.Div: operator.truediv,
}  # fmt: skip
_FACTORS = frozenset(
    map(Decimal, (1, 2, 3, 4, 5, 7, 9, 10, 12, 24, 30, 52, 60, 100, 365, 1000, 1024, 3600, 10**6, 10**9))
)
_OFFSETS = {"%": (1, 100), "clock": (12, 24), "": (1,)}
"""By the claim's unit: what a sum may hold besides cited figures, as a count of years holds a 1."""
_LONGEST_FORMULA = 400
_AFTER_DIGITS = re.compile(r"\b\d+([^\W\d]+)\b")
_ELLIPSIS = re.compile(r"\.\.\.|…|\[[^\]]*\]")


@dataclass(frozen=True)
class Wanted:
    """Words of a claim that must be found. They are a name, unless they are one of the others."""

    words: str
    amount: Quantity | None = None
    period: Period | None = None
    is_quotation: bool = False
    is_result: bool = False


class Citation:
    def __init__(
        self, cited: Sequence[tuple[Text, Line]], links: Sequence[LinkForm], today: date, lang: str
    ) -> None:
        self.cited, self._links, self._today = cited, links, today
        self._lang = lang
        self.texts = list(dict.fromkeys(text for text, _ in cited))
        # In Spanish, 79,000 is seventy-nine.
        self._langs = sorted({"es" if (text.lang or lang) == "es" else "en" for text in self.texts})
        self._lines = "\n".join(f"{line.heading}\n{line.shown}" for _, line in cited)
        self._titles = "\n".join(part for text in self.texts for part in (*text.names, text.date))
        openings = (islice(text.lines.values(), _OPENING) for text in self.texts if text.kind != "edges")
        self._openings = "\n".join(line.text for opening in openings for line in opening)

    def lacks(self, wanted: Sequence[Wanted]) -> list[str]:
        return [each.words for each in wanted if not self._shows(each)]

    def worked_out(self, wanted: Sequence[Wanted]) -> list[Wanted]:
        """The figures that follow from a count of the lines' words, or from arithmetic on their digits."""
        links = [e for e in self._links if e.formula == "count" or re.search(r"\d", " ".join(e.found))]
        by_sums = Citation(self.cited, links, self._today, self._lang)
        return [
            each
            for each in wanted
            if each.amount and not self._has_amount(each, self._lines) and by_sums._shows(each)
        ]

    @property
    def reworded(self) -> list[str]:
        """The claim's words for which the reader points to other words that do stand in the lines."""
        return [link.words for link in self._links if not link.formula and self._is_in_the_lines(link)]

    def without_unverified(self) -> "Citation":
        return self._of([(text, line) for text, line in self.cited if line.tag != "UNVERIFIED"])

    def on_own_pages(self, said: str) -> "Citation":
        """Without the lines on pages of things that these words do not name."""
        linked = (found for link in self._links if spaced(link.words) in spaced(said) for found in link.found)
        named = spaced(f"{said} {' '.join(linked)}")
        own = [
            text for text in self.texts if text.kind != "page" or any(spaced(n) in named for n in text.names)
        ]
        return self._of([(text, line) for text, line in self.cited if text in own])

    def _of(self, cited: Sequence[tuple[Text, Line]]) -> "Citation":
        return Citation(cited, self._links, self._today, self._lang)

    def _shows(self, wanted: Wanted) -> bool:
        if wanted.is_quotation:
            said = spaced(" ".join(line.text for _, line in self.cited))
            return all(spaced(part) in said for part in _ELLIPSIS.split(wanted.words) if words(part))
        if wanted.amount:
            is_there = self._has_amount(wanted, f"{self._lines}\n{self._titles}")
        elif wanted.period:
            is_there = self._has_date(wanted, f"{self._lines}\n{self._titles}\n{self._openings}")
        else:
            is_there = self._has_name(wanted.words)
        links = (link for link in self._links if _are_alike(link.words, wanted.words))
        return is_there or any(self._bears_out(link, wanted) for link in links)

    def _has_name(self, name: str) -> bool:
        """A part of it will do, as a speaker's first name does, if the same text has it in full."""
        parts = {stem(word) for word in words(name)} - {"the", "s"}
        in_full = (spaced(name) in spaced(text.whole) for text in self.texts)
        return parts <= self._stems or (not parts.isdisjoint(self._stems) and any(in_full))

    @cached_property
    def _stems(self) -> set[str]:
        said = f"{self._lines} {self._titles} {self._openings}"
        # The unit of "8GB" may have been taken for a name.
        return {stem(word) for word in words(" ".join([said, *_AFTER_DIGITS.findall(said)]))}

    def _has_amount(self, wanted: Wanted, said: str) -> bool:
        assert wanted.amount is not None
        found = (each for lang in self._langs for each in find_quantities(said, lang))
        readings = (one for each in found for one in amount_readings(each, said[each.start : each.end]))
        for held, claimed in product(readings, amount_readings(wanted.amount, wanted.words)):
            same = held.converted(claimed.unit) if held.unit and claimed.unit else held
            if same and (same.value == claimed.value or _fits(claimed, same.value)):
                return True
        return spells(said, wanted.words)

    def _has_date(self, wanted: Wanted, said: str) -> bool:
        assert wanted.period is not None
        held = (each for lang in self._langs for each in find_dates(said, self._today, lang))
        return spells(said, wanted.words) or any(_is_within(each, wanted.period) for each in held)

    def _bears_out(self, link: LinkForm, wanted: Wanted) -> bool:
        if link.formula == "absent":
            is_figure = wanted.is_result and (wanted.amount or wanted.period)
            return not is_figure and not any(
                spaced(wanted.words) in spaced(text.whole) for text in self.texts
            )
        if not self._is_in_the_lines(link):
            return False
        if wanted.period:
            dates = [parse_date(each, self._today) for each in link.found]
            # A date in other words is the audit's to judge. Another date in so many words is not.
            is_plain = not link.formula and all(each and each.year_given for each in dates)
            return not is_plain or self._has_date(wanted, " - ".join(link.found))
        return not wanted.amount or self._works_out(link, wanted)

    def _is_in_the_lines(self, link: LinkForm) -> bool:
        around = spaced(f"{self._lines}\n{self._titles}\n{self._openings}")
        return bool(link.found) and all(words(each) and spaced(each) in around for each in link.found)

    def _works_out(self, link: LinkForm, wanted: Wanted) -> bool:
        assert wanted.amount is not None
        if link.formula == "count":
            return _fits(wanted.amount, Decimal(len(set(link.found))))
        said = " ; ".join(link.found)
        if not link.formula:
            return self._has_amount(wanted, said)
        operands = set(self._operands(said)) if re.search(r"\d", said) else None
        value = _worked_out(
            link.formula, operands, frozenset(map(Decimal, _OFFSETS.get(wanted.amount.unit, ())))
        )
        claimed = amount_readings(wanted.amount, wanted.words)
        return value is not None and any(_fits(each, value) or value == each.value for each in claimed)

    def _operands(self, said: str) -> Iterator[Decimal]:
        for held in (each for lang in self._langs for each in find_quantities(said, lang)):
            yield from (abs(end) for end in (held.value, held.low, held.high, held.value / 100) if end)
        # As written before "million", which cancels out of a ratio.
        yield from (
            each.value.scaleb(-each.scale) for lang in self._langs for each in find_numerals(said, lang)
        )
        if find_dates(said, self._today):
            # How long ago a date was.
            yield from map(Decimal, (self._today.year, self._today.month, self._today.day))
        # The parts of a date or a time.
        yield from map(Decimal, re.findall(r"(?<![\d.,])\d+(?![.,]?\d)", said))


def _are_alike(one: str, other: str) -> bool:
    return bool(words(one)) and (spaced(one) in spaced(other) or spaced(other) in spaced(one))


def _fits(claimed: Quantity, value: Decimal) -> bool:
    return compare_number(value, claimed, MODEL).holds is True


def _is_within(held: Period, claimed: Period) -> bool:
    """Whether a cited date shows the claim's. Lines often leave the year to their document."""
    if held.relative:
        return False
    if held.year_given:
        return lies_within(held.first, held.last, claimed) is True
    return held.precision == claimed.precision and lies_within_but_for_year(held, claimed)


def _worked_out(formula: str, operands: set[Decimal] | None, offsets: frozenset[Decimal]) -> Decimal | None:
    """Plain arithmetic on the cited figures and the constants of conversions.

    With no operands the evidence gives its amount in words, such as "a fortnight", for the audit to judge.
    """

    def value(node: ast.AST, constants: frozenset[Decimal]) -> Decimal:
        if isinstance(node, ast.BinOp):
            allowed = offsets if isinstance(node.op, ast.Add | ast.Sub) else _FACTORS
            return _OPERATIONS[type(node.op)](value(node.left, allowed), value(node.right, allowed))
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.USub):
            return -value(node.operand, constants)
        if not isinstance(node, ast.Constant) or not (number := Decimal(repr(node.value))).is_finite():
            raise ValueError(formula)
        if operands is not None and number not in operands and number not in constants:
            raise ValueError(number)
        return number

    try:
        return value(ast.parse(formula[:_LONGEST_FORMULA].strip(), mode="eval").body, frozenset())
    except (SyntaxError, ValueError, KeyError, ArithmeticError, RecursionError):
        return None
