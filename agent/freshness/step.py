"""The freshness step of the flow."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.freshness.drifts import Drift, dated_as_of, find_drifts
from secondsource.agent.freshness.pointers import Pointers, pointers_of
from secondsource.agent.freshness.probes import Judge, Probed, ProbeFailed, Prober
from secondsource.agent.freshness.renewals import Renewal, last_renewal, set_renewal
from secondsource.agent.freshness.witnesses import Witness, Witnesses
from secondsource.agent.freshness.wording import listed
from secondsource.graphstore import Brain
from secondsource.schemas.claim import Lane
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.report import Finding, Severity
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt
from secondsource.tools.quantities import find_quantities
from secondsource.tools.sources.records import Source
from secondsource.tools.web.fetching import Fetcher
from secondsource.tools.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

_ACCURATE = (Level.VERIFIED, Level.LIKELY_ACCURATE)


def review(
    claims: Sequence[CheckedClaim],
    text: str,
    today: date,
    settings: FreshnessSettings,
    fetcher: Fetcher | None,
    *,
    brains: Sequence[Brain] = (),
    sources: Sequence[Source] = (),
    stores: Sequence["Store"] = (),
    judge: Judge | None = None,
    lang: str = "en",
) -> tuple[list[CheckedClaim], list[Finding]]:
    """The numbered claims again, in order, and a finding without an id for each that has gone stale.

    A claim whose value has changed comes back at level 5 in the web lane. Its finding here says all
    that the gate's own would, so the report should keep only this one for that claim.

    Args:
        fetcher: None when the web is off. Nothing is probed then.
        brains: `[deriver.brain for deriver in evidence.brains]`.
        sources: Sources and records: `evidence.sources.sources`, if there are any.
        stores: `[tables.store for tables in evidence.tables]`.
        judge: The source lane's verdict on one claim, with one fetched page as its only source:
            `lambda claim, page: GivenSources([page], entailment, reader).verify([claim], text, lang,
            engine)[claim]`. Without it, only counts and versions can be probed.
        lang: `request.lang`.

    A web lane's receipt needs no argument: it is dated by its `date`, which is the page's own, or else
    by `fetched`.
    """
    prober = Prober(fetcher, settings, today, judge) if fetcher else None
    private = fetcher.settings.private_names if fetcher else ()
    witnesses = Witnesses(brains, sources, stores, today)
    step = _Review(text, today, "es" if lang == "es" else "en", settings, witnesses, prober, private)
    reviewed = [step.of(claim) for claim in claims]
    return [claim for claim, _ in reviewed], [finding for _, finding in reviewed if finding]


@dataclass(frozen=True)
class _Expired:
    drift: Drift
    pointers: Pointers
    window: int
    source: str
    why: str
    """A sentence that gives the evidence's age."""
    is_past: bool
    """The claim dates itself before today, so today's value says nothing about it."""


