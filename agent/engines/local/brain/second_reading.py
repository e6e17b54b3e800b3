"""A caller may misread a claim in a way that makes it true. Code's own reading can veto that."""

from collections.abc import Sequence

from secondsource.agent.engines.local.brain.planner import plan_claims
from secondsource.agent.engines.local.brain.verdicts import derive_plan
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.agent.verdicts import unchecked
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import SecondsourceError
from secondsource.schemas.verdict import Level, Reason, Verdict

_PASSES = (Level.VERIFIED, Level.LIKELY_ACCURATE)


def unless_code_disagrees(
    claims: Sequence[Claim],
    verdicts: Sequence[Verdict],
    by_code: Sequence[Claim],
    deriver: Deriver,
) -> list[Verdict]:
    """Where every claim on a stretch passed but code finds the stretch wrong, none passes."""
    found = list(verdicts)
    if all(claim.origin != "caller" for claim in claims):
        return found
    for ours, plan in zip(by_code, plan_claims(by_code, deriver.reader), strict=True):
        covering = [index for index, claim in enumerate(claims) if claim.overlaps(ours)]
        if not (plan.readings and any(claims[index].origin == "caller" for index in covering)):
            continue
        if all(verdicts[index].level in _PASSES for index in covering):
            try:
                doubt = _doubt(ours, derive_plan(plan, deriver))
            except SecondsourceError as error:
                doubt = unchecked(error)
            for index in covering:
                found[index] = doubt or found[index]
    return found


def _doubt(claim: Claim, verdict: Verdict) -> Verdict | None:
    if verdict.level is None or verdict.level < Level.DISPUTED:
        return None
    notes = (f"It holds on one reading, but not if it means “{claim.text}”.", *verdict.notes)
    changes = {"level": Level.UNVERIFIED, "reason": Reason.AMBIGUOUS, "notes": notes}
    return verdict.model_copy(
        update=changes | {"cure": "Correct it, or reword it so that it has one reading."}
    )
