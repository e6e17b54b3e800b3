"""One figure from the rows of a solution: a count, a sum, an average, an extreme or a single value."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from statistics import median

from secondsource.agent.engines.local.derive.facts import Origin
from secondsource.agent.engines.local.derive.paths import PagesPath
from secondsource.agent.engines.local.derive.solver import Row, Solver, origins_of
from secondsource.agent.engines.local.derive.values import Stored, origin_of
from secondsource.schemas.assertion import Measure, is_link, is_variable
from secondsource.schemas.errors import Unanswerable
from secondsource.tools.english.pipeline import English
from secondsource.tools.text.words import words
from secondsource.tools.values.dates import readings

_MOST_LISTED = 20
# A word and its own derivative (Spain, Spanish) lie above this; two of a kind (Spain, Italy) mostly below.
_SAME_WORD = 0.7


@dataclass(frozen=True)
class Measured:
    """A number, or a run of days as ordinals."""

    low: Decimal
    high: Decimal
    shown: str
    unit: str
    origins: tuple[Origin, ...]


def stored_values(row: Row, measure: Measure, solver: Solver) -> Sequence[Stored]:
    if measure.event:
        return _date_of_event(row.thing(measure.of) or "", measure.event, solver)
    return solver.stored(row, measure.of, measure.attribute)


def measured(rows: Sequence[Row], measure: Measure, solver: Solver) -> Measured:
    things: defaultdict[object, list[Row]] = defaultdict(list)
    for row in rows:
        fact = row.facts.get(measure.of) if is_link(measure.of) else None
        things[(fact.source, fact.target) if fact else row.thing(measure.of)].append(row)
    if measure.function == "distinct":
        listers = pages_by_item(rows, measure, solver)
        origins = tuple(origin for pages in listers.values() for origin in pages[:1])
        count = Decimal(len(listers))
        return Measured(count, count, f"{count} ({listed(listers)})", "", origins)
    if measure.function == "count":
        names = listed(solver.reader.names.title(thing) for thing in things if isinstance(thing, str))
        shown = f"{len(things)} ({names})" if names else str(len(things))
        return Measured(Decimal(len(things)), Decimal(len(things)), shown, "", origins_of(rows))
    values = [_one_value(same, measure, solver) for same in things.values()]
    if not values or len({value.unit for value in values}) > 1:
        raise Unanswerable(f"The brain gives no {measure.attribute} that can be combined here.")
    origins = (*(origin for value in values for origin in value.origins), *origins_of(rows))
    if measure.function == "median":
        middle = median(value.low for value in values)
        return Measured(middle, middle, f"{middle:,f} {values[0].unit}".strip(), values[0].unit, origins)
    if measure.function in ("sum", "average"):
        divisor = Decimal(len(values) if measure.function == "average" else 1)
        total = sum(value.low for value in values) / divisor
        return Measured(total, total, f"{total:,f} {values[0].unit}".strip(), values[0].unit, origins)
    if measure.function == "value" and len(values) > 1 and is_variable(measure.of):
        raise Unanswerable("Several pages fit the description, and the claim does not say which it means.")
    return replace(_extreme(values, measure), origins=origins)


def pages_by_item(rows: Sequence[Row], measure: Measure, solver: Solver) -> dict[str, list[Origin]]:
    """Each item that the rows' pages list under the measure's key, by its name, with where they do."""
    names: dict[str, str] = {}
    found: defaultdict[str, list[Origin]] = defaultdict(list)
    for slug in dict.fromkeys(row.thing(measure.of) or "" for row in rows):
        for item in solver.values.items(slug, measure.attribute):
            found[names.setdefault(item.identity, item.page or item.text)].append(origin_of(slug, item))
    return found


def listed(titles: Iterable[str]) -> str:
    ordered = sorted(titles)
    hidden = len(ordered) - _MOST_LISTED
    return ", ".join(ordered[:_MOST_LISTED]) + (f" and {hidden} more" if hidden > 0 else "")


def _one_value(rows: Sequence[Row], measure: Measure, solver: Solver) -> Measured:
    found = []
    for value in (value for row in rows for value in stored_values(row, measure, solver)):
        if solver.values.is_date(value) and (period := solver.values.period(value.text)):
            days = [Decimal(day.toordinal()) for each in readings(period) for day in (each.first, each.last)]
            found.append(Measured(min(days), max(days), value.text, "day", (value.origin,)))
        elif number := value.number:
            found.append(Measured(number.value, number.value, value.shown, number.unit, (value.origin,)))
    if not found:
        fact = rows[0].facts.get(measure.of)
        title = solver.reader.names.title(fact.target if fact else rows[0].thing(measure.of) or "")
        raise Unanswerable(f"The brain gives no {measure.attribute or measure.event} for {title}.")
    return _extreme(found, measure)


def _extreme(values: Sequence[Measured], measure: Measure) -> Measured:
    return (max if measure.function == "max" else min)(values, key=lambda value: value.low)


def _date_of_event(slug: str, event: str, solver: Solver) -> list[Stored]:
    """The one entry that holds every word of the event, or nothing."""
    path, english = solver.path, solver.reader.english
    if not isinstance(path, PagesPath) or path.entity(slug) is None:
        return []
    own = set(words(solver.reader.names.title(slug)))
    wanted = [word for word in words(event) if english.content(word) and word not in own]
    entries = [
        passage
        for passage in path.page(slug).passages
        if passage.kind == "timeline" and wanted
        if all(_holds(passage.text, word, english) for word in wanted)
    ]
    if len(entries) != 1:
        return []
    return [Stored(entries[0].date, "date", Origin(slug, entries[0].line, entries[0].quote, prose=True))]


def _holds(text: str, word: str, english: English) -> bool:
    if english.root(word) in english.roots(text):
        return True
    alike = [other for other in words(text) if other[:2] == word[:2]]
    if not alike:
        return False
    from secondsource.tools.models.embedding import load_embedding

    vectors = load_embedding().embed([word, *alike])
    return bool((vectors[1:] @ vectors[0]).max() >= _SAME_WORD)
