"""Facts that are stated in some other way than by a plain sentence. Model-labelled."""

from datetime import date

import pytest

from secondsource import fact_check
from secondsource.agent.engines.local.extraction.by_code import extract_by_code
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.models.pipeline import load_pipeline


def claims_in(text):
    return extract_by_code(text, Reader(english_for(load_pipeline()), None, date(2026, 6, 1))).claims


@pytest.mark.parametrize(
    ("text", "written", "wording"),
    [
        ("```\nVarrow runs 4 kilns.\n```", "Varrow runs 4 kilns.", "Varrow runs 4 kilns"),
        ("```\nSite     Kilns\n-----    -----\nVarrow   4\n```", "4", "Varrow's kilns is 4"),
        ("```csv\r\nsite,kilns\r\nVarrow,4\r\n```", "4", "Varrow's kilns is 4"),
        ('```json\n{\n  "name": "Varrow",\n  "kilns": 4\n}\n```', "4", "Varrow's kilns is 4"),
        ('```mermaid\npie title Kilns by site\n  "Varrow" : 4\n```', "4", "Varrow's kilns is 4"),
        ("```sh\n$ count --kilns\n4 kilns found\n```", "4 kilns found", "4 kilns found"),
        ("```python\ncount(kilns)  # => 4 kilns\n```", "4 kilns", "4 kilns"),
        ('[More](https://example.com "Varrow closed")', "Varrow closed", "Varrow closed"),
        ("- Insured: no", "Insured: no", "It is not insured"),
        ("- ❌ Fire drill", "❌ Fire drill", "Fire drill: no"),
        ("| Site | Insured |\n|---|---|\n| Varrow | ✓ |", "✓", "Varrow is insured"),
        ("Output was 40 tonnes (↓5%).", "Output was 40 tonnes (↓5%)", "Output was 40 tonnes (down 5%)"),
        ("Is Varrow insured? Not yet.", "Not yet", "Varrow is not insured"),
        ("## Who runs Varrow?\n\nEsme Quill.", "Esme Quill", "Esme Quill runs Varrow"),
        ("Why did output fall?", "Why did output fall?", "Output did fall"),
        ("> Clay is patient.\n>\n> — Esme Quill", "— Esme Quill", 'Esme Quill said, "Clay is patient."'),
        ("# Varrow Buys Kiln Yard", "Varrow Buys Kiln Yard", "Varrow buys kiln yard"),
        ("## Output up", "Output up", "Output up"),
        ("## A wet quarter", "A wet quarter", "A wet quarter"),
        ("## Chief buyer: Tolby", "Chief buyer: Tolby", "Chief buyer: Tolby"),
        ("- **Esme:** Order the clay", "Esme:** Order the clay", "Esme will order the clay"),
        ("## To do\n\n- Order the clay (Esme)", "Order the clay (Esme)", "Esme will order the clay"),
        ("Varrow will stay independent.", "Varrow will stay independent", "Varrow is independent"),
        ("Varrow should be proud of its growing exports.", "its growing exports", "Its exports are growing"),
        ("Please praise Esme for opening the shop.", "opening the shop", "Esme opening the shop"),
        ("Unlike Tolby, Varrow makes tiles.", "Unlike Tolby", "Tolby does not make tiles"),
        ("Varrow has two shops: Hull and York.", "Hull and York", "Varrow has two shops: Hull and York"),
    ],
)
def test_it_is_a_claim_at_its_own_place(text, written, wording):
    assert (written, wording) in [(text[claim.start : claim.end], claim.text) for claim in claims_in(text)]


@pytest.mark.parametrize(
    "text",
    [
        "```python\nkilns = load('sites.csv')\nprint(len(kilns) * 2)\n```",
        "```\nSELECT site, count(*)\nFROM kilns\nGROUP BY 1;\n```",
        "```sh\nvarrow build --jobs 4\n```",
        '[Prices](https://example.com "Price list")',
        "# Varrow 2025 annual review",
        "## What the figures say",
        "## Overdue invoices",
        "## Revenue growth",
        "## Next steps",
        "Tip: bring a coat.",
        "Should you visit? Yes.",
        "Why does it matter?",
        "Varrow should focus on winning the tender.",
        "Quality will remain important.",
    ],
)
def test_what_asserts_nothing_is_no_claim(text):
    assert [claim.text for claim in claims_in(text)] == []


def test_a_pronoun_does_not_reach_over_a_heading():
    text = "Esme Quill opened the shop in 1968.\n\n## Vans\n\nShe sold her van in 1974."
    assert claims_in(text)[-1].text == "She sold her van in 1974"


def test_a_callers_claim_may_quote_a_links_title():
    text = 'Varrow makes tiles.\n\n[More](https://example.com "Varrow closed in 1990")'
    source = {"name": "note", "text": "Varrow makes tiles. Varrow closed in 1994."}
    report = fact_check(text, sources=[source], claims=[{"quote": "Varrow closed in 1990"}], engine="local")
    assert report.decision == "block"
