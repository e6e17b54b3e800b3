"""A document that goes back to disk as it came: in its own encoding, with its mark and permissions."""

import os
import shutil
from dataclasses import dataclass
from pathlib import Path
from secrets import token_hex

from secondsource.schemas.errors import InputError
from secondsource.tools.files import decode

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
_MARKS = ("", "\ufeff")


@dataclass(frozen=True)
class Document:
    name: str
    data: bytes
    path: Path | None = None
    """None for standard input."""

    @property
    def text(self) -> str:
        return decode(self.data, self.name)

    def encoded(self, text: str) -> bytes:
        """Another text, in this document's encoding."""
        ours = self.text
        forms = ((mark, encoding) for encoding in _ENCODINGS for mark in _MARKS)
        form = next(
            (each for each in forms if (each[0] + ours).encode(each[1], "replace") == self.data), None
        )
        try:
            if form:
                return (form[0] + text).encode(form[1])
        except UnicodeEncodeError as error:
            lacking = error.object[error.start]
            raise InputError(f"The encoding of {self.name} has no “{lacking}”. Save it as UTF-8.") from error
        raise InputError(f"The encoding of {self.name} cannot be kept. Save it as UTF-8, and run again.")

    def write(self, text: str, to: Path) -> None:
        """Readers see the old file or the new one. A new file takes this document's permissions."""
        data, target = self.encoded(text), to.resolve()
        draft = target.with_name(f".{target.name}.{token_hex(4)}.part")
        model = target if target.exists() else self.path
        try:
            if target.exists() and not target.is_file():
                raise InputError(f"{to} is not a file. Name a file to write.")
            if self.path and target == self.path.resolve() and target.read_bytes() != self.data:
                raise InputError(f"{self.name} changed while it was being checked. Run again.")
            with os.fdopen(
                os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600 if model else 0o666), "wb"
            ) as file:
                file.write(data)
            if model:
                shutil.copymode(model, draft)
            draft.replace(target)
        except OSError as error:
            raise InputError(
                f"Cannot write {to}: {error.strerror}. Check the path and its permissions."
            ) from error
        finally:
            draft.unlink(missing_ok=True)


def read(path: Path) -> Document:
    try:
        return Document(str(path), path.read_bytes(), path)
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}. Check the path and its permissions."
        ) from error
