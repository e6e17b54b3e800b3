"""The local judge."""

from collections.abc import Iterator, Sequence
from itertools import islice

from rapidfuzz import fuzz

from secondsource.agent.engines.local.edges import verdicts
from secondsource.agent.engines.local.edges.direction import direction, roles
from secondsource.agent.engines.local.edges.linking import Mention
from secondsource.agent.engines.local.edges.recorded import as_recorded
from secondsource.agent.engines.local.edges.statement import Statement, Tie
from secondsource.agent.engines.local.edges.store import agrees
from secondsource.agent.engines.local.edges.support import Support, Supporter
from secondsource.agent.engines.local.edges.tokens import keys
from secondsource.schemas.edge import Edge
from secondsource.schemas.verdict import Verdict

_MOST_RIVALS = 3
_MISSPELT = 80


def judge(statement: Statement, supporter: Supporter, sentence: Statement | None = None) -> Verdict:
    """Only a claim is refuted, and only in the light of the `sentence` that it was cut from."""
    if verdict := as_recorded(statement, supporter):
        return verdict
    support = supporter.weigh(statement, statement.ties)
    if support:
        return verdicts.borne(statement, support.ties)
    # It is wrong if it would be borne out had one edge run the other way, or had another value.
    rivals = _rivals(statement, support, sentence) if sentence else ()
    for supposed, edges, note in islice(rivals, _MOST_RIVALS):
        otherwise = supporter.weigh(statement, [*support.ties, supposed])
        if otherwise and supposed in otherwise.ties:
            return verdicts.contradicted(edges, note)
    near = [tie.edge for tie in statement.ties]
    if support.names:
        return verdicts.unborne(near, support.names)
    if support.words:
        return verdicts.uncovered(
            near, f"No edge says {verdicts.quoted(word.text for word in support.words)}."
        )
    return verdicts.uncovered(near, "No edge joins the things that it names.")


def _rivals(
    statement: Statement, support: Support, sentence: Statement
) -> Iterator[tuple[Tie, Sequence[Edge], str]]:
    upheld = {tie.edge for tie in sentence.ties if direction(sentence, tie)}
    for tie in statement.ties:
        edge = tie.edge
        if direction(statement, tie) is False and edge not in upheld:
            turned = Edge(source=edge.target, type=edge.type, target=edge.source)
            yield Tie(turned, tie.target, tie.source), [edge], "The edges have it the other way round"
    # An edge that joins two things of the sentence speaks for it, unless the name in doubt is listed too.
    used = {tie.edge for tie in (*statement.ties, *sentence.ties)}
    found = [
        (tie, edges)
        for loose in support.names
        for tie, edges in _other_values(statement, loose)
        if used.isdisjoint(edges) or _is_listed(statement, loose, edges)
        if loose.figure
        or not any(_resembles(loose, end) for edge in edges for end in (edge.source, edge.target))
    ]
    for tie, edges in sorted(found, key=lambda rival: not statement.cues(rival[0].edge.type)):
        yield tie, edges, "The edges record instead"


def _is_listed(statement: Statement, loose: Mention, edges: Sequence[Edge]) -> bool:
    found = roles(statement, edges[0].type)
    ours = [(role.cue, role.is_source) for role in found if role.mention == loose]
    return any(role.mention != loose and (role.cue, role.is_source) in ours for role in found)


def _resembles(loose: Mention, end: str) -> bool:
    """A name that the store lacks may be a recorded one, misspelt or cut short. That refutes nothing."""
    ours, theirs = keys(loose.text), keys(end)
    is_part = set(ours) <= set(theirs)
    return not loose.nodes and (is_part or fuzz.ratio(" ".join(ours), " ".join(theirs)) >= _MISSPELT)


def _other_values(statement: Statement, loose: Mention) -> Iterator[tuple[Tie, list[Edge]]]:
    store = statement.store
    value = loose.nodes[0] if loose.nodes else loose.text
    for name, mention in statement.ends.items():
        if (
            mention is None
            or mention == loose
            or mention.plain
            or (mention.partial and len(mention.nodes) > 1)
        ):
            continue
        for edge_type, edges in _by_type(store.outgoing.get(name, ())).items():
            if loose.figure:
                differs = all(agrees(store.figure(edge), loose.figure) is False for edge in edges)
            else:
                differs = bool(statement.cues(edge_type)) and not store.figure(edges[0])
            if differs and edge_type not in {each.type for each in store.between.get((name, value), ())}:
                yield Tie(Edge(source=name, type=edge_type, target=value), mention, loose), edges
        for edge_type, edges in _by_type(store.incoming.get(name, ())).items():
            is_recorded = edge_type in {each.type for each in store.between.get((value, name), ())}
            if statement.cues(edge_type) and not (loose.figure or is_recorded):
                yield Tie(Edge(source=value, type=edge_type, target=name), loose, mention), edges


def _by_type(edges: Sequence[Edge]) -> dict[str, list[Edge]]:
    found: dict[str, list[Edge]] = {}
    for edge in edges:
        found.setdefault(edge.type, []).append(edge)
    return found
