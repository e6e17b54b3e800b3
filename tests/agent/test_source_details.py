"""Claims that differ from their source in one detail."""

from datetime import date

import pytest

from secondsource.agent.lanes.source.lane import SourceLane
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Reason
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.sources.load import load_sources

TOUR = '{"name": "Fell Tour", "included": ["Boots", "Map", "Helmet"]}'


def verdict_on(wording, source):
    lane = SourceLane(load_sources({"name": "notes", "text": source}), lambda lang: load_entailment())
    claim = Claim(start=0, end=len(wording), text=wording)
    [verdict] = lane.verify([claim], f"{wording}.", "en", date(2026, 3, 1))
    return verdict


@pytest.mark.parametrize(
    ("source", "true", "false"),
    [
        (
            "The lido is open from June to September.",
            "The lido opens from June until September",
            "The lido opens from April until September",
        ),
        (
            "The last bus leaves at 9:15 pm.",
            "The last bus goes at 9.15 pm",
            "The last bus goes at 9.50 pm",
        ),
        (TOUR, "Boots, a map and a helmet are included", "Boots, a map and a packed lunch are included"),
    ],
    ids=["range", "clock", "list"],
)
def test_one_changed_detail_is_told_apart(source, true, false):
    assert verdict_on(true, source).level <= 2
    assert verdict_on(false, source).level >= 3


def test_a_text_that_introduces_itself_says_nothing_to_check():
    assert verdict_on("Here is a short summary of the Fell Tour", TOUR).reason is Reason.COLOUR
    assert verdict_on("Here is a short summary of the Marsh Tour", TOUR).reason is not Reason.COLOUR
