"""The last step of the flow: checked claims go through the gate and become a report."""

import hashlib
from collections.abc import Sequence
from typing import Literal

from secondsource.agent.gate import decide, findings_for
from secondsource.schemas.claim import SetAside
from secondsource.schemas.report import Finding, Report, Usage
from secondsource.schemas.verdict import CheckedClaim

_NO_CLAIMS = "The document holds no checkable claim, so nothing was verified."


def build_report(
    text: str,
    engine: Literal["local", "claude"],
    claims: Sequence[CheckedClaim],
    *,
    set_aside: Sequence[SetAside],
    warnings: Sequence[str],
    usage: Usage,
    extra_findings: Sequence[Finding] = (),
) -> Report:
    """Text that could not be read must come in as an unchecked claim, or the report may ship without it."""
    outcome = decide(claims, [*findings_for(claims, text), *extra_findings])
    return Report(
        decision=outcome.decision,
        confidence=outcome.confidence,
        hard_fails=outcome.hard_fails,
        text_sha256=hashlib.sha256(text.encode()).hexdigest(),
        engine=engine,
        claims=tuple(sorted(claims, key=lambda claim: claim.number)),
        findings=outcome.findings,
        set_aside=tuple(set_aside),
        warnings=tuple(dict.fromkeys([*warnings, *([] if claims else [_NO_CLAIMS])])),
        usage=usage,
    )
