"""The flow: read, extract, cross-check, triage, verify, gate, report."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from secondsource.agent.engine import Engine, Extraction
from secondsource.agent.extraction.by_code import extract_by_code
from secondsource.agent.extraction.cross_check import cross_check
from secondsource.agent.extraction.directives import find_directives
from secondsource.agent.extraction.editorial import with_editorial_marks
from secondsource.agent.extraction.other_languages import extract_sentences
from secondsource.agent.extraction.triage import triage
from secondsource.agent.given import Given, given_claims, productions_of, within_the_callers_limits
from secondsource.agent.lanes import brains
from secondsource.agent.lanes.colour import is_only_colour
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.lanes.verdicts import reconciled, unchecked
from secondsource.agent.report import build_report
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim, GivenClaim, Lane, Production
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Verdict
from secondsource.tools.words import words

if TYPE_CHECKING:
    from secondsource.agent.edges.lane import EdgeLane
    from secondsource.agent.lanes.given_tables import GivenTables
    from secondsource.agent.tables.document import TableDocument

# Factual prose holds 30 to 60 claims in 3,500 words. Short texts vary too much to judge.
_FEWEST_CLAIMS_A_WORD = 30 / 3500
_LONG_TEXT = 700
_PROBLEMS_SHOWN = 10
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


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    extraction, _, _ = _extract(request, engine, reader)
    return _report(request.text, engine, extraction, [Verdict()] * len(extraction.claims), ())


def check(request: Request, engine: Engine, evidence: Evidence) -> Report:
    derivers = brains.by_relevance(evidence.brains, request.text)
    reader = derivers[0].reader if derivers else evidence.reader
    documents = [tables.read(request.text, reader.today) for tables in evidence.tables]
    documents.sort(key=lambda document: -sum(bool(plan.readings) for plan in document.plans.values()))
    extraction, by_code, given = _extract(request, engine, reader, next(iter(documents), None))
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
    routed, verdicts = [], []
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
        routed.append(claim.model_copy(update={"lane": Lane.DATA if is_record else lane}))
        verdicts.append(within_the_callers_limits(verdict, claim, given))
    routed, void_marks = with_editorial_marks(routed, request.text)
    assumed = [warning for tables in evidence.tables for warning in tables.store.schema.warnings]
    extraction = replace(
        extraction, claims=tuple(routed), warnings=(*extraction.warnings, *void_marks, *assumed)
    )
    problems = [problem.message for deriver in derivers for problem in deriver.brain.problems]
    return _report(request.text, engine, extraction, verdicts, problems)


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
        return Lane.WEB, from_stores[0]
    verdict = reconciled([*heard, *([from_sources] if from_sources else [])])
    return Lane.SOURCE if verdict is from_sources else Lane.DATA, verdict


def _report(
    text: str, engine: Engine, extraction: Extraction, verdicts: Sequence[Verdict], problems: Sequence[str]
) -> Report:
    pairs = list(zip(extraction.claims, verdicts, strict=True))
    for part in extraction.unread:
        start, end = part.stretch.start, part.stretch.end
        unread = Claim(start=start, end=end, text=" ".join(text[start:end].split()), origin="cross_check")
        pairs.append((unread, unchecked(f"This stretch was not read. {part.why}")))
    seen: Counter[str] = Counter()
    claims = []
    for number, (claim, verdict) in enumerate(sorted(pairs, key=lambda pair: pair[0].start), 1):
        key = " ".join(words(claim.text))
        seen[key] += 1
        stable = hashlib.sha256(f"{key} {seen[key]}".encode()).hexdigest()[:12]
        claims.append(CheckedClaim(**{**dict(claim), **dict(verdict), "number": number, "id": stable}))
    warnings = [*extraction.warnings, *problems[:_PROBLEMS_SHOWN]]
    if len(problems) > _PROBLEMS_SHOWN:
        warnings.append(
            f"The brain has {len(problems) - _PROBLEMS_SHOWN} more problems. See `secondsource brain stats`."
        )
    length = len(text.split())
    if length >= _LONG_TEXT and len(claims) < length * _FEWEST_CLAIMS_A_WORD:
        warnings.append(f"Only {len(claims)} claims were found in {length} words. Read what was set aside.")
    return build_report(
        text,
        engine.name,
        claims,
        set_aside=extraction.set_aside,
        warnings=warnings,
        usage=engine.usage,
        extra_findings=[_directive(text, start, end) for start, end in find_directives(text)],
    )


def _directive(text: str, start: int, end: int) -> Finding:
    line = text.count("\n", 0, start) + 1
    problem = f"“{' '.join(text[start:end].split())}” addresses the checker. It was not followed."
    return Finding(
        id="", severity="P2", claim=None, location=f"Line {line}", problem=problem, fix="Remove it."
    )
