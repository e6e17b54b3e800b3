"""Where the obvious query may be wrong, a claim is neither verified nor refuted on it."""

import pytest

from secondsource import Checker
from secondsource.schemas.settings import Settings, TableSettings

LINES = "hire_id,hired_on,tool\nH1,2025-05-01,saw\nH1,2025-05-01,axe\nH2,2025-05-09,saw\nH3,2025-05-20,axe\n"
LEVELS = "day,fund,balance_usd\n" + "".join(
    f"2025-0{month}-28,{fund},{month * 10}\n" for month in (1, 2, 3) for fund in ("Roof", "Organ")
)
MONIES = "gift_id,amount,currency\n1,10.50,USD\n2,300.25,SEK\n3,4.50,USD\n"
CENTS = "gift_id,amount,currency\n1,1050,USD\n2,450,USD\n"
DELETED = "kiln_id,town,is_deleted\n1,Ayr,false\n2,Ayr,true\n3,Elgin,false\n"
RATES = "tray,sown,sprouted,sprout_rate\nA,100,10,10%\nB,10,9,90%\nC,40,20,50%\nD,50,10,20%\n"
ZONED = "call_id,made_at\n1,2025-03-15T12:00:00Z\n2,2025-04-01T02:00:00Z\n3,2025-04-10T12:00:00Z\n"
WORLD = "country,year,acres\nChad,2020,5\nPeru,2020,9\nWorld,2020,700\n"
VOID = "order_id,status,total_usd\n1,sent,10\n2,refunded,5\n3,sent,20\n"


def check(name, csv, text, **definitions):
    settings = Settings(tables=TableSettings(**definitions))
    with Checker(tables=[{"name": name, "csv": csv}], engine="local", settings=settings) as checker:
        return checker.check(text, lang="en")


@pytest.mark.parametrize(
    ("name", "csv", "wording", "figures", "cure"),
    [
        ("hires", LINES, "There were {} hires in May 2025.", (3, 4), "count of distinct hires.hire_id"),
        ("funds", LEVELS, "The total balance was {} in 2025.", ("$60", "$120"), "Name the day"),
        ("gifts", MONIES, "Gifts totalled {}.", ("$15", "$315.25"), "where gifts.currency is USD"),
        ("gifts", CENTS, "Gifts totalled {}.", ("$15", "$1,500"), "amount (cents)"),
        ("kilns", DELETED, "There are {} kilns.", (2, 3), "where kilns.is_deleted is not true"),
        (
            "trays",
            RATES,
            "The average sprout rate is {}.",
            ("24.5%", "42.5%"),
            "average of trays.sprout_rate",
        ),
        ("calls", ZONED, "There were {} calls in April 2025.", (1, 2), "tables.time_zone"),
        ("forests", WORLD, "{} had the most acres in 2020.", ("Peru", "Chad"), "is not World"),
        ("orders", VOID, "Revenue was {}.", ("$30", "$35"), "where orders.status is not refunded"),
    ],
)
def test_the_finding_names_what_settles_it(name, csv, wording, figures, cure):
    for figure in figures:
        report = check(name, csv, wording.format(figure))
        assert [(claim.level, claim.reason) for claim in report.claims] == [(3, "ambiguous")]
        assert cure in report.findings[0].fix
        assert report.findings[0].edit is None


@pytest.mark.parametrize(
    ("name", "csv", "text", "definitions"),
    [
        ("hires", LINES, "There were 3 hires.", {"metrics": {"hires": "count of distinct hires.hire_id"}}),
        (
            "kilns",
            DELETED,
            "There are 2 kilns.",
            {"metrics": {"kilns": "count of kilns where is_deleted is not true"}},
        ),
        ("calls", ZONED, "There were 2 calls in April 2025.", {"time_zone": "UTC"}),
        ("funds", LEVELS, "The total balance was $60 in March 2025.", {}),
        ("gifts", MONIES, "Gifts in USD totalled $15.", {}),
        ("kilns", DELETED, "There is 1 kiln in Elgin.", {}),
        ("calls", ZONED, "There were 3 calls in 2025.", {}),
    ],
)
def test_a_definition_settles_it_and_a_trap_that_changes_nothing_is_passed_over(name, csv, text, definitions):
    assert check(name, csv, text, **definitions).decision == "ship"


@pytest.mark.parametrize("text", ["The total output is 1.5 million.", "The total output is 1,500."])
def test_a_figure_in_another_scale_or_rounded_is_not_refuted(text):
    (claim,) = check("mills", "mill_id,output\n1,1000\n2,504\n", text).claims
    assert (claim.level, claim.instead) == (3, ())


@pytest.mark.parametrize("footer", ["Row count,3", "Number of growers,3", "3 records,"])
def test_a_footer_that_counts_the_rows_is_no_row(footer):
    csv = f"grower,crates\nAsh,3\nElm,2\nOak,2\n{footer}\n"
    assert [check("growers", csv, f"There are {n} growers.").decision for n in (3, 4)] == ["ship", "block"]


def test_a_value_in_one_of_several_columns_with_one_header_is_not_counted_in_one():
    csv = "job,Tag,Tag\na,roof,wet\nb,wet,roof\nc,wall,wet\n"
    assert {check("jobs", csv, f"{n} jobs have the roof tag.").claims[0].level for n in (1, 2)} == {3}


@pytest.mark.large_model
def test_a_column_that_is_read_as_text_is_named_only_to_claims_about_it():
    csv = "crate_id,weight\n1,3\n2,about 4\n3,6\n4,7\n"
    texts = ("The average weight is 5.", "The crates delighted 3 wizards.", "There are 5 crates.")
    notes = (" ".join(check("crates", csv, text).claims[0].notes) for text in texts)
    assert ["read as text" in note for note in notes] == [True, False, False]
