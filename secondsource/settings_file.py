"""Finds and reads secondsource.toml."""

import tomllib
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.schemas.settings import Settings
from secondsource.tools.files import read_text
from secondsource.validation import validated

_NAME = "secondsource.toml"


def load_settings() -> Settings:
    """The settings in the nearest secondsource.toml at or above the working folder, else the defaults."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / _NAME).is_file():
            return _read(folder / _NAME)
    return Settings()


def _read(path: Path) -> Settings:
    try:
        data = tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        raise InputError(f"{path} is not valid TOML: {error}. Correct it there.") from error
    settings = validated(Settings, data, str(path))
    # A model's folder is relative to the file, so that the setting holds in every folder below it.
    folders = {
        role: str(path.parent / name)
        for role, name in settings.models
        if role in settings.models.model_fields_set and (path.parent / name).is_dir()
    }
    return settings.model_copy(update={"models": settings.models.model_copy(update=folders)})
