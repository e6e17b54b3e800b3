"""Statements from a brain's typed edges."""

from random import Random
from statistics import median_low

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.corpus import Corpus
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import Sentence, data, listed, phrase, plural, singular, with_article
from secondsource.evals.seeding.pages import nameable
from secondsource.graphstore.graph.brain.brain import Brain
from secondsource.graphstore.graph.brain.records import Edge, Entity, Page

_EDGES_A_COUNT = 4


class Links:
    """Each maker gives a statement, or None if this draw of edge allows none."""

    def __init__(self, brain: Brain, pages: dict[str, Page], corpus: Corpus, rng: Random) -> None:
        self._brain, self._pages, self._corpus, self._rng = brain, nameable(pages), corpus, rng
        self._by_type: dict[str, list[Edge]] = {}
        for edge in (edge for page in self._pages.values() for edge in page.edges):
            if {edge.source, edge.target} <= self._pages.keys() and edge.type not in data("links")["vague"]:
                self._by_type.setdefault(edge.type, []).append(edge)
        self.makers = [*[self._edge] * _EDGES_A_COUNT, self._count] if self._by_type else []

    def _any_edge(self) -> Edge:
        """Each type is as likely as any other, however few edges it has."""
        return self._rng.choice(self._rng.choice(list(self._by_type.values())))

    def _edge(self) -> Statement | None:
        edge = self._any_edge()
        source, target = (self._pages[end].entity for end in (edge.source, edge.target))
        wording = _wording(edge)
        if not wording or (source.title in target.title or target.title in source.title):
            return None
        noun = singular(phrase(edge.type))
        slots = {
            "verb": phrase(edge.type),
            "a_noun": with_article(noun),
            "nouns": plural(noun),
            "role": edge.role,
        }
        sentence = Sentence(wording["true"], self._rng, source=source.title, target=target.title, **slots)
        about = target if target.type in listed("party") else source
        sentence.about(about.title, about.type)
        why = f"The brain has: {source.title} → {edge.type} → {target.title}."
        sentence.recast("negation", why, wording["denied"][0])
        credits = edge.type in data("links")["credits"]
        if credits and source.type == "person" and (rival := self._stranger(source, target)):
            sentence.vary("swapped_attribution", why, source=rival.title)
        elif rival := self._stranger(target, source):
            kind = "swapped_attribution" if noun in listed("authors") else "swapped_entity"
            sentence.vary(kind, why, target=rival.title)
        if self._is_reversible(edge, source, target):
            one_way = f"{why} It has no such edge the other way."
            sentence.vary("reversed_edge", one_way, source=target.title, target=source.title)
        if edge.type in data("links")["affiliations"] and self._did_not_found(source, target):
            form = self._rng.choice(data("links")["types"]["founded"]["true"])
            sentence.recast("affiliation_as_authorship", f"{why} Nothing says “founded”.", form)
        if not (edge.since or edge.date or target.date or source.date) and "dated" in wording:
            self._date(sentence, wording["dated"][0], source, target)
        return sentence.statement

    def _count(self) -> Statement | None:
        edge = self._any_edge()
        forms = data("links")["types"].get(edge.type, {}).get("counted")
        edges = [e for e in self._brain.edges(edge.target) if (e.type, e.target) == (edge.type, edge.target)]
        count = len({e.source for e in edges})
        if not forms or count < 2 or any(e.source not in self._pages for e in edges):
            return None
        target = self._pages[edge.target].entity
        sentence = Sentence(forms, self._rng, target=target.title, value=amounts.counted(count))
        sentence.about(target.title, target.type)
        wrong = count - 2 if count > 4 else count + 2
        why = f"The brain has {count} such edges to {target.title}."
        sentence.vary("wrong_count", why, value=amounts.counted(wrong))
        return sentence.statement

    def _date(self, sentence: Sentence, form: str, source: Entity, target: Entity) -> None:
        """A day for an edge that has none, in a year that no line about both ends mentions."""
        lines = [line for line in self._corpus.lines if line.holds(source.title) and line.holds(target.title)]
        year = median_low(self._corpus.years or [0]) - 1
        when = f"{self._rng.randint(1, 28)} {self._rng.choice(listed('months'))} {year}"
        if year > 0 and not any(line.holds(str(year)) for line in lines):
            why = f"Nothing that names both {source.title} and {target.title} mentions {year}."
            sentence.recast("invented_date", why, form, day=when)

    def _stranger(self, like: Entity, to: Entity) -> Entity | None:
        """One of the same type that no edge or sentence connects with the other end."""
        linked = {end for edge in self._brain.edges(to.slug) for end in (edge.source, edge.target)}
        about = [line for line in self._corpus.lines if any(map(line.holds, (to.title, *to.aliases)))]
        peers = [p.entity for p in self._pages.values() if p.entity.type == like.type]
        for peer in self._rng.sample(peers, len(peers)):
            is_named = any(line.holds(name) for line in about for name in _short_names(peer))
            if peer.slug not in linked and not is_named:
                return peer
        return None

    def _is_reversible(self, edge: Edge, source: Entity, target: Entity) -> bool:
        bodies = set(listed("party")) - {"person"}
        alike = source.type == target.type or {source.type, target.type} <= bodies
        back = any((e.source, e.target) == (edge.target, edge.source) for e in self._brain.edges(edge.source))
        return alike and not back and edge.type in data("links")["one_way"]

    def _did_not_found(self, person: Entity, body: Entity) -> bool:
        if person.type != "person" or body.type not in listed("party"):
            return False
        names = _short_names(person)
        about = (line for line in self._corpus.lines if any(map(line.holds, names)))
        return not any(word in line.padded for line in about for word in data("links")["founding"])


def _short_names(entity: Entity) -> tuple[str, ...]:
    parts = entity.title.split()
    return parts[0], parts[-1], *entity.aliases


def _wording(edge: Edge) -> dict[str, list[str]]:
    """An unlisted type is read as a past verb or a noun. An edge that has ended needs its own forms."""
    types: dict[str, dict[str, list[str]]] = data("links")["types"]
    if edge.until:
        return types.get(f"{edge.type}_ended", {})
    if edge.role and f"{edge.type}_as" in types:
        return types[f"{edge.type}_as"]
    first, *rest = edge.type.split("_")
    if edge.type in types or singular(edge.type) in types:
        return types.get(edge.type) or types[singular(edge.type)]
    if first.endswith("ed"):
        return {} if "by" in rest else types["any_verb"]
    return {} if rest and len(rest[-1]) < 5 else types["any_noun"]
