"""What a run remembers of its evidence, so that it can be checked again from any folder."""

import glob
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from pydantic import Field

from secondsource.graphstore.dbt.files import manifest_files
from secondsource.schemas.base import Stored
from secondsource.schemas.report import sha256_of
from secondsource.schemas.settings import Settings
from secondsource.tools.files import read_text, write_atomically

_PLAIN_SETTINGS: dict[str, Any] = {
    "we": True,
    "partial_relations": True,
    "caller_reads": True,
    "tables": True,
    "freshness": {"windows", "expired_severity"},
    "web": {"private_names", "public_names"},
}
"""Those that bear on verdicts or keep text at home, and name no host."""


class Origin(Stored):
    """Paths are absolute, and a database's address has no password."""

    brain: tuple[str, ...] = ()
    db: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    records: tuple[str, ...] = ()
    dbt: str | None = None
    """The dbt project or manifest whose definitions applied."""
    inline: str = ""
    """The name of the file under the state folder that holds whatever was given as text."""
    web: bool = False
    profile: str | None = None
    model: str | None = None
    """As PROVIDER/NAME. None for the local engine."""
    settings_file: str = ""
    """The secondsource.toml that was in force, if one was."""
    settings: dict[str, Any] = Field(default_factory=dict)
    is_whole: bool = True
    """False if the check also used Python objects, which cannot be opened again."""

    def settings_over(self, current: Settings, found: Path | None) -> Settings:
        """Today's settings if they are the run's own file. Otherwise the run's, with today's hosts."""
        if found and str(found) == self.settings_file:
            return current.with_dbt(self.dbt).model_copy(update={"we": self.settings.get("we") or current.we})
        merged = current.model_dump(exclude_unset=True)
        for name, value in self.settings.items():
            merged[name] = merged.get(name, {}) | value if name in ("freshness", "web") else value
        return Settings.model_validate(merged)

    def given_as_text(self, state: Path) -> dict[str, list[Any]]:
        """By the name of the `Checker`'s argument."""
        return json.loads(read_text(_inline_path(state, self.inline))) if self.inline else {}

    def has_changed_since(self, moment: float, state: Path) -> bool:
        """Whether a file of its evidence is newer, or has gone. A server's data cannot be seen to change."""
        places = [*self.brain, *(each for each in self.db if "://" not in each), *self.sources, *self.records]
        places += [each for each in (self.settings_file, self.profile) if each and os.path.isabs(each)]  # noqa: PTH117
        places += [*map(str, manifest_files(self.dbt))] or filter(None, [self.dbt])
        return any(has_changed_since(place, moment, state) for place in places)


@dataclass(frozen=True)
class Remembered:
    """A checker's origin, with what was given to it as text."""

    origin: Origin
    inline: str

    @classmethod
    def of(cls, given: Mapping[str, Sequence[Any]], settings: Settings, **rest: Any) -> "Remembered":
        """`given` has the evidence by the name of its argument, and `rest` the other fields of `Origin`."""
        places, texts = {}, {}
        for name, specs in given.items():
            placed = _database if name == "db" else _placed
            if found := [placed(os.fspath(each)) for each in specs if isinstance(each, str | os.PathLike)]:
                places[name] = found
            if found_texts := [_as_given(each) for each in specs if isinstance(each, Mapping)]:
                texts[name] = found_texts
        inline = json.dumps(texts, default=str) if texts else ""
        kept = settings.model_dump(mode="json", include=_PLAIN_SETTINGS)
        return cls(Origin(**places, inline=inline and sha256_of(inline), settings=kept, **rest), inline)

    def kept_in(self, state: Path) -> Origin:
        if self.inline and not (path := _inline_path(state, self.origin.inline)).exists():
            write_atomically(path, self.inline)
        return self.origin


def has_changed_since(place: str, moment: float, state: Path) -> bool:
    found = [place] if os.path.lexists(place) else glob.glob(place, recursive=True)  # noqa: PTH207
    try:
        return not found or any(each > moment for one in found for each in _times(Path(one), state.resolve()))
    except OSError:
        return True


def without_password(url: str) -> str:
    from secondsource.graphstore.tables.opening import server_address

    address = server_address(url)
    assert address is not None
    return address.without_password


def _times(path: Path, state: Path) -> Iterator[float]:
    """When each file and folder in it last changed, hidden ones aside."""
    status = path.stat()
    yield max(status.st_mtime, status.st_ctime)
    if path.is_dir():
        inside = (each for each in path.iterdir() if not each.name.startswith(".") and each != state)
        for each in (each for each in inside if each.exists() and not (each.is_symlink() and each.is_dir())):
            yield from _times(each, state)


def _placed(name: str) -> str:
    return str(Path(name).expanduser().absolute())


def _database(name: str) -> str:
    # No other name can be a URL, and the code for tables is slow to import.
    if ":" in name:
        from secondsource.graphstore.tables.opening import server_address

        if server_address(name):
            return without_password(name)
    return _placed(name)


def _as_given(spec: Mapping[str, Any]) -> dict[str, Any]:
    return {key: _placed(os.fspath(value)) if key == "path" else value for key, value in spec.items()}


def _inline_path(state: Path, name: str) -> Path:
    return state / "evidence" / f"{Path(name).name}.json"
