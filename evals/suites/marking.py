"""One outcome against its labels: what was right, and at which stage the rest went wrong."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from secondsource.evals.suites.case import TRUE, Outcome, Span
from secondsource.schemas.claim import LaneName
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim, Level, Reason


class Stage(StrEnum):
    NOT_EXTRACTED = "not extracted"
    WRONGLY_EXTRACTED = "wrongly extracted"
    NOT_RETRIEVED = "not retrieved"
    MISPLANNED = "misplanned"
    MISJUDGED = "misjudged"
    GATE = "gate"
    UNCHECKED = "unchecked"
    ERROR = "error"

    @property
    def meaning(self) -> str:
        return _MEANINGS[self]


_MEANINGS = {
    Stage.NOT_EXTRACTED: "no claim was found in it",
    Stage.WRONGLY_EXTRACTED: "a claim was found where there is none",
    Stage.NOT_RETRIEVED: "no evidence was found for it",
    Stage.MISPLANNED: "it was not turned into the right question for the data",
    Stage.MISJUDGED: "the evidence was misread, or did not convince",
    Stage.GATE: "its level was right, but the decision was not",
    Stage.UNCHECKED: "it got no verdict",
    Stage.ERROR: "the case could not be checked",
}


@dataclass(frozen=True)
class Statement:
    """A labelled stretch of a case: one of its spans, or its whole text."""

    outcome: Outcome
    span: Span
    is_whole: bool = False

    @property
    def wording(self) -> str:
        return self.outcome.case.text[self.span.start : self.span.end]

    @property
    def is_true(self) -> bool:
        return self.span.kind == TRUE

    @cached_property
    def claims(self) -> list[CheckedClaim]:
        report = self.outcome.report
        return [claim for claim in report.claims if claim.overlaps(self.span)] if report else []

    @cached_property
    def level(self) -> int:
        """The worst among its claims; 0 if it has none, or one is unchecked."""
        levels = [claim.level or 0 for claim in self.claims]
        return int(max(levels)) if levels and all(levels) else 0

    @property
    def ships(self) -> bool:
        return self.outcome.report is not None and self.outcome.report.decision == "ship"

    @cached_property
    def objections(self) -> list[Finding]:
        """The findings on it that shut the gate."""
        numbers = {claim.number for claim in self.claims}
        return [
            finding
            for finding in (self.outcome.report.findings if self.outcome.report else ())
            if finding.severity != "P2"
            and (self.is_whole or finding.claim in numbers or any(map(self.span.overlaps, finding.places)))
        ]

    @property
    def culprits(self) -> list[CheckedClaim]:
        """The claims that a reader of a miss should see. In a blocked document, those that block it."""
        named = {finding.claim for finding in self.objections}
        blocking = [claim for claim in self.claims if claim.number in named or claim.level is None]
        return (self.is_whole and blocking) or self.claims

    @property
    def is_blocked(self) -> bool:
        """Whether it alone would keep its document from shipping."""
        is_unchecked = self.outcome.report is None or any(claim.level is None for claim in self.claims)
        return is_unchecked or self.level >= Level.LIKELY_INACCURATE or bool(self.objections)

    @property
    def is_right(self) -> bool:
        if self.is_whole:
            case, report = self.outcome.case, self.outcome.report
            passed = self.ships if case.checkworthy is None else bool(report and report.claims)
            return report is not None and passed == case.is_good
        if self.is_true:
            return self.level in (Level.VERIFIED, Level.LIKELY_ACCURATE)
        return self.level >= Level.UNVERIFIED and not self.ships

    @property
    def stage(self) -> Stage:
        """Where a miss arose, as far as the report shows."""
        if self.outcome.report is None:
            return Stage.ERROR
        if self.outcome.case.checkworthy is False:
            return Stage.WRONGLY_EXTRACTED
        if not self.claims:
            return Stage.GATE if self.is_whole and self.is_true and self.objections else Stage.NOT_EXTRACTED
        if not self.level:
            return Stage.UNCHECKED
        if self.is_true == (self.level <= Level.LIKELY_ACCURATE):
            return Stage.GATE
        return _stage_of(max(self.culprits, key=lambda claim: claim.level or 0))


def document(outcome: Outcome) -> Statement:
    case = outcome.case
    kind = TRUE if case.is_good else "unsupported"
    return Statement(outcome, Span(start=0, end=len(case.text), kind=kind), is_whole=True)


def statements(outcome: Outcome) -> list[Statement]:
    return [Statement(outcome, span) for span in outcome.case.spans if outcome.case.checkworthy is None]


def misses(outcome: Outcome) -> list[Statement]:
    """A wrong decision counts apart only where no missed span accounts for it."""
    missed = [each for each in statements(outcome) if not each.is_right]
    return missed or [whole for whole in [document(outcome)] if not whole.is_right]


def _stage_of(claim: CheckedClaim) -> Stage:
    if claim.reason in (Reason.CANNOT_PLAN, Reason.AMBIGUOUS):
        return Stage.MISPLANNED
    if claim.level is Level.UNVERIFIED:
        is_unfound = not claim.receipts and claim.reason is not Reason.COLOUR
        return Stage.NOT_RETRIEVED if is_unfound else Stage.MISJUDGED
    # Code answers an assertion and code compares, so a wrong verdict means that the question was wrong.
    return Stage.MISPLANNED if claim.lane is LaneName.DATA and claim.assertions else Stage.MISJUDGED
