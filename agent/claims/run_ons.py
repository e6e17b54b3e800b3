"""Sentences too long to parse. Cutting one anywhere could part a claim from its "not", so none is read."""

from collections.abc import Sequence

from secondsource.agent.inputs import Unread
from secondsource.schemas.claim import Stretch
from secondsource.tools.documents.blocks import LONGEST_BLOCK, Block

RUN_ON = f"It is part of a sentence of over {LONGEST_BLOCK:,} characters. Break that into shorter ones."


def unread_run_ons(blocks: Sequence[Block]) -> tuple[Unread, ...]:
    spans = (block.extent for block in blocks if block.runs_on)
    return tuple(Unread(Stretch(start=start, end=end), RUN_ON) for start, end in spans)
