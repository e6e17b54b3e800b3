"""The table lane: derive each planned claim, and settle on one verdict."""

from collections.abc import Sequence
from decimal import Decimal

from secondsource.agent.engines.local.tables.plan import Reading, TablePlan
from secondsource.agent.verdicts import ambiguous, as_reading, joined, side_of, unchecked
from secondsource.graphstore.query.claimed import amount_in
from secondsource.graphstore.query.derivation import TableDeriver
from secondsource.schemas.errors import StoreError
from secondsource.schemas.table_assertion import Ask, TableAssertion
from secondsource.schemas.verdict import Level, Reason, Verdict

Produced = Sequence[str | None]
"""The producer's queries for a claim. None is one that was used but not given."""

_AGREES, _CONTRADICTS = 2, 5
_ROUNDING, _ANOTHER_SCALE = Decimal("0.025"), 50
_REWORD = (
    "Use the tables' own words, define yours under [tables] in secondsource.toml, or check it with a model."
)


def settle(plan: TablePlan, deriver: TableDeriver, produced: Produced = ()) -> Verdict:
    if plan.error:
        return unchecked(plan.error)
    if not plan.readings:
        note = f"The checker could not work out {plan.obstacle}."
        notes = (note, *plan.hints)
        return Verdict(level=Level.UNVERIFIED, reason=Reason.CANNOT_PLAN, notes=notes, cure=_REWORD)
    try:
        return _with_choices(_settled(plan, deriver, produced), plan, deriver)
    except StoreError as error:
        return unchecked(error)


def _settled(plan: TablePlan, deriver: TableDeriver, produced: Produced) -> Verdict:
    verdict, decisive = _derived(plan.readings[0], deriver, produced)
    if plan.doubt:
        return _left_open(verdict, [plan.doubt.cause], plan.doubt.cure)
    rivals = [_derived(reading, deriver, produced)[0] for reading in plan.readings[1:]]
    # A reading on which there is nothing to count is not what the author had in mind.
    rivals = [each for each in rivals if each.reason is not Reason.NOT_COVERED]
    if differing := [each for each in rivals if side_of(each) != side_of(verdict)]:
        return _ambiguous(verdict, differing[0])
    if side_of(verdict) == _AGREES:
        level = Level.LIKELY_ACCURATE if plan.is_near else verdict.level
        return verdict.model_copy(
            update={"level": level, "assumptions": (*plan.guesses, *verdict.assumptions)}
        )
    if side_of(verdict) != _CONTRADICTS:
        return verdict
    if guesses := [*plan.guesses, *_other_units(verdict, decisive, deriver)]:
        return _left_open(
            verdict, ["It does not hold as it was read, but that reading is not sure.", *guesses], _REWORD
        )
    for reading in plan.others:
        other, _ = _derived(reading, deriver, ())
        if side_of(other) == _AGREES:
            return _ambiguous(verdict, other)
    diagnosis = deriver.diagnose(decisive, produced)
    notes = (*verdict.notes, *([diagnosis.explanation] if diagnosis else []))
    # Readings that refute a claim alike may still differ on what is true.
    instead = verdict.instead if all(each.instead == verdict.instead for each in rivals) else ()
    return verdict.model_copy(update={"diagnosis": diagnosis, "notes": notes, "instead": instead})


def _with_choices(verdict: Verdict, plan: TablePlan, deriver: TableDeriver) -> Verdict:
    """An ambiguous verdict with each reading that would settle it."""
    if verdict.reason is not Reason.AMBIGUOUS:
        return verdict
    derived = (as_reading(_derived(each, deriver, ())[0]) for each in plan.choices)
    found = {each.assertions: each for each in (*verdict.readings, *derived) if each.holds is not None}
    readings = tuple(each.model_copy(update={"term": plan.term}) for each in found.values())
    return verdict.model_copy(update={"readings": readings})


def _left_open(verdict: Verdict, why: Sequence[str], cure: str) -> Verdict:
    receipts = tuple(each.model_copy(update={"stance": "context"}) for each in verdict.receipts)
    changes = {"level": Level.UNVERIFIED, "reason": Reason.AMBIGUOUS, "cure": cure, "instead": ()}
    return verdict.model_copy(update=changes | {"notes": (*why, *verdict.notes), "receipts": receipts})


def _other_units(verdict: Verdict, assertion: TableAssertion, deriver: TableDeriver) -> list[str]:
    """Why a figure that does not match may still be right: it is rounded, or the column states no unit."""
    value = verdict.instead[0][0].number if verdict.instead else None
    claimed = amount_in(assertion.answer) if assertion.ask in (Ask.VALUE, Ask.CHANGE) else None
    if assertion.figure is None or not (value and claimed and claimed.value):
        return []
    last_place = Decimal(1).scaleb(int(claimed.value.normalize().as_tuple().exponent))
    gap = abs(value - claimed.value)
    is_rounded = gap <= last_place / 2 or 0 < value - claimed.value < last_place
    if last_place > 1 and is_rounded and gap <= _ROUNDING * abs(value):
        return ["It may be rounded; if so, say “about”."]
    column = deriver.store.schema.columns.get(assertion.figure.of)
    is_unstated = (
        column and column.kind == "number" and not (column.unit or column.scaled) and claimed.unit != "%"
    )
    if column and is_unstated and not 1 / _ANOTHER_SCALE < abs(value / claimed.value) < _ANOTHER_SCALE:
        return [f"{column.header} states no unit, and may be in thousands or in cents."]
    return []


def _derived(reading: Reading, deriver: TableDeriver, produced: Produced) -> tuple[Verdict, TableAssertion]:
    """A claim is as good as its worst assertion, which is returned with the verdict."""
    parts = [(deriver.derive(assertion, produced), assertion) for assertion in reading]
    decisive = max(parts, key=lambda part: part[0].level or 0)[1]
    return joined([verdict for verdict, _ in parts], reading, ()), decisive


def _ambiguous(verdict: Verdict, other: Verdict) -> Verdict:
    found = ambiguous(
        [verdict, other], "Say which is meant, in the sentence or as a definition in secondsource.toml."
    )
    return found.model_copy(update={"question": verdict.question})
