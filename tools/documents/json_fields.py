"""The values of a JSON document, each in its place, and what its keys say of it."""

import json
import re
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.tools.limits import NESTING
from secondsource.tools.text.words import word_lists, words

KeyPath = tuple[str | int, ...]

_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"|[{}\[\],]|[^\s"{}\[\],:\ufeff]+', re.S)
_CHARACTER = re.compile(r"\\ud[89ab]\w\w\\ud[c-f]\w\w|\\u\w{4}|\\.|.", re.S | re.I)
_OPENS_AS_JSON = re.compile(r'\s*\{\s*"[^"\n]*"\s*:')
_SURROGATE = re.compile("[\ud800-\udfff]")
_CAMEL = re.compile(r"(?<=[a-z\d])(?=[A-Z])")
_REGION = re.compile(r"(?:(?<=^[a-z]{2})|(?<=[-_.][a-z]{2}))(?:[-_](?:[A-Z]{2}|419|us|gb|mx))$")
_NAME = "The JSON document"


def dump(document: Mapping[str, Any]) -> str:
    def plain(value: object) -> object:
        return dict(value) if isinstance(value, Mapping) else str(value)

    try:
        return json.dumps(dict(document), ensure_ascii=False, indent=2, default=plain) + "\n"
    except RecursionError:
        raise NESTING.passed_by(_NAME) from None
    except (TypeError, ValueError) as error:
        raise InputError(f"The document cannot be written as JSON: {error}. Give plain values.") from error


def is_json_object(text: str) -> bool:
    bare = text.removeprefix("\ufeff").strip()
    if not bare.startswith("{"):
        return False
    try:
        json.loads(bare, strict=False)
    except RecursionError:
        raise NESTING.passed_by(_NAME) from None
    except ValueError as error:
        if _OPENS_AS_JSON.match(bare):
            raise InputError(f"The document is not valid JSON: {error}. Correct it there.") from error
        return False
    return True


def plain_values(text: str) -> Iterator[tuple[KeyPath, re.Match[str]]]:
    """Each plain value of valid JSON, in place. `json` keeps no offsets, and drops a repeated key."""
    path: list[str | int] = []
    key_is_next = False
    for token in _TOKEN.finditer(text):
        if token[0] in ("{", "["):
            key_is_next = token[0] == "{"
            path.append("" if key_is_next else 0)
            NESTING.enforce(len(path), _NAME)
        elif token[0] in ("}", "]"):
            path.pop()
        elif token[0] == ",":
            key_is_next = isinstance(path[-1], str)
            path[-1] = path[-1] + 1 if isinstance(path[-1], int) else ""
        elif key_is_next:
            path[-1], key_is_next = json.loads(token[0], strict=False), False
        else:
            yield tuple(path), token


def decoded(token: re.Match[str]) -> tuple[str, list[int]]:
    """A string's text; and where each of its characters starts in the document, and last where it ends."""
    start, end = token.start() + 1, token.end() - 1
    offsets = [*(found.start() for found in _CHARACTER.finditer(token.string, start, end)), end]
    return _SURROGATE.sub("\ufffd", json.loads(token[0], strict=False)), offsets


def key_lists(name: str) -> Any:
    return word_lists(__package__, "structured")[name]


@lru_cache(maxsize=4096)
def read_key(key: str) -> tuple[str, str]:
    """A key as lower-case words joined by "_", and the language that it names: metaTitleEs has both."""
    parts = words(_CAMEL.sub(" ", _REGION.sub("", key)))
    for lang, names in key_lists("languages").items():
        if parts and parts[-1] in names:
            return "_".join(parts[:-1]), lang
        if parts and parts[0] in names:
            return "_".join(parts[1:]), lang
    return "_".join(parts), ""


def key_names(path: KeyPath) -> tuple[str, ...]:
    """A path without its languages and list positions."""
    return tuple(name for key in path if isinstance(key, str) and (name := read_key(key)[0]))


def last_word(path: KeyPath) -> str:
    return "_".join(key_names(path)).rpartition("_")[2]


def is_technical(path: KeyPath) -> bool:
    return last_word(path) in key_lists("technical")


def label_of(path: KeyPath) -> str:
    """("faqs", 1, "answer") is "FAQ 2": an item of a list is place enough."""
    label: list[str] = []
    for index, key in enumerate(path):
        if isinstance(key, str):
            label += filter(None, read_key(key)[0].split("_"))
        elif label and label[-1] not in key_lists("translations"):
            label[-1:] = [re.sub(r"(?<=\w\w[^sui])s$", "", re.sub("ies$", "y", label[-1])), str(key + 1)]
            if len(key_names(path[index:])) < 2 and not any(isinstance(k, int) for k in path[index + 1 :]):
                break
    return " ".join(word.upper() if word in key_lists("acronyms") else word for word in label) or "text"
