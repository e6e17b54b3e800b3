"""A figure that holds only where a part of its wording or surroundings goes unread is not passed."""

import pytest

from secondsource import Checker

TABLES = [
    {
        "name": "growers",
        "csv": """grower_id,name,valley,is_active
1,Alder Farm,Upper,true
2,Bracken Croft,Upper,true
3,Clover Holding,Lower,false
""",
    },
    {
        "name": "crates",
        "csv": """crate_id,grower_id,packed_on,status,fault,amount_usd,is_organic
1,1,2024-03-01,accepted,bruising,10,true
2,1,2024-05-01,accepted,,20,false
3,1,2025-03-01,cancelled,,400,false
4,2,2025-04-01,accepted,mould,80,true
5,2,2025-05-01,accepted,bruising,30,false
6,3,2025-06-01,cancelled,,60,false
7,1,2025-07-01,accepted,,70,false
8,2,2025-08-01,accepted,mould,50,false
""",
    },
]
OPENING = "We have three growers on file.\n\n"


@pytest.fixture(scope="module")
def level_of():
    with Checker(tables=TABLES, engine="local") as checker:
        yield lambda text, figure: next(
            claim.level for claim in reversed(checker.check(text, lang="en").claims) if figure in claim.text
        )


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text",
    [
        OPENING + "Now for the accepted crates.\n\nWe have eight crates.",
        OPENING + "Crates that fell apart are left out.\n\nWe have eight crates.",
        OPENING + "Turning to Alder Farm. We have eight crates.",
        OPENING + "You asked about 2025.\n\nWe have eight crates.",
        "I went through it all, counting accepted crates only.\n\nWe have eight crates.",
        "# Organic crates\n\nWe have eight crates.",
        "# Method\n\nFigures cover accepted crates.\n\n# Volume\n\nWe have eight crates.",
        "We have eight crates.\n\nAll figures exclude cancelled crates.",
        "Among accepted crates, the average amount was $43 and we had eight crates.",
        "We delivered eight crates.",
        "We closed eight crates.",
        "We had eight crates during the quarter.",
        "We had eight crates the year before.",
        "The other growers had eight crates.",
        "Some growers were grumbling. They had eight crates.",
    ],
)
def test_a_count_of_every_row_does_not_pass_where_fewer_may_be_meant(level_of, text):
    assert level_of(text, "eight") >= 3


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("Six crates were accepted. The average amount was $90.", "$90"),
        ("We currently have three growers.", "three"),
        ("Growers with an accepted crate earned about $43 each on average.", "$43"),
        ("Mould was 25% of crates with a fault.", "25%"),
        ("Four crates have a fault, and mould was the fault in 25% of those.", "25%"),
        ("Alder Farm cancelled 12.5% of its crates.", "12.5%"),
        ("Alder Farm is the biggest.", "Alder"),
    ],
)
def test_a_figure_with_the_wrong_base_does_not_pass(level_of, text, figure):
    assert level_of(text, figure) >= 3


@pytest.mark.parametrize(
    ("text", "figure"),
    [
        ("There were eight crates.", "eight"),
        ("Two crates were cancelled. There were eight crates in all.", "eight"),
        ("Alder Farm had two crates in 2025.\n\nWe have eight crates.", "eight"),
        ("Alder Farm has the most crates. The average crate is $90.", "$90"),
        ("Mould was 50% of crates with a fault.", "50%"),
        ("Figures cover accepted crates only. Cancelled crates are left out.\n\nWe have six crates.", "six"),
    ],
)
def test_a_claim_that_says_which_rows_it_means_still_passes(level_of, text, figure):
    assert level_of(text, figure) == 1


def test_the_number_of_something_is_its_sum_and_not_its_filled_cells():
    with Checker(tables=[{"name": "walks", "csv": "walk_id,stiles\n1,4\n2,\n3,5\n"}]) as checker:
        reports = [checker.check(f"The total number of stiles is {number}.") for number in (2, 9)]
    assert [report.claims[0].level for report in reports] == [6, 1]


def test_a_finding_names_the_setting_that_settles_a_date():
    with Checker(
        tables=[{"name": "walks", "csv": "walk_id,walked_on\n1,03/04/2025\n2,05/03/2025\n"}]
    ) as checker:
        [finding] = checker.check("There was one walk in March 2025.").findings
    assert "tables.day_first" in finding.problem


@pytest.mark.large_model
@pytest.mark.parametrize("heading", ["Volume (cancelled crates excluded)", "Accepted crates", "Alder Farm"])
@pytest.mark.parametrize("figure", ["two", "four", "six", "eight"])
def test_a_value_in_a_heading_is_not_inherited_and_leaves_the_claim_open(level_of, heading, figure):
    assert level_of(f"# {heading}\n\nWe have {figure} crates.", figure) == 3


def test_a_headings_period_narrows_events_that_are_known_by_a_code():
    csv = "Docket,Landing Date\nK-1,2024-05-01\nK-2,2025-05-01\nK-3,2025-06-01\n"
    with Checker(tables=[{"name": "landings", "csv": csv}]) as checker:
        reports = [checker.check(f"# 2025\n\nThere were {number} landings.") for number in (2, 3, 5)]
    # Three is the count for all years, which the author may have meant.
    assert [report.claims[0].level for report in reports] == [1, 3, 6]
