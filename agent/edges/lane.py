"""The edge lane's front door."""

import re
from collections.abc import Callable, Sequence
from functools import cache, partial

from secondsource.agent.edges.linking import Mention, link
from secondsource.agent.edges.local import LocalJudge
from secondsource.agent.edges.statement import Statement
from secondsource.agent.edges.store import Store
from secondsource.agent.engine import Engine
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.edge import Edge
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.verdict import Level, Verdict
from secondsource.tools.models.entailment import Entailment

_BREAK = re.compile(r"(?<=[.!?])[\"”’)]*\s+(?=[^a-z])|\s*\n\s*|\s*\|\s*")
_LOOK_BACK = 600


class EdgeLane:
    """Judges claims against a fixed list of edges, which are indexed once.

    Args:
        entailment: The model for a language.
        reader: One with no brain.
    """

    def __init__(
        self, edges: Sequence[Edge], entailment: Callable[[str], Entailment], reader: Reader
    ) -> None:
        self.edges, self.reader = edges, reader
        self._store = Store(edges, reader.english, reader.today)
        self._local = LocalJudge(partial(entailment, "en"))

    def verify(self, claims: Sequence[Claim], text: str, lang: str, engine: Engine) -> dict[Claim, Verdict]:
        mentions = link(text, self._store, lang)
        breaks = [
            0,
            *(found.end() for found in _BREAK.finditer(text) if not _inside(found.start(), mentions)),
            len(text),
        ]

        @cache
        def hear(wording: str, start: int) -> Verdict:
            earlier = [each for each in mentions if start - _LOOK_BACK <= each.start < start]
            return self._local.hear(Statement(wording, self._store, lang, earlier))

        found = {}
        for claim in claims:
            start = max(at for at in breaks if at <= claim.start)
            end = min(at for at in breaks if at >= claim.end)
            try:
                whole = hear(text[start:end].strip(), start)
                found[claim] = (
                    whole if whole.level is Level.LIKELY_ACCURATE else hear(f"{claim.text}.", claim.start)
                )
            except (ModelUnavailable, EngineError) as error:
                found[claim] = Verdict(notes=(str(error),))
        return found


def _inside(at: int, mentions: Sequence[Mention]) -> bool:
    return any(mention.start < at < mention.end for mention in mentions)
