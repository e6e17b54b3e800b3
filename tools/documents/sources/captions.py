"""WebVTT and SRT, with cues joined so that a sentence may span several."""

import html
import re
from collections.abc import Iterator

from secondsource.schemas.errors import InputError
from secondsource.tools.documents.sources.records import Unit
from secondsource.tools.documents.sources.segments import Segment, composed, units_of, with_plain_spaces
from secondsource.tools.documents.sources.speakers import TURN, find_speakers

TIMING = re.compile(r"^[ \t]*(?:\d{1,3}:)?\d\d:\d\d[.,]\d{1,3} *--> *[\d:.,]+", re.M)
_SRT_TIMES = re.compile(r"^([\d:]+),(\d+ *--> *[\d:]+)[.,]", re.M)
_CUE_NUMBER = re.compile(r"^\d+\n+(?=[\d:.]+ *-->)", re.M)
_GAP_IN_A_CUE = re.compile(r"\n\n++(?!(?:NOTE|STYLE|REGION)\b|(?:.*[^.?!\n]\n)?[\d:.]+ *-->)")
_SPOKEN_ARROW = re.compile(r"^(?!\d+:\d).*-->.*", re.M)
_VOICE = re.compile(r"<v(?:\.[\w.-]+)? +([^<>]*)>")
_STYLING = re.compile(r"</?[a-z\d][^<>]*>|\{\\[^{}]*\}")
_NEW_VOICE = re.compile(r">> ?|- (?![\da-z])")
_LONGEST_TURN = 600


def _as_webvtt(text: str) -> str:
    """SRT is WebVTT with commas in its times. Slips that would cost a cue its words are put right too."""
    text = "\n".join(line.strip() for line in text.splitlines())
    text = _CUE_NUMBER.sub("\n", _SRT_TIMES.sub(r"\1.\2.", text))
    return "WEBVTT\n\n" + _SPOKEN_ARROW.sub(
        lambda line: line[0].replace("-->", "--&gt;"), _GAP_IN_A_CUE.sub("\n", text)
    )


def _lines(text: str, name: str) -> Iterator[tuple[str, str]]:
    """Each spoken line with its cue's time."""
    import webvtt

    tidied = _as_webvtt(text)
    try:
        cues = webvtt.from_string(tidied).captions
    except webvtt.errors.MalformedCaptionError as error:
        raise InputError(f"Cannot read the captions in {name}: {error}. Correct that time.") from error
    if len(cues) < sum("-->" in line for line in tidied.split("\n")):
        raise InputError(f"A cue in {name} has times that cannot be read. Write them as 00:01:02.500.")
    latest = ""
    for cue in cues:
        for index, line in enumerate(cue.lines):
            # Rolling captions open each cue with the last line of the one before.
            if index or _STYLING.sub("", line) != latest or "<v" in line:
                yield line, cue.start.partition(".")[0]
            latest = _STYLING.sub("", line)


def read_captions(text: str, name: str) -> list[Unit]:
    spoken = [
        (piece, time)
        for line, time in _lines(with_plain_spaces(composed(text)), name)
        for piece in re.split(r"(?=<v[ .])", line)
        if piece.strip()
    ]
    lines = [_STYLING.sub("", line) for line, _ in spoken]
    # A caption's line is cut to fit the screen, so it need not end as a sentence does.
    wrapped = {at for at, line in enumerate(lines[1:]) if not TURN.match(line)}
    speakers = find_speakers(lines, wrapped)
    turns: list[tuple[Segment, list[str]]] = []
    speaker, length = "", 0
    for line, time in spoken:
        named, said = _voice(line, speakers)
        is_long = length > _LONGEST_TURN and turns[-1][1][-1].endswith((".", "?", "!"))
        if not turns or is_long or named not in (None, speaker) or named == "":
            speaker, length = speaker if named is None else named, 0
            turns.append((Segment("", time, speaker=speaker), []))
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
