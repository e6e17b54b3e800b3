"""Finds and reads secondsource.toml."""

import os
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import Defaults, Settings
from secondsource.validation import read_toml, validated

FILE_NAME = "secondsource.toml"


class _Content(Defaults, Settings):
    """Validated as one, so that a typo in either kind of key gets its suggestion."""


def find_settings() -> Path | None:
    """The nearest secondsource.toml at or above the working folder."""
    here = Path.cwd()
    return next((each / FILE_NAME for each in (here, *here.parents) if (each / FILE_NAME).is_file()), None)


def load_settings() -> Settings:
    path = find_settings()
    if path is None:
        return Settings()
    content = _read(path)
    folders = {
        role: str(path.parent / name)
        for role, name in content.models
        if role in content.models.model_fields_set and (path.parent / name).is_dir()
    }
    given = {name: value for name, value in content if name in Settings.model_fields}
    settings = Settings(**given | {"models": content.models.model_copy(update=folders)})
    dbt = content.tables.dbt
    return settings.with_dbt(dbt and (dbt if dbt.startswith("~") else path.parent / dbt))


def load_defaults() -> Defaults:
    """With paths that hold from the working folder."""
    path = find_settings()
    if path is None:
        return Defaults()
    content = _read(path)

    def placed(name: str) -> str:
        if not name.strip():
            raise InputError(f"{path} holds an empty path. Fill it in, or remove the line.")
        if "://" in name:
            return name
        try:
            return str(Path(os.path.relpath(path.parent), Path(name).expanduser()))
        except RuntimeError as error:
            raise InputError(
                f"{path}: the home folder in {name} is not known. Write the path out."
            ) from error

    profile = content.profile
    return Defaults(
        brain=tuple(map(placed, content.brain)),
        db=tuple(map(placed, content.db)),
        sources=tuple(map(placed, content.sources)),
        records=tuple(map(placed, content.records)),
        profile=placed(profile) if profile and Path(placed(profile)).is_file() else profile,
        state=None if content.state is None else placed(content.state),
    )


def _read(path: Path) -> _Content:
    return validated(_Content, read_toml(path), str(path))
