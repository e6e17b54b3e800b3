"""An HTML, Word or PDF document as Markdown, so that it is checked like any other."""

import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.formats.detection import is_html, is_pdf, is_word
from secondsource.tools.files import decode

if TYPE_CHECKING:
    from secondsource.tools.documents.formats.parts import Part


def as_markdown(data: bytes, name: str) -> str | None:
    """All that a reader would see, or None for a file that is ordinary text."""
    # Each reader is imported when it is needed: most documents need none.
    if is_pdf(data, name):
        from secondsource.tools.documents.formats.pdf import read_pdf

        parts, unread = read_pdf(data, name)
        if unread:
            pages = ", ".join(map(str, unread))
            raise InputError(f"{name} has no text on page {pages}, so it may be a scan. Run OCR on it first.")
        return _written(parts, name)
    if is_word(data, name):
        from secondsource.tools.documents.formats.word import read_word

        return _written(read_word(data, name), name)
    text = decode(data, name)
    return html_as_markdown(text, name) if is_html(text, name) else None


def html_as_markdown(page: str, name: str) -> str:
    from secondsource.tools.documents.formats.html_page import read_html

    return _written(read_html(page, name), name)


def _written(parts: Sequence["Part"], name: str) -> str:
    from secondsource.tools.documents.formats.markdown import to_markdown

    markdown = to_markdown(parts)
    if not re.sub(r"!\[\]\(<[^<>]*>\)", "", markdown).strip():
        raise InputError(
            f"{name} holds no text. Run OCR on its pictures, or save it after its scripts have run."
        )
    return markdown
