"""The table lane: derive each planned claim, and settle on one verdict."""

import math
from collections.abc import Sequence

from secondsource.agent.lanes.verdicts import ambiguous, joined, side_of, unchecked
from secondsource.agent.tables.plan import TablePlan, TableReading
from secondsource.graphstore.figures.claimed import amount_in
from secondsource.graphstore.figures.derivation import TableDeriver
from secondsource.schemas.errors import StoreError
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level, Reason, Verdict

Produced = Sequence[str | None]
"""The producer's queries for a claim. None is one that was used but not given."""

_AGREES, _CONTRADICTS = 2, 5
# No correction is offered if another reading misses by under 5%, and this one by five times that.
_NEAR_MISS, _FAR_WORSE = 0.05, 5
_UNREAD_COLUMNS_SHOWN = 2
_REWORD = (
    "Name the table's own terms, define them under [tables] in secondsource.toml, or use the Claude engine."
)


def settle(plan: TablePlan, deriver: TableDeriver, produced: Produced = ()) -> Verdict:
    if not plan.readings:
        note = f"The checker could not work out {plan.obstacle}."
        # A date or figure that had to be kept as text may be the cause, and has a cure of its own.
        unread = [column.why_text for column in deriver.store.schema.columns.values() if column.why_text]
        notes = (note, *(f"Note that {why}" for why in unread[:_UNREAD_COLUMNS_SHOWN]))
        return Verdict(level=Level.UNVERIFIED, reason=Reason.CANNOT_PLAN, notes=notes, cure=_REWORD)
    try:
        return _settled(plan, deriver, produced)
    except StoreError as error:
        return unchecked(error)


def _settled(plan: TablePlan, deriver: TableDeriver, produced: Produced) -> Verdict:
    verdicts = [_derived(reading, deriver, produced) for reading in plan.readings]
    # A rival reading on which there is nothing to count is not what the author had in mind.
    verdicts = [each for each in verdicts if each[0].reason is not Reason.NOT_COVERED] or verdicts
    if len({side_of(verdict) for verdict, _ in verdicts}) > 1:
        return _ambiguous([verdict for verdict, _ in verdicts])
    # The readings end on one side, and the claim is as sure as the least sure of them.
    verdict, decisive = min(verdicts, key=lambda each: each[0].level in (Level.VERIFIED, Level.FALSE))
    if side_of(verdict) == _AGREES and plan.gaps:
        return _guessed(verdict, "holds", plan.gaps[0])
    if side_of(verdict) != _CONTRADICTS:
        return verdict
    if plan.guesses:
        return _guessed(verdict, "does not hold", plan.guesses[0])
    # Readings that refute a claim alike may still differ on what is true.
    is_known = all(each.instead == verdict.instead for each, _ in verdicts)
    for excuse in plan.excuses:
        other, _ = _derived(excuse, deriver, ())
        if side_of(other) == _AGREES:
            return _ambiguous([verdict, other])
        is_known &= not _miss(other) < _NEAR_MISS < _miss(verdict) / _FAR_WORSE
    diagnosis = deriver.diagnose(decisive, produced)
    notes = (*verdict.notes, *([diagnosis.explanation] if diagnosis else []))
    instead = verdict.instead if is_known else ()
    return verdict.model_copy(update={"diagnosis": diagnosis, "notes": notes, "instead": instead})


def _guessed(verdict: Verdict, outcome: str, guess: str) -> Verdict:
    note = f"It {outcome} as the checker read it, but the checker had to guess {guess}."
    changes = {"level": Level.UNVERIFIED, "reason": Reason.AMBIGUOUS, "cure": _REWORD, "instead": ()}
    return verdict.model_copy(update=changes | {"notes": (note, verdict.question, *verdict.notes)})


def _miss(verdict: Verdict) -> float:
    """How far off the claimed figure is, as a part of itself. A near miss hints at the reading meant."""
    value = verdict.instead[0][0] if verdict.instead else None
    claimed = amount_in(value.was) if value else None
    if not (value and claimed and claimed.value) or value.number is None:
        return math.inf
    return float(abs(value.number / claimed.value - 1))


def _derived(
    reading: TableReading, deriver: TableDeriver, produced: Produced
) -> tuple[Verdict, TableAssertion]:
    """A claim is as good as its worst assertion, which is returned with the verdict."""
    parts = [(deriver.derive(assertion, produced), assertion) for assertion in reading.assertions]
    decisive = max(parts, key=lambda part: part[0].level or 0)[1]
    return joined([verdict for verdict, _ in parts], reading.assertions, reading.assumptions), decisive


def _ambiguous(verdicts: Sequence[Verdict]) -> Verdict:
    return ambiguous(verdicts, "Say which is meant, in the text or as a definition in secondsource.toml.")
