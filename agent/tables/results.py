"""Tells the figures that a claim states as its results from those that say which rows are meant."""

from secondsource.agent.tables.measures import dimension
from secondsource.agent.tables.terms import Term, Terms, after, before, cued, word_before

DIRECTIONS = ("up", "down", "flat")

_ARTICLES = ("the", "a", "an", "our", "your", "its", "their", "all", "those", "these")
_SET_SIZES = ("the", "top", "bottom", "first", "last", "those", "these", "other")
_NAMING = ("at", "of", "rated", "scored", "priced", "exactly")


def results(terms: Terms) -> list[Term]:
    figures = [term for term in terms if is_figure(term, terms)]
    return [term for term in figures if not _is_limit(term, terms, figures)]


def is_figure(term: Term, terms: Terms) -> bool:
    """Not a place in an order, the size of a set ("the top three"), a scale's top or "at least one"."""
    quantity = term.quantity
    if quantity is None or quantity.ordinal:
        return False
    if quantity.value == 1 and quantity.high is None and not quantity.strict:
        return False
    lead, following = word_before(terms, term), after(terms, term)
    if term.lower in ("one", "1") and lead in ("number", "no", ".", "#"):
        return False
    if term.lower == "one" and not (following and (following.is_noun or following.lower in ("of", "in"))):
        # "One was late" counts, and "the late one" does not.
        return term.dep in ("nsubj", "nsubjpass") and not term.kids("det", "amod")
    if lead in _SET_SIZES and dimension(quantity.unit) in ("", "time"):
        return bool(part_of(term, terms))
    return not _is_top_of_scale(term, terms)


def part_of(term: Term, terms: Terms) -> Term | None:
    """For the 120 of "30 of our 120 rooms", the 30."""
    link = before(terms, term, _ARTICLES)
    part = before(terms, link) if link and link.lower in ("of", "out of") else None
    return part if part and part.quantity and term.unit != "%" else None


def _is_top_of_scale(term: Term, terms: Terms) -> bool:
    """The 5 of "4.2 out of 5"."""
    part, following = part_of(term, terms), after(terms, term)
    is_fractional = part is not None and "." in part.text and not part.unit
    return is_fractional and not (following and following.is_plural)


def _is_limit(term: Term, terms: Terms, figures: list[Term]) -> bool:
    assert term.quantity is not None
    previous = before(terms, term)
    if previous is None or (term.unit in ("%", "x") and cued(terms, *DIRECTIONS)):
        return False
    is_one_sided = None in (term.quantity.low, term.quantity.high) or previous.cued("passing")
    first = figures[0]
    if term is first:
        earlier = terms[: terms.index(term)]
        if cued(earlier, "highest", "lowest"):
            return False
        # The result is the "no" of "no order was over $50", or the 3 of "orders over $50 number 3".
        describes = len(figures) > 1 and (previous.is_noun or previous.lower in ("of", "with", "worth"))
        return is_one_sided and bool(cued(earlier, "negation", "all", "most") or describes)
    follows_a_count = first.unit in ("", "%")
    if cued(terms[terms.index(first) :], "total", "average") or not (follows_a_count or previous.is_noun):
        return False
    if is_one_sided or term.lower.startswith("between"):
        return True
    return follows_a_count and not cued(terms, *DIRECTIONS) and _names_a_value(term, previous, terms)


def _names_a_value(term: Term, previous: Term, terms: Terms) -> bool:
    """As in "are priced at $2" and "a score of 5". In "40 orders of $900" it is a second result."""
    following = after(terms, term)
    if previous.lower not in _NAMING or part_of(term, terms) or (following and following.is_plural):
        return False
    anchor = previous if previous.is_verb else before(terms, previous)
    return anchor is not None and anchor.tag in ("VBN", "VBD", "NN")
