"""The source lane as a user meets it: through `fact_check`."""

import pytest

from secondsource import Checker, InputError, fact_check

CALL = {"name": "call", "text": "The Dunlin ferry carries 80 passengers. It entered service in 2011."}
INVENTED = "The Dunlin ferry was christened by Orsolya Brandt."


def check(text, **evidence):
    return fact_check(text, engine="local", **(evidence or {"sources": [CALL]}))


def test_a_supported_claim_ships_with_its_quote():
    report = check("The Dunlin ferry carries 80 passengers.")
    (claim,) = report.claims
    assert (report.decision, claim.lane, claim.level) == ("ship", "source", 2)
    assert claim.receipts[0].quote in CALL["text"]


@pytest.mark.large_model
def test_an_invented_person_blocks_even_when_hedged():
    assert check("The Dunlin ferry was reportedly christened by Orsolya Brandt.").decision == "block"


@pytest.mark.large_model
def test_an_editorial_mark_lifts_a_p1_and_is_listed():
    report = check(f"<!-- editorial: I was there -->{INVENTED}<!-- /editorial -->")
    assert report.decision == "ship"
    assert [(f.severity, "I was there" in f.problem) for f in report.findings] == [("P2", True)]


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text",
    [f"<!-- editorial: -->{INVENTED}<!-- /editorial -->", f"<!-- editorial: I was there -->{INVENTED}"],
)
def test_a_mark_with_no_reason_or_no_end_is_void(text):
    report = check(text)
    assert report.decision == "block"
    assert "editorial mark on line 1 is ignored" in report.warnings[0]


@pytest.mark.large_model
def test_an_editorial_mark_does_not_lift_a_contradiction():
    text = "<!-- editorial: I counted -->The Dunlin ferry carries 200 passengers.<!-- /editorial -->"
    assert check(text).decision == "block"


@pytest.mark.large_model
def test_an_editorial_mark_never_covers_a_data_claim(brain_folder):
    report = check(
        "<!-- editorial: she told me -->Corin Ashdale sued Pellwick.<!-- /editorial -->", brain=brain_folder
    )
    assert (report.decision, report.claims[0].editorial) == ("block", "")


def test_a_source_cannot_outvote_the_brain(brain_folder):
    text = "Corin Ashdale founded Pellwick."
    report = check(text, brain=brain_folder, sources=[{"name": "rumour", "text": text}])
    assert (report.decision, report.claims[0].level) == ("block", 4)


@pytest.mark.large_model
def test_each_claim_goes_to_the_evidence_that_knows_it(brain_folder):
    report = check(
        "Nerys Halloway founded Pellwick. The Dunlin ferry carries 80 passengers.",
        brain=brain_folder,
        sources=[CALL],
    )
    assert (report.decision, [claim.lane for claim in report.claims]) == ("ship", ["data", "source"])


@pytest.mark.large_model
def test_an_open_checker_sees_an_edited_source(tmp_path):
    path = tmp_path / "call.txt"
    path.write_text(CALL["text"])
    with Checker(sources=path, engine="local") as checker:
        assert checker.check("The Dunlin ferry carries 80 passengers.").decision == "ship"
        path.write_text(CALL["text"].replace("80", "95"))
        assert checker.check("The Dunlin ferry carries 80 passengers.").decision == "block"


def test_spanish_is_detected_and_cut_into_sentences():
    text = (
        "# Qué ver\n\n¿Tienes prisa? El puente tiene siete arcos. La entrada es gratuita. Disfruta del paseo."
    )
    with Checker(engine="local") as checker:
        report = checker.extract(text)
    assert [text[c.start : c.end] for c in report.claims] == [
        "El puente tiene siete arcos.",
        "La entrada es gratuita.",
    ]


def test_the_local_engine_says_that_it_cannot_check_spanish_against_a_brain(brain_folder):
    report = fact_check(
        "Nerys Halloway fundó la empresa Pellwick.", brain=brain_folder, engine="local", lang="es"
    )
    assert (report.decision, report.claims[0].reason) == ("block", "cannot_plan")


def test_a_missing_source_is_bad_input(tmp_path):
    with pytest.raises(InputError, match=r"gone\.txt"):
        check("The ferry is blue.", sources=[tmp_path / "gone.txt"])
