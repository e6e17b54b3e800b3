"""Negation, hedging and boundaries, as every part of the checker reads them."""

import pytest

from secondsource.tools.text.clauses import Break, split_clauses
from secondsource.tools.text.hedging import Hedge, find_hedge, is_hedged, unhedged
from secondsource.tools.text.negation import Negation, is_negated
from secondsource.tools.text.sentences import sentence_around


@pytest.mark.parametrize(
    "text", ["It isn’t open.", "Dogs CANNOT enter.", "Jamás abrió.", "Sold without a lid."]
)
def test_a_negation_is_found_however_it_is_typed(text):
    assert is_negated(text)


def test_only_the_wanted_negations_count():
    assert not is_negated("A notable knot in the canoe.")
    assert not is_negated("Sold without a lid.", Negation.GRAMMATICAL)
    assert not is_negated("A tale of sin.", lang="en")


@pytest.mark.parametrize("text", ["It opened in May.", "Sales in April/May have risen.", "May 4 was wet."])
def test_the_month_is_no_hedge(text):
    assert not find_hedge(text, Hedge.UNVOUCHED | Hedge.SECOND_HAND)


def test_a_report_is_second_hand_but_does_not_excuse_its_writer():
    assert find_hedge("Voss says that it closed.", Hedge.SECOND_HAND) == "says"
    assert not is_hedged("Voss says that it closed.")


def test_a_hedge_can_be_taken_out():
    assert is_hedged("The mill may have closed.")
    assert unhedged("The mill may have closed.") == "The mill has closed."


@pytest.mark.parametrize(
    "sentence",
    ["Dr. Voss sold 40 kilns. [1]", "Our firm\n**Tarn** sold 40 kilns.", "> Our firm\n> sold 40 kilns."],
)
@pytest.mark.parametrize("before", ["", "# Sales\n", "It rained.\n", "- a list\n\n"])
def test_the_sentence_around_a_claim(before, sentence):
    text = f"{before}{sentence} It snowed."
    at = text.index("sold")
    assert text[slice(*sentence_around(text, at, at + 4))].strip() == sentence


def test_clauses_are_cut_as_finely_as_asked():
    text = "Ada sold 1,200 pots and pans, but Bo left"
    assert split_clauses(text, Break.STATEMENT) == ["Ada sold 1,200 pots and pans", "Bo left"]
    assert split_clauses(text) == ["Ada sold 1,200 pots", "pans", "but Bo left"]
