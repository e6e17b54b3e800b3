"""The engine for a model that may be weak, and could otherwise ship a text by finding nothing in it."""

from dataclasses import replace

from secondsource.agent.engines.model.engine import ModelEngine
from secondsource.agent.inputs import Evidence, Request, Unread, Verified
from secondsource.schemas.claim import AsideReason, Stretch
from secondsource.tools.values.dates import Period, find_figures

_NO_FACT = (AsideReason.OPINION, AsideReason.RHETORIC)
_ALL_SET_ASIDE = (
    "The model set aside every figure of the text. Use a stronger model, or have a person read it."
)


class WaryEngine(ModelEngine):
    def verify(self, request: Request, evidence: Evidence) -> Verified:
        """Where no claim holds a figure, a figure that was taken for opinion or rhetoric is left unread."""
        verified = super().verify(request, evidence)
        found = verified.extraction

        def has_figure(text: str) -> bool:
            figures = find_figures(text, evidence.reader.today, request.lang)
            # Beside claims, a date alone is most often a title's.
            return any(not (found.claims and isinstance(each, Period)) for each in figures)

        if any(has_figure(claim.text) for claim in found.claims):
            return verified
        skipped = [each for each in found.set_aside if each.reason in _NO_FACT and has_figure(each.text)]
        unread = [Unread(Stretch(start=each.start, end=each.end), _ALL_SET_ASIDE) for each in skipped]
        kept = tuple(each for each in found.set_aside if each not in skipped)
        return replace(verified, extraction=replace(found, set_aside=kept, unread=(*found.unread, *unread)))
