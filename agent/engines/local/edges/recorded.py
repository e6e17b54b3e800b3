"""What holds only as recorded: a denial, a count, and "only"."""

import re
from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from secondsource.agent.engines.local.edges import verdicts
from secondsource.agent.engines.local.edges.direction import direction, roles
from secondsource.agent.engines.local.edges.linking import Mention
from secondsource.agent.engines.local.edges.relations import is_agent
from secondsource.agent.engines.local.edges.statement import Statement, Tie
from secondsource.agent.engines.local.edges.store import node
from secondsource.agent.engines.local.edges.support import Supporter, candidates
from secondsource.agent.engines.local.edges.tokens import listed
from secondsource.schemas.edge import Edge
from secondsource.schemas.verdict import Reason, Receipt, Verdict
from secondsource.tools.values.quantities import Quantity

AS_RECORDED = "This holds as recorded: the edges may be incomplete."
_NOT = re.compile(r" (?:not|never)\b(?! only)|n['’]t\b")
_ONLY = re.compile(rf" (?:{'|'.join(sorted(listed('exclusives')))})\b")
_ONE_RELATION = "Only a plain statement about one relation can be checked for what the edges leave out."


def as_recorded(statement: Statement, supporter: Supporter) -> Verdict | None:
    """None for a statement of any other kind."""
    outside = {word.end for word in statement.words}
    if any(found.end() in outside for found in _NOT.finditer(statement.text)):
        return _denial(statement, supporter)
    if any(found.end() in outside for found in _ONLY.finditer(statement.text)):
        return _count(statement.without(_ONLY)) or _only(statement, supporter)
    return _count(statement)


def _denial(statement: Statement, supporter: Supporter) -> Verdict:
    affirmed = statement.without(_NOT)
    names = affirmed.names
    if unknown := [name for name in names if not (name.nodes or name.figure)]:
        return verdicts.unborne([], unknown)
    if (
        len(_NOT.findall(statement.text)) > 1
        or len(names) != 2
        or any(len(name.nodes) != 1 for name in names)
    ):
        return verdicts.uncovered([], _ONE_RELATION, reason=Reason.CANNOT_PLAN)
    if support := supporter.weigh(affirmed, affirmed.ties):
        return verdicts.contradicted((tie.edge for tie in support.ties), "The edges record it")
    near = [tie.edge for tie in affirmed.ties]
    # An edge of a type that English does not know may be the denied one in other words.
    doubtful = any(
        affirmed.cues(tie.edge.type) or not affirmed.store.relation(tie.edge.type).senses
        for tie in candidates(affirmed, affirmed.ties)
    )
    absent = next(_denied(affirmed), None)
    if doubtful or absent is None:
        return verdicts.uncovered(
            near, "The edges do not record this relation in a way that could rule it out."
        )
    receipt = Receipt(path="edges", stance="confirms", query=str(absent), result="no such edge")
    found = (receipt, *verdicts.receipts(near, "context"))
    return verdicts.confirmed([], AS_RECORDED).model_copy(update={"receipts": found})


def _denied(affirmed: Statement) -> Iterator[Edge]:
    """The edges that would say the whole statement, among the types that the store records."""
    for edge_type in filter(affirmed.cues, affirmed.store.of_type):
        for source, target in (affirmed.names, affirmed.names[::-1]):
            tie = Tie(Edge(source=source.nodes[0], type=edge_type, target=target.nodes[0]), source, target)
            symmetric = affirmed.store.relation(edge_type).symmetric
            is_whole = not (affirmed.unsaid(edge_type) or affirmed.loose_words([tie]))
            if is_whole and (symmetric or direction(affirmed, tie)):
                yield tie.edge


def _only(statement: Statement, supporter: Supporter) -> Verdict:
    plain = statement.without(_ONLY)
    support = supporter.weigh(plain, plain.ties)
    edges = [tie.edge for tie in support.ties]
    if support.names:
        return verdicts.unborne(edges, support.names)
    if not support or len(edges) > 1:
        return verdicts.uncovered(edges, _ONE_RELATION, reason=Reason.CANNOT_PLAN)
    edge, store = edges[0], statement.store
    ends = {node(edge.source), node(edge.target)}
    cued = [each for each in store.of_type if each == edge.type or plain.cues(each)]
    around = [
        each for end in sorted(ends) for each in (*store.outgoing.get(end, ()), *store.incoming.get(end, ()))
    ]
    others = [each for each in around if each.type in cued and {node(each.source), node(each.target)} != ends]
    # In "the only supplier of Acme" it is Acme that has no other. With a verb, either side may be meant.
    marker = statement.says(listed("exclusives"))[0]
    noun = next((word.lower for word in statement.words if word.start > marker.start), "")
    acts = store.relation(edge.type).source_acts
    if is_agent(noun, statement.english) and acts is not None:
        owner = node(edge.target if acts else edge.source)
        if rivals := [each for each in others if _end(each, False, statement) == owner]:
            return verdicts.contradicted(rivals, "The edges record others")
    elif others:
        return verdicts.uncovered(
            others, "“Only” holds on at most one side of the edge.", reason=Reason.AMBIGUOUS
        )
    return verdicts.confirmed(edges, AS_RECORDED)


def _count(statement: Statement) -> Verdict | None:
    figures = [name for name in statement.names if name.figure]
    things = [name for name in statement.names if not name.figure]
    if len(figures) != 1 or len(things) != 1 or len(things[0].nodes) != 1 or statement.ties:
        return None
    figure, name, store = figures[0].figure, things[0].nodes[0], statement.store
    if not isinstance(figure, Quantity) or figure.unit or figure.ordinal:
        return None
    found: dict[str, Edge] = {}
    for edge_type in filter(statement.cues, store.of_type):
        is_actor = _acts(statement, things[0], figures[0], edge_type)
        at_name = (
            [*store.outgoing.get(name, ()), *store.incoming.get(name, ())] if is_actor is not None else []
        )
        for edge in (each for each in at_name if each.type == edge_type):
            if _end(edge, bool(is_actor), statement) == name and not store.figure(edge):
                found.setdefault(_end(edge, not is_actor, statement), edge)
    if not found:
        return None
    if figure.covers(Decimal(len(found))):
        return verdicts.confirmed(found.values(), AS_RECORDED)
    return verdicts.contradicted(found.values(), f"The edges record {len(found)}")


def _acts(statement: Statement, name: Mention, figure: Mention, edge_type: str) -> bool | None:
    """Whether the named thing acts on those that are counted. None if the statement is no plain count."""
    english, cues = statement.english, statement.cues(edge_type)
    cued = {word for cue in cues for word in cue.words}
    counted = next(
        (word for word in statement.words if word.start >= figure.end and word.lower != "co"), None
    )
    is_plain = all(word in cued or statement.is_empty(word.lower) for word in statement.words)
    if not (counted and is_plain) or statement.unsaid(edge_type):
        return None
    if counted in cued:
        return is_agent(counted.lower, english) == cues[0].turned
    if english.singular(counted.lower) not in listed("counted"):
        return None
    as_a_name = replace(figure, end=counted.end, figure=None)
    relation = statement.store.relation(edge_type)
    for role in roles(statement.with_name(figure, as_a_name), edge_type):
        return (role.is_source == (relation.source_acts is not False)) == (role.mention == name)
    return None


def _end(edge: Edge, actor: bool, statement: Statement) -> str:
    source_acts = statement.store.relation(edge.type).source_acts is not False
    return node(edge.source if actor == source_acts else edge.target)
