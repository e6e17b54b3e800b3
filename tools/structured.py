"""A document as fields of prose that map back to the characters as given. Markdown is one such field."""

import json
import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import pairwise
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.tools.documents import read_blocks
from secondsource.tools.sources.vocabulary import detect_language
from secondsource.tools.words import word_lists, words

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],]|[^\s"{}\[\],:\ufeff]+', re.S)
_CHARACTER = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}|\\.|.", re.S | re.I)
_OPENS_AS_JSON = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_SURROGATE = re.compile("[\ud800-\udfff]")
_CAMEL = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_REGION = re.compile(r"(?:(?<=^[a-z]{2})|(?<=[-_.][a-z]{2}))(?:[-_](?:[A-Z]{2}|419|us|gb|mx))$")
_MACHINE_VALUE = re.compile(
    r"(?:[a-z][a-z+]*://|www\.|mailto:|tel:|data:|\.{0,2}/|#)\S*|[^\s@]+@[^\s@]+|\S+\.(?:jpe?g|png|webp|svg|gif)"
    r"|[\da-fA-F]{8}(?:-?[\da-fA-F]{4}){3}-?[\da-fA-F]{12}|\w+_\w+|\d{4}-\d\d-\d\dT\S+"
)
_PARAGRAPH_BREAK = re.compile(r"\n\s*\n|(?<=</p>)|(?<=</h\d>)|\n(?=#{1,6} )", re.I)
_HEADING = re.compile(r"#{1,6} [^\n]*|<h\d\b.*</h\d>", re.I | re.S)
_LONGEST_LABEL = 4
_ENOUGH_TO_DETECT = 15
_SENTINEL = "Sentinel."


def _listed(name: str) -> Any:
    return word_lists("secondsource.tools", "structured")[name]


def read_key(key: str) -> tuple[str, str]:
    """A key as lower-case words joined by "_", and the language that it names: metaTitleEs has both."""
    parts = words(_CAMEL.sub(" ", _REGION.sub("", key)))
    for lang, names in _listed("languages").items():
        if parts and parts[-1] in names:
            return "_".join(parts[:-1]), lang
        if parts and parts[0] in names:
            return "_".join(parts[1:]), lang
    return "_".join(parts), ""


def key_names(path: KeyPath) -> tuple[str, ...]:
    """A path without its languages and list positions."""
    return tuple(name for key in path if isinstance(key, str) and (name := read_key(key)[0]))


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
        return _label(self.path) + (f" ({self.stated_lang})" if self.stated_lang else "")

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given."""
        return self.offsets[start], self.offsets[end]

    def place(self, at: int = 0) -> str:
        """Where `text[at]` stands, in an editor's words."""
        if not self.path:
            return f"Line {self.text.count(chr(10), 0, at) + 1}"
        starts = _paragraph_starts(self.text)
        if len(starts) < 2:
            return self.label
        index = max(bisect_right([start for start, _ in starts], at) - 1, 0)
        is_heading = starts[index][1]
        number = sum(kind == is_heading for _, kind in starts[: index + 1])
        return f"{self.label}, {'heading' if is_heading else 'paragraph'} {number}"


