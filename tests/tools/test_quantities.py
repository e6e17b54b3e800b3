from decimal import Decimal

import pytest
from hypothesis import given, seed, settings
from hypothesis import strategies as st

from secondsource.tools.values.quantities import find_quantities, parse_quantity

# Language, wording, low, high, unit.
CASES = """
en | $4.2M | 4150000 | 4250000 | USD
en | 1,200 | 1200 | 1200 |
en | 3 million | 2500000 | 3500000 |
en | 21m euros | 20500000 | 21500000 | EUR
en | EUR 2bn | 1500000000 | 2500000000 | EUR
en | 12.5% | 12.45 | 12.55 | %
en | 3 percentage points | 2.5 | 3.5 | pp
en | 40 square metres | 39.5 | 40.5 | m2
en | -5 | -5 | -5 |
en | -$3k | -3500 | -2500 | USD
en | about 300 | 270 | 330 |
en | nearly 50% | 45 | 50 | %
en | just under 200 | 190 | 200 |
en | at least 5 | 5 | |
en | 50+ | 50 | |
en | up to 9 kg | | 9 | kg
en | 5–7 km | 5 | 7 | km
en | between 5 and 7 million | 5000000 | 7000000 |
en | twenty-one | 21 | 21 |
en | a hundred and ten | 110 | 110 |
en | a dozen | 12 | 12 |
en | a couple of | 2 | 3 |
en | half | 47.5 | 52.5 | %
en | three-quarters | 72.5 | 77.5 | %
en | half a million | 450000 | 550000 |
en | two and a half years | 2.4 | 2.6 | year
en | twice | 1.8 | 2.2 | x
en | 9:30 pm | 21.5 | 21.5 | clock
es | 1.234,56 euros | 1234.555 | 1234.565 | EUR
es | más de 1.200 | 1200 | |
es | casi dos mil millones de euros | 1800000000 | 2000000000 | EUR
es | treinta y dos | 32 | 32 |
"""


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_what_wording_covers(case):
    lang, wording, low, high, unit = (part.strip() for part in case.split("|"))
    text = f"xx {wording} yy"
    [found] = find_quantities(text, lang)
    assert text[found.start : found.end] == wording
    assert (found.low, found.high) == tuple(Decimal(end) if end else None for end in (low, high))
    assert found.unit == unit


@pytest.mark.parametrize(
    "text",
    [
        "Q2 B2B v1.2.3 COVID-19 5G",
        "one of the",
        "no one",
        "every one",
        "second-hand",
        "first of all",
        "a year",
    ],
)
def test_what_is_no_figure(text):
    assert find_quantities(text) == []


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("it went up to 50", [50]),
        ("it grew 5% over three years", [5, 3]),
        ("from 5 to 7 million", [5_000_000, 7_000_000]),
        ("two and three", [2, 3]),
        ("the last three quarters", [3]),
    ],
)
def test_prepositions_are_not_bounds_or_ranges(text, values):
    assert [(found.value, found.approximate) for found in find_quantities(text)] == [
        (v, False) for v in values
    ]


def test_ordinals():
    found = find_quantities("the second, the 3rd and a third firm")
    assert [(quantity.value, quantity.ordinal) for quantity in found] == [(2, True), (3, True), (3, True)]


def test_more_than_excludes_the_figure_and_at_least_includes_it():
    assert not parse_quantity("more than 5").covers(Decimal(5))
    assert parse_quantity("more than 5").covers(Decimal(6))
    assert parse_quantity("at least 5").covers(Decimal(5))


def test_conversion_stays_within_a_dimension():
    assert parse_quantity("2 hours").converted("minute").covers(Decimal(125))
    assert parse_quantity("2 hours").converted("km") is None
    assert parse_quantity("$2").converted("EUR") is None
    assert parse_quantity("2%").converted("pp") is None


def test_a_stored_value_must_be_one_whole_figure():
    assert [parse_quantity(text).value for text in ("48000000", " €21M ", "1e3")] == [48e6, 21e6, 1000]
    assert [parse_quantity(text) for text in ("", "5 apples", "5, 6", "NaN")] == [None] * 4


@seed(1)
@settings(deadline=None, database=None)
@given(st.integers(1, 10**12))
def test_a_rounded_figure_covers_the_true_value_and_a_count_only_itself(number):
    assert parse_quantity(f"${Decimal(number) / 10**6:,.1f}M").covers(Decimal(number))
    count = parse_quantity(f"{number:,}")
    assert [count.covers(Decimal(number + step)) for step in (-1, 0, 1)] == [False, True, False]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It fell by $3M to $41M.", [3_000_000, 41_000_000]),
        ("It rose by about 2% to 9%.", [2, 9]),
        ("It rose by 3 to 5%.", [3]),
    ],
)
def test_a_change_and_its_new_level_are_no_range(text, values):
    assert [quantity.value for quantity in find_quantities(text)] == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("It sold 12 500 pumps in 2025.", [12_500, 2025]),
        ("It cost $1\u00a0200\u202f000.50.", [Decimal("1200000.50")]),
        ("In 2019 300 people came.", [2019, 300]),
        ("It took 3 500-ml cans.", [3, 500]),
        ("Scores: 14 120 340 9", [14, 120, 340, 9]),
    ],
)
def test_a_space_may_part_thousands(text, values):
    assert [quantity.value for quantity in find_quantities(text)] == values


def test_a_long_count_is_exact():
    [count] = find_quantities(str(10**40 + 1))
    assert [count.covers(Decimal(10**40 + step)) for step in (0, 1)] == [False, True]


@settings(derandomize=True, deadline=None, database=None, max_examples=200)
@given(
    st.decimals(1, 10**9, places=2),
    st.sampled_from([("en", ",."), ("en", " ."), ("en", "\u202f."), ("es", ".,"), ("es", "\u00a0,")]),
    st.sampled_from(
        [("${}", "USD", 1), ("-{} km", "km", -1), ("{}\u00a0€", "EUR", 1), ("£{} M", "GBP", 10**6)]
    ),
)
def test_a_written_amount_reads_back(number, convention, form):
    (lang, marks), (frame, unit, factor) = convention, form
    written = frame.format(f"{number:,}".translate(str.maketrans(",.", marks)))
    [found] = find_quantities(f"Total: {written}.", lang)
    assert (found.value, found.unit, found.end - found.start) == (number * factor, unit, len(written))


@settings(derandomize=True, deadline=None, database=None, max_examples=300)
@given(st.text("0159٣²½ .,-–/:$%kMe", max_size=24), st.sampled_from(["en", "es"]))
def test_any_digits_give_figures_that_cover_themselves(text, lang):
    for found in find_quantities(text, lang):
        assert 0 <= found.start < found.end <= len(text)
        assert found.strict or found.covers(found.value)
