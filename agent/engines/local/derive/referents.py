"""Which page each name, pronoun or "the company" in a sentence of a page stands for."""

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.english.syntax import Sentence, Word


class Referents:
    def __init__(self, sentence: Sentence, page: str, reader: Reader, other: str | None) -> None:
        """`other` is someone else who was the subject of an earlier sentence."""
        self.sentence, self.page, self.reader, self.other = sentence, page, reader, other
        self.catalogue, self.page_type = reader.catalogue, reader.names.type_of(page)

    def standing_alone(self, named: frozenset[str]) -> str:
        """The sentence with titles for its pronouns, and with its page if it does not name that."""
        source, parts, position = self.sentence.source, [], self.sentence.words[0].start
        for word in self.sentence.words:
            meant = self.meaning(word)
            if meant:
                title = self.reader.names.title(meant)
                start = word.start if word.name else min(w.start for w in [word, *word.kids("det")])
                parts += [
                    source[position:start],
                    f"{title}'s" if word.dep == "poss" and word.pos == "PRON" else title,
                ]
                position = word.end
        text = "".join([*parts, source[position : self.sentence.words[-1].end]]).rstrip(";")
        title, first = self.reader.names.title(self.page), self.sentence.words[0]
        if self.page in named:
            return text
        lowered = text if first.mark or first.text.isupper() else text[0].lower() + text[1:]
        if self.catalogue.class_of(self.page_type) == "event":
            return f"At the {title}, {lowered}"
        return f"{title}: {text}"

    def meaning(self, word: Word) -> str | None:
        """The page that a word stands for, if that is clear."""
        about_person = self.catalogue.is_person(self.page_type)
        if word.name:
            return word.name.slug
        if word.lower in grammar("we"):
            return self.reader.we
        if word.lower in grammar("i"):
            return self.page if about_person else None
        if word.lower in grammar("he_or_she"):
            return self._pronoun(word, person=True)
        if word.lower in grammar("it"):
            return self._pronoun(word, person=False)
        definite = [kid.lower for kid in word.kids("det", "amod", "compound")] in (["the"], ["this"])
        if (
            word.is_noun
            and definite
            and not word.is_plural
            and self.catalogue.can_call(self.page_type, word.lower)
        ):
            return self.page
        return None

    def _pronoun(self, word: Word, person: bool) -> str | None:
        is_person = self.reader.names.is_person
        earlier = [
            w for w in self.sentence.words if w.end <= word.start and w.name and w.name.person == person
        ]
        subjects = [w.name.slug for w in earlier if w.name and w.dep.startswith("nsubj")]
        rival = [slug for slug in [self.other] if slug and is_person(slug) == person]
        if is_person(self.page) == person and not (person and (subjects or rival)):
            return self.page
        nearest = [*rival, *(w.name.slug for w in earlier if w.name), *subjects]
        return nearest[-1] if nearest else None
