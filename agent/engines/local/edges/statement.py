"""One wording of a claim, with the edges that join the things it names."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import dataclass, replace
from functools import cache, cached_property
from itertools import permutations

from secondsource.agent.engines.local.edges.linking import (
    EdgeIndex,
    Mention,
    Token,
    agrees,
    bare,
    keys,
    link,
    qualifier,
    tokens,
)
from secondsource.agent.engines.local.edges.relations import are_word_forms, listed, senses_at
from secondsource.graphstore.graph.graph import EdgeRow, node
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.tools.english.clauses import doubts
from secondsource.tools.english.parsing import parse, split_words
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name, Word
from secondsource.tools.text.known_names import peoples
from secondsource.tools.text.negation import negators
from secondsource.tools.text.words import fold, split_identifier
from secondsource.tools.values.quantities import Quantity

_POINTERS_TRIED = 2
_FOUNDS = re.compile(r"\b(?:did|to|help|helped) (?:co-?)?found$")


@dataclass(frozen=True)
class Cue:
    """Words of the statement that say what some words of a type's name do."""

    words: tuple[Token, ...]
    parts: frozenset[str]
    turned: bool = False


@dataclass(frozen=True)
class Match:
    """An edge, and where the statement names its ends. An end that is None was named earlier."""

    edge: EdgeRow
    source: Mention | None
    target: Mention | None


