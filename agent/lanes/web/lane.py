"""The web lane: picks the claims that may be searched for, fetches pages, and has the engine judge them."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from secondsource.agent.claims.quoting import still_quoted
from secondsource.agent.inputs import Routed
from secondsource.agent.lanes.web.evidence import WebClaim, WebEvidence, all_unattested
from secondsource.agent.lanes.web.findings import conflicting_receipts, on_conflict, remarks
from secondsource.agent.lanes.web.privacy import PrivacyFilter
from secondsource.agent.lanes.web.searching import Gathered, gather, queries_for
from secondsource.agent.protocols import Context, Replay
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, LaneName, Stretch
from secondsource.schemas.errors import EngineError
from secondsource.schemas.report import Query, Usage
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import Level, Reason, Receipt, Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.files import decode
from secondsource.tools.web.fetching import Fetcher
from secondsource.tools.web.links import Link, find_links, without_addresses
from secondsource.tools.web.pages import read_page
from secondsource.tools.web.search import Searcher
from secondsource.tools.web.sites import Sites

_CITATION = re.compile(r" ?\[\^?\d+(?:[,–-] ?\d+)*\]| ?\((?:source|see|fuente)?:? ?\)| ?<>", re.I)
_HOME_PAGE = re.compile(r"https?://[^/]+/?", re.I)
_ONLY_A_REFERENCE = re.compile(r"\W*(?:(?:sources?|see(?: also)?|references?|fuentes?)\W*)?", re.I)
_COLOUR = Verdict(level=Level.UNVERIFIED, reason=Reason.COLOUR)
_REFERENCE = _COLOUR.model_copy(update={"notes": ("It only cites a page, and states nothing.",)})
_IN_DOUBT = "its subject is not a public name, so it may concern your own affairs"
_NOT_PUBLIC = "the model did not take it for a public matter"


@dataclass(frozen=True)
class _Outcome:
    routed: dict[Claim, Routed]
    """At first, what the user's own evidence made of each claim."""
    context: Context


class WebLane:
    def __init__(self, fetcher: Fetcher) -> None:
        self.fetcher = fetcher
        self._searcher = Searcher(fetcher)
        self._sites = Sites(fetcher.settings)

    def verify(self, context: Context, verdicts: Mapping[Claim, Verdict]) -> Mapping[Claim, Verdict]:
        outcome = _Outcome(
            {claim: (context.lane_of(claim), each) for claim, each in verdicts.items()}, context
        )
        self._settle(outcome)
        context.lanes |= {claim: lane for claim, (lane, _) in outcome.routed.items()}
        return {claim: verdict for claim, (_, verdict) in outcome.routed.items()}

    def replay(self, receipt: Receipt) -> Replay | None:
        if receipt.path != "web":
            return None
        response = self.fetcher.get(receipt.url, fresh=True)
        if response.is_gone:
            return Replay("changed", f"{receipt.url} is gone.")
        if not response.ok:
            return Replay("skipped", f"{receipt.url} answered with status {response.status}.")
        if "json" in response.content_type:
            return still_quoted(receipt, [decode(response.body, receipt.url)], ignoring_spaces=True)
        return still_quoted(receipt, [" ".join(unit.quote for unit in read_page(response).units)])

    def _settle(self, outcome: _Outcome) -> None:
        routed, context = dict(outcome.routed), outcome.context
        text, lang, engine = context.text, context.lang, context.engine
        holdings, reader = context.evidence.holdings, context.evidence.reader
        privacy = PrivacyFilter(text, routed, lang, holdings, reader.english, self.fetcher.settings)
        links = _public_links(text, privacy, outcome)
        web_claims = self._web_claims(outcome, privacy, links)
        web_claims = self._cleared(web_claims, outcome)
        queries = (query for web_claim in web_claims.values() for query in web_claim.queries)
        gathered = gather(
            queries, (link.url for link in links), lang, self._searcher, self.fetcher, engine.budget
        )
        context.usage += sum((each.usage for each in gathered.results.values()), Usage())
        evidence = WebEvidence(list(web_claims.values()), gathered, self._sites, lang, reader.today)
        for url in evidence.unread:
            self.fetcher.forget(url)
        evidence.judge(engine, reader)
        verdicts = {web_claim: evidence.verdict(web_claim) for web_claim in web_claims.values()}

        def read(claim: Claim, pages: Sequence[Source]) -> Verdict:
            return engine.judge([claim], pages, "", lang, reader)[0]

        for claim, web_claim in web_claims.items():
            verdict, own = verdicts[web_claim], routed[claim][1]
            if conflict := conflicting_receipts(
                web_claim.claim, verdict, own, holdings, reader.english, read
            ):
                context.remarks.append(on_conflict(web_claim.claim, conflict))
                verdict = verdict.model_copy(update={"receipts": (*verdict.receipts, *conflict)})
            verdict = _withheld(verdict, web_claim.why_no_query) if web_claim.why_no_query else verdict
            outcome.routed[claim] = _prevailing(routed[claim], verdict)
        context.remarks += remarks(evidence, verdicts, links, gathered.visits)
        context.searches += _queries(gathered, web_claims)

    def _web_claims(
        self, outcome: _Outcome, privacy: PrivacyFilter, links: Sequence[Link]
    ) -> dict[Claim, WebClaim]:
        """The claims that may go to the web, with their queries. Any other gets its verdict here."""
        context = outcome.context
        lang, engine, reader = context.lang, context.engine, context.evidence.reader
        web_claims = {}
        is_literal = self._searcher.name == "wikipedia"
        for claim, (lane, verdict) in outcome.routed.items():
            if not _is_open(verdict):
                continue
            wording = " ".join(_CITATION.sub("", without_addresses(claim.text)).split())
            asked, sentence = claim.model_copy(update={"text": wording}), privacy.sentence_of(claim)
            cited = _cited_in(sentence, links)
            if _ONLY_A_REFERENCE.fullmatch(wording):
                outcome.routed[claim] = LaneName.WEB, _REFERENCE
            elif lang == "en" and verdict.level is Level.UNVERIFIED and engine.is_colour(claim, reader):
                outcome.routed[claim] = lane, _COLOUR if lane is LaneName.WEB else verdict
            elif not (why := privacy.why_private(asked)) and not privacy.is_in_doubt(asked):
                queries = queries_for(wording, lang, reader.today, reader.english, is_literal)
                web_claims[claim] = WebClaim(asked, sentence, tuple(queries), cited)
            elif cited and not why:
                web_claims[claim] = WebClaim(asked, sentence, (), cited, _IN_DOUBT)
            else:
                outcome.routed[claim] = (lane, _not_searched(verdict, wording, why or _IN_DOUBT, context))
        return web_claims

    def _cleared(self, web_claims: Mapping[Claim, WebClaim], outcome: _Outcome) -> dict[Claim, WebClaim]:
        """Without the queries of any claim that the engine does not also call public."""
        context, cleared = outcome.context, dict(web_claims)
        searched = {claim: each for claim, each in web_claims.items() if each.queries}
        asked = [each.claim for each in searched.values()]
        answers = context.engine.are_public(asked, context.text, self.fetcher.settings.public_names)
        for (claim, web_claim), is_public in zip(searched.items(), answers, strict=True):
            lane, verdict = outcome.routed[claim]
            if isinstance(is_public, EngineError):
                del cleared[claim]
                # As after a failed search: no pass may rest on an error.
                unchecked = Verdict(notes=(f"It was not searched for, since it may be private. {is_public}",))
                outcome.routed[claim] = _prevailing((lane, verdict), unchecked)
            elif not is_public and web_claim.cited:
                cleared[claim] = replace(web_claim, queries=(), why_no_query=_NOT_PUBLIC)
            elif not is_public:
                del cleared[claim]
                kept = _not_searched(verdict, web_claim.claim.text, _NOT_PUBLIC, context)
                outcome.routed[claim] = lane, kept
        return cleared


