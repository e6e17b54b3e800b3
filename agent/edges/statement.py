"""One wording of a claim, with the edges that join the things it names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations

from secondsource.agent.edges.linking import Mention, link
from secondsource.agent.edges.relations import akin, is_agent, senses_at
from secondsource.agent.edges.store import Figure, Store, bare, node, qualifier
from secondsource.agent.edges.tokens import Token, keys, listed, spaced, tokens
from secondsource.graphstore.derive.values import compare_dates, compare_numbers, in_year
from secondsource.schemas.edge import Edge
from secondsource.tools.dates import Period
from secondsource.tools.english import grammar
from secondsource.tools.quantities import Quantity

_BY = re.compile(r",? by,? (?:the |both )?")
_OBJECT = re.compile(r" (?:(?:of|to|in|at|for|with|on|into) )?(?:the )?")
_OF = re.compile(r"(?: company)? (?:of|to|in) (?:the )?")
_IS = re.compile(r"(?: company)?,? (?:is|was|are|were),? (?:the )?")
_POSSESSIVE = re.compile(r"\.?['’]s? (?:\w+ )?")
_PASSIVE = re.compile(r"\b(?:is|was|are|were|been|being) (?:\w+ly |also |later )?$")


@dataclass(frozen=True)
class Tie:
    """An edge, and where the statement names its ends. An end that is None was named earlier."""

    edge: Edge
    source: Mention | None
    target: Mention | None


@dataclass(frozen=True)
class Cue:
    """Words of the statement that name a type."""

    words: tuple[Token, ...]
    directed: bool = False
    turned: bool = False


class Statement:
    def __init__(self, text: str, store: Store, lang: str, earlier: Sequence[Mention] = ()) -> None:
        self.text, self.store, self.english = text, store, store.english
        self.mentions = link(text, store, lang)
        self.words = [
            token
            for token in tokens(text)
            if not any(mention.overlaps(token) and not mention.plain for mention in self.mentions)
        ]
        """Those outside names and figures."""
        self.earlier = earlier if self.says(listed("anaphors")) else ()

    def says(self, wanted: frozenset[str]) -> list[Token]:
        return [word for word in self.words if word.lower in wanted]

    @cached_property
    def ends(self) -> dict[str, list[Mention | None]]:
        found: dict[str, list[Mention | None]] = {}
        for mention in self.mentions:
            for name in mention.nodes:
                found.setdefault(name, []).append(mention)
        return {name: [None] for mention in self.earlier for name in mention.nodes} | found

    @cached_property
    def ties(self) -> list[Tie]:
        found = [
            Tie(edge, source, target)
            for one, other in permutations(self.ends, 2)
            for edge in self.store.between.get((one, other), ())
            for source in self.ends[one]
            for target in self.ends[other]
            if source != target
        ]
        for figure in (mention for mention in self.mentions if mention.figure):
            found += [
                Tie(edge, sources[0], figure)
                for name, sources in self.ends.items()
                for edge in self.store.outgoing.get(name, ())
                if sources[0] != figure and agrees(self.store.figure(edge), figure.figure)
            ]
        return list(dict.fromkeys(found))

    def spelled(self, tie: Tie) -> tuple[str, str]:
        """The edge's ends in the statement's own words, so that no model has to match names or figures."""
        source = tie.source.text if tie.source else bare(node(tie.edge.source))
        return source, tie.target.text if tie.target else bare(node(tie.edge.target))

    def worded(self, tie: Tie) -> str:
        return self.store.relation(tie.edge.type).says(*self.spelled(tie))

    def cues(self, edge_type: str) -> list[Cue]:
        return list(self._cues(edge_type))

    def _cues(self, edge_type: str) -> Iterator[Cue]:
        relation, said = self.store.relation(edge_type), [word.lower for word in self.words]
        own = [part for part in relation.words if not self.is_empty(part)] or relation.words
        symmetric = any(sense.symmetric for sense in relation.senses)
        for at, word in enumerate(self.words):
            if same := [part for part in own if akin(part, word.lower, self.english)]:
                yield Cue((word,), relation.head in same and not symmetric)
                continue
            for sense, length in senses_at(said, at, self.english):
                for ours in relation.senses:
                    if ours.name == sense.name and not sense.loose:
                        phrase = tuple(self.words[at : at + length])
                        yield Cue(phrase, not symmetric, ours.turned != sense.turned)

    def roles(self, edge_type: str) -> list[tuple[Mention, bool]]:
        """The names that stand next to a word for this type, and whether that makes each the source."""
        acts = self.store.relation(edge_type).source_acts
        return [
            (mention, (is_actor == acts) != cue.turned)
            for cue in self.cues(edge_type)
            if cue.directed
            for mention, is_actor in self._actors(cue)
        ]

    def _actors(self, cue: Cue) -> Iterator[tuple[Mention, bool]]:
        content = [word for word in cue.words if word.lower not in grammar("plain_prepositions")]
        first, last = cue.words[0], (content or cue.words)[-1]
        names = [mention for mention in self.mentions if not mention.overlaps(first) and not mention.figure]
        before = next((each for each in reversed(names) if each.end <= first.start), None)
        after = next((each for each in names if each.start >= last.end), None)
        lead = self.text[before.end : first.start] if before else ""
        gap = self.text[last.end : after.start] if after else ""
        inflected = self.english.lemma(first.lower, "verb") not in (None, first.lower)
        owned = bool(_POSSESSIVE.fullmatch(lead))
        if after and _BY.fullmatch(gap):
            yield after, True
        elif inflected and not owned and not gap.startswith(" of") and not _IS.fullmatch(gap):
            passive = _PASSIVE.search(self.text[: first.start])
            if after and _OBJECT.fullmatch(gap) and not passive:
                yield after, False
        elif self.english.lemma(last.lower, "noun"):
            agent = is_agent(last.lower, self.english)
            if before and owned:
                yield before, not agent
            elif after and _OF.fullmatch(gap):
                yield after, not agent
            elif after and _IS.fullmatch(gap):
                yield after, agent

    def runs_backwards(self, tie: Tie) -> bool:
        roles = self.roles(tie.edge.type)
        fits = [
            is_source == (each == tie.source) for each, is_source in roles if each in (tie.source, tie.target)
        ]
        return bool(fits) and not any(fits)

    def is_empty(self, word: str) -> bool:
        if word in listed("weighty") or word in grammar("doubts") or word in grammar("ended"):
            return False
        return (
            len(word) < 2
            or self.english.is_function_word(word)
            or word in grammar("empty") | grammar("now") | listed("links")
            or self.english.singular(word) in listed("sorts")
        )

    def loose_names(self, ties: Sequence[Tie]) -> list[Mention]:
        """The names and figures that none of these edges bears."""
        held = self._held(ties)
        touched = {end for tie in ties for end in (tie.source, tie.target)}
        return [
            mention
            for mention in self.mentions
            if not (mention in touched or mention.plain or held.issuperset(keys(mention.text)))
        ]

    def loose_words(self, ties: Sequence[Tie]) -> list[Token]:
        """The words with a meaning that none of these edges spells out."""
        held = self._held(ties)
        cued = {word for tie in ties for cue in self.cues(tie.edge.type) for word in cue.words}
        return [
            word for word in self.words if not (word in cued or word.key in held or self.is_empty(word.lower))
        ]

    def _held(self, ties: Sequence[Tie]) -> set[str]:
        parts = [
            part
            for edge in (tie.edge for tie in ties)
            for part in (
                edge.source,
                edge.target,
                spaced(f"{edge.type} {qualifier(edge.source + edge.target)}"),
            )
        ]
        return {key for part in parts for key in keys(part)}


def agrees(held: Figure | None, claimed: Figure | None) -> bool | None:
    """None where the two cannot be compared. A bare number in the store takes the claim's unit."""
    if isinstance(held, Quantity) and isinstance(claimed, Period):
        return held.value == claimed.first.year if claimed.precision == "year" else None
    if isinstance(held, Period) and isinstance(claimed, Period):
        dated = claimed if claimed.year_given or claimed.relative else in_year(claimed, held.first.year)
        if claimed.ambiguous and claimed.precision == "day" and claimed.first.day == claimed.first.month:
            dated = replace(dated, ambiguous=False)
        return compare_dates(held, "is", dated)
    if isinstance(held, Period) and isinstance(claimed, Quantity):
        return None if claimed.unit or claimed.approximate else claimed.value == held.first.year or None
    if isinstance(held, Quantity) and isinstance(claimed, Quantity):
        return compare_numbers(held if held.unit else replace(held, unit=claimed.unit), "is", claimed)
    return None
