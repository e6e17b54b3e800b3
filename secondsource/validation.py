"""A user's data as typed values, or one line that says what is wrong with it."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from datetime import date
from difflib import get_close_matches
from pathlib import Path
from typing import Any, TypeVar

from pydantic import TypeAdapter, ValidationError
from pydantic_core import from_json

from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text
from secondsource.tools.limits import NESTING, SETTINGS, enforce_nesting

_Shape = TypeVar("_Shape")
_Key = tuple[str, ...]
# Pydantic words these in Python's terms, which mean nothing to the author of a JSON or TOML file.
_EXPECTED = {"tuple_type": "a list", "list_type": "a list", "model_type": "a set of keys and values"}
_ODD_SPACE = re.compile("[\u00a0\u202f]")
_QUOTED = re.compile(r""""(?:\\.|[^"\\])*"|'[^']*'|[“„][^“”„]*[”“]|‘[^‘’]*’""")
# tomllib takes quadratic time over the parts of a dotted key.
_DEEP_KEY = re.compile(rf"^(?:[^.\n=#]*\.){{{NESTING.most}}}", re.MULTILINE)


def parsed_json(text: str, origin: str) -> Any:
    try:
        data = from_json(text)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise NESTING.passed_by(origin) from error
        raise InputError(f"{origin} is not valid JSON: {error}. Correct it there.") from error
    enforce_nesting(data, origin)
    return data


def read_toml(path: Path) -> dict[str, Any]:
    """A file that a person typed, perhaps in an editor that curls quotation marks."""
    text = _ODD_SPACE.sub(" ", unicodedata.normalize("NFC", read_text(path, SETTINGS)))
    if _DEEP_KEY.search(text):
        raise NESTING.passed_by(str(path))
    try:
        data = _parsed_toml(re.split(r"\r\n|\r|\n", text))
    except RecursionError as error:
        raise NESTING.passed_by(str(path)) from error
    except ValueError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    enforce_nesting(data, str(path))
    return data


def _parsed_toml(lines: list[str]) -> dict[str, Any]:
    try:
        return tomllib.loads("\n".join(lines))
    except tomllib.TOMLDecodeError:
        # Curly marks between straight ones are the user's text.
        return tomllib.loads("\n".join(_QUOTED.sub(_straightened, line) for line in lines))


def _straightened(quoted: re.Match[str]) -> str:
    mark = {"“": '"', "„": '"', "‘": "'"}.get(quoted[0][0])
    return f"{mark}{quoted[0][1:-1]}{mark}" if mark else quoted[0]


def parsed_date(text: str, origin: str) -> date:
    try:
        return date.fromisoformat(text)
    except ValueError as error:
        raise InputError(f"{origin}: {text!r} is not a date. Write it as YYYY-MM-DD.") from error


def validated(shape: type[_Shape], data: object, origin: str) -> _Shape:
    adapter = TypeAdapter(shape)
    try:
        return adapter.validate_python(data)
    except ValidationError as error:
        # A mistyped key also shows up as a missing one, and the typo is the better clue.
        first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
        where = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in first["loc"])
        where = where.removeprefix(".") or "the content"
        if first["type"] == "extra_forbidden":
            key = tuple(part for part in first["loc"] if isinstance(part, str))
            problem = f"{where} is not a known key. {_suggestion(key, adapter.json_schema())}"
        elif first["type"] == "missing":
            problem = f"{where} is missing. Add it."
        elif first["type"] in _EXPECTED:
            problem = f"{where} should be {_EXPECTED[first['type']]}."
        else:
            problem = f"{where} is not valid. {first['msg']}."
        raise InputError(f"{origin}: {problem}") from error


def _suggestion(key: _Key, schema: dict[str, Any]) -> str:
    known = list(_keys(schema, schema.get("$defs", {}), ()))
    siblings = [other for other in known if other[:-1] == key[:-1]]
    # The right name in the wrong table comes before a near name in the right one.
    for candidates, cutoff in ((known, 1.0), (siblings, 0.6), (known, 0.8)):
        by_name = {other[-1]: ".".join(other) for other in candidates}
        if close := get_close_matches(key[-1], by_name, n=1, cutoff=cutoff):
            return f"Did you mean {by_name[close[0]]}?"
    return f"The keys here are {', '.join(other[-1] for other in siblings)}."


def _keys(node: dict[str, Any], definitions: dict[str, Any], above: _Key) -> Iterator[_Key]:
    """Every path of keys that a JSON schema allows."""
    if "$ref" in node:
        node = definitions[node["$ref"].rpartition("/")[2]]
    for inner in [*node.get("anyOf", ()), *([node["items"]] if "items" in node else ())]:
        yield from _keys(inner, definitions, above)
    for name, inner in node.get("properties", {}).items():
        yield (*above, name)
        yield from _keys(inner, definitions, (*above, name))
