"""Finds the links that stand after a sentence's full stop, to cite something for it."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from secondsource.tools.documents.furniture import is_only_addresses, only_cites
from secondsource.tools.documents.inline_text import Glyph, bold_label, spell, tidy
from secondsource.tools.documents.markup import ADDRESS
from secondsource.tools.text.sentences import sentence_ends
from secondsource.tools.text.vocabulary import is_a_sentence, listed

# Each character of a link is this one in a paragraph's shape. The reader lets none through.
_LINK = "\0"
_LINKS = r"(?:(?P<cue>[^\W\d]+):? )?\0++(?:(?:[,;]| and| [|·])? \0++)*+"
_AFTER_A_STOP = re.compile(
    rf"""(?<=[.!。])["'”’»)]*+
        (?P<cited> \ ?(?P<open>[(\[])? (?-x:{_LINKS}) (?(open)\.?[)\]]) \.? )
        (?=$|\ (?P<next>[^ ]+))""",
    re.X,
)
_NUMBER = re.compile(r"(?<!\S)\[?\d{1,3}\]?$")
_ONE_WORD = re.compile(r"[^\s\d]+")
_REACH = 80


class Citation(NamedTuple):
    """Characters of the document as given, from the end of the sentence that it is for."""

    start: int
    end: int


def read_citations(glyphs: Sequence[Glyph]) -> tuple[Sequence[Glyph], list[Citation]]:
    """A paragraph without the citations that can state nothing, and where all of them stand.

    A single word, such as "Source" or "Reuters", is a mark as `[1]` is. A longer label is still read.
    """
    text = spell(glyphs)
    if "://" not in text and not any(glyph.link for glyph in glyphs):
        return glyphs, []
    citations, unread = [], set[int]()
    for found in _AFTER_A_STOP.finditer(_shape(glyphs, text)):
        start, end = found.span("cited")
        labels = list(_labels(glyphs[start:end]))
        if start > len(bold_label(glyphs)) and _is_a_citation(found, text, labels):
            citations.append(Citation(glyphs[start - 1].end, glyphs[end - 1].end))
            if all(_is_a_mark(label) or _ONE_WORD.fullmatch(label) for label in labels):
                unread.update(range(start, end))
    return tidy([glyph for at, glyph in enumerate(glyphs) if at not in unread]), citations


def is_a_source_line(glyphs: Sequence[Glyph]) -> bool:
    """Whether it is only links after a word such as "Source:"."""
    found = re.fullmatch(rf"{_LINKS}\.?", _shape(glyphs, spell(glyphs)))
    return bool(found and found["cue"] and only_cites(found["cue"]))


def _shape(glyphs: Sequence[Glyph], text: str) -> str:
    """The text with its links and addresses blotted out."""

    def blotted(address: re.Match[str]) -> str:
        size = len(address[0].rstrip(".,;"))
        return _LINK * size + address[0][size:]

    text = ADDRESS.sub(blotted, text)
    is_linked = (glyph.link is not None and not glyph.link.is_picture for glyph in glyphs)
    return "".join(_LINK if linked else char for char, linked in zip(text, is_linked, strict=True))


def _labels(glyphs: Sequence[Glyph]) -> Iterator[str]:
    return (spell(list(run)) for link, run in groupby(glyphs, key=lambda glyph: glyph.link) if link)


def _is_a_mark(label: str) -> bool:
    return is_only_addresses(label) or only_cites(_NUMBER.sub("", label))


def _is_a_citation(found: re.Match[str], text: str, labels: Sequence[str]) -> bool:
    """Whether links belong to the sentence before them. One may also open the next, or be one itself."""
    start, cue = found.start("cited"), found["cue"] or ""
    following = text[slice(*found.span("next"))] if found["next"] else ""
    if not only_cites(cue) or following[:1].islower() or any(map(is_a_sentence, labels)):
        return False
    if found["open"] or f"{cue}:" in found["cited"] or (not cue and all(map(_is_a_mark, labels))):
        return True
    before = text[max(start - _REACH, 0) : start]
    first = labels[0] if labels else "http"
    is_stopped = len(before) in sentence_ends(f"{before} {first}", "ends") and " " in before
    opens = not following or following.lower().rstrip(",") in listed("abbreviations", "openers")
    is_a_statement = found["cited"].endswith(".") or any(label.endswith((".", "!")) for label in labels)
    return is_stopped and opens and not is_a_statement
