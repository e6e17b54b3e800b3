"""Rows of a shape that would spoil the obvious query keep a claim from passing on it."""

import pytest

from secondsource import Checker

STAFF = "month,team,staff\n" + "".join(
    f"2025-0{month}-01,{team},4\n" for month in (1, 2, 3) for team in ("Sales", "Yard")
)


def levels(name, csv, text):
    with Checker(tables=[{"name": name, "csv": csv}], engine="local") as checker:
        return [claim.level for claim in checker.check(text, lang="en").claims]


@pytest.mark.parametrize(
    ("name", "csv", "text"),
    [
        ("films", 'film_id,genre\n1,Noir\n2,"Noir, Western"\n3,Western\n', "There is 1 noir film."),
        ("dogs", "dog_id,age\n1,3\n2,999\n3,6\n", "The average age is 336."),
        ("gifts", "gift_id,donor,amount_usd\n1,Ash,10\n2,TEST DONOR,70\n", "The total amount was $80."),
        ("ships", "ship_id,flag\n1,UK\n2,United Kingdom\n3,Chile\n", "There are 3 different flags."),
        ("farms", "county,acres\nAyr,120\nFife,203\nMoray,90\nGroup,414\n", "The total acres were 827."),
        ("books", "kind,team,amount_usd\nBudget,Yard,10\nActual,Yard,12\n", "The total amount was $22."),
        ("jobs", "job_id,status\n1,open\n1,closed\n2,open\n", "There are 2 open jobs."),
        ("rota", STAFF, "Sales has 12 staff."),
        ("season", "race,track\n1,Ayr\n2,Ayr\n3,Perth\n4,Ayr\n5,Kelso\n", "There were 7 races at Ayr."),
    ],
)
def test_what_the_obvious_query_gives_does_not_pass(name, csv, text):
    assert levels(name, csv, text) == [3]


def test_a_cost_that_is_stored_below_zero_is_not_refuted_for_its_sign():
    csv = "line,2024,2025\nTakings,900,950\nRent,(300),(310)\n"
    assert levels("accounts", csv, "Rent was $310 in 2025.") == [3]


@pytest.mark.parametrize(
    ("name", "csv", "text"),
    [
        ("bikes", "bike_id,price_usd\n1,999\n2,601\n3,800\n", "The average price is $800."),
        ("ships", "ship_id,flag\n1,UK\n2,UK\n3,Chile\n", "There are 2 different flags."),
        ("rota", STAFF, "Sales had 4 staff in March 2025."),
    ],
)
def test_rows_that_only_look_like_it_are_checked(name, csv, text):
    assert levels(name, csv, text) == [1]


@pytest.mark.parametrize("word", ["highest", "largest single", "average", "total"])
def test_a_function_belongs_to_the_column_that_follows_it(word):
    csv = "meal_id,bill_usd,tip_usd\n1,90,2\n2,40,9\n3,30,5\n"
    assert 1 not in levels("meals", csv, f"The {word} tip was $2, on a $90 bill.")
