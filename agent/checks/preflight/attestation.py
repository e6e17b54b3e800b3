"""The pre-flight: a text's people, dates, places, events and organisations, each looked up in the sources."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate

from secondsource.agent.checks.preflight.entities import Entity, EntityKind, PreFlight
from secondsource.agent.checks.preflight.names import FoundName, find_events, find_names, kind_of, parts_of
from secondsource.agent.checks.preflight.source_dates import SourceDates, dates_in
from secondsource.agent.checks.preflight.source_names import Location, SourceNames
from secondsource.tools.documents.blocks import Block, blocks_to_check
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.english.lexicon import calendar_words
from secondsource.tools.text.clauses import Break, clause_spans
from secondsource.tools.text.known_names import event_nouns
from secondsource.tools.text.sentences import sentence_spans

_WORST_FIRST = ("person", "event", "date", "place", "organisation", "other")
# Parts blocks, so that no sentence or name runs from one into the next.
_BETWEEN_BLOCKS = " |\n"


class Attestation:
    """Looks up what a text names in a set of sources. Build it once: a look-up then costs little."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._names = SourceNames(sources)
        self._dates: dict[date, SourceDates] = {}

    def entities(self, text: str, lang: str, today: date) -> list[Entity]:
        """The text's entities, attested or not, in order and without overlap."""
        return self._around(list(self._dated(text, lang, today)), text, lang)

    def unattested_names(self, text: str, lang: str, today: date) -> list[str]:
        """The names that no source has. It looks up no date, which spares parsing those of the sources."""
        dates = [
            _entity(text, period.start, period.end, "date", None) for period in dates_in(text, lang, today)
        ]
        found = self._around(dates, text, lang)
        return [each.text for each in found if not each.attested and each.kind not in ("date", "event")]

    def _around(self, dates: list[Entity], text: str, lang: str) -> list[Entity]:
        """The dates, with the names and events outside them."""
        rest = list(text)
        for entity in dates:
            rest[entity.start : entity.end] = "0" * (entity.end - entity.start)
        undated = "".join(rest)
        names = [
            entity
            for name in find_names(undated, lang, self._names.is_ordinary)
            for entity in self._named(name, text, lang)
        ]
        found: list[Entity] = []
        candidates = [*dates, *names, *self._events(undated, lang)]
        for entity in sorted(candidates, key=lambda entity: (entity.start, -entity.end)):
            if not found or entity.start >= found[-1].end:
                found.append(entity)
        return found

    def _dated(self, text: str, lang: str, today: date) -> Iterator[Entity]:
        for period in dates_in(text, lang, today):
            if today not in self._dates:
                self._dates[today] = SourceDates(self._sources, today)
            location = self._dates[today].find(period, text[period.start : period.end], lang)
            yield _entity(text, period.start, period.end, "date", location)

    def _named(self, name: FoundName, text: str, lang: str) -> Iterator[Entity]:
        kind = kind_of(name, lang)
        keys = (
            tuple(key for key in name.keys if key not in calendar_words()) if kind != "person" else name.keys
        )
        location = self._names.find_name(keys or name.keys, kind == "person")
        if not name.certain and (not location or len(name.keys) == 1):
            return
        if not location and (parts := parts_of(name)):
            for part in parts:
                yield from self._named(part, text, lang)
        else:
            yield _entity(text, name.words[0].start, name.words[-1].end, kind, location)

    def _events(self, text: str, lang: str) -> Iterator[Entity]:
        for word in find_events(text, lang):
            locations = (self._names.find_word(phrase[0]) for phrase in event_nouns()[word.key,])
            yield _entity(text, word.start, word.end, "event", next(filter(None, locations), None))


def _entity(text: str, start: int, end: int, kind: EntityKind, location: Location | None) -> Entity:
    source, place = (location[0].name, location[1].place) if location else ("", "")
    return Entity(
        start=start,
        end=end,
        text=text[start:end],
        kind=kind,
        attested=bool(location),
        source=source,
        place=place,
    )


def pre_flight(script: str, sources: Sequence[Source], lang: str, today: date) -> PreFlight:
    """The entities of a whole document, which passes only if the sources attest them all."""
    blocks = [block for block in blocks_to_check(script) if block.kind != "code"]
    text = _BETWEEN_BLOCKS.join(block.text for block in blocks)
    starts = [0, *accumulate(len(block.text) + len(_BETWEEN_BLOCKS) for block in blocks)]
    clauses = sorted(_clause_starts(blocks, starts))
    attested: list[Entity] = []
    missing: list[tuple[int, Entity]] = []
    for entity in Attestation(sources).entities(text, lang, today):
        index = bisect_right(starts, entity.start) - 1
        start, end = blocks[index].locate(entity.start - starts[index], entity.end - starts[index])
        placed = entity.model_copy(update={"start": start, "end": end})
        if entity.attested:
            attested.append(placed)
        else:
            missing.append((bisect_right(clauses, entity.start), placed))
    return PreFlight(
        verdict="REFUSE-TO-RENDER" if missing else "PASS", attested=attested, unattested=_ranked(missing)
    )


def _clause_starts(blocks: list[Block], starts: list[int]) -> Iterator[int]:
    for block, offset in zip(blocks, starts, strict=False):
        yield from (offset + start for start, _ in sentence_spans(block.text))
        yield from (offset + start for start, _ in clause_spans(block.text, Break.STATEMENT))


def _ranked(missing: list[tuple[int, Entity]]) -> list[Entity]:
    """The unattested entities, worst first. An invented person at an invented event is the worst."""
    people, events = (
        {clause for clause, entity in missing if entity.kind == kind} for kind in ("person", "event")
    )
    scenes = people & events

    def rank(pair: tuple[int, Entity]) -> tuple[int, int]:
        clause, entity = pair
        in_scene = clause in scenes and entity.kind in ("person", "event")
        return -1 if in_scene else _WORST_FIRST.index(entity.kind), entity.start

    return [entity for _, entity in sorted(missing, key=rank)]
