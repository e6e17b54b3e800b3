"""What a brain hands out. Dates are ISO strings as precise as written ("2021", "2021-04"), or empty."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

PassageKind = Literal["summary", "timeline", "fact", "take", "backlink"]


@dataclass(frozen=True, slots=True)
class Entity:
    """The subject of one page."""

    slug: str
    path: str
    """The file, relative to the brain's folder."""
    title: str
    type: str
    aliases: tuple[str, ...] = ()
    date: str = ""
    attributes: Mapping[str, tuple[str, ...]] = field(default_factory=dict, hash=False)
    """Values as written, under lower snake_case keys."""
    trusted: bool = True
    """False for unverified machine-made stubs, templates, and quarantined or flagged pages."""


@dataclass(frozen=True, slots=True)
class Edge:
    """A typed relation that a page declares. It is never guessed from prose."""

    source: str
    type: str
    target: str
    page: str
    """The slug of the page that states it."""
    key: str
    """The normalised frontmatter key; for a typed line, the type."""
    role: str = ""
    since: str = ""
    until: str = ""
    date: str = ""
    details: Mapping[str, str] = field(default_factory=dict, hash=False)
    """The other keys of the object that states it."""
    line: int = 0
    quote: str = ""
    """The lines that state it, cut from the file. Only `Brain.read` sets it."""
    dangling: bool = False
    """The end that is not `page` is the text as written, because it names no one page."""
    candidates: tuple[str, ...] = ()
    """The pages that a dangling end could mean."""


@dataclass(frozen=True, slots=True)
class PagePassage:
    """One paragraph, bullet, table row, timeline entry or fact row, as plain text."""

    page: str
    kind: PassageKind
    text: str
    links: tuple[tuple[int, int, str], ...] = ()
    """(start, end, slug) of each link in `text`."""
    heading: str = ""
    """The nearest heading above it, other than the title."""
    line: int = 0
    quote: str = ""
    """The raw lines, cut from the file."""
    date: str = ""
    until: str = ""
    superseded: bool = False


@dataclass(frozen=True, slots=True)
class Field:
    """Where a page gives one value of one key."""

    line: int
    quote: str


@dataclass(frozen=True, slots=True)
class Declared:
    """One value of one key, whether that makes it an attribute or an edge."""

    key: str
    text: str
    """Without markup. For an object, its name."""
    page: str = ""
    """The one page that it names, if it does."""
    is_bounded: bool = False
    """It is an object with an end date, so it may hold no longer."""
    line: int = 0
    quote: str = ""
    """Only `Brain.read` sets it."""


@dataclass(frozen=True, slots=True)
class Page:
    """A page as it is on disk now."""

    entity: Entity
    edges: tuple[Edge, ...] = ()
    passages: tuple[PagePassage, ...] = ()
    fields: Mapping[tuple[str, str], Field] = field(default_factory=dict, hash=False)
    """By an attribute's key and value."""
    declared: tuple[Declared, ...] = ()


@dataclass(frozen=True, slots=True)
class Problem:
    """A file that was not imported in whole (`loses_data`), or a warning about one."""

    path: str
    message: str
    """One line that names the file, the cause and the cure."""
    slug: str = ""
    type: str = ""
    text: str = ""
    """The raw text concerned, as far as it could be read. Empty if the file could hold anything."""
    loses_data: bool = True


@dataclass(frozen=True, slots=True)
class Resolution:
    """The pages that a name could mean."""

    slugs: tuple[str, ...] = ()
    """Exact by slug, title, alias or file name, with accents folded. More than one is ambiguous."""
    partial: tuple[str, ...] = ()
    """Other pages whose title starts or ends with this one word."""
    near: tuple[str, ...] = ()
    """Similar names, when there is no exact one. Never a match."""


@dataclass(frozen=True, slots=True)
class Signature:
    """One kind of edge that the brain records. The type of a dangling end is empty."""

    type: str
    key: str
    source_type: str
    target_type: str
    count: int
    roles: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class AttributeInfo:
    """One attribute of one type of page."""

    page_type: str
    key: str
    count: int
    """The pages that have it."""
    values: tuple[str, ...] = ()
    """The commonest distinct values, up to 200."""


@dataclass(frozen=True, slots=True)
class Vocabulary:
    """The kinds of thing that a brain records."""

    types: Mapping[str, int] = field(hash=False)
    relations: tuple[Signature, ...]
    attributes: tuple[AttributeInfo, ...]
    examples: Mapping[str, tuple[str, ...]] = field(hash=False)
    """Up to five titles of each type."""
