"""Finds the store's values in a document, under their other spellings too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from typing import cast

from secondsource.agent.preflight.lexicon import known_places, variants
from secondsource.agent.tables import weights
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.terms import LONGEST_CUE, Span, Term, plain_terms, runs
from secondsource.agent.tables.wording import cue_phrases
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.dates import Period, find_figures
from secondsource.tools.parsing import parse, split_sentences
from secondsource.tools.quantities import Quantity
from secondsource.tools.syntax import Name
from secondsource.tools.words import fold, words

BEFORE_A_CELL = " = "
"""A cell of the document's own tables is read as "row / column = cell"."""

_LONGEST_VALUE = 12
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;—–(])[\s*]*$")
_NUMBERED = re.compile(r"(\w+)\s+(?:#|no\.?\s|number\s|id\s)?\s*(\d+)\b(?![.,]\d|%)", re.IGNORECASE)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W_]+(?: [A-ZÀ-Þ][^\W_]+)*")
_YEAR = re.compile(r"(?:19|20)\d\d")
# How far back `_OPENS_SENTENCE` looks, and the length below which only an acronym is a name.
_LOOK_BACK, _SHORTEST_NAME = 6, 3


class Mentions:
    """Good for one document. The store is asked once for all that the document may name."""

    def __init__(self, texts: Sequence[str], lexicon: Lexicon, today: date) -> None:
        self._lexicon, self._today, self._english = lexicon, today, lexicon.english
        phrases = {phrase for text in texts for _, phrase in runs(text, _LONGEST_VALUE)}
        others = {other for phrase in phrases for other in _spellings(phrase)}
        self._cells = lexicon.store.cells(phrases | others)
        named = {phrase: term.cells for text in texts for phrase, term in self._whole(text) if not term.loose}
        self._short = _short_forms(named)
        self.favoured = Counter(cell.column for cells in named.values() for cell in cells)
        """How many of the document's names each column holds."""

    def sentences(self, text: str) -> list[list[Term]]:
        terms = plain_terms(text, self._marked(text))
        for term in terms:
            term.root = self._english.root(term.lower)
            if term.is_plain and not term.cells:
                self._as_a_loose_value(term)
        groups = cast(list[list[Term]], split_sentences(terms))
        parse(text, groups, self._english)
        return groups

    def _marked(self, text: str) -> dict[Span, Term]:
        """Longest first, and a figure before a value of the same length."""
        values = [term for _, term in self._whole(text)]
        cells_at = {(value.start, value.end): value.cells for value in values}
        figures = []
        for figure in self._figures(text):
            written, cells = text[figure.start : figure.end], cells_at.get((figure.start, figure.end), ())
            # "Autumn 2025" may be the name of a term, and is then better matched as one.
            if not (cells and isinstance(figure, Period) and figure.precision in ("season", "range")):
                figures.append(Term(written, figure.start, figure.end, fold(written), figure, cells=cells))
        # A first name that is a cell of its own still means the person whom the document names in full.
        parts = dict.fromkeys(
            value
            for value in values
            if value.lower in self._short and self._lexicon.layout.is_name_part(value.cells[0].column)
        )
        whole = [value for value in values if value not in parts]
        candidates = [*self._numbered(text), *figures, *whole, *self._shortened(text), *parts]
        taken: dict[Span, Term] = {}
        covered: set[int] = set()
        for term in [*sorted(candidates, key=lambda term: term.start - term.end), *self._strangers(text)]:
            if covered.isdisjoint(range(term.start, term.end)):
                covered.update(range(term.start, term.end))
                taken[term.start, term.end] = term
        # A single ordinary word is left to be a cue too.
        return {span: term for span, term in taken.items() if not term.loose or len(words(term.text)) > 1}

    def _figures(self, text: str) -> Iterator[Quantity | Period]:
        """Without the "one" of a set phrase, and with the year of "2024 orders: 31" as a year."""
        phrased = {
            at
            for span, phrase in runs(text, LONGEST_CUE)
            if " " in phrase and tuple(phrase.split()) in cue_phrases()
            for at in range(*span)
        }
        for figure in find_figures(text, self._today):
            written = text[figure.start : figure.end]
            is_ordinal = isinstance(figure, Quantity) and figure.ordinal
            # A column may be called "first name".
            if is_ordinal and written.isalpha() and fold(written) in self._lexicon.vocabulary:
                continue
            is_a_cell = text.endswith(BEFORE_A_CELL, 0, figure.start)
            if isinstance(figure, Quantity) and _YEAR.fullmatch(written) and not is_a_cell:
                year = int(written)
                yield Period(figure.start, figure.end, date(year, 1, 1), date(year, 12, 31), "year")
            elif written != "ones" and not phrased.issuperset(range(figure.start, figure.end)):
                yield figure

    def _whole(self, text: str) -> Iterator[tuple[str, Term]]:
        """Each run of words that spells a whole value, with its folded spelling."""
        for (start, end), phrase in runs(text, _LONGEST_VALUE):
            written = text[start:end]
            spellings = [phrase, *_spellings(phrase)] if written[0].isupper() else [phrase]
            cells = [cell for each in spellings for cell in self._cells.get(each, ())]
            cells += self._lexicon.named_values.get(phrase, ())
            if " " in phrase:
                cells += self._lexicon.values_by_root.get(" ".join(self._english.roots(phrase)), ())
            if cells and (term := self._value(text, start, end, tuple(dict.fromkeys(cells)))):
                yield phrase, term

    def _value(self, text: str, start: int, end: int, cells: tuple[Cell, ...]) -> Term | None:
        """A name is capitalised or quoted. In lower case, only a category's value counts."""
        written = text[start:end]
        if any(mark in written and all(mark not in cell.value for cell in cells) for mark in ",;:("):
            return None
        if "(" in written and text.startswith(")", end):
            end += 1
        is_quoted = text[start - 1 : start] in ('"', "“") and text[end : end + 1] in ('"', "”", ",", ".")
        opens = _opens_a_sentence(text, start) and written[1:].islower()
        is_one_word = " " not in written
        if not is_quoted and is_one_word and self._lexicon.names_a_table(written):
            return Term(written, start, end, fold(written), cells=cells, loose=weights.AS_WRITTEN)
        is_capitalised = not written.islower() and not (opens and end < len(text))
        if is_quoted or is_capitalised or not self._english.is_common(written):
            is_too_short = len(written) < _SHORTEST_NAME and not written.isupper()
            return None if is_too_short else _name(text, start, end, cells)
        categories = tuple(cell for cell in cells if self._lexicon.layout.is_category(cell.column))
        may_be_a_name = opens and is_one_word and not self._lexicon.is_known(written)
        if not (categories or may_be_a_name) or all(map(self._english.is_function_word, words(written))):
            return None
        return Term(written, start, end, fold(written), cells=categories or cells, loose=weights.AS_WRITTEN)

    def _as_a_loose_value(self, term: Term) -> None:
        # With something after it, a capital letter is taken for that of a sentence's first word.
        found = next((each for _, each in self._whole(f"{term.text} .") if each.end == len(term.text)), None)
        if found and (found.loose or term.text[0].isupper()):
            term.cells, term.loose = found.cells, weights.AS_WRITTEN
        elif not self._english.is_function_word(term.lower):
            term.cells = self._lexicon.values_by_root.get(term.root, ())
            term.loose = weights.INFLECTED if term.cells else 0

    def _numbered(self, text: str) -> Iterator[Term]:
        """Rows named by their keys: "order 1042"."""
        for found in _NUMBERED.finditer(text):
            if key := self._lexicon.numeric_key(found[1], int(found[2])):
                yield _name(text, *found.span(), (Cell(key, found[2]),))

    def _shortened(self, text: str) -> Iterator[Term]:
        """A first name or a surname stands for the one whole name that has it."""
        for (start, end), word in runs(text, 1):
            written = text[start:end]
            cells = self._short.get(word) or self._lexicon.values_by_part.get(word)
            if not (cells and written.istitle()) or self._lexicon.is_known(word):
                continue
            is_capital_idle = text.istitle() or (_opens_a_sentence(text, start) and word not in self._short)
            if not (is_capital_idle and self._english.is_common(word)):
                yield _name(text, start, end, cells)

    def _strangers(self, text: str) -> Iterator[Term]:
        """Capitalised words that the store lacks."""
        has_idle_capitals = BEFORE_A_CELL in text or text.istitle()
        for found in _CAPITALISED.finditer(text):
            strange = [word for word in words(found[0]) if self._is_strange(word)]
            is_capital_idle = has_idle_capitals or _opens_a_sentence(text, found.start())
            is_ordinary = is_capital_idle and all(map(self._english.is_common, strange))
            if strange and not is_ordinary and fold(found[0]) not in self._lexicon.values_by_root:
                yield _name(text, *found.span(), ())

    def _is_strange(self, word: str) -> bool:
        lexicon = self._lexicon
        is_linked = any(lexicon.link(each, lexicon.vocabulary) for each in (word, word.removesuffix("s")))
        return not (is_linked or lexicon.is_known(word))


