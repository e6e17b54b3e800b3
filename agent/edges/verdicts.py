"""Verdicts, with edges as their receipts."""

from collections.abc import Iterable, Sequence

from secondsource.agent.edges.linking import Mention
from secondsource.schemas.edge import Edge
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict

_MOST_RECEIPTS = 20


def confirmed(edges: Iterable[Edge], *assumptions: str) -> Verdict:
    return Verdict(level=Level.LIKELY_ACCURATE, receipts=receipts(edges, "confirms"), assumptions=assumptions)


def contradicted(edges: Iterable[Edge], note: str) -> Verdict:
    found = receipts(edges, "contradicts")
    shown = "; ".join(receipt.result for receipt in found[:3])
    return Verdict(level=Level.LIKELY_INACCURATE, receipts=found, notes=(f"{note}: {shown}.",))


def uncovered(
    edges: Iterable[Edge], note: str, loose: Sequence[Mention] = (), reason: Reason = Reason.NOT_COVERED
) -> Verdict:
    return Verdict(
        level=Level.UNVERIFIED,
        reason=reason,
        receipts=receipts(edges, "context"),
        notes=(note,),
        unattested=tuple(dict.fromkeys(mention.text for mention in loose if not mention.nodes)),
    )


def receipts(edges: Iterable[Edge], stance: Stance) -> tuple[Receipt, ...]:
    return tuple(
        Receipt(path="edges", stance=stance, query=f"{edge.source} —{edge.type}→ ?", result=str(edge))
        for edge in list(dict.fromkeys(edges))[:_MOST_RECEIPTS]
    )


def quoted(parts: Iterable[str]) -> str:
    return ", ".join(f"“{part}”" for part in dict.fromkeys(parts))
