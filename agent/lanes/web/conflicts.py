"""Where a brain says otherwise than the web about a public fact that it merely mentions."""

from collections.abc import Callable, Sequence

from secondsource.agent.holdings import Holdings
from secondsource.agent.lanes.web.wording import names_in
from secondsource.agent.protocols import Remark
from secondsource.agent.verdicts import side_of
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Receipt, Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.english.pipeline import English

_OPPOSITE = {2: 5, 5: 2}


def brains_dissent(
    claim: Claim,
    web: Verdict,
    own: Verdict,
    holdings: Holdings,
    english: English,
    judge: Callable[[Claim, Sequence[Source]], Verdict],
) -> list[Receipt]:
    """The data lane reads only pages that a claim names, so those that mention its subject are read here."""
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


def on_dissent(claim: Claim, dissent: Sequence[Receipt]) -> Remark:
    pages = ", ".join(dict.fromkeys(receipt.source for receipt in dissent))
    problem = (
        f"The brain ({pages}) and the web disagree on “{claim.text.removesuffix('.')}”. The web decided."
    )
    return Remark("P2", claim, problem, "Correct the brain.")
