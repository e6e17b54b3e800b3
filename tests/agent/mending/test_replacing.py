from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from secondsource.agent.mending.applying import apply_edits
from secondsource.agent.mending.restating import restated_amount, restated_date
from secondsource.schemas.edit import Edit, TrueValue
from secondsource.schemas.errors import InputError
from secondsource.schemas.verdict import Receipt
from secondsource.tools.values.quantities import find_quantities


def amount(was, number=None, direction=""):
    return TrueValue(kind="amount", was=was, number=number, direction=direction)


def name(was, *names, **rest):
    return TrueValue(kind="name", was=was, texts=names, **rest)


@pytest.mark.parametrize(
    ("was", "number", "now"),
    [
        ("1,250", "3417", "3,417"),
        ("1250", "3417", "3417"),
        ("59", "12000", "12,000"),
        ("$17.40", "8.5", "$8.50"),
        ("€6.2M", "8000000", "€8.0M"),
        ("€900k", "1200000", "€1.2M"),
        ("$1.5 million", "420000", "$420,000"),
        ("$2M", "1400000", "$1.4M"),
        ("about $2.3M", "1840", "about $1,840"),
        ("about 300", "171", "about 170"),
        ("just under $6,000", "8965.8", "just under $9,000"),
        ("over 500", "342", "over 340"),
        ("Nearly 39%", "21.7", "Nearly 22%"),
        ("7%", "0.42", "0.4%"),
        ("12 hours", "2.25", "2.3 hours"),
        ("nine", "7", "seven"),
        ("Twenty-six", "41", "Forty-one"),
        ("nine", "240", "240"),
        ("five percent", "12", "twelve percent"),
        ("two million", "3400000", "3.4 million"),
        ("a dozen", "9", "nine"),
        ("half", "71.2", "71%"),
        ("5–7", "9", None),
        ("third", "2", None),
        ("twice", "3.4", None),
    ],
)
def test_an_amount_keeps_the_authors_format(was, number, now):
    assert restated_amount(was, Decimal(number), "", "en") == now


@pytest.mark.parametrize(
    ("was", "number", "now"),
    [("1.400 euros", "1190", "1.190 euros"), ("7,50 €", "4.2", "4,20 €"), ("quince", "32", "treinta y dos")],
)
def test_a_spanish_amount_stays_spanish(was, number, now):
    assert restated_amount(was, Decimal(number), "", "es") == now


def test_the_evidences_unit_is_converted_but_its_currency_is_kept():
    assert restated_amount("3 km", Decimal(4500), "m", "en") == "4.5 km"
    assert restated_amount("$40", Decimal(40), "EUR", "en") == "€40"
    assert restated_amount("3 km", Decimal(4), "kg", "en") is None


@settings(max_examples=150, deadline=None)
@given(
    st.sampled_from(
        ["12", "$4.2M", "about 300", "over €2,000", "nearly 9%", "six", "under 3.5 hours", "£80k"]
    ),
    st.decimals(min_value="0.01", max_value=10**10, places=2),
)
def test_what_is_written_is_true(was, number):
    if now := restated_amount(was, number, "", "en"):
        [figure] = find_quantities(now)
        assert figure.covers(number)


@pytest.mark.parametrize(
    ("was", "truth", "lang", "now"),
    [
        ("2016", "2019-04-02", "en", "2019"),
        ("Mar 2021", "2022-11-30", "en", "Nov 2022"),
        ("March 3rd, 2021", "2021-02-22", "en", "February 22nd, 2021"),
        ("3 March", "--02-17", "en", "17 February"),
        ("2021-03-04", "2021-05-06", "en", "2021-05-06"),
        ("Q1 2024", "2024-08-01", "en", "Q3 2024"),
        ("3 de marzo de 2021", "2020-07-09", "es", "9 de julio de 2020"),
        ("3 March 2021", "2020", "en", None),
        ("last year", "2020", "en", None),
    ],
)
def test_a_date_keeps_the_authors_format(was, truth, lang, now):
    assert restated_date(was, truth, date(2026, 6, 1), lang) == now


