"""With a right model, true text ships however it is worded."""

import pytest
from sample_bakery import change, most, of_shop, paid, staff, stops, takings
from sample_brain import PASSES, explained, levels
from scripted_model import Fact, day, direction, link, listed, name, number, prose, scripted, supported

pytestmark = pytest.mark.usefixtures("queries_run_once")

TOP = "SELECT shop FROM orders WHERE status = 'paid' GROUP BY shop ORDER BY sum(total) DESC LIMIT 1"
ON_TABLES = [
    Fact("Wick took a hair below $3,500.", [number("$3,500", "just_under")], paid("Wick")),
    Fact("Orla took north of $1,900.", [number("$1,900", "over")], paid("Orla")),
    Fact("Tarn pipped Wick on takings.", sql=f"SELECT ({paid('Tarn')}) > ({paid('Wick')})"),
    Fact(
        "Wick is nine seats short of Tarn.",
        [number("nine", value="9")],
        f"SELECT ({of_shop('Tarn', 'seats')}) - ({of_shop('Wick', 'seats')})",
    ),
    Fact("Orla's takings doubled in February.", [number("doubled", value="2x")], change("Orla", "feb / jan")),
    Fact(
        "Tarn has a third of the ovens.",
        [number("a third", value="33.3%")],
        "SELECT 100 * sum(ovens) FILTER (shop = 'Tarn') / sum(ovens) FROM shops",
    ),
    Fact(
        "Wick's takings slid 8.7% in February.",
        [direction("slid", "down"), number("8.7%")],
        change("Wick", "feb - jan, abs(100 * (feb - jan) / jan)"),
    ),
    Fact("Tarn and Wick have the most ovens.", [listed("Tarn and Wick", "Tarn", "Wick")], most("ovens")),
    Fact("Wick is joint top for ovens.", [name("Wick", "includes")], most("ovens")),
    Fact("The Danish shop has the most staff.", [name("Danish")], most("staff", "country")),
    Fact("TARN was the best earner.", [name("TARN")], TOP),
    Fact(
        "The biggest order came on 11 February 2025.",
        [day("11 February 2025", "2025-02-11")],
        "SELECT arg_max(placed, total) FROM orders",
    ),
    Fact("In tenths of a cent, Tarn took 3.5m.", [number("3.5m")], f"SELECT ({paid('Tarn')}) * 1000"),
    Fact(
        "Tarn's paid orders averaged 1,759.",
        [number("1,759")],
        "SELECT avg(total) FROM orders WHERE shop = 'Tarn' AND status = 'paid'",
    ),
    Fact("Every shop has an oven.", sql="SELECT bool_and(ovens > 0) FROM shops"),
]
FROM_SOURCES = [
    Fact(
        "The Fed held its rate at 4.5% in March.",
        [number("4.5%")],
        reading=supported("4.5%", links=[link("Fed", "Federal Reserve")]),
    ),
    Fact(
        "The Quay refit took a fortnight.",
        [number("a fortnight", value="14")],
        reading=supported("took 14 days"),
    ),
    Fact(
        "The cellar stays shut for 14 days.",
        [number("14")],
        reading=supported("cellar", links=[link("14", "a fortnight", formula="2 * 7")]),
    ),
    Fact(
        "The mixer and its stand cost $750.",
        [number("$750")],
        reading=supported("mixer", links=[link("$750", "$300", "$450", formula="300 + 450")]),
    ),
    Fact(
        "The grant was a hair below $80,000.", [number("$80,000", "just_under")], reading=supported("grant")
    ),
    Fact(
        "The Mill shop opened three months ago.",
        [number("three", value="3")],
        reading=supported("opened on", links=[link("three", "2026-03-01", formula="6 - 3")]),
    ),
    Fact('"We will never freeze the dough," said Nuria Pell.', reading=supported("freeze")),
    Fact(
        "Two shops sell coffee.",
        [number("Two", value="2")],
        reading=supported("coffee", links=[link("Two", "Quay shop", "Mill shop", formula="count")]),
    ),
    Fact(
        "The Lido kiosk reportedly sells 700 buns a day.",
        [number("700")],
        reading=supported("700 buns"),
        hedged=True,
    ),
]
DANISH = {"Danish": ["Denmark"]}


