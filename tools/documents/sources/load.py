"""Sources and records, from paths or given inline."""

import hashlib
import json
import logging
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.finding import find_files
from secondsource.tools.documents.sources.records import JSON_SUFFIXES, SOURCE_TEXT, Source, Unit
from secondsource.tools.files import NotText, read_file, read_text
from secondsource.tools.limits import NESTING, Limit
from secondsource.tools.text.vocabulary import detect_language
from secondsource.tools.text.words import fold

Spec = str | os.PathLike[str] | Mapping[str, object]
"""A file, folder or glob; or a mapping with "path", or with "name" and the content itself."""

ALL_SOURCES = Limit(1_000_000, "sentences, rows and fields", "Give only the sources that matter.")

_log = logging.getLogger(__name__)
_SAMPLED_UNITS = 300

_NEAR_COPY = 0.8
_FEWEST_SHARED_SENTENCES = 3
# Signs, currencies and decimal points tell two figures apart.
_TOKEN = re.compile(r"\w+|[$€£¥%<>]|[-−.,](?=\d)")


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
    units = 0
    for number, spec in enumerate([specs] if isinstance(specs, str | os.PathLike | Mapping) else specs, 1):
        given = spec if isinstance(spec, Mapping) else {"path": spec}
        name = str(given.get("name") or given.get("path") or f"{noun} {number}")
        url, date = str(given.get("url") or ""), str(given.get("date") or "")
        before = units
        try:
            for source in (each for each in read(given, name) if each.units):
                units += len(source.units)
                ALL_SOURCES.enforce(units, f"With {source.name}, the evidence")
                found.append(replace(source, url=url, date=date or source.date))
        except RecursionError as error:
            raise NESTING.passed_by(name) from error
        if units == before:
            raise InputError(f"{name} is empty. Give a {noun} that holds something to check against.")
    return _without_copies(found)


