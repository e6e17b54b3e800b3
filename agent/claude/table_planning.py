"""Blind planning for tables: Claude sees the schema and the claims, with every claimed answer masked."""

import re
from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from secondsource.agent.claude.masks import answer_spans, masked
from secondsource.agent.claude.table_forms import TableAssertionForm, TablePlanForm
from secondsource.agent.tables.document import TableDocument
from secondsource.agent.tables.grounding import left_out, without_idle_parts
from secondsource.agent.tables.measures import dimension
from secondsource.agent.tables.plan import TablePlan, TableReading
from secondsource.agent.tables.results import results
from secondsource.agent.tables.terms import Term, cued
from secondsource.agent.tables.wording import cue_phrases
from secondsource.schemas.claim import Claim
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.tools.dates import Period, find_figures
from secondsource.tools.words import words

_LONGEST_NOTES = 6_000
_FEWEST_WORDS_LEFT = 3
_WAYS = {"up": "up", "down": "down", "flat": "same"}
_FIGURES = {"": "number", "%": "percentage", "x": "multiple", "money": "amount"}


def notes(document: TableDocument, claims: Sequence[Claim]) -> list[str]:
    """All of the document but its claims. Any figure left in it may be an answer, so it is masked too."""
    kept = list(document.text)
    for claim in claims:
        kept[claim.start : claim.end] = "\0" * (claim.end - claim.start)
    lines = []
    for line in re.sub(r"\0+", "…", "".join(kept)).splitlines():
        figures = [each for each in find_figures(line, document.today) if not isinstance(each, Period)]
        for figure in reversed(figures):
            line = f"{line[: figure.start]}…{line[figure.end :]}"
        if len(words(line)) >= (_FEWEST_WORDS_LEFT if "…" in line else 1):
            lines.append(line.strip())
    sizes = accumulate(map(len, lines))
    return [line for line, size in zip(lines, sizes, strict=True) if size <= _LONGEST_NOTES]


class MaskedClaim:
    """One claim: the request that hides its answers, and the plan that puts them back."""

    def __init__(self, claim: Claim, document: TableDocument) -> None:
        self._claim, self._document = claim, document
        terms = [term for sentence in document.mentions.sentences(claim.text) for term in sentence]
        answers = claim.answers or tuple(term.text for term in _likely_answers(terms))
        # A mask takes in the whole of "about $4M", or code would compare only part of it.
        self._spans = answer_spans(
            answers, claim.text, [(t.start, t.end) for t in terms if t.quantity or t.period]
        )
        self._answers = [claim.text[start:end] for start, end in self._spans]
        self._shown = [t for t in terms if not any(a < t.end and t.start < b for a, b in self._spans)]

    def request(self) -> dict[str, Any]:
        values: dict[str, list[str]] = {}
        for cell in dict.fromkeys(cell for term in self._shown for cell in term.cells):
            values.setdefault(cell.column, []).append(cell.value)
        text = masked(self._claim.text, self._spans, self._kind)
        return {"text": text} | ({"values": values} if values else {})

    def plan(self, form: TablePlanForm) -> TablePlan:
        readings = []
        for reading in form.readings:
            # Whether there are any rows at all is asked without an answer, so it checks none.
            answered = [each for each in reading.assertions if each.ask is not Ask.EXISTS]
            numbers = {number for each in answered for number in each.answers}
            if numbers != set(range(1, len(self._answers) + 1)):
                return TablePlan(obstacle="a question for each of the claim's results")
            if not (assertions := tuple(map(self._assertion, reading.assertions))):
                return TablePlan(obstacle="a question for it")
            if any(each.negated for each in answered) and not cued(self._shown, "negation"):
                return TablePlan(obstacle="a question that adds no denial to the claim")
            if word := left_out(assertions, self._shown, self._document):
                return TablePlan(obstacle=f"how “{word}” bears on the tables")
            readings.append(TableReading(assertions, tuple(reading.assumptions)))
        return TablePlan(tuple(readings), obstacle="what the tables hold on it")

    def _assertion(self, form: TableAssertionForm) -> TableAssertion:
        said = [answer for number, answer in enumerate(self._answers, 1) if number in form.answers]
        if form.ask is Ask.CHANGE:
            answer = " ".join([*filter(None, map(_way, said)), *(each for each in said if not _way(each))])
        else:
            answer = "; ".join(map(self._as_stored, said))
        fields = form.model_dump(exclude={"answers"}) | {"answer": answer}
        return without_idle_parts(TableAssertion.model_validate(fields))

    def _as_stored(self, answer: str) -> str:
        """Names such as "Peruvian" and "the US" are compared as the tables spell them."""
        terms = [term for sentence in self._document.mentions.sentences(answer) for term in sentence]
        values = {cell.value for term in terms for cell in term.cells}
        named = [term for term in terms if term.mark or term.cells]
        is_one_name = len(named) == 1 and not (named[0].quantity or named[0].period)
        return values.pop() if len(values) == 1 and is_one_name else answer

    def _kind(self, answer: str) -> str:
        """Enough to choose a question, and the same whichever answer is claimed."""
        figure = next(iter(find_figures(f"in {answer}", self._document.today)), None)
        if figure is not None and figure.end - figure.start < len(answer) / 2:
            figure = None
        if isinstance(figure, Period):
            return figure.precision if figure.precision in ("month", "quarter", "year") else "date"
        if figure:
            kind = dimension(figure.unit)
            return _FIGURES.get(kind, f"measure of {kind}")
        cues = cue_phrases().get(tuple(words(answer)), frozenset())
        return "direction" if _way(answer) else "percentage" if cues & {"all", "most"} else "name"


def _way(answer: str) -> str:
    cues = cue_phrases().get(tuple(words(answer)), frozenset())
    return next((way for cue, way in _WAYS.items() if cue in cues), "")


def _likely_answers(terms: Sequence[Term]) -> list[Term]:
    """Where nobody gave the answers, every result and direction is one."""
    return [*results(terms), *(term for term in terms if _way(term.text) and term.pos != "ADP")]