def _opens_a_sentence(text: str, start: int) -> bool:
    return _OPENS_SENTENCE.search(text[max(start - _LOOK_BACK, 0) : start]) is not None


def _spellings(phrase: str) -> list[str]:
    """The other names of a place. "U.S." is read as two words."""
    return _places().get(phrase) or _places().get(phrase.replace(" ", ""), [])


@cache
def _places() -> dict[str, list[str]]:
    """The names of a place, by any of them or by the word for its people."""
    found: dict[str, list[str]] = defaultdict(list)
    for name in sorted(known_places()):
        for other in variants()[name]:
            found[" ".join(other)].append(" ".join(name))
    return dict(found)


def _name(text: str, start: int, end: int, cells: tuple[Cell, ...]) -> Term:
    return Term(text[start:end], start, end, fold(text[start:end]), Name(start, end), cells=cells)


def _short_forms(named: dict[str, tuple[Cell, ...]]) -> dict[str, tuple[Cell, ...]]:
    """The first and last words of the names in a document, where only one name has them."""
    wholes: dict[str, set[str]] = defaultdict(set)
    for phrase in named:
        if len(parts := phrase.split()) > 1:
            wholes[parts[0]].add(phrase)
            wholes[parts[-1]].add(phrase)
    return {part: named[next(iter(found))] for part, found in wholes.items() if len(found) == 1}
