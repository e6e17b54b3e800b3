"""What the pre-flight finds."""

from typing import Literal

from secondsource.schemas.base import Value

EntityKind = Literal["person", "date", "place", "event", "organisation", "other"]


class Entity(Value):
    start: int
    end: int
    text: str
    kind: EntityKind
    attested: bool
    source: str = ""
    """The name of a source that attests it."""
    place: str = ""
    """Where in that source."""


class PreFlight(Value):
    schema_version: Literal[1] = 1
    verdict: Literal["PASS", "REFUSE-TO-RENDER"]
    unattested: list[Entity]
    """Worst first."""
    attested: list[Entity]
    """In the order of the text."""

    @property
    def passed(self) -> bool:
        return self.verdict == "PASS"
