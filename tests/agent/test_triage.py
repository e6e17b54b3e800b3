from datetime import date

import pytest

from secondsource.agent.claims.triage import triage
from secondsource.schemas.claim import Claim, RedFlag
from secondsource.tools.models.pipeline import load_pipeline

FLAGGED = {
    "round_number": "Acme has 10,000 users.",
    "bare_superlative": "Acme is the fastest courier.",
    "vague_attribution": "Studies show that naps work.",
    "neat_anecdote": "She hired him on the spot.",
    "founding_myth": "Acme was started in a garage.",
    "second_hand_quote": 'He once said "keep it small".',
    "percentage_without_base": "Errors fell 37%.",
    "interested_source": "The company says that its pumps are quiet.",
    "recycled_statistic": "A 1998 survey put the share at 37% of adults.",
    "common_knowledge": "Everyone knows that Acme is slow.",
}


def triage_all(*claims):
    made = [Claim(start=n, end=n + 1, text=text, section=section) for n, (text, section) in enumerate(claims)]
    return triage(made, load_pipeline(), date(2026, 7, 10))


def triage_one(text):
    return triage_all(("Acme makes pumps.", ""), (text, ""))[1]


@pytest.mark.parametrize(
    ("text", "category", "priority"),
    [
        ("Ana was convicted of fraud in 2019.", "harm", 1),
        ("Acme raised $4.2M in 2019.", "figure", 1),
        ('Ana said "we are done".', "quotation", 1),
        ("Acme is the largest supplier.", "superlative", 1),
        ("Acme moved in March 2019.", "date", 2),
        ("Ana founded Acme.", "origin", 2),
        ("Acme acquired Zeta.", "deal", 2),
        ("Acme is profitable.", "metric", 2),
        ("Acme launched a pump.", "launch", 2),
        ("Acme has a modest office in a forest.", "description", 3),
        ("Ana previously taught physics.", "background", 3),
    ],
)
def test_category_and_priority(text, category, priority):
    claim = triage_one(text)
    assert (claim.category, claim.priority) == (category, priority)


def test_the_thesis_is_the_title_the_opening_and_the_start_of_a_summary():
    title = "Acme makes pumps"
    claims = triage_all(
        (title, title),
        ("Acme is in Oslo.", title),
        ("Ana runs it.", title),
        ("Acme is small.", "Conclusion"),
        ("Ana lives there.", "Conclusion"),
    )
    assert [claim.category == "thesis" for claim in claims] == [True, True, False, True, False]


@pytest.mark.parametrize("flag", RedFlag)
def test_each_red_flag(flag):
    assert triage_one(FLAGGED[flag]).red_flags == (flag,)


@pytest.mark.parametrize(
    "text",
    [
        "Acme has 10,412 users.",
        "Acme has about 10,000 users.",
        "Acme is the largest courier by revenue.",
        "37% of orders were late.",
        "A 2025 survey put the share at 37% of adults.",
        "Acme opened in 2000.",
    ],
)
def test_sound_wording_is_not_flagged(text):
    assert triage_one(text).red_flags == ()


def test_hedges_are_marked():
    assert triage_one("Acme may have bought Zeta.").hedged
    assert not triage_one("Acme bought Zeta in May.").hedged
