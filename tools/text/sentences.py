"""Sentence boundaries by punctuation alone, in one pass."""

import re
from collections.abc import Iterator

from secondsource.tools.text.vocabulary import listed
from secondsource.tools.text.words import fold

_MOST_WORDS = 70
_LONGEST_ABBREVIATION = 12
_END = re.compile(
    r"""(?<![.!?…])(?P<stop>[.!?…]++)["'”’»)*_]*+(?:\ ?\[\^?\d{1,3}\])*+(?=\s+(?P<next>\S{1,20}))
      | [。！？।؟]++[”」』]?""",
    re.X,
)
# A citation marks the end, unless small letters follow: "Tarn Ltd. [2] Its", but "et al. [2] found".
_INNER_STOP = re.compile(r"\.(?!\s+\[[^\]\n]{1,40}\](?! [a-z]))(?=\s+(?P<next>\S{1,20}))")
_OPENING_MARKS = "\"'“‘«([*_¿¡"
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
# Scripts without spaces are cut too.
_TOKEN = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]{1,200}")


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each sentence. Together they hold every character but white space."""
    start = 0
    for end in _END.finditer(text):
        if _ends_sentence(text, start, end):
            yield from _pieces(text, start, end.end())
            start = end.end()
    yield from _pieces(text, start, len(text))


def is_abbreviation(word: str, following: str) -> bool:
    """Whether the full stop between two words only shortens the first, as in "Det. Roe" and "Jan. 18"."""
    word, following = fold(word), following.lstrip(_OPENING_MARKS)
    if word in listed("abbreviations", "leading"):
        return True
    if word in listed("abbreviations", "before_figures") and not following[:1].isupper():
        return True
    if word in listed("abbreviations", "closing") or _INITIALS.fullmatch(word):
        opens = following[:1].isupper() and fold(following).rstrip(",") in listed("abbreviations", "openers")
        is_time = word in ("a.m", "p.m") and following[:1].isupper() and not following.isupper()
        return not (opens or (is_time and not following.rstrip(".,").endswith(("day", "days"))))
    return False


def with_abbreviations_masked(text: str) -> str:
    """Of the same length, with "_" for each full stop that ends no sentence, for a pattern to search."""

    def masked(stop: re.Match[str]) -> str:
        return "_" if is_abbreviation(_word_before(text, 0, stop.start()), stop["next"]) else "."

    return _INNER_STOP.sub(masked, text)


def _word_before(text: str, start: int, at: int) -> str:
    found = _LAST_WORD.search(text, max(start, at - _LONGEST_ABBREVIATION), at)
    return found[0] if found else ""


def _ends_sentence(text: str, start: int, end: re.Match[str]) -> bool:
    if not end["stop"]:
        return True
    goes_on = end["next"].lstrip(_OPENING_MARKS)[:1].islower()
    if end[0] != ".":
        return not goes_on
    word = _word_before(text, start, end.start())
    # Before a small letter, a short word is more likely an abbreviation than a text all in lower case.
    return not (is_abbreviation(word, end["next"]) or (goes_on and 0 < len(word) < 5))


def _pieces(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Run-on text is cut, at a pause where there is one."""
    sentence = text[start:end]
    if len(sentence) <= 2 * _MOST_WORDS:
        if sentence.strip():
            yield end - len(sentence.lstrip()), start + len(sentence.rstrip())
        return
    tokens = [token.span() for token in _TOKEN.finditer(text, start, end)]
    first = 0
    while len(tokens) - first > _MOST_WORDS:
        limit = first + min(_MOST_WORDS, len(tokens) - first - _MOST_WORDS // 5)
        late = range(limit - 1, first + _MOST_WORDS // 3, -1)
        pauses = (at for marks in (".;", ",:，") for at in late if text[tokens[at][1] - 1] in marks)
        last = next(pauses, limit - 1)
        yield tokens[first][0], tokens[last][1]
        first = last + 1
    if tokens:
        yield tokens[first][0], tokens[-1][1]
