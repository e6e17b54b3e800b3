"""Keeps on disk what was learned of a store's tables, for as long as they stay the same."""

import hashlib
import shutil
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from pydantic import TypeAdapter

from secondsource.graphstore.tables.schema import Schema
from secondsource.graphstore.tables.views import View
from secondsource.schemas.settings import TableSettings
from secondsource.tools.cache import DiskCache, digest
from secondsource.tools.files import PRIVATE, cache_folder, make_private_folder

VERSION = 11
"""Raise it when a change to reading or inference would give another result for the same tables."""


@dataclass(frozen=True)
class CachedProfile:
    views: list[View]
    schema: Schema
    digests: dict[str, str]
    """Of the Parquet copy of each table that had to be parsed."""


class ProfileCache:
    """One entry for each store. Any fault in it only costs a fresh reading."""

    def __init__(self, store: str, identity: object, settings: TableSettings) -> None:
        """`store` holds no password. The repr of `identity` changes whenever the tables do."""
        self.folder = cache_folder().absolute() / "tables" / digest(store)[:32]
        self._entries = DiskCache(self.folder)
        relevant = (settings.joins, settings.day_first, settings.decimal_mark, settings.fiscal_year_starts)
        self._key = repr((VERSION, identity, relevant))

    def read(self, scratch: Path | None = None) -> CachedProfile | None:
        """Puts any copies of tables in `scratch`, where no other process can replace them."""
        checksum, text = self._entries.get(self._key, tuple[str, str]) or ("", "")
        if checksum != digest(text):
            return None
        with suppress(OSError, ValueError):
            learned = TypeAdapter(CachedProfile).validate_json(text)
            if all(
                scratch and _file_digest(shutil.copyfile(self.folder / name, scratch / name)) == expected
                for name, expected in learned.digests.items()
            ):
                return learned
        return None

    def write(self, views: list[View], schema: Schema, copies: Sequence[Path] = ()) -> None:
        with suppress(OSError):
            shutil.rmtree(self.folder, ignore_errors=True)
            make_private_folder(self.folder)
            for copy in copies:
                shutil.copyfile(copy, self.folder / copy.name).chmod(PRIVATE)
            learned = CachedProfile(views, schema, {copy.name: _file_digest(copy) for copy in copies})
            text = TypeAdapter(CachedProfile).dump_json(learned).decode()
            # With a checksum, since a schema that is damaged but valid would give wrong figures.
            self._entries.put(self._key, (digest(text), text))


def _file_digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
