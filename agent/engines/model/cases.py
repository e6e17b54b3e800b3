"""A claim as it is put to the texts, with the names, figures and quotations that code will look for."""

import re
from collections.abc import Iterator, Sequence
from datetime import date

from secondsource.agent.engines.model.citations import Wanted
from secondsource.agent.engines.model.masking import ReadDocument
from secondsource.agent.engines.model.reading import Case
from secondsource.agent.engines.model.results import Span
from secondsource.agent.engines.model.statements import Statement
from secondsource.schemas.claim import Claim
from secondsource.tools.text.words import quotations, spaced, words
from secondsource.tools.values.dates import Period, find_figures

_SHORTEST_QUOTATION = 4
"""Words. Fewer between quotation marks are more often a term than something said."""
_MARKER = re.compile(r"\[\^?\d+(?:[,–-] ?\d+)*\]")


def case_of_statement(
    statement: Statement, text: ReadDocument, names: Sequence[Span], today: date, lang: str
) -> Case:
    wanted = []
    for result in statement.results:
        wanted += [Wanted(result.words, result.covered, is_result=True)] if result.amount else []
        wanted += [Wanted(result.words, period=result.period, is_result=True)] if result.period else []
        wanted += map(Wanted, result.names)
    sentence, (first, last) = statement.sentence, statement.span
    named = [sentence.text[start:end] for start, end in names if first <= start and end <= last]
    beside = text.beside(statement)
    for each in _wanted_in(statement.quote, named, today, lang):
        said = spaced(each.words)
        is_a_result = any(said in spaced(one.words) or spaced(one.words) in said for one in wanted)
        is_anothers = beside and said not in spaced(statement.text)
        if not is_anothers and (each.is_quotation or not is_a_result):
            wanted.append(each)
    return Case(
        text.id_of(statement),
        statement.text,
        statement.quote,
        wanted,
        [each.text for each in beside],
        text.context(sentence),
        statement.hedged,
        statement.authorship,
        statement,
    )


def case_of_claim(id: str, claim: Claim, names: Sequence[Span], today: date, lang: str) -> Case:
    """For a claim that is judged apart from its document. `names` are in its wording."""
    named = [claim.text[start:end] for start, end in names]
    wanted = list(dict.fromkeys(_wanted_in(claim.text, named, today, lang)))
    return Case(id, claim.text, claim.text, wanted, hedged=claim.hedged)


def _wanted_in(text: str, names: Sequence[str], today: date, lang: str) -> Iterator[Wanted]:
    for said in quotations(text):
        if len(words(said)) >= _SHORTEST_QUOTATION:
            yield Wanted(said, is_quotation=True)
    yield from (Wanted(name) for name in names if not name.islower())
    text = _MARKER.sub("", text)
    for figure in find_figures(text, today, "es" if lang == "es" else "en"):
        # A number in words is often no figure ("one of them"). If it is, it is among the results.
        if re.search(r"\d", said := text[figure.start : figure.end]):
            yield Wanted(said, period=figure) if isinstance(figure, Period) else Wanted(said, figure)