def assert_ships(report, claims):
    assert [level in PASSES for level in levels(report)] == [True] * claims, explained(report)
    assert report.decision == "ship", report.findings


def test_figures_of_speech_on_tables(tables):
    assert_ships(tables.check(*ON_TABLES, means=DANISH), len(ON_TABLES))


@pytest.mark.parametrize("fact", FROM_SOURCES, ids=lambda fact: fact.sentence)
def test_other_words_for_what_a_source_says(sources, fact):
    assert_ships(sources.check(fact), 1)


@pytest.mark.parametrize(
    ("held", "said", "decision"),
    [
        ("6,240,118", "6.2m", "ship"),
        ("6,240,118", "6.2MM", "ship"),
        ("6.2m", "6.2 million", "ship"),
        ("6,240,118", "7.2m", "block"),
        ("6,240,118", "6.2 metres", "block"),
        ("2G", "2G", "ship"),
        ("2G", "4G", "block"),
    ],
)
def test_a_figure_that_ends_in_a_letter(held, said, decision):
    with scripted(sources={"name": "tally", "text": f"The tally stands at {held}."}) as rig:
        fact = Fact(f"We have counted {said} so far.", [number(said)], reading=supported("tally"))
        assert rig.check(fact).decision == decision


def test_a_wrong_figure_in_m_is_mended_in_m(tables):
    fact = Fact("Tarn sold 4.5m buns.", [number("4.5m")], f"SELECT ({paid('Tarn')}) * 1000")
    assert [each.edit.now for each in tables.check(fact).findings if each.edit] == ["3.5m"]


@pytest.mark.parametrize(("figure", "decision"), [(14, "ship"), (41, "block")])
@pytest.mark.parametrize(
    ("sentence", "frame"),
    [
        ("Tarn    {}", "```\nshop    staff\n{}\n```"),
        ("Tarn employs {}", 'See [the roster](roster.md "{}").'),
        ("Tarn employs {}", "# {}"),
    ],
    ids=["code fence", "link title", "heading"],
)
def test_claims_outside_prose(tables, sentence, frame, figure, decision):
    said = sentence.format(figure)
    fact = Fact(said, [number(str(figure))], of_shop("Tarn", "staff"), wording="Tarn employs {1}.")
    report = tables.check(fact, text=(text := frame.format(said)))
    assert (report.decision, [text[c.start : c.end] for c in report.claims]) == (decision, [said])


def test_spanish(tables):
    facts = [
        Fact("Tarn cobró 3.517 en pedidos pagados.", [number("3.517")], paid("Tarn")),
        Fact("Wick tiene nueve empleados.", [number("nueve", value="9")], of_shop("Wick", "staff")),
        Fact(
            "Los ingresos de Wick bajaron un 8,7 % en febrero.",
            [direction("bajaron", "down"), number("8,7 %")],
            change("Wick", "feb - jan, abs(100 * (feb - jan) / jan)"),
        ),
        Fact("La tienda de Dinamarca tiene más personal.", [name("Dinamarca")], most("staff", "country")),
    ]
    assert_ships(tables.check(*facts, lang="es", means={"Dinamarca": ["Denmark"]}), 4)


def test_opinion_and_labels_are_set_aside(tables):
    view = "It was a fine winter for Tarn."
    report = tables.check(takings(), text=f"# Winter\n\n{prose([takings()])} {view}", kinds={view: "opinion"})
    assert_ships(report, 1)
    assert [(each.text, each.reason) for each in report.set_aside] == [
        ("Winter", "rhetoric"),
        (view, "opinion"),
    ]


def test_a_nickname_passes_beside_sources_although_another_claim_is_planned_again(everything):
    def fails_at_first(item, sound):
        is_first = item["claim"] == staff().masked and "rejected" not in item
        return Fact("", sql="SELECT nothing FROM shops").plan if is_first else sound

    danes = next(fact for fact in ON_TABLES if "Danish" in fact.sentence)
    assert_ships(everything.check(danes, staff(), stops(), means=DANISH, twists={"plans": fails_at_first}), 3)
