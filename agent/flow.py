"""The flow: the engine's claims and verdicts, then the web, freshness, consistency, gate, report."""

from collections.abc import Sequence
from dataclasses import replace

from secondsource.agent.checks.consistency.conflict import Conflict
from secondsource.agent.checks.consistency.step import conflicts
from secondsource.agent.checks.freshness.step import review
from secondsource.agent.claims.ambiguous_dates import without_guessed_dates
from secondsource.agent.claims.editorial import with_editorial_marks
from secondsource.agent.claims.given import assertion_outcomes, within_the_callers_limits
from secondsource.agent.claims.left_out import picture_findings, struck_out
from secondsource.agent.engine import Engine, Extraction
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.lanes.callers_sources import with_callers_sources
from secondsource.agent.lanes.web.outcome import WebOutcome
from secondsource.agent.report import (
    brain_warnings,
    build_report,
    contradiction_findings,
    directive_findings,
    numbered,
    too_few,
)
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim, Lane
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Verdict
from secondsource.tools.documents.sources.records import Source


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    engine.start_check()
    extraction = engine.extract(request, reader)
    claims = numbered(request.text, extraction, [Verdict()] * len(extraction.claims))
    return _report(request.text, engine, extraction, claims)


def check(request: Request, engine: Engine, evidence: Evidence) -> Report:
    progress = request.caller.progress
    progress("Finding the claims")
    engine.start_check()
    verified = engine.verify(request, evidence)
    outcomes = assertion_outcomes(request.claims, verified, request.text)
    if request.caller.reads:
        verified = request.caller.reads(verified, request, evidence)
    extraction, given = verified.extraction, verified.given
    readers = evidence.brains_for(request.text)
    reader = next(iter(readers), evidence.reader)
    routed = with_callers_sources(verified, request, engine, evidence)
    web = WebOutcome(routed)
    if evidence.web:
        web = evidence.web.verify(
            routed, request.text, request.lang, engine, evidence.holdings, evidence.reader
        )
    in_lanes = [claim.model_copy(update={"lane": lane}) for claim, (lane, _) in web.routed.items()]
    verdicts = [
        without_guessed_dates(
            within_the_callers_limits(verdict, claim, given), claim, reader.today, request.lang
        )
        for claim, (_, verdict) in web.routed.items()
    ]
    marked, void_marks = _with_marks(in_lanes, request)
    assumed = [warning for store in evidence.holdings.stores for warning in store.schema.warnings]
    problems = brain_warnings(
        [problem.message for each in readers if each.brain is not None for problem in each.brain.problems]
    )
    warnings = (*extraction.warnings, *void_marks, *evidence.warnings, *assumed, *web.warnings, *problems)
    warnings += tuple(each.warning for each in outcomes if each.warning)
    extraction = replace(extraction, claims=tuple(marked), warnings=warnings)
    progress("Checking freshness and consistency")
    claims, stale = _fresh(numbered(request.text, extraction, verdicts), request, engine, evidence)
    clashes = contradiction_findings(request.text, _conflicts(claims, request, reader))
    report = _report(
        request.text, engine, extraction, claims, stale, [*web.findings(claims, request.text), *clashes]
    )
    usage = report.usage + web.usage
    return report.model_copy(
        update={"queries": web.queries(claims), "assertions": tuple(outcomes), "usage": usage}
    )


def _conflicts(claims: Sequence[CheckedClaim], request: Request, reader: Reader) -> list[Conflict]:
    """Two claims that the user's data both bear out do not contradict each other, however alike they read."""
    sure = [
        each
        for each in claims
        if each.lane is Lane.DATA and each.level and each.level <= Level.LIKELY_ACCURATE
    ]
    found = conflicts(request.text, claims, request.lang, reader)
    return [each for each in found if not (each.first in sure and each.second in sure)]


def _with_marks(claims: list[Claim], request: Request) -> tuple[Sequence[Claim], Sequence[str]]:
    marked, void_marks = with_editorial_marks(claims, request.text)
    if request.caller.may_mark_editorial or marked == claims:
        return marked, void_marks
    return claims, ["Editorial marks were ignored: this tool's owner does not allow them."]


def _fresh(
    claims: list[CheckedClaim], request: Request, engine: Engine, evidence: Evidence
) -> tuple[list[CheckedClaim], list[Finding]]:
    web, reader, holdings = evidence.web, evidence.reader, evidence.holdings

    def judge(claim: Claim, page: Source) -> Verdict:
        return engine.judge([claim], [page], request.text, request.lang, reader)[0]

    return review(
        claims,
        request.text,
        reader.today,
        evidence.freshness,
        web.fetcher if web else None,
        brains=[each.brain for each in holdings.brains if each.brain is not None],
        sources=holdings.sources,
        stores=holdings.stores,
        judge=judge,
        lang=request.lang,
    )


def _report(
    text: str,
    engine: Engine,
    extraction: Extraction,
    claims: Sequence[CheckedClaim],
    stale: Sequence[Finding] = (),
    others: Sequence[Finding] = (),
) -> Report:
    return build_report(
        text,
        engine.name,
        claims,
        set_aside=sorted([*extraction.set_aside, *struck_out(text)], key=lambda aside: aside.start),
        warnings=[*extraction.warnings, *too_few(claims, text)],
        usage=engine.usage,
        model=engine.model_name,
        extra_findings=[*directive_findings(text), *picture_findings(text), *others],
        stale=stale,
    )
