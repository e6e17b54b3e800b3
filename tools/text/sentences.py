"""Sentence boundaries by punctuation alone, with no parser."""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal

from secondsource.tools.text.vocabulary import listed
from secondsource.tools.text.words import fold

SmallLetter = Literal["ends", "goes_on", "guess"]
"""What a full stop does before a small letter, where it follows no known abbreviation."""

_MOST_WORDS = 70
_LONGEST_ABBREVIATION = 12
_REACH = 400
_NUMBERED_CITATION = r" ?\[\^?\d{1,3}\]"
_CITATION_OR_LINK = (
    r" ?\[\^?[\w, ]{1,20}\](?![(\[:])| ?\(?\[[^\]\n]*\]\([^\s]*\)\)?(?=\s*$)| ?[(<]?https?://\S+"
)
_END, _END_IN_MARKDOWN = (
    re.compile(
        rf"""(?<![.!?…])(?P<stop>[.!?…]++)["'”’»)*_]*+(?:{trailing})*+(?=\s+(?P<next>\S{{1,20}}))"""
        r"|[。！？।؟]++[”」』]?",
        re.M,
    )
    for trailing in (_NUMBERED_CITATION, _CITATION_OR_LINK)
)
_BARE_STOP = re.compile(r"\.\s(?!\[)")
_BLOCK_END = re.compile(
    r"""(?>\r\n|\r|\n)(?=[^\S\r\n]*+(?:
            [\r\n|\#] | >[^\S\r\n]*+[\r\n]                    # a blank line, a row or a heading
          | (?:>\ )?(?:[-*+]|\d+[.)])\s                       # an item
          | \[[^\]\n]+\]: | \*\*[^*\n]+(?::\*\*|\*\*:)        # a link's definition, or a bold label
        ))
      | ^\#[^\r\n]*                                           # the end of a heading
      | ^(?![^\S\r\n]*>)[^\r\n]*+\r?\n(?=[^\S\r\n]*>)         # the start of a quotation""",
    re.M | re.X,
)
_OPENING_MARKS = "\"'“‘«([*_¿¡"
_LAST_WORD = re.compile(r"[\w.]*\Z")
_INITIALS = re.compile(r"(?:[^\W\d]\.)*[^\W\d]")
# Scripts without spaces are cut too.
_TOKEN = re.compile(r"[\u3040-\u9fff]{1,2}|[^\s\u3040-\u9fff]{1,200}")


def sentence_ends(text: str, small_letter: SmallLetter = "guess", *, markdown: bool = False) -> list[int]:
    """Where each sentence ends, in order, and last where the text ends.

    In Markdown a block ends a sentence too, and a sentence keeps the links that follow its full stop.
    """
    stops = (_END_IN_MARKDOWN if markdown else _END).finditer(text)
    ends = {stop.end() for stop in stops if _ends_sentence(text, stop, small_letter)}
    return sorted({*ends, *(block_ends(text) if markdown else ()), len(text)})


def block_ends(markdown: str) -> list[int]:
    """Where each paragraph, item, row and heading gives way to the next, in order."""
    return [found.end() for found in _BLOCK_END.finditer(markdown)]


def sentence_spans(text: str) -> Iterator[tuple[int, int]]:
    """Start and end of each sentence, with run-ons cut. They hold every character but white space."""
    for start, end in pairwise([0, *sentence_ends(text)]):
        yield from _pieces(text, start, end)


def sentence_around(markdown: str, start: int, end: int) -> tuple[int, int]:
    """Start and end of the sentence that holds a stretch. In doubt it is the shorter one."""
    offset = max(start - _REACH, 0)
    near = sentence_ends(markdown[offset : end + _REACH], "ends", markdown=True)
    ends = [offset, *(offset + each for each in near)]
    first = max(each for each in ends if each <= start)
    return first, min((each for each in ends if each >= end), default=end)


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


def _word_before(text: str, at: int) -> str:
    found = _LAST_WORD.search(text, max(0, at - _LONGEST_ABBREVIATION), at)
    return found[0] if found else ""


def _ends_sentence(text: str, end: re.Match[str], small_letter: SmallLetter) -> bool:
    if not end["stop"]:
        return True
    is_a_full_stop = end[0] == "." or bool(_BARE_STOP.match(text, end.start()))
    word = _word_before(text, end.start())
    if is_a_full_stop and is_abbreviation(word, end["next"]):
        return False
    if not end["next"].lstrip(_OPENING_MARKS)[:1].islower():
        return True
    if small_letter == "guess":
        # A short word is more likely an abbreviation than the text is all in lower case.
        return is_a_full_stop and not 0 < len(word) < 5
    # A citation may stand inside a sentence: "et al. [2] found".
    return small_letter == "ends" and "[" not in end[0]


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
