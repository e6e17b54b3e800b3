"""A fact: one relation between two things, running from whoever acts, with where it is stated."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date

from secondsource.graphstore.brain.records import Edge
from secondsource.graphstore.language.lexicon import nouns
from secondsource.graphstore.language.reader import Reader
from secondsource.tools.dates import parse_date


@dataclass(frozen=True)
class Origin:
    page: str
    line: int | None = None
    quote: str = ""
    prose: bool = False


@dataclass(frozen=True)
class Fact:
    source: str
    relation: str
    target: str
    origin: Origin
    role: str = ""
    since: str = ""
    until: str = ""
    date: str = ""
    ended: bool = False
    denied: bool = False
    doubt: str = ""
    """Why it proves nothing, though it keeps an absence from being proved."""
    details: Mapping[str, str] = field(default_factory=dict, compare=False)


def facts_of(edge: Edge, reader: Reader) -> list[Fact]:
    """One fact; or, where the edge's name fits several pages, a doubtful one for each."""
    names, catalogue = reader.names, reader.catalogue
    sense = catalogue.sense(edge.type, names.type_of(edge.source), names.type_of(edge.target))
    source, target = (edge.target, edge.source) if sense.flipped else (edge.source, edge.target)
    entity = reader.brain.entity(edge.page) if reader.brain else None
    role = edge.role or next(
        (edge.details[key] for key in nouns("job_keys") if key in edge.details), sense.role
    )
    if entity and not role and source == edge.page and sense.relation in ("works_at", "member_of"):
        role = " / ".join(value for key in nouns("job_keys") for value in entity.attributes.get(key, ()))
    pairs, doubt = [(source, target)], ""
    if edge.candidates:
        pairs = [(source, page) if source == edge.page else (page, target) for page in edge.candidates]
        doubt = "the page does not plainly name one page"
    if entity and not entity.trusted:
        doubt = "the page is marked as unverified"
    origin = Origin(edge.page, edge.line or None, edge.quote)
    undated_end = any(
        edge.details.get(key, "now").lower() not in nouns("ongoing") for key in ("until", "to", "end")
    )
    ended = (
        is_over(edge.until, reader.today)
        or undated_end
        or bool(set(edge.key.split("_")) & {"former", "past", "previous"})
    )
    return [
        Fact(
            *(one, sense.relation, other, origin, role, edge.since, edge.until, edge.date),
            ended=ended,
            doubt=doubt,
            details=edge.details,
        )
        for one, other in pairs
    ]


def is_over(until: str, today: date) -> bool:
    """A role that ends "2026" counts as over in 2026: a page records an end once it is known."""
    period = parse_date(until, today) if until else None
    return period is not None and period.first <= today
