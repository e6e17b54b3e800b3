"""The names of months and weekdays. Each entry is a full name in lower case, then its abbreviations."""

from secondsource.tools.text.words import word_lists

LANGUAGES = ("en", "es")


def months(lang: str) -> list[list[str]]:
    """From January. The language "other" lumps together those that only cells are read in."""
    names: list[list[str]] = word_lists(__package__, "dates")[lang]["months"]
    return names


def weekdays(lang: str) -> list[list[str]]:
    """From Monday."""
    names: list[list[str]] = word_lists(__package__, "dates")[lang]["weekdays"]
    return names
