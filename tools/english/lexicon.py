"""Words that are no names, in English or Spanish: those of grammar, and those of the calendar."""

from functools import cache

from secondsource.tools.text.known_names import name_words
from secondsource.tools.text.words import fold
from secondsource.tools.values.calendar_names import LANGUAGES, months, weekdays


@cache
def calendar_words() -> frozenset[str]:
    """The folded names of months and weekdays."""
    days = {name + ending for lang in LANGUAGES for name, *_ in weekdays(lang) for ending in ("", "s")}
    others = (name for names in (*months("en"), *months("es"), *weekdays("en")) for name in names)
    return frozenset(map(fold, (*days, *others)))


@cache
def function_words(lang: str) -> frozenset[str]:
    """A language's stop words, folded."""
    if lang == "es":
        from spacy.lang.es.stop_words import STOP_WORDS as SPANISH

        return frozenset(map(fold, SPANISH)) | name_words("es", "openers")
    from spacy.lang.en.stop_words import STOP_WORDS

    return frozenset(STOP_WORDS)
