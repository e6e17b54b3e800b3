"""Keeps a command from writing over evidence, settings or state, under any name or link."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from secondsource.evidence import Place
from secondsource.graphstore.dbt.files import manifest_files
from secondsource.schemas.errors import InputError
from secondsource.settings_file import FILE_NAME, find_settings, load_defaults, load_settings

_STATE_FILES = ("audit.jsonl", "audit.sent.json", "assertions.jsonl", "decisions.sqlite3")
_STATE_FOLDERS = ("runs", "sources", "evals")
_DATABASE_LOGS = ("", "-wal", "-shm", "-journal", ".wal")


@dataclass(frozen=True)
class Inputs:
    """What a command was given. What secondsource.toml names is protected too, even if it is overridden."""

    brains: Sequence[Place] = ()
    databases: Sequence[Place] = ()
    sources: Sequence[Place] = ()
    """And records."""
    files: Sequence[Place | None] = ()
    """Any others that it reads."""
    profile: str | None = None
    state: Path | None = None
    """None for a command that may write under the state folder."""

    def protect(self, out: Path, *, is_the_document: bool = False) -> None:
        """Raises InputError if writing `out` would replace one of them.

        Args:
            is_the_document: The user asked to write over the document, which may lie among their notes.
        """
        if role := self._role_of(Path(os.path.realpath(out)), is_the_document):
            raise InputError(f"{out} is {role}, which is never overwritten. Name another file to write.")

    def _role_of(self, target: Path, is_the_document: bool) -> str:
        defaults = load_defaults()
        if self.state and any(
            _is_state(target, Path(state)) for state in (self.state, defaults.state or ".secondsource")
        ):
            return "part of the state folder"
        if target.name == FILE_NAME or _is_among(target, [find_settings()]):
            return "a settings file"
        if not os.path.exists(target):  # noqa: PTH110 (Path raises on a name that is too long)
            return ""
        if _is_among(target, _profiles([self.profile, defaults.profile])):
            return "a profile"
        if _is_among(target, [*self.files, *manifest_files(load_settings().tables.dbt)]):
            return "an input of this command"
        sources = [*self.sources, *defaults.sources, *defaults.records]
        if _is_among(target, sources) or _is_among(target, _tables([*self.databases, *defaults.db])):
            return "evidence"
        brains = [*self.brains, *defaults.brain]
        if not is_the_document and (_is_page(target, brains) or _is_among(target, _texts(sources))):
            return "evidence"
        return ""


def _is_among(target: Path, others: Iterable[Place | None]) -> bool:
    for other in filter(None, others):
        with suppress(OSError, ValueError):
            if target.samefile(other):
                return True
    return False


def _is_state(target: Path, state: Path) -> bool:
    """By name, since the folder may also hold the user's own files, and may not exist yet."""
    kept = [Path(os.path.realpath(state / name)) for name in (*_STATE_FILES, *_STATE_FOLDERS)]
    return any(each in kept or _is_among(each, kept) for each in (target, *target.parents))


def _is_page(target: Path, brains: Sequence[Place]) -> bool:
    from secondsource.graphstore.graph.brain.folder import is_read_by_brain

    return is_read_by_brain(target.name) and any(_is_among(folder, brains) for folder in target.parents)


def _texts(sources: Sequence[Place]) -> Iterator[Path]:
    from secondsource.tools.documents.sources.finding import find_files

    for source in sources:
        # The check itself reports evidence that cannot be found.
        with suppress(InputError):
            yield from find_files(os.fspath(source))[0]


def _tables(databases: Sequence[Place]) -> Iterator[Place]:
    for database in databases:
        from secondsource.graphstore.tables.files.table_files import find_table_files

        yield database
        with suppress(InputError, RuntimeError):
            files = [file for each in find_table_files(Path(database).expanduser()) for file in each.files]
            yield from (f"{file}{log}" for file in files for log in _DATABASE_LOGS)


def _profiles(names: Iterable[str | None]) -> Iterator[Path]:
    for name in filter(None, names):
        from secondsource.profile_files import files_of_profile

        with suppress(InputError):
            yield from files_of_profile(name)
