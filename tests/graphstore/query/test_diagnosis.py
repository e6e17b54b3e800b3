import pytest

TOTAL = "value: sum orders total"
YEARS = "change: sum orders total | placed is 2025 vs sum orders total | placed is 2024"
BEST = "rank: sum orders total | per growers.grower_id"


@pytest.mark.parametrize(
    ("question", "answer", "kind", "said"),
    [
        (TOTAL, "$2,283.00", "join_fanout", "once for each of its trays"),
        ("value: sum trays price | plant is Fern", "$750.75", "join_fanout", "Total"),
        ("value: distinct orders status", "seven", "rows_not_distinct", "rows of orders"),
        ("value: count growers | orders.status is paid", "five", "rows_not_distinct", "rows of orders"),
        (f"{TOTAL} | status is paid", "$1,337", "dropped_filter", "Status is paid"),
        (f"{TOTAL} | placed is 2025", "$505.75", "wrong_period", "for 2024"),
        (YEARS, "up 39.2%", "wrong_denominator", "new figure"),
        (
            "share: sum orders total | placed is 2024 | status is void vs sum orders total | placed is 2024",
            "5.6%",
            "wrong_denominator",
            "without the condition",
        ),
        ("value: average orders total", "$120.50", "wrong_aggregate", "median"),
        ("value: count growers", "four", "inner_join_drop", "no orders"),
        ("value: average orders stars", "2.71", "null_handling", "empty Stars"),
        ("value: count orders | stars not_empty", "seven", "null_handling", "no Stars"),
        (TOTAL, "$1.34 million", "unit_scale", "1,000 times too large"),
        ("value: average orders packing_minutes", "60 hours", "unit_scale", "60 times too large"),
        (TOTAL, "$1,373", "digit_slip", "swapped"),
        (f"{TOTAL} | growers.county is Kent", "$321.50", "wrong_entity", "for Devon"),
        ("value: value growers county | grower_id is 1", "Fife", "wrong_entity", "Fife"),
        (BEST, "Petra Quill", "wrong_rank", "3rd highest"),
        (YEARS, "down 64.4%", "flipped_direction", "higher"),
        (YEARS.replace("change", "share"), "less than two-thirds", "flipped_direction", "higher"),
        (f"{TOTAL} | placed is 2025-Q4", "$831.25", "wrong_period", "for 2025, not for Q4 2025"),
        ("value: distinct growers county | orders.status is paid", "five", "rows_not_distinct", "orders"),
        (YEARS, "lower", "flipped_direction", "higher"),
        (BEST, "Hugo Lindqvist", "invented_entity", "Hugo Lindqvist"),
        ("value: count trays | plant is Moonwort", "three", "invented_entity", "Moonwort"),
    ],
)
def test_each_slip_is_named(deriver, asking, question, answer, kind, said):
    assertion = asking(question, answer)
    assert deriver.derive(assertion).level == 6
    diagnosis = deriver.diagnose(assertion, ())
    assert diagnosis.kind == kind and said in diagnosis.explanation


@pytest.mark.parametrize("answer", ["$8,642.19", "over $2,000", "$1,337"])
def test_there_is_no_wild_guess(deriver, asking, answer):
    assert deriver.diagnose(asking(TOTAL, answer), ()) is None


@pytest.mark.parametrize(
    ("sql", "kind"),
    [
        ("SELECT count(*) FROM orders WHERE status = 'paid' AND year(placed) = 2025", "wrong_period"),
        ("SELECT count(*) FROM orders WHERE year(placed) = 2024", "dropped_filter"),
    ],
)
def test_the_producers_query_decides_between_slips_that_give_one_figure(deriver, asking, sql, kind):
    assertion = asking("value: count orders | status is paid | placed is 2024", "three")
    assert deriver.diagnose(assertion, [sql]).kind == kind
