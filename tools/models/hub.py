"""A model's files on the Hugging Face hub. Its client is imported only when something must be fetched."""

import os
import sys
import tomllib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models.cache import cause, verify


@dataclass(frozen=True)
class Release:
    """One commit of a model."""

    name: str
    revision: str | None
    files: dict[str, str | None]
    """Each file's sha256, where it is known."""

    def fetch(self, file: str, folder: Path) -> Path:
        """Download one file into the folder. In the hub's own cache it would be a second copy."""
        from huggingface_hub import hf_hub_download

        try:
            path = Path(hf_hub_download(self.name, file, revision=self.revision, local_dir=folder))
        except Exception as error:
            raise _unreachable(self.name, error) from error
        if sha256 := self.files[file]:
            verify(path, sha256, f"{file} of {self.name}")
        return path


def pinned_revision(name: str) -> str | None:
    return _pins()[name].revision if name in _pins() else None


def open_release(name: str) -> Release:
    """The pinned commit of this model, or else the newest, with the checksums that the hub gives."""
    print(f"Fetching {name}; this happens once.", file=sys.stderr)
    # The client reads this on import. Without it, each request names the libraries that are installed.
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if name in _pins():
        return _pins()[name]

    from huggingface_hub import model_info

    try:
        found = model_info(name, files_metadata=True, timeout=60)
    except Exception as error:
        raise _unreachable(name, error) from error
    checksums = {file.rfilename: file.lfs.sha256 if file.lfs else None for file in found.siblings or ()}
    return Release(name, found.sha, checksums)


@cache
def _pins() -> dict[str, Release]:
    pins = tomllib.loads((files("secondsource.tools.models") / "data/pins.toml").read_text("utf-8"))
    return {name: Release(name, **pin) for name, pin in pins.items()}


def _unreachable(name: str, error: Exception) -> ModelUnavailable:
    # The client wraps a failed connection in a long error about its own cache.
    reason = cause(error.__cause__ or error)
    return ModelUnavailable(
        f"Cannot fetch {name} from the Hugging Face hub: {reason}. "
        "Check the name, your connection and your disk space, then run `secondsource doctor`."
    )
