"""Judge claims against passages: figures are compared by code, and the rest by an entailment model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Literal

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.text.words import fold
from secondsource.tools.values.comparing import RECORD, compare
from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

_SURE = 0.9
_TRIED_ALONE = 3
_JOINED = 3


@dataclass(frozen=True)
class Case:
    claim: str
    passages: tuple[str, ...]


@dataclass(frozen=True)
class Judgement:
    stance: Literal["supported", "contradicted", "unsupported"]
    cited: tuple[int, ...] = ()
    """Indexes into the case's passages."""


def judge_cases(
    cases: Sequence[Case], reader: Reader, entailment: Callable[[], Entailment]
) -> list[Judgement]:
    """Each round tries one more premise for the cases still open, all in one batch."""
    found = [_word_for_word(case) for case in cases]
    waiting = {
        index: premises_for(case, reader)
        for index, case in enumerate(cases)
        if not found[index].cited and entailment().fits(case.claim)
    }
    while waiting := {index: premises for index, premises in waiting.items() if premises}:
        cited = {index: premises.pop(0) for index, premises in waiting.items()}
        texts = {index: " ".join(cases[index].passages[at] for at in cited[index]) for index in cited}
        asked = {index: with_figures_of(texts[index], cases[index].claim, reader) for index in cited}
        scores = entailment().score([(texts[index], asked[index][0]) for index in cited])
        for index, score in zip(cited, scores, strict=True):
            differs = asked[index][1]
            if score.entails >= _SURE and not differs:
                found[index] = Judgement("supported", cited[index])
                del waiting[index]
            elif score.entails >= _SURE and len(cited[index]) == 1 and found[index].stance == "unsupported":
                found[index] = Judgement("contradicted", cited[index])
    return found


def premises_for(case: Case, reader: Reader) -> list[tuple[int, ...]]:
    """The passages, alone or together, that the model is shown in turn."""
    alone = [(index,) for index in range(min(_TRIED_ALONE, len(case.passages)))]
    return list(dict.fromkeys([*alone, _covering(case, reader) or (0,)]))


def _word_for_word(case: Case) -> Judgement:
    """A passage that is the claim needs no model."""
    claim = fold(case.claim).rstrip(".").split()
    for index, passage in enumerate(case.passages):
        if fold(passage).rstrip(".").split() == claim:
            return Judgement("supported", (index,))
    return Judgement("unsupported")


def _covering(case: Case, reader: Reader) -> tuple[int, ...]:
    """The few passages that between them hold most of the claim's words."""
    wanted = reader.english.content(case.claim)
    chosen: list[int] = []
    held = [reader.english.content(passage) for passage in case.passages]
    while len(chosen) < _JOINED:
        best = max(range(len(held)), key=lambda index: len(wanted & held[index]))
        if not wanted & held[best]:
            break
        chosen.append(best)
        wanted -= held[best]
    return tuple(sorted(chosen))


def with_figures_of(premise: str, claim: str, reader: Reader) -> tuple[str, bool]:
    """The claim with each figure spelled as the premise has it, and whether that changed a value.

    A model cannot tell 4.2M from 4,200,000, or from 4.3M. So it is asked only whether the two texts speak of
    the same thing.
    """
    held, differs = _figures(premise, reader), False
    for figure in reversed(_figures(claim, reader)):
        verdicts = {other: _same(other, figure) for other in held}
        equal = [other for other, same in verdicts.items() if same]
        rivals = [other for other, same in verdicts.items() if same is False]
        twin = equal[0] if equal else rivals[0] if len(rivals) == 1 else None
        if twin:
            differs |= not equal
            claim = claim[: figure.start] + premise[twin.start : twin.end] + claim[figure.end :]
    return claim, differs


def _figures(text: str, reader: Reader) -> Sequence[Quantity | Period]:
    marks = reader.names.marks(text, reader.today)
    return [mark for mark in marks if isinstance(mark, Quantity | Period)]


def _same(held: Quantity | Period, claimed: Quantity | Period) -> bool | None:
    if isinstance(held, Quantity) and isinstance(claimed, Quantity) and claimed.unit and not held.unit:
        return None
    return compare(held, claimed, RECORD)
