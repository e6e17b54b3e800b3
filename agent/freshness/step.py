"""The freshness step of the flow."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.freshness.drifts import Drift, dated_as_of, find_drifts, telling_words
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
from secondsource.tools.words import fold, words

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

_ACCURATE = (Level.VERIFIED, Level.LIKELY_ACCURATE)
_WRONG = (Level.LIKELY_INACCURATE, Level.FALSE)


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
    that the gate's own would, so the report should keep only this one for that claim. One that only expired
    evidence refutes, and that a service bears out today, comes back at level 2 with a P2 finding.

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
    expired = [step.expired_in(claim) for claim in claims]
    if prober:
        prober.fetch_ahead((each.drift, each.pointers) for found in expired for each in found if each.is_due)
    reviewed = [step.settle(claim, found) for claim, found in zip(claims, expired, strict=True)]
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
    is_secret: bool
    key: str
    renewal: Renewal | None
    """An earlier probe that is still within the window."""

    @property
    def is_due(self) -> bool:
        return not (self.is_past or self.is_secret or self.renewal)


@dataclass(frozen=True)
class _Review:
    text: str
    today: date
    lang: str
    settings: FreshnessSettings
    witnesses: Witnesses
    prober: Prober | None
    private_names: Sequence[str]

    def expired_in(self, claim: CheckedClaim) -> list[_Expired]:
        if claim.level not in (*_ACCURATE, *_WRONG):
            return []
        drifts = find_drifts(claim.text, self.today, self.lang)
        expired = [found for drift in drifts if (found := self._expired(claim, drift))]
        return [each for each in expired if claim.level in _ACCURATE or _is_only_a_value(claim, each)]

    def settle(self, claim: CheckedClaim, expired: Sequence[_Expired]) -> tuple[CheckedClaim, Finding | None]:
        if expired and claim.level in _WRONG:
            return self._overrule(claim, expired[0])
        findings = []
        for each in expired:
            if claim.level in _ACCURATE:
                claim, finding = self._renew(claim, each)
                findings += [finding] if finding else []
        return claim, min(findings, key=lambda finding: finding.severity, default=None)

    def _expired(self, claim: CheckedClaim, drift: Drift) -> _Expired | None:
        stance = "confirms" if claim.level in _ACCURATE else "contradicts"
        behind = self.witnesses.behind(claim, (each for each in claim.receipts if each.stance == stance))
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
            f"The evidence, {witness.name}, is from {day} by {dated.basis}: {_days(age)} old"
            f"{' at the date that the claim gives' if past else ''}. "
            + (f"Such a claim keeps for {_days(window)}." if window else "Such a claim is always probed.")
        )
        key = repr((claim.text, drift.metric, pointers.listing or pointers.pages))
        renewal = last_renewal(key) if window and not past else None
        if renewal and not 0 <= (self.today - renewal.day).days <= window:
            renewal = None
        is_secret = any(
            f" {' '.join(words(name))} " in f" {' '.join(words(key))} " for name in self.private_names
        )
        return _Expired(drift, pointers, window, witness.name, why, past is not None, is_secret, key, renewal)

    def _states(self, witness: Witness, drift: Drift) -> bool:
        if drift.count:
            return any(drift.covers(each.value) for each in find_quantities(witness.quote, self.lang))
        return drift.version in witness.quote

    def _renew(self, claim: CheckedClaim, expired: _Expired) -> tuple[CheckedClaim, Finding | None]:
        if expired.is_past:
            fix = "Give the date of the evidence, or add evidence from that time."
            return claim, self._finding(claim, self.settings.expired_severity, "has expired", expired, fix)
        if expired.renewal:
            return _renewed(claim, expired.renewal), None
        if self.prober is None or expired.is_secret:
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
        set_renewal(expired.key, renewal)
        return (_renewed(claim, renewal), None) if renewal else self._changed(claim, expired, probed)

    def _overrule(self, claim: CheckedClaim, expired: _Expired) -> tuple[CheckedClaim, Finding | None]:
        """Otherwise a text that took the fix for a stale figure would be refuted by the same stale notes."""
        renewal = expired.renewal
        if self.prober and expired.is_due:
            with suppress(ProbeFailed):
                probed = self.prober.probe(claim, expired.drift, expired.pointers, expired.window)
                renewal = Renewal(version=1, day=self.today, receipt=probed.receipt) if probed.holds else None
                set_renewal(expired.key, renewal)
        if renewal is None:
            return claim, None
        fault = f"is borne out by {renewal.receipt.url}, but not by evidence that has expired"
        overruled = {
            "level": Level.LIKELY_ACCURATE,
            "lane": Lane.WEB,
            "receipts": (renewal.receipt, *map(_as_context, claim.receipts)),
            "drift": "",
            "diagnosis": None,
            "cure": "",
            "unattested": (),
        }
        finding = self._finding(claim, "P2", fault, expired, f"Update {expired.source}.")
        return claim.model_copy(update=overruled), finding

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


def _is_only_a_value(claim: CheckedClaim, expired: _Expired) -> bool:
    """It names a repository or package and gives its value, so a service can settle all of it."""
    drift, listing = expired.drift, expired.pointers.listing
    said = telling_words(f"{claim.text[: drift.start]} {claim.text[drift.end :]}")
    return listing is not None and set(map(fold, said)) <= set(words(listing.name))


def _renewed(claim: CheckedClaim, renewal: Renewal) -> CheckedClaim:
    note = f"It still held when it was probed on {renewal.day}."
    receipts, notes = (*claim.receipts, renewal.receipt), tuple(dict.fromkeys([*claim.notes, note]))
    return claim.model_copy(update={"receipts": receipts, "notes": notes})


def _as_context(receipt: Receipt) -> Receipt:
    return receipt.model_copy(update={"stance": "context"})


def _days(count: int) -> str:
    return f"{count:,} day{'' if count == 1 else 's'}"