class Statement:
    def __init__(self, text: str, index: EdgeIndex, earlier: Sequence[Mention] = ()) -> None:
        """`earlier` holds the names that a pronoun or a short form may stand for."""
        self.text, self.index, self.english = text, index, index.english
        in_mind = {name for mention in earlier for name in mention.nodes}
        self.mentions = [
            replace(each, nodes=tuple(name for name in each.nodes if name in in_mind) or each.nodes)
            if each.partial
            else each
            for each in link(text, index)
        ]
        self.names = [mention for mention in self.mentions if not mention.plain]
        self.words = [
            # Without its ending, "did not found" would be read as a form of "find".
            token._replace(lower="founded") if _FOUNDS.search(text, 0, token.end) else token
            for token in tokens(text)
            if not any(each.overlaps(token) for each in self.names if each.nodes or each.figure)
        ]
        """Those outside figures and the edges' names."""
        self.earlier = earlier if earlier and self.pointers else ()
        self.cues = cache(self._cues)

    def with_name(self, old: Mention, new: Mention) -> "Statement":
        other = copy(self)
        other.names = [new if each == old else each for each in self.names]
        return other

    def without(self, pattern: re.Pattern[str]) -> "Statement":
        return Statement(pattern.sub("", self.text), self.index, self.earlier)

    def says(self, wanted: frozenset[str]) -> list[Token]:
        return [word for word in self.words if word.lower in wanted]

    @cached_property
    def ends(self) -> dict[str, Mention | None]:
        """Each node in play, and the words that name it most exactly."""
        found: dict[str, Mention | None] = {}
        for mention in self.mentions:
            for name in mention.nodes:
                if name not in found or keys(mention.text) == keys(bare(name)):
                    found[name] = mention
        regions = {
            name: each for mention in self.names for each in self._regions(mention) for name in each.nodes
        }
        earlier = [each for mention in self.earlier for each in (mention, *self._regions(mention))]
        return dict.fromkeys(name for mention in earlier for name in mention.nodes) | regions | found

    def _regions(self, mention: Mention) -> Iterator[Mention]:
        """Whoever names "Leeds, England" names England too."""
        region = mention.text.partition(", ")[2]
        if nodes := self.index.named.find(region) if mention.nodes else None:
            yield Mention(mention.end - len(region), mention.end, region, tuple(nodes))

    @cached_property
    def matches(self) -> list[Match]:
        found = [
            Match(edge, self.ends[one], self.ends[other])
            for one, other in permutations(self.ends, 2)
            for edge in self.index.graph.between.get((one, other), ())
            if self.ends[one] != self.ends[other]
        ]
        for figure in (mention for mention in self.mentions if mention.figure):
            found += [
                Match(edge, source, figure)
                for name, source in self.ends.items()
                for edge in self.index.graph.outgoing.get(name, ())
                if source != figure and agrees(self.index.figure(edge), figure.figure)
            ]
        return list(dict.fromkeys(found))

    def spelled(self, match: Match) -> tuple[str, str]:
        """The edge's ends in the statement's own words, so that no model has to match names or figures."""
        return _spelling(match.source, match.edge.source), _spelling(match.target, match.edge.target)

    def as_sentences(self, match: Match) -> list[str]:
        return self.index.relation(match.edge.type).says(*self.spelled(match))

    def resolved(self, match: Match) -> Iterator[str]:
        """The statement, with the end that was named earlier in place of words that may point to it."""
        if match.source and match.target:
            yield self.text
            return
        name = self.spelled(match)[match.source is not None]
        cued = {word.end for cue in self.cues(match.edge.type) for word in cue.words}
        for pointer in self.pointers[:_POINTERS_TRIED]:
            lead, rest = self.text[: pointer.start], self.text[pointer.end :]
            if pointer.lower in listed("possessives"):
                yield f"{lead}{name}'s{rest}"
            elif any(pointer.start < end <= pointer.end for end in cued):
                yield f"{lead}{name}'s {pointer.text.partition(' ')[2]}{rest}"
            else:
                yield f"{lead}{'in ' * (pointer.lower == 'there')}{name}{rest}"

    @cached_property
    def parsed(self) -> dict[int, Word]:
        """The words of the parse tree, by where they start."""
        marks = [Name(each.start, each.end) for each in self.mentions if not (each.plain or each.figure)]
        figures = [each.figure for each in self.mentions if each.figure]
        words = split_words(self.text, [*marks, *figures], self.english)
        parse(self.text, [words] if words else [], self.english)
        return {word.start: word for word in words}

    @cached_property
    def pointers(self) -> list[Token]:
        """Pronouns, and then phrases such as "the firm", which may stand for something named earlier."""
        found = self.says(pronouns())
        for word in self.parsed.values():
            noun = word.head
            if word.lower in listed("determiners") and word.dep == "det" and noun and noun.is_noun:
                described = noun.kids("appos", "compound") and any(each.name for each in noun.children)
                if not (described or noun.dep in ("attr", "appos", "title")):
                    found.append(Token(word.start, noun.end, self.text[word.start : noun.end], noun.lower))
        return found

    def _cues(self, edge_type: str) -> list[Cue]:
        relation, said = self.index.relation(edge_type), [word.lower for word in self.words]
        own = [part for part in relation.words if not self.is_empty(part)] or relation.words
        found = []
        for at, word in enumerate(self.words):
            if same := [part for part in own if are_word_forms(part, word.lower, self.english)]:
                found.append(Cue((word,), frozenset(same)))
            found += [
                Cue(tuple(self.words[at : at + length]), frozenset(own), ours.turned != sense.turned)
                for sense, length in senses_at(said, at, self.english)
                for ours in relation.senses
                if ours.name == sense.name and not sense.loose and (length > 1 or not same)
            ]
        return found

    def unsaid(self, edge_type: str) -> set[str]:
        """The words of a type's name that the statement has nothing for."""
        covered = {part for cue in self.cues(edge_type) for part in cue.parts}
        own = {part for part in self.index.relation(edge_type).words if not self.is_empty(part)}
        return own - covered - {word.lower for word in tokens(self.text)}

    def is_empty(self, word: str) -> bool:
        if word in significant_words():
            return False
        return (
            len(word) < 2
            or self.english.is_function_word(word)
            or word in grammar("empty") | grammar("now") | listed("links")
            or self.english.singular(word) in listed("sorts")
            or word in nouns("honorifics")
        )

    def unmatched_names(self, matches: Sequence[Match]) -> list[Mention]:
        """The names and figures that none of these edges bears."""
        held = self._held(matches)
        touched = {end for match in matches for end in (match.source, match.target)}
        nodes = {node(end) for match in matches for end in (match.edge.source, match.edge.target)}
        return [
            mention
            for mention in self.mentions
            if not (mention in touched or mention.plain or held.issuperset(keys(mention.text)))
            and nodes.isdisjoint(mention.nodes)
            and not self._counts_them(mention, matches)
        ]

    def _counts_them(self, mention: Mention, matches: Sequence[Match]) -> bool:
        """Whether it is the "two" of "two of its suppliers are Acme and Bolt"."""
        figure, rest = mention.figure, self.text[mention.end :]
        if (
            not isinstance(figure, Quantity)
            or figure.unit
            or not re.match(r" of (?:the|its|their|which)\b", rest)
        ):
            return False
        return figure.value in Counter(match.edge.type for match in matches).values()

    def unmatched_words(self, matches: Sequence[Match]) -> list[Token]:
        """The words with a meaning that none of these edges spells out."""
        held = self._held(matches)
        measures = [
            key
            for match in matches
            if match.target and match.target.figure
            for key in keys(split_identifier(match.edge.target))
        ]
        units = [word for word in self.words if any(key.startswith(word.key) for key in measures)]
        cued = {word for match in matches for cue in self.cues(match.edge.type) for word in cue.words}
        return [
            word
            for word in self.words
            if not (word in cued or word.key in held or word in units or self.is_empty(word.lower))
        ]

    def _held(self, matches: Sequence[Match]) -> set[str]:
        parts = [
            part
            for edge in (match.edge for match in matches)
            for part in (
                edge.source,
                edge.target,
                split_identifier(f"{edge.type} {qualifier(edge.source + edge.target)}"),
            )
        ]
        return {key for part in parts for key in keys(part)}


@cache
def pronouns() -> frozenset[str]:
    """Words that point back at something named earlier."""
    return grammar("he_or_she") | grammar("it") | grammar("they") | {"there"}


@cache
def significant_words() -> frozenset[str]:
    """Words that change what is asserted, however small they are."""
    lists = ("ended", "modals")
    return listed("significant").union(
        *map(grammar, lists), doubts(), negators(), listed("exclusives"), nouns("lesser")
    )


def _spelling(mention: Mention | None, end: str) -> str:
    """A country is not spelled as its people are."""
    is_people = mention and fold(mention.text) in peoples() and set(keys(mention.text)).isdisjoint(keys(end))
    return mention.text if mention and not is_people else bare(node(end))
