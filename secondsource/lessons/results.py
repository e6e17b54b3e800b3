"""The results that a claim states, typed for comparison with what a person's question gives."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date
from decimal import Decimal

from sqlglot import exp

from secondsource.agent.engines.model.results import Result, Span
from secondsource.graphstore.query.claimed import amount_in, share_in, wording
from secondsource.graphstore.query.lineage import select_tree
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Verdict
from secondsource.tools.text.words import fold
from secondsource.tools.values.dates import Figure, Period, find_figures
from secondsource.tools.values.quantities import Quantity

_BETWEEN_NAMES = re.compile(r",\s+(?:and\s+)?|\s+and\s+")


def results_of(claim: Claim, verdict: Verdict, sql: str, today: date, lang: str) -> list[Result]:
    """Those that the engine found. Where it found none, each amount that is no condition of the query.

    The operator has no say in what is compared, so no question can pass over the figure that failed.
    """
    text, figures = claim.text, find_figures(claim.text, today, "es" if lang == "es" else "en")
    assertions = verdict.assertions or [one for each in verdict.readings[:1] for one in each.assertions]
    answers = claim.answers or tuple(dict.fromkeys(each.answer for each in assertions if each.answer))
    if spans := _placed(answers, text):
        found = [each for span in spans for each in _typed(span, text, figures)]
        return list({each.span: each for each in found}.values())
    amounts = [each for each in figures if isinstance(each, Quantity)]
    conditions = _numbers_in(sql)
    return [_of_figure(each, text) for each in [e for e in amounts if e.value not in conditions] or amounts]


def standing_alone(*results: str) -> re.Pattern[str]:
    """Finds any of them, but not as a part of a longer word or number."""
    any_of = "|".join(map(re.escape, sorted(results, key=len, reverse=True)))
    return re.compile(rf"(?<!\w)(?<!\d[.,])(?:{any_of})(?!\w|[.,]\d)")


def _placed(answers: Sequence[str], text: str) -> list[Span]:
    """Empty unless every answer stands in the text."""
    spans: list[Span] = []
    for answer in answers:
        found = standing_alone(answer).finditer(text)
        if (span := next((each.span() for each in found if each.span() not in spans), None)) is None:
            return []
        spans.append(span)
    return spans


def _typed(span: Span, text: str, figures: Sequence[Figure]) -> Iterator[Result]:
    """A figure comes with the words that qualify it. "Up 5%" is two results."""
    start, end = span
    said = text[start:end]
    own = [each for each in figures if each.start < end and start < each.end]
    directions = [
        Result("direction", word[0], (start + word.start(), start + word.end()), "exact", "", direction=name)
        for word in re.finditer(r"\w+", said)
        for name in ("up", "down")
        if fold(word[0]) in wording()["directions"][name]
        if not any(each.start <= start + word.start() < each.end for each in own)
    ]
    # "Route 66" and "Rose Hill" are names.
    is_a_name = (
        len(said.split()) > 1 and said.istitle() and not any(e.end - e.start >= len(said) for e in own)
    )
    if (own or directions) and not is_a_name:
        yield from directions
        yield from (_of_figure(each, text) for each in own)
    elif not is_a_name and (amount := share_in(said) or amount_in(said)):
        yield Result("number", said, span, "exact", "", amount=amount)
    else:
        names = tuple(_BETWEEN_NAMES.split(said))
        yield Result("list" if len(names) > 1 else "name", said, span, "exact", "", names=names)


def _of_figure(figure: Figure, text: str) -> Result:
    result = Result("number", text[figure.start : figure.end], (figure.start, figure.end), "exact", "")
    return (
        replace(result, type="date", period=figure)
        if isinstance(figure, Period)
        else replace(result, amount=figure)
    )


def _numbers_in(sql: str) -> set[Decimal]:
    tree = select_tree(sql)
    literals = (each for each in tree.find_all(exp.Literal) if each.is_number) if tree else ()
    return {Decimal(each.name) for each in literals if re.fullmatch(r"\d+(?:\.\d+)?", each.name)}
