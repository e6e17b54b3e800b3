"""Blind planning: Claude sees claims with their answers masked, and the store's vocabulary, not its facts."""

import json
from collections.abc import Callable
from typing import Any

from secondsource.agent.claude.forms import PlanForm
from secondsource.agent.claude.masks import apart, masked, span_of
from secondsource.agent.engine import Plan
from secondsource.agent.grounding import grounded
from secondsource.agent.local.planner import plan_claims
from secondsource.graphstore.language.lexicon import nouns
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Kind, Reading
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import EngineError
from secondsource.tools.dates import Period
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.quantities import Quantity
from secondsource.tools.syntax import Name
from secondsource.tools.words import words

_VALUES_SHOWN = 12
_ROLES_SHOWN = 60


def vocabulary(reader: Reader) -> str:
    catalogue = reader.catalogue
    attributes: dict[str, dict[str, Any]] = {
        page_type: {} for page_type in sorted(catalogue.vocabulary.types)
    }
    for item in catalogue.attributes.all:
        few = item.kind == "text" and len(item.values) <= _VALUES_SHOWN
        attributes.setdefault(item.page_type, {})[item.key] = sorted(item.values) if few else item.kind
    relations = {
        name: {
            "means": f"source {catalogue.relations[name].says} target",
            "joins": [
                f"{source or 'text'} -> {target or 'text'}"
                for source, target in sorted(catalogue.recorded_ends(name))
            ],
        }
        for name in sorted(catalogue.ends)
    }
    described = {
        "types, with their attributes": attributes,
        "relations": relations,
        "relations that a page's sentences may also state": sorted(
            catalogue.relations.keys() - relations.keys()
        ),
        "roles": sorted(catalogue.roles)[:_ROLES_SHOWN],
        "today": reader.today.isoformat(),
        "we": reader.we or "unknown",
    }
    return json.dumps(described, ensure_ascii=False)


class Masked:
    """One claim: the request that hides its answers, and the plan that puts them back."""

    def __init__(self, claim: Claim, reader: Reader) -> None:
        self._claim, self._reader = claim, reader
        marks = reader.names.marks(claim.text, reader.today, claim.context)
        answers = claim.answers or _likely_answers(claim, reader)
        spans = [span for answer in answers if (span := span_of(answer, claim.text))]
        if claim.answers:
            # In "Acme is her second company" the place says what is asked, and the winner is the answer.
            places = {(mark.start, mark.end) for mark in marks if isinstance(mark, Quantity) and mark.ordinal}
            winner = [(mark.start, mark.end) for mark in marks if isinstance(mark, Name)][:1]
            spans = [other for span in spans for other in (winner if span in places else [span])]
        # A mask takes in the whole of "about $4M", or code would compare only part of it.
        self._spans = apart(spans, [(mark.start, mark.end) for mark in marks if not isinstance(mark, Name)])
        self._answers = [claim.text[start:end] for start, end in self._spans]
        self._names = [
            mark
            for mark in marks
            if isinstance(mark, Name) and not any(a <= mark.start < b for a, b in self._spans)
        ]

    def request(self) -> dict[str, Any]:
        text = self._claim.text
        pages = {
            text[name.start : name.end]: f"{name.slug} ({self._reader.names.type_of(name.slug)})"
            for name in self._names
            if name.slug
        }
        return {"text": masked(text, self._spans, self._kind), "pages": pages}

    def plan(self, form: PlanForm, entailment: Callable[[], Entailment]) -> Plan | EngineError:
        readings = []
        for reading in form.readings:
            if not reading.assertions:
                return Plan(obstacle="a question for it")
            # Whether a relation holds is asked without an answer, so it checks none.
            numbers = {each.answer for each in reading.assertions if each.kind is not Kind.RELATION} - {0}
            stated = any(assertion.kind is Kind.STATEMENT for assertion in reading.assertions)
            if not stated and numbers != set(range(1, len(self._answers) + 1)):
                return Plan(obstacle="a question for each of the claim's results")
            answers = dict(enumerate(self._answers, 1))
            parts = [
                item.model_dump() | {"answer": answers.get(item.answer, "")} for item in reading.assertions
            ]
            readings.append(Reading(assertions=tuple(map(Assertion.model_validate, parts))))
        return grounded(Plan(tuple(readings), "a question for it"), self._claim, self._reader, entailment)

    def _kind(self, answer: str) -> str:
        """Enough to choose a question, and the same whichever answer is claimed."""
        marks = self._reader.names.marks(f"in {answer}", self._reader.today)
        if any(set(words(answer)) & set(said) for said in nouns("directions").values()) and not marks:
            return "direction"
        names = [
            mark
            for mark in self._reader.names.marks(f"the {answer}", self._reader.today)
            if isinstance(mark, Name)
        ]
        if names:
            # The biggest deal and the company with the biggest deal are different questions.
            page_type = self._reader.names.type_of(names[0].slug)
            return f"name of a {page_type}" if self._reader.catalogue.is_dealing(page_type) else "name"
        if " ".join(words(answer)).removesuffix(" of") in nouns("shares"):
            return "share"
        if any(isinstance(mark, Period) for mark in marks):
            return "date"
        unit = next((mark.unit for mark in marks if isinstance(mark, Quantity)), "")
        is_figure = marks or answer.lower() in nouns("counts")
        return f"figure in {unit}" if unit else "figure" if is_figure else "value"


def _likely_answers(claim: Claim, reader: Reader) -> list[str]:
    """Nobody gave the answers. Code's own reading finds them, or else every figure and direction is one."""
    marks = reader.names.marks(claim.text, reader.today, claim.context)
    written = {mark.slug: claim.text[mark.start : mark.end] for mark in marks if isinstance(mark, Name)}
    readings = plan_claims([claim], reader)[0].readings
    planned = [
        assertion.answer for reading in readings[:1] for assertion in reading.assertions if assertion.answer
    ]
    if planned:
        lists = [[written.get(part, part) for part in answer.split("; ")] for answer in planned]
        return [
            claim.text[claim.text.find(names[0]) : claim.text.rfind(names[-1]) + len(names[-1])]
            if len(names) > 1
            else names[0]
            for names in lists
        ]
    figures = [claim.text[m.start : m.end] for m in marks if isinstance(m, Quantity) and not m.ordinal]
    directions = (
        {word for said in nouns("directions").values() for word in said} if " than " in claim.text else set()
    )
    return [*figures, *(word for word in words(claim.text) if word in directions)]
