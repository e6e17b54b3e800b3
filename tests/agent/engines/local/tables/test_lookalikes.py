"""A claim is left open where its words fit another column or row as well."""

import pytest

from secondsource import Checker

LEASES = "lease_id,status,start_date,end_date\n1,ended,2023-02-01,2024-03-01\n2,running,2024-01-05,\n"
LAPS = "lap_id,first_name,last_name\n1,Ann,Roe\n2,Bo,Roe\n3,Cy,Poe\n4,Cy,Poe\n5,Ann,Roe\n6,Cy,Poe\n7,Bo,Roe\n"
JOBS = "job_id,size,work_hours\n1,small,4\n2,small,5\n3,small,4\n4,big,9\n5,big,2\n"
FIXTURES = {
    "games": "game_id,played_on,home_team,away_team\n1,2023-05-01,Ayr,Oban\n2,2024-05-01,Oban,Ayr\n"
    "3,2024-06-01,Ayr,Oban\n",
    "tries": "try_id,game_id,team,played_on\n1,1,Ayr,2023-05-01\n2,3,Ayr,2024-06-01\n3,3,Oban,2024-06-01\n",
}
VENUES = "game_id,town,home_team,away_team\n1,Ayr,Oban,Elie\n2,Oban,Ayr,Oban\n3,Elie,Oban,Ayr\n"
MEALS = "meal_id,tip,total\n1,1.5,20\n2,2.5,30\n"


def levels(tables, text):
    with Checker(tables=[{"name": k, "csv": v} for k, v in tables.items()], engine="local") as checker:
        return [claim.level for claim in checker.check(text, lang="en").claims]


@pytest.mark.parametrize(
    ("tables", "text"),
    [
        ({"leases": LEASES}, "There was 1 running lease in 2024."),
        ({"laps": LAPS}, "Roe had the most laps."),
        ({"laps": LAPS}, "Poe had the most laps."),
        ({"laps": LAPS}, "Roe had 4 laps."),
        ({"jobs": JOBS}, "Small jobs took more work hours than big jobs."),
        ({"jobs": JOBS}, "Big jobs have the lowest work hours."),
        ({"ships": "ship_id,tons,crew\n1,900,4\n2,50,9\n"}, "The biggest ship has a crew of 9."),
        ({"cups": "cup_id,winner\n1,Ayr\n2,Perth\n"}, "1 cup was won in Ayr."),
        ({"farms": "farm,milk_cartons,egg_cartons\nAsh,5,2\nElm,3,4\n"}, "Ash has 5 litres of milk."),
        ({"games": VENUES}, "Ayr played 1 game."),
        (FIXTURES, "Ayr played 1 game in 2024."),
        (FIXTURES, "Ayr played no games in 2024."),
        ({"meals": MEALS}, "The average tip was 2%."),
        ({"meals": MEALS}, "No meal reached a total of 25."),
        ({"walks": "walk_id,distance\n1,3.5\n2,8.5\n"}, "The longest walk took 8.5 minutes."),
        ({"dams": "dam,year,cost_2020\nA,1990,10\nB,2020,30\n"}, "The average cost in 2020 was 20."),
        (
            {"ties": "tie_id,round\n1,semi\n2,semis\n3,semi\n4,final\n"},
            "There were 2 ties in the semi round.",
        ),
        (
            {
                "shifts": "shift_id,overtime\n1,true\n2,false\n",
                "calls": "call_id,shift_id,part\n1,1,core\n2,1,late overtime\n3,2,core\n",
            },
            "There were 2 calls in overtime.",
        ),
        (
            {
                "donors": "donor_id,name\n1,Ash\n2,Elm\n",
                "payments": "payment_id,donor_id,amount_usd\n1,1,60\n2,1,70\n3,2,10\n",
            },
            "No donor has paid more than $100.",
        ),
    ],
)
def test_it_is_neither_verified_nor_refuted(tables, text):
    assert levels(tables, text) == [3]


@pytest.mark.parametrize(
    ("tables", "text"),
    [
        ({"laps": LAPS}, "Poe had 3 laps."),
        ({"laps": LAPS}, "Ann Roe had 2 laps."),
        ({"meals": MEALS}, "The average tip was 2."),
        ({"leases": LEASES}, "1 running lease started in 2024."),
    ],
)
def test_wording_that_leaves_no_choice_is_verified(tables, text):
    assert levels(tables, text) == [1]
