"""Finds a superlative, and the words that a claim puts in that place."""

from secondsource.agent.tables.lexicon import Field, Lexicon, Roots
from secondsource.agent.tables.segments import results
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
    """ "More than any other", and "none has more than"."""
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
    if not lexicon.identifies(field.column.ref):
        return field.name
    return lexicon.table_name(field.column.table) | lexicon.roles[field.column.table]


class Winners:
    def __init__(self, lexicon: Lexicon, terms: Terms, word: Term, has_a_pronoun: bool) -> None:
        """`word` is the superlative."""
        self.lexicon, self.terms, self.word, self.has_a_pronoun = lexicon, terms, word, has_a_pronoun
        self.results = results(terms)

    def named(self) -> list[Term]:
        """Told by their place in the sentence, never by which they are."""
        free = [t for t in self.terms if self._can_win(t) and self._stands_free(t)]
        nouns = [term for term in self.terms if term.is_noun and not term.cells]
        if not any(t.cells or t.period for t in free):
            # "Web orders were the largest channel"
            free += [
                t
                for t in self.terms
                if t.cells and not self._is_governed(t) and any(self._is_called(t, noun) for noun in nouns)
            ]
        named = [term for term in self.terms if term.name and term.cells]
        if not free and len(named) == 1 and not (self.results or self.has_a_pronoun):
            free = named
        free.sort(
            key=lambda t: (not any(self._is_called(t, noun) for noun in nouns), bool(t.period), not t.name)
        )
        if (
            not free
            or (self.results and not free[0].name and not free[0].period)
            or (free[0].period and self.has_a_pronoun)
        ):
            return []
        listed = free[:1]
        while (
            (other := after(self.terms, listed[-1], (",", "and")))
            and other in free
            and other is not after(self.terms, listed[-1])
        ):
            listed.append(other)
        return listed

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
        lead = before(self.terms, term, _DETERMINERS)
        last = (
            after(self.terms, term, _DETERMINERS) is None
            and lead is not None
            and (verb := before(self.terms, lead)) is not None
            and verb.is_verb
            and verb.start > self.word.start
            and not term.period
        )
        if lead and lead.lower == "than":
            return not self.terms[0].cued("negation")
        return lead is not None and lead.pos in ("ADP", "SCONJ") and not lead.cued("second") and not last

    def _is_its_kind(self, term: Term, noun: Term) -> bool:
        """ "The North region"."""
        return not noun.is_plural and self._is_called(term, noun)

    def _is_called(self, term: Term, noun: Term) -> bool:
        if term.period:
            return noun.root == term.period.precision
        lexicon = self.lexicon
        return any(
            lexicon.strength(noun, called(lexicon, lexicon.fields[cell.column][0])) for cell in term.cells
        )
