"""The verdict on a statement: supported, refuted by a rival edge, or true of what the edges record."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from decimal import Decimal
from itertools import islice

from rapidfuzz import fuzz

from secondsource.agent.engines.local.edges import verdicts
from secondsource.agent.engines.local.edges.direction import direction, roles
from secondsource.agent.engines.local.edges.linking import Mention, agrees, keys
from secondsource.agent.engines.local.edges.relations import is_agent, listed
from secondsource.agent.engines.local.edges.statement import Match, Statement
from secondsource.agent.engines.local.edges.support import Support, SupportFinder, candidates
from secondsource.graphstore.graph.graph import EdgeRow, node
from secondsource.schemas.verdict import Reason, Receipt, Verdict
from secondsource.tools.text.negation import Negation, negators
from secondsource.tools.text.phrases import any_of
from secondsource.tools.values.quantities import Quantity

_MOST_RIVALS = 3
_MISSPELT = 80
_AS_RECORDED = "This holds as recorded: the edges may be incomplete."
_NOT = re.compile(rf" {any_of(negators(Negation.ADVERB))}(?! only)|n['’]t\b")
_ONLY = re.compile(rf" (?:{'|'.join(sorted(listed('exclusives')))})\b")
_ONE_RELATION = "Only a plain statement about one relation can be checked for what the edges leave out."


def judge(statement: Statement, finder: SupportFinder, sentence: Statement | None = None) -> Verdict:
    """The verdict on a statement. It is refuted only if the `sentence` that it was cut from is given."""
    if verdict := _as_recorded(statement, finder):
        return verdict
    support = finder.find(statement, statement.matches)
    if support:
        return verdicts.supported(statement, support.matches)
    # It is wrong if it would be borne out had one edge run the other way, or had another value.
    rivals = _rivals(statement, support, sentence) if sentence else ()
    for supposed, edges, note in islice(rivals, _MOST_RIVALS):
        otherwise = finder.find(statement, [*support.matches, supposed])
        if otherwise and supposed in otherwise.matches:
            return verdicts.contradicted(edges, note)
    near = [match.edge for match in statement.matches]
    if support.names:
        return verdicts.names_unsupported(near, support.names)
    if support.words:
        return verdicts.uncovered(
            near, f"No edge says {verdicts.quoted(word.text for word in support.words)}."
        )
    return verdicts.uncovered(near, "No edge joins the things that it names.")


def _rivals(
    statement: Statement, support: Support, sentence: Statement
) -> Iterator[tuple[Match, Sequence[EdgeRow], str]]:
    """Edges that would bear the statement out, each with those recorded in its place, and a note."""
    upheld = {match.edge for match in sentence.matches if direction(sentence, match)}
    for match in statement.matches:
        edge = match.edge
        if direction(statement, match) is False and edge not in upheld:
            turned = EdgeRow.of(edge.target, edge.type, edge.source)
            yield Match(turned, match.target, match.source), [edge], "The edges have it the other way round"
    # An edge that joins two things of the sentence speaks for it, unless the name in doubt is listed too.
    used = {match.edge for match in (*statement.matches, *sentence.matches)}
    found = [
        (match, edges)
        for loose in support.names
        for match, edges in _other_values(statement, loose)
        if used.isdisjoint(edges) or _is_listed(statement, loose, edges)
        if loose.figure
        or not any(_resembles(loose, end) for edge in edges for end in (edge.source, edge.target))
    ]
    for match, edges in sorted(found, key=lambda rival: not statement.cues(rival[0].edge.type)):
        yield match, edges, "The edges record instead"


def _is_listed(statement: Statement, loose: Mention, edges: Sequence[EdgeRow]) -> bool:
    found = roles(statement, edges[0].type)
    ours = [(role.cue, role.is_source) for role in found if role.mention == loose]
    return any(role.mention != loose and (role.cue, role.is_source) in ours for role in found)


def _resembles(loose: Mention, end: str) -> bool:
    """A name that the edges lack may be a recorded one, misspelt or cut short. That refutes nothing."""
    ours, theirs = keys(loose.text), keys(end)
    is_part = set(ours) <= set(theirs)
    return not loose.nodes and (is_part or fuzz.ratio(" ".join(ours), " ".join(theirs)) >= _MISSPELT)


def _other_values(statement: Statement, loose: Mention) -> Iterator[tuple[Match, list[EdgeRow]]]:
    index = statement.index
    value = loose.nodes[0] if loose.nodes else loose.text
    for name, mention in statement.ends.items():
        if (
            mention is None
            or mention == loose
            or mention.plain
            or (mention.partial and len(mention.nodes) > 1)
        ):
            continue
        for edge_type, edges in _by_type(index.graph.outgoing.get(name, ())).items():
            if loose.figure:
                differs = all(agrees(index.figure(edge), loose.figure) is False for edge in edges)
            else:
                differs = bool(statement.cues(edge_type)) and not index.figure(edges[0])
            if differs and edge_type not in {
                each.type for each in index.graph.between.get((name, value), ())
            }:
                yield Match(EdgeRow.of(name, edge_type, value), mention, loose), edges
        for edge_type, edges in _by_type(index.graph.incoming.get(name, ())).items():
            is_recorded = edge_type in {each.type for each in index.graph.between.get((value, name), ())}
            if statement.cues(edge_type) and not (loose.figure or is_recorded):
                yield Match(EdgeRow.of(value, edge_type, name), loose, mention), edges


def _by_type(edges: Sequence[EdgeRow]) -> dict[str, list[EdgeRow]]:
    found: dict[str, list[EdgeRow]] = {}
    for edge in edges:
        found.setdefault(edge.type, []).append(edge)
    return found


def _as_recorded(statement: Statement, finder: SupportFinder) -> Verdict | None:
    """The verdict on a denial, a count or an "only". None for a statement of any other kind."""
    outside = {word.end for word in statement.words}
    if any(found.end() in outside for found in _NOT.finditer(statement.text)):
        return _denial(statement, finder)
    if any(found.end() in outside for found in _ONLY.finditer(statement.text)):
        return _count(statement.without(_ONLY)) or _only(statement, finder)
    return _count(statement)


def _denial(statement: Statement, finder: SupportFinder) -> Verdict:
    affirmed = statement.without(_NOT)
    names = affirmed.names
    if unknown := [name for name in names if not (name.nodes or name.figure)]:
        return verdicts.names_unsupported([], unknown)
    if (
        len(_NOT.findall(statement.text)) > 1
        or len(names) != 2
        or any(len(name.nodes) != 1 for name in names)
    ):
        return verdicts.uncovered([], _ONE_RELATION, reason=Reason.CANNOT_PLAN)
    if support := finder.find(affirmed, affirmed.matches):
        return verdicts.contradicted((match.edge for match in support.matches), "The edges record it")
    near = [match.edge for match in affirmed.matches]
    # An edge of a type that English does not know may be the denied one in other words.
    doubtful = any(
        affirmed.cues(match.edge.type) or not affirmed.index.relation(match.edge.type).senses
        for match in candidates(affirmed, affirmed.matches)
    )
    absent = next(_denied(affirmed), None)
    if doubtful or absent is None:
        return verdicts.uncovered(
            near, "The edges do not record this relation in a way that could rule it out."
        )
    receipt = Receipt(path="edges", stance="confirms", query=verdicts.shown(absent), result="no such edge")
    found = (receipt, *verdicts.receipts(near, "context"))
    return verdicts.confirmed([], _AS_RECORDED).model_copy(update={"receipts": found})


def _denied(affirmed: Statement) -> Iterator[EdgeRow]:
    """The edges that would say the whole statement, among the types that the edges record."""
    for edge_type in filter(affirmed.cues, affirmed.index.graph.of_type):
        for source, target in (affirmed.names, affirmed.names[::-1]):
            match = Match(EdgeRow.of(source.nodes[0], edge_type, target.nodes[0]), source, target)
            symmetric = affirmed.index.relation(edge_type).symmetric
            is_whole = not (affirmed.unsaid(edge_type) or affirmed.unmatched_words([match]))
            if is_whole and (symmetric or direction(affirmed, match)):
                yield match.edge


def _only(statement: Statement, finder: SupportFinder) -> Verdict:
    plain = statement.without(_ONLY)
    support = finder.find(plain, plain.matches)
    edges = [match.edge for match in support.matches]
    if support.names:
        return verdicts.names_unsupported(edges, support.names)
    if not support or len(edges) > 1:
        return verdicts.uncovered(edges, _ONE_RELATION, reason=Reason.CANNOT_PLAN)
    edge, index = edges[0], statement.index
    ends = {node(edge.source), node(edge.target)}
    cued = [each for each in index.graph.of_type if each == edge.type or plain.cues(each)]
    around = [
        each
        for end in sorted(ends)
        for each in (*index.graph.outgoing.get(end, ()), *index.graph.incoming.get(end, ()))
    ]
    others = [each for each in around if each.type in cued and {node(each.source), node(each.target)} != ends]
    # In "the only supplier of Acme" it is Acme that has no other. With a verb, either side may be meant.
    marker = statement.says(listed("exclusives"))[0]
    noun = next((word.lower for word in statement.words if word.start > marker.start), "")
    acts = index.relation(edge.type).source_acts
    if is_agent(noun, statement.english) and acts is not None:
        owner = node(edge.target if acts else edge.source)
        if rivals := [each for each in others if _end(each, False, statement) == owner]:
            return verdicts.contradicted(rivals, "The edges record others")
    elif others:
        return verdicts.uncovered(
            others, "“Only” holds on at most one side of the edge.", reason=Reason.AMBIGUOUS
        )
    return verdicts.confirmed(edges, _AS_RECORDED)


def _count(statement: Statement) -> Verdict | None:
    figures = [name for name in statement.names if name.figure]
    things = [name for name in statement.names if not name.figure]
    if len(figures) != 1 or len(things) != 1 or len(things[0].nodes) != 1 or statement.matches:
        return None
    figure, name, index = figures[0].figure, things[0].nodes[0], statement.index
    if not isinstance(figure, Quantity) or figure.unit or figure.ordinal:
        return None
    found: dict[str, EdgeRow] = {}
    for edge_type in filter(statement.cues, index.graph.of_type):
        is_actor = _acts(statement, things[0], figures[0], edge_type)
        at_name = (
            [*index.graph.outgoing.get(name, ()), *index.graph.incoming.get(name, ())]
            if is_actor is not None
            else []
        )
        for edge in (each for each in at_name if each.type == edge_type):
            if _end(edge, bool(is_actor), statement) == name and not index.figure(edge):
                found.setdefault(_end(edge, not is_actor, statement), edge)
    if not found:
        return None
    if figure.covers(Decimal(len(found))):
        return verdicts.confirmed(found.values(), _AS_RECORDED)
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
    relation = statement.index.relation(edge_type)
    for role in roles(statement.with_name(figure, as_a_name), edge_type):
        return (role.is_source == (relation.source_acts is not False)) == (role.mention == name)
    return None


def _end(edge: EdgeRow, actor: bool, statement: Statement) -> str:
    source_acts = statement.index.relation(edge.type).source_acts is not False
    return node(edge.source if actor == source_acts else edge.target)
