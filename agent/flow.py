"""The flow: read, extract, cross-check, triage, verify, gate, report."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from secondsource.agent.engine import Engine, Extraction
from secondsource.agent.extraction.by_code import extract_by_code
from secondsource.agent.extraction.cross_check import cross_check
from secondsource.agent.extraction.directives import find_directives
from secondsource.agent.extraction.editorial import with_editorial_marks
from secondsource.agent.extraction.other_languages import extract_sentences
from secondsource.agent.extraction.triage import triage
from secondsource.agent.given import Given, excluded_paths, given_claims, within_the_callers_limits
from secondsource.agent.lanes import brains, data
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.report import build_report
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim, GivenClaim, Lane, Production
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Verdict
from secondsource.tools.words import words

# Factual prose holds 30 to 60 claims in 3,500 words. Short texts vary too much to judge.
_FEWEST_CLAIMS_A_WORD = 30 / 3500
_LONG_TEXT = 700
_PROBLEMS_SHOWN = 10
_ENGLISH_ONLY = Verdict(
    level=Level.UNVERIFIED,
    reason=Reason.CANNOT_PLAN,
    notes=("The local engine checks only English against a brain.",),
    cure="Use the Claude engine.",
)


@dataclass(frozen=True)
class Request:
    text: str
    lang: str = "en"
    produced_by: Sequence[Production] = ()
    claims: Sequence[GivenClaim] = ()


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    extraction, _, _ = _extract(request, engine, reader)
    return _report(request.text, engine, extraction, [Verdict()] * len(extraction.claims), ())


def check(
    request: Request,
    engine: Engine,
    derivers: Sequence[Deriver],
    sources: GivenSources | None = None,
) -> Report:
    """`derivers` holds one for each brain. There must be a brain or a source."""
    derivers = brains.by_relevance(derivers, request.text)
    reader = derivers[0].reader if derivers or sources is None else sources.reader
    extraction, by_code, given = _extract(request, engine, reader)
    excluded = excluded_paths(extraction.claims, request.produced_by, request.text)
    claims = list(excluded)
    from_brains: dict[Claim, Verdict] = {}
    if derivers and request.lang != "en" and engine.name == "local":
        from_brains = dict.fromkeys(claims, _ENGLISH_ONLY)
    elif derivers:
        from_brains = brains.verify(excluded, by_code.claims, given, engine, derivers)
    from_sources = sources.verify(claims, request.text, request.lang, engine) if sources else {}
    routed, verdicts = [], []
    for claim in claims:
        lane, verdict = _settled(claim, from_brains.get(claim), from_sources.get(claim), derivers)
        is_record = lane is Lane.SOURCE and sources is not None and sources.rests_on_fields(verdict)
        routed.append(claim.model_copy(update={"lane": Lane.DATA if is_record else lane}))
        verdicts.append(within_the_callers_limits(verdict, claim, given))
    routed, void_marks = with_editorial_marks(routed, request.text)
    extraction = replace(extraction, claims=tuple(routed), warnings=(*extraction.warnings, *void_marks))
    problems = [problem.message for deriver in derivers for problem in deriver.brain.problems]
    return _report(request.text, engine, extraction, verdicts, problems)


def _extract(request: Request, engine: Engine, reader: Reader) -> tuple[Extraction, Extraction, Given]:
    text, lang = request.text, request.lang
    engine.start_check()
    by_code = extract_by_code(text, reader) if lang == "en" else extract_sentences(text, lang, reader.today)
    extraction = engine.extract(text, by_code, reader)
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
    claim: Claim, from_brains: Verdict | None, from_sources: Verdict | None, derivers: Sequence[Deriver]
) -> tuple[Lane, Verdict]:
    """Brain first: only a claim that touches nothing in the user's data or sources belongs to the web."""
    named = any(brains.names_known(claim.text, deriver.reader) for deriver in derivers)
    is_data = from_brains is not None and (named or bool(from_brains.assertions))
    if from_brains is None or from_sources is None:
        verdict = from_brains or from_sources
        assert verdict is not None
        return Lane.SOURCE if from_sources else Lane.DATA if is_data else Lane.WEB, verdict
    # A brain that could not be asked might have contradicted the source.
    has_a_say = is_data or from_brains.level is None
    verdict = data.reconciled([from_brains, from_sources] if has_a_say else [from_sources])
    return Lane.SOURCE if verdict is from_sources else Lane.DATA, verdict


def _report(
    text: str, engine: Engine, extraction: Extraction, verdicts: Sequence[Verdict], problems: Sequence[str]
) -> Report:
    pairs = list(zip(extraction.claims, verdicts, strict=True))
    for part in extraction.unread:
        start, end = part.stretch.start, part.stretch.end
        unread = Claim(start=start, end=end, text=" ".join(text[start:end].split()), origin="cross_check")
        pairs.append((unread, data.unchecked(f"This stretch was not read. {part.why}")))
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
