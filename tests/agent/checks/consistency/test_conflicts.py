"""Each contradiction stands beside a look-alike that is fine. Model-labelled."""

from datetime import date

import pytest

from secondsource.agent.checks.consistency.check import conflicts
from secondsource.agent.engines.local.extraction.extractor import extract_by_code
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline

TABLE = "| Site | {} |\n|---|---|\n| Hull | 120 |\n| York | 80 |\n| Total | {} |\n"
PAIRS = [
    # A figure
    (
        "Varrow's limit is 40 seats. Varrow's limit is 52 seats.",
        "Varrow 8.0's last day is 31 October 2029. Varrow 8.3's last day is 31 October 2029.",
    ),
    (
        "Varrow has 40 employees. It is growing. Varrow has 52 employees.",
        "Varrow has 40 employees. Quilby has 52 employees.",
    ),
    (
        "Revenue was $4.2M in 2024. Revenue in 2024 was $5.1M.",
        "Revenue was $4.2M in 2024. Revenue in 2025 was $5.1M.",
    ),
    (
        "Revenue was $4.2M in 2024. Revenue in 2024 was $4,310,000.",
        "Revenue was $4.2M in 2024. Revenue in 2024 was $4,210,000.",
    ),
    (
        "# Summary\n\nRevenue was $4M.\n\n# Results\n\nRevenue was $6M.",
        "# North\n\nRevenue was $4M.\n\n# South\n\nRevenue was $6M.",
    ),
    (
        "Varrow has 40 employees.\n\n# Team\n\nVarrow has 52 employees.",
        "# 2023\n\nVarrow had 40 employees.\n\n# 2024\n\nVarrow had 52 employees.",
    ),
    (
        "The hall seats 300 people. The hall seats 450 people.",
        "The hall seats 300 people. The council says the hall seats 450 people.",
    ),
    ("The trail is 5 km. The trail is 5 miles.", "The trail is 8 km. The trail is 5 miles."),
    (
        "Profit was $2M. Profit was $4M.",
        "We grew in 2023. Profit was $2M. We grew again in 2024. Profit was $4M.",
    ),
    ("Varrow has 3 depots. Varrow has 5 depots.", "Varrow raised $3M. Varrow raised $5M."),
    # A date
    (
        "Varrow was founded in 2016. Nell Oakes founded Varrow in 2018.",
        "Varrow was founded in 2016. Nell Oakes founded Varrow in May 2016.",
    ),
    (
        "Nell Oakes was born in 1970. Nell Oakes was born in 1972.",
        "Nell Oakes visited Leeds in 1970. Nell Oakes visited Leeds in 1972.",
    ),
    # A post
    (
        "Nell Oakes is the CEO of Varrow. Nell Oakes is Varrow's CFO.",
        "Nell Oakes is the CEO of Varrow. Nell Oakes is Quilby's CFO.",
    ),
    (
        "Nell Oakes is the CEO of Varrow. Varrow's chief executive is Tom Rudd.",
        "Nell Oakes was the CEO of Varrow. Varrow's chief executive is Tom Rudd.",
    ),
    (
        "Nell Oakes is the chair of Varrow. Tom Rudd is the chair of Varrow.",
        "Nell Oakes is the chair of Varrow. Nell Oakes is the CEO of Varrow.",
    ),
    # A timeline
    (
        "Varrow was founded in 2016. Tom Rudd joined Varrow in 2012.",
        "Varrow was founded in 2016. Tom Rudd joined Quilby in 2012.",
    ),
    (
        "Nell Oakes died in 1990. Nell Oakes founded Varrow in 1995.",
        "Nell Oakes died in 1990. Leeds honoured Nell Oakes in 1995.",
    ),
    (
        "Tom Rudd joined Varrow in 2020. Tom Rudd left Varrow in 2018.",
        "Tom Rudd left Varrow in 2018. Tom Rudd joined Varrow again in 2020.",
    ),
    # Parts and their total
    (
        "We have 40 staff: 20 cooks, 15 waiters and 8 porters.",
        "We have 40 staff: 20 cooks, 15 waiters and 5 porters.",
    ),
    (
        "We have 40 staff: 20 in Hull and 15 in York.",
        "We have 40 staff: 30 speak French and 25 speak German.",
    ),
    (
        "Sales were $10M, comprising $6M in tea and $2M in coffee.",
        "Sales were $10M, including $6M in tea and $2M in coffee.",
    ),
    (
        "Sales were $10.0M: $6.1M in tea and $3.4M in coffee.",
        "Sales were $10.0M: $6.6M in tea and $3.5M in coffee.",
    ),
    (
        "Costs were $900 in total:\n\n- Rent: $500\n- Wages: $300\n",
        "Costs were $900 in total, including:\n\n- Rent: $500\n- Wages: $300\n",
    ),
    (TABLE.format("Visits", 210), TABLE.format("Visits", 200)),
    (TABLE.format("Visits", 150), TABLE.format("Unique visitors", 150)),
    # A percentage
    ("In all, 12 of 40 guests (45%) replied.", "In all, 12 of 40 guests (30%) replied."),
    ("Some 35% (12 of 40) replied.", "Of those asked, 12 of 40 replied, and 35% of them agreed."),
    ("Sales rose 50% from $80 to $100.", "Sales rose 25% from $80 to $100."),
    ("Sales went from 200 to 150, up 25%.", "Sales went from 200 to 150, down 25%."),
    ("Sales grew 10% from $100 to $121.", "Sales grew 10% a year from $100 to $121."),
    ("Sales fell 30% to $1.2M from $1.4M.", "Sales fell 11% to $1.2M from $1.4M."),
    # A count and its list
    ("It has three offices: Leeds, York, Hull and Bath.", "It has four offices: Leeds, York, Hull and Bath."),
    ("It has five offices: Leeds, York and Hull.", "It has five offices, including Leeds, York and Hull."),
    (
        "It has five teams: legal, finance, and sales and marketing.",
        "It has three teams: legal, finance, and sales and marketing.",
    ),
    (
        "Follow these three steps:\n\n1. Wash\n2. Peel\n3. Chop\n4. Fry\n",
        "Follow these three steps:\n\n1. Wash\n2. Peel\n   - thinly\n3. Chop\n",
    ),
    ("We stock four teas:\n\n- Assam\n- Sencha\n", "Recipes for four adults:\n\n- Stew\n- Pie\n"),
]
SPANISH = [
    ("Respondieron 12 de 40 clientes (45 %).", "Respondieron 12 de 40 clientes (30 %)."),
    ("Tiene tres sedes: Lugo, Vigo, Soria y Teruel.", "Tiene cuatro sedes: Lugo, Vigo, Soria y Teruel."),
]


def found_in(text, lang="en"):
    reader = Reader(english_for(load_pipeline()), None, date(2026, 1, 20))
    return conflicts(text, extract_by_code(text, reader).claims, lang, reader)


@pytest.mark.parametrize(
    ("wrong", "fine", "lang"), [(*pair, "en") for pair in PAIRS] + [(*pair, "es") for pair in SPANISH]
)
def test_a_contradiction_is_found_and_its_look_alike_is_not(wrong, fine, lang):
    (conflict,) = found_in(wrong, lang)
    assert not conflict.first.overlaps(conflict.second)
    assert found_in(fine, lang) == []


def test_a_conflict_points_at_both_places_and_does_the_sum():
    text = "We have **40** staff: 20 cooks, 15 waiters and 8 porters."
    (conflict,) = found_in(text)
    assert [text[place.start : place.end] for place in (conflict.first, conflict.second)] == [
        "40",
        "20 cooks, 15 waiters and 8",
    ]
    assert conflict.problem == "The parts add up to 43, but the total is given as 40."
