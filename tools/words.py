"""Words as they are compared, and the word lists that live in data files."""

import re
import tomllib
import unicodedata
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import snowballstemmer

# Letters that no Unicode decomposition turns into ASCII, and typographic apostrophes.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "’": "'", "‘": "'"}
)
_ACCENTS = re.compile("[\u0300-\u036f]")
_QUOTED = re.compile('["“«]([^"“”«»]+)["”»]')
_WORD = re.compile(r"[^\W_]+")


def fold(text: str) -> str:
    """Text without case or accents."""
    if text.isascii():
        return text.lower()
    return _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold())).translate(_PLAIN)


def words(text: str) -> list[str]:
    """The folded runs of letters and digits."""
    return _WORD.findall(fold(text))


def spells(text: str, phrase: str) -> bool:
    """Whole words and numbers only: 30 does not attest 3, nor "annual" Ann."""
    return re.search(rf"(?<!\w)(?<!\d[.,]){re.escape(fold(phrase))}(?!\w|[.,]\d)", fold(text)) is not None


def quotations(text: str) -> list[str]:
    """What stands between double quotation marks."""
    return [quoted.strip(" ,.") for quoted in _QUOTED.findall(text) if words(quoted)]


@lru_cache(maxsize=100_000)
def stem(word: str) -> str:
    # A stemmer keeps state while it works, so threads cannot share one.
    return str(snowballstemmer.stemmer("english").stemWord(fold(word)))


@cache
def word_lists(package: str, name: str) -> dict[str, Any]:
    """The file data/<name>.toml of a package."""
    return tomllib.loads((files(package) / "data" / f"{name}.toml").read_text(encoding="utf-8"))
