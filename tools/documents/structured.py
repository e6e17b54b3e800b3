"""A document as fields of prose that map back to the characters as given. Markdown is one such field."""

import json
import re
from bisect import bisect_left, bisect_right
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from operator import itemgetter
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.blocks import line_number, read_blocks
from secondsource.tools.documents.json_fields import (
    KeyPath,
    decoded,
    dump,
    is_json_object,
    is_technical,
    key_lists,
    key_names,
    label_of,
    last_word,
    plain_values,
    read_key,
)
from secondsource.tools.text.vocabulary import detect_language

_MACHINE_VALUE = re.compile(
    r"(?:[a-z][a-z+]*://|www\.|mailto:|tel:|data:|\.{0,2}/|#)\S*|[^\s@]+@[^\s@]+|\S+\.(?:jpe?g|png|webp|svg|gif)"
    r"|[\da-fA-F]{8}(?:-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}|\w+_\w+|\d{4}-\d\d-\d\dT\S+"
)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|(?<=</p>)|(?<=</h\d>)|\n(?=#{1,6} )", re.I)
_HEADING = re.compile(r"#{1,6} [^\n]*|<h\d\b.*</h\d>", re.I | re.S)
_LONGEST_LABEL = 4
_ENOUGH_TO_DETECT = 15
_SENTINEL = "Sentinel."


@dataclass(frozen=True)
class Part:
    """One string of a JSON document, or the whole of a Markdown one."""

    path: KeyPath
    text: str
    """Decoded."""
    offsets: Sequence[int] = field(repr=False, compare=False)
    """Where each character starts in the document as given, and last where the string ends."""
    lang: str = ""
    """One of "en", "es" and "other"."""
    stated_lang: str = ""
    """The code that the document itself gives it, if any."""

    @property
    def names(self) -> tuple[str, ...]:
        return key_names(self.path)

    @property
    def label(self) -> str:
        return label_of(self.path) + (f" ({self.stated_lang})" if self.stated_lang else "")

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given."""
        return self.offsets[start], self.offsets[end]

    def place(self, at: int = 0) -> str:
        """Where `text[at]` stands, in an editor's words."""
        if not self.path:
            return f"Line {line_number(self.text, at)}"
        starts = self._paragraphs
        if len(starts) < 2:
            return self.label
        _, name = starts[max(bisect_right(starts, at, key=itemgetter(0)) - 1, 0)]
        return f"{self.label}, {name}"

    @cached_property
    def _paragraphs(self) -> list[tuple[int, str]]:
        """Where each starts, and its name: "heading 1", "paragraph 3"."""
        text, named, seen = self.text, [], Counter[str]()
        cuts = {0, len(text), *(found.end() for found in _PARAGRAPH_BREAK.finditer(text))}
        cuts |= {found.end() for found in re.finditer(r"(?m)^#{1,6} [^\n]*\n", text)}
        for start, end in pairwise(sorted(cuts)):
            if piece := text[start:end].strip():
                kind = "heading" if _HEADING.fullmatch(piece) else "paragraph"
                seen[kind] += 1
                named.append((start, f"{kind} {seen[kind]}"))
        return named


@dataclass(frozen=True)
class Prose:
    """Parts in one language, as one Markdown text."""

    lang: str
    text: str
    pieces: tuple[tuple[int, Part], ...]
    """Each part, and where it starts in `text`."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given. It is cut short at the end of its part."""
        at, part = self._piece_reaching(start + (start != end))
        first, last = (min(max(offset - at, 0), len(part.text)) for offset in (start, end))
        return part.span(first, last)

    def is_within_a_part(self, start: int, end: int) -> bool:
        at, part = self._piece_reaching(end)
        return at <= start and end <= at + len(part.text)

    def _piece_reaching(self, offset: int) -> tuple[int, Part]:
        """The first that does not end before an offset, else the last."""
        index = bisect_left(self.pieces, offset, key=lambda piece: piece[0] + len(piece[1].text))
        return self.pieces[min(index, len(self.pieces) - 1)]


@dataclass(frozen=True)
class Content:
    """Make one with `Content.of(document)`."""

    text: str
    """The one string that every offset of a report indexes."""
    parts: tuple[Part, ...]
    """The prose, in the order of `text`."""
    is_structured: bool = False
    bare_numbers: tuple[str, ...] = ()
    """The fields that hold a JSON number. They are not prose, so nothing checks them."""

    @classmethod
    def of(cls, document: str | Mapping[str, Any], lang: str | None = None) -> "Content":
        """A str that is a JSON object is structured, and so is a Mapping, whose `text` is its JSON dump.

        Args:
            lang: "en", "es" or "other", for prose whose keys name no language. By default it is detected.

        Raises:
            InputError: It opens as a JSON object but is not valid, or it holds no prose.
        """
        text = dump(document) if isinstance(document, Mapping) else document
        if not is_json_object(text):
            return cls(text, (Part((), text, range(len(text) + 1), lang or detect_language(text)),))
        values = list(plain_values(text))
        strings = [Part(path, *decoded(token)) for path, token in values if token[0].startswith('"')]
        prose = [part for part in _with_stated_languages(strings) if _is_prose(part)]
        if not prose:
            raise InputError("The JSON document holds no prose. Give one with a field such as title or body.")
        numbers = [path for path, token in values if token[0][-1].isdigit() and not is_technical(path)]
        return cls(text, _with_languages(prose, lang), True, tuple(map(label_of, numbers)))

    @cached_property
    def prose(self) -> tuple[Prose, ...]:
        """One text a language; more where a field leaves a code fence or the like open."""
        if not self.is_structured:
            return (Prose(self.parts[0].lang, self.text, ((0, self.parts[0]),)),)
        languages = dict.fromkeys(part.lang for part in self.parts)
        return tuple(
            text for lang in languages for text in _joined([part for part in self.parts if part.lang == lang])
        )

    def escape(self, replacement: str) -> str:
        """Prose as it must be written into `text`."""
        if not self.is_structured:
            return replacement
        # A document that writes é as \u00e9 goes on doing so.
        return json.dumps(replacement, ensure_ascii=self.text.isascii() and "\\u" in self.text)[1:-1]

    def unescape(self, written: str) -> str:
        """The reverse of `escape`."""
        return str(json.loads(f'"{written}"', strict=False)) if self.is_structured else written

    def part_at(self, offset: int) -> Part:
        index = bisect_left(self.parts, offset, key=lambda part: part.offsets[-1])
        return self.parts[min(index, len(self.parts) - 1)]

    def place(self, offset: int) -> str:
        """Such as "body (es), paragraph 3" or "FAQ 2"; in Markdown, "Line 7"."""
        part = self.part_at(offset)
        return part.place(max(bisect_right(part.offsets, offset) - 1, 0))

    def decoded(self, start: int, end: int) -> str:
        """`text[start:end]` without its escapes, for a span that lies in one part."""
        part = self.part_at(start)
        first, last = (max(bisect_right(part.offsets, offset) - 1, 0) for offset in (start, end))
        return part.text[first:last]


def _with_stated_languages(parts: Sequence[Part]) -> Iterator[Part]:
    """The innermost word wins, whether it is a key or a "lang" beside the field."""
    declared = {
        part.path[:-1]: read_key(part.text)[1]
        for part in parts
        if read_key(str(part.path[-1]))[0] in key_lists("language_keys")
    }
    for part in parts:
        lang = ""
        for depth, key in enumerate(part.path):
            lang = read_key(str(key))[1] or declared.get(part.path[:depth]) or lang
        yield replace(part, stated_lang=lang)


def _with_languages(parts: Sequence[Part], default: str | None) -> tuple[Part, ...]:
    together = detect_language("\n".join(part.text for part in parts if not part.stated_lang))

    def language(part: Part) -> str:
        if part.stated_lang:
            return part.stated_lang if part.stated_lang in ("en", "es") else "other"
        is_long = len(part.text.split()) >= _ENOUGH_TO_DETECT
        return default or (detect_language(part.text) if is_long else together)

    return tuple(replace(part, lang=language(part)) for part in parts)


def _is_prose(part: Part) -> bool:
    text = part.text.strip()
    if not text or _MACHINE_VALUE.fullmatch(text):
        return False
    length = len(text.split())
    is_label = length == 1 or (length <= _LONGEST_LABEL and not any(map(str.isdigit, text)))
    return not (is_label and is_technical(part.path))


def _joined(parts: Sequence[Part]) -> Iterator[Prose]:
    text = ""
    pieces: list[tuple[int, Part]] = []
    for part in parts:
        is_one_plain_line = not re.search(r"^\s*#|[\r\n]", part.text)
        is_heading = is_one_plain_line and last_word(part.path) in key_lists("headings")
        text += "\n\n" * bool(text) + "# " * is_heading
        pieces.append((len(text), part))
        text += part.text
        if part is parts[-1] or _hides_what_follows(part.text):
            yield Prose(part.lang, text, tuple(pieces))
            text, pieces = "", []


def _hides_what_follows(text: str) -> bool:
    if text.rfind("<!--") > text.rfind("-->"):
        return True
    # A later field's fence would close one that is left open here, and make code of all between them.
    fences = [run for run in ("`", "~") if run * 3 in text]
    for closing in ("", *(run * max(map(len, re.findall(f"{run}+", text))) for run in fences)):
        blocks = read_blocks(f"{text}\n\n{_SENTINEL}\n\n{closing}")
        if ("paragraph", _SENTINEL) not in [(block.kind, block.text) for block in blocks[-2:]]:
            return True
    return False
