"""Finds a superlative, and the words that a claim puts in that place."""

from secondsource.agent.tables.lexicon import Field, Lexicon, Roots
from secondsource.agent.tables.results import results
from secondsource.agent.tables.terms import Term, Terms, after, before, cued

_DETERMINERS = ("the", "our", "your", "a", "an", '"', "“", "”")
_ANY = ("any", "anyone", "anybody", "anywhere", "every")


def superlative_of(terms: Terms) -> Term | None:
    """The word that puts something at a place in an order."""
    found = next((term for term in terms if _is_superlative(term, terms)), None)
    if found or _beats_all(terms):
        return found or cued(terms, "up", "down")
    placed = (term for term in terms if _is_a_place(term, terms))
    following = (
        term for term in terms if term.cued("second") and (term.lower != "next" or term.pos != "ADJ")
    )
    return next(placed, None) or next(following, None)


def _is_superlative(term: Term, terms: Terms) -> bool:
    """Not "at most", "most of them" or "topped $5"."""
    previous, following = before(terms, term), after(terms, term, ("any", "all", "every", "the"))
    if not term.cued("highest", "lowest") or (
        previous and previous.lower == "at" and term.lower in ("least", "most")
    ):
        return False
    opens = previous is None or previous.text == ","
    is_a_share = term.cued("most") and opens and not (following and following.pos in ("ADJ", "ADV"))
    return not is_a_share and not (term.cued("passing") and following and following.quantity)


def _beats_all(terms: Terms) -> bool:
    """As in "more than any other" and "none has more than"."""
    than = next((term for term in terms if term.lower == "than"), None)
    rival = than and after(terms, than, ("in", "at", "for", "from", "on", "by", "to", "did"))
    return rival is not None and (
        rival.lower.split()[0] in _ANY or terms[0].lower in ("no", "nobody", "none")
    )


def _is_a_place(term: Term, terms: Terms) -> bool:
    lead = before(terms, term, ("in", "a", "close", "distant"))
    return bool(
        term.quantity and term.quantity.ordinal and lead and (lead.cued("ranks") or lead.lower == "the")
    )


def called(lexicon: Lexicon, field: Field) -> Roots:
    """The words for one of the things that a column tells apart."""
    if not lexicon.layout.identifies(field.column.ref):
        return field.name
    return lexicon.row_words(field.column.table)


class Winners:
    def __init__(self, lexicon: Lexicon, terms: Terms, word: Term, has_a_pronoun: bool) -> None:
        """`word` is the superlative."""
        self.lexicon, self.terms, self.word, self.has_a_pronoun = lexicon, terms, word, has_a_pronoun
        self.results = results(terms)

    def named(self) -> list[Term]:
        """Told by their place in the sentence, never by which they are."""
        free = self._candidates()
        if not free:
            return []
        # With a figure, "the largest paid order" has no winner. With a pronoun, a period is no winner.
        only_narrows = self.has_a_pronoun if free[0].period else bool(self.results) and not free[0].name
        if only_narrows:
            return []
        listed = free[:1]
        while (
            (other := after(self.terms, listed[-1], (",", "and")))
            and other in free
            and other is not after(self.terms, listed[-1])
        ):
            listed.append(other)
        return listed

    def _candidates(self) -> list[Term]:
        """The likeliest first: one whose kind a noun gives, and a name before a period."""
        nouns = [term for term in self.terms if term.is_noun and not term.cells]

        def has_its_kind(term: Term) -> bool:
            return any(self._is_called(term, noun) for noun in nouns)

        free = [term for term in self.terms if self._can_win(term) and self._stands_free(term)]
        if not any(term.cells or term.period for term in free):
            # "Web orders were the largest channel."
            free += [t for t in self.terms if t.cells and not self._is_governed(t) and has_its_kind(t)]
        named = [term for term in self.terms if term.name and term.cells]
        if not free and len(named) == 1 and not (self.results or self.has_a_pronoun):
            free = named
        return sorted(free, key=lambda term: (not has_its_kind(term), bool(term.period), not term.name))

    def _can_win(self, term: Term) -> bool:
        return bool(
            term.name
            or (term.period and term.period.precision != "range")
            or (term.cells and term is not self.word and not term.is_verb)
        )

    def _stands_free(self, term: Term) -> bool:
        following = after(self.terms, term, ('"', "”"))
        modifies = following is not None and (
            following.lower == "'s"
            or (following.is_noun and not self._is_its_kind(term, following) and following.dep != "ROOT")
            or bool(following.period and term.period)
        )
        return not modifies and not self._is_governed(term)

    def _is_governed(self, term: Term) -> bool:
        """It follows a preposition, and so says which rows are ranked: "the largest in Leeds"."""
        lead = before(self.terms, term, _DETERMINERS)
        if lead and lead.lower == "than":
            return not self.terms[0].cued("negation")
        if lead is None or lead.pos not in ("ADP", "SCONJ") or lead.cued("second"):
            return False
        # But not so in "the most orders came from Leeds".
        verb = before(self.terms, lead)
        completes_the_verb = verb is not None and verb.is_verb and verb.start > self.word.start
        is_last = after(self.terms, term, _DETERMINERS) is None
        return not (completes_the_verb and is_last and not term.period)

    def _is_its_kind(self, term: Term, noun: Term) -> bool:
        """As in "the North region"."""
        return not noun.is_plural and self._is_called(term, noun)

    def _is_called(self, term: Term, noun: Term) -> bool:
        if term.period:
            return noun.root == term.period.precision
        lexicon = self.lexicon
        return any(
            lexicon.strength(noun, called(lexicon, lexicon.fields[cell.column][0])) for cell in term.cells
        )
