"""Puts claims to the sources that came with the request."""

from collections.abc import Mapping

from secondsource.agent.inputs import Evidence, Routed
from secondsource.agent.protocols import Context, Replay
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.verdict import Level, Receipt, Verdict
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.words import words

_ONLY_ITS_OWN = "Only a source that the text's producer handed in bears it out."
_TO_A_PERSON = "Remove it, or ask a person to confirm it with `secondsource review`."


class CallersSources:
    """The producer's own sources speak only where the configured evidence holds nothing on the matter.

    It could have invented them, so beside such evidence they pass a claim only if they are trusted.
    """

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        caller, evidence = context.request.caller, context.evidence
        spare = [
            claim
            for claim, verdict in (verdicts.items() if caller.sources else ())
            if claim not in context.verified.about_tables
            if not _is_held(claim, (context.lane_of(claim), verdict), evidence)
        ]
        if not spare:
            return {}
        heard = context.engine.judge(spare, caller.sources, context.text, context.lang, evidence.reader)
        is_trusted = caller.are_sources_trusted or not (evidence.holdings or evidence.has_more_lanes)
        found = {}
        for claim, verdict in zip(spare, heard, strict=True):
            receipts = tuple(each.model_copy(update={"from_caller": True}) for each in verdict.receipts)
            side, own = side_of(verdict), verdicts[claim]
            if is_trusted or side not in (2, 3):
                level = Level.LIKELY_ACCURATE if side == 2 else verdict.level
                found[claim] = verdict.model_copy(update={"receipts": receipts, "level": level})
                context.lanes[claim] = LaneName.SOURCE
            elif side == 2:
                # What the configured evidence does not attest stays so, or a hedge would let it ship.
                update = {"receipts": receipts, "notes": (*own.notes, _ONLY_ITS_OWN), "cure": _TO_A_PERSON}
                found[claim] = own.model_copy(update=update)
        return found

    def replay(self, receipt: Receipt) -> Replay | None:
        skipped = Replay("skipped", f"{receipt.source} came with the text, and was not kept.")
        return skipped if receipt.from_caller else None


def _is_held(claim: Claim, routed: Routed, evidence: Evidence) -> bool:
    """A claim that the stores failed to read may still be one that they would refute."""
    lane, verdict = routed
    if (
        lane is LaneName.DATA
        or verdict.level is not Level.UNVERIFIED
        or verdict.assertions
        or verdict.receipts
    ):
        return True
    holdings, reader = evidence.holdings, evidence.reader
    marks = reader.names.marks(claim.text, reader.today)
    names = [claim.text[mark.start : mark.end] for mark in marks if isinstance(mark, Name)]
    is_ours = bool(holdings) and (not names or not grammar("we").isdisjoint(words(claim.text)))
    return is_ours or any(holdings.pages_named(claim.text)) or any(map(holdings.records, names))
