"""Reads from the grammar which way round a statement has a relation. Entailment models are poor at this."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from secondsource.agent.engines.local.edges.linking import Mention
from secondsource.agent.engines.local.edges.relations import Relation, is_agent, listed
from secondsource.agent.engines.local.edges.statement import Cue, Match, Statement
from secondsource.graphstore.graph.graph import node
from secondsource.tools.english.pipeline import grammar

_BY = re.compile(r",? by,? (?:the |both )?", re.I)
_OBJECT = re.compile(r" (?:(of|to|in|at|for|with|on|into) )?(?:the |both )?", re.I)
_OF = re.compile(r"(?: company)? (?:of|to|in) (?:the |both )?", re.I)
_IS = re.compile(r"(?: company)?(?:,? (?:is|was|are|were),?|:) (?:the )?", re.I)
_POSSESSIVE = re.compile(r"\.?['’]s? (?:[\w-]+ ){0,2}(?:co-)?")
_PASSIVE = re.compile(r"\b(?:is|was|are|were|been|being) (?:\w+ly |also |later )?(?:co-)?$")
_DO = re.compile(r"\b(?:did|does|do) $")
_SUBJECT = re.compile(r"\.? (?:(?:has|have|had|did|does|also|later) )?(?:co-)?")
_GOVERNED = re.compile(r"\b(?:of|at|in|from|for|with|by) (?:the )?$", re.I)
_PREDICATE = re.compile(r"\b(?:is|was|are|were) (?:the|an?) $")
_LISTED = re.compile(r"\.?(,|,? and) (?:the )?")
_AND = re.compile(r"\.? and (?:(?:for|in|at|to|with|by) )?(?:the )?")
_LIST_ENDS = re.compile(r"\s*(?:[.,;)]|$|(?:and|in|on|for)\b)")


@dataclass(frozen=True)
class Role:
    """A name that stands next to a word for some type, and the end of the edge that this makes it."""

    cue: Cue
    mention: Mention
    is_source: bool

    def fits(self, match: Match) -> bool:
        end = match.edge.source if self.is_source else match.edge.target
        return (
            self.mention == (match.source if self.is_source else match.target)
            or node(end) in self.mention.nodes
        )


def roles(statement: Statement, edge_type: str) -> list[Role]:
    relation = statement.index.relation(edge_type)
    if relation.symmetric:
        return []
    return [
        Role(cue, mention, (is_actor == (relation.source_acts is not False)) != cue.turned)
        for cue in statement.cues(edge_type)
        if relation.head in cue.parts
        for mention, is_actor in _actors(statement, cue, relation)
    ]


def direction(statement: Statement, match: Match) -> bool | None:
    """Whether the grammar has the edge run as it is stored. None where it does not tell."""
    ends = {node(match.edge.source), node(match.edge.target)}
    fits = [
        role.fits(match)
        for role in roles(statement, match.edge.type)
        if role.mention in (match.source, match.target) or ends.intersection(role.mention.nodes)
    ]
    return any(fits) if fits else None


def names_without_edge(statement: Statement, matches: Sequence[Match]) -> list[Mention]:
    """The names that the grammar puts in a relation, and that no edge has there."""
    filled: dict[tuple[int, Mention], bool] = {}
    for edge_type in dict.fromkeys(match.edge.type for match in matches):
        found = roles(statement, edge_type)
        for role in found:
            opposite = [each for each in found if each.cue == role.cue and each.is_source != role.is_source]
            fits = any(
                role.fits(match) and (not opposite or any(each.fits(match) for each in opposite))
                for match in matches
                if match.edge.type == edge_type
            )
            key = (role.cue.words[0].start, role.mention)
            filled[key] = filled.get(key, False) or fits
    return [mention for (_, mention), is_filled in filled.items() if not is_filled]


def unmatched_conjuncts(statement: Statement, matches: Sequence[Match]) -> list[Mention]:
    """The names that lack an edge like their neighbour's in a list, as Bolt in "Ann runs Acme and Bolt"."""

    def links(name: Mention) -> set[tuple[str, Mention | None]]:
        return {
            (match.edge.type, match.source if match.target == name else match.target)
            for match in matches
            if name in (match.source, match.target)
        }

    found = []
    for one, other in pairwise(statement.names):
        is_pair = _AND.fullmatch(statement.text, one.end, other.start) and not (one.figure or other.figure)
        if is_pair and (one.start == 0 or _LIST_ENDS.match(statement.text, other.end)):
            earlier = statement.names[: statement.names.index(other)]
            ours, theirs = (
                {link for name in earlier for link in links(name) if link[1] != other},
                links(other),
            )
            named = {end for edge_type, end in theirs if statement.cues(edge_type)}
            if ours and theirs and ours.isdisjoint(theirs) and named.isdisjoint(end for _, end in ours):
                found.append(other)
    return found


