"""What the web lane hands back to the flow, which numbers the claims only afterwards."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from secondsource.schemas.claim import Claim, Lane, Stretch
from secondsource.schemas.report import Finding, Query, Severity, Usage
from secondsource.schemas.verdict import CheckedClaim, Verdict
from secondsource.tools.documents.blocks import line_number

Routed = tuple[Lane, Verdict]


@dataclass(frozen=True)
class Remark:
    """A finding that does not yet know its claim's number."""

    severity: Severity
    about: Stretch | None
    problem: str
    fix: str


@dataclass
class WebOutcome:
    routed: dict[Claim, Routed]
    remarks: list[Remark] = field(default_factory=list)
    asked: list[tuple[Query, list[Claim]]] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    usage: Usage = field(default_factory=Usage)
    """What the searches took."""

    def findings(self, claims: Sequence[CheckedClaim], text: str) -> list[Finding]:
        return [_finding(remark, claims, text) for remark in self.remarks]

    def queries(self, claims: Sequence[CheckedClaim]) -> tuple[Query, ...]:
        return tuple(
            query.model_copy(update={"claims": _numbers(asking, claims)}) for query, asking in self.asked
        )


def _numbers(stretches: Sequence[Stretch], claims: Sequence[CheckedClaim]) -> tuple[int, ...]:
    spans = {(stretch.start, stretch.end) for stretch in stretches}
    return tuple(claim.number for claim in claims if (claim.start, claim.end) in spans)


def _finding(remark: Remark, claims: Sequence[CheckedClaim], text: str) -> Finding:
    number, location = None, "Whole document"
    if about := remark.about:
        number = next(iter(_numbers([about], claims)), None)
        line = line_number(text, about.start)
        section = about.section if isinstance(about, Claim) else ""
        location = f"{section}, line {line}" if section else f"Line {line}"
    return Finding(
        id="",
        severity=remark.severity,
        claim=number,
        location=location,
        problem=remark.problem,
        fix=remark.fix,
    )
