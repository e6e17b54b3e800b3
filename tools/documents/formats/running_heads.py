"""The text in a page's margins, which is mostly no statement of the document."""

import re
from collections.abc import Iterable, Iterator
from datetime import date

from secondsource.tools.documents.formats.parts import Kind, Paragraph, Part, Run, words_of
from secondsource.tools.text.vocabulary import is_a_sentence, listed
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import find_figures
from secondsource.tools.values.quantities import Quantity

_PAGE_NUMBER = re.compile(
    r"(?i)\b(?:page|p[aá]gina|p[aá]g?\.) ?\d{0,4}(?: ?(?:of|de|/) ?\d{1,4})?$"
    r"|^[-–— ]*\d{1,4}(?: ?(?:of|de|/) ?\d{1,4})?[-–— ]*$"
)
_LIKE_PROSE = re.compile(r"[$€£¥%]|\w[.!]$|\d [a-z]|(?: [a-z]+\b.{0,40}?){3}|\b(?:is|was|[a-z]+ed)\b")


def running_heads(parts: Iterable[Part]) -> Iterator[Part]:
    """Each once and without its page number. One that holds a sentence or a figure stays prose."""
    seen = {""}
    for part in parts:
        if not isinstance(part, Paragraph):
            yield part
            continue
        for picture in (run for run in part.runs if run.picture and run.picture not in seen):
            seen.add(picture.picture)
            yield Paragraph([picture._replace(text="")], part.place)
        text = _PAGE_NUMBER.sub("", " ".join(words_of(part.runs).split())).strip(" |·•–—-")
        if text not in seen:
            seen.add(text)
            kind: Kind = "paragraph" if _states_something(text) else "margin"
            yield Paragraph([Run(text)], part.place, kind)


def _states_something(text: str) -> bool:
    return bool(_LIKE_PROSE.search(text)) or is_a_sentence(text) or _counts_something(text)


def _counts_something(text: str) -> bool:
    """Dates, and numbers such as that of a version, only say which document this is."""
    return any(
        isinstance(figure, Quantity)
        and not figure.ordinal
        and "".join(words(text[: figure.start])[-1:]) not in listed("labels", "numbered")
        for figure in find_figures(text, date.today(), "en")
    )