@pytest.mark.parametrize(
    ("marked", "value", "mended"),
    [
        ("⟦We run three ferries⟧.", amount("three", 1), "We run one ferry."),
        ("⟦One ferry carries cattle⟧.", amount("One", 4), "Four ferries carry cattle."),
        ("⟦One ferry sails daily⟧.", amount("One", 4), None),
        ("⟦It calls at just two ports⟧.", amount("two", 5), "It calls at five ports."),
        ("⟦All of the ports are shut⟧.", amount("All", 60), "60% of the ports are shut."),
        ("⟦He still works at Skerry⟧.", name("Skerry", "Ulvay", is_whole=False), None),
        ("⟦There are two ports⟧.", amount("two", 1), "There is one port."),
        ("⟦Two of the ports are shut⟧.", amount("Two", 1), "One of the ports is shut."),
        ("⟦The trip takes 3 hours⟧.", amount("3 hours", 1), "The trip takes 1 hour."),
        ("⟦That is a 5% share⟧.", amount("5%", 18), "That is an 18% share."),
        ("⟦Sales rose 4%⟧.", amount("up 4%", 9, "down"), "Sales fell 9%."),
        ("⟦Sales grew by a third⟧.", amount("up a third", 33, "down"), "Sales shrank by a third."),
        (
            "⟦Sales were **up** about **4%**⟧.",
            amount("up about 4%", 9, "down"),
            "Sales were **down** about **9%**.",
        ),
        (
            "⟦We had more bookings than in May⟧.",
            amount("up", None, "down"),
            "We had fewer bookings than in May.",
        ),
        ("⟦We took more cash than in May⟧.", amount("up", None, "down"), "We took less cash than in May."),
        ("⟦Sales rose 4%⟧.", amount("up 4%", 0, "same"), None),
        ("⟦Of 12 ports, 12 are shut⟧.", amount("12", 3), None),
        ("⟦It has [40 staff](a/40.md)⟧.\r\n", amount("40", 12), "It has [12 staff](a/40.md).\r\n"),
        ("⟦It lies in **Tarbet**⟧.", name("Tarbet", "Ulvay"), "It lies in **Ulvay**."),
        ("⟦It lies in [Tarbet](tarbet.md)⟧.", name("Tarbet", "Ulvay"), None),
        ("⟦It lies in Tarbet⟧.", name("Tarbet", "[Ulvay](http://x.test)"), None),
        ("⟦June was the best month⟧.", name("June", "July 2025"), "July was the best month."),
        ("⟦Ines owns it⟧.", name("Ines Marlow", "Oren Vask", "Pia Lunde"), "Oren Vask and Pia Lunde own it."),
        ("⟦Its only port is at Skerry⟧.", name("Skerry", "Skerry", "Ulvay"), None),
        ("⟦Skerry, with 210 berths, is the larger⟧.", name("Skerry", "Ulvay"), None),
        (
            "⟦It calls at Skerry and Tarbet⟧.",
            name("Tarbet", "Skerry", "Ulvay", is_whole=False),
            "It calls at Skerry and Ulvay.",
        ),
        ("⟦It calls at Tarbet⟧.", name("Tarbet", "Skerry", "Ulvay", is_whole=False), None),
        (
            "⟦She is a designer⟧.",
            TrueValue(kind="role", was="designer", texts=("Engineer",)),
            "She is an engineer.",
        ),
        (
            "⟦Skerry bought Ulvay⟧.",
            TrueValue(kind="reversal", was="Skerry", texts=("Ulvay",)),
            "Ulvay bought Skerry.",
        ),
        (
            "⟦It opened on Monday 3 March⟧.",
            TrueValue(kind="date", was="3 March", texts=("2025-03-05",)),
            None,
        ),
    ],
)
def test_a_replacement_reads_as_the_author_would_have_written_it(mend, marked, value, mended):
    assert mend(marked, level=6, instead=((value,),)) == mended


def test_a_relation_is_downgraded_only_with_nothing_else_said_of_it(mend):
    holds = ((TrueValue(kind="relation", was="Oren Vask", texts=("works at", "Skerry Line")),),)
    assert (
        mend("⟦Oren is the founder of Skerry Line⟧.", level=5, instead=holds) == "Oren works at Skerry Line."
    )
    assert mend("⟦Oren founded Skerry Line in 2019⟧.", level=5, instead=holds) is None


def test_several_wrong_values_are_mended_all_or_none(mend):
    marked = "⟦We sold 4 cabins for $90⟧."
    assert (
        mend(marked, level=6, instead=((amount("4", 3),), (amount("$90", 75),)))
        == "We sold 3 cabins for $75."
    )
    assert mend(marked, level=6, instead=((amount("4", 3),), (amount("$91", 75),))) is None
    two_parts = [Receipt(path="graph", stance="contradicts", query=query) for query in "ab"]
    assert mend(marked, level=6, instead=((amount("4", 3),),), receipts=two_parts) is None


def quoting(quote, path="source", url=""):
    return Receipt(path=path, stance="contradicts", quote=quote, url=url)


def test_a_quotation_gives_its_figure_but_not_its_words(mend):
    receipts = [quoting("El faro, según nos dicen, tiene 92 escalones.")]
    assert (
        mend("⟦El faro tiene 140 escalones.⟧", "es", level=5, receipts=receipts)
        == "El faro tiene 92 escalones."
    )


def test_the_price_of_something_else_is_no_replacement(mend):
    receipts = [quoting("La visita al faro cuesta 3 euros.")]
    assert mend("⟦El horno vende panes a 6,50 euros la bolsa.⟧", "es", level=5, receipts=receipts) is None


def test_one_web_page_cannot_set_a_value(mend):
    pages = [quoting("The light has 92 steps.", "web", f"https://{site}.test/") for site in "ab"]
    assert mend("⟦The light has 140 steps⟧.", level=5, receipts=pages[:1]) is None
    assert mend("⟦The light has 140 steps⟧.", level=6, receipts=pages) == "The light has 92 steps."


def edit(start, was, now):
    return Edit(start=start, end=start + len(was), was=was, now=now, kind="replace", source="")


def test_edits_apply_in_any_order_and_a_shared_one_once():
    edits = [edit(6, "c", "3"), edit(1, "a", "one"), edit(6, "c", "3")]
    assert apply_edits("\ufeffa\r\nb c\r\n", edits) == "\ufeffone\r\nb 3\r\n"


@pytest.mark.parametrize(
    ("edits", "complaint"),
    [
        ([edit(0, "ab", "x"), edit(1, "bc", "y")], "overlap"),
        ([edit(1, "", "x"), edit(1, "", "y")], "overlap"),
        ([edit(0, "z", "x")], "no longer has"),
        ([edit(9, "", "x")], "no longer has"),
    ],
)
def test_overlapping_and_stale_edits_are_refused(edits, complaint):
    with pytest.raises(InputError, match=complaint):
        apply_edits("abc", edits)
