"""The scripted model, as a user's test has it."""

import pytest
from sample_brain import levels

from secondsource import InputError, Settings, fact_check
from secondsource.testing import ScriptedModel

LOG = {"name": "log", "text": "The Orrin ferry carried 412 passengers in March. Ines Vorr is its captain."}
TRIPS = [{"name": "trips", "csv": "id,passengers\n1,400\n2,12\n"}]
TRUE, FALSE = "In March the Orrin ferry took 412 people.", "Tom Abel is the captain."


def check(text, model, **evidence):
    return fact_check(text, model=model, settings=Settings(), **evidence or {"sources": LOG})


def test_it_reads_as_it_is_told_and_serves_one_check_after_another():
    model = ScriptedModel(
        supported={TRUE: "412 passengers"}, contradicted={FALSE: "Ines Vorr"}, opinions=["What a month!"]
    )
    report = check(f"{TRUE} What a month!", model)
    assert (report.decision, report.engine, report.model) == ("ship", "model", model.identity)
    assert report.usage.requests == len(model.requests) > 0
    report = check(f"{FALSE} The ferry is 30 years old.", model)
    assert (report.decision, [level >= 5 for level in levels(report)]) == ("block", [True, False])


def test_code_still_checks_what_it_says():
    wrong = TRUE.replace("412", "530")
    assert check(wrong, ScriptedModel(supported={wrong: "412 passengers"})).decision == "block"


@pytest.mark.parametrize(("figure", "decision"), [("412", "ship"), ("530", "block")])
def test_its_query_is_really_run(figure, decision):
    sentence = f"We carried {figure} passengers."
    model = ScriptedModel(queries={sentence: (figure, "SELECT sum(passengers) FROM trips")})
    report = check(sentence, model, tables=TRIPS)
    assert report.decision == decision and "412" in report.claims[0].receipts[0].result


def test_an_outage():
    report = check(TRUE, ScriptedModel(error="The provider is down."))
    assert report.decision == "incomplete" and "The provider is down." in report.claims[0].notes[0]


def test_bad_arguments_are_named():
    with pytest.raises(InputError, match="as it is written"):
        ScriptedModel(queries={TRUE: ("413", "SELECT 1")})
    with pytest.raises(InputError, match="object is no model"):
        check(TRUE, object())
