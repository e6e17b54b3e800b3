"""The things that "they", "those deals" and "the largest" refer to."""

import re

from secondsource.agent.extraction.pieces import Piece, Wording
from secondsource.agent.extraction.wording import render
from secondsource.tools.clauses import conjuncts
from secondsource.tools.syntax import Word

_PIECES_IN_MIND = 3


class LastGroup:
    """The group of things most lately spoken of."""

    def __init__(self) -> None:
        self.label = ""
        """Empty if none is in mind."""
        self.is_named = False
        """The text itself named it, so that the label is no paraphrase."""
        self._age = 0

    def replacement(self, word: Word) -> tuple[str, list[Word]] | None:
        """For "two of those", "the three", and "the largest" with no noun: the words to put, and to drop."""
        if not self.label:
            return None
        if word.dep == "pobj" and word.quantity and [kid.lower for kid in word.children] == ["the"]:
            return self.label, list(word.children)
        if word.lower in ("those", "these") and is_partitive(word):
            return self.label, []
        has_most = any(kid.lower == "most" for kid in word.children)
        is_superlative = word.tag == "JJS" or (word.tag == "JJ" and has_most)
        if is_superlative and word.dep in ("nsubj", "attr") and not word.kids("prep"):
            return f"{word.text} of {self.label}", []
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
        """After "Ann has filed six patents", "those" are "the patents that Ann has filed"."""
        counted = [
            word
            for word in piece.words
            if word.is_plural and word.kids("nummod") and word.dep in ("dobj", "pobj")
        ]
        for subject in piece.head.kids("nsubj", "nsubjpass"):
            if subject.is_plural and subject in parts and subject.kids("poss") and not counted:
                self._remember(render(parts[: parts.index(subject) + 1]), is_named=True)
        noun = next(iter(counted or piece.head.kids("dobj")), None)
        if noun is None or not noun.is_plural or noun not in parts or piece.head not in parts:
            return
        if noun.lower == "people" or any(kid.lower in ("the", "these", "those") for kid in noun.children):
            return
        dropped = {word for kid in noun.kids("nummod", "det") for word in kid.subtree()}
        phrase = {noun, *(kid for kid in noun.children if kid.start < noun.start)}
        kept = [part for part in parts if part not in dropped]
        things = render(["the", *(part for part in kept if part in phrase)])
        rest = render([part for part in kept if part not in phrase])
        if " that " not in rest:
            self._remember(f"{things} that {re.sub('^The ', 'the ', rest)}", is_named=False)

    def _note_names(self, piece: Piece) -> None:
        """After "Ann and Bo attended", "they" are Ann and Bo."""
        for subject in piece.head.kids("nsubj", "nsubjpass"):
            members = conjuncts(subject)
            if len(members) > 1 and all(member.name for member in members):
                self._remember(" and ".join(member.text for member in members), is_named=True)

    def _remember(self, label: str, is_named: bool) -> None:
        self.label, self.is_named, self._age = label, is_named, 0


def is_partitive(word: Word) -> bool:
    return word.dep == "pobj" and word.head is not None and word.head.lower == "of"
