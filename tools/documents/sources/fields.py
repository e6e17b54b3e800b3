"""JSON as units: a record's fields, a tool's output, or the turns of a conversation."""

import json
import math
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, replace
from decimal import Decimal
from itertools import count
from typing import Any

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.prose import read_prose
from secondsource.tools.documents.sources.records import SOURCE_TEXT, Standing, Unit
from secondsource.tools.documents.sources.segments import composed, with_plain_spaces
from secondsource.tools.documents.sources.tags import standing_named
from secondsource.tools.limits import enforce_nesting
from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.vocabulary import detect_language, listed
from secondsource.tools.text.words import fold

_LONGEST_NAME = 80
_MOST_REPEATS = 100
_FEWEST_PROSE_WORDS = 9
_KEY_BREAK = re.compile(r"_+|(?<=[a-z]{2})(?=[A-Z][a-z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})")
_VISIBLE = re.compile(r"\S")
_STUTTER = re.compile(r"(?i)\b([a-z]+) \1\b")
_VOID = re.compile(r"(?i)\b(?:exclu\w+|unavailable|former|closed|cancell?ed)\b")
_ANSWERS: dict[str, dict[object, str]] = {
    "en": {True: "yes", False: "no", None: "unknown", "empty": "none"},
    "es": {True: "sí", False: "no", None: "se desconoce", "empty": "ninguno"},
}


def read_json(text: str, name: str) -> list[Unit]:
    """JSON or JSON Lines."""
    SOURCE_TEXT.enforce(len(text), name)
    try:
        data = _parsed(text)
    except ValueError as error:
        raise InputError(f"{name} is not valid JSON: {error}. Correct it there.") from error
    enforce_nesting(data, name)
    return list(_Walk(detect_language(text)).units(data, _Position()))


def is_json(text: str) -> bool:
    return _embedded(text) is not None


def _parsed(text: str) -> object:
    decoder = json.JSONDecoder(strict=False, object_pairs_hook=_keeping_repeats)
    values, position = [], 0
    while start := _VISIBLE.search(text, position):
        value, position = decoder.raw_decode(text, start.start())
        values.append(value)
    if not all(isinstance(value, dict | list) for value in values):
        raise ValueError("its values are not inside an object or a list")
    return values[0] if len(values) == 1 else values


def _embedded(text: str) -> object | None:
    """The value of a text that is JSON, and None for any other."""
    try:
        return _parsed(text) if text.lstrip().startswith(("{", "[")) else None
    except ValueError:
        return None


def _keeping_repeats(pairs: list[tuple[str, object]]) -> dict[str, object]:
    """A key given twice may hold a conflict, so both values stay, the later under a longer key."""
    uses: Counter[str] = Counter()
    kept = {}
    for written, value in pairs:
        key = with_plain_spaces(composed(written))
        if uses[key] == _MOST_REPEATS:
            raise ValueError(f"one object has the key {key[:40]!r} more than {_MOST_REPEATS} times")
        kept[key + "_" * uses[key]] = composed(value) if isinstance(value, str) else value
        uses[key] += 1
    return kept


@dataclass(frozen=True)
class _Position:
    key: tuple[str, ...] = ()
    place: str = ""
    subject: tuple[str, ...] = ()
    """The words that say what a value here is about."""
    owner: str = ""
    speaker: str = ""
    date: str = ""
    label: str = ""
    standing: Standing = "plain"
    group: int = 0

    def under(self, key: str) -> "_Position":
        return replace(
            self,
            key=(*self.key, key),
            place=f"{self.place}.{key}" if self.place else key,
            subject=(*self.subject, _in_words(key)),
        )


def _in_words(key: str) -> str:
    parts = _KEY_BREAK.split(key.strip("_"))
    return (
        parts[0] if len(parts) == 1 else " ".join(word.lower() if word.istitle() else word for word in parts)
    )


def _in_digits(number: object) -> str:
    """Python writes 0.00001 as 1e-05, which would be read as 5."""
    written = str(number).removesuffix(".0")
    return f"{Decimal(written):f}" if "e" in written else written


def _key_among(item: dict[str, Any], kind: str) -> str | None:
    keys = {fold(str(key)): key for key, value in item.items() if value not in (None, "")}
    return next((keys[name] for name in listed("fields", kind) if name in keys), None)


def _short_value(item: object, kind: str) -> str:
    value = item.get(_key_among(item, kind)) if isinstance(item, dict) else None
    if isinstance(value, dict):
        return _short_value(value, kind)
    is_short = isinstance(value, str | int) and len(str(value)) <= _LONGEST_NAME
    return " ".join(str(value).split()) if is_short else ""


def _standing_of(item: dict[str, Any]) -> Standing | None:
    """The tag of an object that is a finding. An order whose status is "confirmed" is none."""
    if _key_among(item, "findings") is None:
        return None
    if item.get("verified") is False:
        return "unverified"
    tag = standing_named(_short_value(item, "standings"))
    return None if tag == "plain" else tag


