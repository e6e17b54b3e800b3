"""How the words around a value join it to a subject: by which key, and which of the two holds that key."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

from secondsource.agent.engines.local.brain.plain.keys import Distance, Key, KeyNames, Wanted, stand_in
from secondsource.agent.engines.local.brain.tokens import (
    SMALL,
    Run,
    after,
    has,
    is_a,
    said,
    without,
    word_list,
)
from secondsource.graphstore.graph.language.fields import Column
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import grammar

Form = Literal["noun", "noun_of", "active", "passive", "participle", "bare"]
"""As in "has the author", "is the author of", "wrote", "was written by", "was created in" and "is"."""

_LONGEST_CUE = 4
_OPENERS = ("be", "have", "do", "relatives", "idle", "negators", "only")


@dataclass(frozen=True)
class Cue(Key):
    form: Form = "noun"
    forward: bool = True
    """The subject holds the key, and the object is its value."""
    negated: bool = False
    only: bool = False
    definite: bool = False
    """As in "is the author of", which leaves room for no other."""


class Cues:
    def __init__(self, reader: Reader, keys: KeyNames) -> None:
        self._reader, self._english, self._keys = reader, reader.english, keys
        self.in_phrase = cache(self._in_phrase)

    def could_join(self, before: Run, behind: Run) -> bool:
        """Whether the words are few, and of one clause. No model is asked."""
        content = _content((*before, *behind))
        rest = after(before, *_OPENERS)
        rest = without(rest, "be") if before and before[0].word == "whose" else rest
        is_one_clause = not has((*rest, *behind), "be", "have", "do", "relatives")
        return is_one_clause and len(content) <= _LONGEST_CUE and all(each.word.isalnum() for each in content)

    def _in_phrase(self, before: Run, behind: Run, types: frozenset[str], wanted: Wanted = None) -> list[Cue]:
        """The keys of these types by which the words before and behind a value may join it to a subject."""
        before = _without_one_of(before)
        both = (*before, *behind)
        negators = [token for token in both if is_a(token, "negators")]
        if len(negators) > 1 or not self.could_join(before, behind):
            return []
        found = []
        for cue in self._cues(before, behind, types, wanted):
            is_state = cue.form in ("noun", "noun_of", "bare") and cue.column.kind != "date"
            is_past = has(both, "past") or "never" in said(both)
            is_finite = cue.form == "participle" and cue.column.names_pages and not has(before, "be")
            is_past |= (cue.form == "active" or is_finite) and any(
                self._is_past(each.word) for each in _content(before)[:1]
            )
            if is_past and (
                (is_state and not self._keys.is_agent(cue.column)) or self._keys.may_change(cue.column)
            ):
                # A page says how things stand, and not how they stood.
                if negators:
                    continue
                cue = replace(cue, assumptions=(*cue.assumptions, f"The {cue.column.key} is as it was."))
            definite = cue.form == "noun_of" and said(after(before, *_OPENERS)[:1]) == "the"
            found.append(replace(cue, negated=bool(negators), only=has(both, "only"), definite=definite))
        return found

    def _cues(self, before: Run, behind: Run, types: frozenset[str], wanted: Wanted) -> Iterator[Cue]:
        content, keys = _content((*before, *behind)), self._keys
        form = self._form(content, before)
        verb = content[0] if form in ("active", "passive", "participle") and content[0] in before else None
        lemma = self._english.lemma(verb.word, "verb") if verb and form != "passive" else None
        named = keys.by_own_words(content, types)
        if verb and len(content) > 1 and lemma in (*word_list("sorting"), *word_list("carrying")):
            # The verb of "names Marlpit as its successor" is no part of a key.
            named = [key for key in named if key.distance is Distance.EXACT]
        if named:
            yield from (cue for key in named for cue in self._directed(key, form, before))
        elif not content or (len(content) == 1 and lemma in word_list("sorting")):
            yield from self._bare(before, behind, types)
        elif len(content) == 1 and lemma in word_list("placing") and said(before[-1:]) == "in":
            yield from (Cue(column, Distance.SHORTENED, form="bare") for column in self.places(types))
        elif verb and len(content) > 1:
            yield from self._verb_and_noun(before.index(verb), lemma, before, behind, types, wanted)
        elif verb:
            for key in keys.by_near_words(
                content, types, wanted, lambda column: self._of_acme(column, form, before)
            ):
                yield from self._directed(key, form, before)
        else:
            yield from (
                cue
                for key in keys.as_noun(content, types, wanted)
                for cue in self._directed(key, form, before)
            )

    def _verb_and_noun(
        self, at: int, lemma: str | None, before: Run, behind: Run, types: frozenset[str], wanted: Wanted
    ) -> Iterator[Cue]:
        """ "Lists Marlpit as a client", "grants five permissions": the verb adds nothing to the noun."""
        noun = _content((*before[at + 1 :], *behind))
        if lemma in (*word_list("sorting"), *word_list("carrying")):
            is_equated = (
                said(before[at + 1 : at + 2]) == "as" and not behind and is_a(before[-1], "prepositions")
            )
            for key in self._keys.as_noun(noun, types, wanted):
                yield from self._directed(key, "noun_of" if is_equated else "noun", before)
            return
        for key in self._keys.by_own_words(noun, types):
            column, is_active = key.column, not has(before[:at], "be")
            cues = self.in_phrase(before[: at + 1], (), types, frozenset({column})) if is_active else []
            if named := [cue for cue in cues if cue.column is column]:
                yield from (replace(cue, assumptions=(*key.assumptions, *cue.assumptions)) for cue in named)
            elif (wanted is None or column in wanted) and self._keys.is_carried(column, before, behind, noun):
                assumed = (*key.assumptions, f'"{before[at].word}" says only what is under {column.key}.')
                yield Cue(column, Distance.NEAR, assumed)

    def _of_acme(self, column: Column, form: Form, before: Run) -> str:
        """The verb's phrase as a sentence about Acme and a value of this key."""
        cue = next(self._directed(Key(column), form, before), None)
        phrase = said(without(before, "negators", "relatives", "idle", "only", "do"))
        phrase = phrase.removesuffix(" to") if has(before, "idle") else phrase
        if column.kind == "date" and not is_a(before[-1], "prepositions"):
            phrase += " in"
        ends = ("Acme", stand_in(column))[:: 1 if cue and cue.forward else -1]
        return f"{ends[0]} {phrase} {ends[1]}." if cue else ""

    def _form(self, content: Run, before: Run) -> Form:
        if not content:
            return "bare"
        if content[0] not in before:
            return "participle" if not before and self._is_participle(content[0].word) else "noun"
        lead = without(before[: before.index(content[0])], "idle", "negators", "relatives", "only")
        is_shaded = len(content) > 1 and content[0].word in ("last", "first", "originally", "co")
        word, last = content[is_shaded].word, after(before[::-1], "articles")[0]
        is_verb = self._english.lemma(word, "verb") and not without(lead, "be", "have", "do")
        if is_verb and self._is_participle(word):
            is_passive = has(lead, "be") or (not lead and is_a(last, "prepositions"))
            return "passive" if last.word == "by" else "participle" if is_passive else "active"
        if is_verb and before[0].word != "whose" and (word.endswith("ing") or not has(lead, "be", "have")):
            return "active"
        is_equated = has(lead, "be") and not has(lead, "prepositions")
        return "noun_of" if is_equated and last.word in ("of", "for", "to", "on", "at", "in") else "noun"

    def _directed(self, key: Key, form: Form, before: Run) -> Iterator[Cue]:
        """Under `author` and `replaced_by` it is the value that acts, and under `requires` the page."""
        column, parts = key.column, key.column.key.split("_")
        value_acts = parts[-1] == "by" or self._keys.is_agent(column)
        last = said(after(before[::-1], "articles")[:1])
        ways, joins_things = [True], column.names_pages or value_acts
        if column.kind != "text":
            ways = [] if form == "passive" or (form == "noun_of" and column.kind != "number") else ways
        elif (
            form == "noun"
            and joins_things
            and last in ("of", "for")
            and not has(before[:2], "have", "owning")
        ):
            # "Is among the dependencies of".
            ways = [False] if has(before, "be") else []
        elif form == "noun_of":
            ways = [parts[-1] == last and parts[0] != last]
        elif form != "noun" and column.names_pages and parts[-1] == "from" != last:
            # To buy from a firm is not to buy it.
            ways = []
        elif form != "noun" and last in word_list("prepositions") and not _suits(last, form, parts, key):
            ways = []
        elif form == "participle" and value_acts and last in word_list("prepositions"):
            # "Is written in Rust" says nothing of an author.
            ways = [] if has(before, "be") else [False]
        elif form in ("active", "passive"):
            # Under `using` or `starring` either side may act, and only one of them is a page.
            is_open = parts[0].endswith("ing") and not column.names_pages
            ways = [] if is_open else [value_acts == (form == "passive")]
        return (Cue(column, key.distance, key.assumptions, form, forward) for forward in ways)

    def _bare(self, before: Run, behind: Run, types: frozenset[str]) -> Iterator[Cue]:
        """With no word for its key, a value can only say what sort of thing a page is, or where."""
        small = {token.word for token in (*before, *behind) if is_a(token, "have", "do", "prepositions")}
        small -= set(word_list("have")) if has(before, "be") else set()
        places = self.places(types)
        for column in self._reader.fields.columns:
            if column.kind != "text" or not column.types & types or column.key == "title":
                continue
            if self._keys.classifies(column):
                if small <= {"in", "as", "under", "to", "into", "at"}:
                    yield Cue(column, form="bare")
            elif self._may_stand_alone(column) and small <= ({"in", "as"} if column in places else {"as"}):
                yield Cue(column, Distance.PARTIAL, (f"It is the {column.key} that is meant.",), "bare")

    def places(self, types: frozenset[str]) -> frozenset[Column]:
        """The keys that say where such pages are."""
        keys = {
            *word_list("regions"),
            *(item.key for item in self._reader.catalogue.attributes.in_group(types, ["place"])),
        }
        return frozenset(
            c for c in self._reader.fields.columns if c.key in keys and c.types & types and not c.names_pages
        )

    def _may_stand_alone(self, column: Column) -> bool:
        """Whether a page mostly has one such value, which is no page and nobody."""
        is_single = sum(len(items) > 1 for items in column.items.values()) * 4 <= len(column.items)
        is_single &= len(column.key.split("_")) == 1 or column in self.places(frozenset(column.types))
        return is_single and not (
            column.names_pages or self._keys.is_agent(column) or column.key.endswith("_by")
        )

    def _is_past(self, word: str) -> bool:
        return self._english.is_inflected_verb(word) and not word.endswith(("s", "ing"))

    def _is_participle(self, word: str) -> bool:
        return self._is_past(word) or word in (*grammar("same_in_the_past"), "spread")


def _suits(preposition: str, form: Form, parts: list[str], key: Key) -> bool:
    """Whether a verb with this preposition says what its key does: `forked_from` is no "forked into"."""
    if parts[-1] in word_list("prepositions") and parts[-1] != "by":
        return preposition.replace("upon", "on") == parts[-1] or (form == "passive" and parts[-1] == "on")
    # "Is required for" turns `requires` round.
    is_turned = form == "participle" and key.column.names_pages and preposition != "under"
    return not is_turned and (preposition not in ("from", "into") or key.distance is Distance.NEAR)


def _content(run: Run) -> Run:
    return without(run, *SMALL, "negators", "only")


def _without_one_of(run: Run) -> Run:
    """ "Is one of the authors of" and "is among the authors of" say no more than "is an author of"."""
    for at in range(1, len(run)):
        for phrase in ("one of the", "among the"):
            end = at + len(phrase.split())
            if said(run[at:end]) == phrase and has(run[:at], "be"):
                return (*run[:at], run[at]._replace(word="a"), *run[end:])
    return run
