"""Sources and records, from paths or given inline."""

import glob
import hashlib
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode
from secondsource.tools.sources.copies import without_copies
from secondsource.tools.sources.fields import read_json, require_json
from secondsource.tools.sources.formats import JSON_SUFFIXES, NotText, read_bytes, read_string
from secondsource.tools.sources.mail import is_encoded_mail, open_mail, with_authors
from secondsource.tools.sources.passages import units_of
from secondsource.tools.sources.prose import read_prose
from secondsource.tools.sources.records import Source, Unit
from secondsource.tools.sources.vocabulary import detect_language

Spec = str | os.PathLike[str] | Mapping[str, object]
"""A file, folder or glob; or a mapping with "path", or with "name" and the content itself."""

_log = logging.getLogger(__name__)
_SAMPLED_UNITS = 300


def load_sources(specs: Spec | Iterable[Spec]) -> list[Source]:
    """Inline content goes under "text", with an optional "url" and "date"."""
    return _load(specs, "source", _sources)


def load_records(specs: Spec | Iterable[Spec]) -> list[Source]:
    """Inline content goes under "json", as a value or as its text."""
    return _load(specs, "record", _records)


def _load(
    specs: Spec | Iterable[Spec], noun: str, read: Callable[[Mapping[str, object], str], Iterable[Source]]
) -> list[Source]:
    found: list[Source] = []
    for number, spec in enumerate([specs] if isinstance(specs, str | os.PathLike | Mapping) else specs, 1):
        given = spec if isinstance(spec, Mapping) else {"path": spec}
        name = str(given.get("name") or given.get("path") or f"{noun} {number}")
        try:
            sources = [source for source in read(given, name) if source.units]
        except RecursionError as error:
            raise InputError(f"{name} is nested too deeply. Flatten it.") from error
        if not sources:
            raise InputError(f"{name} is empty. Give a {noun} that holds something to check against.")
        url, date = str(given.get("url") or ""), str(given.get("date") or "")
        found += [replace(source, url=url, date=date or source.date) for source in sources]
    return without_copies(found)


def _source(name: str, units: list[Unit], content: bytes) -> Source:
    sample = " ".join(unit.quote for unit in units[:: len(units) // _SAMPLED_UNITS + 1])
    date = "" if not units or units[0].key else next((unit.date for unit in units if unit.date), "")
    digest = hashlib.sha256(content).hexdigest()
    return Source(name, tuple(units), date=date, sha256=digest, lang=detect_language(sample))


def _sources(given: Mapping[str, object], name: str) -> Iterator[Source]:
    if isinstance(text := given.get("text"), str):
        yield _source(name, read_string(text), text.encode(errors="replace"))
        return
    files, named_outright = _files(given, name, "text")
    for file in files:
        read = _read_file(name if named_outright else str(file), file.name, _content(file), named_outright)
        yield from (replace(source, file=file.absolute()) for source in read)


def _read_file(name: str, file_name: str, data: bytes, required: bool) -> Iterator[Source]:
    if is_encoded_mail(data):
        text, attachments = open_mail(data)
        units = with_authors(list(units_of(read_prose(text))), text)
        yield _source(name, units, data)
        for attached, content in attachments:
            yield from _read_file(f"{name}/{attached}", attached, content, required=False)
        return
    try:
        yield _source(name, read_bytes(data, name if name.endswith(file_name) else file_name), data)
    except NotText:
        if required:
            raise
        _log.warning("Skipped %s: it is not in a format that can be read.", name)


def _records(given: Mapping[str, object], name: str) -> Iterator[Source]:
    if "json" in given:
        value = given["json"]
        yield _record(
            name, value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
        )
        return
    files, named_outright = _files(given, name, "json")
    for file in files:
        if named_outright or file.suffix.lower() in JSON_SUFFIXES:
            record = _record(name if named_outright else str(file), decode(_content(file), str(file)))
            yield replace(record, file=file.absolute())


def _record(name: str, text: str) -> Source:
    units = read_json(require_json(text, name), detect_language(text)) if text.strip() else []
    return replace(_source(name, units, text.encode(errors="replace")), kind="record")


def _files(given: Mapping[str, object], name: str, inline_key: str) -> tuple[list[Path], bool]:
    """The files meant, and whether one was named outright. Hidden files in a folder are left out."""
    written = given.get("path")
    if not isinstance(written, str | os.PathLike) or not str(written).strip():
        raise InputError(f'{name} has no content. Give it a "path" or its "{inline_key}".')
    pattern = os.path.expanduser(written)  # noqa: PTH111 (Path's own raises for an unknown user)
    if os.path.exists(pattern) and not Path(pattern).is_dir():  # noqa: PTH110 (Path's own raises for a long name)
        return [Path(pattern)], True
    matches = [pattern] if os.path.isdir(pattern) else glob.glob(pattern, recursive=True)  # noqa: PTH112, PTH207
    if not matches:
        raise InputError(
            f"Nothing is at {pattern[:200]}. Name a file, a folder or a pattern that matches some."
        )
    return sorted({file for match in map(Path, matches) for file in _under(match)}), False


def _under(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from error

    if path.is_file():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Word leaves a "~$" file beside each open document.
        files = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, files)


def _content(file: Path) -> bytes:
    try:
        return file.read_bytes()
    except OSError as error:
        raise InputError(f"Cannot read {file}: {error.strerror}. Check its permissions.") from error
