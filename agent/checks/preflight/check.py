"""The pre-flight of a whole document."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from datetime import date
from itertools import accumulate

from secondsource.agent.checks.preflight.attestation import Attestation
from secondsource.agent.checks.preflight.entities import Entity, PreFlight
from secondsource.tools.documents.blocks import Block, read_blocks
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.clauses import Break, clause_spans
from secondsource.tools.text.sentences import sentence_spans

_WORST_FIRST = ("person", "event", "date", "place", "organisation", "other")
# Parts blocks, so that no sentence or name runs from one into the next.
_BETWEEN_BLOCKS = " |\n"


def pre_flight(script: str, sources: Sequence[Source], lang: str, today: date) -> PreFlight:
    blocks = [block for block in read_blocks(script) if block.kind != "code"]
    text = _BETWEEN_BLOCKS.join(block.text for block in blocks)
    starts = [0, *accumulate(len(block.text) + len(_BETWEEN_BLOCKS) for block in blocks)]
    clauses = sorted(_clause_starts(blocks, starts))
    attested: list[Entity] = []
    missing: list[tuple[int, Entity]] = []
    for entity in Attestation(sources).entities(text, lang, today):
        index = bisect_right(starts, entity.start) - 1
        start, end = blocks[index].locate(entity.start - starts[index], entity.end - starts[index])
        placed = entity.model_copy(update={"start": start, "end": end})
        if entity.attested:
            attested.append(placed)
        else:
            missing.append((bisect_right(clauses, entity.start), placed))
    return PreFlight(
        verdict="REFUSE-TO-RENDER" if missing else "PASS", attested=attested, unattested=_ranked(missing)
    )


def _clause_starts(blocks: list[Block], starts: list[int]) -> Iterator[int]:
    for block, offset in zip(blocks, starts, strict=False):
        yield from (offset + start for start, _ in sentence_spans(block.text))
        yield from (offset + start for start, _ in clause_spans(block.text, Break.STATEMENT))


def _ranked(missing: list[tuple[int, Entity]]) -> list[Entity]:
    """An invented person at an invented event is a whole invented scene, the worst kind."""
    people, events = (
        {clause for clause, entity in missing if entity.kind == kind} for kind in ("person", "event")
    )
    scenes = people & events

    def rank(pair: tuple[int, Entity]) -> tuple[int, int]:
        clause, entity = pair
        in_scene = clause in scenes and entity.kind in ("person", "event")
        return -1 if in_scene else _WORST_FIRST.index(entity.kind), entity.start

    return [entity for _, entity in sorted(missing, key=rank)]
