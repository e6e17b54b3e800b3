"""The general English of data/*.toml: relations, nouns, and the titles of jobs."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any, Literal

from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import word_lists, words

Use = Literal["verbs", "reversed", "begins", "ends", "mutual", "denies", "passives", "agents", "objects"]
VERB_USES: tuple[Use, ...] = ("verbs", "reversed", "begins", "ends", "mutual", "denies", "passives")
NOUN_USES: tuple[Use, ...] = ("agents", "objects")
_SEVERAL_TITLES = re.compile(r"\s*(?:[/;]|&|\band\b)\s*")


@dataclass(frozen=True)
class Phrase:
    use: Use
    roots: tuple[str, ...]
    head: str
    """The last word as a singular noun."""
    loose: bool


@dataclass(frozen=True)
class Relation:
    """See data/relations.toml for the fields."""

    name: str
    says: str
    phrases: tuple[Phrase, ...]
    keys: tuple[str, ...] = ()
    agent_keys: tuple[str, ...] = ()
    roles: tuple[str, ...] = ()
    extras: frozenset[str] = frozenset()
    personal: frozenset[str] = frozenset()
    by: tuple[str, ...] = ()
    on: tuple[str, ...] = ()
    implies: tuple[str, ...] = ()
    lasting: bool = False
    through: bool = False
    symmetric: bool = False


def nouns(name: str) -> Any:
    """An entry of data/nouns.toml."""
    return word_lists(__package__, "nouns")[name]


def noun_form(word: str, english: English) -> str:
    return english.singular(word).replace("-", "")


def make_relation(name: str, entry: Mapping[str, Any], english: English) -> Relation:
    lists = {key: tuple(entry.get(key, ())) for key in ("keys", "agent_keys", "roles", "by", "on", "implies")}
    sets = {key: frozenset(map(english.root, entry.get(key, ()))) for key in ("extras", "personal")}
    flags = {key: entry.get(key, False) for key in ("lasting", "through", "symmetric")}
    phrases = (*_phrases(entry, False, english), *_phrases(entry.get("loose", {}), True, english))
    fields: dict[str, Any] = {**lists, **sets, **flags}
    return Relation(name, entry["says"], phrases, **fields)


@cache
def general_relations(english: English) -> Mapping[str, Relation]:
    entries = word_lists(__package__, "relations")
    return {name: make_relation(name, entry, english) for name, entry in entries.items()}


def _phrases(entry: Mapping[str, Any], loose: bool, english: English) -> Iterator[Phrase]:
    for use in (*VERB_USES, *NOUN_USES):
        for phrase in entry.get(use, ()):
            parts = phrase.split()
            yield Phrase(use, tuple(map(english.root, parts)), noun_form(parts[-1], english), loose)


def names_a_job(noun: str, english: English) -> bool:
    return noun_form(noun, english) in nouns("people")


def may_name_an_agent(noun: str, english: English) -> bool:
    return names_a_job(noun, english) or noun_form(noun, english).endswith(tuple(nouns("agent_endings")))


def verbs_for(noun: str, english: English) -> list[str]:
    """What an editor or a maintainer does."""
    noun = english.singular(noun)
    stems = [noun[:-2], noun[:-1], noun[:-3]] if noun.endswith(("er", "or")) else []
    return [stem for stem in stems if english.lemma(stem, "verb") == stem]


def title_words(title: str, english: English) -> frozenset[str]:
    spelled = " ".join(nouns("abbreviations").get(word, word) for word in words(title.replace(".", "")))
    found = english.content(spelled)
    return found - {english.root("officer")} if "chief" in found else found


def same_job(claimed: str, recorded: str, english: English) -> bool:
    """A claim may shorten a title ("partner" for "managing partner"), but not promote a deputy."""
    wanted = title_words(claimed, english)
    lesser = {english.root(word) for word in nouns("lesser")}
    for title in [recorded, *_SEVERAL_TITLES.split(recorded)]:
        held = title_words(title, english)
        if wanted and wanted <= held and not (held - wanted) & lesser:
            return True
    return False


def titles_in(role: str) -> list[str]:
    """The separate titles of "co-founder and chair"."""
    return [title for title in _SEVERAL_TITLES.split(role.replace(",", "/")) if title]
