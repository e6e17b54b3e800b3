"""The two queries for a claim: one for it, and one for what speaks against it."""

import re
from datetime import date

from secondsource.agent.lanes.web.wording import names_in
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.terms import terms
from secondsource.tools.text.words import quotations, word_lists
from secondsource.tools.values.dates import find_figures

# Only words pass, so that a document cannot slip in a search operator.
_WORD = re.compile(r"[^\W_]+(?:[-.,'’][^\W_]+)*")
_POSSESSIVE = re.compile(r"['’]s\b")
_SHORTEST_QUOTATION = 4
_MOST_WORDS = 24
_MOST_NAMES = 3
# With the doubts, this stays under Wikipedia's limit of 300.
_MOST_CHARACTERS = 250


def queries_for(claim: str, lang: str, today: date, english: English, needs_every_word: bool) -> list[str]:
    """`needs_every_word` is for a search that finds only the pages that hold the whole query."""
    doubts, suffix = word_lists(__package__, "wording")["doubts"], "es" if lang == "es" else "en"
    # A page with the right figure does not hold the wrong one.
    blanked = list(claim)
    for figure in find_figures(claim, today):
        blanked[figure.start : figure.end] = " " * (figure.end - figure.start)
    stated, unfigured = _keywords(claim, lang), _keywords("".join(blanked), lang)
    against = unfigured if unfigured != stated else f"{stated} {doubts[suffix]}"
    if spoken := spoken_words(claim):
        stated, against = _phrase(spoken[0]), f"{stated} {doubts[f'quotation_{suffix}']}"
    if needs_every_word:
        names = dict.fromkeys(_phrase(claim[start:end]) for start, end in names_in(claim, english))
        against = " OR ".join(list(names)[:_MOST_NAMES]) or unfigured
    return list(dict.fromkeys(query for query in (stated, against) if stated and query))


def spoken_words(claim: str) -> list[str]:
    """Its quotations, without the titles and terms that also stand between quotation marks."""
    return [quoted for quoted in quotations(claim) if len(quoted.split()) >= _SHORTEST_QUOTATION]


def _keywords(text: str, lang: str) -> str:
    found = _WORD.findall(_POSSESSIVE.sub("", text))
    return _cut(list(dict.fromkeys(word for word in found if terms(word, lang))))


def _phrase(text: str) -> str:
    return f'"{_cut(_WORD.findall(text))}"'


def _cut(found: list[str]) -> str:
    whole = f"{' '.join(found[:_MOST_WORDS])} "
    return whole[:_MOST_CHARACTERS].rpartition(" ")[0]
