"""What the web lane has to report besides levels: bad references, planted text and cautions."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby

from secondsource.agent.lanes.web.docket import Docket, Inquiry
from secondsource.agent.lanes.web.gathering import Visit
from secondsource.agent.lanes.web.votes import rests_on_one_study
from secondsource.agent.protocols import Remark
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import RedFlag, Stretch
from secondsource.schemas.report import Severity
from secondsource.schemas.verdict import Verdict
from secondsource.tools.web.links import Link


def remarks(
    docket: Docket, verdicts: Mapping[Inquiry, Verdict], links: Sequence[Link], visits: Mapping[str, Visit]
) -> Iterator[Remark]:
    for url in dict.fromkeys(link.url for link in links):
        places: list[Stretch] = [inquiry.claim for inquiry in verdicts if url in inquiry.cited]
        places += (link for link in links if link.url == url)
        yield from _on_reference(visits[url], places[0])
    for _, sentence in groupby(verdicts, lambda inquiry: inquiry.sentence):
        yield from _on_citations(docket, verdicts, visits, list(sentence))
    for inquiry, verdict in verdicts.items():
        if side_of(verdict) == 2:
            yield from _cautions(docket, inquiry)
    yield from _on_planted_text(docket)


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


def _on_planted_text(docket: Docket) -> Iterator[Remark]:
    for witness in docket.planted:
        problem = f"{witness.page.url} addresses the checker (“{witness.instruction}”), so it had no vote."
        yield Remark("P2", None, problem, "Do not rely on that page.")


def _on_citations(
    docket: Docket,
    verdicts: Mapping[Inquiry, Verdict],
    visits: Mapping[str, Visit],
    sentence: Sequence[Inquiry],
) -> Iterator[Remark]:
    """Each page that a sentence cites must bear out one of its claims, even if they are true."""
    for url in sentence[0].cited:
        passed = [inquiry for inquiry in sentence if side_of(verdicts[inquiry]) == 2]
        is_read = visits[url].response and url not in docket.unread
        if passed and is_read and not any(docket.is_borne_out(inquiry, url) for inquiry in sentence):
            problem = f"The cited page {url} does not bear out “{passed[0].claim.text.removesuffix('.')}”."
            better = next(each.url for each in verdicts[passed[0]].receipts if each.stance == "confirms")
            yield Remark("P1", passed[0].claim, problem, f"Cite {better} instead.")


def _cautions(docket: Docket, inquiry: Inquiry) -> Iterator[Remark]:
    """For a claim that has passed."""
    claim = inquiry.claim
    wording = f"“{claim.text.removesuffix('.')}”"
    if rests_on_one_study(claim.text, list(docket.votes(inquiry))):
        problem = f"{wording} states a cause on the strength of one study."
        yield Remark("P2", claim, problem, "Say that one study found it, or find a second.")
    if RedFlag.BARE_SUPERLATIVE in claim.red_flags:
        problem = f"{wording} is a superlative, which holds only for a measure, a set and a date."
        yield Remark("P2", claim, problem, "State those that are missing.")
