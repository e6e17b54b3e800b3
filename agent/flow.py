"""The flow: read, extract, cross-check, triage, verify, gate, report."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from secondsource.agent.engine import Engine, Extraction, Plan
from secondsource.agent.extraction.by_code import extract_by_code
from secondsource.agent.extraction.cross_check import cross_check
from secondsource.agent.extraction.directives import find_directives
from secondsource.agent.extraction.triage import triage
from secondsource.agent.given import excluded_paths, given_claims
from secondsource.agent.grounding import grounded
from secondsource.agent.lanes import data
from secondsource.agent.lanes.second_reading import unless_code_disagrees
from secondsource.agent.report import build_report
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.assertion import Assertion, Reading
from secondsource.schemas.claim import Claim, GivenClaim, Lane, Production
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Finding, Report
from secondsource.schemas.verdict import CheckedClaim, Level, Reason, Verdict
from secondsource.tools.syntax import Name
from secondsource.tools.words import words

# Factual prose holds 30 to 60 claims in 3,500 words. Short texts vary too much to judge.
_FEWEST_CLAIMS_A_WORD = 30 / 3500
_LONG_TEXT = 700
_PROBLEMS_SHOWN = 10

Given = Mapping[tuple[int, int], set[Assertion]]


@dataclass(frozen=True)
class Request:
    text: str
    produced_by: Sequence[Production] = ()
    claims: Sequence[GivenClaim] = ()


def extract_only(request: Request, engine: Engine, reader: Reader) -> Report:
    extraction, _, _ = _extract(request, engine, reader)
    return _report(request.text, engine, extraction, [Verdict()] * len(extraction.claims), ())


def check(request: Request, engine: Engine, derivers: Sequence[Deriver]) -> Report:
    """`derivers` holds one for each brain. The one that knows most of the text's names reads it."""
    main = (
        max(derivers, key=lambda deriver: _names_known(request.text, deriver.reader))
        if len(derivers) > 1
        else derivers[0]
    )
    extraction, by_code, given = _extract(request, engine, main.reader)
    excluded = excluded_paths(extraction.claims, request.produced_by, request.text)
    claims = extraction.claims
    verdicts = data.verify(claims, _plans(claims, given, engine, main.reader), engine, main, excluded)
    foreign = [engine.name != "local" or claim.origin == "caller" for claim in claims]
    found = [[verdict] for verdict in unless_code_disagrees(claims, verdicts, foreign, by_code.claims, main)]
    for deriver in (deriver for deriver in derivers if deriver is not main):
        known = {at: claim for at, claim in enumerate(claims) if _names_known(claim.text, deriver.reader)}
        # Context is in the main brain's slugs.
        theirs = {claim.model_copy(update={"context": ()}): excluded[claim] for claim in known.values()}
        plans = _plans(list(theirs), given, engine, deriver.reader)
        for at, verdict in zip(known, data.verify(list(theirs), plans, engine, deriver, theirs), strict=True):
            found[at].append(verdict)
    # A brain that knows nobody in a claim has no say on it, unless none does.
    found = [
        each if _names_known(c.text, main.reader) else each[1:] or each
        for c, each in zip(claims, found, strict=True)
    ]
    verdicts = [
        _within_the_callers_limits(data.across_brains(each), claim, given)
        for claim, each in zip(claims, found, strict=True)
    ]
    routed = tuple(
        _routed(claim, verdict, derivers) for claim, verdict in zip(extraction.claims, verdicts, strict=True)
    )
    problems = [problem.message for deriver in derivers for problem in deriver.brain.problems]
    return _report(request.text, engine, replace(extraction, claims=routed), verdicts, problems)


def _extract(request: Request, engine: Engine, reader: Reader) -> tuple[Extraction, Extraction, Given]:
    text = request.text
    engine.start_check()
    by_code = extract_by_code(text, reader)
    extraction = engine.extract(text, by_code, reader)
    if extraction is not by_code:
        extraction = cross_check(text, extraction, by_code, reader)
    given: Given = {}
    if request.claims:
        theirs, given = given_claims(request.claims, text, extraction)
        extraction = cross_check(text, theirs, extraction, reader)
    claims = sorted(extraction.claims, key=lambda claim: claim.start)
    return replace(extraction, claims=tuple(triage(claims, reader.english.nlp, reader.today))), by_code, given


def _plans(claims: Sequence[Claim], given: Given, engine: Engine, reader: Reader) -> list[Plan | EngineError]:
    theirs = {claim: given[claim.start, claim.end] for claim in claims if given.get((claim.start, claim.end))}
    # The most urgent go first, so that they are the last to lose out to a spent budget.
    ours = sorted((claim for claim in claims if claim not in theirs), key=lambda claim: claim.priority)
    plans = dict(zip(ours, engine.plan(ours, reader), strict=True))
    for claim, assertions in theirs.items():
        plans[claim] = grounded(Plan((Reading(assertions=(min(assertions, key=repr),)),)), claim, reader)
    return [plans[claim] for claim in claims]


def _within_the_callers_limits(verdict: Verdict, claim: Claim, given: Given) -> Verdict:
    assertions = given.get((claim.start, claim.end), set())
    if len(assertions) > 1 and verdict.level is not None and verdict.level < Level.DISPUTED:
        note = "The caller gave more than one assertion for this claim, so a person must choose."
        return Verdict(
            level=Level.UNVERIFIED,
            reason=Reason.AMBIGUOUS,
            notes=(note,),
            cure="Give one assertion, or none.",
        )
    if claim.origin == "caller" and verdict.level is Level.VERIFIED:
        return verdict.model_copy(update={"level": Level.LIKELY_ACCURATE})
    return verdict


def _names_known(text: str, reader: Reader) -> int:
    marks = (mark for line in text.splitlines() for mark in reader.names.marks(line, reader.today))
    return sum(isinstance(mark, Name) and bool(mark.slugs) for mark in marks)


def _routed(claim: Claim, verdict: Verdict, derivers: Sequence[Deriver]) -> Claim:
    """Brain first: only a claim that touches nothing in the user's data belongs to the web."""
    is_ours = verdict.assertions or any(_names_known(claim.text, deriver.reader) for deriver in derivers)
    return claim.model_copy(update={"lane": Lane.DATA if is_ours else Lane.WEB})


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
