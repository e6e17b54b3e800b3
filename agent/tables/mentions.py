"""Finds the store's values in a document, under their other spellings too."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache

from secondsource.agent.preflight.lexicon import known_places, variants
from secondsource.agent.tables.lexicon import Lexicon
from secondsource.agent.tables.terms import Span, Term, plain_terms, runs
from secondsource.agent.tables.wording import cue_phrases
from secondsource.graphstore.tables.store import Cell
from secondsource.tools.dates import Period, find_figures
from secondsource.tools.parsing import parse, split_sentences
from secondsource.tools.quantities import Quantity
from secondsource.tools.syntax import Name
from secondsource.tools.words import fold, words

_LONGEST_VALUE = 12
_OPENS_SENTENCE = re.compile(r"(?:^|[.!?:;—–(])[\s*]*$")
_NUMBERED = re.compile(r"(\w+)\s+(?:#|no\.?\s|number\s|id\s)?\s*(\d+)\b(?![.,]\d|%)", re.IGNORECASE)
_CAPITALISED = re.compile(r"\b[A-ZÀ-Þ][^\W_]+(?: [A-ZÀ-Þ][^\W_]+)*")
_YEAR = re.compile(r"(?:19|20)\d\d")
_AS_WRITTEN, _INFLECTED = 1.0, 0.85


class Mentions:
    """Good for one document. The store is asked once for all that the document may name."""

    def __init__(self, texts: Sequence[str], lexicon: Lexicon, today: date) -> None:
        self._lexicon, self._today, self._english = lexicon, today, lexicon.english
        phrases = {phrase for text in texts for _, phrase in runs(text, _LONGEST_VALUE)}
        others = {other for phrase in phrases for other in self._spellings(phrase)}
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
        groups = [[terms[terms.index(word)] for word in group] for group in split_sentences(terms)]  # type: ignore[arg-type]
        parse(text, groups, self._english)
        return groups

    def _marked(self, text: str) -> dict[Span, Term]:
        """Longest first, and a figure before a value of the same length."""
        figures = [
            Term(text[f.start : f.end], f.start, f.end, fold(text[f.start : f.end]), f)
            for f in self._figures(text)
        ]
        values = [term for _, term in self._whole(text)]
        for figure in figures:
            figure.cells = next(
                (v.cells for v in values if (v.start, v.end) == (figure.start, figure.end)), ()
            )
        # "Autumn 2025" may be the name of a term, and is then better matched as one.
        figures = [
            each
            for each in figures
            if not (each.cells and each.period and each.period.precision in ("season", "range"))
        ]
        # A first name that is a cell of its own still means the person whom the document names in full.
        parts = [
            v for v in values if v.lower in self._short and self._lexicon.is_name_part(v.cells[0].column)
        ]
        whole = [value for value in values if value not in parts]
        candidates = [*self._numbered(text), *figures, *whole, *self._shortened(text), *parts]
        taken: dict[Span, Term] = {}
        for term in sorted(candidates, key=lambda term: term.start - term.end):
            if not any(start < term.end and term.start < end for start, end in taken):
                taken[term.start, term.end] = term
        for term in self._strangers(text):
            if not any(start < term.end and term.start < end for start, end in taken):
                taken[term.start, term.end] = term
        # A single ordinary word is left to be a cue too.
        return {span: term for span, term in taken.items() if not term.loose or len(words(term.text)) > 1}

    def _figures(self, text: str) -> list[Quantity | Period]:
        """Without the "one" of a set phrase, and with the year of "2024 orders: 31" as a year."""
        phrases = [
            span for span, phrase in runs(text, 4) if " " in phrase and tuple(phrase.split()) in cue_phrases()
        ]
        found = find_figures(text, self._today)
        figures: list[Quantity | Period] = []
        for figure in found:
            written = text[figure.start : figure.end]
            if (
                written.isalpha()
                and written.lower() in self._lexicon.vocabulary
                and getattr(figure, "ordinal", False)
            ):
                continue
            if (
                _YEAR.fullmatch(written)
                and isinstance(figure, Quantity)
                and not text[: figure.start].endswith("= ")
            ):
                year = int(written)
                figures.append(Period(figure.start, figure.end, date(year, 1, 1), date(year, 12, 31), "year"))
            elif (
                not any(start <= figure.start and figure.end <= end for start, end in phrases)
                and written != "ones"
            ):
                figures.append(figure)
        return figures

    def _whole(self, text: str) -> Iterator[tuple[str, Term]]:
        for (start, end), phrase in runs(text, _LONGEST_VALUE):
            written = text[start:end]
            spellings = [phrase, *self._spellings(phrase)] if written[0].isupper() else [phrase]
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
        end += text[end : end + 1] == ")" and "(" in written
        common = self._english.is_common(written)
        quoted = text[start - 1 : start] in ('"', "“") and text[end : end + 1] in ('"', "”", ",", ".")
        opens = bool(_OPENS_SENTENCE.search(text[max(start - 6, 0) : start])) and written[1:].islower()
        is_a_kind = " " not in written and self._lexicon.names_a_table(written)
        if not quoted and is_a_kind:
            return Term(written, start, end, fold(written), cells=cells, loose=_AS_WRITTEN)
        if quoted or not common or (not written.islower() and not (opens and end < len(text))):
            if len(written) < 3 and not written.isupper():
                return None
            return _name(text, start, end, cells)
        categories = tuple(cell for cell in cells if self._lexicon.is_category(cell.column))
        if not categories and not (opens and self._opens_as_a_name(written, text[end:])):
            return None
        if all(map(self._english.is_function_word, words(written))):
            return None
        return Term(written, start, end, fold(written), cells=categories or cells, loose=_AS_WRITTEN)

    def _opens_as_a_name(self, written: str, rest: str) -> bool:
        return " " not in written and not self._lexicon.is_known(written) and bool(rest.strip())

    def _as_a_loose_value(self, term: Term) -> None:
        found = next((each for _, each in self._whole(f"{term.text} .") if each.end == len(term.text)), None)
        if found and (found.loose or term.text[0].isupper()):
            term.cells, term.loose = found.cells, _AS_WRITTEN
        elif not self._english.is_function_word(term.lower):
            term.cells = self._lexicon.values_by_root.get(term.root, ())
            term.loose = _INFLECTED if term.cells else 0

    def _spellings(self, phrase: str) -> list[str]:
        return _places().get(phrase) or _places().get(phrase.replace(" ", ""), [])

    def _numbered(self, text: str) -> Iterator[Term]:
        """ "Order 1042" names a row by its key."""
        for found in _NUMBERED.finditer(text):
            if key := self._lexicon.numeric_key(found[1], int(found[2])):
                yield _name(text, *found.span(), (Cell(key, found[2]),))

    def _shortened(self, text: str) -> Iterator[Term]:
        """A first name or a surname stands for the one whole name that has it."""
        for (start, end), word in runs(text, 1):
            written = text[start:end]
            cells = self._short.get(word) or self._lexicon.values_by_part.get(word)
            opens = _OPENS_SENTENCE.search(text[max(start - 6, 0) : start])
            ordinary = self._english.is_common(word) and (
                text.istitle() or (opens and word not in self._short)
            )
            if cells and written.istitle() and not self._lexicon.is_known(word) and not ordinary:
                yield _name(text, start, end, cells)

    def _strangers(self, text: str) -> Iterator[Term]:
        """Capitalised words that the store lacks."""
        for found in _CAPITALISED.finditer(text):
            opens = _OPENS_SENTENCE.search(text[max(found.start() - 6, 0) : found.start()])
            strange = [
                word
                for word in words(found.group())
                if not self._lexicon.is_known(word)
                and not any(
                    self._lexicon.link(each, self._lexicon.vocabulary)
                    for each in (word, word.removesuffix("s"))
                )
            ]
            is_ordinary = all(map(self._english.is_common, strange)) and (
                opens or "=" in text or text.istitle()
            )
            if strange and not is_ordinary and found.group().lower() not in self._lexicon.values_by_root:
                yield _name(text, *found.span(), ())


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
    wholes: dict[str, set[str]] = defaultdict(set)
    for phrase in named:
        if len(parts := phrase.split()) > 1:
            wholes[parts[0]].add(phrase)
            wholes[parts[-1]].add(phrase)
    return {part: named[next(iter(found))] for part, found in wholes.items() if len(found) == 1}
