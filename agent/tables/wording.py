"""The word lists by which claims about tables are read."""

from functools import cache

from secondsource.tools.english import English
from secondsource.tools.words import word_lists, words


@cache
def cue_phrases() -> dict[tuple[str, ...], frozenset[str]]:
    """Each phrase of data/cues.toml, with the lists that hold it."""
    found: dict[tuple[str, ...], frozenset[str]] = {}
    for cue, phrases in word_lists(__package__, "cues").items():
        for phrase in phrases.split(", "):
            key = tuple(words(phrase))
            found[key] = found.get(key, frozenset()) | {cue}
    return found


class Meanings:
    """data/meanings.toml, as roots."""

    def __init__(self, english: English) -> None:
        lists = word_lists(__package__, "meanings")

        def roots(table: str) -> dict[str, frozenset[str]]:
            return {name: frozenset(english.roots(listed)) for name, listed in lists[table].items()}

        self.amounts, self.headers = roots("amounts"), roots("headers")
        self.moments, self.words = roots("moments"), roots("words")
        self.weekdays: list[str] = words(lists["words"]["weekdays"])
        self.plain_deeds: list[str] = lists["words"]["plain_deeds"].split()
        self.restrictive = frozenset(lists["words"]["restrictive"].split())
        self.synonyms: dict[str, set[str]] = {}
        for group in map(english.roots, lists["synonyms"]):
            for root in group:
                self.synonyms.setdefault(root, set()).update(group)


@cache
def meanings_for(english: English) -> Meanings:
    return Meanings(english)
