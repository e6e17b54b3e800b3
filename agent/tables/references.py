"""The grammar by which a claim leans on an earlier one: pronouns, bare numbers and missing subjects."""

from secondsource.agent.tables.results import results
from secondsource.agent.tables.terms import Term, Terms, after, before, cued
from secondsource.tools.clauses import is_finite

POSSESSIVE = ("their", "theirs", "its", "his", "her")

# "The clinic" is a subject only if its article comes so early.
_OPENING_WORDS = 3


def is_a_place(there: Term, terms: Terms) -> bool:
    """As in "orders placed there", and not in "there are"."""
    previous = before(terms, there)
    return previous is not None and (there.dep != "expl" or previous.tag in ("VBN", "VBD", "NNS"))


def points_outside(pronoun: Term, terms: Terms) -> bool:
    """Whether "he", "it" or "they" stands for something that its own claim does not name."""
    earlier = terms[: terms.index(pronoun)]
    if not any(other.name or (other.is_plural and pronoun.cued("they")) for other in earlier):
        return True
    if earlier[-1].lower == "of" and pronoun.lower not in POSSESSIVE:
        return True
    follows_a_subject = any(map(is_finite, earlier)) and not earlier[0].cued("we")
    return not (follows_a_subject or earlier[-1].text == ",")


def is_demonstrative(that: Term, terms: Terms) -> bool:
    """As in "that is half" and "half of that sum", and not in "orders that failed"."""
    previous, following = before(terms, that), after(terms, that)
    is_determiner = following is not None and following.is_noun
    return previous is None or (is_determiner and previous.lower in ("of", "in", "from"))


def is_definite_subject(noun: Term, terms: Terms) -> bool:
    """As in "the clinic saw 40 patients"."""
    article, following = before(terms, noun), after(terms, noun)
    if not noun.is_noun or noun.is_plural or not (article and article.lower in ("the", "this", "that")):
        return False
    earlier = terms[: terms.index(article)]
    if len(earlier) >= _OPENING_WORDS or any(other.lower == "of" for other in earlier):
        return False
    return following is not None and (following.is_verb or following.lower == "'s" or following.pos == "ADV")


def lacks_a_subject(terms: Terms) -> bool:
    """It goes on about the last claim's, unless it steps back to the whole: "out of 90"."""
    if terms[0].lower in ("out of", "against", "versus", "vs") and results(terms):
        return False
    has_subject = any(term.dep.startswith("nsubj") and term.head and is_finite(term.head) for term in terms)
    return not has_subject and not (terms[0].cells and terms[0].name)


def is_bare_superlative(terms: Terms) -> bool:
    """As in "the largest is ...", which is the largest of what was just spoken of."""
    opens_so = len(terms) > 2 and terms[0].lower == "the" and terms[2].is_verb
    return opens_so and bool(cued(terms[1:2], "highest", "lowest"))


def is_bare_number(terms: Terms) -> bool:
    """As in "twelve were late" and "40% came by post", which go on about what was just counted."""
    found = results(terms)
    if not found or any(term.is_noun for term in terms[: terms.index(found[0])]):
        return False
    following = after(terms, found[0])
    return following is None or not (
        following.is_noun or following.lower == "of" or following.cells or following.pos == "ADJ"
    )
