"""Whether the user's own evidence holds a name."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from secondsource.graphstore.graph.language.reader import Reader
from secondsource.graphstore.tables.wide_store import whole
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import InputError, StoreError
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.english.syntax import Name
from secondsource.tools.text.words import spaced

if TYPE_CHECKING:
    from secondsource.graphstore.tables.store import Store

_MOST_PAGES = 5


@dataclass(frozen=True)
class Holdings:
    brains: Sequence[Reader] = ()
    stores: Sequence["Store"] = ()
    edges: Sequence[Edge] = ()
    sources: Sequence[Source] = ()

    def __bool__(self) -> bool:
        return bool(self.brains or self.stores or self.edges or self.sources)

    def pages_named(self, text: str) -> Iterator[str]:
        """The words that mean a page of a brain, be they a title, an alias or a first name."""
        for reader in self.brains:
            for mark in reader.names.marks(text, reader.today):
                if isinstance(mark, Name) and mark.slugs:
                    yield text[mark.start : mark.end]

    def records(self, phrase: str) -> bool:
        """Whether a table, an edge or a source holds it. A store that cannot be asked might."""
        wanted = spaced(phrase)
        try:
            return wanted in self._wording or any(
                whole(store).cells([wanted.strip()]) for store in self.stores
            )
        except StoreError:
            return True

    def mentions(self, phrase: str) -> bool:
        return any(reader.brain and reader.brain.search(phrase, 1) for reader in self.brains)

    def pages_mentioning(self, name: str) -> list[Source]:
        from secondsource.tools.documents.sources.load import load_sources

        found = []
        for brain in (reader.brain for reader in self.brains if reader.brain is not None):
            for page in filter(None, map(brain.entity, brain.search(name, _MOST_PAGES))):
                # The file may have gone since it was indexed.
                with suppress(InputError):
                    found += load_sources({"name": page.path, "path": brain.folder / page.path})
        return found

    @cached_property
    def _wording(self) -> str:
        texts = [f"{edge.source} {edge.target}" for edge in self.edges]
        texts += [f"{unit.speaker} {unit.text}" for source in self.sources for unit in source.units]
        return "\n".join(map(spaced, texts))
