"""Code's own reading of a sentence's figures, held against the producer's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from secondsource.agent.engines.model.document import Sentence
from secondsource.agent.engines.model.results import Result
from secondsource.agent.engines.model.statements import Statement
from secondsource.graphstore.query.claimed import share_in, wording
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import Figure, find_dates, find_figures
from secondsource.tools.values.quantities import Quantity, find_quantities

_MARKER = re.compile(r"\[\^?\d+(?:[,–-] ?\d+)*\]")
_IDIOMATIC = 2
"""A number in words up to this is mostly no figure: "one of them", "the two options"."""
_NEAR = Decimal("0.06")


def open_figures(sentence: Sentence, statements: Sequence[Statement], today: date, lang: str) -> list[Figure]:
    """The figures and dates of a sentence that are no claim's result."""
    text = _MARKER.sub(lambda marker: " " * len(marker[0]), sentence.text)
    results = [result.span for each in statements for result in each.results]
    return [
        figure
        for figure in find_figures(text, today, "es" if lang == "es" else "en")
        if not any(start < figure.end and figure.start < end for start, end in results)
        if re.search(r"\d", text[figure.start : figure.end]) or _is_a_figure_in_words(figure)
    ]


def _is_a_figure_in_words(figure: Figure) -> bool:
    """Not "thousands", which no result can be."""
    is_vague = isinstance(figure, Quantity) and figure.low and figure.high and figure.high > 2 * figure.low
    return isinstance(figure, Quantity) and not (figure.ordinal or is_vague) and figure.value > _IDIOMATIC


def is_within(figure: Figure, statement: Statement) -> bool:
    return statement.span[0] < figure.end and figure.start < statement.span[1]


def as_written(result: Result, sentence: Sentence, lang: str) -> Quantity:
    """The true values that make a number right, under no bound but one that code sees in the sentence."""
    assert result.amount is not None
    start, end = result.span
    seen = [each for each in find_quantities(sentence.text, lang) if each.start < end and start < each.end]
    if len(seen) != 1:
        # Words such as "most" have no figure of their own, and so no bound.
        return result.covered if not seen else result.amount
    return result.covered if _allows(seen[0], result) else replace(result, qualifier="exact").covered


def _allows(seen: Quantity, result: Result) -> bool:
    """Whether the producer's bound is open on no side where code's is closed."""
    covered = result.covered
    opens = (covered.low is None and seen.low is not None) or (covered.high is None and seen.high is not None)
    is_in_words = not re.search(r"\d", result.words)
    return (seen.approximate or is_in_words) and not opens


def misreadings(statement: Statement, today: date, lang: str) -> Iterator[str]:
    """Each result that was given another value than code reads in its words."""
    for result in statement.results:
        if result.taken_as and not _may_mean(result, today, lang):
            yield f"“{result.words}” was taken as {result.taken_as}, which is not what it says."


def _may_mean(result: Result, today: date, lang: str) -> bool:
    if result.amount:
        value = abs(result.amount.value)
        read = [each for each in (share_in(result.words), *find_quantities(result.words, lang)) if each]
        stated = [abs(each.value) for each in read]
        # A multiple may be put as a change in percent, "half" as a multiple, and "3 in 10" as a share.
        stated += [abs(each.value - 1) * 100 for each in read if each.unit == "x"]
        stated += [each.value / 100 for each in read if (each.unit, result.amount.unit) == ("%", "x")]
        stated += [
            100 * one / other for one in stated[: len(read)] for other in stated[: len(read)] if one < other
        ]
        return not read or any(abs(value - each) <= _NEAR * each for each in stated)
    if result.period:
        read_dates = [each for each in find_dates(result.words, today, lang) if each.year_given]
        years = {result.period.first.year, result.period.last.year}
        return all(each.relative or years & {each.first.year, each.last.year} for each in read_dates)
    if result.direction:
        other = "down" if result.direction == "up" else "up"
        return fold(result.words) not in wording()["directions"][other]
    return True
