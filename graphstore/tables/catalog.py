"""Which of a wide store's tables a passage may be about, told from their names and headers alone."""

import math
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache

from secondsource.graphstore.tables.column_names import identifier, identifiers, is_identifier, vocabulary
from secondsource.graphstore.tables.declared_metrics import in_force, named_in
from secondsource.graphstore.tables.profiling.keys import subject
from secondsource.graphstore.tables.schema import Schema
from secondsource.schemas.settings import TableSettings
from secondsource.tools.text.words import split_identifier, stem, words

MOST_READ_WHOLE = 100
"""A store with more tables than this is wide."""

_NAME_WEIGHT = 2
_NEARLY_AS_GOOD = 0.7
_MOST_FOR_A_PASSAGE = 4
_MOST_JOINED = 8
_SHORTEST_WORD = 3


@dataclass(frozen=True)
class Outline:
    """What can be told of a table without reading its rows."""

    title: str
    headers: tuple[str, ...] = ()
    caption: str = ""
    references: tuple[str, ...] = ()
    """The titles of the tables at which its declared foreign keys point."""
    place: int = 0
    """Which of the store's files holds it."""


class Catalog:
    """A passage is given with its claimed results masked, so that none bears on the choice."""

    def __init__(self, outlines: Sequence[Outline]) -> None:
        names = identifiers([each.title for each in outlines], "table")
        self.outlines = dict(zip(names, outlines, strict=True))
        self.columns = {name: list(map(_column_name, each.headers)) for name, each in self.outlines.items()}
        self._by_title = {each.title: name for name, each in self.outlines.items()}
        self._name_words = {name: frozenset(subject(name)) for name in names}
        self._words: dict[str, frozenset[str]] = {}
        self._having: dict[str, set[str]] = defaultdict(set)
        self._known_as: dict[tuple[str, ...], list[str]] = defaultdict(list)
        self._pointing: dict[tuple[str, ...], list[str]] = defaultdict(list)
        for name, outline in self.outlines.items():
            self._words[name] = self._name_words[name].union(*map(_said, (*outline.headers, outline.caption)))
            for word in self._words[name]:
                self._having[word].add(name)
            for thing in self._things(name):
                self._known_as[thing].append(name)
            for thing in self._things_pointed_at(name):
                self._pointing[thing].append(name)

    def named_in(self, text: str) -> list[str]:
        """The tables that a query, an assertion or a definition names. Quoted and qualified ones lead."""
        patterns = (r'"([^"]+)"', r"""(?<=["'/])[^"'/.]+(?=["'.])""", r"\w+\.\w+", r"\w+")
        parts = (part for pattern in patterns for part in re.findall(pattern, text))
        found = (identifier(part, "table") for part in parts)
        return [name for name in dict.fromkeys(found) if name in self.outlines]

    def best_for(self, passages: Sequence[str]) -> list[str]:
        """The tables that fit some passage best, those that fit the most first."""
        overall = self._scores(_said(" ".join(passages)))
        top = max(overall.values(), default=1)
        votes: dict[str, float] = defaultdict(float)
        for said in map(_said, passages):
            # A table that suits the rest of the text is likelier than one that shares a word by chance.
            scores = {name: score * overall[name] / top for name, score in self._scores(said).items()}
            ranked = sorted(scores, key=lambda name: (-scores[name], name))[:_MOST_FOR_A_PASSAGE]
            for name in ranked:
                if scores[name] >= _NEARLY_AS_GOOD * scores[ranked[0]]:
                    votes[name] += scores[name]
        return sorted(votes, key=lambda name: (-votes[name], name))

    def ranked(self, text: str) -> list[str]:
        """Every table, those that share most with the text first."""
        scores = self._scores(_said(text))
        return sorted(self.outlines, key=lambda name: (-scores.get(name, 0), name))

    def with_joined(self, names: Iterable[str]) -> list[str]:
        """Each table, followed by those that it looks up, those that look it up, and their own look-ups."""
        found: list[str] = []
        for name in names:
            pointing = [other for thing in self._things(name) for other in self._pointing.get(thing, ())]
            # Of a table at which half the store points, the text must name the other end.
            near = [*self._targets(name), *(pointing if len(pointing) <= _MOST_JOINED else ())]
            found += [name, *near, *(far for other in near for far in self._targets(other))]
        return list(dict.fromkeys(found))

    def rivals(self, used: Collection[str], passage: str) -> list[str]:
        """The other tables that the passage could as well mean: namesakes, and those that fit it as well."""
        said, used = _said(passage), [name for name in used if name in self.outlines]
        scores = self._scores(said)
        matched = said & frozenset[str]().union(*(self._words[name] for name in used))
        best = max((scores.get(name, 0) for name in used), default=math.inf)
        found = {
            name
            for name, score in scores.items()
            if score >= best and (self._is_named(name, said) or (matched and matched <= self._words[name]))
        }
        found.update(other for name in used for other in self._namesakes(name, said))
        return sorted(found.difference(used), key=lambda name: (-scores.get(name, 0), len(name), name))

    def is_alike(self, name: str, other: str) -> bool:
        """Whether the other table has most of this one's columns."""
        return len(set(self.columns[name]).intersection(self.columns[other])) * 2 > len(self.columns[name])

    def _namesakes(self, name: str, said: frozenset[str]) -> Iterator[str]:
        """As `orders_old` is of `orders`, and `orders_2023` of `orders_2024` unless the passage says 2024."""
        own = self._name_words[name]
        for other in {other for word in own if not word.isdecimal() for other in self._having[word]}:
            theirs = self._name_words[other]
            shares_a_word = any(not word.isdecimal() for word in own & theirs)
            is_like_named = _lettered(own) <= theirs or _lettered(theirs) <= own or self.is_alike(name, other)
            is_told_apart = bool(own - theirs) and own - theirs <= said and not (theirs - own) & said
            if shares_a_word and is_like_named and not is_told_apart:
                yield other

    def _is_named(self, name: str, said: frozenset[str]) -> bool:
        return bool(self._name_words[name]) and self._name_words[name] <= said

    def _scores(self, said: frozenset[str]) -> dict[str, float]:
        """A word counts for more the fewer tables have it, and for more in a name than in a header."""
        scores: dict[str, float] = defaultdict(float)
        for word in sorted(said & self._having.keys()):
            weight = math.log(1 + len(self.outlines) / len(self._having[word]))
            for name in self._having[word]:
                own = self._name_words[name]
                scores[name] += weight * (
                    1 + _NAME_WEIGHT * (word in own) * len(own & said) / (len(own) or 1)
                )
        return dict(scores)

    def _things(self, name: str) -> list[tuple[str, ...]]:
        """What a column that points at the table may be named for: the table, or its own key."""
        own = subject(name)
        keys = [subject(first) for first in self.columns[name][:1] if is_identifier(first)]
        return list(dict.fromkeys([own, *(key for key in keys if key and key[-1:] == own[-1:])]))

    def _things_pointed_at(self, name: str) -> list[tuple[str, ...]]:
        things = [subject(self._by_title.get(title, "")) for title in self.outlines[name].references]
        for column in self.columns[name]:
            things += [subject(column), subject(column.removesuffix("id"))]
            things += [subject(column)[-1:]] if is_identifier(column) else []
            roles = (
                each for each in vocabulary("roles") if not set(column.split("_")).isdisjoint(each["roles"])
            )
            things += [subject(kind) for role in roles for kind in role["tables"]]
        return [thing for thing in dict.fromkeys(things) if thing and thing != subject(name)]

    def _targets(self, name: str) -> list[str]:
        found = [self._by_title[title] for title in self.outlines[name].references if title in self._by_title]
        for thing in self._things_pointed_at(name):
            known = self._known_as.get(thing, [])
            found += [other for other in known if subject(other) == thing][:_MOST_JOINED] or known[:1]
        return found


def with_meanings(passage: str, settings: TableSettings, schema: Schema) -> str:
    """The passage, followed by the definitions of the terms in it."""
    declared = named_in(passage, in_force(schema, settings), settings) if schema.metrics else []
    passage = " ".join([passage, *(each.figure.table for metric in declared for each in metric.parts)])
    for defined in (settings.synonyms, settings.metrics):
        said = _said(passage)
        meant = (meaning for term, meaning in defined.items() if _said(term) and _said(term) <= said)
        passage = " ".join([passage, *meant])
    return passage


@lru_cache(maxsize=10_000)
def _column_name(header: str) -> str:
    return identifier(header)


def _lettered(name_words: frozenset[str]) -> frozenset[str]:
    return frozenset(word for word in name_words if not word.isdecimal())


@lru_cache(maxsize=10_000)
def _said(text: str) -> frozenset[str]:
    """The stems of its telling words. A mask, such as [1] or [number], has none."""
    said = words(split_identifier(re.sub(r"\[(?:\d+|number|date|name|list|direction)\]", " ", text)))
    common = vocabulary("keys")["common_words"]
    return frozenset(stem(word) for word in said if len(word) >= _SHORTEST_WORD and word not in common)
