"""The source lane as the local engine meets it: a verdict for each claim, whatever fails."""

import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING

from secondsource.agent.engines.local.extraction.asides import is_only_colour
from secondsource.agent.inputs import Extraction
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import AsideReason, Claim
from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.verdict import Reason, Verdict
from secondsource.tools.documents.sources.records import Source
from secondsource.tools.text.stretches import Stretches

if TYPE_CHECKING:
    from secondsource.tools.models.entailment import Entailment

_SEVERAL_WORDS = re.compile(r"\S +\S")


class GivenSources:
    def __init__(
        self, sources: Sequence[Source], entailment: Callable[[str], "Entailment"], reader: Reader
    ) -> None:
        """`entailment` gives the model for a language."""
        from secondsource.agent.engines.local.sources.lane import SourceLane

        self.sources, self.reader = sources, reader
        self._lane = SourceLane(sources, entailment)
        self._fields = {
            (source.name, unit.place)
            for source in sources
            for unit in source.units
            if source.kind == "record"
            and not (isinstance(unit.value, str) and _SEVERAL_WORDS.search(unit.value))
        }

    def verify(self, claims: Sequence[Claim], text: str, lang: str) -> dict[Claim, Verdict]:
        try:
            verdicts = self._lane.verify(claims, text, lang, self.reader.today)
        except (ModelUnavailable, EngineError) as error:
            verdicts = [Verdict(notes=(str(error),))] * len(claims)
        pairs = zip(claims, verdicts, strict=True)
        return {
            claim: self._or_colour(claim, verdict) if lang == "en" else verdict for claim, verdict in pairs
        }

    def denied(self, extraction: Extraction, text: str) -> dict[Claim, Verdict]:
        """What was set aside but goes against a source, as claims. No rule finds all that English implies."""
        claimed = Stretches(extraction.claims)
        remarks = [
            Claim(start=aside.start, end=aside.end, text=aside.text)
            for aside in claimed.clear_of(extraction.set_aside)
            if aside.reason is not AsideReason.CODE and " " in aside.text and not aside.text.endswith("?")
        ]
        try:
            return self._lane.denials(remarks, text, self.reader.today)
        except (ModelUnavailable, EngineError) as error:
            return dict.fromkeys(remarks, Verdict(notes=(str(error),)))

    def rests_on_fields(self, verdict: Verdict) -> bool:
        """A record's fields are data. Its free text is a source like any other."""
        decisive = [receipt for receipt in verdict.receipts if receipt.stance != "context"]
        return bool(decisive) and all((receipt.source, receipt.place) in self._fields for receipt in decisive)

    def _or_colour(self, claim: Claim, verdict: Verdict) -> Verdict:
        if verdict.reason is not Reason.NOT_COVERED or verdict.unattested:
            return verdict
        is_colour = is_only_colour(claim, self.reader)
        return verdict.model_copy(update={"reason": Reason.COLOUR}) if is_colour else verdict
