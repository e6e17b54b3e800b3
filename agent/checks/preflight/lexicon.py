"""What is known about words before any source is read."""

import re
from functools import cache
from typing import Any

from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.words import fold, word_lists
from secondsource.tools.values.date_forms import vocabulary

Phrase = tuple[str, ...]

WEEKDAYS = {
    "en": ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"),
    "es": ("lunes", "martes", "miercoles", "jueves", "viernes", "sabado", "domingo"),
}
_SPANISH_FORM = re.compile(
    r"\w{2,}(?:mente|ando|iendo|amos|emos|imos|aron|ieron|aban?|ad[oa]s?|id[oa]s?|[aei]rse)"
)
_PREFIX = re.compile(r"^(?:re|un|non|pre|post|over|under|multi|co|sub|mid|anti)(?=\w{4})")


def _lists() -> dict[str, Any]:
    return word_lists(__package__, "names")


@cache
def listed(*path: str) -> frozenset[str]:
    """One of the lists in data/names.toml."""
    entry: Any = _lists()
    for name in path:
        entry = entry[name]
    return frozenset(entry.split())


def _sides(group: str) -> tuple[list[Phrase], list[Phrase]]:
    named, _, others = group.partition("|")
    first, second = (
        [tuple(each.split()) for each in side.split(",") if each.strip()] for side in (named, others)
    )
    return first, second


def _attested_by(groups: list[str]) -> dict[Phrase, list[Phrase]]:
    found: dict[Phrase, list[Phrase]] = {}
    for named, others in map(_sides, groups):
        for phrase in named:
            found.setdefault(phrase, []).extend(named + others)
    return found


@cache
def variants() -> dict[Phrase, list[Phrase]]:
    """A name's short forms and translations."""
    return _attested_by(_lists()["same"] + _lists()["places"])


@cache
def known_places() -> frozenset[Phrase]:
    return frozenset(_attested_by(_lists()["places"]))


@cache
def event_nouns() -> dict[Phrase, list[Phrase]]:
    return _attested_by(_lists()["events"]["kinds"])


@cache
def peoples() -> frozenset[str]:
    named = {phrase[0] for group in _lists()["places"] for phrase in _sides(group)[1]} | listed("peoples")
    return frozenset(named | {f"{word}s" for word in named})


@cache
def calendar_words() -> frozenset[str]:
    months = {fold(name) for lang in WEEKDAYS for names in vocabulary(lang)["months"] for name in names}
    days = {day + ending for days in WEEKDAYS.values() for day in days for ending in ("", "s")}
    return frozenset(months | days | {day[:3] for day in WEEKDAYS["en"]})


@cache
def function_words(lang: str) -> frozenset[str]:
    if lang == "es":
        from spacy.lang.es.stop_words import STOP_WORDS as SPANISH

        return frozenset(map(fold, SPANISH)) | listed("es", "openers")
    from spacy.lang.en.stop_words import STOP_WORDS

    return frozenset(STOP_WORDS)


def is_common(word: str, lang: str) -> bool:
    """Whether a folded word is an ordinary one. For Spanish only its ending can tell."""
    if word in function_words(lang) or word in listed("ordinary"):
        return True
    if lang == "es":
        return bool(_SPANISH_FORM.fullmatch(word))
    english = english_for(load_pipeline())
    if english.is_common(word) or english.is_common(_PREFIX.sub("", word).removesuffix("ly")):
        return True
    # The dictionary lacks "smartphones" and "onboarding". Names are compounds too, but seldom inflected ones.
    halves = ((word[:cut], word[cut:]) for cut in range(2, len(word) - 3))
    return (
        word.endswith(("s", "ing"))
        and len(word) > 8
        and any(all(map(english.is_common, pair)) for pair in halves)
    )
