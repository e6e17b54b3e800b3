"""Puts claims to the sources that came with the request."""

from secondsource.agent.engine import Engine, Verified
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.lanes.web.outcome import Routed
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, Lane
from secondsource.schemas.verdict import Level
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.words import words

_ONLY_ITS_OWN = "Only a source that the text's producer handed in bears it out."
_TO_A_PERSON = "Remove it, or ask a person to confirm it with `secondsource review`."


def with_callers_sources(
    verified: Verified, request: Request, engine: Engine, evidence: Evidence
) -> dict[Claim, Routed]:
    """The producer's own sources speak only where the configured evidence holds nothing on the matter.

    It could have invented them, so beside such evidence they pass a claim only if they are trusted.
    """
    found = dict(verified.routed)
    if not request.caller.sources:
        return found
    spare = [
        claim
        for claim, routed in found.items()
        if claim not in verified.about_tables and not _is_held(claim, routed, evidence)
    ]
    if not spare:
        return found
    verdicts = engine.judge(spare, request.caller.sources, request.text, request.lang, evidence.reader)
    is_trusted = request.caller.are_sources_trusted or not (evidence.holdings or evidence.web)
    for claim, verdict in zip(spare, verdicts, strict=True):
        receipts = tuple(receipt.model_copy(update={"from_caller": True}) for receipt in verdict.receipts)
        side, (lane, own) = side_of(verdict), found[claim]
        if is_trusted or side not in (2, 3):
            level = Level.LIKELY_ACCURATE if side == 2 else verdict.level
            found[claim] = Lane.SOURCE, verdict.model_copy(update={"receipts": receipts, "level": level})
        elif side == 2:
            # What the configured evidence does not attest stays so, or a hedge would let it ship.
            update = {"receipts": receipts, "notes": (*own.notes, _ONLY_ITS_OWN), "cure": _TO_A_PERSON}
            found[claim] = lane, own.model_copy(update=update)
    return found


def _is_held(claim: Claim, routed: Routed, evidence: Evidence) -> bool:
    """A claim that the stores failed to read may still be one that they would refute."""
    lane, verdict = routed
    if lane is Lane.DATA or verdict.level is not Level.UNVERIFIED or verdict.assertions or verdict.receipts:
        return True
    holdings, reader = evidence.holdings, evidence.reader
    marks = reader.names.marks(claim.text, reader.today)
    names = [claim.text[mark.start : mark.end] for mark in marks if isinstance(mark, Name)]
    is_ours = bool(holdings) and (not names or not grammar("we").isdisjoint(words(claim.text)))
    return is_ours or any(holdings.pages_named(claim.text)) or any(map(holdings.records, names))
