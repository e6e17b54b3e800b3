"""What a type's name says, and which words of a claim say the same."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache

from secondsource.graphstore.graph.language.lexicon import general_relations, nouns
from secondsource.tools.english.pipeline import English, grammar
from secondsource.tools.text.words import split_identifier, stem, word_lists, words


@dataclass(frozen=True)
class Sense:
    """A relation of general English, as one word or phrase expresses it."""

    name: str
    turned: bool = False
    """The word's actor is the relation's object: who reports to someone is managed by them."""
    symmetric: bool = False
    loose: bool = False


@dataclass(frozen=True)
class Relation:
    """One type of edge."""

    words: tuple[str, ...]
    templates: tuple[str, ...]
    head: str
    """The word that carries the meaning."""
    source_acts: bool | None
    """The source is the head's actor: true for "founded" and "founder_of", false for "founder"."""
    senses: frozenset[Sense]

    @property
    def symmetric(self) -> bool:
        return self.words[-1] == "with" or any(sense.symmetric for sense in self.senses)

    def says(self, source: str, target: str) -> list[str]:
        """The edge as a sentence, in each way that it can be put."""
        return [template.format(source=source, target=target) for template in self.templates]


@cache
def listed(name: str) -> frozenset[str]:
    """One of the lists in data/wording.toml."""
    return frozenset(word_lists(__package__, "wording")[name])


def read_type(name: str, has_literals: bool, english: English) -> Relation:
    parts = words(split_identifier(name)) or ["related", "to"]
    if parts[0] in ("has", "have") and parts[1:] and not _is_participle(parts[1], english):
        return _noun(parts[1:], english)
    stated = parts[0] in ("is", "was", "are", "were", "has") and len(parts) > 1
    parts = parts[1:] if stated else parts
    first, phrase = parts[0], " ".join(parts)
    acts: bool | None
    verb = next((word for word in parts[:2] if _is_participle(word, english)), "")
    ends_open = len(parts) > 1 and parts[-1] in grammar("plain_prepositions")
    may_act = parts[-1] != "of" and (ends_open or len(parts) == 1) and english.lemma(first, "verb")
    present = may_act and may_act != first and first.endswith("s") and not has_literals
    infinitive = may_act and ends_open and not stated
    is_verb = bool(verb) and (ends_open or len(parts) == 1 or parts[1] in grammar("plain_prepositions"))
    if is_verb and (ends_open or verb.endswith("ed") or not english.lemma(verb, "noun")):
        passive = stated or has_literals or parts[-1] == "by" or verb in grammar("adjectival")
        phrase = f"was {phrase}" if passive else phrase
        head, acts = verb, None if has_literals else parts[-1] != "by"
    elif present or infinitive:
        head, acts = first, True
    elif ends_open:
        is_held = parts[-1] in ("in", "at") and not stated and not is_agent(parts[-2], english)
        head, phrase = parts[-2], f"has a {phrase}" if is_held else f"is {phrase}"
        acts = is_agent(head, english)
    else:
        return _noun(parts, english)
    return Relation(
        tuple(parts), (f"{{source}} {phrase} {{target}}.",), head, acts, _senses_of(parts, english)
    )


def _noun(parts: Sequence[str], english: English) -> Relation:
    head = next((word for word in parts if is_agent(word, english)), parts[-1])
    noun = " ".join(parts)
    templates = (f"The {noun} of {{source}} is {{target}}.", f"{{source}} has {{target}} as a {noun}.")
    senses = _senses_of(parts, english)
    acts = False if is_agent(head, english) else True if senses else None
    return Relation(tuple(parts), templates, head, acts, senses)


def _is_participle(word: str, english: English) -> bool:
    return english.lemma(word, "verb") not in (None, word) and not word.endswith(("s", "ing"))


def is_agent(noun: str, english: English) -> bool:
    """Whether a noun names who acts (an investor), and not what is acted on (an investment)."""
    noun = english.singular(noun)
    for form in (noun, f"{noun}s"):
        if form in _uses(english):
            return _uses(english)[form]
    is_passive = noun.endswith(("ment", "ee")) or noun in listed("sorts")
    return noun.endswith(tuple(nouns("agent_endings"))) and not is_passive


def are_word_forms(word: str, other: str, english: English) -> bool:
    """Whether two words are forms of one, as "supplies" and "supplier" are."""
    return not _bases(word, english).isdisjoint(_bases(other, english))


@lru_cache(maxsize=50_000)
def _bases(word: str, english: English) -> frozenset[str]:
    wording = word_lists(__package__, "wording")
    noun = english.singular(word)
    verbs = [noun.removesuffix(old) + new for old, new in wording["derivations"] if noun.endswith(old)]
    found = {english.root(word), *(stem(verb) for verb in verbs if english.lemma(verb, "verb"))}
    families = [set(map(english.root, family)) for family in wording["families"]]
    return frozenset(found.union(*(family for family in families if family & found)))


def senses_at(said: Sequence[str], at: int, english: English) -> Iterator[tuple[Sense, int]]:
    """The senses of the phrases that start at a word, each with its length."""
    roots = tuple(map(english.root, said[at : at + 3]))
    for phrase, sense in _phrases(english).get(roots[0], ()):
        if roots[: len(phrase)] == phrase:
            yield sense, len(phrase)


def _senses_of(parts: Sequence[str], english: English) -> frozenset[Sense]:
    """Only a phrase that spans the name counts: a "former_owner" is no owner."""
    plain = (grammar("plain_prepositions") - {"to", "from"}) | listed("sorts")
    return frozenset(
        sense
        for at in range(len(parts))
        for sense, length in senses_at(parts, at, english)
        if not sense.loose and plain.issuperset([*parts[:at], *parts[at + length :]])
    )


@cache
def _phrases(english: English) -> dict[str, list[tuple[tuple[str, ...], Sense]]]:
    found: dict[str, list[tuple[tuple[str, ...], Sense]]] = {}
    for relation in general_relations(english).values():
        for phrase in relation.phrases:
            if phrase.use in ("verbs", "reversed", "agents", "objects"):
                sense = Sense(relation.name, phrase.use == "reversed", relation.symmetric, phrase.loose)
                found.setdefault(phrase.roots[0], []).append((phrase.roots, sense))
    for pair in _converses():
        for noun in pair:
            found.setdefault(english.root(noun), []).append(((english.root(noun),), Sense(pair[0])))
    return found


@cache
def _uses(english: English) -> dict[str, bool]:
    phrases = [phrase for relation in general_relations(english).values() for phrase in relation.phrases]
    found = {each.head: each.use == "agents" for each in phrases if each.use in ("agents", "objects")}
    # An employer is listed as what one works for, but acts in "employs", which is listed as reversed.
    turned = {each.roots[0] for each in phrases if each.use == "reversed"}
    found |= {head: True for head in found if head.removesuffix("er") in turned}
    return found | {noun: noun == pair[0] for pair in _converses() for noun in pair}


def _converses() -> list[list[str]]:
    return list(word_lists(__package__, "wording")["converses"])
