"""What becomes of a claim whose evidence has expired: it is renewed, found changed, or flagged."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date

from secondsource.agent.checks.freshness.expiry import Expired, Renewal, set_renewal
from secondsource.agent.checks.freshness.probes import ProbeFailed, Prober, ProbeResult
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import LaneName
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.report import Finding, Severity
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt
from secondsource.tools.documents.blocks import line_number

_OR_DATE_IT = "or date the claim with “as of”"


@dataclass(frozen=True)
class Revalidator:
    text: str
    today: date
    settings: FreshnessSettings
    prober: Prober | None

    def revalidate(
        self, claim: CheckedClaim, expired: Sequence[Expired]
    ) -> tuple[CheckedClaim, Finding | None]:
        if expired and side_of(claim) == 5:
            return self._overrule(claim, expired[0])
        findings = []
        for each in expired:
            if side_of(claim) == 2:
                claim, finding = self._renew(claim, each)
                findings += [finding] if finding else []
        return claim, min(findings, key=lambda finding: finding.severity, default=None)

    def _renew(self, claim: CheckedClaim, expired: Expired) -> tuple[CheckedClaim, Finding | None]:
        if expired.is_past:
            fix = "Give the date of the evidence, or add evidence from that time."
            return claim, self._finding(claim, self.settings.expired_severity, "has expired", expired, fix)
        if expired.renewal:
            return _renewed(claim, expired.renewal), None
        if self.prober is None or expired.is_secret:
            how = "Check it by hand" if self.prober else "Check again with --web"
            fix = f"{how}, update {expired.source}, {_OR_DATE_IT}."
            return claim, self._finding(claim, self.settings.expired_severity, "has expired", expired, fix)
        try:
            probed = self.prober.probe(claim, expired.volatile, expired.targets, expired.window)
        except ProbeFailed as failure:
            fault = f"has expired, and could not be probed. {str(failure).removesuffix('.')}"
            fix = f"Check it and update {expired.source} with a date and a URL, {_OR_DATE_IT}."
            return claim, self._finding(claim, "P1", fault, expired, fix)
        renewal = self._record(expired, probed)
        return (_renewed(claim, renewal), None) if renewal else self._changed(claim, expired, probed)

    def _overrule(self, claim: CheckedClaim, expired: Expired) -> tuple[CheckedClaim, Finding | None]:
        """Otherwise a text that took the fix for a stale figure would be refuted by the same stale notes."""
        renewal = expired.renewal
        if self.prober and expired.is_due:
            with suppress(ProbeFailed):
                probed = self.prober.probe(claim, expired.volatile, expired.targets, expired.window)
                renewal = self._record(expired, probed)
        if renewal is None:
            return claim, None
        fault = f"is borne out by {renewal.receipt.url}, but not by evidence that has expired"
        overruled = {
            "level": Level.LIKELY_ACCURATE,
            "lane": LaneName.WEB,
            "receipts": (renewal.receipt, *map(_as_context, claim.receipts)),
            "drift": "",
            "diagnosis": None,
            "cure": "",
            "unattested": (),
        }
        finding = self._finding(claim, "P2", fault, expired, f"Update {expired.source}.")
        return claim.model_copy(update=overruled), finding

    def _record(self, expired: Expired, probed: ProbeResult) -> Renewal | None:
        renewal = Renewal(version=1, day=self.today, receipt=probed.receipt) if probed.holds else None
        set_renewal(expired.key, renewal)
        return renewal

    def _changed(
        self, claim: CheckedClaim, expired: Expired, probed: ProbeResult
    ) -> tuple[CheckedClaim, Finding]:
        now = f"{probed.receipt.source} now gives {probed.current}"
        fix = f"Use the current value, {probed.current} as of {self.today}, and update {expired.source}."
        finding = self._finding(claim, "P0", f"is out of date: {now}", expired, fix)
        changed = {
            "level": Level.LIKELY_INACCURATE,
            "lane": LaneName.WEB,
            "receipts": (probed.receipt, *map(_as_context, claim.receipts)),
            "notes": (f"{now}.",),
            "cure": fix,
        }
        problem = f"STALE-EXTERNAL-CLAIM: {finding.problem}"
        return claim.model_copy(update=changed), finding.model_copy(update={"problem": problem})

    def _finding(
        self, claim: CheckedClaim, severity: Severity, fault: str, expired: Expired, fix: str
    ) -> Finding:
        line = line_number(self.text, claim.start)
        return Finding(
            id="",
            severity=severity,
            claim=claim.number,
            location=f"{claim.section}, line {line}" if claim.section else f"Line {line}",
            problem=f"“{claim.text.strip().removesuffix('.')}” {fault}. {expired.why}",
            fix=fix,
        )


def _renewed(claim: CheckedClaim, renewal: Renewal) -> CheckedClaim:
    note = f"It still held when it was probed on {renewal.day}."
    receipts, notes = (*claim.receipts, renewal.receipt), tuple(dict.fromkeys([*claim.notes, note]))
    return claim.model_copy(update={"receipts": receipts, "notes": notes})


def _as_context(receipt: Receipt) -> Receipt:
    return receipt.model_copy(update={"stance": "context"})