def _source(name: str, units: list[Unit], content: bytes) -> Source:
    sample = " ".join(unit.quote[:2_000] for unit in units[:: len(units) // _SAMPLED_UNITS + 1])
    date = "" if not units or units[0].key else next((unit.date for unit in units if unit.date), "")
    digest = hashlib.sha256(content).hexdigest()
    return Source(name, tuple(units), date=date, sha256=digest, lang=detect_language(sample))


def _sources(given: Mapping[str, object], name: str) -> Iterator[Source]:
    # The readers are imported on use, since every run imports this module.
    from secondsource.tools.documents.sources.formats import is_readable, read_string

    if isinstance(text := given.get("text"), str):
        yield _source(name, read_string(text, name), text.encode(errors="replace"))
        return
    files, named_outright = find_files(_path(given, name, "text"))
    for file in files:
        if named_outright or is_readable(file):
            read = _read_file(
                name if named_outright else str(file), file.name, read_file(file), named_outright
            )
            yield from (replace(source, file=file.absolute()) for source in read)
        else:
            _warn_of_skipping(str(file))


def _read_file(name: str, file_name: str, data: bytes, required: bool) -> Iterator[Source]:
    from secondsource.tools.documents.sources.formats import read_bytes
    from secondsource.tools.documents.sources.mail import is_encoded_mail, open_mail, read_mail

    if is_encoded_mail(data):
        text, attachments = open_mail(data)
        SOURCE_TEXT.enforce(len(text), name)
        yield _source(name, read_mail(text), data)
        for attached, content in attachments:
            yield from _read_file(f"{name}/{attached}", attached, content, required=False)
        return
    try:
        yield _source(name, read_bytes(data, name if name.endswith(file_name) else file_name), data)
    except NotText:
        if required:
            raise
        _warn_of_skipping(name)


def _warn_of_skipping(name: str) -> None:
    _log.warning("Skipped %s: it is not in a format that can be read.", name)


def _records(given: Mapping[str, object], name: str) -> Iterator[Source]:
    if "json" in given:
        yield _record(name, _as_json(given["json"], name))
        return
    files, named_outright = find_files(_path(given, name, "json"))
    for file in files:
        if named_outright or file.suffix.lower() in JSON_SUFFIXES:
            record = _record(name if named_outright else str(file), read_text(file))
            yield replace(record, file=file.absolute())


def _as_json(value: object, name: str) -> str:
    try:
        return value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    except (TypeError, ValueError) as error:
        raise InputError(f"{name} cannot be written as JSON: {error}. Give plain values.") from error


def _record(name: str, text: str) -> Source:
    from secondsource.tools.documents.sources.fields import read_json

    units = read_json(text.removeprefix("\ufeff"), name)
    return replace(_source(name, units, text.encode(errors="replace")), kind="record")


def _path(given: Mapping[str, object], name: str, inline_key: str) -> str:
    written = given.get("path")
    if not isinstance(written, str | os.PathLike) or not str(written).strip():
        raise InputError(f'{name} has no content. Give it a "path" or its "{inline_key}".')
    return str(written)


def _wording(unit: Unit) -> str:
    return " ".join(_TOKEN.findall(fold(unit.text)))


def _whole(source: Source, wordings: list[str]) -> str:
    """The same however the text is wrapped."""
    runs = groupby(
        zip(source.units, wordings, strict=True), lambda pair: (pair[0].standing, fold(pair[0].speaker))
    )
    return "\n".join(f"{voice} {' '.join(wording for _, wording in run)}" for voice, run in runs)


def _without_copies(sources: list[Source]) -> list[Source]:
    if len(sources) < 2:
        return sources
    originals: list[_Original] = []
    by_whole: dict[str, _Original] = {}
    by_sentence: dict[str, _Original] = {}
    for source in sources:
        wordings = [_wording(unit) for unit in source.units]
        whole = _whole(source, wordings)
        # Records of different things share most of their fields, so only prose has near copies.
        prose = {wording for unit, wording in zip(source.units, wordings, strict=True) if not unit.key}
        shared = Counter(by_sentence[wording] for wording in sorted(prose) if wording in by_sentence)
        if original := by_whole.get(whole):
            original.copies.append(source)
        elif shared and max(shared.values()) >= max(_FEWEST_SHARED_SENTENCES, _NEAR_COPY * len(prose)):
            original = shared.most_common(1)[0][0]
            original.add_near_copy(source)
        else:
            original = _Original(source)
            originals.append(original)
        by_whole[whole] = original
        for wording in prose:
            by_sentence.setdefault(wording, original)
    return [original.merged() for original in originals]


def _identity(unit: Unit) -> tuple[str, ...]:
    return _wording(unit), unit.standing, fold(unit.speaker), fold(unit.heading)


class _Original:
    """A source, with what its copies add."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.copies: list[Source] = []
        self._added: list[Unit] = []
        self._last_group = max(unit.group for unit in source.units)

    @cached_property
    def _known(self) -> set[tuple[str, ...]]:
        return set(map(_identity, self.source.units))

    def add_near_copy(self, copy: Source) -> None:
        """The passages that it changes or adds are kept, since they may contradict."""
        changed = {unit.group for unit in copy.units if _identity(unit) not in self._known}
        offset = self._last_group + 1
        for unit in (unit for unit in copy.units if unit.group in changed):
            place = f"{unit.place} of the copy {copy.name}"
            self._added.append(replace(unit, place=place, line=None, group=unit.group + offset))
            self._known.add(_identity(unit))
        self._last_group = offset + max(changed, default=-1)
        self.copies.append(copy)

    def merged(self) -> Source:
        alike = [self.source, *self.copies]
        return replace(
            self.source,
            units=(*self.source.units, *self._added),
            url=next((each.url for each in alike if each.url), ""),
            date=next((each.date for each in alike if each.date), ""),
            copies=tuple(copy.name for copy in self.copies if copy.name != self.source.name),
        )
