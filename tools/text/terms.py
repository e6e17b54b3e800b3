"""The terms by which a claim and a passage are matched, and the cues that change what a sentence says."""

import re
from functools import cache, lru_cache

import snowballstemmer

from secondsource.tools.text.names import capitalised_names
from secondsource.tools.text.words import fold, word_lists

_TOKEN = re.compile(r"\d+(?:[.,]\d+)*|[^\W\d_]+")
_EXACT_TOKEN = re.compile(r"(?<!\w)[-−](?=\d)|\d+(?:[.,]\d+)*|[^\W\d_]+|[$€£¥%<>]")
_INITIALS = re.compile(r"\b([a-z])\.([a-z])\b")
_THOUSANDS = re.compile(r"[.,](?=\d{3}(?!\d))")
_DOTTED_TIME = re.compile(r"\b([01]?\d)\.(?=[0-5]\d ?[ap]\.?m\b)", re.I)
# Derived forms ("announcement", "announces") and cognates share this much.
_STEM_LENGTH = 7


@cache
def _listed(name: str, lang: str) -> tuple[str, ...]:
    return tuple(word_lists(__package__, "terms")[f"{name}_es" if lang == "es" else name].split())


@lru_cache(maxsize=200_000)
def term_of(word: str, lang: str) -> str:
    """What the forms of a folded word share. Empty for a word that carries no meaning."""
    if word[0].isdigit():
        return _THOUSANDS.sub("", word).replace(",", ".").lstrip("0") or "0"
    if word in _listed("empty", lang):
        return ""
    if word in (numbers := _listed("numbers", lang)):
        return str(numbers.index(word) + 2)
    stemmer = snowballstemmer.stemmer("spanish" if lang == "es" else "english")
    return str(stemmer.stemWord(word))[:_STEM_LENGTH]


def _words(text: str) -> list[str]:
    return _TOKEN.findall(_INITIALS.sub(r"\1\2", fold(text)))


def spellings(text: str, lang: str) -> dict[str, str]:
    """Each term in order, with a word that it stands for."""
    return {term: word for word in _words(text) if (term := term_of(word, lang))}


def terms(text: str, lang: str) -> list[str]:
    return [term for word in _words(text) if (term := term_of(word, lang))]


def with_clock_times(text: str) -> str:
    """With "9.40 pm" as "9:40 pm", so that it is not read as a decimal."""
    return _DOTTED_TIME.sub(r"\1:", text)


def exact(text: str) -> str:
    """Words, figures and signs between single spaces, for finding one text inside another."""
    return f" {' '.join(_EXACT_TOKEN.findall(fold(text)))} "


def capitalised(text: str, lang: str) -> list[str]:
    """Runs of capitalised words, except a lone one that may only be opening the sentence."""
    return [name for name in _capitalised(text) if terms(name, lang)]


@lru_cache(maxsize=20_000)
def _capitalised(text: str) -> tuple[str, ...]:
    names = capitalised_names(text, "[ -]", "letters")
    return tuple(name.text for name in names if name.start or " " in name.text)


@cache
def _cue(name: str) -> re.Pattern[str]:
    return re.compile(rf"(?<!\w)(?:{word_lists(__package__, 'cues')[name]})(?!\w)")


def cue(name: str, text: str) -> str:
    """The first wording in the text that does this job, folded, or nothing."""
    found = _cue(name).search(fold(text))
    return found[0] if found else ""


@cache
def frame(pattern: str) -> re.Pattern[str]:
    """A pattern in which <name> stands for one of the frames."""
    for name, part in word_lists(__package__, "frames").items():
        pattern = pattern.replace(f"<{name}>", f"(?:{part})")
    return re.compile(pattern, re.I)
