"""The flow of one check: the engine, each lane, each check, and the gate."""

from collections.abc import Sequence
from dataclasses import dataclass

from secondsource.agent.claims.given import assertion_outcomes
from secondsource.agent.inputs import Evidence, Request, Verified
from secondsource.agent.protocols import Check, Context, Engine, Lane
from secondsource.agent.report import build_report, graded, numbered
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Verdict


@dataclass(frozen=True)
class Flow:
    engine: Engine
    lanes: Sequence[Lane] = ()
    checks: Sequence[Check] = ()

    def check(self, request: Request, evidence: Evidence) -> Report:
        caller = request.caller
        caller.progress("Finding the claims")
        self.engine.start_check()
        verified = self.engine.verify(request, evidence)
        outcomes = assertion_outcomes(request.claims, verified, request.text)
        if caller.reads:
            verified = caller.reads(verified, request, evidence)

        context = Context(request, evidence, self.engine, verified)
        verdicts = {claim: verdict for claim, (_, verdict) in verified.routed.items()}
        for lane in self.lanes:
            verdicts |= lane.verify(context, verdicts)
        claims = graded(context, verdicts)

        caller.progress("Checking freshness and consistency")
        findings = [finding for check in self.checks for finding in check.run(context, claims)]
        return build_report(context, claims, findings, outcomes)

    def extract(self, request: Request, evidence: Evidence) -> Report:
        """The claims, numbered and left unchecked."""
        self.engine.start_check()
        extraction = self.engine.extract(request, evidence.reader)
        claims = numbered(request.text, extraction, [Verdict()] * len(extraction.claims))
        return build_report(Context(request, evidence, self.engine, Verified(extraction, {})), claims)
