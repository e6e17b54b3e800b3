"""A claim's figures against those of a premise: which it bears out, and what it gives in their place."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import permutations

from secondsource.agent.engines.local.sources.evidence import Passage
from secondsource.agent.engines.local.sources.figures import Figure, agree, claimed, held, is_spelled
from secondsource.agent.engines.local.sources.question import Question
from secondsource.agent.engines.local.sources.roles import displaced, list_around, other_rows
from secondsource.tools.text.terms import cue, terms
from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

MOST_OPERANDS = 12
"""Of a premise's figures, those that arithmetic is tried on."""


@dataclass(frozen=True)
class Comparison:
    hypothesis: str
    """The claim, with each figure spelled as its twin or rival in the premise is."""
    workings: str = ""
    """Arithmetic that the premise implies, for the model to read with it."""
    missing: tuple[Figure, ...] = ()
    """The claim's figures that the premise does not bear out."""
    rival: Figure | None = None
    """What the premise gives in the place of the one missing figure."""
    unbounded: bool = False
    """The claim drops the "up to" or "at least" of a figure."""


def compare(question: Question, premise: Sequence[Passage]) -> Comparison:
    ours = claimed(question)
    # With a second figure, the claim may speak of a second row that it does not name.
    if sum(figure.unit != "date" for figure in ours) == 1:
        unrelated = other_rows(premise, question)
        premise = [passage for passage in premise if passage not in unrelated]
    figures = held(premise, question)
    spare = [other for other in figures if not any(agree(other, figure) for figure in ours)]
    spelled: dict[Figure, str] = {}
    missing, workings, unbounded = [], [], False
    for figure in ours:
        twins = [other for other in figures if agree(other, figure)]
        twin = next((each for each in twins if each.wording == figure.wording), twins[0] if twins else None)
        if twin and (usurper := displaced(figure, twin, figures, spare, question)):
            wording = _respelled(question.text, {figure: usurper.wording})
            return Comparison(wording, missing=(figure,), rival=usurper)
        if twin:
            unbounded |= all(_drops_bound(figure, each) for each in twins) and not cue(
                "qualifier", question.text
            )
            is_translated = twin.passage and twin.passage.source.lang != question.lang
            spelled[figure] = figure.wording if is_translated else _spelling(figure, twin, figures)
        elif cue("change", question.text) and (working := _worked_out(figure, figures)):
            workings.append(working)
        elif not is_spelled(figure, figures, premise, question):
            missing.append(figure)
    rival = None
    if len(missing) == 1 and missing[0].is_definite:
        rival = next((other for other in spare if agree(other, missing[0]) is False), None)
    if rival:
        spelled[missing[0]] = rival.wording
    return Comparison(
        _respelled(question.text, spelled), " ".join(workings), tuple(missing), rival, unbounded
    )


def _respelled(text: str, spellings: dict[Figure, str]) -> str:
    for figure in sorted(spellings, key=lambda figure: -figure.value.start):
        text = text[: figure.value.start] + spellings[figure] + text[figure.value.end :]
    return text


def _spelling(figure: Figure, twin: Figure, figures: list[Figure]) -> str:
    if isinstance(figure.value, Period):
        is_numeric = isinstance(twin.value, Period) and not any(map(str.isalpha, twin.wording))
        return twin.wording if is_numeric and figure.value.precision in ("day", "month") else figure.wording
    if figure.unit and not twin.unit:
        return figure.wording
    if figure.value.approximate and len(run := list_around(twin, figures)) > 1:
        return twin.within[run[0].value.start : run[-1].value.end]
    if terms(twin.wording, "en") == terms(figure.wording, "en"):
        return figure.wording
    same = isinstance(twin.value, Quantity) and twin.value.value == figure.value.value
    comparable = bool(twin.unit) == bool(figure.unit) and twin.unit != "date"
    return (
        twin.wording
        if comparable and not (same and twin.value.end - twin.value.start < len(twin.wording))
        else figure.wording
    )


def _drops_bound(figure: Figure, twin: Figure) -> bool:
    if not (isinstance(figure.value, Quantity) and isinstance(twin.value, Quantity)):
        return False
    return twin.value.low is None and not figure.value.approximate


def _worked_out(figure: Figure, figures: Sequence[Figure]) -> str:
    """A sentence that gives the claim's figure as a change between two figures of one passage."""
    if not isinstance(figure.value, Quantity) or (not figure.is_definite and not figure.unit):
        return ""
    for old, new in permutations(figures[:MOST_OPERANDS], 2):
        if isinstance(old.value, Quantity) and isinstance(new.value, Quantity) and old.unit == new.unit:
            together = old.passage and new.passage and old.passage.shares_group_with(new.passage)
            changes = _changes(old.value, new.value) if together else ()
            if any(unit == figure.unit and figure.value.covers(abs(size)) for size, unit in changes):
                direction = "more" if new.value.value > old.value.value else "less"
                return f"{new.wording} is {figure.wording} {direction} than {old.wording}."
    return ""


def _changes(old: Quantity, new: Quantity) -> Iterator[tuple[Decimal, str]]:
    if old.value and old.value != new.value and not (old.ordinal or new.ordinal):
        yield new.value - old.value, "pp" if old.unit == "%" else old.unit
        if old.unit != "%":
            yield 100 * (new.value - old.value) / old.value, "%"
