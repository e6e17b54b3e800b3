"""Which parts of a claim rest on evidence that is older than their window."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date

from secondsource.agent.checks.freshness.drifts import Drift, dated_as_of, telling_words, versions_in
from secondsource.agent.checks.freshness.pointers import Pointers, pointers_of
from secondsource.agent.checks.freshness.renewals import Renewal, last_renewal
from secondsource.agent.checks.freshness.witnesses import Witness, Witnesses
from secondsource.agent.checks.freshness.wording import listed
from secondsource.agent.verdicts import side_of
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.verdict import CheckedClaim
from secondsource.tools.text.words import fold, spaced, words
from secondsource.tools.values.quantities import find_quantities
from secondsource.tools.web.fetching import Fetcher


@dataclass(frozen=True)
class Expired:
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
    """Under which its renewal is kept."""
    renewal: Renewal | None
    """An earlier probe that is still within the window."""

    @property
    def is_due(self) -> bool:
        return not (self.is_past or self.is_secret or self.renewal)


@dataclass(frozen=True)
class Expiry:
    text: str
    today: date
    lang: str
    settings: FreshnessSettings
    witnesses: Witnesses
    fetcher: Fetcher | None

    def expired_in(self, claim: CheckedClaim, drifts: Sequence[Drift]) -> list[Expired]:
        """Raises StoreError if the evidence cannot be asked for its age."""
        expired = [found for drift in drifts if (found := self._expired(claim, drift))]
        return [each for each in expired if side_of(claim) == 2 or _is_only_a_value(claim, each)]

    def _expired(self, claim: CheckedClaim, drift: Drift) -> Expired | None:
        stance = "confirms" if side_of(claim) == 2 else "contradicts"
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
        renewal = None if past else self._renewal(key, window)
        private = self.fetcher.settings.private_names if self.fetcher else ()
        is_secret = any(spaced(name) in spaced(key) for name in private)
        return Expired(drift, pointers, window, witness.name, why, past is not None, is_secret, key, renewal)

    def _renewal(self, key: str, window: int) -> Renewal | None:
        if not window or (self.fetcher and not self.fetcher.use_cache):
            return None
        renewal = last_renewal(key)
        return renewal if renewal and 0 <= (self.today - renewal.day).days <= window else None

    def _states(self, witness: Witness, drift: Drift) -> bool:
        if drift.count:
            return any(drift.covers(each.value) for each in find_quantities(witness.quote, self.lang))
        return not drift.version or any(map(drift.covers, versions_in(witness.quote)))


def _is_only_a_value(claim: CheckedClaim, expired: Expired) -> bool:
    """It names a repository or package and gives its value, so a service can settle all of it."""
    drift, listing = expired.drift, expired.pointers.listing
    said = telling_words(f"{claim.text[: drift.start]} {claim.text[drift.end :]}")
    return listing is not None and set(map(fold, said)) <= set(words(listing.name))


def _days(count: int) -> str:
    return f"{count:,} day{'' if count == 1 else 's'}"
