"""Which elements of a page are hidden or struck out, and where such an element ends."""

import re
from collections import Counter
from collections.abc import Mapping

HIDING_STYLE = re.compile(r"(?<![\w-])(?:display\s*:\s*none|visibility\s*:\s*hidden)", re.I)
STRIKING_TAGS = ("del", "s", "strike")
STRIKING_STYLE = re.compile(r"(?<![\w-])line-through\b", re.I)
"""In a style, or as the name of a class."""
EMPTY_TAGS = ("area", "base", "br", "col", "embed", "hr", "img", "input", "link", "meta", "source", "wbr")

_CLASS_SELECTOR = re.compile(r"\s*\w*\.([\w-]+)\s*")
_CLOSED_BY_THE_NEXT = ("p", "li", "dt", "dd", "td", "th", "option")
_HOLDS_MORE_OF_THEM = ("ul", "ol", "dl", "table")
# These are in no sentence, and their words need what stands around them.
_READ_IN_PLACE = ("html", "body", "thead", "tbody", "tfoot", "tr")


def is_hidden(tag: str, attributes: Mapping[str, str | None]) -> bool:
    hides = "hidden" in attributes or HIDING_STYLE.search(attributes.get("style") or "")
    return bool(hides) and tag not in _READ_IN_PLACE


def classes_with(style: re.Pattern[str], sheet: str) -> set[str]:
    """The classes that a style sheet gives a style, wherever they are used."""
    rules = (rule.rpartition("{") for rule in sheet.split("}"))
    selectors = (each for names, _, body in rules if style.search(body) for each in names.split(","))
    return {found[1] for each in selectors if (found := _CLASS_SELECTOR.fullmatch(each.rpartition("*/")[2]))}


class HiddenElement:
    """Follows the tags inside one, from its own opening tag on. Its closing tag may be left out."""

    def __init__(self, tag: str) -> None:
        self._tag = tag
        self._open: Counter[str] = Counter()

    def note_opening(self, tag: str) -> None:
        self._open[tag] += tag not in EMPTY_TAGS

    def note_closing(self, tag: str) -> None:
        self._open[tag] = max(self._open[tag] - 1, 0)

    def holds(self, tag: str) -> bool:
        return self._open[tag] > 0

    def gives_way_to(self, tag: str) -> bool:
        is_sibling = tag == self._tag and not any(map(self.holds, _HOLDS_MORE_OF_THEM))
        return is_sibling and tag in _CLOSED_BY_THE_NEXT

    @property
    def is_closed(self) -> bool:
        return not self.holds(self._tag)
