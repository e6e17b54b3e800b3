"""Claims that differ from their source in one detail, which the entailment model alone would grant."""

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
            "Ivo sold the mill in March and first wrote to Petra in April.",
            "The first letter to Petra came a month after Ivo sold the mill",
            "The first letter to Petra came a month before Ivo sold the mill",
        ),
        (
            "The rent is at a fixed price until 2029. Water is not fixed.",
            "The price of rent is locked in until 2029",
            "The prices of rent and water are locked in until 2029",
        ),
        (
            "The lido is open from June to September.",
            "The lido opens from June until September",
            "The lido opens from April until September",
        ),
        (
            "Orla lost the ring. It may have been the day of the regatta.",
            "Orla lost the ring",
            "Orla lost the ring on the day of the regatta",
        ),
        (
            "The last bus leaves at 9:15 pm.",
            "The last bus goes at 9.15 pm",
            "The last bus goes at 9.50 pm",
        ),
        (TOUR, "Boots, a map and a helmet are included", "Boots, a map and a packed lunch are included"),
    ],
    ids=["order", "item", "range", "doubt", "clock", "list"],
)
def test_one_changed_detail_is_told_apart(source, true, false):
    assert verdict_on(true, source).level <= 2
    assert verdict_on(false, source).level >= 3


def test_a_text_that_introduces_itself_says_nothing_to_check():
    assert verdict_on("Here is a short summary of the Fell Tour", TOUR).reason is Reason.COLOUR
    assert verdict_on("Here is a short summary of the Marsh Tour", TOUR).reason is not Reason.COLOUR
