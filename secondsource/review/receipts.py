"""A claim's receipts as the page lays them out: side by side, with each quote in its context."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from secondsource.review.picture import NamedEdge
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.verdict import CheckedClaim, Receipt, Stance
from secondsource.views.wording import place

_SIDES: dict[Stance, str] = {"confirms": "For", "contradicts": "Against", "context": "Nearest evidence"}
_PATHS = {"fold": "second computation", "sql": "SQL", "pages": "page read"}
_EDGE = re.compile(r"(.+?) —(.+?)→ (.+)", re.S)
_WEB_ADDRESS = re.compile(r"https?://[^\s\x00-\x1f\x7f]+", re.I)


@dataclass(frozen=True)
class ShownReceipt:
    receipt: Receipt
    paths: str
    place: str
    link: str
    before: str
    after: str


class Side(NamedTuple):
    stance: Stance
    title: str
    receipts: list[ShownReceipt]


def sides(claim: CheckedClaim, surroundings: Surroundings) -> list[Side]:
    """Paths that put one query and got one result are shown once."""
    paths: dict[Receipt, list[str]] = {}
    first: dict[Receipt, Receipt] = {}
    for receipt in claim.receipts:
        shown = first.setdefault(receipt.model_copy(update={"path": ""}), receipt)
        paths.setdefault(shown, []).append(_PATHS.get(receipt.path, receipt.path))
    receipts = [
        ShownReceipt(
            receipt,
            " and ".join(dict.fromkeys(names)),
            place(receipt),
            receipt.url if _WEB_ADDRESS.fullmatch(receipt.url) else "",
            *surroundings.around(receipt),
        )
        for receipt, names in paths.items()
    ]
    found = [
        Side(stance, title, [each for each in receipts if each.receipt.stance == stance])
        for stance, title in _SIDES.items()
    ]
    return [side for side in found if side.receipts]


def edges_in_receipts(claim: CheckedClaim) -> list[NamedEdge]:
    edges = (_EDGE.fullmatch(receipt.result) for receipt in claim.receipts if receipt.path == "edges")
    return [NamedEdge(edge[1], edge[2].replace("_", " "), edge[3]) for edge in edges if edge]
