"""Negation, hedging and boundaries, as every part of the checker reads them."""

import pytest

from secondsource.tools.text.hedging import Hedge, find_hedge, is_hedged, unhedged
from secondsource.tools.text.negation import Negation, is_negated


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
