"""Puts each claim to the user's own evidence, and settles which lane and verdict are its."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from secondsource.agent.claims.given import productions_of
from secondsource.agent.engines.local.extraction.asides import is_only_colour
from secondsource.agent.engines.local.lanes import Lanes
from secondsource.agent.engines.local.sources.given import GivenSources
from secondsource.agent.inputs import Extraction, Given, Request, Routed
from secondsource.agent.verdicts import reconciled
from secondsource.schemas.claim import Claim, LaneName
from secondsource.schemas.verdict import Level, Reason, Verdict
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.values.quantities import find_quantities

if TYPE_CHECKING:
    from secondsource.agent.engines.local.tables.document import TableDocument

_NO_EVIDENCE = Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)
_ENGLISH_ONLY = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.CANNOT_PLAN,
    notes=("The local engine checks only English against a brain or tables.",),
    cure="Use the Claude engine.",
)


def by_own_evidence(
    request: Request,
    lanes: Lanes,
    documents: Sequence["TableDocument"],
    extraction: Extraction,
    by_code: Extraction,
    given: Given,
) -> dict[Claim, Routed]:
    derivers, reader = lanes.brains, lanes.reader
    made_by = productions_of(extraction.claims, request.produced_by, request.text)
    claims = list(made_by)
    is_readable = request.lang == "en"
    stores: list[dict[Claim, Verdict]] = []
    if not is_readable and (derivers or documents):
        stores.append(dict.fromkeys(claims, _ENGLISH_ONLY))
    if is_readable and derivers:
        from secondsource.agent.engines.local.brain import lane as brains

        excluded = {claim: {each.method for each in made} for claim, made in made_by.items()}
        stores.append(brains.verify(excluded, by_code.claims, given, derivers))
    if is_readable and documents:
        from secondsource.agent.engines.local.tables import given as given_tables

        stores += [given_tables.verify(made_by, given, document) for document in documents]
    if lanes.edges:
        stores.append(lanes.edges.verify(claims, request.text, request.lang))
    sources = lanes.sources
    from_sources = sources.verify(claims, request.text, request.lang) if sources else {}
    routed = {}
    for claim in claims:
        is_named = any(deriver.reader.names_known(claim.text) for deriver in derivers)
        lane, verdict = _settled([store[claim] for store in stores], from_sources.get(claim), is_named)
        if (
            lane is LaneName.WEB
            and verdict.reason is Reason.CANNOT_PLAN
            and documents
            and is_only_colour(claim, reader)
        ):
            verdict = verdict.model_copy(update={"reason": Reason.COLOUR})
        if lane is LaneName.SOURCE and (unread := _unread_figure(claim, verdict, stores)):
            lane, verdict = LaneName.DATA, unread
        is_record = lane is LaneName.SOURCE and sources is not None and sources.rests_on_fields(verdict)
        routed[claim] = LaneName.DATA if is_record else lane, verdict
    return routed


def with_denied_asides(
    text: str, sources: GivenSources, extraction: Extraction, routed: dict[Claim, Routed]
) -> tuple[Extraction, dict[Claim, Routed]]:
    """With each aside that a source goes against among the claims, in order."""
    denied = sources.denied(extraction, text)
    merged = routed | {claim: (LaneName.SOURCE, verdict) for claim, verdict in denied.items()}
    claims = tuple(sorted(merged, key=lambda claim: claim.start))
    asides = tuple(Stretches(list(denied)).clear_of(extraction.set_aside))
    return replace(extraction, claims=claims, set_aside=asides), {claim: merged[claim] for claim in claims}


def _unread_figure(
    claim: Claim, from_sources: Verdict, stores: Sequence[dict[Claim, Verdict]]
) -> Verdict | None:
    """A figure that no source has is not invented while a store that may hold it could not be asked."""
    if from_sources.reason is not Reason.NOT_COVERED or not find_quantities(claim.text):
        return None
    return next((store[claim] for store in stores if store[claim].reason is Reason.CANNOT_PLAN), None)


def _settled(
    from_stores: Sequence[Verdict], from_sources: Verdict | None, is_named: bool
) -> tuple[LaneName, Verdict]:
    """Brain first: only a claim that touches nothing in the user's data or sources belongs to the web."""
    # A store that could not be asked might have contradicted the rest.
    heard = [each for each in from_stores if each.assertions or each.receipts or each.level is None]
    heard += from_stores[:1] if is_named and from_stores[0] not in heard else ()
    if not (heard or from_sources):
        return LaneName.WEB, from_stores[0] if from_stores else _NO_EVIDENCE
    verdict = reconciled([*heard, *([from_sources] if from_sources else [])])
    return LaneName.SOURCE if verdict is from_sources else LaneName.DATA, verdict
