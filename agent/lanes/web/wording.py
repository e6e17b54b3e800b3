"""The cues, names and sentences that the web lane looks for."""

import re
from collections.abc import Iterator
from functools import cache
from itertools import pairwise

from secondsource.schemas.claim import Stretch
from secondsource.tools.english.lexicon import calendar_words
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.names import capitalised_names
from secondsource.tools.text.phrases import ending_at
from secondsource.tools.text.sentences import (
    sentence_ends,
)
from secondsource.tools.text.words import fold, word_lists

_OPENING = re.compile(r"(?:^|[.!?:|\n])[^\w\n]*$")


@cache
def _pattern(table: str, name: str = "") -> re.Pattern[str]:
    """One entry of a table, or all of them with a group for each."""
    entries = word_lists(__package__, "wording")[table]
    source = entries[name] if name else "|".join(f"({each})" for each in entries.values())
    return re.compile(rf"(?<!\w)(?:{source})(?!\w)")


def cues(name: str, text: str) -> list[re.Match[str]]:
    """Offsets index the folded text."""
    return list(_pattern("cues", name).finditer(fold(text)))


def wordings(table: str, text: str) -> list[tuple[str, re.Match[str]]]:
    """Each wording of the table in the text, with its entry's name."""
    names = list(word_lists(__package__, "wording")[table])
    return [(names[(found.lastindex or 1) - 1], found) for found in _pattern(table).finditer(fold(text))]


def names_in(text: str, english: English) -> Iterator[tuple[int, int]]:
    """Runs of capitalised words, less dates and an ordinary word that only opens a sentence."""
    # Wide, since a name that is missed could leave the machine.
    for run in capitalised_names(text, shape="wide"):
        start, parts = run.start, run.text.split(" ")
        opens = bool(ending_at(_OPENING, text, start)) or not text[:start].strip()
        while parts and not parts[0].isupper() and english.is_function_word(parts[0]):
            start, opens = start + len(parts.pop(0)) + 1, False
        is_ordinary = opens and len(parts) == 1 and parts[0].istitle() and english.is_common(parts[0])
        if not is_ordinary and any(len(part) > 1 and fold(part) not in calendar_words() for part in parts):
            yield start, run.end


def sentences_of(text: str) -> list[Stretch]:
    """The sentences, which cover the whole text. In doubt they are long, since privacy goes by sentence."""
    ends = sorted({0, *sentence_ends(text, "goes_on", markdown=True)})
    return [Stretch(start=start, end=end) for start, end in pairwise(ends)]
