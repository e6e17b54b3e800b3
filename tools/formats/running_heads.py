"""The text in a page's margins, which is mostly no statement of the document."""

import re
from collections.abc import Iterable, Iterator

from secondsource.tools.formats.parts import Kind, Paragraph, Part, Run, words_of

_PAGE_NUMBER = re.compile(
    r"(?i)\b(?:page|p[aá]gina|p[aá]g?\.) ?\d{0,4}(?: ?(?:of|de|/) ?\d{1,4})?$"
    r"|^[-–— ]*\d{1,4}(?: ?(?:of|de|/) ?\d{1,4})?[-–— ]*$"
)
_STATES_SOMETHING = re.compile(r"[$€£¥%]|\w[.!]$|\d [a-z]|(?: [a-z]+\b.{0,40}?){3}|\b(?:is|was|[a-z]+ed)\b")


def running_heads(parts: Iterable[Part]) -> Iterator[Part]:
    """Each once and without its page number. One that holds a sentence or an amount stays prose."""
    seen = {""}
    for part in parts:
        if not isinstance(part, Paragraph):
            yield part
            continue
        text = _PAGE_NUMBER.sub("", " ".join(words_of(part.runs).split())).strip(" |·•–—-")
        if text not in seen:
            seen.add(text)
            kind: Kind = "paragraph" if _STATES_SOMETHING.search(text) else "margin"
            yield Paragraph([Run(text)], part.place, kind)
