"""Keeps what was learned of a large store, for as long as its files stay the same."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.sources import Identity
from secondsource.graphstore.tables.views import View
from secondsource.schemas.settings import TableSettings
from secondsource.tools.cache import DiskCache, digest
from secondsource.tools.files import PRIVATE, cache_folder, make_private_folder

VERSION = 9
"""Raise it when a change to reading or inference would give another result for the same files."""


@dataclass(frozen=True)
class Learned:
    views: list[View]
    schema: Schema
    digests: dict[str, str]
    """Of the Parquet copy of each table that had to be parsed."""


class SnapshotCache:
    """One entry for each store. Any fault in it only costs a fresh reading."""

    def __init__(self, path: Path, identity: Identity, settings: TableSettings) -> None:
        self.folder = cache_folder().absolute() / "tables" / digest(str(path.absolute()))[:32]
        self._entries = DiskCache(self.folder)
        relevant = (settings.joins, settings.day_first, settings.decimal_mark, settings.fiscal_year_starts)
        self._key = repr((VERSION, identity, relevant))

    def read(self, scratch: Path) -> Learned | None:
        """Puts the tables' copies in `scratch`, where no other process can replace them."""
        checksum, text = self._entries.get(self._key, tuple[str, str]) or ("", "")
        if checksum != digest(text):
            return None
        with suppress(OSError, ValueError):
            learned = TypeAdapter(Learned).validate_json(text)
            if all(
                _file_digest(shutil.copyfile(self.folder / name, scratch / name)) == expected
                for name, expected in learned.digests.items()
            ):
                return learned
        return None

    def write(self, views: list[View], schema: Schema, copies: Sequence[Path]) -> None:
        with suppress(OSError):
            shutil.rmtree(self.folder, ignore_errors=True)
            make_private_folder(self.folder)
            for copy in copies:
                shutil.copyfile(copy, self.folder / copy.name).chmod(PRIVATE)
            learned = Learned(views, schema, {copy.name: _file_digest(copy) for copy in copies})
            text = TypeAdapter(Learned).dump_json(learned).decode()
            # With a checksum, since a schema that is damaged but valid would give wrong figures.
            self._entries.put(self._key, (digest(text), text))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
