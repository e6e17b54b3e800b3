"""Whether a PDF is whole and how much work it would be, told before any of its pages is parsed.

pypdf does this, because pdfplumber unpacks a stream without a bound and takes a damaged one for empty.
"""

import io
import logging
import re
import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

from pypdf import PdfReader

from secondsource.tools.limits import NESTING, Limit

PDF_PAGES = Limit(2_000, "pages", "Split it, or give only the pages that matter.")
PDF_CONTENT = Limit(100_000_000, "bytes of unpacked page content", "Split it, or save it as text.")
PDF_MARKS = Limit(10_000_000, "drawing commands and operands", "Split it, or save it as text.")
PDF_TEXT = Limit(20_000_000, "bytes of text", "Split it, or save it as text.")
PAGE_MARKS = Limit(2_000_000, "drawing commands and operands on a page", "Save it as text.")
PAGE_TEXT = Limit(250_000, "bytes of text on a page", "Save it as text.")

_STRING = re.compile(rb"\((?:[^()\\]|\\.)*+\)|<([\da-fA-F\s]++)>", re.S)
_INLINE_IMAGE = re.compile(rb"\sID\s.*?(?:\sEI\s|\Z)", re.S)
_SEPARATORS = b" \t\r\n(</["
_DRAWN = re.compile(rb"(/[^\s/]++)\s++Do\b")


@contextmanager
def checked_pages(data: bytes, name: str) -> Iterator[Sequence[Any]]:
    """pypdf's pages. It skips content that it cannot decode and only logs that, so its log is watched."""
    thread, skipped = threading.get_ident(), []

    class Listener(logging.Handler):
        def emit(self, record: logging.LogRecord) -> None:
            if record.thread == thread and record.name == "pypdf.filters":
                skipped.append(record.getMessage())

    logger, listener = logging.getLogger("pypdf"), Listener(logging.WARNING)
    logger.addHandler(listener)
    try:
        pages = PdfReader(io.BytesIO(data)).pages
        _enforce_limits(pages, name)
        if skipped:
            raise ValueError(skipped[0])
        yield pages
    finally:
        logger.removeHandler(listener)


def _enforce_limits(pages: Sequence[Any], name: str) -> None:
    PDF_PAGES.enforce(len(pages), name)
    unpacked = marks = text = 0
    fonts: dict[int, Any] = {}
    for page in pages:
        contents, marks_before, text_before = page.get_contents(), marks, text
        for data, uses, owner in _streams(b"" if contents is None else contents.get_data(), page, name):
            new = [stream for stream in _font_streams(owner) if id(stream) not in fonts]
            fonts.update((id(stream), stream) for stream in new)
            unpacked += uses * len(data) + sum(len(stream.get_data()) for stream in new)
            PDF_CONTENT.enforce(unpacked, name)
            data = _INLINE_IMAGE.sub(b" ", data)
            marks += uses * sum(map(data.count, _SEPARATORS))
            PDF_MARKS.enforce(marks, name)
            PAGE_MARKS.enforce(marks - marks_before, name)
            text += uses * sum((len(each[0]) - 2) // (2 if each[1] else 1) for each in _STRING.finditer(data))
            PDF_TEXT.enforce(text, name)
            PAGE_TEXT.enforce(text - text_before, name)


def _font_streams(owner: Any) -> Iterator[Any]:
    """Those that are unpacked to tell a font's characters."""
    fonts = _entry(_entry(owner, "/Resources"), "/Font")
    for font in (fonts[key] for key in fonts or ()):
        inner = [each.get_object() for each in _entry(font, "/DescendantFonts") or ()]
        descriptors = [_entry(each, "/FontDescriptor") for each in (font, *inner)]
        streams = [_entry(each, key) for each in descriptors for key in ("/FontFile", "/FontFile2")]
        yield from (each for each in (*streams, _entry(font, "/ToUnicode")) if hasattr(each, "get_data"))


def _streams(data: bytes, page: Any, name: str) -> Iterator[tuple[bytes, int, Any]]:
    """A page's content and that of each form in it, with how often it is drawn, and that page or form."""
    pending = [(data, page, 1, 0)]
    while pending:
        data, owner, uses, depth = pending.pop()
        NESTING.enforce(depth, name)
        yield data, uses, owner
        objects = _entry(_entry(owner, "/Resources"), "/XObject")
        for key, times in Counter(_DRAWN.findall(data)).items():
            drawn = _entry(objects, key.decode("latin-1"))
            if _entry(drawn, "/Subtype") == "/Form":
                pending.append((drawn.get_data(), drawn, uses * times, depth + 1))


def _entry(dictionary: Any, key: str) -> Any:
    """Only indexing follows a reference to another object."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
