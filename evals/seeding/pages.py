"""Statements from a brain's attributes, facts and timelines."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from decimal import Decimal
from random import Random

from secondsource.evals.seeding import amounts
from secondsource.evals.seeding.attributes import Attribute, is_sayable, is_year, ranked, state, typed
from secondsource.evals.seeding.corpus import Corpus, Line
from secondsource.evals.seeding.drafts import Statement
from secondsource.evals.seeding.english import Sentence, data, listed, measure, phrase, plural
from secondsource.evals.seeding.prose import altered_quotes, leans_on_context
from secondsource.graphstore.graph.brain.brain import Brain
from secondsource.graphstore.graph.brain.records import Entity, Page, PagePassage
from secondsource.tools.text.sentences import sentence_spans
from secondsource.tools.text.words import words

_FIGURE = re.compile(r"\d[\d,.]*")
_LEAST_MONEY = 10_000


def read_pages(brain: Brain) -> dict[str, Page]:
    entities = (entity for sort in sorted(brain.vocabulary.types) for entity in brain.entities(sort))
    return {entity.slug: brain.read(entity.slug) for entity in entities}


def nameable(pages: dict[str, Page]) -> dict[str, Page]:
    """The trusted pages that their titles single out."""
    times = Counter(page.entity.title.lower() for page in pages.values())
    return {
        slug: page
        for slug, page in pages.items()
        if page.entity.trusted and times[page.entity.title.lower()] == 1 and is_sayable(page.entity.title)
    }


def page_lines(pages: dict[str, Page]) -> Iterator[Line]:
    for page in pages.values():
        title = page.entity.title
        yield Line(", ".join((page.entity.type, *page.entity.aliases)), title)
        for key, values in page.entity.attributes.items():
            yield Line(f"{phrase(key)}: {', '.join(values)}", title)
        for edge in page.edges:
            source, target = (pages[e].entity.title if e in pages else e for e in (edge.source, edge.target))
            extras = [edge.role, edge.since, edge.until, edge.date, *edge.details.values()]
            yield Line(", ".join([f"{source} {phrase(edge.type)} {target}", *filter(None, extras)]))
        for passage in page.passages:
            for start, end in sentence_spans(passage.text):
                yield Line(f"{passage.date} {passage.text[start:end]}".strip(), title)


class Pages:
    """Each maker gives a statement, or None if this draw of page allows none."""

    def __init__(self, pages: dict[str, Page], corpus: Corpus, rng: Random) -> None:
        self._all = [page.entity for page in pages.values()]
        self._pages, self._corpus, self._rng = list(nameable(pages).values()), corpus, rng
        self._revised = [page for page in self._pages if any(p.superseded for p in page.passages)]
        self.makers = [self._attribute, self._tally, self._rank, self._event, self._fact, self._quotation]

    def _attribute(self) -> Statement | None:
        page = self._rng.choice(self._pages)
        entity = page.entity
        if not (drawn := self._draw(entity)):
            return None
        key, value = drawn
        said = " ".join(passage.text for passage in page.passages) + entity.title
        rivals = [v for v in self._values(entity.type, key) if v.lower() not in said.lower()]
        if isinstance(value, str) and value.lower() in entity.title.lower():
            return None
        unit = _unit(entity, value)
        return state(Attribute(entity.title, entity.type, phrase(key), value, unit, rivals), self._rng)

    def _tally(self) -> Statement | None:
        entity = self._rng.choice(self._pages).entity
        if not (drawn := self._draw(entity)) or not isinstance(drawn[1], str):
            return None
        key, value, label = drawn[0], drawn[1], phrase(drawn[0])
        peers = [peer for peer in self._all if peer.type == entity.type]
        holders = [p for p in peers if value.lower() in map(str.lower, p.attributes.get(key, ()))]
        if len(holders) < 2 or not all(holder.trusted for holder in holders):
            return None
        which = f"based in {value}" if label in listed("seats") else f"whose {label} is {value}"
        things = f"{plural(phrase(entity.type))} {which}"
        sentence = Sentence("recorded", self._rng, things=things, value=amounts.counted(len(holders)))
        wrong = amounts.counted(int(amounts.changed(Decimal(len(holders)), self._rng)))
        sentence.vary("wrong_count", f"There are {len(holders)} pages of {things}.", value=wrong)
        return sentence.statement

    def _rank(self) -> Statement | None:
        entity = self._rng.choice(self._pages).entity
        if not (drawn := self._draw(entity)) or not isinstance(drawn[1], Decimal):
            return None
        key, unit, label = drawn[0], _unit(entity, drawn[1]), phrase(drawn[0])
        leaders = []
        for peer in (peer for peer in self._all if peer.type == entity.type):
            value = typed(", ".join(peer.attributes.get(key, ())))
            if not isinstance(value, Decimal) or is_year(label, value) or _unit(peer, value) != unit:
                return None
            leaders.append((peer.title, value))
        leaders.sort(key=lambda leader: -leader[1])
        thing = phrase(entity.type)
        slots = {
            "label": measure(label),
            "thing": f"{thing} on record",
            "things": f"{plural(thing)} on record",
        }
        sentence = ranked(leaders[:3], "highest", self._rng, unit, **slots)
        return sentence.statement if sentence else None

    def _event(self) -> Statement | None:
        page = self._rng.choice(self._pages)
        timeline = [passage for passage in page.passages if passage.kind == "timeline"]
        if not timeline or page.entity.type not in listed("party"):
            return None
        entry = self._rng.choice(timeline)
        verb, _, rest = entry.text.removesuffix(".").partition(" ")
        base, when = data("prose")["verbs"].get(verb.lower()), typed(entry.date)
        repeated = sum(other.text == entry.text for other in timeline) > 1
        if not base or not isinstance(when, date) or repeated or re.search(r"[.,;:]|^(?:by|as) |^$", rest):
            return None
        name, month = page.entity.title, amounts.month(when)
        sentence = Sentence("event", self._rng, name=name, did=f"{verb.lower()} {rest}", value=month)
        sentence.about(name, page.entity.type)
        why = f"The timeline of {name} has, on {entry.date}: “{entry.text}”"
        sentence.vary("changed_date", why, value=amounts.month(amounts.earlier(when, self._rng)))
        sentence.vary("negation", why, did=f"did not {base} {rest}")
        return sentence.statement

    def _fact(self) -> Statement | None:
        """A current fact, with a superseded one that differs from it only in a figure."""
        if not self._revised:
            return None
        page = self._rng.choice(self._revised)
        old = self._rng.choice([passage for passage in page.passages if passage.superseded])
        current = [p for p in page.passages if p.kind == "fact" and not p.superseded and not p.until]
        alike = [p for p in current if _FIGURE.sub("", p.text) == _FIGURE.sub("", old.text)]
        if len(alike) != 1 or alike[0].text == old.text:
            return None
        name = page.entity.title
        sentence = Sentence("current", self._rng, fact=_clause(name, alike[0]))
        sentence.about(name, page.entity.type)
        sentence.vary("stale_figure", f"That was superseded by “{alike[0].text}”.", fact=_clause(name, old))
        return sentence.statement

    def _quotation(self) -> Statement | None:
        page = self._rng.choice(self._pages)
        texts = [passage.text for passage in page.passages if passage.kind == "summary"]
        for said in (text[start:end] for text in texts for start, end in sentence_spans(text)):
            if said.endswith(".") and not leans_on_context(said) and not re.search('["“”]', said):
                sentence = Sentence("noted", self._rng, name=page.entity.title, words=said[:-1])
                sentence.statement.faults += altered_quotes(sentence.statement.text, self._corpus)
                if sentence.statement.faults:
                    return sentence.statement
        return None

    def _draw(self, entity: Entity) -> tuple[str, str | Decimal | date] | None:
        keys = [
            key
            for key, values in entity.attributes.items()
            if len(values) == 1 and set(words(key)).isdisjoint(listed("identifiers") + listed("bookkeeping"))
        ]
        if not keys:
            return None
        value = typed(entity.attributes[key := self._rng.choice(keys)][0])
        return None if value is None else (key, value)

    def _values(self, sort: str, key: str) -> Sequence[str]:
        return sorted({v for peer in self._all if peer.type == sort for v in peer.attributes.get(key, ())})


def _unit(entity: Entity, value: str | Decimal | date) -> str:
    """A page's currency applies to its large figures."""
    is_large = isinstance(value, Decimal) and value >= _LEAST_MONEY
    return entity.attributes.get("currency", ("",))[0].upper() if is_large else ""


def _clause(name: str, fact: PagePassage) -> str:
    """Facts are written without their subject: "Has 9 shops", "Churn is 4%", "Active in 3 towns"."""
    text = fact.text.removesuffix(".")
    first = text.split()[0]
    if name in text:
        return text
    lowered = text if first.isupper() else text[0].lower() + text[1:]
    if re.search(r" (?:is|are) ", text):
        return f"{name}'s {lowered}"
    return f"{name} {lowered}" if first.endswith("s") else f"{name} is {lowered}"
