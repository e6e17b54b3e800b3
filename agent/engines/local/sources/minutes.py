"""Minutes: who was there, and who speaks, where a list gives full names and the notes only first names."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace

from secondsource.tools.documents.sources.records import Unit
from secondsource.tools.documents.sources.speakers import NAME
from secondsource.tools.text.terms import cue

_FULL_NAME = re.compile(r"[A-ZÀ-Þ][\w'’-]+(?: (?:[a-z]{2,3} ){0,2}[A-ZÀ-Þ][\w'’-]*\.?){1,3}")
_LABEL = re.compile(rf"(?P<name>{NAME})(?: \([^()]*\))?(?:[:,]| [—–-]|$)\s*")
_REMARK = re.compile(r"\([^()]*\)")
_CAPITALISED = re.compile(r"(?<![\w@/-])[A-ZÀ-Þ][\w-]+(?! [A-ZÀ-Þ]|\w)")
_LONGEST_ENTRY = 12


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
