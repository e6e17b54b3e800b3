"""Words that are no names, in English or Spanish: those of grammar, and those of the calendar."""

from functools import cache

from secondsource.tools.text.known_names import name_words
from secondsource.tools.text.words import fold
from secondsource.tools.values.date_forms import vocabulary

WEEKDAYS = {
    "en": ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    "es": ("lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo"),
}


@cache
def calendar_words() -> frozenset[str]:
    """The folded names of months and weekdays."""
    months = {fold(name) for lang in WEEKDAYS for names in vocabulary(lang)["months"] for name in names}
    days = {day + ending for days in WEEKDAYS.values() for day in days for ending in ("", "s")}
    return frozenset(months | days | {day[:3] for day in WEEKDAYS["en"]})


@cache
def function_words(lang: str) -> frozenset[str]:
    """A language's stop words, folded."""
    if lang == "es":
        from spacy.lang.es.stop_words import STOP_WORDS as SPANISH

        return frozenset(map(fold, SPANISH)) | name_words("es", "openers")
    from spacy.lang.en.stop_words import STOP_WORDS

    return frozenset(STOP_WORDS)
