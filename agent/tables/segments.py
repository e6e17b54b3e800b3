"""Cuts a sentence into stretches that each claim one result, and tells results from limits."""

from itertools import pairwise

from secondsource.agent.tables.measures import dimension
from secondsource.agent.tables.terms import Term, Terms, after, before, cued
from secondsource.tools.clauses import is_finite

_STOPS = (",", ";", ":", "—", "–", "(", ")", ".", "!")
_ARTICLES = ("the", "a", "an", "our", "your", "its", "their", "all", "those", "these")
_SET_SIZES = ("the", "top", "bottom", "first", "last", "those", "these", "other")
_NAMING = ("at", "of", "rated", "scored", "priced", "with", "exactly")
_COMPARING = ("up", "down", "flat")


def segments(sentence: Terms) -> list[list[Term]]:
    merged: list[list[Term]] = []
    waiting: list[Term] = []
    pieces = _pieces(sentence)
    for at, piece in enumerate(pieces):
        if _stands_alone(piece):
            merged.append([*([] if _is_idle_label(waiting, piece) else waiting), *piece])
            waiting = []
        elif merged and not waiting and not _opens_a_clause(piece, merged[-1], pieces[at + 1 :]):
            merged[-1] += piece
        else:
            waiting += piece
    merged += [waiting] if waiting else []
    parts = [_trimmed(part) for whole in merged for part in _at_each_result(whole)]
    return [part for part in parts if part]


def results(terms: Terms) -> list[Term]:
    """The figures that are claimed, as against those that say which rows are meant."""
    figures = [term for term in terms if is_figure(term, terms)]
    return [term for term in figures if not _is_limit(term, terms, figures)]


def is_figure(term: Term, terms: Terms) -> bool:
    """Not a place in an order, the size of a set ("the top three"), a scale's top or "at least one"."""
    quantity, previous, following = term.quantity, before(terms, term), after(terms, term)
    if quantity is None or quantity.ordinal or is_any(term):
        return False
    if term.lower in ("one", "1") and previous and previous.lower in ("number", "no", ".", "#"):
        return False
    if term.lower == "one" and not (following and (following.is_noun or following.lower in ("of", "in"))):
        return term.dep in ("nsubj", "nsubjpass") and not term.kids("det", "amod")
    if previous and previous.lower in _SET_SIZES and dimension(quantity.unit) in ("", "time"):
        return bool(is_total_of(term, terms))
    return not _is_top_of_scale(term, terms)


def is_any(term: Term) -> bool:
    """ "At least one"."""
    quantity = term.quantity
    return bool(quantity and quantity.value == 1 and quantity.high is None and not quantity.strict)


def is_total_of(term: Term, terms: Terms) -> Term | None:
    """For the 120 of "30 of our 120 rooms", the 30."""
    link = before(terms, term, _ARTICLES)
    part = before(terms, link) if link and link.lower in ("of", "out of") else None
    return part if part and part.quantity and not (term.quantity and term.quantity.unit == "%") else None


def _is_top_of_scale(term: Term, terms: Terms) -> bool:
    part, following = is_total_of(term, terms), after(terms, term)
    fractional = (
        part is not None and part.quantity is not None and "." in part.text and not part.quantity.unit
    )
    return fractional and (following is None or not following.is_plural)


def _is_limit(term: Term, terms: Terms, figures: list[Term]) -> bool:
    assert term.quantity is not None
    previous = before(terms, term)
    earlier = terms[: terms.index(term)]
    follows_result = figures[0] is not term or cued(earlier, "negation", "all", "most", "highest", "lowest")
    if previous is None or (term.quantity.unit in ("%", "x") and cued(terms, *_COMPARING)):
        return False
    one_sided = None in (term.quantity.low, term.quantity.high) or previous.cued("passing")
    if figures[0] is term and not follows_result:
        return (
            one_sided and len(figures) > 1 and (previous.is_noun or previous.lower in ("of", "with", "worth"))
        )
    if cued(terms[terms.index(figures[0]) :], "total", "average") and figures[0] is not term:
        return False
    if figures[0] is term:
        return one_sided and not cued(earlier, "highest", "lowest")
    if figures[0].quantity and figures[0].quantity.unit not in ("", "%") and not previous.is_noun:
        return False
    is_range = term.text.lower().startswith("between")
    counted = figures[0].quantity is not None and figures[0].quantity.unit in ("", "%")
    following = after(terms, term)
    is_named = (
        previous.lower in _NAMING and not is_total_of(term, terms) and not (following and following.is_plural)
    )
    return (
        one_sided
        or is_range
        or (counted and is_named and not cued(terms, *_COMPARING) and _follows_a_verb(term, terms))
    )


