"""Files in and out: the one place where bytes become text, and where the cache folder is named."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from secrets import token_hex
from typing import BinaryIO

from platformdirs import user_cache_path

from secondsource.schemas.errors import InputError
from secondsource.tools.limits import FILE, Limit

_PIECE = 1 << 18
# An accented letter, a curly mark or the byte-order mark.
_TYPICAL_OF_UTF_8 = re.compile(rb"[\xc2\xc3][\xa1-\xbf]|\xe2\x80[\x80-\xbf]|\xef\xbb\xbf")


class NotText(InputError):
    """A picture, a recording or the like, which may lie in a folder beside the evidence."""


def cache_folder() -> Path:
    """Where things that can be rebuilt are kept. It may be deleted at any time."""
    return Path(os.environ.get("SECONDSOURCE_CACHE") or user_cache_path("secondsource"))


def decode(data: bytes, name: str) -> str:
    """Text from bytes, without a byte-order mark and with line ends untouched."""
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        # Read as one encoding, the same name would be spelt in two ways.
        if b"\0" not in data and _TYPICAL_OF_UTF_8.search(data):
            line = error.object.count(b"\n", 0, error.start) + 1
            raise InputError(
                f"{name} is in UTF-8, but line {line} is in another encoding. Save all of it as UTF-8."
            ) from error
        from charset_normalizer import from_bytes

        # Left to choose among every code page, detection misreads short Western texts.
        found = from_bytes(data, cp_isolation=["utf_16", "utf_32", "cp1252"], threshold=1).best()
        text = "\0" if found is None else str(found).removeprefix("\ufeff")
    if "\0" in text:
        raise NotText(f"{name} is not a text file. Save it as UTF-8 text.")
    return text


def read_stream(stream: BinaryIO, name: str, limit: Limit = FILE) -> bytes:
    """Stops at the limit, since a pipe has no size to ask for."""
    data = bytearray()
    while piece := stream.read(_PIECE):
        data += piece
        limit.enforce(len(data), name)
    return bytes(data)


def read_file(path: Path, limit: Limit = FILE) -> bytes:
    try:
        with path.open("rb") as file:
            limit.enforce(os.fstat(file.fileno()).st_size, str(path))
            return read_stream(file, str(path), limit)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def read_text(path: Path, limit: Limit = FILE) -> str:
    return decode(read_file(path, limit), str(path))


def write_atomically(path: Path, text: str) -> None:
    """Readers see the old file or the new one, even if this process dies."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with replacing(path) as draft:
        draft.write(text.encode())


@contextmanager
def replacing(path: Path, mode: int = 0o600) -> Iterator[BinaryIO]:
    """A draft that takes the file's place once it is whole and on the disk."""
    draft = path.with_name(f".{token_hex(8)}.part")
    try:
        with open(draft, "xb", opener=partial(os.open, mode=mode)) as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
