"""The texts that a model reads: all of them if they fit a request, and else those that bear on its claims."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import chain, zip_longest
from typing import TYPE_CHECKING, TypeVar

from secondsource.agent.engines.model.asking import Json, filled
from secondsource.agent.engines.model.pages import neighbours, pages_named
from secondsource.agent.engines.model.texts import Line, Text, text_of_edges, text_of_page, text_of_source
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import InputError
from secondsource.tools.cache import digest
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.retrieval import Index
from secondsource.tools.text.words import stem, words

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain

READ_WHOLE = 240_000
"""Characters of evidence in one request."""
_WITH_NEIGHBOURS = 100_000
"""Pages that no claim names are added up to this many characters."""
_FEW_PAGES = 200
_MATCHES = 3
_SECTION = 1_200
_SECTIONS_A_CLAIM = 30
_LONGEST_CITATION = 80
_CITATION = re.compile(r"(.+):(\d{1,9})(?:[-–](\d{1,9}))?")

_Item = TypeVar("_Item")
_Section = tuple[Text, tuple[int, ...]]


class Library:
    """Good for one check."""

    def __init__(
        self, sources: Sequence[Source], brains: Sequence["Brain"] = (), edges: Sequence[Edge] = ()
    ) -> None:
        self._given = [text_of_source(f"d{number}", each) for number, each in enumerate(sources, 1)]
        self._given += [text_of_edges(edges)] if edges else []
        self._texts: dict[str, Text | None] = {text.id: text for text in self._given}
        self._brains = {f"b{number}/" * (len(brains) > 1): each for number, each in enumerate(brains, 1)}

    def __bool__(self) -> bool:
        return bool(self._given or self._brains)

    @cached_property
    def version(self) -> str:
        given = [(text.names, text.date, text.shown(list(text.lines))) for text in self._given]
        return digest(given, [brain.version for brain in self._brains.values()])

    def cited(self, citations: Sequence[str]) -> list[tuple[Text, Line]]:
        """Without those that cite nothing."""
        found = []
        for parts in filter(None, (_CITATION.fullmatch(each.strip()) for each in citations)):
            if text := self._text(parts[1]):
                first = int(parts[2])
                numbers = range(first, min(int(parts[3] or first), first + _LONGEST_CITATION) + 1)
                found += [(text, text.lines[number]) for number in numbers if number in text.lines]
        return list(dict.fromkeys(found))

    def holds(self, phrase: str) -> bool:
        """Whether its words stand together anywhere."""
        wanted = f" {' '.join(words(phrase))} "
        return wanted in self._words or any(brain.search(phrase, 1) for brain in self._brains.values())

    def shown(self, claims: Sequence[str], citations: Sequence[str] = ()) -> Json:
        cited = self.cited(citations)
        texts = list(dict.fromkeys([*self._given, *self._pages(claims), *(text for text, _ in cited)]))
        chosen = {text: list(text.lines) for text in texts}
        if sum(len(text.whole) for text in texts) > READ_WHOLE:
            chosen = _retrieved(texts, claims, {line for _, line in cited})
        pages = sum(sum(brain.vocabulary.types.values()) for brain in self._brains.values())
        is_whole = sum(text.kind == "page" for text in chosen) >= pages and len(chosen) == len(texts)
        documents = [
            filled(
                {
                    "id": text.id,
                    "kind": text.kind,
                    "title": text.names[0],
                    "date": text.date,
                    "shown": "Some lines are left out." * (len(numbers) < len(text.lines)),
                    "lines": text.shown(numbers),
                }
            )
            for text, numbers in chosen.items()
        ]
        shown = "Every document." if is_whole else "Only the documents and pages nearest to the claims."
        return {"shown": shown, "evidence": documents}

    @cached_property
    def _words(self) -> str:
        return "\n".join(f" {' '.join(words(text.whole))} " for text in self._given)

    def _text(self, id: str) -> Text | None:
        if id not in self._texts:
            self._texts[id] = None
            for prefix, brain in self._brains.items():
                page = brain.entity(id.removeprefix(prefix)) if id.startswith(prefix) else None
                if page and page.trusted:
                    # If its file has gone, the check of the brain for edits says so.
                    with suppress(InputError):
                        self._texts[id] = text_of_page(id, brain, page)
        return self._texts[id]

    def _pages(self, claims: Sequence[str]) -> Iterator[Text]:
        for prefix, brain in self._brains.items():
            named = [pages_named(brain, claim) for claim in claims]
            matches = [brain.best_matches(claim, _MATCHES) for claim in claims]
            nearest = list(dict.fromkeys([*_in_turn(named), *(each[0] for each in matches if each)]))
            others = [*_in_turn(matches), *neighbours(brain, list(dict.fromkeys(chain(*named))))]
            if sum(brain.vocabulary.types.values()) <= _FEW_PAGES:
                others += [
                    page.slug for kind in sorted(brain.vocabulary.types) for page in brain.entities(kind)
                ]
            texts, size = [], 0
            for slug in dict.fromkeys([*nearest, *others]):
                if size >= _WITH_NEIGHBOURS and slug not in nearest:
                    break
                text = self._text(prefix + slug)
                if text and (slug in nearest or size + len(text.whole) <= _WITH_NEIGHBOURS):
                    texts.append(text)
                    size += len(text.whole)
            yield from sorted(texts, key=lambda text: text.id)


def _in_turn(lists: Sequence[Sequence[_Item]]) -> Iterator[_Item]:
    """The first of each list, then the second of each, and so on."""
    return (item for row in zip_longest(*lists) for item in row if item is not None)


def _sections(text: Text) -> Iterator[_Section]:
    numbers: list[int] = []
    size = 0
    for number, line in text.lines.items():
        numbers.append(number)
        if (size := size + len(line.text)) >= _SECTION:
            yield text, tuple(numbers)
            numbers, size = [], 0
    if numbers:
        yield text, tuple(numbers)


def _retrieved(texts: Sequence[Text], claims: Sequence[str], cited: set[Line]) -> dict[Text, list[int]]:
    """Each claim's best sections in turn, each with its text's opening, where titles and dates stand."""
    sections = [section for text in texts for section in _sections(text)]
    openings = {text: at for at, (text, _) in reversed(list(enumerate(sections)))}
    wordings = [text.shown(numbers) for text, numbers in sections]
    index = Index(
        map(stem, words(f"{' '.join(text.names)} {wording}"))
        for (text, _), wording in zip(sections, wordings, strict=True)
    )
    best = [index.search(map(stem, words(claim)), _SECTIONS_A_CLAIM, lambda _: True) for claim in claims]
    pinned = [
        at for at, (text, numbers) in enumerate(sections) if any(text.lines[n] in cited for n in numbers)
    ]
    kept: set[int] = set()
    size = 0
    for at in [*pinned, *_in_turn(best)]:
        added = {at, openings[sections[at][0]]} - kept
        if size + (more := sum(len(wordings[each]) for each in added)) <= READ_WHOLE:
            kept, size = kept | added, size + more
    chosen: dict[Text, list[int]] = {}
    for text, numbers in (sections[at] for at in sorted(kept)):
        chosen.setdefault(text, []).extend(numbers)
    return chosen
