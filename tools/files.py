"""Files in and out: the one place where bytes become text, and where the cache folder is named."""

import os
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

from secondsource.schemas.errors import InputError


def cache_folder() -> Path:
    """Where things that can be rebuilt are kept. It may be deleted at any time."""
    return Path(os.environ.get("SECONDSOURCE_CACHE") or user_cache_path("secondsource"))


def decode(data: bytes, name: str) -> str:
    """Text from bytes, without a byte-order mark and with line ends untouched."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError:
        from charset_normalizer import from_bytes

        # Left to choose among every code page, detection misreads short Western texts.
        found = from_bytes(data, cp_isolation=["utf_16", "utf_32", "cp1252"], threshold=1).best()
        text = "\0" if found is None else str(found).removeprefix("\ufeff")
    if "\0" in text:
        raise InputError(f"{name} is not a text file. Save it as UTF-8 text.")
    return text


def read_text(path: Path) -> str:
    try:
        return decode(path.read_bytes(), str(path))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the new one, even if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    handle, draft = tempfile.mkstemp(dir=path.parent, suffix=".part")
    try:
        with os.fdopen(handle, "w", encoding="utf-8", newline="") as file:
            file.write(text)
        Path(draft).replace(path)
    finally:
        Path(draft).unlink(missing_ok=True)
