"""A brain's types and relations, joined to the English words for them."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import IntEnum

from secondsource.graphstore.graph.brain.records import Vocabulary
from secondsource.graphstore.graph.language.attributes import Attributes
from secondsource.graphstore.graph.language.keys import Keys, is_phrase, type_noun
from secondsource.graphstore.graph.language.lexicon import (
    NOUN_USES,
    VERB_USES,
    Phrase,
    Relation,
    general_relations,
    make_relation,
    may_name_an_agent,
    names_a_job,
    noun_form,
    nouns,
    same_job,
    titles_in,
)
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Word
from secondsource.tools.text.words import words

Types = Collection[str]
"""The page types that a thing may have. Empty means any."""


class Fit(IntEnum):
    """How well a relation suits the two things that it would join."""

    NONE = 0
    PLAUSIBLE = 1
    RECORDED_BACKWARDS = 2
    RECORDED = 3


@dataclass(frozen=True)
class Match:
    relation: Relation
    phrase: Phrase
    words: tuple[Word, ...]


def _is_plain_noun(word: Word) -> bool:
    return word.is_noun and word.dep == "nsubj" and not word.kids("prep")


class Catalogue:
    def __init__(self, vocabulary: Vocabulary, english: English) -> None:
        self.english = english
        self.vocabulary = vocabulary
        self.attributes = Attributes(vocabulary, english)
        self.ends: dict[str, set[tuple[str, str]]] = defaultdict(set)
        """For each relation that the brain records, the types that it joins."""
        self.roles: set[str] = set()
        self._classes = {page_type: self._classify(page_type) for page_type in vocabulary.types}
        self._entailed: dict[tuple[str, str], set[str]] = {}
        self._keys = Keys(self._classes, set(filter(self.is_body, vocabulary.types)), english)
        self.relations, self.sense = self._keys.relations, self._keys.sense
        for signature in vocabulary.relations:
            sense = self.sense(signature.type, signature.source_type, signature.target_type)
            ends = (signature.source_type, signature.target_type)
            roles = {*signature.roles, sense.role} - {""}
            self.roles |= roles
            for relation in self.entailed(sense.relation, " / ".join(roles)):
                self.ends[relation].add((ends[1], ends[0]) if sense.flipped else ends)
        for attribute in vocabulary.attributes:
            if attribute.key in nouns("job_keys") and self.is_person(attribute.page_type):
                self.roles |= set(attribute.values)
        titles = [words(title.split(" of ")[0]) for role in self.roles for title in titles_in(role)]
        self._job_nouns = {
            title[-1]
            for title in titles
            if title
            and (may_name_an_agent(title[-1], english) or not any(names_a_job(w, english) for w in title))
        }
        self._add_event_verbs()

    def class_of(self, page_type: str) -> str:
        return self._classes.get(page_type, "other")

    def is_person(self, page_type: str) -> bool:
        return self.class_of(page_type) == "person"

    def is_dealing(self, page_type: str) -> bool:
        return self._type_noun(page_type) in nouns("dealings")

    def is_momentary(self, page_type: str) -> bool:
        """A meeting, memo or project has its day, and whoever led it did so for good. A company goes on."""
        has = {group for group in ("date", "start", "end") if self.attributes.in_group([page_type], [group])}
        return (
            self.class_of(page_type) == "event"
            or self.is_dealing(page_type)
            or has == {"date"}
            or "end" in has
        )

    def types_named(self, noun: str) -> frozenset[str]:
        """The page types that a common noun can mean."""
        noun = self.english.singular(noun)
        named = {page_type: self._type_noun(page_type) for page_type in self._classes}
        kin = {word for group in nouns("types") if noun in group for word in group}
        if "person" in kin:
            return frozenset(filter(self.is_person, named))
        exact = frozenset(page_type for page_type, name in named.items() if name == noun)
        return exact or frozenset(page_type for page_type, name in named.items() if name in kin)

    def can_call(self, page_type: str, noun: str) -> bool:
        """Whether "the <noun>" can refer to a page of this type."""
        pair = {self.english.singular(noun), self._type_noun(page_type)}
        return page_type in self.types_named(noun) or any(pair <= set(group) for group in nouns("types"))

    def is_body(self, page_type: str) -> bool:
        """Whether pages of this type are organisations, by their name or by having a headcount."""
        noun, bodies = (
            self._type_noun(page_type),
            {*nouns("bodies"), *nouns("employers"), *nouns("institutions")},
        )
        is_kin = any(noun in group and group[0] in bodies for group in nouns("types"))
        return noun in bodies or is_kin or bool(self.attributes.in_group([page_type], ["headcount"]))

    def is_employer(self, page_type: str) -> bool:
        """Whether pages of this type have staff, as clients and suppliers may."""
        employs = any(target == page_type for _, target in self.ends.get("works_at", ()))
        return employs or bool(self.attributes.in_group([page_type], ["headcount"]))

    def is_job(self, noun: str) -> bool:
        singular = self.english.singular(noun)
        return (names_a_job(noun, self.english) and singular != "person") or singular in self._job_nouns

    def job_in(self, relation: str, role: str) -> str:
        """A key such as `treasurer` is a job as well as a relation."""
        return role or self._keys.jobs.get(relation, "")

    def entailed(self, relation: str, role: str) -> set[str]:
        """A relation, and those that follow from it or from the job that goes with it."""
        if (relation, role) not in self._entailed:
            self._entailed[relation, role] = self._follow(relation, self.job_in(relation, role))
        return self._entailed[relation, role]

    def _follow(self, relation: str, role: str) -> set[str]:
        found = {relation}
        for title in titles_in(role):
            parts = title.split()
            for other in self.relations.values():
                named = any(
                    phrase.use == "agents" and not phrase.loose and is_phrase(phrase, parts, self.english)
                    for phrase in other.phrases
                )
                if named or any(same_job(job, title, self.english) for job in other.roles):
                    found.add(other.name)
        return found | {implied for name in found for implied in self.relations[name].implies}

    def fit(self, relation: Relation, agent: Types, patient: Types) -> Fit:
        def suits(types: Types, recorded: str) -> bool:
            return not types or not recorded or recorded in types

        ends = self.recorded_ends(relation.name)
        if any(suits(agent, source) and suits(patient, target) for source, target in ends):
            return Fit.RECORDED
        if any(source in patient and target in agent for source, target in ends):
            return Fit.RECORDED if relation.symmetric else Fit.RECORDED_BACKWARDS
        for types, classes in ((agent, relation.by), (patient, relation.on)):
            if types and classes and not any(self.class_of(page_type) in classes for page_type in types):
                return Fit.NONE
        # Where a brain records who backs a company, a person who does would be recorded too.
        if (
            relation.through
            and any(map(self.is_person, agent))
            and any(suits(patient, far) for _, far in ends)
        ):
            return Fit.RECORDED
        return Fit.PLAUSIBLE if relation.name in general_relations(self.english) else Fit.NONE

    def recorded_ends(self, relation: str) -> set[tuple[str, str]]:
        """The types that a relation joins, directly or over a go-between."""
        ends = set(self.ends.get(relation, ()))
        if self.relations[relation].through:
            ends |= {(source, far) for source, near in ends for _, far in self.beyond(near)}
        return ends

    def beyond(self, page_type: str) -> set[tuple[str, str]]:
        """For a deal, grant or the like: the relation and type of whoever it is for."""
        if not self.is_dealing(page_type):
            return set()
        return {
            (relation, source)
            for relation, ends in self.ends.items()
            for source, target in ends
            if target == page_type
            and (relation == "received" or relation.endswith(f"{self._type_noun(source)}_of"))
        }

    def joining(self, one: Types, other: Types, directly: bool = False) -> list[tuple[str, bool]]:
        """The recorded relations between two types, each with whether `one` is its source."""
        found = {
            (relation, forward)
            for relation in self.ends
            for source, target in (self.ends[relation] if directly else self.recorded_ends(relation))
            for forward, near, far in ((True, source, target), (False, target, source))
            if near in one and far in other
        }
        return sorted(found)

    def verb_matches(self, present: Sequence[Word]) -> list[Match]:
        by_root = {word.root: word for word in reversed(present)}
        return [
            Match(relation, phrase, tuple(by_root[root] for root in phrase.roots))
            for relation, phrase in self._phrases()
            if phrase.use != "agents" and all(root in by_root for root in phrase.roots)
            if phrase.use in VERB_USES or by_root[phrase.roots[-1]].is_noun
            # "The draft is late" names no act, though "Acme's purchase of Bolt" does.
            if phrase.use == "objects"
            or len(phrase.roots) > 1
            or not _is_plain_noun(by_root[phrase.roots[0]])
            if not (phrase.loose or phrase.use == "mutual") or not by_root[phrase.roots[0]].is_noun
        ]

    def noun_matches(self, noun: Word, modifiers: Sequence[Word]) -> list[Match]:
        by_root = {word.root: word for word in modifiers}
        forms = {noun_form(form, self.english) for form in (noun.lower, noun.lower.removeprefix("co-"))}
        forms.add(noun_form(noun.lower.removeprefix("ex-"), self.english))
        return [
            Match(relation, phrase, (*(by_root[root] for root in phrase.roots[:-1]), noun))
            for relation, phrase in self._phrases()
            if phrase.use in NOUN_USES and phrase.head in forms
            if all(root in by_root for root in phrase.roots[:-1])
        ]

    def recorded_relations_named(self, word: Word) -> set[str]:
        """The brain's relations that this one word names outright, as "founded" and "founder" do."""
        matches = []
        if word.is_verb:
            matches = [
                match for match in self.verb_matches([word]) if match.phrase.use in ("verbs", "reversed")
            ]
        elif word.is_noun and word.dep != "compound" and not self.types_named(word.lower):
            matches = [match for match in self.noun_matches(word, ()) if match.phrase.use == "agents"]
        return {match.relation.name for match in matches if not match.phrase.loose} & self.ends.keys()

    def _add_event_verbs(self) -> None:
        """In a brain of visits, "Ann visited Acme" says that she attended one."""
        events = [self._type_noun(page_type) for _, page_type in sorted(self.ends.get("attended", ()))]
        verbs = [noun for noun in events if self.english.lemma(noun, "verb") == noun]
        attended = self.relations["attended"]
        added = make_relation("", {"says": "", "loose": {"mutual": verbs}}, self.english).phrases
        self.relations["attended"] = replace(attended, phrases=(*attended.phrases, *added))

    def _phrases(self) -> Iterator[tuple[Relation, Phrase]]:
        return ((relation, phrase) for relation in self.relations.values() for phrase in relation.phrases)

    def _type_noun(self, page_type: str) -> str:
        return type_noun(page_type, self.english)

    def _classify(self, page_type: str) -> str:
        noun = self._type_noun(page_type)
        # Agents are people and funders mostly are not: their titles tell which.
        titles = [words(title) for title in self.vocabulary.examples.get(page_type, ())]
        personal = [t for t in titles if 2 <= len(t) <= 3 and not any(map(self.english.is_common, t[1:]))]
        is_staffed = bool(self.attributes.in_group([page_type], ["headcount"]))
        if noun in nouns("people") or (
            may_name_an_agent(noun, self.english) and len(personal) * 2 > len(titles) and not is_staffed
        ):
            return "person"
        return "event" if noun in nouns("events") else "other"
