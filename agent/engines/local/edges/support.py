"""Whether edges bear a statement out. It must say each of them, and between them they must say all of it."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import product

from secondsource.agent.engines.local.edges.direction import (
    direction,
    names_without_edge,
    unmatched_conjuncts,
)
from secondsource.agent.engines.local.edges.linking import Mention, Token
from secondsource.agent.engines.local.edges.relations import are_word_forms, is_agent, senses_at
from secondsource.agent.engines.local.edges.statement import Match, Statement, significant_words
from secondsource.tools.models.entailment import Entailment

_LIKELY = 0.5
# One label in three. It is enough where the entailment is asked for both ways.
_PLAUSIBLE = 1 / 3
_PREPOSITION = re.compile(r" (from|to|with) (?=[A-Z])")
_CLAUSE_BREAK = re.compile(r"[,;:()]|\b(?:and|but|who|which|that|where|while|whose|he|she|it|they)\b", re.I)


@dataclass(frozen=True)
class Support:
    matches: Sequence[Match]
    names: Sequence[Mention] = ()
    words: Sequence[Token] = ()
    """The names and the words of the statement that no edge bears out."""

    def __bool__(self) -> bool:
        return bool(self.matches) and not (self.names or self.words)


def candidates(statement: Statement, matches: Sequence[Match]) -> list[Match]:
    """The matches but for those that run backwards, or that say less: a "former_owner" owns nothing."""
    return [
        match
        for match in matches
        if direction(statement, match) is not False
        and not _lacks_its_preposition(statement, match)
        and significant_words().isdisjoint(statement.unsaid(match.edge.type) - {"part"})
    ]


def _lacks_its_preposition(statement: Statement, match: Match) -> bool:
    """Whether the statement drops a type's "to" or "from". To buy from a firm is not to buy it."""
    relation = statement.index.relation(match.edge.type)
    needs = relation.words[-1] in ("to", "from") and not statement.says(frozenset(relation.words[-1:]))
    cued = (cue.words[0].lower for cue in statement.cues(match.edge.type))
    return needs and any(are_word_forms(word, relation.head, statement.english) for word in cued)


def _unsupported_names(statement: Statement, matches: Sequence[Match]) -> list[Mention]:
    return (
        statement.unmatched_names(matches)
        or names_without_edge(statement, matches)
        or unmatched_conjuncts(statement, matches)
    )


class SupportFinder:
    """Finds which edges a statement says, and what is left over: by code, or else by an entailment model."""

    def __init__(self, model: Callable[[], Entailment]) -> None:
        self._model = model

    def find(self, statement: Statement, matches: Sequence[Match]) -> Support:
        matches = candidates(statement, matches)
        if not _unsupported_names(statement, matches):
            matches = [
                match
                for match in matches
                if _spells_out(statement, match, matches) or self._says(statement, match)
            ]
        if (names := _unsupported_names(statement, matches)) or not matches:
            return Support(matches, names)
        words = [word for word in statement.unmatched_words(matches) if not _only_refers(statement, word)]
        if foreign := [word for word in words if _names_another_relation(statement, word, matches)]:
            return Support(matches, words=foreign)
        words = [
            word
            for word in (*words, *_turned_verbs(statement, matches))
            if not self._follows(statement, word, matches)
        ]
        # A model that is given several edges at once mixes up their ends.
        if words and not any(_is_a_relation(statement, word) for word in words):
            premise = " ".join(dict.fromkeys(statement.as_sentences(match)[0] for match in matches))
            words = [] if self._score(premise, statement.text) >= _LIKELY else words
        return Support(matches, words=words)

    def _says(self, statement: Statement, match: Match) -> bool:
        relation = statement.index.relation(match.edge.type)
        is_directed = relation.source_acts is not None and not (
            relation.symmetric or (match.target and match.target.figure)
        )
        names_a_thing = len(relation.templates) > 1 and relation.source_acts
        is_open = is_directed and not (names_a_thing or statement.cues(match.edge.type))
        backwards = relation.says(*reversed(statement.spelled(match)))
        for text, (forth, back) in product(
            statement.resolved(match), zip(statement.as_sentences(match), backwards, strict=True)
        ):
            if (score := self._score(text, forth)) >= _PLAUSIBLE:
                return not (is_open and self._score(text, back) > score)
        return False

    def _follows(self, statement: Statement, word: Token, matches: Sequence[Match]) -> bool:
        least = _LIKELY if _is_a_relation(statement, word) else _PLAUSIBLE
        probes = _probes(statement, word, matches)
        return any(
            self._score(" ".join(statement.as_sentences(match)), each) >= least for match, each in probes
        )

    def _score(self, premise: str, hypothesis: str) -> float:
        return self._model().score([(premise, hypothesis)])[0].entails


