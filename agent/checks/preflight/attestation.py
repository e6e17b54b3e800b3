"""The people, dates, places, events and organisations of a text, each looked up in the sources."""

from collections.abc import Iterator, Sequence
from datetime import date

from secondsource.agent.checks.preflight.date_index import DateIndex, dates_in
from secondsource.agent.checks.preflight.entities import Entity, EntityKind
from secondsource.agent.checks.preflight.name_index import SourceNames, Spot
from secondsource.agent.checks.preflight.names import Name, find_events, find_names, kind_of, parts_of
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.english.lexicon import calendar_words
from secondsource.tools.text.known_names import event_nouns


class Attestation:
    """Build it once for a set of sources. A look-up then costs little."""

    def __init__(self, sources: Sequence[Source]) -> None:
        self._sources = sources
        self._names = SourceNames(sources)
        self._dates: dict[date, DateIndex] = {}

    def entities(self, text: str, lang: str, today: date) -> list[Entity]:
        """In order, without overlap."""
        return self._around(list(self._dated(text, lang, today)), text, lang)

    def unattested_names(self, text: str, lang: str, today: date) -> list[str]:
        """It looks up no date, which spares parsing every date of the sources."""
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
                self._dates[today] = DateIndex(self._sources, today)
            spot = self._dates[today].find(period, text[period.start : period.end], lang)
            yield _entity(text, period.start, period.end, "date", spot)

    def _named(self, name: Name, text: str, lang: str) -> Iterator[Entity]:
        kind = kind_of(name, lang)
        keys = (
            tuple(key for key in name.keys if key not in calendar_words()) if kind != "person" else name.keys
        )
        spot = self._names.find_name(keys or name.keys, kind == "person")
        if not name.certain and (not spot or len(name.keys) == 1):
            return
        if not spot and (parts := parts_of(name)):
            for part in parts:
                yield from self._named(part, text, lang)
        else:
            yield _entity(text, name.words[0].start, name.words[-1].end, kind, spot)

    def _events(self, text: str, lang: str) -> Iterator[Entity]:
        for word in find_events(text, lang):
            spots = (self._names.find_word(phrase[0]) for phrase in event_nouns()[word.key,])
            yield _entity(text, word.start, word.end, "event", next(filter(None, spots), None))


def _entity(text: str, start: int, end: int, kind: EntityKind, spot: Spot | None) -> Entity:
    source, place = (spot[0].name, spot[1].place) if spot else ("", "")
    return Entity(
        start=start, end=end, text=text[start:end], kind=kind, attested=bool(spot), source=source, place=place
    )