def _follows_a_verb(term: Term, terms: Terms) -> bool:
    """ "Are priced at $2" and "a score of 5" limit the rows. "40 orders with $900" is a second result."""
    previous = before(terms, term)
    anchor = previous and (previous if previous.is_verb else before(terms, previous))
    return bool(
        anchor
        and (anchor.tag in ("VBN", "VBD") or anchor.tag == "NN")
        and previous
        and previous.lower != "with"
    )


def _pieces(sentence: Terms) -> list[list[Term]]:
    pieces: list[list[Term]] = [[]]
    for at, term in enumerate(sentence):
        if term.cued("joiners") and _joins_statements(pieces[-1], sentence[at + 1 :]):
            pieces.append([])
        pieces[-1].append(term)
        if term.text in _STOPS:
            pieces.append([])
    return [piece for piece in pieces if piece]


def _joins_statements(left: Terms, rest: Terms) -> bool:
    stop = next((at for at, term in enumerate(rest) if term.text in _STOPS), len(rest))
    right = rest[:stop]
    if not (left and right and _stands_alone(left)) or left[-1].cued("we"):
        return False
    return _stands_alone(right) and not (right[0].cells and left[-1].cells and not results(left))


def _stands_alone(piece: Terms) -> bool:
    opening = next((term for term in piece if not term.cued("joiners")), piece[0])
    if (opening.cued("excluding", "including") and not results(piece)) or opening.lower in (
        "among",
        "if",
        "when",
        "once",
    ):
        return False
    compares = cued(piece, *_COMPARING, "second") and cued(
        piece, "against", "year_before", "period_before", "second"
    )
    return bool(
        results(piece) or compares or any(_is_main_verb(term, piece) or _acts(term, piece) for term in piece)
    )


def _is_main_verb(term: Term, piece: Terms) -> bool:
    """Not that of "of those that failed"."""
    return is_finite(term) and not (piece[0].pos == "ADP" and cued(piece[: piece.index(term)], "that", "we"))


def _acts(term: Term, piece: Terms) -> bool:
    """The parser often takes a past tense for a participle."""
    previous = before(piece, term)
    return term.tag == "VBN" and previous is not None and previous.name is not None


def _is_idle_label(waiting: Terms, piece: Terms) -> bool:
    is_label = bool(waiting) and waiting[-1].text in ":—–" and any(map(is_finite, piece))
    return is_label and not any(term.mark or term.cells for term in waiting)


def _opens_a_clause(piece: Terms, previous: Terms, later: list[list[Term]]) -> bool:
    starts_afresh = previous[-1].text in ";:" or (piece[0].cued("joiners") and previous[-1].text == ",")
    is_list = all(term.cells or not term.is_plain or term.cued("joiners") for term in piece)
    return starts_afresh and not is_list and (previous[-1].text == ";" or any(map(_stands_alone, later)))


def _at_each_result(terms: list[Term]) -> list[list[Term]]:
    found = results(terms)
    for first, second in pairwise(found):
        link = before(terms, second)
        is_level = link and (link.cued("from_level") or link.lower == "to") and cued(terms, *_COMPARING)
        if is_level or is_total_of(second, terms):
            continue
        between = terms[terms.index(first) + 1 : terms.index(second)]
        hinge = next(
            (term for term in reversed(between) if term.cued("hinges") and term.lower != "of"), second
        )
        following = after(terms, second)
        if hinge is second and not (following and following.is_noun):
            continue
        if hinge is second and (lead := before(terms, second)) and lead.root in ("have", "be"):
            continue
        cut = terms.index(hinge)
        return [terms[:cut], *_at_each_result(terms[cut:])]
    return [terms]


def _trimmed(terms: list[Term]) -> list[Term]:
    def is_edge(term: Term) -> bool:
        return (term.is_punctuation and term.text not in '"“”') or (
            term.cued("joiners") and not term.cued("that", "second")
        )

    inner = [at for at, term in enumerate(terms) if not is_edge(term)]
    return terms[inner[0] : inner[-1] + 1] if inner else []
