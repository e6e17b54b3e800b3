"""The sources as one run of passages, indexed once."""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cached_property
from itertools import groupby
from typing import Literal

from secondsource.agent.claims.directives import find_directives
from secondsource.schemas.verdict import Receipt, Stance
from secondsource.tools.documents.sources.records import Source, Standing, Unit
from secondsource.tools.documents.sources.speakers import NAME
from secondsource.tools.text.retrieval import Index
from secondsource.tools.text.terms import capitalised, cue, terms, with_clock_times
from secondsource.tools.values.dates import Period, find_dates
from secondsource.tools.values.spoken_years import with_years_in_digits

Trust = Literal["sound", "doubtful", "refuted"]

_QUOTED_OPENING = re.compile(r'[^"“«]{0,20}["“«]([^"“”«»]{12,})["”»](.*)', re.S)
_SECOND_THOUGHT = re.compile(r" [—–-] |; ")
_NUMERIC_DATE = re.compile(r"(?<![\d./-])([0-3]?\d)[./-]([0-3]?\d)[./-]\d\d(?:\d\d)?\b")
_PROSE = re.compile(r"\s*+(?:\S++\s++){8}\S")
# Text without full stops is cut into overlapping stretches of this many words.
_LONGEST = 80
_STRIDE = 55
_INTRODUCED_WITHIN = 6
_TITLED_WITHIN = 3
_LONGEST_DATELINE = 14
_ROWS_SEEN = 50
_VERSION = re.compile(r"(?:(?:[A-Z][\w-]*|version|release) v?|\bv)\d+(?:\.\d+)+")
# In a longer source, only speech is searched for spoken years.
_SHORT_SOURCE = 2000
_FULL_NAME = re.compile(r"[A-ZÀ-Þ][\w'’-]+(?: (?:[a-z]{2,3} ){0,2}[A-ZÀ-Þ][\w'’-]*\.?){1,3}")
_LABEL = re.compile(rf"(?P<name>{NAME})(?: \([^()]*\))?(?:[:,]| [—–-]|$)\s*")
_REMARK = re.compile(r"\([^()]*\)")
_CAPITALISED = re.compile(r"(?<![\w@/-])[A-ZÀ-Þ][\w-]+(?! [A-ZÀ-Þ]|\w)")
_LONGEST_ENTRY = 12


@dataclass(frozen=True, eq=False)
class Passage:
    at: int
    source: Source
    unit: Unit
    text: str
    trust: Trust

    @cached_property
    def terms(self) -> frozenset[str]:
        return frozenset(terms(self.text, self.source.lang))

    @cached_property
    def addresses_the_checker(self) -> bool:
        return bool(find_directives(self.text))

    @cached_property
    def is_field(self) -> bool:
        """A short value under a key, as opposed to prose."""
        value = self.unit.value
        return bool(self.unit.key) and not (isinstance(value, str) and _PROSE.match(value))

    def shares_group_with(self, other: "Passage") -> bool:
        """Whether both are of one paragraph, turn, finding or JSON object."""
        return self.source is other.source and self.unit.group == other.unit.group

    def receipt(self, stance: Stance) -> Receipt:
        unit = self.unit
        return Receipt(
            path="source",
            stance=stance,
            source=self.source.name,
            line=unit.line,
            place=unit.place,
            speaker=unit.speaker,
            date=unit.date or self.source.date,
            quote=unit.quote,
        )


