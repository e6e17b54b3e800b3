"""Paragraphs, turns and rows, which every reader yields, and their division into units."""

import html
import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from secondsource.tools.documents.formats.parts import CUT_AT_A_HYPHEN
from secondsource.tools.documents.sources.records import Standing, Unit
from secondsource.tools.documents.sources.tags import findings
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.superscripts import TAGGED, written_out
from secondsource.tools.text.words import visible

_MARKUP = re.compile(
    r"""!?\[([^\[\]]*)\]\([^()\s]*(?:\([^()\s]*\))?\) | \[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]
      | \\([*_#|\[\].-]) | </?(?:b|i|u|em|strong|span|mark|sup|sub)> | \*\*++ | `++
      | \0 | \x1b\[[\d;]*m
      | (?<![\w*])[*_]{1,2}([^\s*_][^*_]{0,200})(?<!\s)[*_]{1,2}(?!\w)""",
    re.X,
)
_STRUCK = re.compile(
    r"""(?<!~)~~(?![\s~])(?:[^~]|~(?!~)){1,2000}+(?<!\s)~~
      | <(?:(del|s|strike)(?=[\s>])|(\w+)(?=\s[^<>]{0,200}?line-through))[^<>]{0,500}+>
        (?:(?!</?(?:\1|\2)[\s>]).){0,2000}+</(?:\1|\2)>""",
    re.X | re.I | re.S,
)
_MAY_HOLD_MARKUP = re.compile(r"[\[\\<*_`\0]")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_ENTITY = re.compile(r"&#?\w{2,8};")
_LETTER = re.compile(r"[^\W_]")


@dataclass(slots=True)
class Passage:
    text: str
    place: str = ""
    """Empty where the line number is the place."""
    line: int | None = None
    speaker: str = ""
    date: str = ""
    heading: str = ""
    standing: Standing = "plain"
    label: str = ""
    later_places: list[tuple[int, str]] = field(default_factory=list)
    """The offsets in `text` at which a new caption begins."""
    wording: str = ""
    """For a table row, which stays whole: how it reads."""
    blanks: tuple[str, ...] = ()
    implied: Standing = "plain"


def composed(text: str) -> str:
    """With each accent joined to its letter, and nothing that UTF-8 cannot write."""
    return text if text.isascii() else unicodedata.normalize("NFC", _SURROGATE.sub("\ufffd", text))


def with_plain_spaces(text: str) -> str:
    """Of the same length, with no non-breaking or narrow spaces."""
    return _ODD_SPACE.sub(" ", text)


def _with_struck_masked(text: str) -> str:
    """Of the same length, with a null for each character that is struck out."""
    return _STRUCK.sub(lambda struck: "\0" * len(struck[0]), text) if "~~" in text or "</" in text else text


def plain_words(text: str) -> str:
    """Without inline Markdown or line breaks. A full parse is too slow for megabytes."""
    if not text.isascii():
        text, _ = visible(text)
    text = _with_struck_masked(text)
    if "\n" in text:
        text = CUT_AT_A_HYPHEN.sub("", text)
    if _MAY_HOLD_MARKUP.search(text):
        text = TAGGED.sub(written_out, text)
        text = _MARKUP.sub(lambda markup: markup[markup.lastindex] if markup.lastindex else "", text)
    return " ".join(_ENTITY.sub(lambda entity: html.unescape(entity[0]), text).split())


def _sentences(passage: Passage) -> Iterator[tuple[int, str, Standing]]:
    if passage.wording:
        yield 0, passage.text, passage.standing
        return
    for first, last, standing in findings(passage.text, passage.standing):
        finding = passage.text[first:last]
        for start, end in sentence_spans(finding):
            yield first + start, finding[start:end], standing


def units_of(passages: Iterable[Passage]) -> Iterator[Unit]:
    for group, passage in enumerate(passages):
        line, counted = passage.line, 0
        # One stroke may go through several sentences.
        masked = _with_struck_masked(passage.text)
        for start, quote, standing in _sentences(passage):
            text = passage.wording or plain_words(masked[start : start + len(quote)])
            if not _LETTER.search(text):
                continue
            if line is not None:
                line, counted = line + passage.text.count("\n", counted, start), start
            later = bisect_right(passage.later_places, start, key=lambda change: change[0])
            yield Unit(
                text,
                quote,
                passage.later_places[later - 1][1] if later else passage.place or f"line {line}",
                line,
                passage.speaker,
                passage.date,
                passage.heading,
                standing,
                passage.label,
                group=group,
                is_row=bool(passage.wording),
                blanks=passage.blanks,
                implied=passage.implied,
            )
