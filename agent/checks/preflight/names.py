"""Finding the names in a text by their capitals, where a capital says something."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cache
from itertools import groupby

from secondsource.agent.checks.preflight.entities import EntityKind
from secondsource.tools.english.lexicon import calendar_words, function_words, is_ordinary_english
from secondsource.tools.english.pipeline import english_for, grammar
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.text.known_names import event_nouns, known_places, name_words, peoples
from secondsource.tools.text.names import WORD, compact_key, runs_of
from secondsource.tools.text.sentences import sentence_spans

_UNSPOKEN = re.compile(
    r"https?://\S+|www\.\S+|\S{1,64}@\S+|`[^`\n]*`|\[\^?\w{1,12}\]|</?\w[^<>\n]{0,200}>|&\w+;"
)
_SEGMENT = re.compile(r"(?:[^:|\"“”«»¿¡—•\n(]|\n(?=[^\W\d]))+")
_ENGLISH_PAST = re.compile(r"[a-z]{2,}ed|said|told|was|had|came|went|took|gave|left|wrote")
_SPANISH_FORM = re.compile(
    r"\w{2,}(?:mente|ando|iendo|amos|emos|imos|aron|ieron|aban?|ad[oa]s?|id[oa]s?|[aei]rse)"
)
_SPANISH_PAST = re.compile(r"\w+(?:ó|aba)")


@dataclass(frozen=True)
class FoundWord:
    start: int
    end: int
    text: str
    key: str
    gap: str
    """What stands between it and the word before."""


@dataclass(frozen=True)
class FoundName:
    words: tuple[FoundWord, ...]
    before: str
    """The folded word that precedes it, or the one before that if it is "to"."""
    certain: bool = True
    """False where its capital may be only that of a sentence or heading."""

    @property
    def keys(self) -> tuple[str, ...]:
        return tuple(word.key for word in self.words if word.key != "s")


def _key(word: str) -> str:
    """The key of one word. An identifier keeps its underscores, so that its parts can be looked up."""
    return "_".join(map(compact_key, word.split("_")))


def segments(text: str) -> Iterator[tuple[list[FoundWord], bool]]:
    """Stretches whose first word may have a capital for free, and whether each ends as a sentence does."""
    text = _UNSPOKEN.sub(lambda found: "\0" * len(found[0]), text)
    for segment in _SEGMENT.finditer(text):
        for first, last in sentence_spans(segment[0]):
            start, end = segment.start() + first, segment.start() + last
            words: list[FoundWord] = []
            for found in WORD.finditer(text, start, end):
                gap = text[words[-1].end if words else start : found.start()]
                words.append(FoundWord(*found.span(), found[0], _key(found[0]), gap.replace("*", "")))
            if words:
                yield words, text[start:end].rstrip("*_ ").endswith((".", ","))


def find_names(text: str, lang: str, is_known: Callable[[str], bool]) -> Iterator[FoundName]:
    """The names of a text. `is_known` says whether the sources write a word in lower case, as no name is."""
    parts = list(segments(text))
    titled = [_is_title(words, closed, lang) for words, closed in parts]
    inner = [word for (words, _), title in zip(parts, titled, strict=True) if not title for word in words[1:]]
    capitalised = {word.key for word in inner if word.text.istitle()}
    small = {word.key for word in inner if word.text.islower()}
    finder = _Finder(text, lang, capitalised - small, lambda key: key in small or is_known(key))
    for (words, _), title in zip(parts, titled, strict=True):
        yield from finder.names(words, title)


def _is_title(words: list[FoundWord], closed: bool, lang: str) -> bool:
    telling = [word for word in words if word.text[0].isalpha() and word.key not in function_words(lang)]
    telling = [word for word in telling if word.key != "s"]
    shouted = len(words) > 1 and all(word.text == word.text.upper() for word in words)
    long_enough = lang != "es" or len(telling) > 2
    return shouted or (not closed and long_enough and all(word.text[0].isupper() for word in telling))


@dataclass(frozen=True)
class _Finder:
    text: str
    lang: str
    proper: set[str]
    """Words that the text capitalises in the middle of a sentence."""
    is_known: Callable[[str], bool]

    def names(self, words: list[FoundWord], title: bool) -> Iterator[FoundName]:
        opening = next((index for index, word in enumerate(words) if word.text[0].isalpha()), 0)
        opening = opening if opening and words[opening].gap.strip() else 0
        for first, last in _runs(words, self.text):
            free = range(first, last) if title else range(first, first + (first == opening))
            ordinary = {index for index in free if not self._is_name(words, index, last, title)}
            for is_ordinary, group in groupby(range(first, last), ordinary.__contains__):
                indexes = list(group)
                start, end = indexes[0], indexes[-1] + 1
                if not is_ordinary and (name := _trimmed(words, start, end, True)):
                    yield name
            if ordinary and (whole := _trimmed(words, first, last, False)):
                yield whole

    def _is_name(self, words: list[FoundWord], index: int, last: int, title: bool) -> bool:
        word, following = words[index], words[index + 1 : index + 2]
        if word.key in function_words(self.lang) and word.key not in name_words("given"):
            return False
        if (word.key,) in known_places() or (word.key in self.proper and not title):
            return True
        if word.key in name_words("given"):
            # "Mark the date" is an order.
            return not (following and following[0].key in name_words("events", "determiners") - {"s"})
        if not title and index + 1 < last and (_is_head(word.key) or word.key in name_words("titles")):
            return True
        if word.key in name_words("surnames") and following and _ENGLISH_PAST.fullmatch(following[0].text):
            return True
        if self.is_known(word.key) or _is_ordinary(word.key, self.lang):
            return False
        if self.lang != "es":
            return not following or following[0].key != "t"
        return (
            not title
            and not word.key.endswith(("ar", "er", "ir"))
            and _follows_subject(words[last : last + 2])
        )


def _is_ordinary(key: str, lang: str) -> bool:
    """Whether a word need not be a name. For Spanish only its ending can tell."""
    if lang != "es":
        return is_ordinary_english(key, english_for(load_pipeline()))
    return key in function_words("es") or key in name_words("ordinary") or bool(_SPANISH_FORM.fullmatch(key))


def _follows_subject(after: list[FoundWord]) -> bool:
    """With no Spanish dictionary, what follows must show a name: a common noun would have had an article."""
    if not after or after[0].gap != " ":
        return False
    is_paired = after[0].key == "y" and after[-1].text.istitle()
    return (
        is_paired or after[0].key in name_words("es", "verbs") or bool(_SPANISH_PAST.fullmatch(after[0].text))
    )


def _is_head(key: str) -> bool:
    return any(key in name_words("heads", kind) for kind in ("place", "organisation", "event"))


def _is_capital(word: FoundWord) -> bool:
    is_code = any(char.isdigit() for char in word.text[:3])
    return not word.text.islower() and word.text != word.text.lower() and not is_code and word.key != "i"


@cache
def _name_gap() -> str:
    """What may stand between two capitalised words of a name: "Kelby's Inn", "Bank of the North"."""
    space = r"\**+(?:\s[\s*]*+|-| & |&|(?<!\w{5})\.\** )\**"
    connector = f"(?:{'|'.join(sorted(name_words('connectors')))})"
    small = rf"(?:\**['’]s|{space}{connector})"
    return rf"(?:(?!{space}the\b){small}+)?{space}|['’](?=S\b)"


def _runs(words: list[FoundWord], text: str) -> Iterator[tuple[int, int]]:
    """Where each run of capitalised words starts and ends among the words."""
    place = {word.start: index for index, word in enumerate(words)}
    for run in runs_of(filter(_is_capital, words), text, _name_gap()):
        yield place[run[0].start], place[run[-1].start] + 1


def _trimmed(words: list[FoundWord], start: int, end: int, certain: bool) -> FoundName | None:
    while start < end and (words[start].text.islower() or words[start].key in ("the", "a", "an", "el", "la")):
        start += 1
    while start < end and words[end - 1].text.islower():
        end -= 1
    before = [word.key for word in words[max(0, start - 2) : start] if word.key != "to"]
    name = FoundName(tuple(words[start:end]), before[-1] if before else "", certain)
    return name if _names_something(name) else None


def _names_something(name: FoundName) -> bool:
    """Whether it names anything: "the French", "CEO" and "Monday" do not."""
    idle = (
        name_words("ordinary"),
        name_words("titles"),
        name_words("connectors"),
        peoples(),
        calendar_words(),
    )
    if (
        name.keys
        and name.keys[-1] in peoples()
        and all(key in name_words("regions") for key in name.keys[:-1])
    ):
        return False
    if len(name.keys) == 1 and name.words[0].text.istitle() and name.keys[0] in grammar("plain_prepositions"):
        return False
    return any(len(key) > 1 and not any(key in words for words in idle) for key in name.keys)


def parts_of(name: FoundName) -> list[FoundName]:
    """The names that a longer run may be made of: "Ada Voss of Kelby", "Kelby's Ada Voss"."""
    words = name.words
    for index, word in enumerate(words[1:-1], 1):
        is_link = word.key == "s" or word.key in name_words("connectors") or word.key in name_words("titles")
        belongs = word.key in name_words("connectors") and index == 1 and _is_head(words[0].key)
        if is_link and not belongs:
            rest = index + (word.key not in name_words("titles"))
            halves = (_trimmed(list(words), 0, index, True), _trimmed(list(words), rest, len(words), True))
            return [half for half in halves if half]
    return []


def kind_of(name: FoundName, lang: str) -> EntityKind:
    keys = name.keys
    if keys in known_places():
        return "place"
    ends = (keys[0], keys[-1]) if lang == "es" or "of" in keys else (keys[-1], keys[0])
    kinds: tuple[EntityKind, ...] = ("organisation", "event", "place")
    headed = [kind for key in ends for kind in kinds if key in name_words("heads", kind)]
    if keys[0] in name_words("titles") or name.before in name_words("relations"):
        return "person"
    if headed:
        return headed[0]
    if keys[0] in name_words("given"):
        return "person"
    if name.words[0].text.isupper() and len(keys) == 1:
        return "organisation"
    if name.before in name_words("place_cues") or name.before in name_words("heads", "place"):
        return "place"
    is_thing = name.before in name_words("events", "determiners") or all(
        _is_ordinary(key, lang) for key in keys
    )
    return "other" if is_thing or len(keys) > 3 else "person"


def find_events(text: str, lang: str) -> Iterator[FoundWord]:
    """Occasions named by a common noun: "her wedding", but not "the fire station" or "they strike"."""
    for words, _ in segments(text):
        for index, word in enumerate(words):
            if (word.key,) not in event_nouns() or not word.text.islower():
                continue
            before = [each.key for each in words[max(0, index - 2) : index]]
            after = words[index + 1] if index + 1 < len(words) else None
            ends_phrase = lang == "es" or not after or after.gap not in (" ", "-") or _follows_noun(after.key)
            if (
                ends_phrase
                and name_words("events", "determiners").intersection(before)
                and before[-1] != "to"
            ):
                yield word


def _follows_noun(key: str) -> bool:
    return key in function_words("en") or key.endswith("ed") or key in name_words("events", "verbs")
