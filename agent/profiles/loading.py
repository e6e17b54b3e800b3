"""Finds a profile, follows what it extends, and says what is wrong with it."""

import os
import tomllib
from collections.abc import Iterable, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from secondsource.schemas.errors import InputError
from secondsource.schemas.profile import Condition, NameRule, Profile, Rule
from secondsource.tools.files import read_text

_SHIPPED = Path(__file__).parent / "data"
_SUFFIX = ".profile.toml"
_RULE_TYPES: dict[str, type[BaseModel]] = {
    get_args(rule.model_fields["type"].annotation)[0]: rule for rule in get_args(Rule)
}


def shipped_profiles() -> list[str]:
    return sorted(path.name.removesuffix(_SUFFIX) for path in _SHIPPED.glob(f"*{_SUFFIX}"))


def load_profile(name_or_path: str | os.PathLike[str] | Profile) -> Profile:
    """A shipped profile by name, or a user's by the path of its TOML file. A Profile is returned as it is.

    Raises:
        InputError: There is no such profile, or it is not valid.
    """
    if isinstance(name_or_path, Profile):
        return name_or_path
    if not isinstance(name_or_path, str | os.PathLike):
        raise InputError(f"The profile is a {type(name_or_path).__name__}. Give its name or its path.")
    path = _find(os.fspath(name_or_path), Path())
    data = _read(path, ())
    try:
        profile = Profile.model_validate(data)
    except ValidationError as error:
        raise InputError(f"{path}: {_fault(error)}") from error
    if fault := next(iter(_loose_ends(profile)), None):
        raise InputError(f"{path}: {fault}")
    return profile


def _find(name: str, folder: Path) -> Path:
    names = shipped_profiles()
    if name in names:
        return _SHIPPED / f"{name}{_SUFFIX}"
    if name.endswith(".toml") or os.path.isfile(folder / name):  # noqa: PTH113 (Path's own raises for a long name)
        return folder / name
    raise InputError(f'There is no profile "{name}". {_suggestion(name, names)} Or give a .toml file.')


def _read(path: Path, extenders: Sequence[Path]) -> dict[str, Any]:
    if path.resolve() in extenders:
        raise InputError(f"{path} extends itself. Remove one extends.")
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    if data.get("version") != 1:
        raise InputError(f"{path}: this release reads profiles of version 1. Begin it with version = 1.")
    data.setdefault("name", path.name.partition(".")[0])
    if "extends" not in data:
        return data
    base = _find(str(data.pop("extends")), path.parent)
    return _overlaid(_read(base, [*extenders, path.resolve()]), data)


def _overlaid(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Tables merge, other values replace, and false removes a table or a title."""
    merged = dict(base)
    for key, value in changes.items():
        if isinstance(value, dict) and isinstance(base.get(key), dict):
            merged[key] = _overlaid(base[key], value)
        elif value is False and isinstance(base.get(key), dict | str):
            del merged[key]
        else:
            merged[key] = value
    return merged


def _fault(error: ValidationError) -> str:
    # A mistyped key also shows up as a missing one, and the typo is the better clue.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    path = [str(part) for part in first["loc"] if part != "[key]"]
    keys = [*Profile.model_fields, "extends"]
    if path[0] == "rules" and len(path) > 2:
        rule = _RULE_TYPES[path.pop(2)]
        keys = list((Condition if len(path) > 3 else rule).model_fields)
    where = ".".join(path)
    match first["type"]:
        case "extra_forbidden":
            return f"{where} is not a known key. {_suggestion(path[-1], keys)}"
        case "missing":
            return f"{where} is missing. Add it."
        case "union_tag_invalid" | "union_tag_not_found":
            return f"{where} has no known type. {_suggestion(first['input'].get('type', ''), _RULE_TYPES)}"
        case "tuple_type":
            return f"{where} should be a list."
    return f"{where} is not valid. {first['msg'].removeprefix('Value error, ')}."


def _loose_ends(profile: Profile) -> Iterable[str]:
    """A rule that names no field would be skipped for ever, and a row with no rule would always pass."""
    ids = {rule.id for rule in profile.rules.values()}
    for check in profile.checks.keys() - ids:
        yield f"checks.{check} is the id of no rule. {_suggestion(check, sorted(ids))}"
    for name, rule in profile.rules.items():
        if rule.id == "FC" or (rule.id.startswith("FC") and rule.id[2:].isdigit()):
            yield f"rules.{name}.id is that of the standard findings. Choose another."
        named = [*rule.fields, *((*rule.labels, *rule.headlines) if isinstance(rule, NameRule) else ())]
        for field in named:
            if field not in profile.fields and (close := get_close_matches(field, profile.fields, 1, 0.85)):
                yield f"rules.{name} names {field}. Did you mean {close[0]}? If not, add it to fields."


def _suggestion(given: object, known: Iterable[str]) -> str:
    choices = list(known)
    close = get_close_matches(str(given), choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(choices) or 'none'}."
