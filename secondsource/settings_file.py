"""Finds and reads secondsource.toml."""

from pathlib import Path

from secondsource.schemas.settings import Settings
from secondsource.validation import read_toml, validated

_NAME = "secondsource.toml"


def load_settings() -> Settings:
    """The settings in the nearest secondsource.toml at or above the working folder, else the defaults."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if (folder / _NAME).is_file():
            return _read(folder / _NAME)
    return Settings()


def _read(path: Path) -> Settings:
    settings = validated(Settings, read_toml(path), str(path))
    # A model's folder is relative to the file, so that the setting holds in every folder below it.
    folders = {
        role: str(path.parent / name)
        for role, name in settings.models
        if role in settings.models.model_fields_set and (path.parent / name).is_dir()
    }
    return settings.model_copy(update={"models": settings.models.model_copy(update=folders)})
