"""Cuts a sentence into stretches that each claim one result."""

from itertools import pairwise

from secondsource.agent.tables.results import DIRECTIONS, part_of, results
from secondsource.agent.tables.terms import Term, Terms, after, before, cued
from secondsource.tools.clauses import is_finite

_STOPS = (",", ";", ":", "—", "–", "(", ")", ".", "!")
_CONDITIONS = ("among", "if", "when", "once")


def segments(sentence: Terms) -> list[list[Term]]:
    """A piece that cannot stand alone joins the one before it, or waits for the next if it opens a clause."""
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
    if opening.lower in _CONDITIONS or (opening.cued("excluding", "including") and not results(piece)):
        return False
    # "Up on the year before" and "followed by Leeds" need no verb.
    has_a_side = cued(piece, "against", "year_before", "period_before")
    compares = cued(piece, "second") or (cued(piece, *DIRECTIONS) and has_a_side)
    has_a_verb = any(_is_main_verb(term, piece) or _acts(term, piece) for term in piece)
    return bool(results(piece) or compares or has_a_verb)


def _is_main_verb(term: Term, piece: Terms) -> bool:
    """Not that of "of those that failed"."""
    return is_finite(term) and not (piece[0].pos == "ADP" and cued(piece[: piece.index(term)], "that", "we"))


def _acts(term: Term, piece: Terms) -> bool:
    """The parser often takes a past tense for a participle."""
    previous = before(piece, term)
    return term.tag == "VBN" and previous is not None and previous.name is not None


def _is_idle_label(waiting: Terms, piece: Terms) -> bool:
    """Such as the first words of "Good news: sales rose"."""
    is_label = bool(waiting) and waiting[-1].text in ":—–" and any(map(is_finite, piece))
    return is_label and not any(term.mark or term.cells for term in waiting)


def _opens_a_clause(piece: Terms, previous: Terms, later: list[list[Term]]) -> bool:
    starts_afresh = previous[-1].text in ";:" or (piece[0].cued("joiners") and previous[-1].text == ",")
    is_list = all(term.cells or not term.is_plain or term.cued("joiners") for term in piece)
    return starts_afresh and not is_list and (previous[-1].text == ";" or any(map(_stands_alone, later)))


def _at_each_result(terms: list[Term]) -> list[list[Term]]:
    """Cuts "40 orders worth $900" in two, but neither "up 5% from 90" nor "30 of 120"."""
    for first, second in pairwise(results(terms)):
        link = before(terms, second)
        is_level = link and (link.cued("from_level") or link.lower == "to") and cued(terms, *DIRECTIONS)
        if is_level or part_of(second, terms):
            continue
        between = terms[terms.index(first) + 1 : terms.index(second)]
        hinge = next(
            (term for term in reversed(between) if term.cued("hinges") and term.lower != "of"), second
        )
        following = after(terms, second)
        counts_something = following and following.is_noun and not (link and link.root in ("have", "be"))
        if hinge is second and not counts_something:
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
