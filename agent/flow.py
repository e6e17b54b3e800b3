"""The flow: read, extract, cross-check, triage, verify, freshness, consistency, gate, report."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

from secondsource.agent.consistency.step import conflicts
from secondsource.agent.engine import Engine, Extraction
from secondsource.agent.extraction.ambiguous_dates import without_guessed_dates
from secondsource.agent.extraction.by_code import extract_by_code
from secondsource.agent.extraction.cross_check import cross_check
from secondsource.agent.extraction.editorial import with_editorial_marks
from secondsource.agent.extraction.other_languages import extract_sentences
from secondsource.agent.extraction.triage import triage
from secondsource.agent.freshness.step import review
from secondsource.agent.given import Given, given_claims, within_the_callers_limits
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.report import (
    brain_warnings,
    build_report,
    contradiction_findings,
    directive_findings,
    numbered,
    too_few,
)
from secondsource.agent.routing import by_own_evidence, with_callers_sources
from secondsource.agent.web.outcome import WebOutcome
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Verdict
from secondsource.tools.sources.records import Source

if TYPE_CHECKING:
    from secondsource.agent.tables.document import TableDocument


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    extraction, _, _ = _extract(request, engine, reader)
    claims = numbered(request.text, extraction, [Verdict()] * len(extraction.claims))
    return _report(request.text, engine, extraction, claims)


def check(request: Request, engine: Engine, evidence: Evidence) -> Report:
    progress = request.caller.progress
    progress("Finding the claims")
    derivers = list(evidence.brains)
    if len(derivers) > 1:
        # The brain that knows most of the text's names comes first, and reads it.
        derivers.sort(key=lambda deriver: -deriver.reader.names_known(request.text))
    reader = derivers[0].reader if derivers else evidence.reader
    documents = [tables.read(request.text, reader.today) for tables in evidence.tables]
    documents.sort(key=lambda document: -sum(bool(plan.readings) for plan in document.plans.values()))
    extraction, by_code, given = _extract(request, engine, reader, next(iter(documents), None))
    progress(f"Checking {len(extraction.claims)} claims")
    routed = by_own_evidence(request, engine, evidence, derivers, documents, extraction, by_code, given)
    routed = with_callers_sources(routed, request, engine, evidence)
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
    assumed = [warning for tables in evidence.tables for warning in tables.store.schema.warnings]
    problems = brain_warnings([problem.message for deriver in derivers for problem in deriver.brain.problems])
    warnings = (*extraction.warnings, *void_marks, *evidence.warnings, *assumed, *web.warnings, *problems)
    extraction = replace(extraction, claims=tuple(marked), warnings=warnings)
    progress("Checking freshness and consistency")
    claims, stale = _fresh(numbered(request.text, extraction, verdicts), request, engine, evidence)
    clashes = contradiction_findings(request.text, conflicts(request.text, claims, request.lang, reader))
    report = _report(
        request.text, engine, extraction, claims, stale, [*web.findings(claims, request.text), *clashes]
    )
    return report.model_copy(update={"queries": web.queries(claims)})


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
        assert web is not None
        lane = GivenSources([page], web.entailment, reader)
        return lane.verify([claim], request.text, request.lang, engine)[claim]

    return review(
        claims,
        request.text,
        reader.today,
        evidence.freshness,
        web.fetcher if web else None,
        brains=[deriver.brain for deriver in evidence.brains],
        sources=holdings.sources,
        stores=holdings.stores,
        judge=judge,
        lang=request.lang,
    )


def _extract(
    request: Request, engine: Engine, reader: Reader, tables: "TableDocument | None" = None
) -> tuple[Extraction, Extraction, Given]:
    text, lang = request.text, request.lang
    engine.start_check()
    by_code = extract_by_code(text, reader) if lang == "en" else extract_sentences(text, lang, reader.today)
    if tables and lang == "en":
        from secondsource.agent.lanes.given_tables import with_table_claims

        by_code = with_table_claims(by_code, tables)
    extraction = engine.extract(text, by_code, reader, tables is not None)
    if extraction is not by_code:
        extraction = cross_check(text, extraction, by_code, reader, lang)
    given: Given = {}
    if request.claims:
        theirs, given = given_claims(request.claims, text, extraction)
        extraction = cross_check(text, theirs, extraction, reader, lang)
    claims = sorted(extraction.claims, key=lambda claim: claim.start)
    triaged = triage(claims, reader.english.nlp, reader.today, "es" if lang == "es" else "en")
    return replace(extraction, claims=tuple(triaged)), by_code, given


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
        set_aside=extraction.set_aside,
        warnings=[*extraction.warnings, *too_few(claims, text)],
        usage=engine.usage,
        extra_findings=[*directive_findings(text), *others],
        stale=stale,
    )
