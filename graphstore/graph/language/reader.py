"""Everything needed to read English against one brain, or against none."""

import re
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cached_property
from typing import TYPE_CHECKING

from secondsource.graphstore.graph.brain.records import Vocabulary
from secondsource.graphstore.graph.language.catalogue import Catalogue
from secondsource.graphstore.graph.language.fields import Fields
from secondsource.graphstore.graph.language.lexicon import nouns
from secondsource.graphstore.graph.language.linking import NameLinker
from secondsource.schemas.errors import InputError
from secondsource.tools.english.parsing import parse, parse_apart, split_sentences, split_words
from secondsource.tools.english.pipeline import English
from secondsource.tools.english.syntax import Name, Sentence, Word
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.values.dates import find_dates

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

_DEFINES_WE = re.compile(r"""["“'‘]we["”'’]|^(?:this is |that is |that['’]s )?us\b""", re.IGNORECASE)
_PAGES_SEARCHED = 20
_LONG_SENTENCE = 200


class Reader:
    """Good for one version of the brain and one day."""

    def __init__(self, english: English, brain: "Brain | None", today: date, we: str | None = None) -> None:
        self.english = english
        self.brain = brain
        self.today = today
        vocabulary = (
            brain.vocabulary if brain else Vocabulary(types={}, relations=(), attributes=(), examples={})
        )
        self.catalogue = Catalogue(vocabulary, english)
        self.names = NameLinker(english, brain, self.catalogue)
        self._we = we
        if brain and we and len(brain.resolve(we).slugs) != 1:
            raise InputError(
                f'The setting we = "{we}" does not name one page in {brain.folder}. Give its slug.'
            )

    def sentences(
        self, text: str, context: Sequence[str] = (), links: Sequence[Name] = (), stops: str = ""
    ) -> list[Sentence]:
        """With `stops`, sentences are also cut at that punctuation, and between whole clauses."""
        marks = self.names.marks(text, self.today, context, links)
        found = split_sentences(split_words(text, marks, self.english), stops)
        if not stops:
            return parse(text, found, self.english)
        if all(len(words) <= _LONG_SENTENCE for words in found):
            return parse_apart(text, found, self.english)
        return parse(text, [piece for words in found for piece in _pieces(words)], self.english)

    def names_known(self, text: str) -> int:
        """How often the text names a page of the brain."""
        marks = (mark for line in text.splitlines() for mark in self.names.marks(line, self.today))
        return sum(isinstance(mark, Name) and bool(mark.slugs) for mark in marks)

    def events_dated(self, text: str) -> list[str]:
        """The events that a text points to by their day, as "We met on 4 May" does."""
        days = [found for found in find_dates(text, self.today) if found.precision == "day"]
        on_each = [self._events_by_day.get(day.first.isoformat(), []) for day in days]
        return [events[0] for events in on_each if len(events) == 1]

    @cached_property
    def _events_by_day(self) -> dict[str, list[str]]:
        found: dict[str, list[str]] = {}
        for page_type in self.catalogue.vocabulary.types:
            if self.brain and self.catalogue.class_of(page_type) == "event":
                for entity in self.brain.entities(page_type):
                    found.setdefault(entity.date, []).append(entity.slug)
        return found

    @cached_property
    def fields(self) -> Fields:
        assert self.brain is not None
        return Fields(self.brain, self.catalogue)

    def types_of(self, name: Name) -> frozenset[str]:
        return frozenset(map(self.names.type_of, name.slugs))

    @cached_property
    def we(self) -> str | None:
        """The page that "we" means: the setting, else the one page that says so of itself."""
        if self.brain is None:
            return None
        if self._we:
            return self.brain.resolve(self._we).slugs[0]
        own = [f"{word} {body}" for word in ("our", "the") for body in nouns("bodies")]
        phrases = [*nouns("says_who_we_are"), *own, "us"]
        slugs = {slug for phrase in phrases for slug in self.brain.search(phrase, _PAGES_SEARCHED)}
        found = {meant for slug in slugs if (meant := self._we_according_to(slug))}
        return found.pop() if len(found) == 1 else None

    def _we_according_to(self, slug: str) -> str | None:
        assert self.brain is not None
        try:
            texts = [passage.text for passage in self.brain.read(slug).passages if passage.kind == "summary"]
        except InputError:
            # The page is among the brain's problems, and must not stop claims that it has no bearing on.
            return None
        for text in texts:
            for sentence in (text[start:end] for start, end in sentence_spans(text)):
                if _DEFINES_WE.search(sentence):
                    marks = self.names.marks(sentence, self.today)
                    named = [mark.slug for mark in marks if isinstance(mark, Name) and mark.slug]
                    bodies = [page for page in [*named, slug] if not self.names.is_person(page)]
                    return bodies[0] if bodies else None
        opening = re.match(r"(?:Our|The) (\w+)[.:,;]", texts[0]) if texts else None
        return (
            slug
            if opening and opening.group(1) in nouns("bodies") and not self.names.is_person(slug)
            else None
        )


def _pieces(words: Sequence[Word]) -> Iterator[Sequence[Word]]:
    """Reading a sentence costs the square of its length, and a raw transcript is all one sentence.

    So a long one is cut at an "and" or "but", though never within a list of names.
    """
    start = 0
    for at, word in enumerate(words[:-1]):
        if at - start >= _LONG_SENTENCE and word.lower in ("and", "but") and not words[at + 1].name:
            yield words[start:at]
            start = at + 1
    yield words[start:]
