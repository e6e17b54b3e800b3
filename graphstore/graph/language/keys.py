"""What a frontmatter key means: which relation, and which end of the edge is the one who acts."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from secondsource.graphstore.graph.language.lexicon import (
    NOUN_USES,
    Phrase,
    Relation,
    general_relations,
    make_relation,
    may_name_an_agent,
    names_a_job,
    noun_form,
    nouns,
    verbs_for,
)
from secondsource.tools.english.pipeline import English, grammar
from secondsource.tools.text.words import words


@dataclass(frozen=True)
class Sense:
    """What one kind of stored edge means."""

    relation: str
    flipped: bool
    """The edge's target is the one who acts, as with `author`."""
    role: str = ""


class Keys:
    def __init__(self, classes: Mapping[str, str], bodies: Collection[str], english: English) -> None:
        """`classes` says whether each page type is a person, an event or other. `bodies` have staff."""
        self.english, self._types, self._bodies = english, classes, bodies
        self.relations = dict(general_relations(english))
        """Those of general English, and one for each key seen that is none of them."""
        self.jobs: dict[str, str] = {}
        self._senses: dict[tuple[str, str, str], Sense] = {}

    def sense(self, edge_type: str, source_type: str, target_type: str) -> Sense:
        key = (edge_type, source_type, target_type)
        if key not in self._senses:
            self._senses[key] = self._general_sense(*key) or self._own_sense(*key)
        return self._senses[key]

    def _class_of(self, page_type: str) -> str:
        return self._types.get(page_type, "other")

    def _is_person(self, page_type: str) -> bool:
        return self._class_of(page_type) == "person"

    def _general_sense(self, key: str, source_type: str, target_type: str) -> Sense | None:
        parts = key.removeprefix("co_").split("_")
        lists_people = self._class_of(source_type) == "event" and self._is_person(target_type)
        if lists_people and parts[0] in ("on", "in", "at") and parts[-1] in nouns("events"):
            return Sense("attended", True)
        for relation in general_relations(self.english).values():
            flipped = self._direction(relation, key, parts, (source_type, target_type))
            if flipped is None:
                continue
            agent, patient = (target_type, source_type) if flipped else (source_type, target_type)
            suited = all(
                not page_type or not classes or self._class_of(page_type) in classes
                for page_type, classes in ((agent, relation.by), (patient, relation.on))
                if classes != ("other",) or self._is_person(page_type)
            )
            # The `staff` of an album do not work at it, whereas a person's `employer` may be anything.
            is_listed_as_staff = relation.name == "works_at" and flipped and key != "works_at"
            if suited and is_listed_as_staff and patient not in self._bodies:
                return Sense("member_of", flipped)
            if suited:
                return Sense(relation.name, flipped)
        return None

    def _direction(
        self, relation: Relation, key: str, parts: list[str], ends: tuple[str, str]
    ) -> bool | None:
        """Whether a key's values are the ones who act in a relation; None if the key does not name it."""
        spaced = " ".join([*parts[:-1], self.english.singular(parts[-1])])
        if key == relation.name or spaced in relation.keys:
            return False
        if {spaced, " ".join(parts)} & set(relation.agent_keys):
            return True
        strict = [phrase for phrase in relation.phrases if not phrase.loose]
        kept = [part for part in parts if part not in grammar("plain_prepositions") - {"to", "up"}]
        for phrase in strict:
            if (
                phrase.use in NOUN_USES
                and is_phrase(phrase, kept, self.english)
                and not self._reads_as_verb(kept, ends)
            ):
                return (phrase.use == "agents") != (parts[-1] in ("of", "at", "to", "for"))
        roots = self.english.content(" ".join(parts))
        for phrase in strict:
            content = set(phrase.roots) - grammar("plain_prepositions")
            if phrase.use in ("verbs", "reversed") and content == roots:
                if phrase.use == "reversed" and not set(phrase.roots) <= set(map(self.english.root, parts)):
                    continue
                if parts[-1] == "from" and "from" not in phrase.roots:
                    # To buy from a firm is not to buy it.
                    continue
                names_people = self._is_person(ends[1]) and not self._is_person(ends[0])
                if names_people and phrase.use == "verbs" and (relation.by == ("person",) or len(parts) == 1):
                    return relation.by == ("person",) or not parts[0].endswith("ed")
                return (parts[-1] == "by") != (phrase.use == "reversed")
        return None

    def _reads_as_verb(self, parts: Sequence[str], ends: tuple[str, str]) -> bool:
        """Whether a key's first word is a verb whose subject is the page: `advises`, `reports_to`."""
        first = parts[0] if parts else ""
        if self.english.lemma(first, "verb") in (None, first):
            return False
        if not (first.endswith("s") and self.english.lemma(first, "noun")) or len(parts) > 1:
            return True
        if self._is_person(ends[0]) != self._is_person(ends[1]):
            return self._is_person(ends[0])
        return self._is_person(ends[0]) or not may_name_an_agent(first, self.english)

    def _own_sense(self, key: str, source_type: str, target_type: str) -> Sense:
        """A key that general English does not list becomes a relation that answers to the key's own words."""
        parts = key.replace("co_", "co-").split("_")
        spaced, content = (
            " ".join(parts),
            [part for part in parts if part not in grammar("plain_prepositions")],
        )
        lists_people = self._is_person(target_type) and not self._is_person(source_type)
        is_type = self.english.singular(parts[-1]) == type_noun(target_type, self.english)
        if (
            not content
            or parts[-1] == "by"
            or (self._reads_as_verb(parts, (source_type, target_type)) and not is_type)
        ):
            # In `appearing: [Ann]` it is Ann who appears.
            taking_part = lists_people and parts[0].endswith("ing")
            flipped = taking_part or (parts[-1] == "by" and bool(content))
            name, verb = key.removesuffix("_by") if flipped else key, " ".join(content or parts)
            agents = [self.english.root(verb) + ending for ending in ("er", "or")]
            if content and parts[-1] in ("from", "to"):
                # The word says which way it goes, so a claim must have it too.
                verb = f"{verb} {parts[-1]}"
            implies = ["attended"] if taking_part and self._class_of(source_type) == "event" else []
            says = f"is {spaced} at" if taking_part else name.replace("_", " ")
            return self._add(
                name, flipped, {"says": says, "verbs": [verb], "agents": agents, "implies": implies}
            )
        noun = " ".join([*content[:-1], self.english.singular(content[-1])])
        if parts[-1] in grammar("plain_prepositions"):
            return self._add(key, False, {"says": f"is {spaced}", "agents": [noun], "verbs": [noun]})
        entry: dict[str, object] = {
            "says": f"is the {noun} of",
            "agents": [noun],
            "verbs": self._verbs_for(noun),
        }
        if noun == type_noun(target_type, self.english):
            entry = {"says": f"is the {noun} of"}
        name = "_".join(words(noun)) + "_of"
        if lists_people:
            self.jobs[name] = noun
            # A lab's director works there. An album's producer and a meeting's chair do not.
            is_staff = source_type in self._bodies and names_a_job(noun.split()[-1], self.english)
            implies = ["works_at"] if is_staff else []
            # On a course's page, the `course_director` is its director.
            plain = "_".join(parts[1:]) if parts[0] == type_noun(source_type, self.english) else ""
            general = self._general_sense(plain, source_type, target_type) if plain else None
            entry["implies"] = [*implies, general.relation] if general and general.flipped else implies
        return self._add(name, True, entry, self.jobs.get(name, ""))

    def _verbs_for(self, noun: str) -> list[str]:
        """What an editor or a host does."""
        is_own_verb = noun not in self._types and self.english.lemma(noun, "verb") == noun
        return [*verbs_for(noun, self.english), *[noun] * is_own_verb][:1]

    def _add(self, name: str, flipped: bool, entry: dict[str, object], role: str = "") -> Sense:
        if name not in self.relations:
            self.relations[name] = make_relation(name, entry | {"lasting": True}, self.english)
        return Sense(name, flipped, role)


def may_be_mutual(key: str, english: English) -> bool:
    """Whether a key or relation may hold both ways though one page lists it, as `clashes_with` does."""
    first, last = key.partition("_")[0], key.rpartition("_")[2]
    noun = english.singular(key.removesuffix("_of").rpartition("_")[2])
    for relation in general_relations(english).values():
        called = {*relation.agent_keys, *(each.head for each in relation.phrases if each.use == "agents")}
        if key == relation.name or noun in called:
            return relation.symmetric
    is_active = first.endswith("s") and english.lemma(first, "verb") and not english.lemma(first, "noun")
    is_a_part = noun in nouns("referring") or names_a_job(noun, english) or verbs_for(noun, english)
    return last == "with" or not (is_active or is_a_part or last in ("by", "on", "from", "in", "at"))


def type_noun(page_type: str, english: English) -> str:
    return english.singular((words(page_type) or [""])[-1])


def is_phrase(phrase: Phrase, parts: Sequence[str], english: English) -> bool:
    """Whether these words are the noun phrase, in the singular or the plural."""
    if not parts or noun_form(parts[-1], english) != phrase.head:
        return False
    return tuple(map(english.root, parts[:-1])) == phrase.roots[:-1]
