"""Which of a brain's keys some words name, and how closely."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from enum import IntEnum
from functools import cache

from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.brain.tokens import SMALL, Run, said, without, word_list
from secondsource.graphstore.graph.language.fields import Column
from secondsource.graphstore.graph.language.lexicon import general_relations, names_a_job, nouns, verbs_for
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.values.quantities import parse_quantity

Wanted = frozenset[Column] | None
"""The keys that could take the value at hand. No model is asked about others."""

_NEIGHBOURS_TRIED = 5
_TIE = 0.05


class Distance(IntEnum):
    EXACT = 0
    SHORTENED = 1
    """As "licence" is for `licence_name`, and "wrote" for `author`."""
    PARTIAL = 2
    """As "status" is for `review_status`."""
    NEAR = 3


@dataclass(frozen=True)
class Key:
    column: Column
    distance: Distance = Distance.EXACT
    assumptions: tuple[str, ...] = ()


class KeyNames:
    def __init__(self, reader: Reader, near: NearWords | None) -> None:
        self._english, self._columns, self._near = reader.english, reader.fields.columns, near
        self._is_body = reader.catalogue.is_body
        self._small = frozenset(word for name in SMALL for word in word_list(name))
        self.by_own_words, self.is_agent = cache(self._by_own_words), cache(self._is_agent)
        self._words, self._relation = cache(self._words_of), cache(self._relation_of)

    def as_noun(self, content: Run, types: frozenset[str], wanted: Wanted = None) -> list[Key]:
        def says_it(column: Column) -> str:
            return f"Acme has the {said(content)} {stand_in(column)}."

        return self.by_own_words(content, types) or self.by_near_words(content, types, wanted, says_it)

    def _by_own_words(self, content: Run, types: frozenset[str]) -> list[Key]:
        columns = [column for column in self._columns if column.types & types and content]
        distances = {column: self._distance([token.word for token in content], column) for column in columns}
        found = [Key(column, distance) for column, distance in distances.items() if distance is not None]
        whole = [key for key in found if key.distance < Distance.PARTIAL]
        if whole or len({key.column.key for key in found}) != 1:
            return whole
        return [_assumed(key.column, key.distance, content) for key in found]

    def by_near_words(
        self, content: Run, types: frozenset[str], wanted: Wanted, says_it: Callable[[Column], str]
    ) -> list[Key]:
        """The wanted key from which the claim's wording follows best. `says_it` words that of Acme."""
        near, spoken = self._near, defaultdict[str, list[Column]](list)
        # "Many", "almost" and the like say something that no key does.
        is_shaded = any(
            self._english.is_function_word(token.word) and not self._english.lemma(token.word, "verb")
            for token in content
        )
        if not (near and 0 < len(content) <= 2) or is_shaded or wanted == frozenset():
            return []
        roots = frozenset(self._english.roots(said(content)))
        columns = [column for column in self._columns if column.types & types and self._words(column)]
        # A word that a key has means that key or a part of it, and is near no other.
        if any(roots & self._roots(column) for column in columns):
            return []
        names_a_relation = self._relation(roots, "verbs")
        for column in (column for column in columns if len(self._words(column)) <= len(content)):
            # Law 4: no other word stands for what someone has to do with a page.
            is_relation = self.is_agent(column) or self._relation(self._roots(column), "verbs")
            is_undirected = column.key.endswith("ing") and column.kind == "text"
            if not (is_relation or is_undirected or (names_a_relation and column.names_pages)):
                spoken[" ".join(self._words(column))].append(column)

        @cache
        def score(name: str) -> float:
            column = max(spoken[name], key=lambda each: len(each.items))
            ours = f"Acme's {name}{' by' * column.key.endswith('_by')}: {stand_in(column)}."
            theirs = f"Acme is {said(content)}." if column.kind == "flag" else says_it(column)
            return (
                near.sameness(f"Acme is {name}." if column.kind == "flag" else ours, theirs) if theirs else 0
            )

        names = near.nearest(said(content), list(spoken))
        tried = [name for name in names if wanted is None or not wanted.isdisjoint(spoken[name])]
        # Every page has these two, and nearly any wording seems to follow from them.
        rivals = [name for name in names if name not in ("title", "type")][:_NEIGHBOURS_TRIED]
        return [
            _assumed(column, Distance.NEAR, content)
            for name in tried[:_NEIGHBOURS_TRIED]
            if score(name) and all(score(name) >= score(rival) - _TIE for rival in rivals)
            for column in spoken[name]
        ]

    def is_carried(self, column: Column, before: Run, behind: Run, noun: Run) -> bool:
        """Whether the verb of "calls for four ingredients" says no more than "has" would."""
        if not self._near or column.names_pages or self.is_agent(column):
            return False
        is_plural = bool(behind) and self._english.singular(noun[-1].word) != noun[-1].word
        value = "4" if is_plural else stand_in(column)
        phrase = said(without(before, "negators", "relatives", "idle", "only", "do"))
        wordings = [f"Acme {phrase} {value} {said(behind)}".strip()]
        # "Is released under the Bolt licence" says no more than "is released under Bolt".
        wordings += (
            [f"Acme {phrase.removesuffix(' the')} {value}"] if behind == noun and not is_plural else []
        )
        return any(self._near.sameness(f"Acme's {said(noun)}: {value}.", f"{each}.") for each in wordings)

    def _distance(self, words: list[str], column: Column) -> Distance | None:
        english, parts, ours = self._english, self._words(column), self._roots(column)
        if len(words) > 1 and self._adds_nothing(words[0], words[1], column):
            words = words[1:]
        theirs = frozenset(map(english.root, words))
        if column.names_pages and any(self._may_be_the_other_end(word, column) for word in words):
            return None
        if theirs == {english.root(part) for part in column.key.split("_") if part not in self._small}:
            return Distance.EXACT
        if english.singular("".join(words)) in (
            english.singular(column.key),
            english.singular("".join(parts)),
        ):
            return Distance.EXACT
        plain = frozenset(english.root(word) for word in words if not self._is_generic(word, column))
        if ours and plain == ours:
            return Distance.SHORTENED
        if len(words) == 1 and english.lemma(words[0], "verb"):
            relation = self._relation(ours, "verbs", "agents", "objects")
            if relation == "works_at" and self.is_agent(column) and not all(map(self._is_body, column.types)):
                return None
            acts = {english.root(verb) for verb in verbs_for(parts[0], english)} if len(parts) == 1 else set()
            if theirs <= acts or (relation and relation == self._relation(theirs, "verbs")):
                return Distance.SHORTENED
        dropped = {part for part in parts if english.root(part) not in plain}
        if (
            not plain
            or not plain < ours
            or dropped & {*word_list("qualifiers"), *nouns("lesser"), *grammar("ended")}
        ):
            return None
        if dropped <= set(word_list("locators")):
            return Distance.SHORTENED
        is_head = parts[-1] not in dropped and len(parts) == 2 and self.classifies(column)
        return Distance.PARTIAL if is_head and not english.is_inflected_verb(parts[0]) else None

    def _may_be_the_other_end(self, word: str, column: Column) -> bool:
        """Whether a word shares only its root with the key, as "dependents" does with `depends_on`."""
        english, is_passive = self._english, column.key.endswith("_by")
        for part in self._words(column):
            if english.root(part) != english.root(word) or english.singular(part) == english.singular(word):
                continue
            if english.lemma(word, "verb"):
                is_known = english.lemma(part, "verb") or self.is_agent(column)
                return not (is_known or english.singular(part) in word_list("needs"))
            if verbs_for(english.singular(word), english):
                return not is_passive
            return (
                is_passive
                or not english.lemma(part, "verb")
                or english.singular(word) not in word_list("needs")
            )
        return False

    def may_change(self, column: Column) -> bool:
        """Whether a key says how things stand now. Who wrote or founded a thing stays so."""
        name = self._relation(self._roots(column), "verbs", "agents")
        first = column.key.partition("_")[0]
        if first.endswith("s") and not self._english.lemma(first, "noun"):
            return True
        is_done = first.endswith("ed") or column.kind == "date"
        return general_relations(self._english)[name].lasting if name else not is_done

    def _adds_nothing(self, first: str, second: str, column: Column) -> bool:
        """As in "co-authored", "kinds of permission", "last updated" and "first released"."""
        if first in column.key.split("_"):
            return False
        if column.kind != "date":
            return column.several and first in ("co", *word_list("sorts"))
        renews = self._english.lemma(second, "verb") in word_list("renewing")
        return first == "last" if renews else first in ("first", "originally")

    def _is_generic(self, word: str, column: Column) -> bool:
        word = self._english.singular(word)
        if word in ("date", "year"):
            return column.kind == "date"
        if word in word_list("addresses"):
            is_locator = column.key.rpartition("_")[2] in word_list("locators")
            is_locator |= "://" in next(iter(column.items.values()))[0].text
            return is_locator and not column.key.endswith(f"_{word}")
        return word in word_list("generic") or (
            word == "person" and column.key.split("_")[0] in nouns("people")
        )

    def _words_of(self, column: Column) -> list[str]:
        """A key's words without "is", "date", a unit and the like, unless it has no others."""
        parts = [part for part in column.key.split("_") if part not in self._small]
        if len(parts) > 1 and column.kind == "number" and parse_quantity(f"1 {parts[-1]}"):
            parts = parts[:-1]
        return [part for part in parts if not self._is_generic(part, column)] or parts

    def _roots(self, column: Column) -> frozenset[str]:
        return frozenset(map(self._english.root, self._words(column)))

    def classifies(self, column: Column) -> bool:
        """Whether the key says what sort of thing a page is, or how far it has come."""
        heads = {self._english.singular(column.key.rpartition("_")[2]), column.key.partition("_of_")[0]}
        return not heads.isdisjoint([*word_list("classifiers"), *nouns("stage_keys")])

    def _is_agent(self, column: Column) -> bool:
        """Whether the key is a noun for whoever acts, such as `author`."""
        if column.kind != "text" or not (parts := self._words(column)):
            return False
        noun = self._english.singular(parts[-1])
        phrases = (phrase for each in general_relations(self._english).values() for phrase in each.phrases)
        is_listed = any(phrase.use == "agents" and phrase.head == noun for phrase in phrases)
        is_listed |= any(
            " ".join(parts) in each.agent_keys for each in general_relations(self._english).values()
        )
        return is_listed or names_a_job(noun, self._english) or bool(verbs_for(noun, self._english))

    def _relation_of(self, roots: frozenset[str], *uses: str) -> str:
        """The relation of general English that these roots name outright."""
        for relation in general_relations(self._english).values():
            if any(p.use in uses and not p.loose and set(p.roots) == roots for p in relation.phrases):
                return relation.name
            if "agents" in uses and any(self._english.content(key) == roots for key in relation.agent_keys):
                return relation.name
        return ""


def stand_in(column: Column) -> str:
    """A value to try a wording with. It means nothing, so that only the wording is judged."""
    return {"date": "2019", "number": "4"}.get(column.kind, "Bolt")


def _assumed(column: Column, distance: Distance, content: Run) -> Key:
    return Key(column, distance, (f'"{said(content)}" means {column.key}.',))
