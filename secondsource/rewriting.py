"""A document that goes back to disk as it came: in its own encoding, with its mark and permissions."""

import shutil
from pathlib import Path

from secondsource.document_files import DocumentFile
from secondsource.schemas.errors import InputError
from secondsource.tools.files import replacing

_ENCODINGS = ("utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be", "cp1252")
_MARKS = ("", "\ufeff")


def rewrite(original: DocumentFile, text: str, to: Path) -> None:
    """Readers see the old file or the new one. A new file takes the original's permissions."""
    data, target = _encoded_like(original, text), to.resolve()
    try:
        if target.exists() and not target.is_file():
            raise InputError(f"{to} is not a file. Name a file to write.")
        if original.path and target == original.path.resolve() and target.read_bytes() != original.data:
            raise InputError(f"{original.name} changed while it was being checked. Run again.")
        model = target if target.exists() else original.path
        with replacing(target, 0o600 if model else 0o666) as draft:
            draft.write(data)
            if model:
                shutil.copymode(model, draft.name)
    except OSError as error:
        raise InputError(
            f"Cannot write {to}: {error.strerror}. Nothing was changed. Check its folder's permissions "
            "and free space."
        ) from error


def _encoded_like(original: DocumentFile, text: str) -> bytes:
    for encoding in _ENCODINGS:
        for mark in _MARKS:
            if (mark + original.text).encode(encoding, "replace") != original.data:
                continue
            try:
                return (mark + text).encode(encoding)
            except UnicodeEncodeError as error:
                raise InputError(
                    f"The encoding of {original.name} has no “{error.object[error.start]}”. Save it as UTF-8."
                ) from error
    raise InputError(f"The encoding of {original.name} cannot be kept. Save it as UTF-8, and run again.")
