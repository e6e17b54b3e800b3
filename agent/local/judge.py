"""Judge claims against passages: figures are compared by code, and the rest by an entailment model."""

from collections.abc import Sequence

from secondsource.agent.engine import Case, Judgement
from secondsource.graphstore.derive.values import compare_dates, compare_numbers, in_year
from secondsource.graphstore.language.reader import Reader
from secondsource.tools.dates import Period
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.quantities import Quantity

_SURE = 0.9
_TRIED_ALONE = 3
_JOINED = 3


def judge_case(case: Case, reader: Reader, model: Entailment) -> Judgement:
    premises = [(index,) for index in range(min(_TRIED_ALONE, len(case.passages)))]
    joined = _covering(case, reader)
    for cited in [*premises, *([joined] if len(joined) > 1 else [])]:
        premise = " ".join(case.passages[index] for index in cited)
        claim, differs = _with_figures_of(premise, case.claim, reader)
        if model.score([(premise, claim)])[0].entails >= _SURE:
            if not differs:
                return Judgement("supported", cited)
            if len(cited) == 1 and not premise.startswith("In the past"):
                return Judgement("contradicted", cited)
    return Judgement("unsupported")


def _covering(case: Case, reader: Reader) -> tuple[int, ...]:
    """The few passages that between them hold most of the claim's words."""
    wanted, chosen = reader.english.content(case.claim), []
    held = [reader.english.content(passage) for passage in case.passages]
    while len(chosen) < _JOINED:
        best = max(range(len(held)), key=lambda index: len(wanted & held[index]))
        if not wanted & held[best]:
            break
        chosen.append(best)
        wanted -= held[best]
    return tuple(sorted(chosen))


def _with_figures_of(premise: str, claim: str, reader: Reader) -> tuple[str, bool]:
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
    if isinstance(held, Period) and isinstance(claimed, Period):
        return compare_dates(held, "is", claimed if claimed.year_given else in_year(claimed, held.first.year))
    if isinstance(held, Quantity) and isinstance(claimed, Quantity) and bool(held.unit) >= bool(claimed.unit):
        return compare_numbers(held, "is", claimed)
    return None
