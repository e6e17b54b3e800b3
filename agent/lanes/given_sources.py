"""The source lane as the flow meets it: the user's sources, and whichever engine judges."""

from collections.abc import Callable, Sequence
from functools import partial

from secondsource.agent.engine import Engine
from secondsource.agent.extraction.asides import is_colour
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.errors import ModelUnavailable
from secondsource.schemas.verdict import Reason, Verdict
from secondsource.tools.models.entailment import Entailment
from secondsource.tools.sources.records import Source


class GivenSources:
    def __init__(
        self, sources: Sequence[Source], entailment: Callable[[str], Entailment], reader: Reader
    ) -> None:
        """`entailment` gives the model for a language."""
        from secondsource.agent.lanes.source.lane import SourceLane

        self.sources, self.reader = sources, reader
        self._lane = SourceLane(sources, entailment)
        self._fields = {
            (source.name, unit.place)
            for source in sources
            for unit in source.units
            if source.kind == "record" and not (isinstance(unit.value, str) and " " in unit.value.strip())
        }

    def verify(self, claims: Sequence[Claim], text: str, lang: str, engine: Engine) -> dict[Claim, Verdict]:
        judge = None if engine.name == "local" else partial(engine.judge, reader=self.reader)
        try:
            verdicts = self._lane.verify(claims, text, lang, self.reader.today, judge)
        except ModelUnavailable as error:
            verdicts = [Verdict(notes=(str(error),))] * len(claims)
        pairs = zip(claims, verdicts, strict=True)
        return {
            claim: self._or_colour(claim, verdict) if lang == "en" else verdict for claim, verdict in pairs
        }

    def rests_on_fields(self, verdict: Verdict) -> bool:
        """A record's fields are data. Its free text is a source like any other."""
        decisive = [receipt for receipt in verdict.receipts if receipt.stance != "context"]
        return bool(decisive) and all((receipt.source, receipt.place) in self._fields for receipt in decisive)

    def _or_colour(self, claim: Claim, verdict: Verdict) -> Verdict:
        if verdict.reason is not Reason.NOT_COVERED or verdict.unattested:
            return verdict
        sentences = self.reader.sentences(claim.text)
        colour = all(is_colour([word.token for word in sentence.words]) for sentence in sentences)
        return verdict.model_copy(update={"reason": Reason.COLOUR}) if colour else verdict
