"""The flow: read, extract, cross-check, triage, verify, freshness, gate, report."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from secondsource.agent.engine import Engine, Extraction
from secondsource.agent.extraction.by_code import extract_by_code
from secondsource.agent.extraction.cross_check import cross_check
from secondsource.agent.extraction.editorial import with_editorial_marks
from secondsource.agent.extraction.other_languages import extract_sentences
from secondsource.agent.extraction.triage import triage
from secondsource.agent.freshness.step import review
from secondsource.agent.given import Given, given_claims, productions_of, within_the_callers_limits
from secondsource.agent.lanes import brains
from secondsource.agent.lanes.colour import is_only_colour
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.lanes.verdicts import reconciled
from secondsource.agent.report import brain_warnings, build_report, directive_findings, numbered, too_few
from secondsource.agent.web.holdings import Holdings
from secondsource.agent.web.outcome import Routed, WebOutcome
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim, GivenClaim, Lane, Production
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Verdict
from secondsource.tools.sources.records import Source

if TYPE_CHECKING:
    from secondsource.agent.edges.lane import EdgeLane
    from secondsource.agent.lanes.given_tables import GivenTables
    from secondsource.agent.tables.document import TableDocument
    from secondsource.agent.web.lane import WebLane

_NO_EVIDENCE = Verdict(level=Level.UNVERIFIED, reason=Reason.NOT_COVERED)
_ENGLISH_ONLY = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.CANNOT_PLAN,
    notes=("The local engine checks only English against a brain or tables.",),
    cure="Use the Claude engine.",
)


@dataclass(frozen=True)
class Request:
    text: str
    lang: str = "en"
    produced_by: Sequence[Production] = ()
    claims: Sequence[GivenClaim] = ()


@dataclass(frozen=True)
class Evidence:
    reader: Reader
    """One with no brain."""
    brains: Sequence[Deriver] = ()
    tables: Sequence["GivenTables"] = ()
    edges: "EdgeLane | None" = None
    sources: GivenSources | None = None
    web: "WebLane | None" = None
    freshness: FreshnessSettings = field(default_factory=FreshnessSettings)

    @property
    def holdings(self) -> Holdings:
        return Holdings(
            [deriver.reader for deriver in self.brains],
            [tables.store for tables in self.tables],
            self.edges.edges if self.edges else (),
            self.sources.sources if self.sources else (),
        )


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    extraction, _, _ = _extract(request, engine, reader)
    claims = numbered(request.text, extraction, [Verdict()] * len(extraction.claims))
    return _report(request.text, engine, extraction, claims)


def check(request: Request, engine: Engine, evidence: Evidence) -> Report:
    derivers = brains.by_relevance(evidence.brains, request.text)
    reader = derivers[0].reader if derivers else evidence.reader
    documents = [tables.read(request.text, reader.today) for tables in evidence.tables]
    documents.sort(key=lambda document: -sum(bool(plan.readings) for plan in document.plans.values()))
    extraction, by_code, given = _extract(request, engine, reader, next(iter(documents), None))
    routed = _by_own_evidence(request, engine, evidence, derivers, documents, extraction, by_code, given)
    web = WebOutcome(routed)
    if evidence.web:
        web = evidence.web.verify(
            routed, request.text, request.lang, engine, evidence.holdings, evidence.reader
        )
    in_lanes = [claim.model_copy(update={"lane": lane}) for claim, (lane, _) in web.routed.items()]
    verdicts = [
        within_the_callers_limits(verdict, claim, given) for claim, (_, verdict) in web.routed.items()
    ]
    marked, void_marks = with_editorial_marks(in_lanes, request.text)
    assumed = [warning for tables in evidence.tables for warning in tables.store.schema.warnings]
    problems = brain_warnings([problem.message for deriver in derivers for problem in deriver.brain.problems])
    warnings = (*extraction.warnings, *void_marks, *assumed, *web.warnings, *problems)
    extraction = replace(extraction, claims=tuple(marked), warnings=warnings)
    claims, stale = _fresh(numbered(request.text, extraction, verdicts), request, engine, evidence)
    report = _report(request.text, engine, extraction, claims, stale, web.findings(claims, request.text))
    return report.model_copy(update={"queries": web.queries(claims)})


def _by_own_evidence(
    request: Request,
    engine: Engine,
    evidence: Evidence,
    derivers: Sequence[Deriver],
    documents: Sequence["TableDocument"],
    extraction: Extraction,
    by_code: Extraction,
    given: Given,
) -> dict[Claim, Routed]:
    reader = derivers[0].reader if derivers else evidence.reader
    made_by = productions_of(extraction.claims, request.produced_by, request.text)
    claims = list(made_by)
    is_readable = request.lang == "en" or engine.name != "local"
    stores: list[dict[Claim, Verdict]] = []
    if not is_readable and (derivers or documents):
        stores.append(dict.fromkeys(claims, _ENGLISH_ONLY))
    if is_readable and derivers:
        excluded = {claim: {each.method for each in made} for claim, made in made_by.items()}
        stores.append(brains.verify(excluded, by_code.claims, given, engine, derivers))
    if is_readable and documents:
        from secondsource.agent.lanes import given_tables

        stores += [given_tables.verify(made_by, {}, document, engine) for document in documents]
    if evidence.edges:
        stores.append(evidence.edges.verify(claims, request.text, request.lang, engine))
    sources = evidence.sources
    from_sources = sources.verify(claims, request.text, request.lang, engine) if sources else {}
    routed = {}
    for claim in claims:
        is_named = any(brains.names_known(claim.text, deriver.reader) for deriver in derivers)
        lane, verdict = _settled([store[claim] for store in stores], from_sources.get(claim), is_named)
        if (
            lane is Lane.WEB
            and verdict.reason is Reason.CANNOT_PLAN
            and documents
            and is_only_colour(claim, reader)
        ):
            verdict = verdict.model_copy(update={"reason": Reason.COLOUR})
        is_record = lane is Lane.SOURCE and sources is not None and sources.rests_on_fields(verdict)
        routed[claim] = Lane.DATA if is_record else lane, verdict
    return routed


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


def _settled(
    from_stores: Sequence[Verdict], from_sources: Verdict | None, is_named: bool
) -> tuple[Lane, Verdict]:
    """Brain first: only a claim that touches nothing in the user's data or sources belongs to the web."""
    # A store that could not be asked might have contradicted the rest.
    heard = [each for each in from_stores if each.assertions or each.receipts or each.level is None]
    heard += from_stores[:1] if is_named and from_stores[0] not in heard else ()
    if not (heard or from_sources):
        return Lane.WEB, from_stores[0] if from_stores else _NO_EVIDENCE
    verdict = reconciled([*heard, *([from_sources] if from_sources else [])])
    return Lane.SOURCE if verdict is from_sources else Lane.DATA, verdict


def _report(
    text: str,
    engine: Engine,
    extraction: Extraction,
    claims: Sequence[CheckedClaim],
    stale: Sequence[Finding] = (),
    from_the_web: Sequence[Finding] = (),
) -> Report:
    return build_report(
        text,
        engine.name,
        claims,
        set_aside=extraction.set_aside,
        warnings=[*extraction.warnings, *too_few(claims, text)],
        usage=engine.usage,
        extra_findings=[*directive_findings(text), *from_the_web],
        stale=stale,
    )
