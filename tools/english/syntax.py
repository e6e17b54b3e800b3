"""Parse trees in which each name, figure and date is one word."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from secondsource.tools.values.dates import Period
from secondsource.tools.values.quantities import Quantity

if TYPE_CHECKING:
    from spacy.tokens import Token


@dataclass(frozen=True)
class Name:
    start: int
    end: int
    slugs: tuple[str, ...] = ()
    """The pages that it may mean: none if unknown, several if ambiguous."""
    person: bool = False

    @property
    def slug(self) -> str | None:
        return self.slugs[0] if len(self.slugs) == 1 else None


Mark = Name | Quantity | Period


@dataclass(eq=False)
class Word:
    text: str
    start: int
    end: int
    lower: str
    """Folded; for a set phrase, the one word that it comes to."""
    mark: Mark | None = None
    root: str = ""
    pos: str = ""
    tag: str = ""
    dep: str = ""
    head: "Word | None" = field(default=None, repr=False)
    children: list["Word"] = field(default_factory=list, repr=False)
    token: "Token" = field(init=False, repr=False)

    @property
    def name(self) -> Name | None:
        return self.mark if isinstance(self.mark, Name) else None

    @property
    def quantity(self) -> Quantity | None:
        return self.mark if isinstance(self.mark, Quantity) else None

    @property
    def period(self) -> Period | None:
        return self.mark if isinstance(self.mark, Period) else None

    @property
    def is_verb(self) -> bool:
        return self.pos in ("VERB", "AUX") and not self.mark

    @property
    def is_noun(self) -> bool:
        return self.pos in ("NOUN", "PROPN") and not self.mark

    @property
    def is_plural(self) -> bool:
        return self.tag in ("NNS", "NNPS")

    @property
    def is_punctuation(self) -> bool:
        return not any(character.isalnum() for character in self.text)

    def kids(self, *deps: str) -> list["Word"]:
        return [child for child in self.children if child.dep in deps]

    def subtree(self) -> list["Word"]:
        found = [self]
        for word in found:
            found += word.children
        return sorted(found, key=lambda word: word.start)

    def ancestors(self) -> Iterator["Word"]:
        word = self.head
        while word is not None:
            yield word
            word = word.head

    def attach(self, head: "Word | None", dep: str) -> None:
        if self.head is not None:
            self.head.children.remove(self)
        self.head, self.dep = head, dep
        if head is not None:
            head.children = sorted([*head.children, self], key=lambda word: word.start)


@dataclass(frozen=True)
class Sentence:
    source: str
    """The whole text that the words' offsets index."""
    words: tuple[Word, ...]

    @property
    def root(self) -> Word:
        return next(word for word in self.words if word.head is None)

    @property
    def text(self) -> str:
        return self.source[self.words[0].start : self.words[-1].end]

    def before(self, word: Word) -> Word | None:
        index = self.words.index(word)
        return self.words[index - 1] if index else None
