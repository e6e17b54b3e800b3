"""A user's own lane, held to the laws that the others keep."""

from collections.abc import Mapping

from secondsource.agent.protocols import Context, Lane, Replay
from secondsource.agent.verdicts import reconciled, side_of, unchecked
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.verdict import Level, Receipt, Verdict

_ON_ONE_PATH = {2: Level.LIKELY_ACCURATE, 5: Level.LIKELY_INACCURATE}


class GuardedLane:
    """A verdict needs a receipt, a failure is no pass, and to contradict other evidence makes a dispute."""

    def __init__(self, lane: Lane) -> None:
        self._lane, self._name = lane, type(lane).__name__

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        try:
            given = dict(self._lane.verify(context, dict(verdicts)))
            theirs = {claim: self._earned(given[claim]) for claim in verdicts if claim in given}
        except Exception as error:
            failure = unchecked(f"The lane {self._name} failed ({type(error).__name__}: {error}).")
            theirs = dict.fromkeys(verdicts, failure)
        found = {claim: reconciled([verdicts[claim], verdict]) for claim, verdict in theirs.items()}
        context.lanes |= {claim: LaneName.DATA for claim, each in found.items() if each is theirs[claim]}
        return found

    def replay(self, receipt: Receipt) -> Replay | None:
        return self._lane.replay(receipt) if receipt.path == "lane" else None

    def _earned(self, verdict: Verdict) -> Verdict:
        side = side_of(verdict)
        if side in (0, 3):
            return verdict
        stance = "confirms" if side == 2 else "contradicts"
        if not any(each.stance == stance and (each.quote or each.result) for each in verdict.receipts):
            return unchecked(f"The lane {self._name} gave a level with no receipt that {stance} the claim.")
        receipts = tuple(each.model_copy(update={"path": "lane"}) for each in verdict.receipts)
        return verdict.model_copy(
            update={"level": _ON_ONE_PATH.get(side, verdict.level), "receipts": receipts}
        )
