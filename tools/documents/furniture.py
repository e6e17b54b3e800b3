"""Tells a page's furniture from what it says: its metadata, bare addresses, badges and links to its sections.

Furniture is not checked, so whatever could state something is left to be read.
"""

import re
from collections.abc import Sequence
from datetime import date
from itertools import groupby
from typing import Literal

from secondsource.tools.documents.inline_text import Glyph, spell, tidy
from secondsource.tools.documents.json_fields import key_lists, read_key
from secondsource.tools.documents.markup import ADDRESS
from secondsource.tools.text.vocabulary import listed

Role = Literal["metadata", "heading", "prose", "field"]
"""How a value is read: not at all, as a heading, as a paragraph, or as a statement with its key."""

_FIGURE = re.compile(r"[$€£¥]\s?\d|\d\s?%|(?<!\S)[+-]?\d[\d.,]*[a-z]{0,7}(?!\S)", re.I)
_SETTING = re.compile(r"v?\d[\d.]*(?:pt|px|in|em|cm|mm)?")
_YEAR_OR_VERSION = re.compile(r"(?<!\S)(?:(?:19|20)\d\d(?:[-–]\d{2,4})?|\d\.\d)(?!\S)")
_CLOCK = re.compile(r"(?:T|\b)\d\d?:\d\d(?::[\d.]+)?(?: ?(?:[ap]m|Z|[A-Z]{3,4}\b|[+-]\d\d:?\d\d))*", re.I)
_CONTACT = re.compile(r"(?<!\S)[^\s@]*+@\S+")
_ENTRY = re.compile(r"""[^\s,;\[\]"'](?:(?:[^,;\[\]"]|(?<=\d),(?=\d{3}))*[^\s,;\[\]"'])?""")
_NAME_JOINT = re.compile(r" (?:and|&|y) ")
_PUNCTUATION = re.compile(r"[.,;:()<>|·•–—-]")
_LONGEST_NAME = 4
_BADGE = re.compile(r"badge|\bshields\.", re.I)
_LABELLED = re.compile(r"([\w ]+): (.+)")
# Any day will do: only whether something is a date matters, and not which.
_SOME_DAY = date(2000, 1, 1)


def read_value(keys: Sequence[str], value: Sequence[Glyph]) -> list[tuple[Role, Sequence[Glyph]]]:
    """A value of front matter, whole or tag by tag, with how each part is read."""
    names = [read_key(key)[0] for key in keys]
    if any(" " in key for key in keys[1:]):
        # Such a key may be half of a sentence.
        return [("field", value)]
    is_list = bool(names) and _is_among(names[0], "tags")
    entries = [value[slice(*entry.span())] for entry in _ENTRY.finditer(spell(value))] if is_list else [value]
    parts = [(_role(names, spell(entry)), entry) for entry in entries]
    return [("field", value)] if any(role == "field" for role, _ in parts) else parts


def is_only_addresses(text: str) -> bool:
    """Whether it is web addresses, with nothing around them but punctuation and a word such as "Source"."""
    rest, found = ADDRESS.subn("", text.replace("www.", "http://"))
    return bool(found) and only_cites(rest)


def only_cites(text: str) -> bool:
    """Whether it has no word or sign but such as introduce a link: "Source:", "see"."""
    return all(word in listed("labels", "citing") for word in _PUNCTUATION.sub(" ", text).lower().split())


def badges_in(glyphs: Sequence[Glyph]) -> list[list[Glyph]]:
    """The description of each badge, if a paragraph has nothing else."""
    links = {glyph.link for glyph in glyphs if glyph.char not in " |·"}
    if not all(link and link.is_picture and _BADGE.search(link.target) for link in links):
        return []
    return [tidy(list(run)) for link, run in groupby(glyphs, key=lambda glyph: glyph.link) if link]


def is_labelled_metadata(text: str) -> bool:
    """Whether it is a key of metadata with its value, as in "License: MIT"."""
    found = _LABELLED.fullmatch(text)
    return found is not None and _role([read_key(found[1])[0]], found[2]) == "metadata"


def points_within_the_page(glyphs: Sequence[Glyph]) -> bool:
    """Whether all its words are those of one link to a place in the page, as in a table of contents."""
    link = glyphs[-1].link
    return link is not None and link.target.startswith("#") and all(each.link == link for each in glyphs)


def _role(keys: Sequence[str], value: str) -> Role:
    if not keys or _is_among(keys[-1], "titles"):
        return "heading"
    if _is_among(keys[-1], "prose"):
        return "prose"
    if not any(_is_among(keys[0], kind) for kind in ("dates", "credits", "tags", "numbered", "settings")):
        return "field"
    entries = (each for entry in _ENTRY.findall(value) for each in _NAME_JOINT.split(entry))
    if _is_a_label(keys, value) or all(_is_a_label(keys, entry) for entry in entries):
        return "metadata"
    return "field" if _FIGURE.search(value) else "heading"


def _is_a_label(keys: Sequence[str], value: str) -> bool:
    """Whether a value is of the kind that its key calls for, and no more."""
    if is_only_addresses(value) or (_is_among(keys[-1], "numbered") and _SETTING.fullmatch(value)):
        return True
    if " " not in value and not _FIGURE.search(value):
        return True
    if _is_among(keys[-1], "dates") or _is_among(keys[0], "tags"):
        return _is_a_date(value)
    return _is_among(keys[0], "credits") and _is_a_name(value)


def _is_a_date(value: str) -> bool:
    from secondsource.tools.values.dates import find_dates

    value = _CLOCK.sub("", value).strip(" ,")
    found = (each for lang in ("en", "es") for each in find_dates(value, _SOME_DAY, lang))
    return any((each.start, each.end) == (0, len(value)) for each in found)


def _is_a_name(value: str) -> bool:
    bare = _YEAR_OR_VERSION.sub("", _CONTACT.sub("", value)).replace("©", "")
    said = [word for word in bare.split() if word not in listed("names", "connectors")]
    return len(said) <= _LONGEST_NAME and all(word[0].isupper() for word in said)


def _is_among(key: str, kind: str) -> bool:
    return key in key_lists("front_matter")[kind]
