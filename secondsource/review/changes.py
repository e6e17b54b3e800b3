"""What the operator's edits have changed, line by line and word by word."""

import re
from difflib import SequenceMatcher
from typing import Literal, NamedTuple

from secondsource.tools.documents.markup import LINE_END

_WORD = re.compile(r"\w+(?:[.,]\d+)*|\s+|.")
_CONTEXT = 120


class Words(NamedTuple):
    fate: Literal["kept", "removed", "added"]
    text: str


class ChangedLines(NamedTuple):
    line: int
    """In the original."""
    words: list[Words]


def changed_lines(old: str, new: str) -> list[ChangedLines]:
    ours, theirs = LINE_END.split(old), LINE_END.split(new)
    return [
        ChangedLines(start + 1, _compared("\n".join(ours[start:end]), "\n".join(theirs[first:last])))
        for kind, start, end, first, last in SequenceMatcher(None, ours, theirs).get_opcodes()
        if kind != "equal"
    ]


def _compared(old: str, new: str) -> list[Words]:
    ours, theirs = _WORD.findall(old.strip()), _WORD.findall(new.strip())
    found = []
    for kind, start, end, first, last in SequenceMatcher(None, ours, theirs).get_opcodes():
        was, now = "".join(ours[start:end]), "".join(theirs[first:last])
        if kind != "equal":
            found += [Words("removed", was), Words("added", now)]
        else:
            is_long = len(was) > 3 * _CONTEXT
            found.append(Words("kept", f"{was[:_CONTEXT]} … {was[-_CONTEXT:]}" if is_long else was))
    return [each for each in found if each.text]
