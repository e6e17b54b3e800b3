"""Reports made of claims that a test has graded itself."""

from secondsource.agent.gate import decide, findings_for
from secondsource.schemas.report import Report, sha256_of


def report_of(text, claims, extra_findings=(), engine="local", **fields):
    outcome = decide(claims, [*findings_for(claims, text), *extra_findings])
    return Report(**outcome._asdict(), text_sha256=sha256_of(text), engine=engine, claims=claims, **fields)
