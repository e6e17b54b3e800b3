"""Sources and records, from paths or given inline."""

import glob
import hashlib
import json
import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text
from secondsource.tools.sources.fields import parse_json, read_json
from secondsource.tools.sources.passages import units_of
from secondsource.tools.sources.prose import read_prose
from secondsource.tools.sources.records import Source
from secondsource.tools.sources.vocabulary import detect_language
from secondsource.tools.words import words

Spec = str | os.PathLike[str] | Mapping[str, object]


def load_sources(specs: Iterable[Spec]) -> list[Source]:
    return _load(specs, "text")


def load_records(specs: Iterable[Spec]) -> list[Source]:
    return [replace(source, kind="record") for source in _load(specs, "json")]


def _load(specs: Iterable[Spec], field: str) -> list[Source]:
    found: dict[str, Source] = {}
    for spec in specs:
        given = spec if isinstance(spec, Mapping) else {"path": spec}
        for name, text in _texts(given, field):
            data, lang = parse_json(text), detect_language(text)
            units = tuple(units_of(read_prose(text)) if data is None else read_json(data, lang))
            if not units:
                raise InputError(f"{name} is empty. Give evidence that holds some text.")
            url, date = str(given.get("url") or ""), str(given.get("date") or "")
            source = Source(name, units, "text", url, date, hashlib.sha256(text.encode()).hexdigest(), lang)
            found.setdefault(" ".join(words(text)), source)
    return list(found.values())


def _texts(given: Mapping[str, object], field: str) -> Iterator[tuple[str, str]]:
    if field in given:
        value = given[field]
        yield (
            str(given.get("name", "source")),
            value if isinstance(value, str) else json.dumps(value, ensure_ascii=False),
        )
        return
    path = Path(str(given.get("path")))
    paths = sorted(path.rglob("*") if path.is_dir() else map(Path, glob.glob(str(path)))) or [path]
    yield from ((str(file), read_text(file)) for file in paths if not file.is_dir())
