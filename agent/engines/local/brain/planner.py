"""Plan claims as assertions from their parse trees and the brain's own vocabulary.

The planner never looks at the brain's facts, and copies the claimed answer without reading it, so it cannot
try questions until one matches.
"""

from collections.abc import Sequence
from dataclasses import dataclass

from secondsource.agent.engines.local.brain.draft import Draft, Unreadable
from secondsource.agent.engines.local.brain.omissions import is_partial, obstacle_to
from secondsource.agent.engines.local.brain.verb_phrases import Clauses
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.assertion import Reading
from secondsource.schemas.claim import Claim

_MOST_READINGS = 12
_LONGEST_CLAIM = 60


@dataclass(frozen=True)
class Plan:
    readings: tuple[Reading, ...] = ()
    """Rivals: the claim is settled only if they all end the same way."""
    obstacle: str = ""
    """Why there is no reading."""
    is_given: bool = False
    """The caller made it."""


def plan_claims(claims: Sequence[Claim], reader: Reader) -> list[Plan]:
    return [_plan(claim, reader) for claim in claims]


def _plan(claim: Claim, reader: Reader) -> Plan:
    sentences = reader.sentences(claim.text.rstrip(".") + ".", claim.context)
    if len(sentences) != 1 or len(sentences[0].words) > _LONGEST_CLAIM:
        return Plan(obstacle="so long a statement")
    readings: list[Reading] = []
    obstacles: list[str] = []
    waiting: list[list[int]] = [[]]
    while waiting:
        picks = waiting.pop(0)
        draft = Draft(sentences[0], claim.context, reader, picks)
        try:
            Clauses(draft).read_sentence()
            reading = draft.finish()
            if obstacle := obstacle_to(reading, claim.text, reader):
                return Plan(obstacle=obstacle)
            is_loose = reading.loose or is_partial(reading, claim.text, reader)
            readings.append(reading.model_copy(update={"loose": is_loose}))
        except Unreadable as error:
            obstacles.append(str(error))
        taken = picks + [0] * (len(draft.forks) - len(picks))
        waiting += [
            [*taken[:turn], option]
            for turn in range(len(picks), len(draft.forks))
            for option in range(1, draft.forks[turn])
        ]
        if len(readings) + len(obstacles) + len(waiting) > _MOST_READINGS:
            return Plan(obstacle="which of many readings is meant")
    return Plan(tuple(dict.fromkeys(readings)), "" if readings else obstacles[0])