def _actors(statement: Statement, cue: Cue, relation: Relation) -> Iterator[tuple[Mention, bool]]:
    text, english = statement.text, statement.english
    content = [word for word in cue.words if word.lower not in grammar("plain_prepositions")]
    first, last = cue.words[0], (content or cue.words)[-1]
    names = [each for each in statement.names if not each.figure]
    before = next((each for each in reversed(names) if each.end <= first.start), None)
    later = [each for each in names if each.start >= last.end]
    lead = text[before.end : first.start] if before else ""
    gap = text[last.end : later[0].start] if later else ""
    after = _list(later, text)
    owner = before if _POSSESSIVE.fullmatch(lead) else None
    is_verb = english.lemma(first.lower, "verb") not in (None, first.lower) or _DO.search(
        text, 0, first.start
    )
    if relation.source_acts is None:
        opens = text[: first.start].lower() == "the " or _PREDICATE.search(text, 0, first.start)
        if opens and gap in (" of ", " of the ") and last.lower not in listed("sorts"):
            yield later[0], True
    elif _BY.fullmatch(gap):
        yield from ((each, True) for each in after)
    elif is_verb and not owner and not gap.startswith(" of") and not _IS.fullmatch(gap):
        if not _PASSIVE.search(text, 0, first.start):
            is_subject = before and _SUBJECT.fullmatch(lead) and not _GOVERNED.search(text, 0, before.start)
            yield from _around_verb(before if is_subject else None, gap, after, cue, relation)
    elif english.lemma(last.lower, "noun"):
        agent = is_agent(last.lower, english)
        if owner:
            yield owner, not agent
        elif _OF.fullmatch(gap) and last.lower not in listed("sorts"):
            yield later[0], not agent
        elif _IS.fullmatch(gap) or (gap == " " and agent):
            yield later[0], agent


def _around_verb(
    subject: Mention | None, gap: str, after: Sequence[Mention], cue: Cue, relation: Relation
) -> Iterator[tuple[Mention, bool]]:
    found = _OBJECT.fullmatch(gap)
    ours = relation.words[-1]
    # In "Ann founded Acme in Leeds", Acme is the object of the verb but the source of "founded_in".
    is_place = ours in ("in", "at", "on") and len(cue.parts) == 1 and not (found and found[1])
    if is_place:
        return
    if found:
        yield from ((each, False) for each in after)
    describes = cue.words[0].lower in grammar("adjectival") or gap.startswith((" in ", " at ", " on "))
    if subject and (found or not describes):
        yield subject, True


def _list(names: Sequence[Mention], text: str) -> Sequence[Mention]:
    """The first name, with those listed after it: "Acme, Bolt and Cog"."""
    for at in range(1, len(names)):
        joint = _LISTED.fullmatch(text, names[at - 1].end, names[at].start)
        if not joint:
            break
        if joint[1] != ",":
            return names[: at + 1] if _LIST_ENDS.match(text, names[at].end) else names[:1]
    return names[:1]
