"""One check's pages, put to its claims."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date

from secondsource.agent.checks.preflight.attestation import Attestation
from secondsource.agent.lanes.web.gathering import Gathered
from secondsource.agent.lanes.web.votes import Vote, screened, tally
from secondsource.agent.lanes.web.witnesses import Witness, hear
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
class Inquiry:
    """A claim that may go to the web."""

    claim: Claim
    """Worded without addresses or citation markers."""
    sentence: Stretch
    queries: tuple[str, ...]
    cited: tuple[str, ...]
    why_no_query: str = ""


class Docket:
    def __init__(
        self, inquiries: Sequence[Inquiry], gathered: Gathered, sites: Sites, lang: str, today: date
    ) -> None:
        self._gathered, self._sites, self._lang, self._today = gathered, sites, lang, today
        self._witnesses: dict[str, Witness] = {}
        self.unread: dict[str, str] = {}
        """Why, for each URL that may hold evidence but could not be read."""
        for url in dict.fromkeys(url for inquiry in inquiries for url in self._urls(inquiry)):
            self._read(url)
        self._relevant = {inquiry: self._relevant_to(inquiry) for inquiry in inquiries}
        self._heard: Mapping[tuple[Witness, Claim], Verdict] = {}

    @property
    def planted(self) -> list[Witness]:
        """The pages that address the checker."""
        relevant = (witness for each in self._relevant.values() for witness in each)
        return [witness for witness in dict.fromkeys(relevant) if witness.instruction]

    def hear(self, engine: Engine, reader: Reader) -> None:
        asked: dict[Witness, list[Claim]] = {}
        for inquiry in self._relevant:
            for witness in self._voters(inquiry):
                asked.setdefault(witness, []).append(inquiry.claim)
        self._heard = hear(asked, self._lang, engine, reader)

    def votes(self, inquiry: Inquiry) -> Iterator[Vote]:
        claim = inquiry.claim
        cited = {self._witnesses.get(url) for url in inquiry.cited}
        for witness in self._voters(inquiry):
            verdict, url = self._heard[witness, claim], witness.page.url
            rank, owner = self._sites.rank(url, claim.text), self._sites.owner(url)
            for stance in _STANCES.get(side_of(verdict), ("context",)):
                if receipts := tuple(each for each in verdict.receipts if each.stance == stance):
                    vote = Vote(witness, rank, owner, witness in cited, stance, receipts, verdict.drift)
                    yield screened(vote, claim.text, self._lang, self._today)

    def is_borne_out(self, inquiry: Inquiry, url: str) -> bool:
        witness = self._witnesses.get(url)
        return any(vote.witness is witness and vote.stance == "confirms" for vote in self.votes(inquiry))

    def verdict(self, inquiry: Inquiry) -> Verdict:
        """A refutation stands whatever else failed. Nothing else stands on a search that failed."""
        verdict = tally(inquiry.claim.text, list(self.votes(inquiry)))
        heard = [self._heard[witness, inquiry.claim] for witness in self._voters(inquiry)]
        unread = {
            url: f"{url} could not be read. {self.unread[url]}"
            for url in self._urls(inquiry)
            if url in self.unread
        }
        failures = [self._gathered.results[query].error for query in inquiry.queries]
        failures += [note for each in heard if each.level is None for note in each.notes]
        failures += [why for url, why in unread.items() if url in inquiry.cited or side_of(verdict) == 3]
        if any(failures) and side_of(verdict) in (2, 3):
            return Verdict(notes=tuple(dict.fromkeys(filter(None, failures))), receipts=verdict.receipts)
        update: dict[str, object] = {"notes": (*verdict.notes, *unread.values())}
        if verdict.level is Level.UNVERIFIED:
            update |= self._when_unsettled(inquiry, heard)
        return verdict.model_copy(update=update)

    def _when_unsettled(self, inquiry: Inquiry, heard: Sequence[Verdict]) -> dict[str, object]:
        """A hedge does not excuse a name or figure that only a forum attests."""
        pairs = zip(self._voters(inquiry), heard, strict=True)
        counted = [each for witness, each in pairs if self._sites.rank(witness.page.url) != "social"]
        if counted:
            best = min(counted, key=lambda each: len(each.unattested))
            # Whether a claim is only colour was settled before the search, on its own wording.
            reason = Reason.NOT_COVERED if best.reason is Reason.COLOUR else best.reason
            limits = {"reason": reason, "cure": best.cure} if best.cure else {}
            return {"unattested": best.unattested, **limits}
        return {"unattested": all_unattested(inquiry.claim.text, self._lang, self._today)}

    def _urls(self, inquiry: Inquiry) -> list[str]:
        found = (url for query in inquiry.queries for url in self._gathered.results[query].urls)
        return list(dict.fromkeys([*inquiry.cited, *found]))

    def _read(self, url: str) -> None:
        visit = self._gathered.visits[url]
        try:
            if response := visit.response:
                # Two addresses that lead to one page are one witness.
                known = (each for each in self._witnesses.values() if each.page.url == response.url)
                self._witnesses[url] = next(known, None) or Witness(read_page(response))
            elif not visit.is_dead:
                self.unread[url] = visit.problem
        except FetchError as error:
            self.unread[url] = str(error)

    def _relevant_to(self, inquiry: Inquiry) -> list[Witness]:
        read = ((url, self._witnesses[url]) for url in self._urls(inquiry) if url in self._witnesses)
        return list(
            dict.fromkeys(
                witness
                for url, witness in read
                if url in inquiry.cited or witness.share_of(inquiry.claim.text, self._lang) >= _RELEVANT
            )
        )

    def _voters(self, inquiry: Inquiry) -> list[Witness]:
        return [witness for witness in self._relevant[inquiry] if not witness.instruction]


def all_unattested(claim: str, lang: str, today: date) -> tuple[str, ...]:
    """The names, dates and figures of a claim for which there is no evidence at all."""
    names = [each.text for each in Attestation([]).entities(claim, lang, today)]
    figures = [claim[each.start : each.end] for each in find_figures(claim, today)]
    return tuple(dict.fromkeys([*names, *figures]))
