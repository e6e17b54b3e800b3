"""Claims that differ from their source in one detail."""

from datetime import date

import pytest

from secondsource.agent.engines.local.sources.lane import SourceLane
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Reason
from secondsource.tools.documents.sources.load import load_sources
from secondsource.tools.models.entailment import load_entailment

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


def test_a_sentence_that_opens_with_a_pronoun_is_found_among_many_like_it():
    alike = "".join(f"Depot {n} is new. It employs 85 people.\n\n" for n in range(100, 130))
    named = "".join(f"Kelby Works owns lane {n}.\n\n" for n in range(100, 130))
    source = f"{alike}{named}Kelby Works is a mill. It employs 85 people."
    verdict = verdict_on("Kelby Works employs 85 people", source)
    assert verdict.level <= 2
    assert {receipt.line for receipt in verdict.receipts} == {source.count("\n") + 1}


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_a_citation_counts_on_the_next_line_of_a_wrapped_sentence(line_end):
    source = {"text": "[1] The mill opened in 1987.\n[2] The quay is long."}
    lane = SourceLane(load_sources(source), lambda lang: load_entailment())
    claim = Claim(start=0, end=23, text="The mill opened in 1987")
    text = f"{claim.text}, and it is{line_end}old{line_end}[2]."
    [verdict] = lane.verify([claim], text, "en", date(2026, 3, 1))
    assert verdict.drift == "wrong_citation"


@pytest.mark.parametrize(
    ("others", "day", "passes"),
    [
        ("The quay shut on 31/01/2020.", "3 April 2024", True),
        ("The quay shut on 31/01/2020.", "4 March 2024", False),
        ("The quay shut on 01/31/2020.", "3 April 2024", False),
        ("The quay shut on 01/31/2020.", "4 March 2024", True),
    ],
)
def test_a_sources_other_dates_show_whether_the_day_comes_first(others, day, passes):
    verdict = verdict_on(f"The mill opened on {day}", f"The mill opened on 03/04/2024.\n\n{others}")
    assert (verdict.level <= 2) is passes


def test_a_date_with_two_readings_confirms_neither():
    source = "The mill was opened on 03/04/2024."
    for day in ("3 April 2024", "4 March 2024"):
        assert verdict_on(f"The mill opened on {day}", source).reason is Reason.AMBIGUOUS
    for when in ("on 03/04/2024", "in 2024"):
        assert verdict_on(f"The mill opened {when}", source).level <= 2
