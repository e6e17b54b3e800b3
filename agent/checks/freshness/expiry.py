"""Which parts of a claim rest on evidence that is older than their window, and which probes renewed them."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from typing import Literal

from secondsource.agent.checks.freshness.provenance import Provenance, ProvenanceFinder
from secondsource.agent.checks.freshness.targets import ProbeTargets, targets_of
from secondsource.agent.checks.freshness.volatile import (
    Volatile,
    content_words,
    dated_as_of,
    listed,
    versions_in,
)
from secondsource.agent.verdicts import side_of
from secondsource.schemas.base import Stored
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.verdict import CheckedClaim, Receipt
from secondsource.tools.cache import DiskCache
from secondsource.tools.files import cache_folder
from secondsource.tools.text.words import fold, spaced, words
from secondsource.tools.values.quantities import find_quantities
from secondsource.tools.web.fetching import Fetcher


class Renewal(Stored):
    """A probe that found a claim still true. It is kept in the cache, never in the user's data."""

    version: Literal[1]
    day: date
    receipt: Receipt


def last_renewal(key: str) -> Renewal | None:
    """None if the entry is missing, damaged, or holds no receipt that bears the claim out."""
    renewal = _cache().get(key, Renewal)
    return renewal if renewal and renewal.receipt.stance == "confirms" and renewal.receipt.url else None


def set_renewal(key: str, renewal: Renewal | None) -> None:
    if renewal:
        _cache().put(key, renewal)
    else:
        _cache().delete(key)


def _cache() -> DiskCache:
    return DiskCache(cache_folder() / "freshness")


@dataclass(frozen=True)
class Expired:
    """A volatile value whose evidence is older than its window."""

    volatile: Volatile
    targets: ProbeTargets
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
class ExpiryFinder:
    text: str
    today: date
    lang: str
    settings: FreshnessSettings
    finder: ProvenanceFinder
    fetcher: Fetcher | None

    def expired_in(self, claim: CheckedClaim, volatiles: Sequence[Volatile]) -> list[Expired]:
        """Raises StoreError if the evidence cannot be asked for its age."""
        expired = [found for volatile in volatiles if (found := self._expired(claim, volatile))]
        return [each for each in expired if side_of(claim) == 2 or _is_only_a_value(claim, each)]

    def _expired(self, claim: CheckedClaim, volatile: Volatile) -> Expired | None:
        stance = "confirms" if side_of(claim) == 2 else "contradicts"
        behind = self.finder.behind(claim, (each for each in claim.receipts if each.stance == stance))
        # A receipt for another part of the claim does not date this one.
        behind = [provenance for provenance in behind if self._states(provenance, volatile)] or behind
        targets = targets_of(volatile, claim.text, behind)
        newest = self.finder.newest(behind) if targets.is_outside else None
        if newest is None:
            return None
        provenance, dated = newest
        as_of = dated_as_of(claim, self.text, self.today, self.lang)
        past = as_of.first if as_of and as_of.last < self.today else None
        window = getattr(self.settings.windows, listed("kinds", volatile.kind, "window"))
        day = min(dated.day, self.today)
        age = ((past or self.today) - day).days
        if age <= window and (window or past):
            return None
        why = (
            f"The evidence, {provenance.name}, is from {day} by {dated.basis}: {_days(age)} old"
            f"{' at the date that the claim gives' if past else ''}. "
            + (f"Such a claim keeps for {_days(window)}." if window else "Such a claim is always probed.")
        )
        key = repr((claim.text, volatile.metric, targets.listing or targets.pages))
        renewal = None if past else self._renewal(key, window)
        private = self.fetcher.settings.private_names if self.fetcher else ()
        is_secret = any(spaced(name) in spaced(key) for name in private)
        return Expired(
            volatile, targets, window, provenance.name, why, past is not None, is_secret, key, renewal
        )

    def _renewal(self, key: str, window: int) -> Renewal | None:
        if not window or (self.fetcher and not self.fetcher.use_cache):
            return None
        renewal = last_renewal(key)
        return renewal if renewal and 0 <= (self.today - renewal.day).days <= window else None

    def _states(self, provenance: Provenance, volatile: Volatile) -> bool:
        if volatile.count:
            return any(volatile.covers(each.value) for each in find_quantities(provenance.quote, self.lang))
        return not volatile.version or any(map(volatile.covers, versions_in(provenance.quote)))


def _is_only_a_value(claim: CheckedClaim, expired: Expired) -> bool:
    """It names a repository or package and gives its value, so a service can settle all of it."""
    volatile, listing = expired.volatile, expired.targets.listing
    said = content_words(f"{claim.text[: volatile.start]} {claim.text[volatile.end :]}")
    return listing is not None and set(map(fold, said)) <= set(words(listing.name))


def _days(count: int) -> str:
    return f"{count:,} day{'' if count == 1 else 's'}"
