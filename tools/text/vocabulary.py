"""The word lists of the readers, and what they tell of a text."""

import re
from collections import Counter
from functools import cache

from secondsource.tools.text.words import word_lists, words

_SAMPLE = 20_000
# A short last word may be an abbreviation, as in "No. of inv."
_STOPPED = re.compile(r"(?:\w{4}|[\d%]|^[^.]{20,})[.!][\"”’)]?$")
_VERB_AND_AMOUNT = re.compile(r"\w [a-z]{3,}ed (?:by |to )?(?:[$€£¥]\d|\d[\d.,]*(?:%| [a-z]))")
_SPANISH_LETTERS = frozenset("áíóúñ")
_LAST_LATIN_LETTER = "\u024f"


@cache
def listed(table: str, name: str) -> tuple[str, ...]:
    """One of the lists in data/<table>.toml."""
    entries = word_lists(__package__, table)[name]
    return tuple(entries.split() if isinstance(entries, str) else entries)


def is_a_sentence(text: str) -> bool:
    """Whether words that stand where a label would, as over a column, make a statement instead."""
    said = words(text)
    if len(said) < 3 or text.endswith("?") or said[0] in listed("labels", "asking"):
        return False
    has_a_verb = not set(listed("labels", "finite")).isdisjoint(said[1:-1])
    is_narrowed = not set(listed("labels", "asking")).isdisjoint(said)
    return bool((has_a_verb and not is_narrowed) or _STOPPED.search(text) or _VERB_AND_AMOUNT.search(text))


def detect_language(text: str) -> str:
    """One of "en", "es" and "other". Latin text with no telling word counts as English."""
    sample = text[:_SAMPLE]
    letters = [char for char in sample if char.isalpha()]
    if sum(char > _LAST_LATIN_LETTER for char in letters) * 2 > len(letters):
        return "other"
    # Capitalised words are left out: "Los Angeles" is not Spanish prose.
    tokens = sample.split()
    common = [token for token in tokens[1:] if token.islower()]
    # The first word has a capital anyway. It starts a name ("Del Monte") if the next has one too.
    opens_with_a_name = (
        len(tokens) > 1 and tokens[1].istitle() and _SPANISH_LETTERS.isdisjoint("".join(common))
    )
    counts = Counter(words(" ".join(common if opens_with_a_name else tokens[:1] + common)))
    scores = {lang: sum(counts[word] for word in listed("languages", lang)) for lang in ("en", "es", "other")}
    return max(scores, key=scores.__getitem__)
