"""Whether a word that a reading does not use could change what the claim means."""

from collections.abc import Sequence

from secondsource.agent.tables import weights
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.results import is_figure
from secondsource.agent.tables.terms import Term, Terms, before, modifies, word_before
from secondsource.tools.english import grammar


class Leftovers:
    def __init__(self, lexicon: Lexicon, sentence: Terms) -> None:
        self.lexicon, self.sentence, self.words = lexicon, sentence, lexicon.meanings.words

    def is_idle(self, term: Term) -> bool:
        """It narrows nothing."""
        if term.mark:
            # A figure that is left is neither the claimed result nor a limit on any column.
            is_stray = term in self.sentence and is_figure(term, self.sentence)
            return term.quantity is not None and not term.quantity.ordinal and not is_stray
        if term.cued("negation", "absent", "excluding", "up", "down", "highest", "lowest", "before", "after"):
            return self._is_a_particle(term)
        if term.is_punctuation or term.cues:
            return True
        is_a_state = term.root in self.words["outcomes"] and (
            term.tag not in ("VBD", "VBP", "VBZ") or modifies(term, self.sentence)
        )
        if is_a_state or term.lower in self.lexicon.meanings.restrictive:
            return False
        if term.root in self.words["fillers"] or term.root in self.lexicon.captions:
            return True
        if term.root in self.words["events"] or term.root in self.words["states"]:
            return term.is_verb or term.root not in self.lexicon.vocabulary
        if self._only_sets_the_scene(term):
            return True
        closed = term.lower in grammar("empty") or self.lexicon.english.is_function_word(term.lower)
        return closed or term.pos in ("ADV", "ADP", "INTJ")

    def is_strange(self, term: Term) -> bool:
        """It means something, and the store has no word for it."""
        lexicon = self.lexicon
        return (
            term.is_plain
            and not term.cells
            and not lexicon.strength(term, lexicon.vocabulary)
            and not self.is_idle(term)
        )

    def may_pass(self, term: Term, names: Sequence[str]) -> bool:
        """A word that the store lacks may still be only the author's name for what the reading has."""
        meanings = self.lexicon.meanings
        is_weighty = any(
            term.root in roots
            for roots in (self.words["outcomes"], meanings.headers["money"], meanings.headers["aside"])
        )
        if is_weighty or term.lower in meanings.restrictive or term.cues or not self.is_strange(term):
            return False
        if modifies(term, self.sentence):
            return not term.is_verb and self._is_near(term, names, weights.NEAR)
        if (
            term.is_verb
            and not term.kids("auxpass")
            and self._is_near(term, meanings.plain_deeds, weights.NEAR)
        ):
            return True
        # In "the Leeds depot", the noun only says what the value is.
        previous = before(self.sentence, term, ('"', "”"))
        return bool(term.is_noun and previous and previous.cells) or self._is_near(
            term, names, weights.RELATED
        )

    def _is_a_particle(self, term: Term) -> bool:
        """As in "looks after" and "signed up"."""
        if term.lower == "after":
            previous = before(self.sentence, term) if term in self.sentence else None
            return previous is not None and previous.root == "look"
        return term.lower in ("up", "down") and (term.dep in ("prt", "prep") or term.pos == "ADV")

    def _only_sets_the_scene(self, term: Term) -> bool:
        """As in "by region, ..." and in "a month" beside a monthly amount."""
        sentence, lexicon = self.sentence, self.lexicon
        if term.root in self.words["calendar"] and word_before(sentence, term) in ("a", "per", "each"):
            return any(other.unit for other in sentence)
        comma = next((other for other in sentence if other.text == ","), None)
        if not (term.is_noun and comma and term.start < comma.start):
            return False
        is_known = bool(lexicon.strength(term, lexicon.vocabulary))
        return sentence[0].lower == "on" or (
            is_known and sentence[0].lower in ("by", "among", "across", "as for")
        )

    def _is_near(self, term: Term, names: Sequence[str], cosine: float) -> bool:
        return any(self.lexicon.nearness(term.lower, name) >= cosine for name in names)
