"""The last step of the flow: checked claims go through the gate and become a report."""

import hashlib
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from secondsource.agent.claims.ambiguous_dates import without_guessed_dates
from secondsource.agent.claims.directives import find_directives
from secondsource.agent.claims.editorial import with_editorial_marks
from secondsource.agent.claims.given import within_the_callers_limits
from secondsource.agent.claims.left_out import furniture, picture_findings, struck_out
from secondsource.agent.gate import decide, findings_for, is_low_confidence
from secondsource.agent.inputs import Extraction
from secondsource.agent.protocols import Context, Remark
from secondsource.agent.verdicts import unchecked
from secondsource.schemas.claim import Claim, Stretch
from secondsource.schemas.report import AssertionOutcome, Finding, Report, sha256_of
from secondsource.schemas.verdict import CheckedClaim, Verdict
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.text.stretches import Stretches
from secondsource.tools.text.words import words

# Factual prose holds 30 to 60 claims in 3,500 words. Short texts vary too much to judge.
_FEWEST_CLAIMS_A_WORD = 30 / 3500
_LONG_TEXT = 700
_NO_CLAIMS = "The document holds no checkable claim, so nothing was verified."


def graded(context: Context, verdicts: Mapping[Claim, Verdict]) -> list[CheckedClaim]:
    """The claims with their last verdicts, held to what their text and its producer can earn."""
    request, verified = context.request, context.verified
    claims = [claim.model_copy(update={"lane": context.lane_of(claim)}) for claim in verdicts]
    marked, void_marks = with_editorial_marks(claims, request.text)
    if not request.caller.may_mark_editorial and marked != claims:
        marked, void_marks = claims, ["Editorial marks were ignored: this tool's owner does not allow them."]
    context.warnings[:0] = void_marks
    limited = [
        without_guessed_dates(
            within_the_callers_limits(verdict, claim, verified.given), claim, context.today, request.lang
        )
        for claim, verdict in verdicts.items()
    ]
    return numbered(request.text, replace(verified.extraction, claims=tuple(marked)), limited)


def build_report(
    context: Context,
    claims: Sequence[CheckedClaim],
    findings: Sequence[Finding] = (),
    assertions: Sequence[AssertionOutcome] = (),
) -> Report:
    """Text that could not be read must come in as an unchecked claim, or the report may ship without it."""
    text, engine, extraction = context.text, context.engine, context.verified.extraction
    usual = [finding for finding in findings_for(claims, text) if finding.claim not in context.explained]
    remarks = [_numbered_remark(each, context, claims) for each in context.remarks]
    outcome = decide(
        claims, [*usual, *directive_findings(text), *picture_findings(text), *remarks, *findings]
    )
    warnings = [
        *extraction.warnings,
        *context.warnings,
        *(each.warning for each in assertions if each.warning),
        *(_too_few(claims, text) if claims else [_NO_CLAIMS]),
    ]
    asides = [*extraction.set_aside, *struck_out(text), *Stretches(claims).clear_of(furniture(text))]
    return Report(
        **outcome._asdict(),
        text_sha256=sha256_of(text),
        engine=engine.name,
        model=engine.model_name,
        claims=tuple(claims),
        set_aside=tuple(sorted(asides, key=lambda aside: aside.start)),
        warnings=tuple(dict.fromkeys(warnings)),
        queries=tuple(
            query.model_copy(update={"claims": _numbers(asking, claims)})
            for query, asking in context.searches
        ),
        assertions=tuple(assertions),
        usage=engine.usage + context.usage,
    )


def _numbers(stretches: Sequence[Stretch], claims: Sequence[CheckedClaim]) -> tuple[int, ...]:
    spans = {(stretch.start, stretch.end) for stretch in stretches}
    return tuple(claim.number for claim in claims if (claim.start, claim.end) in spans)


def _numbered_remark(remark: Remark, context: Context, claims: Sequence[CheckedClaim]) -> Finding:
    finding = context.finding(remark.problem, remark.fix, remark.about, remark.severity)
    numbers = _numbers([remark.about], claims) if remark.about else ()
    return finding.model_copy(update={"claim": next(iter(numbers), None), "places": ()})


def decided_again(report: Report, claims: Sequence[CheckedClaim], text: str) -> Report:
    """The report with some claims changed, as by an approval. Findings that are not the gate's own stay."""
    was = {claim.number: claim for claim in report.claims}
    changed = [claim for claim in claims if claim != was[claim.number]]
    before = [was[claim.number] for claim in changed]
    outdated = {(finding.claim, finding.problem): finding for finding in findings_for(before, text)}
    locations = {f.claim: f.location for f in report.findings if (f.claim, f.problem) in outdated}
    kept = [f for f in report.findings if (f.claim, f.problem) not in outdated and not is_low_confidence(f)]
    new = [
        f.model_copy(update={"location": locations.get(f.claim, f.location)})
        for f in findings_for(changed, text)
    ]
    outcome = decide(claims, [*kept, *new], corrected=bool(report.corrections))
    return report.model_copy(update={"claims": tuple(claims), **outcome._asdict()})


def numbered(text: str, extraction: Extraction, verdicts: Sequence[Verdict]) -> list[CheckedClaim]:
    """The claims with their verdicts, in the order of the text. A stretch that was not read is one too."""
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
    return claims


def _too_few(claims: Sequence[CheckedClaim], text: str) -> list[str]:
    length = len(text.split())
    if length >= _LONG_TEXT and len(claims) < length * _FEWEST_CLAIMS_A_WORD:
        return [f"Only {len(claims)} claims were found in {length} words. Read what was set aside."]
    return []


def directive_findings(text: str) -> list[Finding]:
    return [_directive(text, start, end) for start, end in find_directives(text)]


def _directive(text: str, start: int, end: int) -> Finding:
    problem = f"“{' '.join(text[start:end].split())}” addresses the checker. It was not followed."
    return Finding(
        id="",
        severity="P2",
        claim=None,
        location=f"Line {line_number(text, start)}",
        problem=problem,
        fix="Remove it.",
    )
