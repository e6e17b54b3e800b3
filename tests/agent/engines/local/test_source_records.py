"""A record's flags and opening hours, which code settles with no model."""

import json
from datetime import date

import pytest

from secondsource.agent.engines.local.sources.lane import SourceLane
from secondsource.schemas.claim import Claim
from secondsource.tools.documents.sources.load import load_sources

POOL = {
    "name": "Orla Lido",
    "opening": dict.fromkeys(("mon", "tue", "wed", "thu"), "07:00-21:00")
    | {"fri": "7:0-22:30", "sat": "9am - 5pm", "sun": "closed"},
    "hasSauna": True,
    "towel_hire": "no",
    "creche": None,
    "access": {"ramp": True, "lift": False},
    "water": {"heated": True, "salty": False},
    "bathersLockers": True,
    "bathersHairDryers": True,
    "bathersShowers": False,
}


class AskedAModel(Exception):
    pass


def no_model(lang):
    raise AskedAModel


def level_of(wording, record=POOL):
    lane = SourceLane(load_sources([{"name": "pool.json", "text": json.dumps(record)}]), no_model)
    [verdict] = lane.verify([Claim(start=0, end=len(wording), text=wording)], wording, "en", date(2026, 3, 1))
    return verdict.level


@pytest.mark.parametrize(
    ("claim", "level"),
    [
        ("Orla Lido has a sauna, lockers and hairdryers", 2),
        ("It offers ramp access but no lift access", 2),
        ("Showers and towel hire are not available", 2),
        ("There is no information about a creche", 2),
        ("It has a sauna and showers", 5),
        ("It has no showers or lockers", 5),
        ("It has no showers, but it offers towel hire", 5),
        ("The pool is salty", 5),
        ("It has a creche", 3),
        ("It has no creche", 3),
        ("It is open from 7 am to 9 pm Monday to Thursday, and 9:00 to 17:00 on Saturdays", 2),
        ("It is open on weekdays from 7:00 to 21:00, except Friday when it closes at 10:30 pm", 2),
        ("It is open every day except Sunday", 2),
        ("It is closed on Sundays", 2),
        ("It is open seven days a week", 5),
        ("It is open Monday through Friday from 7 am to 9 pm", 5),
        ("It is closed on Saturdays", 5),
    ],
)
def test_fields_settle(claim, level):
    assert level_of(claim) == level


@pytest.mark.parametrize(
    "claim",
    ["It has a sauna and a diving board", "It is closed on Sundays for cleaning", "I got a lift there"],
)
def test_fields_do_not_settle_what_goes_beyond_them(claim):
    with pytest.raises(AskedAModel):
        level_of(claim)


def test_a_flag_belongs_to_its_own_item():
    pools = {"pools": [{"name": "Orla", "sauna": True}, {"name": "Tolby", "sauna": False}]}
    assert (level_of("Orla has a sauna", pools), level_of("Tolby has a sauna", pools)) == (2, 5)
