"""The files that a path, folder or glob stands for."""

import glob
import os
from collections.abc import Iterator
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.tools.limits import Limit

SOURCE_FILES = Limit(20_000, "files", "Name a smaller folder, or a pattern that matches fewer.")


def find_files(written: str) -> tuple[list[Path], bool]:
    """The files meant, and whether one was named outright. Hidden files in a folder are left out."""
    # Path's own methods raise for an unknown user and for a name that is too long.
    pattern = os.path.expanduser(written)  # noqa: PTH111
    is_folder = os.path.isdir(pattern)  # noqa: PTH112
    if os.path.exists(pattern) and not is_folder:  # noqa: PTH110
        return [Path(pattern)], True
    files: set[Path] = set()
    matched = False
    for match in [pattern] if is_folder else glob.iglob(pattern, recursive=True):  # noqa: PTH207
        matched = True
        for file in _under(Path(match)):
            files.add(file)
            SOURCE_FILES.enforce(len(files), pattern)
    if not matched:
        raise InputError(
            f"Nothing is at {pattern[:200]}. Name a file, a folder or a pattern that matches some."
        )
    return sorted(files), False


def _under(path: Path) -> Iterator[Path]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. Check its permissions.") from error

    if path.is_file():
        yield path
        return
    for folder, folders, names in os.walk(path, onerror=refuse):
        folders[:] = [name for name in folders if not name.startswith(".")]
        # Word leaves a "~$" file beside each open document.
        files = (Path(folder, name) for name in names if not name.startswith((".", "~$")))
        yield from filter(Path.is_file, files)
