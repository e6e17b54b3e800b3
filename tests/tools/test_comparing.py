"""The policy on figures and dates, as a table. Y agrees, N differs, and ? cannot be told."""

from datetime import date
from decimal import Decimal

import pytest

from secondsource.tools.values.comparing import (
    EDGE,
    MODEL,
    PROSE,
    RECORD,
    TABLE,
    compare,
    compare_number,
    lies_within_but_for_year,
    satisfies,
)
from secondsource.tools.values.dates import find_figures
from secondsource.tools.values.quantities import parse_quantity

SIGNS = {True: "Y", False: "N", None: "?"}
POLICIES = """
held            | claimed             | record, edge, table, model, prose
# Units
5 km            | 5,000 m             | Y Y Y Y Y
5 km            | 5 miles             | N N N N N
5 km            | 5 kg                | ? ? ? ? ?
$40             | €40                 | N N N N N
40%             | 40 percentage points | ? ? ? ? ?
40              | $40                 | Y Y Y Y Y
12              | $40                 | N N N N ?
40              | 40%                 | ? Y ? ? Y
12              | 40 km               | ? N ? ? ?
12 km           | 40                  | N N N N ?
40th            | 40 km               | ? ? ? ? ?
3               | 2nd                 | N N N N ?
# Bounds
25              | over 10             | Y Y Y Y Y
50              | over 10             | Y Y Y Y ?
9,000           | over 10             | Y Y Y ? ?
9,000           | over 0              | Y Y Y Y Y
10              | over 10             | N N N N N
10              | at least 10         | Y Y Y Y Y
over 10         | over 10             | Y Y Y Y Y
under 10        | at least 10         | N N N N N
nearly 10       | over 10             | N N N N N
nearly 10       | under 10            | Y Y Y Y Y
about 10        | over 10             | ? ? ? ? ?
# Rounding
$4,240,000      | $4.2M               | Y Y Y Y Y
$4,260,000      | $4.2M               | N N N N N
171             | about 180           | Y Y Y Y Y
171             | about 179           | Y Y ? ? Y
12.3            | 12                  | N N N Y N
4.5             | 4                   | N N N ? N
12.5            | 13                  | N N N Y N
9:15            | 9:00                | N N N N N
0.3             | 0                   | N N N N N
$43,538         | $43,500             | N N N Y N
43,538          | 43,500              | N N N ? N
# Coarse dates
3 May 2024      | May 2024            | Y Y Y Y Y
May 2024        | 3 May 2024          | ? ? ? ? ?
May 2024        | 3 June 2024         | N N N N N
3 May 2021      | 2020 to 2022        | Y Y Y Y ?
May to June 2024 | March to June 2024 | Y Y Y Y ?
May to June 2024 | May to June        | Y Y Y Y Y
# Dates with no year
3 May 2019      | 3 May               | Y Y Y Y Y
2019            | 3 May               | ? ? ? ? ?
3 May           | 3 May 2019          | ? ? ? ? ?
3 May           | 4 May 2019          | N N N N N
3 May           | 2019                | ? ? ? ? ?
9 January 2019  | November to February | Y Y Y Y ?
29 February 2020 | February           | Y Y Y Y Y
28 February 2019 | 29 February        | N N N N N
last year       | 2025                | ? ? ? ? ?
2025            | last year           | Y Y Y Y Y
# Dates with two readings
01/02/2024      | 01/02/2024          | Y Y Y Y Y
01/02/2024      | 2024                | Y Y Y Y Y
01/02/2024      | February 2024       | ? ? ? ? ?
1 February 2024 | 01/02/2024          | ? ? ? ? Y
2 January 2024  | 01/02/2024          | ? ? ? ? ?
9 June 2024     | 01/02/2024          | ? ? ? ? N
# A year and a number
1,999           | 1999                | ? Y ? ? ?
1,998           | 1999                | ? N ? ? ?
May 1999        | 1,999               | ? Y ? ? ?
"""


def figure(text):
    [found] = find_figures(text, date(2026, 8, 14))
    return found


def rows(table):
    lines = (line for line in table.strip().splitlines()[1:] if not line.startswith("#"))
    return [[cell.strip() for cell in line.split("|")] for line in lines]


@pytest.mark.parametrize(("held", "claimed", "answers"), rows(POLICIES))
def test_each_policy(held, claimed, answers):
    found = [compare(figure(held), figure(claimed), each) for each in (RECORD, EDGE, TABLE, MODEL, PROSE)]
    assert [SIGNS[each] for each in found] == answers.split()


@pytest.mark.parametrize(
    ("held", "op", "limit", "answer"),
    [
        ("5 km", "over", "4,000 m", "Y"),
        ("5 km", "over", "5,000 m", "N"),
        ("5 km", "at_least", "5,000 m", "Y"),
        ("5", "under", "6 km", "?"),
        ("3 May 2024", "under", "June 2024", "Y"),
        ("3 May 2024", "over", "May 2024", "N"),
        ("3 May 2024", "at_most", "May 2024", "Y"),
        ("2024", "under", "June 2024", "?"),
        ("01/09/2024", "under", "June 2024", "?"),
        ("3 May 2019", "is", "3 May", "N"),
    ],
)
def test_filters(held, op, limit, answer):
    assert SIGNS[satisfies(figure(held), op, figure(limit))] == answer


@pytest.mark.parametrize(
    ("claimed", "is_within"),
    [("May 2019", True), ("June 2019", False), ("2019", False), ("the 1990s", False)],
)
def test_a_day_without_its_year_bears_out_only_a_part_of_a_year(claimed, is_within):
    assert lies_within_but_for_year(figure("3 May"), figure(claimed)) is is_within


def test_a_quotient_does_not_miss_a_bound_by_its_last_place():
    assert compare_number(Decimal(100) / 3 * 3, parse_quantity("at least 100"), TABLE).holds


def test_a_claim_with_many_digits_covers_itself():
    assert compare_number(Decimal("3.14159265358979"), parse_quantity("3.14159265358979"), TABLE).holds
