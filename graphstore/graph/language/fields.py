"""A brain's frontmatter as columns: each key, the items listed under it, and what pages are called."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Literal

from secondsource.graphstore.graph.brain.records import Declared, Entity
from secondsource.graphstore.graph.brain.values import joined_names, list_items
from secondsource.graphstore.graph.language.catalogue import Catalogue
from secondsource.graphstore.graph.language.lexicon import may_name_an_agent, nouns
from secondsource.tools.text.names import NameIndex, name_key
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

MOST_PAGES = 2_000
"""That one claim may touch. A type with more pages has no columns."""
NUMBER_OF = "number of "
"""Before a key, it makes an attribute of how many items a page lists there."""

_HANDLE = re.compile(r"\s*(?:\((@[^()]*|[^()\s]*[@/][^()\s]*)\)|<([^<>]*)>)")
_NUMBERED = re.compile(r"(?:([a-z]+)[-_ ]?)?(\d{1,6})(?:[-_ ][a-z].*)?")
_NUMBERS = re.compile(r"\d+(?:, ?\d+)+")
_VERSION = re.compile(r"\s+(?:v?\d+(?:\.\d+)+|\([^()]*\))$")
_LONGEST_ITEM = 6
_FEWEST_ENTRIES = 8


@dataclass(frozen=True)
class Item:
    """One of the things that a page lists under a key."""

    text: str
    stated: Declared
    page: str = ""
    aliases: tuple[str, ...] = ()
    """Such as the handle in "Una Pryce (@una)"."""

    @property
    def identity(self) -> str:
        return self.page or name_key(self.text) or self.text

    @property
    def names(self) -> set[str]:
        return {self.identity, *map(name_key, (self.text, *self.aliases))} - {""}


@dataclass(eq=False)
class Column:
    key: str
    kind: Literal["number", "date", "text", "flag"]
    types: set[str] = field(default_factory=set)
    items: dict[str, list[Item]] = field(default_factory=dict)
    """By slug, for the pages that have the key."""
    spellings: dict[str, Item] = field(default_factory=dict)
    """By each name of an item."""
    several: bool = False
    """Some page lists more than one item."""
    names_pages: bool = False

    @property
    def is_optional(self) -> bool:
        """Whether a page without the key has no such thing, as opposed to an unknown one."""
        return self.several or self.names_pages or self.kind == "flag"


class Fields:
    """Good for one version of the brain. Pages that are not trusted are left out."""

    def __init__(self, brain: "Brain", catalogue: Catalogue) -> None:
        self._brain, self._catalogue, self._english = brain, catalogue, catalogue.english
        self.pages = {
            entity.slug: entity
            for page_type, count in sorted(brain.vocabulary.types.items())
            if count <= MOST_PAGES
            for entity in brain.entities(page_type)
            if entity.trusted
        }
        declared = {slug: brain.declared(slug) for slug in self.pages}
        by_key: defaultdict[str, list[tuple[str, Declared]]] = defaultdict(list)
        for slug, values in declared.items():
            for value in values:
                by_key[value.key].append((slug, value))
        self.series: dict[str, dict[int, list[str]]] = {}
        """The numbered pages by their number, under each word that may stand before it."""
        self._called: NameIndex[str] = NameIndex()
        self._shortened: NameIndex[str] = NameIndex()
        self._index_names(by_key)
        self._mappings = _mappings(by_key)
        self._references = {key for key, held in by_key.items() if self._holds_references(key, held)}
        self._lists = {key for key, held in by_key.items() if self._holds_lists(key, held)}
        self._places = {item.key for item in catalogue.attributes.all if "place" in item.groups}
        self.columns = self._columns(declared)
        self._by_key = {(each, column.key): column for column in self.columns for each in column.types}

    def column(self, page_type: str, key: str) -> Column | None:
        """The type's own column, or else that of other types under the same key."""
        return self._by_key.get((page_type, key)) or next((c for c in self.columns if c.key == key), None)

    def items(self, entity: Entity, declared: Sequence[Declared], key: str) -> list[Item]:
        """The distinct things that a page lists under a key."""
        if key in ("title", "type"):
            return [Item(getattr(entity, key), Declared(key, getattr(entity, key)))]
        found = [item for value in declared if value.key == key for item in self._split(value)]
        if key in self._mappings:
            entries = (value for value in declared if value.key.startswith(f"{key}_"))
            found += [Item(value.key[len(key) + 1 :].replace("_", " "), value) for value in entries]
        return list({item.identity: item for item in found}.values())

    def page_named(self, name: str) -> str | None:
        """The one page with this title, alias, file name or short id, or with this number in a series."""
        slugs = set(self._brain.lookup([name])[name].slugs or self._called.find(name))
        if not slugs and (numbered := self.number_in(name)):
            slugs = set(self.series[numbered[0]].get(numbered[1], ()))
        return next(iter(slugs)) if len(slugs) == 1 else None

    def page_shortened(self, name: str) -> str | None:
        """The one page whose title is this name and a version, or a remark in brackets."""
        return self._shortened.sole(name)

    def number_in(self, name: str) -> tuple[str, int] | None:
        """The series and the number of a name such as "RFC-7", whether or not it has a page."""
        found = re.fullmatch(r"([a-z]+)[- #]*(\d{1,6})", name.lower())
        return (found[1], int(found[2])) if found and found[1] in self.series else None

    def _index_names(self, by_key: dict[str, list[tuple[str, Declared]]]) -> None:
        numbers: dict[str, int] = {}
        prefixes: defaultdict[str, set[str]] = defaultdict(set)
        for slug, entity in self.pages.items():
            if (short := _VERSION.sub("", entity.title)) != entity.title:
                self._shortened.add(short, slug)
            *folders, stem = f"{self._brain.folder.name.lower()}/{slug}".split("/")
            if found := _NUMBERED.fullmatch(stem):
                numbers[slug] = int(found[2])
                prefixes[slug] |= {found[1] or self._english.singular(folders[-1]), entity.type}
        for key, held in by_key.items():
            texts = [name_key(value.text) for _, value in held]
            if len(set(texts)) < len(texts):
                continue
            parts = key.split("_")
            is_id = len(parts) <= 2 and parts[-1] in nouns("id_keys")
            is_own = is_id and (len(parts) == 1 or not self._english.lemma(parts[0], "noun"))
            is_own |= is_id and parts[0] in (*nouns("own_names"), *self._brain.vocabulary.types)
            for (slug, value), text in zip(held, texts, strict=True):
                folder = self._english.singular([self._brain.folder.name, *slug.split("/")][-2])
                if text.isdecimal() and len(text) <= 6:
                    repeats = all(str(numbers.get(page)) == each.text.lstrip("0") for page, each in held[:5])
                    if repeats or (slug not in numbers and (is_own or key == folder)):
                        numbers.setdefault(slug, int(text))
                        prefixes[slug] |= {folder if is_id and len(parts) == 1 else parts[0]}
                elif is_own and not value.page:
                    self._called.add(value.text, slug)
        for slug, number in numbers.items():
            for prefix in prefixes[slug]:
                self.series.setdefault(prefix, {}).setdefault(number, []).append(slug)

    def _page_numbered(self, text: str) -> str:
        slugs = {slug for series in self.series.values() for slug in series.get(int(text), ())}
        return slugs.pop() if len(slugs) == 1 else ""

    def _holds_references(self, key: str, held: list[tuple[str, Declared]]) -> bool:
        """Whether bare numbers are pages, as in `requires: 12, 40`, and no amounts."""
        parts = key.split("_")
        numbers = [part for _, value in held for part in re.split(", ?", value.text) if _is_number(part)]
        is_verb = self._english.is_inflected_verb(parts[0]) and not self._english.lemma(parts[0], "noun")
        refers = (
            is_verb or parts[-1] in ("by", "on") or self._english.singular(parts[0]) in nouns("referring")
        )
        refers |= any(", " in value.text and _NUMBERS.fullmatch(value.text) for _, value in held)
        return refers and any(map(self._page_numbered, numbers))

    def _holds_lists(self, key: str, held: list[tuple[str, Declared]]) -> bool:
        """Whether commas part several things, as they do not in a sentence or in "Cork, Ireland"."""
        slugs = [slug for slug, _ in held]
        lines = [_parts(value.text) for _, value in held if not value.page and len(value.text) < 2_000]
        lines = [parts for parts in lines if len(parts) > 1]
        names = [_HANDLE.sub("", part) for parts in lines for part in parts]
        if key in self._references or any(_HANDLE.search(part) for parts in lines for part in parts[:-1]):
            return True
        is_wordy = sum(len(name.split()) > _LONGEST_ITEM for name in names) * 10 > len(names)
        if not lines or is_wordy or len(slugs) > 1.5 * len(set(slugs)) or any(map(_is_number, names)):
            return False
        last = key.rpartition("_")[2]
        if last == "by" or may_name_an_agent(last, self._english):
            # "Roe, Ana" is one person.
            return sum(" " in name for name in names) * 2 > len(names) or any(len(p) > 2 for p in lines)
        alone = {name_key(value.text) for _, value in held}
        recur = sum(all(name_key(part) in alone for part in parts) for parts in lines)
        return self._english.singular(last) != last or recur * 2 >= len(lines)

    def _split(self, value: Declared) -> Iterator[Item]:
        is_list = value.key in self._lists and not value.page
        for part in _parts(value.text) if is_list else [value.text]:
            name = _HANDLE.sub("", part).strip() or part
            aliases = [handle or address for handle, address in _HANDLE.findall(part)]
            aliases += name.split(",")[:1] if value.key in self._places else ()
            page = value.page
            if value.key in self._references and _is_number(name):
                name = str(int(name))
                page = self._page_numbered(name)
            elif not page and (is_list or aliases or self.number_in(name)) and not _is_number(name):
                page = self.page_named(name) or ""
            yield Item(name, value, page, tuple(aliases))

    def _columns(self, declared: Mapping[str, Sequence[Declared]]) -> list[Column]:
        kinds = {(item.page_type, item.key): item.kind for item in self._catalogue.attributes.all}
        columns: dict[tuple[str, str], Column] = {}
        for slug, entity in self.pages.items():
            by_key: defaultdict[str, list[Declared]] = defaultdict(list, title=[], type=[])
            for value in declared[slug]:
                head = value.key.partition("_")[0]
                by_key[head if head in self._mappings else value.key].append(value)
            for key, values in by_key.items():
                is_code = key in self._references or key.rpartition("_")[2] in nouns("code_keys")
                kind = "text" if is_code else kinds.get((entity.type, key), "text")
                column = columns.setdefault((key, kind), Column(key, kind))
                column.types.add(entity.type)
                column.items[slug] = self.items(entity, values, key)
        return [self._surveyed(column) for column in columns.values()]

    def _surveyed(self, column: Column) -> Column:
        items = [item for listed in column.items.values() for item in listed]
        spellings = {name: item for item in reversed(items) for name in item.names}
        is_flag = spellings.keys() <= {*nouns("yes"), *nouns("no")} and column.key not in ("title", "type")
        return replace(
            column,
            kind="flag" if is_flag else column.kind,
            spellings=spellings,
            several=len(items) > len(column.items),
            names_pages=column.key in self._references or sum(bool(i.page) for i in items) * 4 > len(items),
        )


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) <= 6


def _parts(text: str) -> list[str]:
    """The items of a list on one line. "Jr." and "Inc." belong to the name before them."""
    if _NUMBERS.fullmatch(text):
        return re.split(", ?", text)
    parts: list[str] = []
    for item in list_items(text):
        if parts and words(_HANDLE.sub("", item)) in [[suffix] for suffix in nouns("name_suffixes")]:
            parts[-1] += f", {item}"
        else:
            parts.append(item)
    last = joined_names(parts[-1]) if parts else []
    # "Research and development" is one thing, and "Una Pryce and Emil Sato" two.
    are_names = all(len(name.split()) > 1 and name[0].isupper() for name in last)
    return [*parts[:-1], *last] if are_names else parts or [text]


def _mappings(by_key: dict[str, list[tuple[str, Declared]]]) -> set[str]:
    """The keys whose own keys are data, as in `users: {Marlpit: ..., Dunnock: ...}`."""
    rare = Counter(key.partition("_")[0] for key, held in by_key.items() if "_" in key and len(held) <= 2)
    every = Counter(key.partition("_")[0] for key in by_key if "_" in key)
    return {head for head, count in rare.items() if count >= max(_FEWEST_ENTRIES, 0.9 * every[head])}
