"""JSON Lines, read a line at a time so that memory stays flat and one bad line spoils no other."""

from codecs import BOM_UTF8, BOM_UTF16_BE, BOM_UTF16_LE
from collections.abc import Iterator
from dataclasses import dataclass
from io import BytesIO
from itertools import count
from pathlib import Path
from typing import BinaryIO

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode, read_stream
from secondsource.tools.limits import Limit

LINE = Limit(50_000_000, "bytes", "Write one case a line, and name large evidence by its path.")


@dataclass(frozen=True)
class Line:
    data: bytes
    origin: str
    """Its file and its number, for messages."""

    def text(self) -> str:
        """This is where a line that is too long, or is not text, is refused."""
        LINE.enforce(len(self.data), self.origin)
        return decode(self.data, self.origin).strip()


def lines_of_file(path: Path) -> Iterator[Line]:
    try:
        with path.open("rb") as file:
            yield from lines_of_stream(file, str(path))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error


def lines_of_stream(stream: BinaryIO, name: str) -> Iterator[Line]:
    """Those that are not blank. Each is given as soon as it has arrived."""
    for number in count(1):
        data = stream.readline(LINE.most + 1)
        if number == 1 and data.startswith((BOM_UTF16_LE, BOM_UTF16_BE)):
            # In UTF-16 the byte of a line end is also part of other characters, so it is decoded whole.
            stream = BytesIO(decode(data + read_stream(stream, name), name).encode())
            data = stream.readline(LINE.most + 1)
        if not data:
            return
        if data.removeprefix(BOM_UTF8).strip():
            yield Line(data, f"{name}, line {number}")
        if len(data) > LINE.most and not data.endswith(b"\n"):
            _skip_to_next_line(stream)


def _skip_to_next_line(stream: BinaryIO) -> None:
    while (piece := stream.readline(LINE.most)) and not piece.endswith(b"\n"):
        pass
