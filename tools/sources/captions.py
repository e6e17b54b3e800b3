"""WebVTT and SRT, with cues joined so that a sentence may span several."""

import html
import re
from collections.abc import Iterator
from itertools import pairwise

from secondsource.tools.sources.passages import Passage, composed, units_of, with_plain_spaces
from secondsource.tools.sources.records import Unit
from secondsource.tools.sources.speakers import TURN, find_speakers

TIMING = re.compile(r"^[ \t]*(?:(\d{1,3}):)?(\d\d):(\d\d)[.,]\d{1,3} *--> *[\d:.,]+", re.M)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^<>]*)>")
_STYLING = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}")
_NEW_VOICE = re.compile(r">> ?|- (?![\da-z])")
_LONGEST_TURN = 600


def _lines(text: str) -> Iterator[tuple[str, str]]:
    """Each spoken line with its cue's time."""
    time = latest = ""
    is_fresh = False
    for line, below in pairwise([*(line.strip() for line in text.splitlines()), ""]):
        if timing := TIMING.match(line):
            time, is_fresh = f"{int(timing[1] or 0):02}:{timing[2]}:{timing[3]}", True
        elif not is_fresh and line.startswith(("NOTE", "STYLE", "REGION")) and line.split()[0].isupper():
            time = ""
        elif time and line and not _is_cue_name(line, below):
            # Rolling captions open each cue with the last line of the one before.
            if not (is_fresh and _STYLING.sub("", line) == latest and "<v" not in line):
                yield line, time
            latest, is_fresh = _STYLING.sub("", line), False


def _is_cue_name(line: str, below: str) -> bool:
    return bool(TIMING.match(below)) and not line.endswith((".", "?", "!"))


def read_captions(text: str) -> list[Unit]:
    spoken = [
        (piece, time)
        for line, time in _lines(with_plain_spaces(composed(text)))
        for piece in re.split(r"(?=<v[ .])", line)
        if piece.strip()
    ]
    lines = [_STYLING.sub("", line) for line, _ in spoken]
    # A caption's line is cut to fit the screen, so it need not end as a sentence does.
    wrapped = {at for at, line in enumerate(lines[1:]) if not TURN.match(line)}
    speakers = find_speakers(lines, wrapped)
    turns: list[tuple[Passage, list[str]]] = []
    speaker, length = "", 0
    for line, time in spoken:
        named, said = _voice(line, speakers)
        is_long = length > _LONGEST_TURN and turns[-1][1][-1].endswith((".", "?", "!"))
        if not turns or is_long or named not in (None, speaker) or named == "":
            speaker, length = speaker if named is None else named, 0
            turns.append((Passage("", time, speaker=speaker), []))
        turns[-1][0].later_places.append((length, time))
        turns[-1][1].append(said)
        length += len(said) + 1
    for passage, said_in_turn in turns:
        passage.text = "".join(said + ("\n" if said.endswith("-") else " ") for said in said_in_turn)
    return list(units_of(passage for passage, _ in turns))


def _voice(line: str, speakers: frozenset[str]) -> tuple[str | None, str]:
    """Who starts to speak (empty if unnamed, None if nobody new), and the words."""
    voice = _VOICE.match(line)
    said = html.unescape(_STYLING.sub("", line)).strip()
    if voice:
        return html.unescape(voice[1]).strip(), said
    change = _NEW_VOICE.match(said)
    said = said[change.end() :] if change else said
    turn = TURN.match(said)
    if turn and (change or turn["name"] in speakers or turn["name"].isupper()):
        return turn["name"], said[turn.end() :]
    return "" if change else None, said
