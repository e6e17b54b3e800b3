"""Words that are no names: those of grammar, of the calendar and of the dictionary."""

import re
from functools import cache

from secondsource.tools.english.pipeline import English
from secondsource.tools.text.known_names import name_words
from secondsource.tools.text.words import fold
from secondsource.tools.values.calendar_names import LANGUAGES, months, weekdays

_PREFIX = re.compile(r"^(?:re|un|non|pre|post|over|under|multi|co|sub|mid|anti)(?=\w{4})")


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


def is_ordinary_english(word: str, english: English) -> bool:
    """Whether a folded word need not be a name: the dictionary has it, or the parts that it is made of."""
    if word in function_words("en") or word in name_words("ordinary"):
        return True
    if english.is_common(word) or english.is_common(_PREFIX.sub("", word).removesuffix("ly")):
        return True
    # The dictionary lacks "smartphones" and "onboarding". Names are compounds too, but seldom inflected ones.
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 3))
    return (
        word.endswith(("s", "ing"))
        and len(word) > 8
        and any(all(map(english.is_common, pair)) for pair in halves)
    )
