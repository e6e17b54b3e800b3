"""Another engine judges by citing passages. Code picks them, cuts the quotes and keeps its guards."""

from collections.abc import Callable, Sequence
from itertools import permutations

from secondsource.agent.engine import Case, Judgement
from secondsource.agent.lanes.source import by_code, figures, verdicts
from secondsource.agent.lanes.source.comparison import MOST_OPERANDS
from secondsource.agent.lanes.source.evidence import Passage
from secondsource.agent.lanes.source.question import Question
from secondsource.schemas.errors import EngineError
from secondsource.schemas.verdict import Level, Verdict
from secondsource.tools.dates import Period
from secondsource.tools.quantities import Quantity

Judge = Callable[[Sequence[Case]], list[Judgement | EngineError]]

_READ_IN_FULL = 1500
_BEST = 12
_WHOLE_CLAIM = 0.6
_STANDING = {
    "sound": "",
    "doubtful": "[UNVERIFIED: supports only a claim that is itself hedged] ",
    "refuted": "[CONTRADICTED: this statement was found to be false] ",
}


def delegate(questions: Sequence[Question], unattested: Sequence[list[str]], judge: Judge) -> list[Verdict]:
    found = [
        by_code.forbidden(question, names) for question, names in zip(questions, unattested, strict=True)
    ]
    shown = {at: _passages(question) for at, question in enumerate(questions) if not found[at]}
    cases = {
        at: Case(questions[at].text, tuple(map(_worded, passages)))
        for at, passages in shown.items()
        if passages
    }
    for at, judgement in zip(cases, judge(list(cases.values())) if cases else (), strict=True):
        if isinstance(judgement, EngineError):
            found[at] = Verdict(notes=(str(judgement),))
        else:
            cited = [shown[at][index] for index in judgement.cited if 0 <= index < len(shown[at])]
            found[at] = _verdict(questions[at], judgement, cited, unattested[at])
    return [
        verdict or verdicts.uncovered(questions[at], (), unattested[at]) for at, verdict in enumerate(found)
    ]


def _passages(question: Question) -> list[Passage]:
    evidence = question.evidence
    if evidence.length <= _READ_IN_FULL:
        return [passage for passage in evidence.passages if question.may_read(passage)]
    around = {evidence.beside(passage, step) for passage in question.found[:_BEST] for step in (-1, 0, 1)}
    return sorted((each for each in around if each and question.may_read(each)), key=lambda each: each.at)


def _worded(passage: Passage) -> str:
    unit = passage.unit
    setting = ", ".join(filter(None, (unit.heading, unit.date)))
    speaker = f"{unit.speaker}: " if unit.speaker else ""
    return f"{_STANDING[passage.trust]}{f'({setting}) ' if setting else ''}{speaker}{passage.text}"


def _verdict(
    question: Question, judgement: Judgement, cited: list[Passage], unattested: list[str]
) -> Verdict:
    if judgement.stance == "disputed":
        return _dispute(question, cited, unattested)
    if judgement.stance == "unsupported" or not cited:
        nearest = cited or question.found[:1]
        if nearest and nearest[0].trust == "doubtful" and not question.hedged:
            return verdicts.stated_as_fact(question, nearest[:1])
        return verdicts.uncovered(question, nearest, [*unattested, *_invented(question, question.found)])
    usable = [passage for passage in cited if question.may_rest_on(passage)]
    doubtful = [passage for passage in cited if passage.trust == "doubtful"]
    if judgement.stance == "contradicted":
        if doubtful == cited:
            return verdicts.uncovered(
                question, cited, unattested, "Only an unverified finding speaks against it."
            )
        first, second = _by_source(question, cited)
        return verdicts.contradicted(question, first, unattested, second)
    if doubtful and not question.hedged and not _holds_the_claim(question, usable):
        return verdicts.stated_as_fact(question, doubtful)
    if not usable:
        return verdicts.uncovered(question, cited, unattested, "The brief marks this as contradicted.")
    if missing := [*unattested, *_invented(question, usable)]:
        return verdicts.uncovered(question, usable, missing)
    return verdicts.confirmed(*_by_source(question, usable))


def _dispute(question: Question, cited: list[Passage], unattested: list[str]) -> Verdict:
    """Each side must stand as it would alone. A dispute never passes, even if one side falls."""
    against = _verdict(question, Judgement("contradicted"), cited[-1:], unattested)
    support = _verdict(question, Judgement("supported"), cited[:-1], unattested)
    if against.level is not Level.UNVERIFIED and support.level is not Level.UNVERIFIED:
        return verdicts.disputed(cited[:-1], cited[-1:])
    return verdicts.uncovered(question, cited, support.unattested, "The passages may disagree about it.")


def _holds_the_claim(question: Question, passages: Sequence[Passage]) -> bool:
    return question.share({term for passage in passages for term in passage.terms}) >= _WHOLE_CLAIM


def _by_source(question: Question, cited: list[Passage]) -> tuple[list[Passage], Passage | None]:
    """Two sources count twice only if each speaks to the whole claim, and not to half of it."""
    first = [passage for passage in cited if passage.source is cited[0].source]
    for other in cited:
        both = _holds_the_claim(question, first) and _holds_the_claim(question, [other])
        if both and verdicts.are_independent(first, other):
            return first, other
    return cited, None


def _invented(question: Question, passages: Sequence[Passage]) -> list[str]:
    """Figures that no rounding, conversion or single step of arithmetic gets from the passages."""
    if question.lang not in ("en", "es"):
        return []
    held = figures.held(passages, question)
    return [
        figure.wording
        for figure in figures.claimed(question)
        if figure.is_definite
        and not figures.is_stated(figure, passages, question)
        and not _is_derived(figure, held[:MOST_OPERANDS])
    ]


def _is_derived(figure: figures.Figure, held: Sequence[figures.Figure]) -> bool:
    ours = figure.value
    sizes = [
        float(each.value.value) if isinstance(each.value, Quantity) else each.value.first.year
        for each in held
    ]
    if isinstance(ours, Period):
        dated = [each for each in held if isinstance(each.value, Period)]
        # A date may be counted from another: "two years later", "the next day".
        if ours.precision != "year":
            return any(figures.agree(each, figure) is None for each in dated) or bool(
                dated and len(held) > len(dated)
            )
        return any(ours.first.year in (a + b, a - b) for a, b in permutations([*sizes, 1], 2))
    results = [sum(sizes), *sizes]
    for a, b in permutations(sizes, 2):
        results += [
            a + b,
            a - b,
            a * b,
            a * b / 100,
            *((a / b, 100 * a / b, 100 * abs(a - b) / b) if b else ()),
        ]
    low, high = (
        float(end) if end is not None else sign * float("inf")
        for end, sign in ((ours.low, -1), (ours.high, 1))
    )
    in_another_currency = any(
        figures.agree(each, figure) is False and each.unit != figure.unit for each in held
    )
    return not in_another_currency and any(low <= result <= high for result in results)
