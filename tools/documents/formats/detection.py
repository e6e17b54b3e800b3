"""Which laid-out format a file is in, told from its content and then from its name."""

import re
from pathlib import PurePath

LAID_OUT = (".docx", ".pdf")
"""The endings of the documents that are read as Markdown, and cannot be written back."""
_HTML_OPENING = re.compile(
    r"\s*(?:(?:<\?xml[^>]*>|<!--.*?-->)\s*)*+<(?:!doctype\s+html|html)[\s>]", re.I | re.S
)


def _suffix(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_pdf(data: bytes, name: str) -> bool:
    return data.startswith(b"%PDF-") or (_suffix(name) == ".pdf" and bool(data))


def is_word(data: bytes, name: str) -> bool:
    is_archive = data.startswith(b"PK\x03\x04")
    return (is_archive and b"word/document" in data) or (_suffix(name) == ".docx" and bool(data))


def is_html(text: str, name: str) -> bool:
    return _suffix(name) in (".html", ".htm", ".xhtml") or bool(_HTML_OPENING.match(text))
