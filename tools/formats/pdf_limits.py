"""How much work a PDF would be, told before any of its pages is parsed."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from secondsource.tools.limits import NESTING, Limit

PDF_PAGES = Limit(2_000, "pages", "Split it, or give only the pages that matter.")
PDF_CONTENT = Limit(100_000_000, "bytes of unpacked page content", "Split it, or save it as text.")
PDF_MARKS = Limit(10_000_000, "drawing commands and operands", "Split it, or save it as text.")

_SEPARATORS = b" \t\r\n(</["
_DRAWN = re.compile(rb"(/[^\s/]++)\s++Do\b")


def enforce_limits(pages: Sequence[Any], name: str) -> None:
    PDF_PAGES.enforce(len(pages), name)
    unpacked = marks = 0
    for page in pages:
        contents = page.get_contents()
        for data, uses in _streams(b"" if contents is None else contents.get_data(), page, name):
            unpacked += uses * len(data)
            PDF_CONTENT.enforce(unpacked, name)
            marks += uses * sum(map(data.count, _SEPARATORS))
            PDF_MARKS.enforce(marks, name)


def _streams(data: bytes, page: Any, name: str) -> Iterator[tuple[bytes, int]]:
    """A page's content and that of each form in it, with the number of times that it is drawn."""
    pending = [(data, page, 1, 0)]
    while pending:
        data, owner, uses, depth = pending.pop()
        NESTING.enforce(depth, name)
        yield data, uses
        objects = _entry(_entry(owner, "/Resources"), "/XObject")
        for key, times in Counter(_DRAWN.findall(data)).items():
            drawn = _entry(objects, key.decode("latin-1"))
            if _entry(drawn, "/Subtype") == "/Form":
                pending.append((drawn.get_data(), drawn, uses * times, depth + 1))


def _entry(dictionary: Any, key: str) -> Any:
    """Only indexing follows a reference to another object."""
    return dictionary[key] if isinstance(dictionary, dict) and key in dictionary else None