def _is_turn(item: dict[str, Any], at: _Position) -> bool:
    in_conversation = len(at.key) == 1 or (at.key and fold(at.key[-2]) in listed("fields", "conversations"))
    has_voice = "role" in item or "speaker" in item or _key_among(item, "speakers") not in (None, "name")
    return bool(has_voice and _key_among(item, "speech") and (in_conversation or "role" in item))


class _Walk:
    def __init__(self, lang: str) -> None:
        self.answers = _ANSWERS.get(lang, _ANSWERS["en"])
        self.groups = count(1)

    def units(self, value: object, at: _Position) -> Iterator[Unit]:
        if isinstance(value, dict):
            yield from self._object(value, at)
        elif isinstance(value, list):
            yield from self._list(value, at)
        elif isinstance(value, str):
            yield from self._string(composed(value), at)
        elif isinstance(value, float) and not math.isfinite(value):
            yield self._field(self.answers[None], None, at)
        elif value is None or isinstance(value, bool):
            yield self._field(self.answers[value], value, at)
        else:
            yield self._field(_in_digits(value), value, at)

    def _object(self, item: dict[str, Any], at: _Position) -> Iterator[Unit]:
        name = _short_value(item, "names")
        at = replace(
            at,
            owner=name or at.owner,
            date=_short_value(item, "dates") or at.date,
            standing=_standing_of(item) or at.standing,
            group=next(self.groups),
        )
        spoken: tuple[str | None, ...] = ()
        if _is_turn(item, at):
            speech = _key_among(item, "speech") or ""
            spoken = (speech, _key_among(item, "speakers"), _key_among(item, "dates"))
            at = replace(at, speaker=_short_value(item, "speakers"), owner="", subject=())
            yield from self.units(item[speech], replace(at.under(speech), subject=()))
        for key, value in item.items():
            here = at.under(key)
            if isinstance(value, list) and (tag := standing_named(key)) != "plain":
                here = replace(here, standing=tag)
            if (
                name
                and isinstance(value, str)
                and value.split() == name.split()
                and at.subject[-1:] == (name,)
            ):
                # "Shops: Quay" says more than "Quay name: Quay".
                here = replace(here, subject=tuple(map(_in_words, at.key[-2:-1])) or (key,))
            elif at.speaker and not any(at.subject) and key in listed("fields", "speech"):
                here = replace(here, subject=())
            if key not in spoken and not (at.speaker and key in ("role", "type")):
                yield from self.units(value, here)

    def _list(self, items: list[Any], at: _Position) -> Iterator[Unit]:
        if not items and at.subject and not at.speaker:
            yield self._field(self.answers["empty"], items, at)
        names = [_short_value(item, "names") for item in items]
        uses = Counter(names)
        for index, (item, name) in enumerate(zip(items, names, strict=True)):
            here = replace(at, place=f"{at.place}[{index}]")
            if isinstance(item, dict | list):
                # "Lunch" under "not included" must keep those words; "Quay" can do without "shops".
                negated = tuple(part for part in at.subject if _rules_out(part))
                here = replace(
                    here,
                    key=(*at.key, name if name and uses[name] == 1 else str(index + 1)),
                    subject=(*negated, name) if name and not name.isdigit() else (*at.subject, name),
                    label=at.label or (name if name.isdigit() else str(index + 1)),
                )
            yield from self.units(item, here)

    def _string(self, text: str, at: _Position) -> Iterator[Unit]:
        if (nested := _embedded(text)) is not None:
            yield from self.units(nested, at)
        elif at.subject and len(text.split(maxsplit=_FEWEST_PROSE_WORDS)) < _FEWEST_PROSE_WORDS:
            if text.strip():
                yield self._field(" ".join(text.split()), text, at)
        else:
            yield from self._prose(text, at)

    def _prose(self, text: str, at: _Position) -> Iterator[Unit]:
        last_word = fold(" ".join(at.subject)).rpartition(" ")[2]
        is_bare = last_word in listed("fields", "prose") and not any(map(_rules_out, at.subject))
        is_speech = bool(at.speaker) and not at.subject
        group = next(self.groups)
        for unit in read_prose(text):
            field = self._field(unit.text, text, replace(at, subject=()) if is_bare else at, unit.quote)
            yield replace(
                field,
                speaker=unit.speaker or at.speaker,
                standing=at.standing if unit.standing == "plain" else unit.standing,
                key=() if is_speech else at.key,
                value=None if is_speech else text,
                group=group,
            )

    def _field(self, wording: str, value: object, at: _Position, quote: str = "") -> Unit:
        subject = _STUTTER.sub(r"\1", " ".join(filter(None, at.subject)))
        text = f"{subject[0].upper()}{subject[1:]}: {wording}" if subject else wording
        return Unit(
            text if text.rstrip("\"”')").endswith((".", "!", "?", "。")) else f"{text}.",
            quote or (value if isinstance(value, str) else json.dumps(value)),
            at.place or "top level",
            speaker=at.speaker,
            date=at.date,
            heading=at.owner,
            standing=at.standing,
            label=at.label,
            key=at.key,
            value=value,
            group=at.group,
        )


def _rules_out(key: str) -> bool:
    """Whether a key says that what stands under it does not hold, as "not included" does."""
    return is_negated(key, Negation.EXCLUSION | Negation.PREFIX) or bool(_VOID.search(key))
