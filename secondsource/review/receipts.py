"""A claim's receipts as the page lays them out: side by side, with each quote in its context."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

from secondsource.review.picture import NamedEdge
from secondsource.review.sanitising import WEB_ADDRESS
from secondsource.review.surroundings import Surroundings
from secondsource.schemas.table_assertion import TableAssertion
from secondsource.schemas.verdict import CheckedClaim, Level, Receipt, Stance
from secondsource.views.wording import place

_SIDES: dict[Stance, str] = {"confirms": "For", "contradicts": "Against", "context": "Nearest evidence"}
_PATHS = {
    "sql": "SQL query",
    "fold": "second computation",
    "graph": "the graph",
    "pages": "the pages’ own words",
    "edges": "the list of edges",
}
_EDGE = re.compile(r"(.+?) —(.+?)→ (.+)", re.S)
IS_SQL = re.compile(r"[\s(]*(?:SELECT|WITH|FROM)\s", re.I)
_BY_CODE = (
    "The figure was computed twice. The database answered the query. Then the checker’s own code fetched "
    "the data, and matched, filtered and totalled it without that query."
)
_BY_TWO_QUERIES = "The figure was computed twice, by two separate queries."


@dataclass(frozen=True)
class ShownReceipt:
    receipt: Receipt
    paths: str
    place: str
    link: str
    query: str
    """Laid out over several lines, if it is SQL."""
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
            receipt.url if WEB_ADDRESS.fullmatch(receipt.url) else "",
            _formatted(receipt.query),
            *surroundings.around(receipt),
        )
        for receipt, names in paths.items()
    ]
    found = [
        Side(stance, title, [each for each in receipts if each.receipt.stance == stance])
        for stance, title in _SIDES.items()
    ]
    return [side for side in found if side.receipts]


def has_rows(claim: CheckedClaim) -> bool:
    """Whether its figure was computed from tables."""
    return any(receipt.path in ("sql", "fold") for receipt in claim.receipts)


def second_path(claim: CheckedClaim) -> str:
    """What was done to confirm the first result, in plain words. Empty where there is nothing to say."""
    paths = {receipt.path for receipt in claim.receipts}
    if not has_rows(claim):
        if {"graph", "pages"} <= paths:
            return "It was looked up twice: in the graph of links between pages, and in the pages’ own words."
        is_on_a_graph = any(IS_SQL.match(each.query) for each in claim.receipts if each.path != "lane")
        return "The query ran on the graph, whose rows cannot be listed here." * is_on_a_graph
    # A typed share or change has a query for each of its two figures, and those make one path.
    has_two_queries = any(each.queries[1:] for each in claim.assertions if isinstance(each, TableAssertion))
    if "fold" not in paths and not has_two_queries:
        return "The figure was computed only once, with no second path to confirm it."
    how = _BY_CODE if "fold" in paths else _BY_TWO_QUERIES
    if claim.level in (Level.VERIFIED, Level.FALSE):
        return f"{how} The two agree."
    return f"{how} The two differ." if claim.level is Level.DISPUTED else how


@lru_cache(maxsize=1024)
def _formatted(query: str) -> str:
    if not IS_SQL.match(query):
        return query
    from secondsource.graphstore.query.lineage import select_tree

    def laid_out(sql: str) -> str:
        tree = select_tree(sql)
        return tree.sql("duckdb", pretty=True, max_text_width=60) if tree else sql

    return ";\n\n".join(map(laid_out, query.split(";\n")))


def edges_in_receipts(claim: CheckedClaim) -> list[NamedEdge]:
    edges = (_EDGE.fullmatch(receipt.result) for receipt in claim.receipts if receipt.path == "edges")
    return [NamedEdge(edge[1], edge[2].replace("_", " "), edge[3]) for edge in edges if edge]
