from datetime import date

import pytest

from secondsource.agent.lanes.web.votes import falls_short, off_the_point

BOTH = "It reported revenue of $9 million on GMV of $60 million."


@pytest.mark.parametrize(
    ("claim", "passage", "objection"),
    [
        ("It had revenue of $9 million", BOTH, ""),
        ("It had revenue of $60 million", BOTH, "GMV"),
        ("It had revenue of $9 million", "On GMV of $60 million, it made $9 million in net sales.", ""),
        ("It had revenue of $9 million", "Its annual recurring revenue is $9 million.", "recurring"),
        ("It had revenue of $9 million in 2024", "Revenue was $8 million in 2023.", "another date"),
        ("It opened in 1950", "It opened in 1932.", ""),
        ("Edda invented the pump", "Edda patented the pump.", "patenting"),
        ("Edda invented the pump", "Edda is the inventor of the pump.", ""),
        ("Edda invented the pump", "Edda sold the pump.", "inventing"),
        ("Moss causes decay", "Moss is linked to decay, because roofs are damp.", "cause"),
        ("Moss causes decay", "The decay is due to moss.", ""),
        ("It is the largest mill", "It is the largest mill by output.", "by output"),
        ("It is the largest mill in Norland", "It was the largest mill in Norland until 1930.", "until 1930"),
        ("It is the largest mill", "It was once the largest mill.", "past"),
        (
            "It is the largest mill in Norland",
            "It is the largest mill in Norland, and stands by a river.",
            "",
        ),
    ],
)
def test_what_a_kind_of_claim_asks_of_a_passage(claim, passage, objection):
    found = off_the_point(claim, passage, date(2026, 6, 1)) or falls_short(claim, passage, "en")
    assert (bool(found), objection in found) == (bool(objection), True), found
