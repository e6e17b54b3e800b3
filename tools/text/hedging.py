"""The wordings that hedge a statement: finding one, and taking it out."""

import re
from enum import Flag, auto
from functools import cache

from secondsource.tools.text.words import fold, word_lists

# With a capital, "May" is a month or a name, unless it opens a sentence or stands in a headline.
_NOT_THE_VERB = re.compile(r"\bMay\b(?<!^May)(?<![:.] May)(?! (?:Have|Be)\b)|\bMay(?= \d)")
_PLAINLY = (
    (r"(?:may|might|could) (?:well )?(not )?have\b", r"has \1"),
    (r"(?:may|might|could) (?:well )?(not )?be\b", r"is \1"),
    (r"(?:(?:is|are|was|were) \w+|(?:seem|appear)(?:s|ed)?) to have\b", "has"),
    (r"(?:is|are|was|were) \w+ to be\b|\b(?:seem|appear)(?:s|ed)?(?: to be\b|(?! to| that)\b)", "is"),
    (r"^according to [^,]+,|,? according to [^,]+$|^(?:it|i|we) (?:\w+ ){1,2}that\b", ""),
)


class Hedge(Flag):
    """The kinds of wording in data/hedging.toml, and the sets of them that callers go by."""

    DOUBT = auto()
    CAUTION = auto()
    REPORT = auto()
    REMARK = auto()

    UNVOUCHED = DOUBT | CAUTION
    """The writer does not vouch for the claim, so the gate may let it through with no support."""
    SECOND_HAND = DOUBT | REPORT
    """The claim is passed on as hearsay, so a doubtful source can bear it out."""
    IN_A_SOURCE = DOUBT | REMARK
    """A source doubts its own words, so a claim must not state them flatly."""


def find_hedge(text: str, kinds: Hedge, lang: str | None = None) -> str:
    """The first hedge of these kinds, in this language or else in any. It is folded, and empty if none."""
    found = _pattern(kinds, lang).search(fold(_NOT_THE_VERB.sub("_", text)))
    return found[0] if found else ""


def is_hedged(text: str) -> bool:
    """Whether the writer of English text stops short of vouching for it."""
    return bool(find_hedge(text, Hedge.UNVOUCHED, "en"))


def unhedged(text: str) -> str:
    """English text without its hedges. Its grammar may suffer, which an entailment model does not mind."""
    for hedge, plain in _PLAINLY:
        text = re.sub(hedge, plain, text, flags=re.I)
    return " ".join(_pattern(Hedge.UNVOUCHED, "en").sub("", text).split()).lstrip(", ")


@cache
def hedge_words() -> frozenset[str]:
    """The English words that hedge wherever they stand, for text that is already cut into words."""
    return frozenset(filter(str.isalpha, _entries(Hedge.UNVOUCHED, "en")))


def _entries(kinds: Hedge, lang: str | None) -> list[str]:
    languages = word_lists(__package__, "hedging")
    tables = [languages[lang]] if lang in languages else languages.values()
    return [entry for table in tables for kind in kinds for entry in table[str(kind.name).lower()]]


@cache
def _pattern(kinds: Hedge, lang: str | None) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(_entries(kinds, lang))})\b", re.I)
