"""The things that "they" and "those deals" refer to, where the text has just named them."""

from secondsource.agent.engines.local.extraction.pieces import Piece, Wording
from secondsource.agent.engines.local.extraction.wording import render
from secondsource.tools.english.clauses import conjuncts
from secondsource.tools.english.syntax import Word

_PIECES_IN_MIND = 2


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
