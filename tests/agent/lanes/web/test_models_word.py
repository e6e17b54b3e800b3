"""With a model, a claim is searched for only if the model also calls it public."""

import pytest
from scripted_model import Fact, scripted

from secondsource import Settings
from secondsource.schemas.errors import EngineError

PUBLIC = Fact("The Skerrow Lighthouse is made of granite.")
SECRET = Fact("Quillmere Holdings is buying Oxbarrow Mills.")


def only_the_lighthouse(item, _):
    return {"public": "Skerrow" in item["claim"]}


def fail(asked):
    if "searches" in asked.steps:
        raise EngineError("The model is down.")


@pytest.fixture
def rig(web):
    with scripted(Settings(web=web.settings(public_names=["Oxbarrow Mills", "Tarn"])), web=True) as opened:
        yield opened


def test_what_it_calls_private_stays_at_home(rig, web):
    report = rig.check(PUBLIC, SECRET, twists={"searches": only_the_lighthouse})
    sent = " ".join(map(str, web.requests))
    assert ("Skerrow" in sent, "Quillmere" in sent, "Oxbarrow" in sent) == (True, False, False)
    assert (report.decision, report.claims[1].level) == ("block", 3)
    assert "did not take it for a public matter" in report.claims[1].notes[-1]
    [asked] = rig.model.requests("searches")
    assert [each.get("declared public") for each in asked.steps["searches"]] == [None, ["Oxbarrow Mills"]]


@pytest.mark.parametrize("script", [{"before": fail}, {"twists": {"searches": lambda *_: None}}])
def test_a_failure_or_no_answer_sends_nothing_and_passes_nothing(rig, web, script):
    report = rig.check(PUBLIC, SECRET, **script)
    assert (web.requests, report.queries, report.decision) == ([], (), "incomplete")


def test_it_cannot_release_what_the_rules_keep_at_home(rig, web):
    rig.check(Fact("We are buying Quillmere Holdings."))
    assert (web.requests, rig.model.requests("searches")) == ([], [])


def test_it_is_not_asked_without_the_web():
    with scripted(sources={"name": "notes", "text": "It rained."}) as rig:
        rig.check(PUBLIC)
        assert rig.model.asked and not rig.model.requests("searches")
