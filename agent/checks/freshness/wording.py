"""The gate's word lists, as patterns."""

import re
from functools import cache
from typing import Any

from secondsource.tools.text.phrases import any_of
from secondsource.tools.text.words import word_lists

URL = re.compile(r"https?://[^\s<>\"'`|\[\]()]*[^\s<>\"'`|\[\]().,;:!?*]", re.I)


def listed(*path: str) -> Any:
    found: Any = word_lists(__package__, "wording")
    for key in path:
        found = found.get(key, ())
    return found


@cache
def phrases(*path: str) -> re.Pattern[str]:
    """Finds any phrase of a list, as whole words."""
    return re.compile(rf"(?:(?<!\w)|(?=\W)){any_of(listed(*path))}", re.I)


def blanked(text: str, start: int, end: int) -> str:
    return text[:start] + "_" * (end - start) + text[end:]


def without_urls(text: str) -> str:
    """Of the same length, so that an address's digits and words are not read as the text's."""
    return URL.sub(lambda url: "_" * len(url[0]), text)