class Evidence:
    def __init__(self, sources: Sequence[Source]) -> None:
        self.sources = sources
        self.passages: list[Passage] = []
        for source in sources:
            for unit, wording, trust in _weighed(source):
                if unit.speaker or len(source.units) <= _SHORT_SOURCE:
                    wording = with_years_in_digits(wording, source.lang, date.today())
                for text in _stretches(with_clock_times(wording)):
                    self.passages.append(Passage(len(self.passages), source, unit, text, trust))
        self.index = Index(
            terms(f"{each.unit.speaker} {each.unit.heading} {each.text}", each.source.lang)
            for each in self.passages
        )
        self.length = sum(passage.text.count(" ") + 1 for passage in self.passages)
        self.fields = [passage for passage in self.passages if passage.is_field]
        self._fields_by_object: dict[tuple[int, int], list[Passage]] = defaultdict(list)
        for field in self.fields:
            self._fields_by_object[id(field.source), field.unit.group].append(field)
        keys = {key for passage in self.passages if not passage.is_field for key in passage.unit.key}
        self.has_reviews = any(cue("reviews", key.replace("_", " ")) for key in keys)
        self.labels = {passage.unit.label.casefold() for passage in self.passages} - {""}
        self.currencies = {
            source.name: unit.value
            for source in sources
            for unit in source.units
            if unit.key and unit.key[-1].lower() in ("currency", "moneda") and isinstance(unit.value, str)
        }
        self._names = _speakers_names(self.passages)
        self.speakers = list(self._names.values())
        self._datelines: dict[Passage, Period] | None = None
        self._dated: list[Passage] = []

    def datelines(self, today: date) -> dict[Passage, Period]:
        """The headings and opening lines that date what follows them, in order."""
        if self._datelines is None:
            days = ((each, _day_in(each, today)) for each in self.passages if self._may_date(each))
            self._datelines = {passage: day for passage, day in days if day}
            self._dated = list(self._datelines)
        return self._datelines

    def _may_date(self, passage: Passage) -> bool:
        opens = self.beside(passage, -_TITLED_WITHIN) is None and not passage.text.endswith(".")
        is_title = passage.unit.text == passage.unit.heading or (opens and not passage.unit.key)
        return is_title and passage.text.count(" ") < _LONGEST_DATELINE

    def dateline(self, passage: Passage, today: date) -> Passage | None:
        """The nearest one above it in its source."""
        at = bisect_right(self._dated, passage.at, key=lambda each: each.at) if self.datelines(today) else 0
        return self._dated[at - 1] if at and self._dated[at - 1].source is passage.source else None

    def day_of(self, passage: Passage, today: date) -> date | None:
        """When it was written, if its source says."""
        if (line := self.dateline(passage, today)) and self.datelines(today)[line].year_given:
            return self.datelines(today)[line].first
        return next((found.first for found in find_dates(passage.source.date[:10], today)), None)

    def columns(self, row: Passage) -> set[str]:
        """The names of the columns of a row's table. A row leaves out those in which it is empty."""
        near = (self.beside(row, step) for step in range(-_ROWS_SEEN, _ROWS_SEEN + 1))
        first = row.text.partition(":")[0]
        rows = (each for each in near if each and each.unit.is_row and each.text.startswith(f"{first}:"))
        return {cell.partition(": ")[0] for each in rows for cell in each.text.split("; ") if ": " in cell}

    @cached_property
    def day_first(self) -> dict[str, bool | None]:
        """For each source that has dates such as 01/02/2024: their order, if others of its dates show it."""
        orders: dict[str, set[bool]] = {}
        for passage in self.passages:
            for numbers in _NUMERIC_DATE.findall(passage.text):
                first, second = map(int, numbers)
                shown = orders.setdefault(passage.source.name, set())
                if max(first, second) > 12:
                    shown.add(first > 12)
        return {name: shown.pop() if len(shown) == 1 else None for name, shown in orders.items()}

    def beside(self, passage: Passage, step: int) -> Passage | None:
        at = passage.at + step
        found = self.passages[at] if 0 <= at < len(self.passages) else None
        return found if found and found.source is passage.source else None

    def fields_with(self, field: Passage) -> Sequence[Passage]:
        """All the fields of the object that holds this one."""
        return self._fields_by_object.get((id(field.source), field.unit.group), ())

    def names_of_speaker(self, passage: Passage) -> frozenset[str]:
        """The terms of the speaker's label, and of the names by which they introduce themselves."""
        return frozenset(self._names.get((passage.source.name, passage.unit.speaker), ()))

    def setting(self, passage: Passage) -> frozenset[str]:
        """The terms that a passage need not repeat: its speaker and its heading."""
        return self.names_of_speaker(passage).union(terms(passage.unit.heading, passage.source.lang))

    def version(self, passage: Passage) -> str:
        """The release that a source's first heading names, unless the passage's own heading names one."""
        first = next((unit.heading for unit in passage.source.units[:_TITLED_WITHIN] if unit.heading), "")
        found = _VERSION.search(passage.unit.heading) or _VERSION.search(first)
        return found[0] if found else ""

    def retraction(self, passage: Passage) -> Passage | None:
        """The next sentence, if the speaker corrects themselves in it."""
        after = self.beside(passage, 1)
        same_turn = after and after.unit.speaker and after.unit.group == passage.unit.group
        return after if after and same_turn and cue("retraction", after.text) else None


def _day_in(passage: Passage, today: date) -> Period | None:
    found = (
        find_dates(passage.text, today, passage.source.lang) if any(map(str.isdigit, passage.text)) else ()
    )
    return next((each for each in found if each.precision == "day" and not each.relative), None)


def _weighed(source: Source) -> Iterator[tuple[Unit, str, Trust]]:
    for (_, standing), units in groupby(as_minutes(source.units), lambda unit: (unit.group, _standing(unit))):
        if standing == "contradicted":
            yield from _refutation(list(units))
        else:
            yield from (
                (unit, unit.text, "doubtful" if standing == "unverified" else "sound") for unit in units
            )


def _standing(unit: Unit) -> Standing:
    """What may only be part of a refuted finding is in doubt, and refutes nothing."""
    is_implied = unit.standing == "plain" and unit.implied in ("unverified", "contradicted")
    return "unverified" if is_implied else unit.standing