def _spells_out(statement: Statement, match: Match, matches: Sequence[Match]) -> bool:
    """The type's own words stand next to one end, and nothing but the other end can go with them."""
    relation = statement.index.relation(match.edge.type)
    is_figure = bool(match.target and match.target.figure)
    if statement.unsaid(match.edge.type) and not is_figure:
        return False
    if relation.source_acts is not None and not is_figure and not direction(statement, match):
        return False
    rivals = [word for other in matches for cue in statement.cues(other.edge.type) for word in cue.words]
    one_source = len({each.source for each in matches}) == 1
    ends = [end for end in (match.source, match.target) if end]
    for cue in statement.cues(match.edge.type):
        span: list[Mention | Token] = (
            [*ends, *cue.words] if not one_source else [*cue.words, *filter(None, [match.target])]
        )
        start, end = min(each.start for each in span), max(each.end for each in span)
        own = {word for each in statement.cues(match.edge.type) for word in each.words}
        fellows = [
            each.target
            for each in matches
            if (each.source, each.edge.type) == (match.source, match.edge.type)
        ]
        between: list[Mention | Token] = [
            *(word for word in rivals if word not in own or (word not in cue.words and not one_source)),
            *(name for name in statement.names if name not in (*ends, *fellows)),
        ]
        if not any(start < each.start < end for each in between):
            return True
    return False


def _turned_verbs(statement: Statement, matches: Sequence[Match]) -> Iterator[Token]:
    """A type's verb with a preposition that changes it: "works with" for "works_at"."""
    for edge_type in dict.fromkeys(match.edge.type for match in matches):
        own = statement.index.relation(edge_type).words
        for word in (cue.words[-1] for cue in statement.cues(edge_type)):
            following = _PREPOSITION.match(statement.text, word.end)
            parsed = statement.parsed.get(word.start) if following and following[1] not in own else None
            if parsed and parsed.is_verb:
                yield word


def _only_refers(statement: Statement, word: Token) -> bool:
    """A noun that just picks out a thing, as in "the bakery" or "the bakery Crumb"."""
    parsed = statement.parsed.get(word.start)
    if (
        not parsed
        or not parsed.is_noun
        or word.lower in significant_words()
        or is_agent(word.lower, statement.english)
    ):
        return False
    if any(senses_at([word.lower], 0, statement.english)) or parsed.kids("prep"):
        return False
    is_pointer = any(pointer.end == word.end for pointer in statement.pointers)
    beside = any(
        statement.text[word.end : name.start] in (" ", ", ") for name in statement.names if name.nodes
    )
    follows = any(statement.text[name.end : word.start] == " " for name in statement.names if name.nodes)
    if follows and parsed.dep in ("nsubj", "nsubjpass"):
        return True
    return (is_pointer and parsed.dep != "dobj") or (beside and parsed.dep not in ("dobj", "attr"))


def _names_another_relation(statement: Statement, word: Token, matches: Sequence[Match]) -> bool:
    """Whether a word names a listed relation other than the edges'. No model may equate two such."""
    return _is_a_relation(statement, word) and all(
        statement.index.relation(match.edge.type).senses for match in matches
    )


def _is_a_relation(statement: Statement, word: Token) -> bool:
    return any(not sense.loose for sense, _ in senses_at([word.lower], 0, statement.english))


def _probes(statement: Statement, word: Token, matches: Sequence[Match]) -> Iterator[tuple[Match, str]]:
    """The phrase around a word, as a sentence about the two ends of an edge that it may belong to."""
    text = statement.text
    named = [end for match in matches for end in (match.source, match.target) if end]
    before = max((each for each in named if each.end <= word.start), key=lambda each: each.end, default=None)
    after = min((each for each in named if each.start >= word.end), key=lambda each: each.start, default=None)
    start = before.end if before else 0
    start = max([start, *(found.end() for found in _CLAUSE_BREAK.finditer(text, start, word.start))])
    stop = _CLAUSE_BREAK.search(text, word.end, after.start if after else len(text))
    end = stop.start() if stop else after.start if after else len(text)
    for match, phrase in product(matches, dict.fromkeys(_predicates(statement, start, end))):
        source, target = statement.spelled(match)
        if after and (not stop or not text[stop.end() : after.start].strip()):
            if after == match.target or (
                after == match.source and not (match.target and match.target.figure)
            ):
                yield match, f"{source if after == match.target else target} {phrase} {after.text}."
        elif before and before.figure and before == match.target:
            yield match, f"{source} has {target} {text[start:end].strip(' .')}."
        elif before and before in (match.source, match.target):
            yield match, f"{before.text} {phrase}."
            if "where" in text[: before.start]:
                yield match, f"{before.text} {phrase} in {source if before == match.target else target}."


def _predicates(statement: Statement, start: int, end: int) -> Iterator[str]:
    """A stretch as it would follow a subject. Edges have no tense, so "has worked" may be "works"."""
    phrase = statement.text[start:end].strip(" .")
    verbs = [each for each in statement.parsed.values() if start <= each.start < end and each.is_verb]
    is_perfect = len(verbs) > 1 and verbs[0].lower in ("has", "have") and verbs[1].tag == "VBN"
    main = verbs[1] if is_perfect else verbs[0] if verbs else None
    if main and main.pos == "VERB" and (is_perfect or main.tag == "VBD") and main.lower.endswith("ed"):
        base = statement.english.lemma(main.lower, "verb") or main.lower
        lead = statement.text[start : verbs[0].start]
        yield f"{lead}{base}s{statement.text[main.end : end]}".strip(" .")
    yield phrase if verbs and verbs[0].tag not in ("VBN", "VBG") else f"is {phrase[0].lower()}{phrase[1:]}"
