"""What the web lane reports besides levels: bad references, planted text, cautions and conflicts."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import groupby

from secondsource.agent.holdings import Holdings
from secondsource.agent.lanes.web.evidence import WebClaim, WebEvidence
from secondsource.agent.lanes.web.searching import Visit
from secondsource.agent.lanes.web.votes import rests_on_one_study
from secondsource.agent.lanes.web.wording import names_in
from secondsource.agent.protocols import Remark
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim, RedFlag, Stretch
from secondsource.schemas.report import Severity
from secondsource.schemas.verdict import Receipt, Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.english.pipeline import English
from secondsource.tools.web.links import Link

_OPPOSITE = {2: 5, 5: 2}


def remarks(
    evidence: WebEvidence,
    verdicts: Mapping[WebClaim, Verdict],
    links: Sequence[Link],
    visits: Mapping[str, Visit],
) -> Iterator[Remark]:
    for url in dict.fromkeys(link.url for link in links):
        places: list[Stretch] = [web_claim.claim for web_claim in verdicts if url in web_claim.cited]
        places += (link for link in links if link.url == url)
        yield from _on_reference(visits[url], places[0])
    for _, sentence in groupby(verdicts, lambda web_claim: web_claim.sentence):
        yield from _on_citations(evidence, verdicts, visits, list(sentence))
    for web_claim, verdict in verdicts.items():
        if side_of(verdict) == 2:
            yield from _cautions(evidence, web_claim)
    yield from _on_planted_text(evidence)


def _on_reference(visit: Visit, place: Stretch) -> Iterator[Remark]:
    if visit.is_dead:
        problem = f"Dead reference: {visit.url} is gone, and the archive holds no copy. {visit.problem}"
        yield Remark("P0", place, problem, "Cite a page that exists, or remove the link.")
    elif visit.is_gone and visit.response:
        problem = f"{visit.url} is gone, but the archive holds a copy."
        yield Remark("P2", place, problem, f"Cite {visit.response.url} instead.")
    elif not visit.response:
        # Many sites turn programs away, so this alone does not show a link to be bad.
        severity: Severity = "P1" if visit.is_gone else "P2"
        problem = f"{visit.url} could not be reached. {visit.problem}"
        yield Remark(severity, place, problem, "Open it yourself, or check again later.")


def _on_planted_text(evidence: WebEvidence) -> Iterator[Remark]:
    for fetched in evidence.planted:
        problem = f"{fetched.page.url} addresses the checker (“{fetched.instruction}”), so it had no vote."
        yield Remark("P2", None, problem, "Do not rely on that page.")


def _on_citations(
    evidence: WebEvidence,
    verdicts: Mapping[WebClaim, Verdict],
    visits: Mapping[str, Visit],
    sentence: Sequence[WebClaim],
) -> Iterator[Remark]:
    """Each page that a sentence cites must bear out one of its claims, even if they are true."""
    for url in sentence[0].cited:
        passed = [web_claim for web_claim in sentence if side_of(verdicts[web_claim]) == 2]
        is_read = visits[url].response and url not in evidence.unread
        if passed and is_read and not any(evidence.is_supported_by(web_claim, url) for web_claim in sentence):
            problem = f"The cited page {url} does not bear out “{passed[0].claim.text.removesuffix('.')}”."
            better = next(each.url for each in verdicts[passed[0]].receipts if each.stance == "confirms")
            yield Remark("P1", passed[0].claim, problem, f"Cite {better} instead.")


def _cautions(evidence: WebEvidence, web_claim: WebClaim) -> Iterator[Remark]:
    """The warnings on a claim that has passed."""
    claim = web_claim.claim
    wording = f"“{claim.text.removesuffix('.')}”"
    if rests_on_one_study(claim.text, list(evidence.votes(web_claim))):
        problem = f"{wording} states a cause on the strength of one study."
        yield Remark("P2", claim, problem, "Say that one study found it, or find a second.")
    if RedFlag.BARE_SUPERLATIVE in claim.red_flags:
        problem = f"{wording} is a superlative, which holds only for a measure, a set and a date."
        yield Remark("P2", claim, problem, "State those that are missing.")


def conflicting_receipts(
    claim: Claim,
    web: Verdict,
    own: Verdict,
    holdings: Holdings,
    english: English,
    judge: Callable[[Claim, Sequence[Source]], Verdict],
) -> list[Receipt]:
    """The receipts in which a brain says the opposite of the web, about a public fact that it mentions.

    The data lane reads only pages that a claim names, so those that mention its subject are read here.
    """
    if side_of(web) not in _OPPOSITE:
        return []
    if side_of(own) == 3:
        names = [claim.text[start:end] for start, end in names_in(claim.text, english)]
        pages = holdings.pages_mentioning(names[0]) if names else []
        own = judge(claim, pages) if pages else own
    if side_of(own) != _OPPOSITE[side_of(web)]:
        return []
    decisive = (receipt for receipt in own.receipts if receipt.stance != "context")
    return [receipt.model_copy(update={"stance": "context"}) for receipt in decisive]


def on_conflict(claim: Claim, conflict: Sequence[Receipt]) -> Remark:
    pages = ", ".join(dict.fromkeys(receipt.source for receipt in conflict))
    problem = (
        f"The brain ({pages}) and the web disagree on “{claim.text.removesuffix('.')}”. The web decided."
    )
    return Remark("P2", claim, problem, "Correct the brain.")
