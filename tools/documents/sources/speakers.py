"""Who is talking, in a transcript whose turns begin with a name."""

import re
from collections import Counter
from collections.abc import Container, Mapping, Sequence
from itertools import dropwhile, pairwise, takewhile

from secondsource.tools.documents.sources.tags import standing_named
from secondsource.tools.text.vocabulary import listed
from secondsource.tools.text.words import words

_CLOCK = r"\d{1,2}:\d\d(?::\d\d)?"
NAME = r"[A-ZÀ-Þ][\w.'’\#-]{0,30}(?:\s(?:[A-ZÀ-Þ\d][\w.'’-]{0,30}|de|del|van|von)){0,3}"
TURN = re.compile(
    rf"""(?:[\[(]?(?P<before>{_CLOCK})(?:[.,]\d+)?[\])]?\ (?:-\ )?)?\*{{0,2}}
    (?P<name>{NAME})\*{{0,2}}
    (?:\ ?[\[(](?:(?P<after>{_CLOCK})|[^()\[\]]{{1,40}})[\])])?\*{{0,2}}:\*{{0,2}}(?:\s+|$)""",
    re.X,
)
_LISTED = re.compile(r"\s*(?:[-*+•]|1[.)])\s")

_TIME = rf"[\[(]?(?P<time>{_CLOCK})(?:[.,]\d+)?(?: ?[AP]M)?[\])]?"
_WHO = rf"\*{{0,2}}\[?(?P<name>{NAME})(?:, (?P<given>{NAME}))?(?: \([^()]{{1,40}}\))?\]?\*{{0,2}}"
_HEADERS = (
    rf"{_WHO}\s+(?:[-–|] )?{_TIME}\*{{0,2}}",
    rf"{_TIME}\s+(?:[-–|] |From\s+)?{_WHO}(?:\s+to\s[^:]{{1,60}}:)?",
    rf"(?=\S+ \S){_WHO}",
)
_ANY_HEADER = re.compile(rf".+  ({_CLOCK})")
_CUE_TIMES = re.compile(r"\d+:\d+:[\d.]+ --> \d+:\d+:[\d.]+")
_FROM_ZERO = re.compile(r"00?:")
_LONGEST_HEADER = 100


def find_speakers(lines: Sequence[str], wrapped: Container[int] = ()) -> frozenset[str]:
    """The labels that are speakers: "Hours:" and "Source:" also open lines, but do not take turns.

    `wrapped` holds the positions of the lines that run on into the next.
    """
    labelled = {
        at: turn
        for at, line in enumerate(lines)
        if (turn := TURN.match(line.lstrip()))
        and _first_word(turn["name"]) not in listed("transcripts", "not_speakers")
        and standing_named(turn["name"]) == "plain"
    }
    # Wrapping may bring any name that stands before a colon to the start of a line.
    sure = {
        turn["name"]
        for at, turn in labelled.items()
        if at - 1 not in wrapped or _starts_afresh(lines[at - 1], lines[at])
    }
    labelled = {at: turn for at, turn in labelled.items() if turn["name"] in sure}
    turns = list(labelled.values())
    counts = Counter(turn["name"] for turn in turns)
    has_role = any(_first_word(name) in listed("transcripts", "roles") for name in counts)
    is_timed = any(turn["before"] or turn["after"] for turn in turns)
    spoken = [at for at in labelled if at in wrapped or _is_finished(_speech(lines, at, labelled))]
    alternates = any(one["name"] != other["name"] for one, other in pairwise(turns))
    recurs = alternates and max(counts.values()) > 1 and len(spoken) * 3 >= len(turns)
    return frozenset(counts) if has_role or is_timed or recurs else frozenset()


def _starts_afresh(above: str, line: str) -> bool:
    """The line above is finished, or had room for the next word."""
    return _is_finished(above) or len(above) + len(line.split()[0]) < len(line)


def _speech(lines: Sequence[str], at: int, labelled: Mapping[int, re.Match[str]]) -> str:
    """A label's own line or, if it stands alone, the last line of the paragraph under it."""
    if labelled[at].end() < len(lines[at].strip()):
        return lines[at]
    below = (lines[each] for each in takewhile(lambda each: each not in labelled, range(at + 1, len(lines))))
    paragraph = list(takewhile(str.strip, dropwhile(lambda line: not line.strip(), below)))
    return paragraph[-1] if paragraph and not _LISTED.match(paragraph[0]) else ""


def _first_word(name: str) -> str:
    return next(iter(words(name)), "")


def _is_finished(line: str) -> bool:
    return line.rstrip().endswith(tuple('.?!…"”'))


def with_plain_turns(lines: Sequence[str]) -> list[str]:
    """Line for line. Text in no such layout is left as it is."""
    written = {at: line.strip() for at, line in enumerate(lines) if line.strip()}
    short = {at: line for at, line in written.items() if len(line) <= _LONGEST_HEADER and line[-1] != "."}
    cues = {at for at, line in short.items() if _CUE_TIMES.fullmatch(line)}
    for layout in map(re.compile, _HEADERS):
        headers = {at: found for at, line in short.items() if (found := layout.fullmatch(line))}
        if _take_turns(headers, written, cues):
            plain = dict.fromkeys(cues, "") | {at: _label(header) for at, header in headers.items()}
            # A name of an unusual shape still ends the turn before it.
            others = {at: found for at, line in short.items() if (found := _ANY_HEADER.fullmatch(line))}
            plain = {at: f"[{found[1]}] Unknown Speaker:" for at, found in others.items()} | plain
            return [plain.get(at, line) for at, line in enumerate(lines)]
    return list(lines)


def _take_turns(headers: dict[int, re.Match[str]], written: dict[int, str], cues: set[int]) -> bool:
    """A timetable or a list of results also pairs names with times, but its names do not come back."""
    names = {_name(header) for header in headers.values()}
    if len(names) < 2:
        return False
    answered = sum(at in headers and below not in headers for at, below in pairwise(written))
    is_recorded = bool(cues) or _FROM_ZERO.match(_time(headers[min(headers)]))
    recur = 3 * len(names) <= 2 * len(headers)
    return bool(is_recorded or recur) and answered >= 0.9 * len(headers)


def _name(header: re.Match[str]) -> str:
    return f"{header['given']} {header['name']}" if header["given"] else header["name"]


def _time(header: re.Match[str]) -> str:
    return header.groupdict().get("time", "")


def _label(header: re.Match[str]) -> str:
    return f"[{_time(header)}] {_name(header)}:".removeprefix("[] ")
