"""Whether a word that a reading does not use could change what the claim means."""

from collections.abc import Sequence

from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.segments import is_figure
from secondsource.agent.tables.terms import Term, Terms, before, modifies
from secondsource.tools.english import grammar

# Cosines between a word and a name.
NEAR, _RELATED = 0.5, 0.38


class Leftovers:
    def __init__(self, lexicon: Lexicon, sentence: Terms) -> None:
        self.lexicon, self.sentence, self.words = lexicon, sentence, lexicon.meanings.words

    def is_idle(self, term: Term) -> bool:
        """It narrows nothing."""
        if term.mark:
            return (
                term.quantity is not None and not term.quantity.ordinal and not self._is_a_stray_figure(term)
            )
        if term.cued("negation", "absent", "excluding", "up", "down", "highest", "lowest", "before", "after"):
            previous = before(self.sentence, term) if term in self.sentence else None
            if term.lower == "after":
                return previous is not None and previous.root == "look"
            return term.lower in ("up", "down") and (term.dep in ("prt", "prep") or term.pos == "ADV")
        if term.is_punctuation or term.cues:
            return True
        is_a_state = term.root in self.words["outcomes"] and (
            term.tag not in ("VBD", "VBP", "VBZ") or modifies(term, self.sentence)
        )
        if is_a_state or term.lower in self.lexicon.meanings.restrictive:
            return False
        if term.root in self.words["fillers"] | self.lexicon.captions:
            return True
        if term.root in self.words["events"] | self.words["states"]:
            return term.is_verb or term.root not in self.lexicon.vocabulary
        if self._only_sets_the_scene(term):
            return True
        closed = term.lower in grammar("empty") or self.lexicon.english.is_function_word(term.lower)
        return closed or term.pos in ("ADV", "ADP", "INTJ")

    def is_strange(self, term: Term) -> bool:
        lexicon = self.lexicon
        return (
            term.is_plain
            and not term.cells
            and not lexicon.strength(term, lexicon.vocabulary)
            and not self.is_idle(term)
        )

    def may_pass(self, term: Term, names: Sequence[str]) -> bool:
        """A word that the store lacks may still be only the author's name for what the reading has."""
        if (
            term.root in self.words["outcomes"]
            or term.lower in self.lexicon.meanings.restrictive
            or not self.is_strange(term)
            or term.cues
        ):
            return False
        previous = before(self.sentence, term, ('"', "”"))
        if term.root in self.lexicon.meanings.headers["money"] | self.lexicon.meanings.headers["aside"]:
            return False
        if term.is_verb:
            is_plain = (
                not term.kids("auxpass") and self._nearest(term, self.lexicon.meanings.plain_deeds) >= NEAR
            )
            return not modifies(term, self.sentence) and (is_plain or self._nearest(term, names) >= _RELATED)
        if term.is_noun and previous and previous.cells and not modifies(term, self.sentence):
            return True
        return self._nearest(term, names) >= (NEAR if modifies(term, self.sentence) else _RELATED)

    def _is_a_stray_figure(self, term: Term) -> bool:
        """It is neither the claimed result nor a limit on any column."""
        return term in self.sentence and is_figure(term, self.sentence)

    def _only_sets_the_scene(self, term: Term) -> bool:
        """ "By region," and "a month" beside a monthly amount."""
        sentence = self.sentence
        previous = before(sentence, term)
        if term.root in self.words["calendar"] and previous and previous.lower in ("a", "per", "each"):
            return any(other.quantity and other.quantity.unit for other in sentence)
        comma = next((other for other in sentence if other.text == ","), None)
        opens = (
            comma is not None
            and term.start < comma.start
            and sentence[0].lower in ("by", "among", "on", "across", "as for")
        )
        return (
            opens
            and term.is_noun
            and bool(self.lexicon.strength(term, self.lexicon.vocabulary) or sentence[0].lower == "on")
        )

    def _nearest(self, term: Term, names: Sequence[str]) -> float:
        return max(self.lexicon.nearness(term.lower, name.rpartition(".")[2]) for name in names)
