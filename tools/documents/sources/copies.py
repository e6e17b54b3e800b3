"""Copies of one text are one source, or a claim would be confirmed twice by the same words."""

import re
from collections import Counter
from dataclasses import replace
from functools import cached_property
from itertools import groupby

from secondsource.tools.documents.sources.records import Source, Unit
from secondsource.tools.text.words import fold

_NEAR_COPY = 0.8
_FEWEST_SHARED_SENTENCES = 3
# Signs, currencies and decimal points tell two figures apart.
_TOKEN = re.compile(r"\w+|[$€£¥%<>]|[-−.,](?=\d)")


def _wording(unit: Unit) -> str:
    return " ".join(_TOKEN.findall(fold(unit.text)))


def _whole(source: Source, wordings: list[str]) -> str:
    """The same however the text is wrapped."""
    runs = groupby(
        zip(source.units, wordings, strict=True), lambda pair: (pair[0].standing, fold(pair[0].speaker))
    )
    return "\n".join(f"{voice} {' '.join(wording for _, wording in run)}" for voice, run in runs)


def without_copies(sources: list[Source]) -> list[Source]:
    if len(sources) < 2:
        return sources
    originals: list[_Original] = []
    by_whole: dict[str, _Original] = {}
    by_sentence: dict[str, _Original] = {}
    for source in sources:
        wordings = [_wording(unit) for unit in source.units]
        whole = _whole(source, wordings)
        # Records of different things share most of their fields, so only prose has near copies.
        prose = {wording for unit, wording in zip(source.units, wordings, strict=True) if not unit.key}
        shared = Counter(by_sentence[wording] for wording in sorted(prose) if wording in by_sentence)
        if original := by_whole.get(whole):
            original.copies.append(source)
        elif shared and max(shared.values()) >= max(_FEWEST_SHARED_SENTENCES, _NEAR_COPY * len(prose)):
            original = shared.most_common(1)[0][0]
            original.add_near_copy(source)
        else:
            original = _Original(source)
            originals.append(original)
        by_whole[whole] = original
        for wording in prose:
            by_sentence.setdefault(wording, original)
    return [original.merged() for original in originals]


def _identity(unit: Unit) -> tuple[str, ...]:
    return _wording(unit), unit.standing, fold(unit.speaker), fold(unit.heading)


class _Original:
    """A source, with what its copies add."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.copies: list[Source] = []
        self._added: list[Unit] = []
        self._last_group = max(unit.group for unit in source.units)

    @cached_property
    def _known(self) -> set[tuple[str, ...]]:
        return set(map(_identity, self.source.units))

    def add_near_copy(self, copy: Source) -> None:
        """The passages that it changes or adds are kept, since they may contradict."""
        changed = {unit.group for unit in copy.units if _identity(unit) not in self._known}
        offset = self._last_group + 1
        for unit in (unit for unit in copy.units if unit.group in changed):
            place = f"{unit.place} of the copy {copy.name}"
            self._added.append(replace(unit, place=place, line=None, group=unit.group + offset))
            self._known.add(_identity(unit))
        self._last_group = offset + max(changed, default=-1)
        self.copies.append(copy)

    def merged(self) -> Source:
        alike = [self.source, *self.copies]
        return replace(
            self.source,
            units=(*self.source.units, *self._added),
            url=next((each.url for each in alike if each.url), ""),
            date=next((each.date for each in alike if each.date), ""),
            copies=tuple(copy.name for copy in self.copies if copy.name != self.source.name),
        )
