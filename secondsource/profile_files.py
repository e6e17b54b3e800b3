"""Finds a profile, follows what it extends, and says what is wrong with it."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from difflib import get_close_matches
from importlib.resources import files
from pathlib import Path
from typing import Any, get_args

from pydantic import BaseModel, ValidationError

from secondsource.agent.checks.profiles.id_patterns import id_matcher
from secondsource.schemas.errors import InputError
from secondsource.schemas.profile import Condition, NameRule, PhraseRule, Profile, ReferenceRule, Rule
from secondsource.tools.limits import NESTING
from secondsource.tools.text.words import words
from secondsource.validation import read_toml

_SHIPPED = Path(str(files("secondsource.agent.checks.profiles") / "data"))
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
    if fault := next(_loose_ends(profile), None):
        raise InputError(f"{path}: {fault}")
    return profile


def files_of_profile(name: str) -> Iterator[Path]:
    """A profile's file, then those that it extends."""
    path = _find(name, Path())
    for _ in range(NESTING.most):
        yield path
        if (base := read_toml(path).get("extends")) is None:
            return
        path = _find(str(base), path.parent)


def _find(name: str, folder: Path) -> Path:
    names = shipped_profiles()
    if name in names:
        return _SHIPPED / f"{name}{_SUFFIX}"
    # Unlike `Path.is_file`, this does not raise on a name that is too long.
    if name.endswith(".toml") or os.path.isfile(folder / name):  # noqa: PTH113
        return folder / name
    raise InputError(f'There is no profile "{name}". {_suggestion(name, names)} Or give a .toml file.')


def _read(path: Path, extenders: Sequence[Path]) -> dict[str, Any]:
    if path.resolve() in extenders:
        raise InputError(f"{path} extends itself. Remove one extends.")
    NESTING.enforce(len(extenders), f"The chain of profiles that extend {path}")
    data = read_toml(path)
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


def _loose_ends(profile: Profile) -> Iterator[str]:
    """Mistakes by which a rule, or a row of the table, could never fail."""
    ids = {rule.id for rule in profile.rules.values()}
    for check in profile.checks:
        if check not in ids:
            yield f"checks.{check} is the id of no rule. {_suggestion(check, sorted(ids))}"
    for name, rule in profile.rules.items():
        if re.fullmatch(r"FC\d*", rule.id):
            yield f"rules.{name}.id is that of the standard findings. Choose another."
        named = [*rule.fields, *((*rule.labels, *rule.headlines) if isinstance(rule, NameRule) else ())]
        for field in named:
            if field not in profile.fields and (close := get_close_matches(field, profile.fields, 1, 0.85)):
                yield f"rules.{name} names {field}. Did you mean {close[0]}? If not, add it to fields."
        if isinstance(rule, PhraseRule):
            yield from (f"rules.{name} {fault}" for fault in _never_found(rule))
        elif isinstance(rule, ReferenceRule):
            try:
                id_matcher(rule.id_pattern.pattern)
            except InputError as error:
                yield f"rules.{name}.{error}"


def _never_found(rule: PhraseRule) -> Iterator[str]:
    for phrases in (*rule.phrases.values(), *rule.vague.values()):
        for phrase in phrases:
            if not words(phrase):
                yield f'has the phrase "{phrase}", but only letters and digits are matched. Give words.'
    for amount in rule.amounts:
        if not re.fullmatch("[A-Z]{3}|%", amount):
            yield f'has "{amount}" among its amounts. Give a currency code in capitals, such as USD.'


def _suggestion(given: object, known: Iterable[str]) -> str:
    choices = list(known)
    close = get_close_matches(str(given), choices, n=1)
    return f"Did you mean {close[0]}?" if close else f"Choose from {', '.join(choices) or 'none'}."
