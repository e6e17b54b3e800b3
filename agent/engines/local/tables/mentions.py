"""Finds the store's values, and the figures and dates, in a document's sentences."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from functools import cache
from importlib.resources import files

from secondsource.agent.engines.local.tables.columns import is_category
from secondsource.agent.engines.local.tables.lexicon import Lexicon
from secondsource.agent.engines.local.tables.terms import (
    Term,
    is_set_phrase,
    listed,
    meanings,
    runs,
    words_between,
)
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.text.known_names import known_places, variants
from secondsource.tools.text.names import longest_first
from secondsource.tools.text.words import fold, words
from secondsource.tools.values.calendar_names import weekdays
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity

_LONGEST_VALUE = 12


class Mentions:
    """Good for one document. The store is asked once for all that the document may name."""

    def __init__(self, texts: Iterable[str], lexicon: Lexicon, today: date) -> None:
        self._lexicon, self._today = lexicon, today
        phrases = {phrase for text in texts for _, _, phrase in runs(text, _LONGEST_VALUE)}
        self._cells = lexicon.store.cells(phrases.union(*map(_spellings, phrases)))

    def terms(self, text: str, start: int = 0, end: int | None = None) -> list[Term]:
        """Those of `text[start:end]`, with offsets into the text."""
        said = text[start:end]
        values = {(term.start, term.end): term for term in self._values(said)}
        figures = [_as_term(figure, said) for figure in find_figures(said, self._today)]
        # An ordinal or a value of one word stays a word, which may be part of a name instead.
        phrases = [
            *(t for t in figures if not t.place),
            *(t for t in values.values() if not t.text.isalnum()),
        ]
        terms, at = [], 0
        for term in longest_first(phrases):
            terms += [*words_between(said, at, term.start), term]
            at = term.end
        terms += words_between(said, at, len(said))
        places = {term.start: term.place for term in figures}
        for term in terms:
            if value := values.get((term.start, term.end)):
                term.cells, term.is_respelt = value.cells, value.is_respelt
            term.place = places.get(term.start) or 2 * (term.lower == "second")
            term.start, term.end = term.start + start, term.end + start
        terms = _with_alternatives_joined(terms)
        self._lexicon.link(terms)
        return terms

    def _values(self, text: str) -> Iterator[Term]:
        """Each run of words that spells a whole stored value."""
        for start, end, phrase in runs(text, _LONGEST_VALUE):
            same = [*self._cells.get(phrase, ()), *self._lexicon.named_values.get(phrase, ())]
            if same and tuple(phrase.split()) in known_places():
                same += [cell for other in _spellings(phrase) for cell in self._cells.get(other, ())]
            held = {cell.column for cell in same}
            found = dict.fromkeys(
                [*same, *(cell for cell in self._respelt(phrase) if cell.column not in held)]
            )
            found = found or dict.fromkeys(self._as_a_missing_country(text[start:end]))
            if cells := tuple(cell for cell in found if self._may_name(text[start:end], cell, text[:start])):
                end += "(" in text[start:end] and text.startswith(")", end)
                yield Term(text[start:end], start, end, cells=cells, is_respelt=not same)

    def _respelt(self, phrase: str) -> Iterator[Cell]:
        lexicon = self._lexicon
        yield from (cell for other in _spellings(phrase) for cell in self._cells.get(other, ()))
        yield from lexicon.categories.get(lexicon.roots(phrase), ())
        if phrase.endswith("y") and lexicon.english.lemma(phrase, "adj"):
            # "Muddy" and "sandy".
            yield from (cell for cut in (-1, -2) for cell in lexicon.categories.get(phrase[:cut], ()))

    def _as_a_missing_country(self, written: str) -> Iterator[Cell]:
        """A country that no row has, for each column that spells countries out and has none like it."""
        for column in self._lexicon.schema.columns.values() if written in _countries() else ():
            spelt = [value for value in column.values if value in _countries()]
            has_a_like = any(word[:4] in fold(value) for value in column.values for word in words(written))
            if 2 * len(spelt) > len(column.values) and not has_a_like:
                yield Cell(column.ref, written)

    def _may_name(self, written: str, cell: Cell, preceding: str) -> bool:
        """In small letters, ordinary words name only a category: a catalogue has a title for any phrase."""
        english, said, schema = self._lexicon.english, words(written), self._lexicon.schema
        if any(mark in written and mark not in cell.value for mark in ",;:("):
            return False
        if written.lower().endswith(("'s", "’s")) and words(cell.value) != said:
            return False
        if any(map(str.isupper, written if preceding else written[1:])):
            return True
        if all(map(english.is_function_word, said)):
            return said in (["first"], ["third"]) and words(cell.value) == said
        if len(said) > 1 and is_set_phrase(" ".join(said)):
            return False
        column = schema.columns[cell.column]
        # "The world" is a row among countries.
        is_a_place = preceding.lower().endswith("the ") and not listed("places").isdisjoint(
            words(column.name)
        )
        return (
            written.istitle() or is_a_place or is_category(column, schema) or not english.is_common(written)
        )


def _as_term(figure: Quantity | Period, text: str) -> Term:
    term = Term(text[figure.start : figure.end], figure.start, figure.end)
    if isinstance(figure, Period):
        return replace(term, period=figure)
    return replace(term, place=int(figure.value)) if figure.ordinal else replace(term, quantity=figure)


def _with_alternatives_joined(terms: list[Term]) -> list[Term]:
    """ "North or South" is one term, if some column holds both, and so is "North and South together"."""
    are_together = any(term.lower in ("together", "combined", "between them") for term in terms)
    joined: list[Term] = []
    for term in terms:
        if term.lower == "the" and len(joined) > 1 and joined[-1].lower in ("or", "and") and joined[-2].cells:
            continue
        if len(joined) > 1 and (joined[-1].lower == "or" or (are_together and joined[-1].lower == "and")):
            other = joined[-2]
            shared = {cell.column for cell in other.cells} & {cell.column for cell in term.cells}
            if cells := tuple(cell for cell in (*other.cells, *term.cells) if cell.column in shared):
                text = f"{other.text} {joined[-1].text} {term.text}"
                joined[-2:] = [Term(text, other.start, term.end, cells=cells, is_several=True)]
                continue
        joined.append(term)
    return joined


def _spellings(phrase: str) -> list[str]:
    """A value's other names. "U.S." is read as two words."""
    return _other_names().get(phrase) or _other_names().get(phrase.replace(" ", ""), [])


@cache
def _other_names() -> dict[str, list[str]]:
    """Those of a place, by any of them or by the word for its people; of a weekday; and of a sex."""
    found: dict[str, list[str]] = defaultdict(list)
    for name in sorted(known_places()):
        for other in variants()[name]:
            found[" ".join(other)].append(" ".join(name))
    for day, *short in weekdays("en"):
        found[day], found[f"{day}s"] = [*short, day[:4]], [*short, day[:4], day]
    for said, stored in meanings()["values"].items():
        found |= dict.fromkeys(said.split(), stored.split())
    return dict(found)


@cache
def _countries() -> frozenset[str]:
    lines = (files("tzdata.zoneinfo") / "iso3166.tab").read_text(encoding="utf-8").splitlines()
    return frozenset(line.partition("\t")[2] for line in lines if not line.startswith("#"))