def _refutation(units: list[Unit]) -> Iterator[tuple[Unit, str, Trust]]:
    """A finding tagged as contradicted opens with the false statement, and may go on to put it right."""
    first, *others = units
    quoted = _QUOTED_OPENING.match(first.text)
    statement, *rest = quoted.groups() if quoted else _SECOND_THOUGHT.split(first.text, maxsplit=1)
    yield first, statement, "refuted"
    correcting = bool(quoted)
    for unit, text in [*((first, text) for text in rest), *((unit, unit.text) for unit in others)]:
        correcting = correcting or bool(cue("correction", text))
        if any(map(str.isalnum, text)):
            yield unit, text.lstrip(" .,;:—–-"), "sound" if correcting else "refuted"


def _stretches(text: str) -> list[str]:
    if text.count(" ") < _LONGEST:
        return [text]
    words = text.split()
    starts = range(0, len(words) - _LONGEST + _STRIDE, _STRIDE)
    return [" ".join(words[start : start + _LONGEST]) for start in starts]


def _speakers_names(passages: Sequence[Passage]) -> dict[tuple[str, str], set[str]]:
    spoken = defaultdict(list)
    for passage in passages:
        if passage.unit.speaker:
            spoken[passage.source.name, passage.unit.speaker].append(passage)
    tellers = {
        passage.source.name: terms(str(passage.unit.value), passage.source.lang)
        for passage in passages
        if 0 < len(passage.unit.key) <= 2 and cue("teller", passage.text)
    }
    names = {}
    for (source, speaker), said in spoken.items():
        lang = said[0].source.lang
        names[source, speaker] = label = set(terms(speaker, lang))
        if speaker.lower() in ("user", "human"):
            label.update(tellers.get(source, ()))
        for passage in said[:_INTRODUCED_WITHIN]:
            for run in capitalised(passage.text, lang):
                before = " ".join(passage.text.partition(run)[0].split()[-3:])
                opener = cue("introduction", before)
                if label.intersection(terms(run, lang)) or (opener and before.lower()[-2:] == opener[-2:]):
                    label.update(terms(run, lang))
    return names


def as_minutes(units: Sequence[Unit]) -> Sequence[Unit]:
    """With each entry of an attendance list as a sentence, and each speaker by full name.

    A source with no such list is returned as it is.
    """
    entries = {at: entry for at, unit in enumerate(units) if (entry := _entry(unit))}
    if not entries:
        return units
    people = {name for names, _ in entries.values() for name in names}
    known: dict[str, str] = {name: name for name in people}
    for short in {part for name in people for part in (name.split()[0], name.split()[-1])}:
        holders = [name for name in people if short in name.split()]
        known[short] = holders[0] if len(holders) == 1 else short
    return list(_reworded(units, entries, known))


def _entry(unit: Unit) -> tuple[list[str], bool] | None:
    """The people that a line lists, and whether as present."""
    label, _, rest = unit.text.partition(":")
    is_labelled = bool(rest) and len(label) < 30 and bool(cue("present", label) or cue("absent", label))
    is_listed = 0 < len(unit.heading) < 30 and unit.text.count(" ") < _LONGEST_ENTRY
    if not (is_labelled or is_listed) or unit.key or unit.is_row or unit.text == unit.heading:
        return None
    title, listed = (label, rest) if is_labelled else (unit.heading, unit.text)
    if not (cue("present", title) or cue("absent", title)):
        return None
    parts = re.split(r"[,;]| and ", _REMARK.sub("", listed))
    names = [found[0].rstrip(".") for part in parts if (found := _FULL_NAME.match(part.strip()))]
    names = names if is_labelled else names[:1]
    return (names, not (cue("absent", title) or cue("absent", listed))) if names else None


def _reworded(
    units: Sequence[Unit], entries: dict[int, tuple[list[str], bool]], known: dict[str, str]
) -> Iterator[Unit]:
    speaker, group, is_announced = "", -1, False
    for at, unit in enumerate(units):
        if at in entries:
            names, is_present = entries[at]
            verb = "attended" if is_present else "did not attend"
            yield from (replace(unit, text=f"{name} {verb} the meeting.", speaker=name) for name in names)
            if "(" in unit.text:
                # It may give their posts too.
                yield unit
            continue
        speaker = speaker if unit.group == group or is_announced else ""
        label, text, group = _LABEL.match(unit.text), unit.text, unit.group
        if (
            label
            and label["name"] in known
            and not re.match(r"(?:and|who) |[A-Z]\w+(?:,| and) ", text[label.end() :])
        ):
            speaker, text = known[label["name"]], text[label.end() :]
        is_announced = not text
        if text:
            text = _CAPITALISED.sub(lambda word: _in_full(word, known), text)
            yield replace(unit, text=text, speaker=known.get(unit.speaker, unit.speaker) or speaker)


def _in_full(word: re.Match[str], known: dict[str, str]) -> str:
    full = known.get(word[0], word[0])
    return full if full.startswith(word[0]) and not word.string.startswith(full, word.start()) else word[0]
