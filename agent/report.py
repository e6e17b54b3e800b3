"""The last step of the flow: checked claims go through the gate and become a report."""

import hashlib
from collections import Counter
from collections.abc import Sequence

from secondsource.agent.checks.consistency.conflict import Conflict
from secondsource.agent.claims.directives import find_directives
from secondsource.agent.engine import Extraction
from secondsource.agent.gate import decide, findings_for, is_low_confidence
from secondsource.agent.verdicts import unchecked
from secondsource.schemas.claim import Claim, SetAside, Stretch
from secondsource.schemas.report import EngineName, Finding, Report, Usage, sha256_of
from secondsource.schemas.verdict import CheckedClaim, Verdict
from secondsource.tools.documents.blocks import line_number
from secondsource.tools.text.words import words

# Factual prose holds 30 to 60 claims in 3,500 words. Short texts vary too much to judge.
_FEWEST_CLAIMS_A_WORD = 30 / 3500
_LONG_TEXT = 700
_PROBLEMS_SHOWN = 10
_NO_CLAIMS = "The document holds no checkable claim, so nothing was verified."


def build_report(
    text: str,
    engine: EngineName,
    claims: Sequence[CheckedClaim],
    *,
    set_aside: Sequence[SetAside],
    warnings: Sequence[str],
    usage: Usage,
    model: str = "",
    extra_findings: Sequence[Finding] = (),
    stale: Sequence[Finding] = (),
) -> Report:
    """Text that could not be read must come in as an unchecked claim, or the report may ship without it."""
    # A changed figure's own finding says all that the gate's would.
    changed = {finding.claim for finding in stale if finding.severity == "P0"}
    usual = [finding for finding in findings_for(claims, text) if finding.claim not in changed]
    outcome = decide(claims, [*usual, *stale, *extra_findings])
    return Report(
        decision=outcome.decision,
        confidence=outcome.confidence,
        hard_fails=outcome.hard_fails,
        text_sha256=sha256_of(text),
        engine=engine,
        model=model,
        claims=tuple(sorted(claims, key=lambda claim: claim.number)),
        findings=outcome.findings,
        set_aside=tuple(set_aside),
        warnings=tuple(dict.fromkeys([*warnings, *([] if claims else [_NO_CLAIMS])])),
        usage=usage,
    )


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


def contradiction_findings(text: str, conflicts: Sequence[Conflict]) -> list[Finding]:
    return [_contradiction(text, conflict) for conflict in conflicts]


def _contradiction(text: str, conflict: Conflict) -> Finding:
    places = tuple(Stretch(start=each.start, end=each.end) for each in (conflict.first, conflict.second))
    first, second = sorted(line_number(text, place.start) for place in places)
    return Finding(
        id="",
        severity="P0",
        claim=None,
        location=f"Line {first}" if first == second else f"Lines {first} and {second}",
        problem=f"The text contradicts itself. {conflict.problem}",
        fix="Correct whichever is wrong, or say how the two differ.",
        places=places,
    )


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


def brain_warnings(problems: Sequence[str]) -> list[str]:
    hidden = len(problems) - _PROBLEMS_SHOWN
    more = f"The brain has {hidden} more problems. See `secondsource brain stats`."
    return [*problems[:_PROBLEMS_SHOWN], *([more] if hidden > 0 else [])]


def too_few(claims: Sequence[CheckedClaim], text: str) -> list[str]:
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
