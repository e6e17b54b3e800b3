"""Each aside that takes a fact for granted stands beside one that takes none. Model-labelled."""

from datetime import date

import pytest

from secondsource.agent.claims.ambiguous_dates import without_guessed_dates
from secondsource.agent.engines.local.extraction.by_code import extract_by_code
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.claim import Claim
from secondsource.schemas.verdict import Receipt, Verdict
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline

TODAY = date(2026, 6, 1)
PAIRS = [
    ("Revenue will rise from $4.2M to $5M next year.", "Revenue will range from $4M to $5M next year."),
    ("Revenue, $4.2M last year, will rise.", "Revenue will be 20% higher than in 2025."),
    ("We will build on last year's $4.2M revenue.", "We hope to grow 20% over last year."),
    ("We will grow the team of 40 engineers.", "Growth will slow in the next two quarters."),
    ("All 40 employees will benefit.", "We will hire ten engineers."),
    ("Sales will recover after a 12% drop.", "We will review this after two weeks."),
    ("Sales will remain at $4.2M.", "Revenue will reach $5M in 2027."),
    ("With 500 customers, Varrow will dominate the market.", "We aim to reach 1,000 customers by December."),
    ("Having raised $12M, Varrow will expand quickly.", "Varrow will be worth $1B by 2030."),
    ("Following the acquisition of Quilby, Varrow will grow faster.", "I will send the deck by Friday."),
    ("Investors should note a 40% fall in sales.", "We recommend a budget of $50,000."),
    ("The battery will last 12 hours.", "The fashion will last."),
    ("Call Jane, who founded Varrow in 2019.", "Call Jane."),
]


def extract(text):
    return extract_by_code(text, Reader(english_for(load_pipeline()), None, TODAY))


@pytest.mark.parametrize(("with_a_premise", "plain"), PAIRS)
def test_a_premise_is_a_claim_and_a_plain_forecast_is_none(with_a_premise, plain):
    assert extract(with_a_premise).claims
    assert not extract(plain).claims


def test_a_date_with_two_readings_gets_a_warning():
    [warning] = extract("It opened on 03/04/2026, shut on 13/04/2026 and sold on 05/05/2026.").warnings
    assert warning.startswith("“03/04/2026” can be read day first or month first.")


@pytest.mark.parametrize(
    ("quote", "lang", "level"), [("3 April 2026", "en", 3), ("03/04/2026", "en", 2), ("3 de abril", "es", 2)]
)
def test_no_verdict_rests_on_a_guess_at_such_a_date(quote, lang, level):
    receipt = Receipt(path="source", stance="confirms", source="call.txt", quote=quote)
    claim = Claim(start=0, end=10, text="03/04/2026")
    assert without_guessed_dates(Verdict(level=2, receipts=(receipt,)), claim, TODAY, lang).level == level
