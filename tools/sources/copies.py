"""Copies of one text are one source, or a claim would be confirmed twice by the same words."""

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby

from secondsource.tools.sources.records import Source, Unit
from secondsource.tools.words import fold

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
    if len(sources) == 1:
        return sources
    kept: list[Source] = []
    wholes: dict[str, int] = {}
    holders: dict[str, int] = {}
    for source in sources:
        wordings = [_wording(unit) for unit in source.units]
        whole = _whole(source, wordings)
        # Records of different things share most of their fields, so only prose has near copies.
        prose = {wording for unit, wording in zip(source.units, wordings, strict=True) if not unit.key}
        shared = Counter(holders[wording] for wording in prose if wording in holders).most_common(1)
        if whole in wholes:
            number = wholes[whole]
            kept[number] = _merged(kept[number], source, ())
        elif shared and shared[0][1] >= max(_FEWEST_SHARED_SENTENCES, _NEAR_COPY * len(prose)):
            number = shared[0][0]
            kept[number] = _merged(kept[number], source, _differences(kept[number], source))
        else:
            number = len(kept)
            kept.append(source)
        wholes[whole] = number
        holders |= dict.fromkeys(prose - holders.keys(), number)
    return kept


def _differences(original: Source, copy: Source) -> list[Unit]:
    """The passages that a near copy changes or adds. They are kept, since they may contradict."""

    def identity(unit: Unit) -> tuple[str, ...]:
        return _wording(unit), unit.standing, fold(unit.speaker), fold(unit.heading)

    known = set(map(identity, original.units))
    changed = {unit.group for unit in copy.units if identity(unit) not in known}
    offset = max(unit.group for unit in original.units) + 1
    return [
        replace(unit, place=f"{unit.place} of the copy {copy.name}", line=None, group=unit.group + offset)
        for unit in copy.units
        if unit.group in changed
    ]


def _merged(original: Source, copy: Source, added: Iterable[Unit]) -> Source:
    return replace(
        original,
        units=(*original.units, *added),
        url=original.url or copy.url,
        date=original.date or copy.date,
        copies=original.copies if copy.name == original.name else (*original.copies, copy.name),
    )
