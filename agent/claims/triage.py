"""Gives each claim its category, its priority and its red flags, from its wording alone."""

import re
from collections.abc import Sequence
from datetime import date
from functools import cache
from typing import TYPE_CHECKING, Literal

from secondsource.schemas.claim import Category, Claim, RedFlag
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.text.hedging import is_hedged
from secondsource.tools.text.words import word_lists
from secondsource.tools.values.dates import Period, find_figures
from secondsource.tools.values.quantities import Quantity

if TYPE_CHECKING:
    from spacy.language import Language

_FIRST = (Category.HARM, Category.FIGURE, Category.QUOTATION, Category.THESIS, Category.SUPERLATIVE)
_LAST = (Category.DESCRIPTION, Category.BACKGROUND)
_STALE_AFTER_YEARS = 10
_QUOTATION = re.compile(r"[\"“«][^\s\"“”«»]+ [^\"“”«»]+[\"”»]|(?<!\w)‘[^\s‘’]+ [^‘’]+’(?!\w)")


def triage(claims: Sequence[Claim], nlp: "Language", today: date, lang: str = "en") -> list[Claim]:
    """The claims of one document, in the order given."""
    theses = _theses(claims)
    triaged = []
    for claim in claims:
        wording = _Wording(claim.text, nlp, today, lang)
        category = wording.category(is_thesis=claim.start in theses)
        priority: Literal[1, 2, 3] = 1 if category in _FIRST else 3 if category in _LAST else 2
        flags = {*claim.red_flags, *wording.red_flags(today)}
        update = {
            "category": category,
            "priority": priority,
            "hedged": claim.hedged or is_hedged(claim.text),
            "red_flags": tuple(flag for flag in RedFlag if flag in flags),
        }
        triaged.append(claim.model_copy(update=update))
    return triaged


def _theses(claims: Sequence[Claim]) -> set[int]:
    """Where the claims start that make the title, or open the text or a summary."""
    ordered = sorted(claims, key=lambda claim: claim.start)
    openers = {claim.section: claim for claim in reversed(ordered)}
    starts = {claim.start for section, claim in openers.items() if _says("cues", "summary_section", section)}
    title = next((claim.section for claim in ordered if claim.section), "")
    for claim in ordered:
        starts.add(claim.start)
        if claim.text.rstrip(".") not in title:
            break
    return starts


@cache
def _patterns(table: str) -> dict[str, re.Pattern[str]]:
    entries = word_lists(__package__, "triage")[table]
    return {name: re.compile(rf"\b(?:{'|'.join(choices)})\b", re.I) for name, choices in entries.items()}


def _says(table: str, name: str, text: str) -> bool:
    pattern = _patterns(table).get(name)
    return pattern is not None and pattern.search(text) is not None


def _is_too_round(quantity: Quantity) -> bool:
    """One significant digit in a large figure that is given as exact."""
    one_digit = len(quantity.value.normalize().as_tuple().digits) == 1
    return one_digit and not quantity.approximate and quantity.value >= (50 if quantity.unit == "%" else 100)


class _Wording:
    def __init__(self, text: str, nlp: "Language", today: date, lang: str) -> None:
        self.text, self.tokens = text, nlp.make_doc(text)
        figures = find_figures(text, today, lang)
        self.periods = [figure for figure in figures if isinstance(figure, Period)]
        self.quantities = [
            figure for figure in figures if isinstance(figure, Quantity) and not figure.ordinal
        ]
        english = english_for(nlp)
        # "Largest" is a form of an adjective; "forest" and "modest" are words of their own.
        self.superlative = _says("cues", "superlative", text) or any(
            english.lemma(word, "adj") not in (None, word) and english.lemma(word, "noun") != word
            for word in (token.lower_ for token in self.tokens)
            if word.endswith("est")
        )

    def category(self, is_thesis: bool) -> Category:
        """The most urgent that applies."""
        found = {
            Category.FIGURE: bool(self.quantities),
            Category.QUOTATION: _QUOTATION.search(self.text) is not None,
            Category.THESIS: is_thesis,
            Category.SUPERLATIVE: self.superlative,
            Category.DATE: bool(self.periods),
        }
        applying = (kind for kind in Category if found.get(kind) or _says("categories", kind, self.text))
        return next(applying, Category.DESCRIPTION)

    def red_flags(self, today: date) -> list[RedFlag]:
        shares = any(quantity.unit == "%" for quantity in self.quantities)
        measured = bool(self.quantities) or _says("cues", "yardstick", self.text)
        old = bool(self.periods) and all(
            today.year - period.last.year >= _STALE_AFTER_YEARS for period in self.periods
        )
        found = {
            RedFlag.ROUND_NUMBER: any(map(_is_too_round, self.quantities)),
            RedFlag.BARE_SUPERLATIVE: self.superlative and not measured,
            RedFlag.PERCENTAGE_WITHOUT_BASE: shares and not _says("cues", "base", self.text),
            RedFlag.RECYCLED_STATISTIC: old
            and bool(self.quantities)
            and _says("cues", "research", self.text),
        }
        return [flag for flag in RedFlag if found.get(flag) or _says("flags", flag, self.text)]
