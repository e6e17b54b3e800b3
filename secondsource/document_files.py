"""The document that is to be checked, from a file, a stream or a Python value to its text."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from secondsource.html_documents import is_html_document
from secondsource.schemas.errors import InputError
from secondsource.tools.documents.conversion import as_markdown
from secondsource.tools.documents.formats.detection import is_html, is_pdf, is_word
from secondsource.tools.documents.structured import Content
from secondsource.tools.files import decode, read_file
from secondsource.tools.limits import DOCUMENT, FILE, enforce_nesting

Document = str | Mapping[str, Any] | os.PathLike[str]

_FILE_NAME = re.compile(r"\S+\.(?:md|markdown|txt|json|html?|docx|pdf)", re.IGNORECASE)
_SURROGATE = re.compile("[\ud800-\udfff]")


@dataclass(frozen=True)
class DocumentFile:
    name: str
    data: bytes
    path: Path | None = None
    """None for standard input."""

    @classmethod
    def read(cls, path: Path) -> "DocumentFile":
        return cls(str(path), read_file(path), path)

    @cached_property
    def text(self) -> str:
        """What the report's spans index: the file's own characters, or for Word and PDF their Markdown."""
        markdown = as_markdown(self.data, self.name) if self.is_laid_out else None
        return _within_limits(markdown or decode(self.data, self.name), self.name)

    @property
    def can_be_mended(self) -> bool:
        return not (self.is_laid_out or is_html(self.text, self.name) or is_html_document(self.text))

    @property
    def is_laid_out(self) -> bool:
        return is_pdf(self.data, self.name) or is_word(self.data, self.name)


def text_of(document: Document) -> str:
    if isinstance(document, os.PathLike):
        return DocumentFile.read(Path(document)).text
    if isinstance(document, Mapping):
        enforce_nesting(document, "The document")
        document = Content.of(document).text
    if not isinstance(document, str):
        raise InputError(f"The text is a {type(document).__name__}. Pass a str, or the file as a Path.")
    # It holds no claim, so it would ship, and the file would never be read.
    if _FILE_NAME.fullmatch(document):
        raise InputError(f'The text is only the name "{document}". To check that file, pass it as a Path.')
    if broken := _SURROGATE.search(document):
        raise InputError(f"The text has half a character at {broken.start()}. Read it in its own encoding.")
    return _within_limits(document, "The text")


def _within_limits(text: str, name: str) -> str:
    # A saved page is mostly styles and pictures. Its words are counted once they have been read.
    (FILE if is_html_document(text) else DOCUMENT).enforce(len(text), name)
    if not text.removeprefix("\ufeff").strip():
        raise InputError(f"{name} is empty. Give the text that is to be checked.")
    return text
