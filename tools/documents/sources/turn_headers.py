"""The lines with which meeting software opens a turn, rewritten as the usual `[0:12] Name:`."""

import re
from collections.abc import Sequence
from itertools import pairwise

from secondsource.tools.documents.sources.speakers import CLOCK, NAME

_TIME = rf"[\[(]?(?P<time>{CLOCK})(?:[.,]\d+)?(?: ?[AP]M)?[\])]?"
_WHO = rf"\*{{0,2}}\[?(?P<name>{NAME})(?:, (?P<given>{NAME}))?(?: \([^()]{{1,40}}\))?\]?\*{{0,2}}"
_HEADERS = (
    rf"{_WHO}\s+(?:[-–|] )?{_TIME}\*{{0,2}}",
    rf"{_TIME}\s+(?:[-–|] |From\s+)?{_WHO}(?:\s+to\s[^:]{{1,60}}:)?",
    rf"(?=\S+ \S){_WHO}",
)
_ANY_HEADER = re.compile(rf".+  ({CLOCK})")
_CUE_TIMES = re.compile(r"\d+:\d+:[\d.]+ --> \d+:\d+:[\d.]+")
_FROM_ZERO = re.compile(r"00?:")
_LONGEST_HEADER = 100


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
