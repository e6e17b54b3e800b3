"""A brain as its users see it: pages, names, edges and search."""

import hashlib
import math
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Self

from secondsource.graphstore.graph.brain.census import Census
from secondsource.graphstore.graph.brain.edges import attribute_text, declared_values, edges_of
from secondsource.graphstore.graph.brain.importing import Importer
from secondsource.graphstore.graph.brain.index import (
    LINK,
    TYPE,
    WORD,
    names_of,
    narrowed,
    searchable_text,
    value_term,
)
from secondsource.graphstore.graph.brain.parsing import Record, parse, prose_of
from secondsource.graphstore.graph.brain.passages import file_lines, passages
from secondsource.graphstore.graph.brain.problems import being_edited, problems_of
from secondsource.graphstore.graph.brain.records import (
    Declared,
    Edge,
    Entity,
    Field,
    Page,
    Problem,
    Resolution,
    Vocabulary,
)
from secondsource.graphstore.graph.brain.resolving import Resolver
from secondsource.schemas.errors import InputError
from secondsource.tools.text.names import search_words

if TYPE_CHECKING:
    import networkx

_COMMON_WORD = 5_000
"""A word that more pages hold says too little to be worth scoring."""
_MATCHES_WEIGHED = 60


class Brain:
    """A gbrain folder or an Obsidian vault, as of the last `refresh`. For one thread at a time.

    An unknown slug has no entity, edges or mentions; only `read` raises for it.
    """

    folder: Path
    version: str
    """Changes with the content."""
    vocabulary: Vocabulary
    problems: tuple[Problem, ...]

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().absolute()
        self.version = ""
        self._importer = Importer(self.folder)
        self._index = self._importer.index
        try:
            self.refresh()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.close()

    def close(self) -> None:
        self._importer.folder.close()

    def refresh(self) -> bool:
        """Take in what has changed on disk, and say whether anything has."""
        importer = self._importer
        importer.refresh()
        unlisted = sorted(problem.message for problem in importer.folder.problems)
        version = hashlib.sha256(repr((importer.index.fingerprint, unlisted)).encode()).hexdigest()[:16]
        changed, self.version = version != self.version, version
        # A new snapshot numbers the files afresh, even if their content is the same.
        if changed or importer.index is not self._index:
            self._take_stock()
        if not self.vocabulary.types:
            cure = self.problems[0].message if self.problems else "Name a folder that holds Markdown files."
            raise InputError(f"The brain {self.folder} has no pages. {cure}")
        return changed

    def edited(self) -> list[Problem]:
        """The files that were touched since the last `refresh`. What was read from them may be half-saved."""
        return list(being_edited(self._importer))

    def entity(self, slug: str) -> Entity | None:
        number = self._names.number(slug)
        return None if number is None else self._entity(number)

    def entities(self, type: str) -> list[Entity]:
        return sorted(map(self._entity, self._index.having(TYPE + type.lower())), key=lambda e: e.slug)

    def resolve(self, name: str) -> Resolution:
        found = self._names.exact(name)
        return found if found.slugs else replace(found, near=self._names.near(name))

    def lookup(self, names: Iterable[str]) -> dict[str, Resolution]:
        """Each name's resolution, without the search for near ones."""
        return {name: self._names.exact(name) for name in names}

    def edges(self, slug: str) -> list[Edge]:
        """The edges that start or end at a page, and the dangling ones that have it as a candidate."""
        number = self._names.number(slug)
        if number is None:
            return []
        if slug not in self._edges:
            keys = names_of(self._index.record(number))
            others = {other for key in keys for other in self._index.having(value_term(key))} - {number}
            self._edges[slug] = self._stated_by([number])
            for other in sorted(others, key=self._index.paths.__getitem__):
                record = narrowed(self._index.record(other), keys)
                self._edges[slug] += (
                    edge
                    for edge in edges_of(record, other, self._names, self._census.makes_edges)
                    if slug in (edge.candidates if edge.dangling else (edge.source, edge.target))
                )
        return list(self._edges[slug])

    def neighbourhood(self, slugs: Iterable[str], hops: int = 1) -> "networkx.MultiDiGraph[str]":
        """Every edge within so many hops, either way, under the data key "edge". Dangling ends are leaves."""
        import networkx

        graph: networkx.MultiDiGraph[str] = networkx.MultiDiGraph()
        frontier = {slug for slug in slugs if self._names.number(slug) is not None}
        graph.add_nodes_from(sorted(frontier))
        reached, drawn = set(frontier), set()
        for _ in range(hops):
            found = [
                e for slug in sorted(frontier) for e in self.edges(slug) if not e.dangling or e.page == slug
            ]
            for edge in found:
                if edge not in drawn:
                    drawn.add(edge)
                    graph.add_edge(edge.source, edge.target, edge=edge)
            frontier = {
                end for edge in found if not edge.dangling for end in (edge.source, edge.target)
            } - reached
            if not frontier:
                break
            reached |= frontier
        return graph

    def backlinks(self, slug: str) -> list[str]:
        """The other pages whose body links to a page."""
        number = self._names.number(slug)
        if number is None:
            return []
        keys = names_of(self._index.record(number))
        likely = {other for key in keys for other in self._index.having(LINK + key)} - {number}
        return list(self._names.slugs(other for other in likely if self._links_to(other, number)))

    def mentions(self, slug: str) -> list[str]:
        """The other pages whose body links to a page, or holds its title or an alias as whole words."""
        entity = self.entity(slug)
        if entity is None:
            return []
        if slug not in self._mentions:
            linking = {slug, *self.backlinks(slug)}
            names = (entity.title, *entity.aliases)
            naming = self._names.slugs(n for name in names for n in self._holding(name, body_only=True))
            self._mentions[slug] = sorted(linking.union(naming) - {slug})
        return list(self._mentions[slug])

    def search(self, text: str, limit: int = 20) -> list[str]:
        """The pages whose body, names or values hold a phrase as whole words, folded."""
        return list(self._names.slugs(islice(self._holding(text, body_only=False), max(limit, 0))))

    def best_matches(self, text: str, limit: int) -> list[str]:
        """The pages that hold the rarest of a text's words, best first. Words of their names count most."""
        pages, scores, rarity = sum(self.vocabulary.types.values()), Counter[int](), {}
        for word in sorted(set(search_words(text))):
            holders = self._index.having(WORD + word)
            if holders and len(holders) <= min(pages / 2, _COMMON_WORD):
                rarity[word] = round(100 * math.log(pages / len(holders)))
                scores.update(dict.fromkeys(holders, rarity[word]))
        paths, ranked = self._index.paths, []
        for number in sorted(scores, key=lambda number: (-scores[number], paths[number]))[:_MATCHES_WEIGHED]:
            named = {word for name in names_of(self._index.record(number)) for word in name.split()}
            score = scores[number] + 2 * sum(rarity.get(word, 0) for word in named)
            ranked += [(-score, self._names.slug(number))] if named else []
        return [slug for _, slug in sorted(ranked)[:limit]]

    def stated_edges(self, slug: str) -> list[Edge]:
        """The edges that a page itself declares."""
        number = self._names.number(slug)
        return [] if number is None else self._stated_by([number])

    def declared(self, slug: str) -> tuple[Declared, ...]:
        """Every value of a page's keys."""
        number = self._names.number(slug)
        return () if number is None else declared_values(self._index.record(number), number, self._names)

    def read(self, slug: str, *, with_text: bool = True) -> Page:
        """A page parsed afresh from its file. The index serves only to look up the names in it.

        Its passages take most of the time, and are left out without `with_text`.
        """
        number = self._names.number(slug)
        if number is None:
            raise InputError(
                f"The brain {self.folder} has no page {slug}. Find its slug with `brain search`."
            )
        path = self._index.paths[number]
        try:
            parsed = parse(path, self._importer.read(path)[0])
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Restore it, or check again.") from error
        record = parsed.record
        if parsed.broken:
            raise InputError(f"{path} {record.faults[0][0] if record.faults else 'is no longer a page.'}")

        def locate(target: str) -> tuple[str, str] | None:
            found = self._names.by_link(target, path.rpartition("/")[0])
            return (
                (self._names.slug(found[0]), self._index.record(found[0]).title) if len(found) == 1 else None
            )

        cut = file_lines(parsed)
        edges = edges_of(record, number, self._names, self._census.makes_edges, cut)
        fields = {
            (value.key, attribute_text(value)): Field(value.first, cut(value.first, value.last))
            for value in record.values
        }
        if line := parsed.type_line:
            fields["type", record.type] = Field(line, cut(line, line))
        texts = passages(parsed, slug, locate) if with_text else ()
        declared = declared_values(record, number, self._names, cut)
        return Page(self._describe(record, slug), tuple(edges), tuple(texts), fields, declared)

    def _take_stock(self) -> None:
        self._index = self._importer.index
        self._names = Resolver(self._index)
        self._census = Census(self._importer.tally)
        self._entities: dict[int, Entity] = {}
        self._stated: dict[int, list[Edge]] = {}
        self._edges: dict[str, list[Edge]] = {}
        self._mentions: dict[str, list[str]] = {}
        self.vocabulary = self._census.vocabulary()
        self.problems = problems_of(self._importer, self._names, self._census)

    def _entity(self, number: int) -> Entity:
        if number not in self._entities:
            self._entities[number] = self._describe(self._index.record(number), self._names.slug(number))
        return self._entities[number]

    def _describe(self, record: Record, slug: str) -> Entity:
        found: dict[str, list[str]] = {}
        for value in record.values:
            if self._census.is_attribute(record.type, value.key, value.kind) and (
                text := attribute_text(value)
            ):
                found.setdefault(value.key, []).append(text)
        attributes = {key: tuple(texts) for key, texts in found.items()}
        aliases = tuple(record.aliases)
        return Entity(
            slug, record.path, record.title, record.type, aliases, record.date, attributes, record.trusted
        )

    def _stated_by(self, numbers: Iterable[int]) -> list[Edge]:
        edges = []
        for number in sorted(numbers, key=self._index.paths.__getitem__):
            if number not in self._stated:
                record = self._index.record(number)
                self._stated[number] = edges_of(record, number, self._names, self._census.makes_edges)
            edges += self._stated[number]
        return edges

    def _links_to(self, source: int, target: int) -> bool:
        record = self._index.record(source)
        folder = record.path.rpartition("/")[0]
        return any(self._names.by_link(link, folder) == [target] for link in record.links)

    def _holding(self, phrase: str, body_only: bool) -> Iterator[int]:
        """The index knows which pages have all the words; their files say whether they stand together."""
        words = search_words(phrase)
        wanted = f" {' '.join(words)} "
        likely = self._index.having_all(WORD + word for word in words)
        for number in sorted(likely, key=self._index.paths.__getitem__):
            path = self._index.paths[number]
            try:
                data = self._importer.read(path)[0]
            except OSError:
                data = None
            if data is None or not self._importer.is_indexed(path, data):
                # It had all the words, and nothing now shows that it lacked the phrase.
                yield number
                continue
            parts = [prose_of(path, data)] if body_only else searchable_text(parse(path, data))
            if any(wanted in f" {' '.join(search_words(part))} " for part in parts):
                yield number
