"""The freshness check. Most texts hold no volatile value, and load no more than this."""

from collections.abc import Callable, Sequence
from datetime import date
from typing import TYPE_CHECKING

from secondsource.agent.checks.freshness.volatile import find_volatile
from secondsource.agent.protocols import Context
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import StoreError
from secondsource.schemas.freshness import FreshnessSettings
from secondsource.schemas.report import Finding
from secondsource.schemas.verdict import CheckedClaim, Verdict

if TYPE_CHECKING:
    from secondsource.agent.checks.freshness.expiry import Expired
    from secondsource.graphstore import Brain
    from secondsource.graphstore.tables.store import Store
    from secondsource.tools.documents.sources.records import Source
    from secondsource.tools.web.fetching import Fetcher


class Freshness:
    def run(self, context: Context, claims: list[CheckedClaim]) -> list[Finding]:
        """Also puts in the list each claim whose level its age has changed."""
        evidence, held = context.evidence, context.evidence.holdings

        def judge(claim: Claim, page: "Source") -> Verdict:
            return context.engine.judge([claim], [page], context.text, context.lang, evidence.reader)[0]

        claims[:], findings = review(
            claims,
            context.text,
            context.today,
            evidence.freshness,
            evidence.fetcher,
            brains=[each.brain for each in held.brains if each.brain is not None],
            sources=held.sources,
            stores=held.stores,
            judge=judge,
            lang=context.lang,
        )
        # A changed figure's own finding says all that the gate's would.
        context.explained |= {each.claim for each in findings if each.claim and each.severity == "P0"}
        return findings


def review(
    claims: Sequence[CheckedClaim],
    text: str,
    today: date,
    settings: FreshnessSettings,
    fetcher: "Fetcher | None",
    *,
    brains: Sequence["Brain"] = (),
    sources: Sequence["Source"] = (),
    stores: Sequence["Store"] = (),
    judge: Callable[[Claim, "Source"], Verdict] | None = None,
    lang: str = "en",
) -> tuple[list[CheckedClaim], list[Finding]]:
    """The claims again, in order, and a finding without an id for each that has gone stale.

    A claim whose value has changed comes back at level 5, and its finding replaces the gate's own. One that
    only expired evidence refutes, and that a service bears out today, comes back at level 2. A pass whose
    evidence cannot be asked for its age comes back unchecked.

    Args:
        fetcher: None when the web is off. Nothing is probed then.
        judge: The source lane's verdict on one claim, with one fetched page as its only source. Without
            it, only counts and versions can be probed.
    """
    lang = "es" if lang == "es" else "en"
    volatiles = [
        find_volatile(claim.text, today, lang) if side_of(claim) in (2, 5) else [] for claim in claims
    ]
    reviewed = list(claims)
    if not any(volatiles):
        return reviewed, []

    from secondsource.agent.checks.freshness.expiry import ExpiryFinder
    from secondsource.agent.checks.freshness.probes import Prober
    from secondsource.agent.checks.freshness.provenance import ProvenanceFinder
    from secondsource.agent.checks.freshness.revalidation import Revalidator

    expiry = ExpiryFinder(
        text, today, lang, settings, ProvenanceFinder(brains, sources, stores, today), fetcher
    )
    expired: dict[int, list[Expired]] = {}
    for at, claim in enumerate(claims):
        try:
            expired[at] = expiry.expired_in(claim, volatiles[at])
        except StoreError as error:
            if side_of(claim) == 2:
                note = f"The age of its evidence could not be told. {error}"
                reviewed[at] = claim.model_copy(update={"level": None, "notes": (note,)})
    prober = Prober(fetcher, settings, today, judge) if fetcher else None
    if prober:
        due = (each for found in expired.values() for each in found if each.is_due)
        prober.fetch_ahead((each.volatile, each.targets) for each in due)
    revalidator, findings = Revalidator(text, today, settings, prober), []
    for at, found in expired.items():
        reviewed[at], finding = revalidator.revalidate(claims[at], found)
        if finding:
            findings.append(finding)
    return reviewed, findings
