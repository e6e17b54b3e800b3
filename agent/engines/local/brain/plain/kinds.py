"""Which pages a common noun stands for: a type, or a collection of types that share their keys."""

from collections import Counter, defaultdict
from dataclasses import dataclass, replace

from secondsource.agent.engines.local.brain.plain.near import NearWords
from secondsource.agent.engines.local.brain.tokens import word_list
from secondsource.agent.engines.local.derive.values import ANY_VALUE
from secondsource.graphstore.graph.brain.records import Entity
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Filter
from secondsource.tools.text.words import words

_USUAL = 0.8
_ALIKE = 0.4
_PAGES_SAMPLED = 40


@dataclass(frozen=True)
class PageSet:
    """The pages of some types that pass some filters. The filters' `of` is left empty."""

    types: frozenset[str]
    filters: tuple[Filter, ...] = ()
    assumptions: tuple[str, ...] = ()


class Kinds:
    def __init__(self, reader: Reader) -> None:
        assert reader.brain is not None
        self._reader, self._brain, self._english = reader, reader.brain, reader.english
        self._by_type: defaultdict[str, list[Entity]] = defaultdict(list)
        for entity in reader.fields.pages.values():
            self._by_type[entity.type].append(entity)
        self.collections = self._collected()
        self._named: dict[tuple[str, bool], PageSet | None] = {}

    def collection_of(self, page_type: str) -> frozenset[str]:
        return next((types for types in self.collections if page_type in types), frozenset())

    def named(self, noun: str, near: NearWords | None) -> PageSet | None:
        """With `near`, also by a word that the brain has only in its text, or not at all."""
        if (noun, bool(near)) not in self._named:
            *first, last = noun.split()
            singular = " ".join([*first, self._english.singular(last)])
            found = self._by_name(singular) or (self._by_use(singular, near) if near else None)
            self._named[noun, bool(near)] = found
        return self._named[noun, bool(near)]

    def _by_name(self, noun: str) -> PageSet | None:
        def is_called(name: str) -> bool:
            *first, last = words(name) or [""]
            return noun == " ".join([*first, self._english.singular(last)])

        if types := frozenset(filter(is_called, self._by_type)):
            # Among proposals of the types Standard and Meta, "the standards" may be all of them.
            series = self._reader.fields.series.values()
            is_part = any(
                len({self._reader.names.type_of(s[0]) for s in each.values()}) > 1 for each in series
            )
            return PageSet(types, assumptions=(f'"{noun}" means the type of that name.',) * is_part)
        for types in self.collections:
            pages = self._pages(types)
            folders = set.intersection(*(set(page.slug.split("/")[:-1]) for page in pages))
            folders |= {self._brain.folder.name} if len(pages) * 2 > len(self._reader.fields.pages) else set()
            numbered = {slug for slugs in self._reader.fields.series.get(noun, {}).values() for slug in slugs}
            folders |= {words(folder)[-1] for folder in folders if words(folder)}
            if any(map(is_called, folders)) or sum(page.slug in numbered for page in pages) * 2 > len(pages):
                return self._members(types)
        if (
            kin := self._reader.catalogue.types_named(noun) & self._by_type.keys()
            if " " not in noun
            else None
        ):
            return self._assumed(PageSet(frozenset(kin)), noun)
        for types in self.collections:
            titles = [set(map(self._english.singular, words(page.title))) for page in self._pages(types)]
            if sum(noun in title for title in titles) * 2 > len(titles) > 2 and self._is_noun(noun):
                return self._assumed(self._members(types), noun)
        if noun in word_list("pages") and len(self.collections) == 1:
            return self._assumed(self._members(self.collections[0]), noun)
        return None

    def _by_use(self, noun: str, near: NearWords) -> PageSet | None:
        """By what the pages call themselves, or by a word near the name of their type or folder."""
        columns = self._reader.fields.columns
        if " " in noun:
            return self._by_phrase(noun, near)
        if not self._is_noun(noun) or any(noun in c.spellings or noun in c.key.split("_") for c in columns):
            return None
        largest = self.collections[0] if self.collections else frozenset()
        names = {
            self._english.singular((words(name) or [""])[-1]): frozenset({name}) for name in self._by_type
        }
        names[self._english.singular((words(self._brain.folder.name) or [""])[-1])] = largest
        for name in near.nearest(noun, list(filter(self._is_noun, names)), _ALIKE)[:1]:
            if near.follows(f"It is a {name}.", f"It is a {noun}."):
                return self._assumed(self._members(names[name]), noun)
        selves = set(self._brain.search(f"this {noun}", 2 * _PAGES_SAMPLED))
        fitting = []
        for types in self.collections:
            pages = self._pages(types)
            sample = pages[:: len(pages) // _PAGES_SAMPLED + 1]
            own = sum(page.slug in selves for page in pages)
            if own >= max(2, min(len(pages) / 10, _PAGES_SAMPLED)) or (
                sum(noun in self._opening(page) for page in sample) * 2 > len(sample) > 2
            ):
                fitting.append(types)
        return self._assumed(self._members(fitting[0]), noun) if len(fitting) == 1 else None

    def _by_phrase(self, noun: str, near: NearWords) -> PageSet | None:
        """ "Garden plan" says no more than "plan" where that is what the pages say."""
        is_common = all(map(self._english.is_common, noun.split()))
        pages = self.named(noun.rpartition(" ")[2], near) if is_common else None
        slugs = {page.slug for page in self._pages(pages.types)} if pages else set()
        using = slugs.intersection(self._brain.search(noun, len(slugs)))
        return self._assumed(pages, noun) if pages and len(using) * 3 > len(slugs) > 2 else None

    def _opening(self, page: Entity) -> set[str]:
        """The words with which a page says what it is."""
        texts = [page.title, *(passage.text for passage in self._brain.read(page.slug).passages[:1])]
        texts += [text for key in ("description", "summary") for text in page.attributes.get(key, ())]
        return set(map(self._english.singular, words(" ".join(texts))))

    def _is_noun(self, word: str) -> bool:
        return bool(self._english.lemma(word, "noun")) and not self._english.is_function_word(word)

    def _assumed(self, pages: PageSet, noun: str) -> PageSet:
        count = len(self._pages(pages.types))
        assumption = f'"{noun}" means the {count} pages of type {" or ".join(sorted(pages.types))}.'
        return replace(pages, assumptions=(*pages.assumptions, assumption))

    def _members(self, types: frozenset[str]) -> PageSet:
        """Without stray pages, such as a guide for contributors, that have none of the usual keys."""
        pages, usual = self._pages(types), self._usual_keys(types)
        columns = [column for column in self._reader.fields.columns if column.key in usual]
        keys = Counter(c.key for c in columns for page in pages if page.slug in c.items)
        if not keys or all(any(page.slug in column.items for column in columns) for page in pages):
            return PageSet(types)
        key = keys.most_common(1)[0][0]
        wanted = Filter(of="", attribute=key, op="has", values=(ANY_VALUE,))
        return PageSet(types, (wanted,), (f"Pages that give no {key} are not counted.",))

    def _pages(self, types: frozenset[str]) -> list[Entity]:
        return [page for page_type in sorted(types) for page in self._by_type[page_type]]

    def _usual_keys(self, types: frozenset[str]) -> set[str]:
        slugs = {page.slug for page in self._pages(types)}
        held = Counter[str]()
        for column in self._reader.fields.columns:
            held[column.key] += len(slugs & column.items.keys()) if column.types & types else 0
        return {key for key, count in held.items() if count >= _USUAL * len(slugs)} - {"title", "type"}

    def _collected(self) -> list[frozenset[str]]:
        """Largest first. Types go together if they share a folder and most of their keys."""
        found: list[tuple[set[str], set[str], set[str]]] = []
        for page_type in sorted(self._by_type, key=lambda each: -len(self._by_type[each])):
            keys = self._usual_keys(frozenset({page_type}))
            folders = {page.slug.rpartition("/")[0] for page in self._by_type[page_type]}
            for types, their_keys, their_folders in found:
                shared = len(keys & their_keys)
                if shared >= max(2, len(their_keys) * 0.6) and (
                    folders & their_folders or keys == their_keys
                ):
                    types.add(page_type)
                    break
            else:
                found.append(({page_type}, keys, folders))
        return [frozenset(types) for types, _, _ in found]
