"""What is known of names before any evidence is read: places, first names, titles and other spellings."""

from functools import cache
from typing import Any

from secondsource.tools.text.words import word_lists

Phrase = tuple[str, ...]
"""The folded words of a name."""


def name_lists(*path: str) -> Any:
    """An entry of data/names.toml, as it is written there."""
    entry: Any = word_lists(__package__, "names")
    for name in path:
        entry = entry[name]
    return entry


@cache
def name_words(*path: str) -> frozenset[str]:
    """One of the lists of words in data/names.toml."""
    return frozenset(name_lists(*path).split())


@cache
def variants() -> dict[Phrase, list[Phrase]]:
    """Each listed name's short forms and translations, and for a place the words for its people."""
    return _by_phrase(name_lists("same") + name_lists("places"))


@cache
def known_places() -> frozenset[Phrase]:
    """Every spelling of every listed place."""
    return frozenset(_by_phrase(name_lists("places")))


@cache
def event_nouns() -> dict[Phrase, list[Phrase]]:
    """Each noun that names an occasion, with the words that tell of one: "wedding", and "married"."""
    return _by_phrase(name_lists("events", "kinds"))


@cache
def peoples() -> frozenset[str]:
    """The words for the people of a place or a faith, singular and plural."""
    of_places = {phrase[0] for group in name_lists("places") for phrase in _sides(group)[1]}
    named = of_places | name_words("peoples")
    return frozenset(named | {f"{word}s" for word in named})


def _sides(group: str) -> tuple[list[Phrase], list[Phrase]]:
    """The phrases before a group's bar, and those after it."""
    named, _, others = group.partition("|")
    first, second = (
        [tuple(each.split()) for each in side.split(",") if each.strip()] for side in (named, others)
    )
    return first, second


def _by_phrase(groups: list[str]) -> dict[Phrase, list[Phrase]]:
    """Each phrase before a bar, with all the phrases of its groups."""
    found: dict[Phrase, list[Phrase]] = {}
    for named, others in map(_sides, groups):
        for phrase in named:
            found.setdefault(phrase, []).extend(named + others)
    return found
