"""What a source is once it has been read."""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

from secondsource.tools.limits import Limit

Standing = Literal["plain", "verified", "unverified", "contradicted"]

JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
SOURCE_TEXT = Limit(20_000_000, "characters", "Split it, or give only the part that matters.")


@dataclass(frozen=True, slots=True)
class Unit:
    """One sentence, table row or field."""

    text: str
    """As plain words, without markup, tags or the speaker's label."""
    quote: str
    """Cut from the source's text as read."""
    place: str
    """Such as "line 12", "page 3", "00:04:10" or "offer.price"."""
    line: int | None = None
    speaker: str = ""
    date: str = ""
    heading: str = ""
    standing: Standing = "plain"
    """A research brief's tag, which covers the whole finding."""
    label: str = ""
    """The number or key by which a citation marker would name this passage."""
    key: tuple[str, ...] = ()
    """A field's path. A list item goes by its own name, or else by its position from 1."""
    value: object = None
    """That field's JSON value. None is unknown, not false."""
    group: int = 0
    """Shared by the units of one paragraph, turn, finding or JSON object."""
    is_row: bool = False
    blanks: tuple[str, ...] = ()
    """The columns in which a row's cells are empty."""
    implied: Standing = "plain"
    """For a unit with no tag: that of the longer finding which it seems to be part of."""


@dataclass(frozen=True)
class Source:
    name: str
    units: tuple[Unit, ...]
    kind: Literal["text", "record"] = "text"
    url: str = ""
    date: str = ""
    sha256: str = ""
    lang: str = "en"
    """Detected: "en", "es" or "other"."""
    copies: tuple[str, ...] = ()
    """The names of the other sources that held the same text."""
    file: Path | None = None
    """Where it was read from, unless it was given inline."""
