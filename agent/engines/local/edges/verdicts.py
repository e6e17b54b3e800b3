"""Verdicts, with edges as their receipts."""

from collections.abc import Iterable, Sequence

from secondsource.agent.engines.local.edges.linking import Mention
from secondsource.agent.engines.local.edges.statement import Match, Statement
from secondsource.graphstore.graph.graph import EdgeRow, node
from secondsource.schemas.edge import Edge
from secondsource.schemas.verdict import Level, Reason, Receipt, Stance, Verdict

_MOST_RECEIPTS = 20


def supported(statement: Statement, matches: Sequence[Match]) -> Verdict:
    """Confirmed, unless one name stood for two things or the edges hold a second figure."""
    edges = [match.edge for match in matches]
    for mention in statement.names:
        meant = {node(end) for edge in edges for end in (edge.source, edge.target)}.intersection(
            mention.nodes
        )
        sources = {node(match.edge.source) for match in matches if match.source == mention}
        if len(meant if mention.partial else sources) > 1 and len({match.edge.type for match in matches}) > 1:
            note = f"“{mention.text}” would have to be both {' and '.join(sorted(meant))}."
            return uncovered(edges, note, reason=Reason.AMBIGUOUS)
    if others := [other for edge in edges for other in statement.index.conflicts(edge) if other not in edges]:
        return Verdict(
            level=Level.DISPUTED,
            receipts=(*receipts(edges, "confirms"), *receipts(others, "contradicts")),
            notes=(f"The edges also record {shown(others[0])}.",),
        )
    return confirmed(edges)


def names_unsupported(edges: Iterable[EdgeRow], names: Sequence[Mention]) -> Verdict:
    verdict = uncovered(edges, f"No edge says this of {quoted(name.text for name in names)}.")
    return verdict.model_copy(
        update={"unattested": tuple(dict.fromkeys(n.text for n in names if not n.nodes))}
    )


def confirmed(edges: Iterable[EdgeRow], *assumptions: str) -> Verdict:
    return Verdict(level=Level.LIKELY_ACCURATE, receipts=receipts(edges, "confirms"), assumptions=assumptions)


def contradicted(edges: Iterable[EdgeRow], note: str) -> Verdict:
    found = receipts(edges, "contradicts")
    results = "; ".join(receipt.result for receipt in found[:3])
    return Verdict(level=Level.LIKELY_INACCURATE, receipts=found, notes=(f"{note}: {results}.",))


def uncovered(edges: Iterable[EdgeRow], note: str, reason: Reason = Reason.NOT_COVERED) -> Verdict:
    return Verdict(level=Level.UNVERIFIED, reason=reason, receipts=receipts(edges, "context"), notes=(note,))


def receipts(edges: Iterable[EdgeRow], stance: Stance) -> tuple[Receipt, ...]:
    return tuple(
        Receipt(path="edges", stance=stance, query=f"{edge.source} —{edge.type}→ ?", result=shown(edge))
        for edge in list(dict.fromkeys(edges))[:_MOST_RECEIPTS]
    )


def shown(edge: EdgeRow) -> str:
    return str(Edge(source=edge.source, type=edge.type, target=edge.target))


def quoted(parts: Iterable[str]) -> str:
    return ", ".join(f"“{part}”" for part in dict.fromkeys(parts))
