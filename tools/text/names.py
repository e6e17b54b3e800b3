"""Names in a text: the key by which they are compared, how they are found, and an index of known ones."""

import re
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from typing import Generic, Literal, NamedTuple, Protocol, TypeVar

from secondsource.tools.text.words import fold

_ASCII_SEPARATORS = bytes(code if chr(code).isalnum() else ord(" ") for code in range(256))
# Vowel signs belong to their word; Chinese and Japanese have no spaces, so each character is a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u9fff"
_LETTERS = rf"(?:[^\W_{_UNSPACED}]+|[\u0900-\u0963\u0966-\u0eff])++"
_KEY_WORD = re.compile(rf"[{_UNSPACED}]|{_LETTERS}")
_WORD_WITH_PLUS = re.compile(rf"[{_UNSPACED}]|{_LETTERS}[+#]*")
_WORD_WITH_SIGN = re.compile(rf"[{_UNSPACED}]|(?:(?<!\S)-(?=\d))?{_LETTERS}(?:[+#]+|-$)?")
_SPACE_BEFORE_LAST_SIGN = re.compile(r" (?=[+-]$)")

WORD = re.compile(r"(?:[A-Z]\.)+[A-Z]\b\.?|[^\W_][\w\u0300-\u036f]*(?:(?<=\b[OD])['’][A-Z]\w+)?(?<!_)")
"""One word of a name. "U.S." and "O'Neil" are one each."""
_WITHIN_A_SENTENCE = re.compile(r"(?<=[\w,] )")

WordShape = Literal["plain", "letters", "possessive", "wide"]
"""What counts as one capitalised word.

- plain: "Kelby" of "Kelby's" and of "Kelby-based".
- letters: two or more, and nothing else, so that a code such as "Q3" is no name.
- possessive: all of "Kelby's", for names that are quoted or compared whole.
- wide: all of "Kelby-based" and "eKelby" too, and any word in a script other than Latin-1. It is for
  guards, where a name that is missed does more harm than a word that is taken for one.
"""
_SHAPES: dict[WordShape, re.Pattern[str]] = {
    "plain": WORD,
    "letters": re.compile(r"(?<![^\W_])(?<!\w['’])[^\W\d_]{2,}"),
    "possessive": re.compile(r"[^\W_][\w\u0300-\u036f'’]*"),
    "wide": re.compile(
        r"(?<![^\W_])(?!(?<=\w['’])[A-Z]{1,2}\b)[a-z]?[^\W\d_a-zß-ÿ]\w*(?:[-&.]\w+|(?<=\b[OD])['’]\w+)*"
    ),
}


class Located(Protocol):
    """Anything that has a place in a text."""

    @property
    def start(self) -> int: ...

    @property
    def end(self) -> int: ...


class Written(NamedTuple):
    """A word or a name as a text has it."""

    start: int
    end: int
    text: str


L = TypeVar("L", bound=Located)
T = TypeVar("T")


@lru_cache(maxsize=250_000)
def name_key(name: str, minus: bool = False) -> str:
    """A name without case, accents or punctuation, but for the signs that make it another name.

    A minus is one only if `minus` says so: it is in a stored value, but in a file's name it is a hyphen.

    >>> name_key("Zoë O'Neil-Roe"), name_key("C++"), name_key("A-"), name_key("A-", minus=True)
    ('zoe oneil roe', 'c++', 'a', 'a-')
    """
    text = fold(name).replace("'", "")
    if minus or "+" in text or "#" in text:
        signed = _SPACE_BEFORE_LAST_SIGN.sub("", text.replace("−", "-").strip())
        return " ".join((_WORD_WITH_SIGN if minus else _WORD_WITH_PLUS).findall(signed))
    return " ".join(_split(text))


def compact_key(name: str) -> str:
    """The key without its spaces, so that "U.S." is "US" and "Blue Bird" is "Bluebird"."""
    return name_key(name).replace(" ", "") or name


def is_same_name(one: str, other: str) -> bool:
    """Whether two stored values have one key, an opening "the" aside. Mere signs must be alike as written."""
    key, other_key = (name_key(name, minus=True).removeprefix("the ") or name for name in (one, other))
    return key == other_key


def search_words(text: str) -> list[str]:
    """The folded words of a text, parted as those of a key are, and without signs."""
    return _split(fold(text))


def _split(folded: str) -> list[str]:
    # Splitting is several times quicker than the pattern, and most text with a dash is otherwise ASCII.
    folded = folded.replace("—", " ").replace("–", " ")
    if folded.isascii():
        return folded.encode().translate(_ASCII_SEPARATORS).decode().split()
    return _KEY_WORD.findall(folded)


def capitalised_words(text: str, shape: WordShape = "plain") -> Iterator[Written]:
    """The words that start with a capital, wherever they stand."""
    for found in _SHAPES[shape].finditer(text):
        if shape == "wide" or found[0][0].isupper():
            yield Written(found.start(), found.end(), found[0])


def capitalised_within(text: str) -> list[str]:
    """The capitalised words that follow a word or a comma, where a capital can only mark a name."""
    words = (word for word in capitalised_words(text) if len(word.text) > 1)
    return [word.text for word in words if _WITHIN_A_SENTENCE.match(text, word.start)]


def runs_of(words: Iterable[L], text: str, gap: str = " ", longest: int | None = None) -> Iterator[list[L]]:
    """Some of a text's words, grouped into names. `gap` is a pattern for what may stand between two."""
    joins = re.compile(gap).fullmatch
    run: list[L] = []
    for word in words:
        if run and (len(run) == longest or not joins(text, run[-1].end, word.start)):
            yield run
            run = []
        run.append(word)
    if run:
        yield run


def whole(run: Sequence[Located], text: str) -> Written:
    """All that a run of words covers."""
    return Written(run[0].start, run[-1].end, text[run[0].start : run[-1].end])


def capitalised_names(text: str, gap: str = " ", shape: WordShape = "plain") -> list[Written]:
    """The runs of capitalised words.

    >>> [name.text for name in capitalised_names("we met Ada Voss of Kelby")]
    ['Ada Voss', 'Kelby']
    """
    return [whole(run, text) for run in runs_of(capitalised_words(text, shape), text, gap)]


def longest_first(candidates: Iterable[L], fixed: Iterable[L] = ()) -> list[L]:
    """All of `fixed`, and the longest candidates that overlap nothing kept, in the order of the text."""
    kept = list(fixed)
    covered = {at for each in kept for at in range(each.start, each.end)}
    for each in sorted(candidates, key=lambda each: each.start - each.end):
        if covered.isdisjoint(span := range(each.start, each.end)):
            kept.append(each)
            covered.update(span)
    return sorted(kept, key=lambda each: each.start)


class NameIndex(Generic[T]):
    """Things by their names. A store supplies each spelling and alias, with the thing that it means.

    `key` says which spellings are one name. A spelling whose key is empty names nothing.
    """

    def __init__(
        self, spellings: Iterable[tuple[str, T]] = (), key: Callable[[str], Hashable] = name_key
    ) -> None:
        self._key = key
        self._things: dict[Hashable, list[T]] = {}
        for name, thing in spellings:
            self.add(name, thing)

    def add(self, name: str, thing: T) -> None:
        if key := self._key(name):
            self._things.setdefault(key, []).append(thing)

    def find(self, name: str) -> list[T]:
        """The things that a name may mean, in the order in which they were added."""
        return list(self._things.get(self._key(name), ()))

    def sole(self, name: str) -> T | None:
        """The one thing that a name means. None if it means none, or several."""
        found = self.find(name)
        return found[0] if found and all(thing == found[0] for thing in found) else None
