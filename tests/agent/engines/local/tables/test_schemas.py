"""Plain statements are read on tables as people really keep them."""

import pytest

from secondsource import fact_check

pytestmark = pytest.mark.large_model

RIDERS = """rider.id,firstName,lastName,homeTown,ageGroup,bodyWeight_kg,Finished,sex
1,Una,Petrel,Oban,Senior,61,1,F
2,Tam,Skua,Oban,Senior,82,0,M
3,Isa,Tern,Wick,Junior,48,1,F
4,Rab,Gannet,Wick,Senior,77,1,M
5,Eve,Shag,Oban,Junior,52,0,F
"""
HARVEST = """Region Name,Year,Value
Fife,2023,120
Fife,2024,150
Moray,2023,90
Moray,2024,60
"""
LOG = """name,sex,age,cabin_class,fare
Una Petrel,female,31,1,80
Tam Skua,male,45,2,30
Isa Tern,female,12,2,15
Rab Gannet,male,60,3,9
"""
TRADES = """Trade,Total,Median,JoblessRate
Joinery,400,31000,0.04
Masonry,250,36000,0.09
Thatching,20,24000,0.15
"""
DAYS = "date,sky,temp_max,temp_min\n2025-01-01,fog,6,1\n2025-01-02,sun,9,-2\n2025-01-03,fog,4,0\n"
TABLES = {"riders": RIDERS, "harvest": HARVEST, "seaspray": LOG, "apprentices": TRADES, "ardnave": DAYS}


def check(table, text):
    return fact_check(text, tables=[{"name": table, "csv": TABLES[table]}], engine="local", lang="en")


@pytest.mark.parametrize(
    ("table", "wording", "true", "false"),
    [
        ("riders", "Una Petrel's home town is {}.", "Oban", "Wick"),
        ("riders", "Tam Skua weighs {} kg.", 82, 77),
        ("riders", "{} is the heaviest rider.", "Tam Skua", "Rab Gannet"),
        ("riders", "{} riders finished.", 3, 5),
        ("riders", "{} riders did not finish.", 2, 3),
        ("riders", "{} of the riders are women.", "60%", "40%"),
        ("riders", "No junior weighs more than {} kg.", 55, 50),
        ("riders", "The riders come from {} different home towns.", 2, 5),
        ("harvest", "The harvest of Fife was {} in 2024.", 150, 270),
        ("harvest", "{} had the highest harvest in 2023.", "Fife", "Moray"),
        ("harvest", "Moray's harvest {} between 2023 and 2024.", "fell", "rose"),
        ("harvest", "There are {} regions.", 2, 4),
        ("seaspray", "There were {} passengers.", 4, 5),
        ("seaspray", "{} passengers travelled in second class.", 2, 4),
        ("seaspray", "The oldest passenger was {} years old.", 60, 45),
        ("apprentices", "The median pay for Masonry is {}.", "$36,000", "$250"),
        ("apprentices", "Joinery has {} apprentices.", 400, 1),
        ("apprentices", "No trade has a jobless rate above {}.", "20%", "10%"),
        ("ardnave", "There were {} foggy days.", 2, 3),
        ("ardnave", "The lowest temperature was {} degrees.", -2, 4),
    ],
)
def test_the_true_figure_ships_and_another_does_not(table, wording, true, false):
    assert [check(table, wording.format(each)).decision for each in (true, false)] == ["ship", "block"]


@pytest.mark.parametrize(
    ("table", "text"),
    [
        ("seaspray", "There were 4 survivors."),
        ("seaspray", "There were 4 children."),
        ("riders", "There are 5 passengers."),
        ("riders", "Tam Skua is 82 cm tall."),
        ("harvest", "The exports of Fife were 150 in 2024."),
        ("ardnave", "The temperature was 6 on 1 January 2025."),
        ("apprentices", "Joinery has a majority of women in 3 trades."),
    ],
)
def test_a_word_for_something_else_is_not_taken_for_a_near_one(table, text):
    report = check(table, text)
    assert (report.decision, report.hard_fails) == ("block", 0)


def test_a_near_word_earns_level_two_and_never_refutes():
    (true,), (false,) = (check("seaspray", f"There were {each} passengers.").claims for each in (4, 9))
    assert (true.level, false.level, false.instead) == (2, 3, ())
    assert "“passengers” is taken to mean seaspray." in true.assumptions


def test_a_look_up_is_never_answered_with_a_number_of_rows():
    (claim,) = check("apprentices", "Thatching has a total of 25.").claims
    assert (claim.level, claim.instead[0][0].number) == (6, 20)


HIRES = """hire_id,member,branch,status,hired_on,wait_min,fee
1,Una,Quay,returned,2025-01-05,10,4
2,Una,Quay,lost,2025-02-10,0,6
3,Tam,Mill,returned,2025-02-11,90,0
"""
STAFF = (
    "id,name,title,boss,pay,age,joined_on\n1,Una,Boss,,90,61,2001-01-01\n2,Tam,Clerk,Una,30,40,2020-01-01\n"
)
MARKS = "pupil,subject,mark\nUna,Art,40\nUna,Latin,45\nTam,Art,80\nTam,Latin,70\n"
SHOPS = "shop,year,revenue,staff\nQuay,2024,100,5\nQuay,2025,160,7\nMill,2024,90,3\nMill,2025,70,4\n"
WARES = "ware_id,name,price,stock\n1,Lamp,30,10\n2,Stool,12,0\n"
TABLES |= {"hires": HIRES, "staff": STAFF, "pupils": MARKS, "shops": SHOPS, "wares": WARES}


@pytest.mark.parametrize(
    ("table", "true", "false"),
    [
        ("hires", "1 member had no lost hires.", "2 members had no lost hires."),
        ("hires", "1 hire had a wait of more than an hour.", "2 hires had a wait of more than an hour."),
        ("hires", "The longest wait was 1.5 hours.", "The longest wait was 90 hours."),
        ("staff", "Una's staff have an average pay of 30.", "Una's staff have an average pay of 90."),
        ("staff", "Tam has 0 staff.", "Tam has 1 staff member."),
        ("staff", "Una joined at the age of 36.", "Una joined at the age of 61."),
        ("staff", "Una is 61 years old.", "Una is 61 months old."),
        ("pupils", "There are 2 pupils.", "There are 4 pupils."),
        ("pupils", "1 pupil had a mark below 50.", "2 pupils had a mark below 50."),
        ("shops", "Mill's revenue fell by 20 in 2025.", "Mill's revenue fell by 70 in 2025."),
        ("shops", "Revenue peaked at 230.", "Revenue peaked at 160."),
        ("shops", "There are 11 staff.", "There are 19 staff."),
        ("wares", "We have 10 lamps.", "We have 1 lamp."),
        ("wares", "We sold 1 ware.", "We sold 2 wares."),
        ("riders", "3 men lived.", "2 men lived."),
    ],
)
def test_the_figure_of_a_careless_reading_does_not_ship_and_the_true_one_is_not_refuted(table, true, false):
    assert (check(table, true).hard_fails, check(table, false).decision) == (0, "block")
