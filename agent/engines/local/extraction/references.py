"""What "she", "it", "the company" and "we" refer to, by what the document has named so far."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass

from secondsource.agent.engines.local.derive.facts import facts_of
from secondsource.agent.engines.local.extraction.pieces import Piece, Wording, listed, render
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.clauses import conjuncts, is_quoted
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Name, Sentence, Word
from secondsource.tools.text.words import fold
from secondsource.tools.text.words import words as plain_words

_REMEMBERED = 12
_FEMININE = frozenset({"she", "her", "hers"})
_SAYS_WHO_WE_ARE = re.compile(
    r"""\(\s*["“']we["”']|^We at |["“']we["”'] (?:means|is|refers)""", re.IGNORECASE
)
_PIECES_IN_MIND = 2


@dataclass(frozen=True)
class _Referent:
    label: str
    slug: str | None
    person: bool | None
    """None for a name that the brain lacks."""


class Discourse:
    """What a document has named so far, by which its pronouns are resolved."""

    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._salient: list[_Referent] = []
        self._in_this_block: list[_Referent] = []
        """What the present block has named."""
        self._recent: list[_Referent] = []
        """The last few named, however far back. No pronoun is taken for them, but they put it in doubt."""
        self._section: list[str] = []
        self._people: list[str] = []
        self._subjects: list[str] = []
        self._predicate = ""
        self._group = LastGroup()
        self._feminine: dict[str, bool | None] = {}
        self._we = reader.we
        self._is_a_person: dict[str, bool] = {}
        """Whether each name that the brain lacks is a person's, as far as spaCy can tell."""

    @property
    def context(self) -> tuple[str, ...]:
        """Pages, nearest first."""
        recent = [referent.slug for referent in self._salient if referent.slug]
        return tuple(dict.fromkeys([*recent, *self._section, *self._people]))

    @property
    def topic(self) -> str:
        """Whom a fragment with no subject is about: its heading's page, or the only one in mind."""
        near = [referent.slug for referent in self._salient if referent.slug]
        slugs = self._section or (near if len(near) == 1 else ())
        return self._reader.names.title(slugs[0]) if slugs else ""

    def enter_section(self, headings: Sequence[str]) -> None:
        named = [name.slug for heading in reversed(headings) for name in self._names(heading) if name.slug]
        self._section = list(dict.fromkeys(named))

    def classify_unknown_names(self, text: str, sentences: Sequence[Sentence]) -> None:
        """Sort a block's unknown names into people and things."""
        unknown = [w for sentence in sentences for w in sentence.words if w.name and not w.name.slugs]
        if any(word.text not in self._is_a_person for word in unknown):
            with_ner_only = self._reader.english.nlp.get_pipe("ner")(self._reader.english.nlp.make_doc(text))
            people = [entity for entity in with_ner_only.ents if entity.label_ == "PERSON"]
            for word in unknown:
                is_person = any(e.start_char < word.end and word.start < e.end_char for e in people)
                self._is_a_person.setdefault(word.text, is_person)

    def return_to_topic(self) -> None:
        """A new paragraph starts from its headings, and then from what the last one named."""
        self._salient = list(dict.fromkeys([*map(self._page, self._section), *self._in_this_block]))
        self._in_this_block = []

    def forget(self) -> None:
        """No reference reaches back over a heading."""
        self._in_this_block, self._subjects, self._predicate, self._group = [], [], "", LastGroup()

    def reword(self, piece: Piece) -> str:
        """The piece with its references spelled out. What it names then comes to mind."""
        clause = [part for part in piece.wording if isinstance(part, Word)]
        parts = list(piece.wording)
        clause += [word for word in piece.words if word.name and word not in clause]
        for word in sorted(clause, key=lambda word: not word.is_noun):
            if word in parts and (found := self._replacement(word, clause)):
                phrase = [part for part in found[1] if part in parts]
                parts[parts.index(word)] = found[0]
                parts = [part for part in parts if part not in phrase]
                parts = agreeing(word, parts)
        subjects = [w.text for w in clause if w.name and w.dep.startswith("nsubj")]
        text = self.notice(self._with_predicate(piece, parts), subjects)
        self._subjects = subjects or [label for label in self._subjects if text.startswith(label)]
        self._group.follow(piece, parts)
        return text[:1].upper() + text[1:]

    def _with_predicate(self, piece: Piece, parts: Wording) -> str:
        """After "Ann attended", "so did Bo" is "Bo attended"."""
        words = [word for word in piece.words if word.lower != "so"]
        echoes = len(words) == 2 and words[0].root in grammar("auxiliaries") and words[1].name is not None
        if echoes and self._predicate:
            return f"{words[1].text} {self._predicate}"
        verbs = [word for word in [piece.head, *piece.head.kids("aux", "auxpass")] if word in parts]
        first = min(map(list(parts).index, verbs), default=0)
        self._predicate = render(parts[first:]) if first and piece.head.is_verb and not piece.aside else ""
        return render(parts)

    def notice(self, text: str, subjects: Sequence[str] = ()) -> str:
        """Bring a text's names to mind, and return it with short names made whole."""
        names, noticed = self._names(text), []
        for name in reversed(names):
            written = text[name.start : name.end]
            if name.slug:
                title = self._reader.names.title(name.slug)
                noticed.append(_Referent(title, name.slug, name.person))
                if self._spells_out(title, name.slug) and not self._spells_out(written, name.slug):
                    text = text[: name.start] + title + text[name.end :]
            elif written in subjects or name.slugs or self._is_a_person.get(written):
                noticed.append(
                    _Referent(written, None, name.person or self._is_a_person.get(written) or None)
                )
        dated = map(self._page, self._reader.events_dated(text))
        named = [*reversed(noticed), *dated]
        self._salient = list(dict.fromkeys([*named, *self._salient]))[:_REMEMBERED]
        self._recent = list(dict.fromkeys([*named, *self._recent]))[:_REMEMBERED]
        self._in_this_block = list(dict.fromkeys([*named, *self._in_this_block]))[:_REMEMBERED]
        self._people += [r.slug for r in noticed if r.slug and r.person and r.slug not in self._people]
        if _SAYS_WHO_WE_ARE.search(text):
            self._we = next((r.slug for r in reversed(noticed) if r.slug and not r.person), self._we)
        return text

    def _spells_out(self, name: str, slug: str) -> bool:
        return self._reader.brain is not None and self._reader.brain.lookup([name])[name].slugs == (slug,)

    def _names(self, text: str) -> list[Name]:
        marks = self._reader.names.marks(text, self._reader.today, self.context)
        return [mark for mark in marks if isinstance(mark, Name)]

    def _replacement(self, word: Word, clause: Sequence[Word]) -> tuple[str, list[Word]] | None:
        """The words to put for a word, and the other words that go with it."""
        if word.name or is_quoted(word, clause):
            return None
        if found := self._group.replacement(word):
            return found
        if word.is_noun:
            return self._described(word, clause)
        label = self._pronoun(word, clause)
        if label and word.lower == "there":
            return f"at {label}", []
        possessive = word.dep == "poss" or word.lower in ("its", "our", "his")
        return (f"{label}'s" if possessive else label, []) if label else None

    def _pronoun(self, word: Word, clause: Sequence[Word]) -> str | None:
        opening = clause[0]
        if self._reader.brain is None and self._is_open_to_doubt(word, clause):
            return None
        if word.lower == "its" and opening is not word and opening.lower in ("it", "we"):
            return self._pronoun(opening, clause)
        if word.lower in grammar("we") and word.text != "US":
            return self._reader.names.title(self._we) if self._we else None
        if word.lower in grammar("he_or_she"):
            wanted = word.lower in _FEMININE
            found = self._nearest(word, clause, lambda r: r.person is not False and self._may_be(r, wanted))
            if found and not found.slug and not self._is_the_only(found, wanted):
                return None
            if found:
                self._feminine[found.slug or found.label] = wanted
        elif word.lower in grammar("they") and self._group.label:
            return self._group.label
        elif word.lower in grammar("they") and not is_partitive(word):
            # A firm or a band is often "they", though not to its own people.
            found = self._nearest(word, clause, lambda referent: referent.person is False)
            found = None if found and found.slug and found.slug == self._we else found
        elif word.lower in grammar("it") and not is_dummy(word):
            found = self._nearest(word, clause, lambda referent: not referent.person)
            # With no page to say what a name is, "it" is clear only straight after it.
            found = found if found and (found.slug or found.label in self._subjects) else None
        elif word.lower == "there" and word.dep != "expl":
            found = self._nearest(word, clause, lambda r: r.person is False and self._is_place_for(r, word))
        else:
            return None
        return found.label if found else None

    def _is_open_to_doubt(self, pronoun: Word, clause: Sequence[Word]) -> bool:
        """With no pages to go by, a wrong name is worse than a pronoun, which a source can match as it is."""
        if is_partitive(pronoun) or pronoun.lower in grammar("we"):
            return False
        if pronoun.lower in grammar("they") and not self._group.label:
            return True
        subjects = [word for word in clause if word.dep.startswith("nsubj") and word.start < pronoun.start]
        if not pronoun.dep.startswith(("nsubj", "poss")):
            return True
        if pronoun.lower in grammar("it"):
            return bool(subjects)
        return any(word.name or word.lower in grammar("he_or_she") for word in subjects)

    def _nearest(
        self, word: Word, clause: Sequence[Word], suits: Callable[[_Referent], bool]
    ) -> _Referent | None:
        """ "Acme moved its office" is Acme's; but in "Acme bought it", it is anything but Acme."""
        here = {each: self._referent(each, each.name) for each in clause if each.name}
        earlier = [
            referent
            for each, referent in here.items()
            if each.start < word.start and (referent.slug or each.dep.startswith("nsubj"))
        ]
        inside = word.tag == "PRP$" or any(
            up.dep in ("relcl", "advcl", "ccomp") and up.head in clause for up in word.ancestors()
        )
        salient = [*self._salient, *map(self._page, self._section)]
        others = [referent for referent in salient if referent not in here.values()]
        return next(filter(suits, [*(earlier if inside else ()), *others]), None)

    def _page(self, slug: str) -> _Referent:
        return _Referent(self._reader.names.title(slug), slug, self._reader.names.is_person(slug))

    def _referent(self, word: Word, name: Name) -> _Referent:
        if name.slug:
            return self._page(name.slug)
        is_person = name.person if name.slugs else self._is_a_person.get(word.text) or None
        return _Referent(word.text, None, is_person)

    def _is_the_only(self, found: _Referent, feminine: bool) -> bool:
        """Among people with no page, a pronoun is spelled out only where nobody else could be meant."""
        recent = [
            referent for referent in self._recent[:4] if referent.person and self._may_be(referent, feminine)
        ]
        is_person = found.person or (self._reader.brain is not None and found.label in self._subjects)
        rivals = [r for r in recent if set(plain_words(r.label)).isdisjoint(plain_words(found.label))]
        return bool(is_person) and (not rivals or self._reader.brain is not None)

    def _is_place_for(self, referent: _Referent, there: Word) -> bool:
        """One "is there" at an event, and "works there" at anything else."""
        at_event = self._reader.catalogue.class_of(self._reader.names.type_of(referent.slug)) == "event"
        return at_event == (
            there.head is not None and there.head.root in ("be", "go") and not there.head.kids("attr")
        )

    def _may_be(self, referent: _Referent, feminine: bool) -> bool:
        """A person's own page says whether they are "he" or "she"."""
        slug, brain = referent.slug, self._reader.brain
        if slug and brain and slug not in self._feminine:
            used = {word for passage in brain.read(slug).passages for word in plain_words(passage.text)}
            kinds = {word in _FEMININE for word in used & grammar("he_or_she")}
            self._feminine[slug] = kinds.pop() if len(kinds) == 1 else None
        return self._feminine.get(slug or referent.label) in (None, feminine)

    def _described(self, noun: Word, clause: Sequence[Word]) -> tuple[str, list[Word]] | None:
        """ "The company", "that call", "her firm", "those deals"."""
        before = [kid for kid in noun.children if kid.start < noun.start and kid.dep != "punct"]
        if (
            len(before) != 1
            or noun.dep in ("attr", "compound", "title", "appos")
            or noun.kids("relcl", "appos")
        ):
            return None
        determiner = before[0]
        if noun.is_plural:
            refers = determiner.lower in ("those", "these") and self._group.label
            return (self._group.label, before) if refers else None
        if any(kid.lower == "of" for kid in noun.kids("prep")):
            return None
        if determiner.lower in ("the", "this", "that"):
            found = self._nearest(noun, clause, lambda referent: self._is_called(referent, noun, determiner))
            if not found and determiner.lower != "that" and self._we and self._can_call(self._we, noun):
                found = self._page(self._we)
            return (found.label, before) if found else None
        if determiner.lower in grammar("he_or_she"):
            owner = self._nearest(determiner, clause, lambda referent: bool(referent.person))
            return self._own(owner.slug, noun, before) if owner and owner.slug else None
        return None

    def _own(self, person: str, noun: Word, before: list[Word]) -> tuple[str, list[Word]] | None:
        brain = self._reader.brain
        facts = [
            fact for edge in (brain.edges(person) if brain else ()) for fact in facts_of(edge, self._reader)
        ]
        held = {
            f.target
            for f in facts
            if f.source == person and not f.ended and f.relation in ("works_at", "member_of", "led")
        }
        fitting = [slug for slug in held if self._can_call(slug, noun)]
        return (self._reader.names.title(fitting[0]), before) if len(fitting) == 1 else None

    def _is_called(self, referent: _Referent, noun: Word, determiner: Word) -> bool:
        """ "That firm" may be a client or a rival. "The firm" is one only if it was the last subject."""
        reader = self._reader
        is_pointed_at = determiner.lower != "the" or referent.label in self._subjects
        is_employer = reader.catalogue.is_employer(reader.names.type_of(referent.slug))
        return self._can_call(referent.slug, noun) or (
            is_pointed_at and is_employer and noun.lower in nouns("employers")
        )

    def _can_call(self, slug: str | None, noun: Word) -> bool:
        """By its type, the last word of its title, or a value of its own such as `format: album`."""
        brain, catalogue = self._reader.brain, self._reader.catalogue
        entity = brain.entity(slug) if brain and slug else None
        if entity is None or catalogue.is_person(entity.type):
            return False
        values = [fold(value) for values in entity.attributes.values() for value in values]
        is_own_word = noun.lower in [fold(entity.title).rpartition(" ")[2], *values]
        return is_own_word or catalogue.can_call(entity.type, noun.lower)


class LastGroup:
    """The group of things most lately spoken of."""

    def __init__(self) -> None:
        self.label = ""
        """Empty if none is in mind."""
        self._age = 0

    def replacement(self, word: Word) -> tuple[str, list[Word]] | None:
        """For "two of those" and "the three": the words to put, and to drop."""
        if not self.label:
            return None
        if word.dep == "pobj" and word.quantity and [kid.lower for kid in word.children] == ["the"]:
            return self.label, list(word.children)
        if word.lower in ("those", "these") and is_partitive(word):
            return self.label, []
        return None

    def follow(self, piece: Piece, parts: Wording) -> None:
        """Move on by one piece, whose wording is `parts`."""
        self._age += 1
        if self._age > _PIECES_IN_MIND:
            self.label = ""
        if not piece.aside:
            self._note_things(piece, list(parts))
            self._note_names(piece)

    def _note_things(self, piece: Piece, parts: list[Word | str]) -> None:
        """After "Ann's patents lapsed", "they" are Ann's patents."""
        has_others = any(word.is_plural and word.dep in ("dobj", "pobj") for word in piece.words)
        for subject in piece.head.kids("nsubj", "nsubjpass"):
            if subject.is_plural and subject in parts and subject.kids("poss") and not has_others:
                self._remember(render(parts[: parts.index(subject) + 1]))

    def _note_names(self, piece: Piece) -> None:
        """After "Ann and Bo attended", "they" are Ann and Bo."""
        for subject in piece.head.kids("nsubj", "nsubjpass"):
            members = conjuncts(subject)
            if len(members) > 1 and all(member.name for member in members):
                self._remember(" and ".join(member.text for member in members))

    def _remember(self, label: str) -> None:
        self.label, self._age = label, 0


def is_partitive(word: Word) -> bool:
    return word.dep == "pobj" and word.head is not None and word.head.lower == "of"


def agreeing(word: Word, parts: list[Word | str]) -> list[Word | str]:
    """The wording with its verb made singular, once "we" is spelled out as a name."""
    if word.lower != "we" or word.head is None:
        return parts
    verb = min([word.head, *word.head.kids("aux", "auxpass")], key=lambda each: each.start)
    singular = listed("agreement").get(verb.lower) or (f"{verb.text}s" if verb.tag == "VBP" else verb.text)
    return [singular if part is verb else part for part in parts]


def is_dummy(it: Word) -> bool:
    """Whether "it" refers to nothing, as in "it is hard to say" and "it took her a year to finish"."""
    verb = it.head
    if verb is not None and verb.kids("ccomp") and (it.dep == "nsubjpass" or verb.lower in ("'s", "’s")):
        return True
    return (
        it.dep == "nsubj"
        and verb is not None
        and bool(verb.kids("xcomp", "ccomp"))
        and verb.root in ("be", "take", "seem")
    )
