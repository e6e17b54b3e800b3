"""A spaCy pipeline from conda-forge."""

import asyncio
import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from types import SimpleNamespace

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models.cache import cause, verify

_PINNED = {"en_core_web_sm": "27649bd0e680285e186c71d8e3e7ac393a6ead2b857b5fb45e391579280e4121"}


def fetch_pipeline(name: str, release: str, draft: Path, scratch: Path) -> None:
    from rattler.package_streaming import extract

    try:
        # The caller's thread may already be running an event loop.
        with ThreadPoolExecutor(1) as thread:
            archive, sha256 = thread.submit(asyncio.run, _download(name, release, scratch)).result()
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot fetch the spaCy pipeline {name} from conda-forge: {cause(error)}. "
            "Check the name, your connection and your disk space, "
            f"or install it: python -m spacy download {name}"
        ) from error
    # py-rattler 0.30 accepts a wrong `expected_sha`, so the check is made here.
    verify(archive, sha256, archive.name)
    try:
        extract(archive, scratch / "package")
    except Exception as error:
        # The archive is sound, so it is the disk that failed. py-rattler has an error of its own for that.
        raise OSError(cause(error)) from error
    shutil.copytree(next((scratch / "package").rglob("config.cfg")).parent, draft, dirs_exist_ok=True)


async def _download(name: str, release: str, scratch: Path) -> tuple[Path, str]:
    """The package's archive, and the checksum that it must have."""
    from rattler import Client, Gateway
    from rattler.package_streaming import download_to_writer
    from rich.console import Console
    from rich.progress import DownloadColumn, Progress

    wanted = [f"spacy-model-{name} =={release}"]
    [builds] = await Gateway(cache_dir=scratch).query(["conda-forge"], ["noarch"], wanted, recursive=False)
    by_checksum = {build.sha256.hex(): build for build in sorted(builds) if build.sha256}
    if not by_checksum:
        raise LookupError(f"the channel has no release {release} of it")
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
