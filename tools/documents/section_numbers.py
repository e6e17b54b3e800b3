"""Tells the numbers of sections from figures that open a heading: they count on from one another."""

import re
from collections.abc import Sequence
from dataclasses import replace

from secondsource.tools.documents.blocks import Block

_NUMBER = re.compile(r"(\d{1,2}(?:\.\d{1,2})*)([.)]?) (?=\S)")
# "1 Death" and "2 Injuries" count on too.
_FEWEST_BARE = 3


def without_section_numbers(blocks: Sequence[Block]) -> list[Block]:
    """The blocks, with "Method" for each "2.1 Method" among them and among their headings."""
    numbered: dict[str, re.Match[str]] = {}
    latest: tuple[int, ...] = ()
    for block in blocks:
        if block.kind == "heading" and (found := _NUMBER.match(block.text)):
            number = tuple(map(int, found[1].split(".")))
            if _follows(number, latest) and (found[2] or not block.text[found.end()].islower()):
                numbered[block.text], latest = found, number
    if len(numbered) < _FEWEST_BARE and not any(each[2] for each in numbered.values()):
        return list(blocks)

    def skipped(title: str) -> int:
        return numbered[title].end() if title in numbered else 0

    return [
        replace(
            block.after(skipped(block.text)) if block.kind == "heading" else block,
            headings=tuple(title[skipped(title) :] for title in block.headings),
        )
        for block in blocks
    ]


def _follows(number: tuple[int, ...], latest: tuple[int, ...]) -> bool:
    """Whether it starts a count, or is the next within the latest section or one around that."""
    depth = len(number) - 1
    return number[:depth] == latest[:depth] and number[-1] in (1, (*latest, 0)[depth] + 1)
