"""The words of each language that edits are written in."""

import re
from typing import Any

from secondsource.tools.text.words import word_lists

_VOWEL_SOUND = re.compile(
    r"8|1[18](?:[,.]\d{3})*(?!\d|,\d)|(?!one\b|eu|uni|us[eu])[aeiou]|hour|honest|heir", re.I
)
_VOWEL_LETTER = re.compile(r"[AEFHILMNORSX][A-Z]{1,2}\b")


def wording(lang: str) -> dict[str, Any]:
    lists: dict[str, Any] = word_lists(__package__, "wording")[lang]
    return lists


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]


def cased_like(model: str, text: str) -> str:
    if model.isupper() and len(model) > 1:
        return text.upper()
    return capitalised(text) if model[:1].isupper() else text


def article_for(phrase: str) -> str:
    """Short capitals are read letter by letter: "an HR lead", "a UK firm"."""
    if re.match(r"[A-Z]{2,3}\b", phrase):
        return "an" if _VOWEL_LETTER.match(phrase) else "a"
    return "an" if _VOWEL_SOUND.match(phrase) else "a"


def plural(noun: str) -> str:
    if irregular := wording("en")["irregular_plurals"].get(noun):
        return str(irregular)
    if re.search("[^aeiou]y$", noun):
        return f"{noun[:-1]}ies"
    return f"{noun}es" if noun.endswith(("s", "x", "z", "ch", "sh")) else f"{noun}s"


def listed(names: list[str], lang: str, serial_comma: bool = False) -> str:
    joiner = f"{',' * (serial_comma and len(names) > 2)} {wording(lang)['and']} "
    return joiner.join(filter(None, [", ".join(names[:-1]), names[-1]]))
