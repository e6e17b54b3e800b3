"""spaCy's pipeline: an installed one or a folder, else the cache, else conda-forge."""

import asyncio
import re
import shutil
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.metadata import entry_points
from pathlib import Path
from types import SimpleNamespace
from typing import TYPE_CHECKING

from secondsource.schemas.errors import ModelUnavailable
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.models.cache import CachedModel, cause, memoised, verify

if TYPE_CHECKING:
    from spacy.language import Language

_DEFAULT = ModelSettings().spacy
_RELEASE = "3.8.0"
_PINNED = {"en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"}


def load_pipeline(name: str = _DEFAULT) -> "Language":
    """The pipeline with this name or in this folder, fetched on first use and then shared."""
    return _load(name)


def find_pipeline(name: str) -> str | None:
    """What `spacy.load` needs for this pipeline, if it is on this machine."""
    if name in entry_points(group="spacy_models").names:
        return name
    if (folder := Path(name).expanduser()).is_dir():
        return str(folder)
    cached = CachedModel(name, _RELEASE).find()
    return str(cached) if cached else None


@memoised
def _load(name: str) -> "Language":
    import spacy

    place = find_pipeline(name) or _fetch(name)
    try:
        return spacy.load(place)
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot load the spaCy pipeline {name}: {cause(error)}. "
            "Set models.spacy to a pipeline made for spaCy 3.8, or to the folder that holds its config.cfg."
        ) from error


def _fetch(name: str) -> Path:
    if not re.fullmatch(r"[a-z]{2,3}(_[a-z0-9]+)+", name):
        raise ModelUnavailable(
            f"{name} is neither a folder nor the name of a spaCy pipeline. "
            f"Set models.spacy to a name such as {_DEFAULT}, or to a folder that exists."
        )
    return CachedModel(name, _RELEASE).ensure(partial(_build, name))


def _build(name: str, draft: Path, scratch: Path) -> None:
    from rattler.package_streaming import extract

    try:
        # The caller's thread may already be running an event loop.
        with ThreadPoolExecutor(1) as thread:
            archive, sha256 = thread.submit(asyncio.run, _download(name, scratch)).result()
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot fetch the spaCy pipeline {name} from conda-forge: {cause(error)}. "
            f"Check the name and your connection, or install it: python -m spacy download {name}"
        ) from error
    # py-rattler 0.30 accepts a wrong `expected_sha`, so the check is made here.
    verify(archive, sha256, archive.name)
    extract(archive, scratch / "package")
    shutil.copytree(next((scratch / "package").rglob("config.cfg")).parent, draft, dirs_exist_ok=True)


async def _download(name: str, scratch: Path) -> tuple[Path, str]:
    """The package's archive, and the checksum that it must have."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_writer
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    wanted = [f"spacy-model-{name} =={_RELEASE}"]
    [builds] = await Gateway(cache_dir=scratch).query(["conda-forge"], ["noarch"], wanted, recursive=False)
    by_checksum = {build.sha256.hex(): build for build in sorted(builds) if build.sha256}
    if not by_checksum:
        raise LookupError(f"the channel has no release {_RELEASE} of it")
    sha256 = _PINNED.get(name) or next(reversed(by_checksum))
    build = by_checksum.get(sha256) or max(builds)
    archive = scratch / build.file_name
    progress = Progress(
        *Progress.get_default_columns(), DownloadColumn(), console=Console(stderr=True), redirect_stdout=False
    )
    with archive.open("wb") as file, progress:
        task = progress.add_task(f"Fetching {name}", total=build.size)
        writer = SimpleNamespace(write=lambda chunk: progress.advance(task, file.write(chunk)))
        await download_to_writer(Client(), build.url, writer)
    return archive, sha256