@dataclass(frozen=True)
class Prose:
    """Parts in one language, as one Markdown text."""

    lang: str
    text: str
    pieces: tuple[tuple[int, Part], ...]
    """Each part, and where it starts in `text`."""

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where `text[start:end]` lies in the document as given. It is cut short at the end of its part."""
        at, part = next(
            ((at, part) for at, part in self.pieces if start < at + len(part.text) + (start == end)),
            self.pieces[-1],
        )
        first, last = (min(max(offset - at, 0), len(part.text)) for offset in (start, end))
        return part.span(first, last)

    def is_within_a_part(self, start: int, end: int) -> bool:
        return any(at <= start and end <= at + len(part.text) for at, part in self.pieces)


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
        text = _dump(document) if isinstance(document, Mapping) else document
        if not _is_json_object(text):
            return cls(text, (Part((), text, range(len(text) + 1), lang or detect_language(text)),))
        values = list(_values(text))
        strings = [_part(path, token) for path, token in values if token[0].startswith('"')]
        prose = [part for part in _with_stated_languages(strings) if _is_prose(part)]
        if not prose:
            raise InputError("The JSON document holds no prose. Give one with a field such as title or body.")
        numbers = [path for path, token in values if token[0][-1].isdigit() and not _is_technical(path)]
        return cls(text, _with_languages(prose, lang), True, tuple(map(_label, numbers)))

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

    def part_at(self, offset: int) -> Part:
        return next((part for part in self.parts if offset <= part.offsets[-1]), self.parts[-1])

    def place(self, offset: int) -> str:
        """Such as "body (es), paragraph 3" or "FAQ 2"; in Markdown, "Line 7"."""
        part = self.part_at(offset)
        return part.place(max(bisect_right(part.offsets, offset) - 1, 0))

    def decoded(self, start: int, end: int) -> str:
        """`text[start:end]` without its escapes, for a span that lies in one part."""
        part = self.part_at(start)
        first, last = (max(bisect_right(part.offsets, offset) - 1, 0) for offset in (start, end))
        return part.text[first:last]


def _dump(document: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        return dict(value) if isinstance(value, Mapping) else str(value)

    try:
        return json.dumps(dict(document), ensure_ascii=False, indent=2, default=plain) + "\n"
    except (TypeError, ValueError, RecursionError) as error:
        raise InputError(f"The document cannot be written as JSON: {error}. Give plain values.") from error


def _is_json_object(text: str) -> bool:
    bare = text.removeprefix("\ufeff").strip()
    if not bare.startswith("{"):
        return False
    try:
        json.loads(bare, strict=False)
    except (ValueError, RecursionError) as error:
        if _OPENS_AS_JSON.match(bare):
            raise InputError(f"The document is not valid JSON: {error}. Correct it there.") from error
        return False
    return True


def _values(text: str) -> Iterator[tuple[KeyPath, re.Match[str]]]:
    """Each plain value of valid JSON, in place. `json` keeps no offsets, and drops a repeated key."""
    path: list[str | int] = []
    key_is_next = False
    for token in _TOKEN.finditer(text):
        if token[0] in ("{", "["):
            key_is_next = token[0] == "{"
            path.append("" if key_is_next else 0)
        elif token[0] in ("}", "]"):
            path.pop()
        elif token[0] == ",":
            key_is_next = isinstance(path[-1], str)
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        elif key_is_next:
            path[-1], key_is_next = json.loads(token[0], strict=False), False
        else:
            yield tuple(path), token


def _part(path: KeyPath, token: re.Match[str]) -> Part:
    start, end = token.start() + 1, token.end() - 1
    offsets = [*(found.start() for found in _CHARACTER.finditer(token.string, start, end)), end]
    return Part(path, _SURROGATE.sub("\ufffd", json.loads(token[0], strict=False)), offsets)


def _with_stated_languages(parts: Sequence[Part]) -> Iterator[Part]:
    """The innermost word wins, whether it is a key or a "lang" beside the field."""
    declared = {
        part.path[:-1]: read_key(part.text)[1]
        for part in parts
        if read_key(str(part.path[-1]))[0] in _listed("language_keys")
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


def _last_word(path: KeyPath) -> str:
    return "_".join(key_names(path)).rpartition("_")[2]


def _is_technical(path: KeyPath) -> bool:
    return _last_word(path) in _listed("technical")


def _is_prose(part: Part) -> bool:
    text = part.text.strip()
    if not text or _MACHINE_VALUE.fullmatch(text):
        return False
    length = len(text.split())
    is_label = length == 1 or (length <= _LONGEST_LABEL and not any(map(str.isdigit, text)))
    return not (is_label and _is_technical(part.path))


def _joined(parts: Sequence[Part]) -> Iterator[Prose]:
    text = ""
    pieces: list[tuple[int, Part]] = []
    for part in parts:
        is_heading = _last_word(part.path) in _listed("headings") and not re.search(
            r"^\s*#|[\r\n]", part.text
        )
        text += "\n\n" * bool(text) + "# " * is_heading
        pieces.append((len(text), part))
        text += part.text
        if part is parts[-1] or _hides_what_follows(part.text):
            yield Prose(part.lang, text, tuple(pieces))
            text, pieces = "", []


def _hides_what_follows(text: str) -> bool:
    if text.rfind("<!--") > text.rfind("-->"):
        return True
    last = read_blocks(f"{text}\n\n{_SENTINEL}")[-1:]
    return [(block.kind, block.text) for block in last] != [("paragraph", _SENTINEL)]


def _label(path: KeyPath) -> str:
    """("faqs", 1, "answer") is "FAQ 2": an item of a list is place enough."""
    label: list[str] = []
    for index, key in enumerate(path):
        if isinstance(key, str):
            label += filter(None, read_key(key)[0].split("_"))
        elif label and label[-1] not in _listed("translations"):
            label[-1:] = [re.sub(r"(?<=\w\w[^sui])s$", "", re.sub("ies$", "y", label[-1])), str(key + 1)]
            if len(key_names(path[index:])) < 2 and not any(isinstance(k, int) for k in path[index + 1 :]):
                break
    return " ".join(word.upper() if word in _listed("acronyms") else word for word in label) or "text"


def _paragraph_starts(text: str) -> list[tuple[int, bool]]:
    """Each with whether it is a heading."""
    cuts = {0, len(text), *(found.end() for found in _PARAGRAPH_BREAK.finditer(text))}
    cuts |= {found.end() for found in re.finditer(r"(?m)^#{1,6} [^\n]*\n", text)}
    ordered = sorted(cuts)
    pieces = [(start, text[start:end].strip()) for start, end in pairwise(ordered)]
    return [(start, bool(_HEADING.fullmatch(piece))) for start, piece in pieces if piece]