@dataclass(frozen=True)
class _Review:
    text: str
    today: date
    lang: str
    settings: FreshnessSettings
    witnesses: Witnesses
    prober: Prober | None
    private_names: Sequence[str]

    def of(self, claim: CheckedClaim) -> tuple[CheckedClaim, Finding | None]:
        if claim.level not in _ACCURATE:
            return claim, None
        findings = []
        for drift in find_drifts(claim.text, self.today, self.lang):
            if claim.level in _ACCURATE and (expired := self._expired(claim, drift)):
                claim, finding = self._renew(claim, expired)
                findings += [finding] if finding else []
        return claim, min(findings, key=lambda finding: finding.severity, default=None)

    def _expired(self, claim: CheckedClaim, drift: Drift) -> _Expired | None:
        confirming = (receipt for receipt in claim.receipts if receipt.stance == "confirms")
        behind = self.witnesses.behind(claim, confirming)
        # A receipt for another part of the claim does not date this one.
        behind = [witness for witness in behind if self._states(witness, drift)] or behind
        pointers = pointers_of(drift, claim.text, behind)
        newest = self.witnesses.newest(behind) if pointers.is_outside else None
        if newest is None:
            return None
        witness, dated = newest
        as_of = dated_as_of(claim, self.text, self.today, self.lang)
        past = as_of.first if as_of and as_of.last < self.today else None
        window = getattr(self.settings.windows, listed("kinds", drift.kind, "window"))
        day = min(dated.day, self.today)
        age = ((past or self.today) - day).days
        if age <= window and (window or past):
            return None
        why = (
            f"It rests on {witness.name}, from {day} by {dated.basis}: {_days(age)} old"
            f"{' at the date that the claim gives' if past else ''}. "
            + (f"Such a claim keeps for {_days(window)}." if window else "Such a claim is always probed.")
        )
        return _Expired(drift, pointers, window, witness.name, why, past is not None)

    def _states(self, witness: Witness, drift: Drift) -> bool:
        if drift.count:
            return any(drift.covers(each.value) for each in find_quantities(witness.quote, self.lang))
        return drift.version in witness.quote

    def _renew(self, claim: CheckedClaim, expired: _Expired) -> tuple[CheckedClaim, Finding | None]:
        if expired.is_past:
            fix = "Give the date of the evidence, or add evidence from that time."
            return claim, self._finding(claim, self.settings.expired_severity, "has expired", expired, fix)
        key = repr((claim.text, expired.drift.metric, expired.pointers.listing or expired.pointers.pages))
        renewal = last_renewal(key)
        if renewal and expired.window and 0 <= (self.today - renewal.day).days <= expired.window:
            return _renewed(claim, renewal), None
        if self.prober is None or self._is_private(claim, expired.pointers):
            how = "Check it by hand" if self.prober else "Check again with --web"
            fix = f"{how}, update {expired.source}, or date the claim with “as of”."
            return claim, self._finding(claim, self.settings.expired_severity, "has expired", expired, fix)
        try:
            probed = self.prober.probe(claim, expired.drift, expired.pointers, expired.window)
        except ProbeFailed as failure:
            fault = f"has expired, and could not be probed. {str(failure).removesuffix('.')}"
            fix = (
                f"Check it and update {expired.source} with a date and a URL, or date the claim with “as of”."
            )
            return claim, self._finding(claim, "P1", fault, expired, fix)
        renewal = Renewal(version=1, day=self.today, receipt=probed.receipt) if probed.holds else None
        set_renewal(key, renewal)
        return (_renewed(claim, renewal), None) if renewal else self._changed(claim, expired, probed)

    def _is_private(self, claim: CheckedClaim, pointers: Pointers) -> bool:
        said = f" {' '.join(words(f'{claim.text} {pointers.listing or pointers.pages}'))} "
        return any(f" {' '.join(words(name))} " in said for name in self.private_names)

    def _changed(
        self, claim: CheckedClaim, expired: _Expired, probed: Probed
    ) -> tuple[CheckedClaim, Finding]:
        now = f"{probed.receipt.source} now gives {probed.current}"
        fix = f"Use the current value, {probed.current} as of {self.today}, and update {expired.source}."
        finding = self._finding(claim, "P0", f"is out of date: {now}", expired, fix)
        changed = {
            "level": Level.LIKELY_INACCURATE,
            "lane": Lane.WEB,
            "receipts": (probed.receipt, *map(_as_context, claim.receipts)),
            "notes": (f"{now}.",),
            "cure": fix,
        }
        problem = f"STALE-EXTERNAL-CLAIM: {finding.problem}"
        return claim.model_copy(update=changed), finding.model_copy(update={"problem": problem})

    def _finding(
        self, claim: CheckedClaim, severity: Severity, fault: str, expired: _Expired, fix: str
    ) -> Finding:
        line = self.text.count("\n", 0, claim.start) + 1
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


def _days(count: int) -> str:
    return f"{count:,} day{'' if count == 1 else 's'}"
