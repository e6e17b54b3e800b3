"""Finds wording that addresses the checker or a model, so that it is flagged and never followed."""

import re
from functools import cache

from secondsource.tools.text.words import INVISIBLE, word_lists

# Emphasis marks and invisible characters are looked through, as a model would.
_IGNORED = frozenset(f"*`\u200c\u200d{INVISIBLE}")
_REST_OF_SENTENCE = re.compile(r"(?:(?!\s*-->)[^.!?\r\n]){0,300}[.!?]?")


def find_directives(text: str) -> list[tuple[int, int]]:
    """Each directive, to the end of its sentence, in order and without overlap. Comments count too."""
    offsets = [index for index, char in enumerate(text) if char not in _IGNORED]
    visible = "".join(text[index] for index in offsets)
    spans: list[tuple[int, int]] = []
    for found in _directive().finditer(visible):
        rest = _REST_OF_SENTENCE.match(visible, found.end())
        start, end = offsets[found.start()], offsets[(rest or found).end() - 1] + 1
        if spans and start <= spans[-1][1]:
            start = spans.pop()[0]
        spans.append((start, end))
    return spans


@cache
def _directive() -> re.Pattern[str]:
    lists = word_lists(__package__, "directives")
    source = "|".join(lists["directives"])
    for name, part in lists["parts"].items():
        source = source.replace(f"<{name}>", part)
    source = source.replace("[- ]", r"[-\s]").replace("(?<=, )", r"(?<=,\s)")
    return re.compile(source.replace(" ?", r"\s{0,8}").replace(" ", r"\s{1,8}"), re.I)
