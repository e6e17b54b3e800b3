"""Words as they are compared, and the word lists that live in data files."""

import re
import tomllib
import unicodedata
from collections.abc import Sequence
from functools import cache, lru_cache
from importlib.resources import files
from typing import Any

import snowballstemmer

from secondsource.tools.text.superscripts import set_apart

STRAIGHT_QUOTES = str.maketrans("‘’“”", "''\"\"")
"""For `str.translate`."""
# Letters that no Unicode decomposition turns into ASCII, and typographic apostrophes.
_PLAIN = str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "þ": "th", "æ": "ae", "œ": "oe", "ı": "i", "’": "'", "‘": "'"}
)
# The soft hyphen, spaces of no width, the byte-order mark and marks of writing direction.
INVISIBLE = "\u00ad\u200b\u2060\ufeff\u200e\u200f\u202a\u202b\u202c\u202d\u202e\u2066\u2067\u2068\u2069"
_UNSEEN = re.compile(
    # A word broken at a soft hyphen is one word. Joiners are spelling in some scripts, but not in Latin.
    rf"(?<=\w)\u00ad(?:\r\n?|\n)[ \t]*(?=[a-z])|[{INVISIBLE}]|(?<![^\0-\u036f\u2000-\u20cf])[\u200c\u200d]"
    # A terminal's colour codes.
    r"|\x1b\[[\d;]*m"
)
_ACCENTS_AND_UNSEEN = re.compile(f"[\u0300-\u036f\u200c\u200d{INVISIBLE}]")
_QUOTED = re.compile('["“«]([^"“”«»]+)["”»]')
_WORD = re.compile(r"[^\W_]+")
_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])")


def fold(text: str) -> str:
    """Text without case, accents or invisible characters."""
    if text.isascii():
        return text.lower()
    return _ACCENTS_AND_UNSEEN.sub("", unicodedata.normalize("NFKD", set_apart(text).casefold())).translate(
        _PLAIN
    )


def visible(text: str) -> tuple[str, Sequence[int]]:
    """Text without invisible characters; and where each of the rest stands in it, and last where it ends."""
    unseen = {at for found in _UNSEEN.finditer(text) for at in range(*found.span())}
    if not unseen:
        return text, range(len(text) + 1)
    return _UNSEEN.sub("", text), [at for at in range(len(text) + 1) if at not in unseen]


def words(text: str) -> list[str]:
    """The folded runs of letters and digits."""
    return _WORD.findall(fold(text))


def split_identifier(identifier: str) -> str:
    """The words of a name in camelCase or snake_case, with spaces between them."""
    return " ".join(_HUMP.sub(" ", identifier).replace("_", " ").split())


def spaced(text: str) -> str:
    """For finding whole words with `in`."""
    return f" {' '.join(words(text))} "


def spells(text: str, phrase: str) -> bool:
    """Whole words and numbers only: 30 does not attest 3, nor "annual" Ann."""
    return re.search(rf"(?<!\w)(?<!\d[.,^]){re.escape(fold(phrase))}(?!\w|[.,]\d)", fold(text)) is not None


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
