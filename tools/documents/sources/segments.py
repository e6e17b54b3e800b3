"""Segments, the paragraphs, turns and rows that every reader yields, and their division into units."""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from secondsource.tools.documents.formats.parts import CUT_AT_A_HYPHEN
from secondsource.tools.documents.markup import LINK, STRUCK_ELEMENT, unescaped, without_emphasis
from secondsource.tools.documents.sources.records import Standing, Unit
from secondsource.tools.documents.sources.tags import findings
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.superscripts import TAGGED, written_out
from secondsource.tools.text.words import visible

_LINK = re.compile(f"!?(?:{LINK.pattern})")
_NOT_WORDS = re.compile(r"</?(?:b|i|u|em|strong|span|mark|sup|sub)>|`++|\0|\x1b\[[\d;]*m")
# A sentence may hold only one end of a bold stretch.
_LONE_BOLD = re.compile(r"\*\*++")
_STRUCK = re.compile(
    rf"(?<!~)~~(?![\s~])(?:[^~]|~(?!~)){{1,2000}}+(?<!\s)~~|{STRUCK_ELEMENT.pattern}", STRUCK_ELEMENT.flags
)
_MAY_HOLD_MARKUP = re.compile(r"[\[\\<*_`&\0]|==")
_ODD_SPACE = re.compile("[\u00a0\u2000-\u200a\u202f\u205f]")
_SURROGATE = re.compile("[\ud800-\udfff]")
_LETTER = re.compile(r"[^\W_]")


@dataclass(slots=True)
class Segment:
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
        text = " ".join(_LINK.sub(_label, _NOT_WORDS.sub("", text)).split())
        text = unescaped(_LONE_BOLD.sub("", without_emphasis(text)))
    return " ".join(text.split())


def _label(link: re.Match[str]) -> str:
    """What a link shows. In plain text, "[sic](some 40 of them)" is no link."""
    if link["wiki"] is not None:
        return link["wiki"].rpartition("|")[2]
    return link[0] if " " in link["path"].partition(' "')[0] else link["label"]


def _sentences(passage: Segment) -> Iterator[tuple[int, str, Standing]]:
    if passage.wording:
        yield 0, passage.text, passage.standing
        return
    for first, last, standing in findings(passage.text, passage.standing):
        finding = passage.text[first:last]
        for start, end in sentence_spans(finding):
            yield first + start, finding[start:end], standing


def units_of(passages: Iterable[Segment]) -> Iterator[Unit]:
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
