"""The format's conventions: slugs, keys, types, and how large a page may be."""

import re
import unicodedata
from functools import lru_cache
from typing import NamedTuple

from secondsource.tools.limits import Limit
from secondsource.tools.text.words import word_lists

FORMAT = word_lists(__package__, "format")

_PLAIN_SLUG = re.compile(r"[a-z0-9]+(?:[-/][a-z0-9]+)*")
_DROPPED_MARKS = re.compile("[\u0300-\u036f\u0591-\u05c7]")
_CAMEL_HUMP = re.compile(r"(?<=[a-z0-9])(?=[A-Z][a-z])|(?<=[a-z]{2})(?=[A-Z])")

# What passes a limit is reported, and the rest is still read.
PAGE = Limit(5_000_000, "bytes", "Split it into smaller pages.")
FRONTMATTER_DEPTH = Limit(20, "levels of nesting", "Flatten it.")
ALIASED_TEXT = Limit(200_000, "characters", "Write the values out.")
FOLDER_DEPTH = Limit(100, "levels of folders", "Move its pages higher up.")


class Rule(NamedTuple):
    """The edge that a key makes."""

    type: str
    inward: bool = False
    folders: tuple[str, ...] = ()


@lru_cache(maxsize=4096)
def built_in_rule(page_type: str, key: str) -> Rule | None:
    family = FORMAT["type_families"].get(page_type, page_type)
    found = FORMAT["keys"].get(family, {}).get(key) or FORMAT["keys"]["*"].get(key)
    return Rule(found["type"], found.get("inward", False), tuple(found.get("folders", ()))) if found else None


def slugify(path: str) -> str:
    """The slug of a relative path that has no extension."""
    if _PLAIN_SLUG.fullmatch(path):
        return path
    return "/".join(filter(None, map(_slug_segment, path.split("/"))))


@lru_cache(maxsize=50_000)
def _slug_segment(segment: str) -> str:
    text = unicodedata.normalize("NFC", _DROPPED_MARKS.sub("", unicodedata.normalize("NFD", segment))).lower()
    kept = (c for c in text if c.isalnum() or c.isspace() or c in "._-" or unicodedata.category(c)[0] == "M")
    return re.sub(r"[\s-]+", "-", "".join(kept)).strip("-")


def one_line(text: str) -> str:
    """A file's name or text without the control characters that a terminal would act on."""
    return "".join(character if character.isprintable() else " " for character in text)


@lru_cache(maxsize=4096)
def snake_case(key: str) -> str:
    return re.sub(r"[\W_]+", "_", _CAMEL_HUMP.sub("_", key).lower()).strip("_")


@lru_cache(maxsize=4096)
def type_of_folder(folder: str) -> str:
    """The type of a page that declares none."""
    # Vaults number their folders to order them: "20 Clients".
    names = [re.sub(r"^[\d._-]+", "", name) for name in slugify(folder).split("/")]
    for name in names:
        if name in FORMAT["folder_types"]:
            return str(FORMAT["folder_types"][name])
    return _singular(names[0]).replace("-", " ") or "concept"


def _singular(noun: str) -> str:
    if noun in FORMAT["irregular_singulars"]:
        return str(FORMAT["irregular_singulars"][noun])
    if noun.endswith("ies"):
        return noun[:-3] + "y"
    return re.sub(r"(?:(?<=ss)|(?<=ch)|(?<=sh)|(?<=x))es$|(?<![siu])s$", "", noun)


def excess(limit: Limit, opening: str = "") -> str:
    """The words that follow a path in the report of a problem."""
    return str(limit.passed_by(opening)).lstrip()
