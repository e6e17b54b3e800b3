"""One verdict from several: those of a claim's parts, of its readings, or of different stores."""

from collections.abc import Sequence

from secondsource.schemas.assertion import Assertion
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level, PossibleReading, Reason, Verdict

_WORST_FIRST = (5, 4, 0, 3, 2)


def side_of(verdict: Verdict) -> int:
    """2 for a pass, 5 for a refutation, 0 if it is unchecked, and else its level."""
    return {1: 2, 6: 5}.get(verdict.level or 0, verdict.level or 0)


def unchecked(why: object) -> Verdict:
    return Verdict(notes=(str(why),))


def unsettled(verdict: Verdict, reason: Reason, note: str, cure: str = "") -> Verdict:
    """At level 3, with its receipts as context."""
    return verdict.model_copy(
        update={
            "level": Level.UNVERIFIED,
            "reason": reason,
            "receipts": tuple(each.model_copy(update={"stance": "context"}) for each in verdict.receipts),
            "notes": (*verdict.notes, note) if note else verdict.notes,
            "cure": cure,
            "instead": (),
        }
    )


def joined(
    parts: Sequence[Verdict], assertions: Sequence[Assertion | TableAssertion], assumptions: Sequence[str]
) -> Verdict:
    """A claim is as good as its worst assertion."""
    worst = min(parts, key=lambda part: (_WORST_FIRST.index(side_of(part)), -(part.level or 0)))
    shown = parts if side_of(worst) == 2 else [part for part in parts if side_of(part) == side_of(worst)]
    assumed = [*assumptions, *(each for part in parts for each in part.assumptions)]
    failing = [part.instead for part in parts if side_of(part) != 2]
    return worst.model_copy(
        update={
            "instead": tuple(values for each in failing for values in each) if all(failing) else (),
            "question": " ".join(dict.fromkeys(part.question for part in parts)),
            "assertions": tuple(assertions),
            "assumptions": tuple(dict.fromkeys(assumed)),
            "receipts": tuple(dict.fromkeys(receipt for part in shown for receipt in part.receipts)),
            "notes": tuple(dict.fromkeys(note for part in shown for note in part.notes)),
        }
    )


def ambiguous(readings: Sequence[Verdict], cure: str) -> Verdict:
    notes = tuple(f"{verdict.question} {' '.join(verdict.notes) or 'That agrees.'}" for verdict in readings)
    return Verdict(
        level=Level.UNVERIFIED,
        reason=Reason.AMBIGUOUS,
        notes=("Its wording leaves something open, and it does not hold on every reading.", *notes),
        receipts=tuple(receipt for verdict in readings for receipt in verdict.receipts),
        cure=cure,
        readings=tuple(dict.fromkeys(as_reading(each) for each in readings if each.assertions)),
    )


def as_reading(verdict: Verdict) -> PossibleReading:
    """The verdict of one reading, as a person is offered it."""
    holds = {2: True, 5: False}.get(side_of(verdict))
    value = " ".join(verdict.notes) or "That agrees."
    return PossibleReading(question=verdict.question, value=value, holds=holds, assertions=verdict.assertions)


def reconciled(verdicts: Sequence[Verdict]) -> Verdict:
    """One store's silence does not outweigh another's word; their contradiction is a dispute."""
    sides = {side_of(verdict): verdict for verdict in reversed(verdicts)}
    if {2, 5} <= sides.keys():
        receipts = (*sides[2].receipts, *sides[5].receipts)
        notes = ("The evidence disagrees.", *sides[5].notes)
        return sides[2].model_copy(update={"level": Level.DISPUTED, "receipts": receipts, "notes": notes})
    return next(sides[side] for side in (5, 4, 0, 2, 3) if side in sides)
