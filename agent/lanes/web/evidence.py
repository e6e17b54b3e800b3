"""The pages that one check fetched, judged against its claims."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from secondsource.agent.checks.preflight.attestation import Attestation
from secondsource.agent.lanes.web.pages import FetchedPage, judge_pages
from secondsource.agent.lanes.web.searching import Gathered
from secondsource.agent.lanes.web.votes import Vote, tally, with_objection
from secondsource.agent.protocols import Engine
from secondsource.agent.verdicts import side_of
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim, Stretch
from secondsource.schemas.verdict import Level, Reason, Stance, Verdict
from secondsource.tools.values.dates import find_figures
from secondsource.tools.web.errors import FetchError
from secondsource.tools.web.pages import read_page
from secondsource.tools.web.sites import Sites

# A page that holds less of a claim's wording is about something else.
_RELEVANT = 0.4
_STANCES: dict[int, tuple[Stance, ...]] = {
    2: ("confirms",),
    4: ("confirms", "contradicts"),
    5: ("contradicts",),
}


@dataclass(frozen=True)
class WebClaim:
    """A claim that may go to the web."""

    claim: Claim
    """Worded without addresses or citation markers."""
    sentence: Stretch
    queries: tuple[str, ...]
    cited: tuple[str, ...]
    why_no_query: str = ""


class WebEvidence:
    """Reads the pages and picks those that bear on each claim. Call `judge` before asking for verdicts."""

    def __init__(
        self, web_claims: Sequence[WebClaim], gathered: Gathered, sites: Sites, lang: str, today: date
    ) -> None:
        self._gathered, self._sites, self._lang, self._today = gathered, sites, lang, today
        self._pages: dict[str, FetchedPage] = {}
        self.unread: dict[str, str] = {}
        """Why, for each URL that may hold evidence but could not be read."""
        for url in dict.fromkeys(url for web_claim in web_claims for url in self._urls(web_claim)):
            self._read(url)
        self._relevant = {web_claim: self._relevant_to(web_claim) for web_claim in web_claims}
        self._judged: Mapping[tuple[FetchedPage, Claim], Verdict] = {}

    @property
    def planted(self) -> list[FetchedPage]:
        """The pages that address the checker."""
        relevant = (fetched for each in self._relevant.values() for fetched in each)
        return [fetched for fetched in dict.fromkeys(relevant) if fetched.instruction]

    def judge(self, engine: Engine, reader: Reader) -> None:
        asked: dict[FetchedPage, list[Claim]] = {}
        for web_claim in self._relevant:
            for fetched in self._voters(web_claim):
                asked.setdefault(fetched, []).append(web_claim.claim)
        self._judged = judge_pages(asked, self._lang, engine, reader)

    def votes(self, web_claim: WebClaim) -> Iterator[Vote]:
        claim = web_claim.claim
        cited = {self._pages.get(url) for url in web_claim.cited}
        for fetched in self._voters(web_claim):
            verdict, url = self._judged[fetched, claim], fetched.page.url
            rank, owner = self._sites.rank(url, claim.text), self._sites.owner(url)
            for stance in _STANCES.get(side_of(verdict), ("context",)):
                if receipts := tuple(each for each in verdict.receipts if each.stance == stance):
                    vote = Vote(fetched, rank, owner, fetched in cited, stance, receipts, verdict.drift)
                    yield with_objection(vote, claim.text, self._lang, self._today)

    def is_supported_by(self, web_claim: WebClaim, url: str) -> bool:
        fetched = self._pages.get(url)
        return any(vote.fetched is fetched and vote.stance == "confirms" for vote in self.votes(web_claim))

    def verdict(self, web_claim: WebClaim) -> Verdict:
        """A refutation stands whatever else failed. Nothing else stands on a search that failed."""
        verdict = tally(web_claim.claim.text, list(self.votes(web_claim)))
        judged = [self._judged[fetched, web_claim.claim] for fetched in self._voters(web_claim)]
        unread = {
            url: f"{url} could not be read. {self.unread[url]}"
            for url in self._urls(web_claim)
            if url in self.unread
        }
        failures = [self._gathered.results[query].error for query in web_claim.queries]
        failures += [note for each in judged if each.level is None for note in each.notes]
        failures += [why for url, why in unread.items() if url in web_claim.cited or side_of(verdict) == 3]
        if any(failures) and side_of(verdict) in (2, 3):
            return Verdict(notes=tuple(dict.fromkeys(filter(None, failures))), receipts=verdict.receipts)
        update: dict[str, object] = {"notes": (*verdict.notes, *unread.values())}
        if verdict.level is Level.UNVERIFIED:
            update |= self._when_unsettled(web_claim, judged)
        return verdict.model_copy(update=update)

    def _when_unsettled(self, web_claim: WebClaim, judged: Sequence[Verdict]) -> dict[str, object]:
        """The fields of an unverified verdict that say what is unattested. Forums attest nothing."""
        pairs = zip(self._voters(web_claim), judged, strict=True)
        counted = [each for fetched, each in pairs if self._sites.rank(fetched.page.url) != "social"]
        if counted:
            best = min(counted, key=lambda each: len(each.unattested))
            # Whether a claim is only colour was settled before the search, on its own wording.
            reason = Reason.NOT_COVERED if best.reason is Reason.COLOUR else best.reason
            limits = {"reason": reason, "cure": best.cure} if best.cure else {}
            return {"unattested": best.unattested, **limits}
        return {"unattested": all_unattested(web_claim.claim.text, self._lang, self._today)}

    def _urls(self, web_claim: WebClaim) -> list[str]:
        found = (url for query in web_claim.queries for url in self._gathered.results[query].urls)
        return list(dict.fromkeys([*web_claim.cited, *found]))

    def _read(self, url: str) -> None:
        visit = self._gathered.visits[url]
        try:
            if response := visit.response:
                # Two addresses that lead to one page count once.
                known = (each for each in self._pages.values() if each.page.url == response.url)
                self._pages[url] = next(known, None) or FetchedPage(read_page(response))
            elif not visit.is_dead:
                self.unread[url] = visit.problem
        except FetchError as error:
            self.unread[url] = str(error)

    def _relevant_to(self, web_claim: WebClaim) -> list[FetchedPage]:
        read = ((url, self._pages[url]) for url in self._urls(web_claim) if url in self._pages)
        return list(
            dict.fromkeys(
                fetched
                for url, fetched in read
                if url in web_claim.cited or fetched.share_of(web_claim.claim.text, self._lang) >= _RELEVANT
            )
        )

    def _voters(self, web_claim: WebClaim) -> list[FetchedPage]:
        return [fetched for fetched in self._relevant[web_claim] if not fetched.instruction]


def all_unattested(claim: str, lang: str, today: date) -> tuple[str, ...]:
    """The names, dates and figures of a claim for which there is no evidence at all."""
    names = [each.text for each in Attestation([]).entities(claim, lang, today)]
    figures = [claim[each.start : each.end] for each in find_figures(claim, today)]
    return tuple(dict.fromkeys([*names, *figures]))
