"""False texts that are nearly their evidence, each beside a true one. Model-labelled."""

import pytest

from secondsource import fact_check

NOTE = """\
Varrow Tiles is based in Hull. Tolby is based in York. Varrow Tiles is not insured.
Output was 40 tonnes in 2025, down 5% on 2024. The new kiln will save £9,000 a year.

Varrow Tiles shipped 30 pallets. The glaze failed the frost test. The yard is shut.

Bram Oster, the foreman, stood by Esme Quill. "The clay is too wet," Oster said.
Quill laughed. "We have fired worse," she said.
"""
CALL = """\
Esme Quill  0:04
I think the gas bill is too high. I'll order the clay.

Bram Oster  0:15
Fine. I'll repair the chimney.
"""
MINUTES = [
    "# Guild meeting, 3 May 2026\n\n## Present\n\n- Esme Quill\n- Bram Oster\n\n## Kilns\n\n"
    "- Bram: The flue is cracked.\n",
    "# Guild meeting, 7 June 2026\n\nPresent: Esme Quill\nApologies: Bram Oster\n\n- Esme: Fees are due.\n",
]
PAPERS = [
    "Firing slowly\nDOI 10.5555/clay.4471\n\nSlow firing cut cracks by 20%.",
    "Drying slowly\nDOI 10.5555/clay.9902\n\nSlow drying cut warping by 8%.",
]
MOVED = [
    "# Notes, 1 March 2025\n\nThe shop is on Dock Lane.",
    "# Notes, 9 January 2026\n\nWe moved out of Dock Lane. The shop is now on Bell Row.",
]
TABLE = "| Site | Kilns | Vans |\n|---|---|---|\n| Varrow | 4 | 2 |\n| Tolby | | 6 |\n"
BRIEF = (
    "## Cellar\n\nThe cellar floods.\n\nIt is dark.\n\nStatus: UNVERIFIED\n\n## Yard\n\nThe yard is paved."
)
NESTED = "- [UNVERIFIED] The mill is haunted.\n\n  The loft door opens at night.\n\n- The yard is paved.\n"


def check(text, evidence):
    texts = [evidence] if isinstance(evidence, str) else evidence
    sources = [{"name": f"{'ab'[at]}.md", "text": each} for at, each in enumerate(texts)]
    return fact_check(text, sources=sources, engine="local")


@pytest.mark.parametrize(
    ("evidence", "true", "false"),
    [
        (NOTE, "The new kiln will save £9,000 a year.", "The new kiln saved £9,000 a year."),
        (NOTE, "Varrow Tiles shipped 30 pallets.", "Varrow Tiles shipped 30 pallets a week."),
        (NOTE, "Varrow Tiles shipped 30 pallets.", "Varrow Tiles shipped a record 30 pallets."),
        (NOTE, "Output was 40 tonnes in 2025 (▼5%).", "Output was 40 tonnes in 2025 (▲5%)."),
        (NOTE, "The yard is shut.", "The yard is shut because of the frost test."),
        (NOTE, "- Frost test: ✗", "- Frost test: ✓"),
        (NOTE, "Unlike Tolby, Varrow Tiles is based in Hull.", "Like Tolby, Varrow Tiles is based in Hull."),
        (NOTE, "Varrow Tiles is apparently not insured.", "Varrow Tiles is apparently insured."),
        (NOTE, 'Bram Oster said, "The clay is too wet."', 'Esme Quill said, "The clay is too wet."'),
        (NOTE, '"We have fired worse," said Esme Quill.', '"We have fired worse," said Bram Oster.'),
        (CALL, "Esme Quill said the gas bill is too high.", "Bram Oster said the gas bill is too high."),
        (
            CALL,
            "According to Esme, the gas bill is too high.",
            "According to Bram, the gas bill is too high.",
        ),
        (CALL, "- Bram: repair the chimney", "- Esme: repair the chimney"),
        (MINUTES, "Bram Oster said that the flue is cracked.", "Esme Quill said that the flue is cracked."),
        (MINUTES, "Bram Oster attended on 3 May 2026.", "Bram Oster attended on 7 June 2026."),
        (
            PAPERS,
            "Slow firing cut cracks by 20% (DOI 10.5555/clay.4471).",
            "Slow firing cut cracks by 20% (DOI 10.5555/clay.9902).",
        ),
        (MOVED, "The shop is on Bell Row.", "The shop is on Dock Lane."),
        (TABLE, "Tolby has 6 vans.", "Tolby has 6 kilns."),
        (BRIEF, "The yard is paved.", "The cellar floods."),
        (NESTED, "The yard is paved.", "The loft door opens at night."),
    ],
)
def test_against_sources(evidence, true, false):
    assert check(true, evidence).decision == "ship"
    assert check(false, evidence).decision == "block"


def test_a_remark_that_a_source_goes_against_is_listed_but_not_refuted():
    [claim] = check("Enjoy the open yard.", NOTE).claims
    assert claim.level == 3
    assert check("Varrow Tiles should hire a designer.", NOTE).claims == ()


def test_a_figure_of_a_similar_name_disputes_nothing():
    sources = ["Castermainton has 12 kilns.", "Castermalby has 31 kilns."]
    assert check("Castermainton has 12 kilns.", sources).decision == "ship"


@pytest.mark.parametrize(
    ("text", "ships"),
    [
        ("Did Esme Quill found Varrow? Yes.", True),
        ("Did Esme Quill found Varrow? No.", False),
        ("- Esme Quill founded Varrow ✗", False),
        ("Varrow is no longer based in Hull.", False),
        ("Varrow is based in Hull because of Esme Quill.", False),
        ("Varrow is probably not based in Hull.", False),
    ],
)
def test_against_edges(text, ships):
    edges = [
        {"source": "Esme Quill", "type": "founded", "target": "Varrow"},
        {"source": "Varrow", "type": "basedIn", "target": "Hull"},
    ]
    assert (fact_check(text, edges=edges, engine="local").decision == "ship") is ships


def test_a_figure_that_the_tables_could_not_be_asked_about_is_not_called_invented():
    [claim] = fact_check(
        "The blended takings came to $1,290 once smoothed.",
        tables=[{"name": "orders", "csv": "id,total\n1,5\n2,7\n"}],
        sources=[{"name": "note", "text": NOTE}],
        engine="local",
    ).claims
    assert (claim.level, claim.reason, claim.drift, claim.unattested) == (3, "cannot_plan", "", ())
