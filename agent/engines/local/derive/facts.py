"""A fact: one relation between two things, running from whoever acts, with its dates and its origin."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from datetime import date

from secondsource.graphstore.graph.brain.conventions import FORMAT
from secondsource.graphstore.graph.brain.records import Edge, Entity
from secondsource.graphstore.graph.language.lexicon import general_relations, nouns
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import grammar
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import Period, find_dates, parse_date, readings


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
    endings = _endings(edge, reader.today)
    if len(endings) > 1:
        doubt = "its end date may have the day or the month first"
    is_open = endings == [False] and not (edge.since or _detail(edge, "since") or _detail(edge, "until"))
    is_a_job = "works_at" in catalogue.entailed(sense.relation, role) or sense.relation == "member_of"
    if is_open and is_a_job and reader.brain and (key := leaving_key(reader.brain.entity(source), reader)):
        endings, doubt = [False, True], f"what {names.title(source)} has under {key} may mean that it is over"
    fact = Fact(
        source,
        sense.relation,
        target,
        Origin(edge.page, edge.line or None, edge.quote),
        role,
        since=edge.since or _date_in_details(edge, "since", reader.today),
        until=edge.until or _date_in_details(edge, "until", reader.today),
        date=edge.date or _date_in_details(edge, "date", reader.today),
        doubt=doubt,
        details=edge.details,
    )
    # A doubt about the end must reach claims in either tense.
    return [replace(fact, source=one, target=other, ended=ended) for one, other in pairs for ended in endings]


def leaving_key(entity: Entity | None, reader: Reader) -> str:
    """The key by which a person's page says that something is over, though not what; else empty."""
    if entity is None or not reader.names.is_person(entity.slug):
        return ""
    english = reader.english
    phrases = general_relations(english)["works_at"].phrases
    over = {phrase.roots[0] for phrase in phrases if phrase.use == "ends"}
    over.update(map(english.root, (*nouns("over"), *nouns("attributes")["end"]["keys"])))
    for key, values in entity.attributes.items():
        said = {word for value in values for word in words(value)}
        if key.rpartition("_")[2] in nouns("stage_keys"):
            is_over_now = bool(said & grammar("ended") or over & set(map(english.root, said)))
        elif key in ("active", "current", "is_active", "is_current"):
            is_over_now = said <= set(nouns("no"))
        else:
            periods = filter(None, (parse_date(value, reader.today) for value in values))
            has_come = bool(said & set(nouns("yes"))) or any(each.first <= reader.today for each in periods)
            is_over_now = has_come and not over.isdisjoint(english.roots(key))
        if is_over_now:
            return key
    return ""


def _endings(edge: Edge, today: date) -> list[bool]:
    """Whether the relation is over: one answer, or both if that depends on how a date is read."""
    if is_over(edge.until, today) or set(edge.key.split("_")) & {"former", "past", "previous"}:
        return [True]
    written = _detail(edge, "until")
    if written and (period := parse_date(written, today)) and period.year_given:
        return sorted({reading.first <= today for reading in readings(period)})
    return [written.lower() not in ("no", "false", *nouns("ongoing"))]


def _date_in_details(edge: Edge, group: str, today: date) -> str:
    """The import leaves a date among the details unless it has one of a few plain forms."""
    period = parse_date(written, today) if (written := _detail(edge, group)) else None
    return iso(period) if period else ""


def _detail(edge: Edge, group: str) -> str:
    return next((edge.details[key] for key in FORMAT["object_keys"][group] if key in edge.details), "")


def iso(period: Period) -> str:
    """A date as precise as it is certain: 03/04/2024 gives only its year."""
    length = 4 if period.ambiguous else {"day": 10, "month": 7}.get(period.precision, 4)
    return period.first.isoformat()[:length] if period.year_given and not period.relative else ""


def is_over(until: str, today: date) -> bool:
    """A role that ends "2026" counts as over in 2026: a page records an end once it is known."""
    period = parse_date(until, today) if until else None
    return period is not None and period.first <= today


def note_on_ambiguity(text: str, today: date) -> str:
    """What to tell the user if a page's text has a date that can be read two ways."""
    for period in find_dates(text, today):
        if len(readings(period)) > 1:
            written = text[period.start : period.end]
            return f"The page's {written} may have the day or the month first. Write it as YYYY-MM-DD."
    return ""