def _cited_in(sentence: Stretch, links: Sequence[Link]) -> tuple[str, ...]:
    """The URLs that a sentence cites. A link to a home page says who is meant, and is no citation."""
    urls = dict.fromkeys(link.url for link in links if sentence.overlaps(link))
    return tuple(url for url in urls if not _HOME_PAGE.fullmatch(url))


def _public_links(text: str, privacy: PrivacyFilter, outcome: _Outcome) -> list[Link]:
    """The links that may be followed. One that a private sentence cites is not, wherever else it stands."""
    links = find_links(text)
    private = {
        link.url for link in links if privacy.why_private_at(link) or privacy.is_private_address(link.url)
    }
    if private:
        outcome.context.warnings.append(
            f"Links that concern private matters were not followed: {', '.join(sorted(private))}"
        )
    return [link for link in links if link.url not in private]


def _is_open(verdict: Verdict) -> bool:
    """Whether the user's evidence leaves room for the web. Only what a brain says can be overruled."""
    paths = {receipt.path for receipt in verdict.receipts if receipt.stance != "context"}
    if any(isinstance(assertion, TableAssertion) for assertion in verdict.assertions):
        return False
    if verdict.level is Level.UNVERIFIED:
        return verdict.reason not in (Reason.AMBIGUOUS, Reason.COLOUR)
    return verdict.level is not None and paths <= {"graph", "pages"}


def _not_searched(verdict: Verdict, wording: str, why: str, context: Context) -> Verdict:
    if not context.evidence.holdings:
        unattested = all_unattested(wording, context.lang, context.evidence.reader.today)
        verdict = verdict.model_copy(update={"unattested": unattested})
    return _withheld(verdict, why)


def _withheld(verdict: Verdict, why: str) -> Verdict:
    if verdict.level is not Level.UNVERIFIED:
        return verdict
    return verdict.model_copy(update={"notes": (*verdict.notes, f"It was not searched for: {why}.")})


def _prevailing(own: Routed, web: Verdict) -> Routed:
    """The verdict that stands. The web wins over what a brain merely mentions, but its silence does not."""
    sides = side_of(own[1]), side_of(web)
    return own if sides in ((2, 3), (4, 3), (5, 3), (5, 0)) else (LaneName.WEB, web)


def _queries(gathered: Gathered, web_claims: Mapping[Claim, WebClaim]) -> Iterator[tuple[Query, list[Claim]]]:
    """All that a provider or the archive was asked, each with the claims that it was asked for."""
    asked = [
        (results, [claim for claim, each in web_claims.items() if query in each.queries])
        for query, results in gathered.results.items()
        if results.is_sent
    ]
    asked += [
        (visit.archive, [claim for claim, each in web_claims.items() if url in each.cited])
        for url, visit in gathered.visits.items()
        if visit.archive
    ]
    for results, claims in asked:
        for text in (results.query, *results.relayed):
            query = Query(provider=results.provider, text=text, cached=results.cached, error=results.error)
            yield query, claims
