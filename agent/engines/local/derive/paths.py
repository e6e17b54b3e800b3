"""The two paths to a brain's facts: its imported edges, and a fresh read of its pages."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, ClassVar, Literal, Protocol

from secondsource.agent.engines.local.derive.facts import Fact, Origin, facts_of
from secondsource.agent.engines.local.derive.passages import read_passage
from secondsource.agent.engines.local.derive.prose import PageSentence
from secondsource.graphstore.graph.brain.records import Declared, Entity, Page, PagePassage
from secondsource.graphstore.graph.language.fields import MOST_PAGES
from secondsource.graphstore.graph.language.lexicon import Relation, general_relations
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.errors import StoreError
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.text.words import words

if TYPE_CHECKING:
    from secondsource.graphstore.graph.brain.brain import Brain
    from secondsource.tools.models.entailment import Entailment

# What the entailment model reads for one link. A sentence counts once for each page that it names.
_MOST_SENTENCES = 200
_MOST_CHARACTERS = 40_000
_SURE = 0.9
_UNSURE = 0.15


class TooManyPages(StoreError):
    """The question touches more prose than can be read while someone waits."""

    def __init__(self) -> None:
        super().__init__("The claim touches too many pages or sentences to read them all.")


class Path(Protocol):
    name: ClassVar[Literal["graph", "pages"]]

    def entity(self, slug: str) -> Entity | None: ...

    def declared(self, slug: str) -> Sequence[Declared]: ...

    def origin_of(self, slug: str, key: str, value: str) -> Origin:
        """Where a page gives this value of an attribute."""

    def facts(self, slug: str, other: str | None = None) -> list[Fact]:
        """The facts that touch a page; with `other`, at least those that touch both."""

    def inferred(
        self, relation: Relation, source: str | None, target: str | None, types: frozenset[str]
    ) -> list[Fact]:
        """Facts that sentences imply without stating them plainly. `types` are those of the open end."""


class GraphPath:
    name: ClassVar[Literal["graph", "pages"]] = "graph"

    def __init__(self, brain: "Brain", reader: Reader) -> None:
        self._brain, self._reader = brain, reader
        self._facts: dict[str, list[Fact]] = {}

    def entity(self, slug: str) -> Entity | None:
        return self._brain.entity(slug)

    def declared(self, slug: str) -> Sequence[Declared]:
        return self._brain.declared(slug)

    def origin_of(self, slug: str, key: str, value: str) -> Origin:
        return Origin(slug)

    def facts(self, slug: str, other: str | None = None) -> list[Fact]:
        if slug not in self._facts:
            edges = [edge for edge in self._brain.edges(slug) if slug in (edge.source, edge.target)]
            edges.sort(key=lambda edge: edge.source != slug)
            self._facts[slug] = [fact for edge in edges for fact in facts_of(edge, self._reader)]
        return self._facts[slug]

    def inferred(
        self, relation: Relation, source: str | None, target: str | None, types: frozenset[str]
    ) -> list[Fact]:
        return []


class PagesPath:
    """The index only says which files to open; every fact comes from the files."""

    name: ClassVar[Literal["graph", "pages"]] = "pages"

    def __init__(self, brain: "Brain", reader: Reader, entailment: Callable[[], "Entailment"]) -> None:
        self._brain, self._reader, self._entailment = brain, reader, entailment
        self._pages: dict[str, Page] = {}
        self._heads: dict[str, Page] = {}

    def page(self, slug: str) -> Page:
        if slug not in self._pages:
            self._pages[slug] = self._brain.read(slug)
        return self._pages[slug]

    def _head(self, slug: str) -> Page:
        """The page, perhaps without its text."""
        if slug not in self._heads:
            self._heads[slug] = self._pages.get(slug) or self._brain.read(slug, with_text=False)
        return self._heads[slug]

    def entity(self, slug: str) -> Entity | None:
        return self._head(slug).entity if self._brain.entity(slug) else None

    def declared(self, slug: str) -> Sequence[Declared]:
        return self._head(slug).declared

    def origin_of(self, slug: str, key: str, value: str) -> Origin:
        field = self._head(slug).fields.get((key, value))
        return Origin(slug, field.line, field.quote) if field else Origin(slug)

    def sentences_on(self, slug: str, naming: str | None = None) -> list[PageSentence]:
        """A page's sentences. A back-link proves a mention only, and a take only that someone believes it."""
        found = []
        for passage in self.page(slug).passages:
            if passage.kind not in ("backlink", "take") and (
                naming is None or self._may_name(passage, naming)
            ):
                found += read_passage(passage, self._reader)
        return found

    def facts(self, slug: str, other: str | None = None) -> list[Fact]:
        stating = {edge.page for edge in self._brain.edges(slug) if other in (None, edge.source, edge.target)}
        pages = self._limited({*stating, *filter(self._brain.entity, [slug, other or slug])})
        found = [
            fact for page in pages for edge in self.page(page).edges for fact in facts_of(edge, self._reader)
        ]
        found += [self._weighed(fact) for said in self._said_about(slug, other) for fact in said.facts]
        return _with_endings([fact for fact in found if slug in (fact.source, fact.target)])

    def inferred(
        self, relation: Relation, source: str | None, target: str | None, types: frozenset[str]
    ) -> list[Fact]:
        known = source or target
        assert known is not None
        other = target if source else None
        names, asked = self._reader.names, []
        for said in self._said_about(known, other):
            page = said.passage.page
            for far in sorted((said.named | {page}) - {known}):
                pair = (known, far) if source else (far, known)
                wanted = far == other if other else names.type_of(far) in types
                read = any({fact.source, fact.target} == {known, far} for fact in said.facts)
                if (
                    wanted
                    and page in pair
                    and known in said.named | {page}
                    and not read
                    and not (said.denies and relation.on == ("event",))
                ):
                    asked.append((said, *pair))
        if len(asked) > _MOST_SENTENCES or sum(len(said.text) for said, *_ in asked) > _MOST_CHARACTERS:
            raise TooManyPages
        pairs = [(said.text, f"{names.title(a)} {relation.says} {names.title(b)}.") for said, a, b in asked]
        found, is_own_key = [], relation.name not in general_relations(self._reader.english)
        for (said, one, two), scores in zip(
            asked, self._entailment().score(pairs) if pairs else [], strict=True
        ):
            is_worded = self._is_worded(relation, said)
            # The model cannot be trusted to know a brain's own key when it meets it as a verb.
            is_own_verb = is_worded and is_own_key and one in said.actors and not said.denies
            if is_own_verb or scores.entails >= (_UNSURE if is_worded else _SURE):
                # To be named in a meeting's notes is not yet to have been there.
                plain = is_worded and not said.denies and (relation.on != ("event",) or one in said.actors)
                doubt = "" if plain and scores.entails >= _SURE else "the sentence is not clear"
                lasting = relation.lasting and not self._reader.catalogue.is_momentary(names.type_of(two))
                ended = lasting and (said.past or said.passage.superseded)
                fact = Fact(one, relation.name, two, said.origin, date=said.date, ended=ended, doubt=doubt)
                found.append(self._weighed(fact))
                if ended and is_own_verb:
                    # Whoever "lent" may be called a lender still.
                    found.append(replace(fact, ended=False, doubt="it does not say whether that still holds"))
        return found

    def _is_worded(self, relation: Relation, said: PageSentence) -> bool:
        """Law 4: a model's say-so is no edge unless the sentence has a word for the relation."""
        content = self._reader.english.content
        titles = map(self._reader.names.title, said.named | {said.passage.page})
        roots = content(said.text) - content(" ".join(titles))
        spelled = [
            set(phrase.roots) - grammar("plain_prepositions") - {"be"}
            for phrase in relation.phrases
            if phrase.use != "denies" and not (phrase.loose and relation.on == ("event",))
        ]
        return any(wanted and wanted <= roots for wanted in spelled)

    def _said_about(self, slug: str, other: str | None) -> list[PageSentence]:
        own = list(filter(self._brain.entity, [slug, other] if other else [slug]))
        elsewhere = set(self._brain.mentions(slug)) if slug in own else set()
        if other:
            elsewhere &= set(
                self._brain.mentions(other) if other in own else self._brain.search(other, MOST_PAGES)
            )
        else:
            # Pages next to this one may call it by a first name, or "we".
            elsewhere |= {edge.page for edge in self._brain.edges(slug)}
        said = [said for page in own for said in self.sentences_on(page)]
        return said + [
            said for page in self._limited(elsewhere - set(own)) for said in self.sentences_on(page, slug)
        ]

    def _may_name(self, passage: PagePassage, slug: str) -> bool:
        entity = self._brain.entity(slug)
        called = (
            {word for name in (entity.title, *entity.aliases) for word in words(name)} if entity else set()
        )
        called |= {"we", "our", "us"} if slug == self._reader.we else set()
        return any(link[2] == slug for link in passage.links) or not called.isdisjoint(words(passage.text))

    def _weighed(self, fact: Fact) -> Fact:
        if fact.origin.page not in (fact.source, fact.target):
            return replace(fact, doubt="only a third page says so")
        if not self.page(fact.origin.page).entity.trusted:
            return replace(fact, doubt="the page is marked as unverified")
        return fact

    def _limited(self, slugs: Iterable[str]) -> list[str]:
        found = sorted(slugs)
        if len(found) > MOST_PAGES:
            raise TooManyPages
        return found


def _with_endings(facts: Sequence[Fact]) -> list[Fact]:
    """A dated end in the prose closes the same relation wherever it was left open from before then."""
    ends: defaultdict[tuple[str, str, str], list[Fact]] = defaultdict(list)
    for fact in facts:
        if fact.origin.prose and fact.until and fact.ended and not (fact.denied or fact.doubt):
            ends[fact.source, fact.relation, fact.target].append(fact)
    found = []
    for fact in facts:
        alike = () if fact.until else ends[fact.source, fact.relation, fact.target]
        end = next((end for end in alike if end.role in ("", fact.role) and fact.since < end.until), None)
        found.append(replace(fact, until=end.until, ended=True, origin=end.origin) if end else fact)
    return found
