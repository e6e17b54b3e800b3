import pytest

from secondsource.schemas.verdict import Receipt

UNCOVERED = {"level": 3, "reason": "not_covered"}
TABLE = "| Port | Berths |\n|---|---|\n"


@pytest.mark.parametrize(
    ("marked", "mended"),
    [
        ("⟦The ferry carries cattle⟧.", "The ferry reportedly carries cattle."),
        ("⟦The pier was built by monks⟧.", "The pier was reportedly built by monks."),
        ("⟦The ferry does not carry cattle⟧.", "The ferry reportedly does not carry cattle."),
        ("⟦The leak that sank the barge has been fixed⟧.", None),
        ("⟦We built the pier⟧.", None),
        ("⟦Every voyage has an end⟧.", None),
        ("⟦There are worse reasons to stay⟧.", None),
    ],
)
def test_a_hedge_goes_where_it_reads_well(mend, marked, mended):
    assert mend(marked, **UNCOVERED, drift="unverified_as_fact") == mended


def test_a_superlative_is_softened_to_what_its_source_says(mend):
    mended = mend("⟦Skerry is the busiest harbour in the north⟧.", **UNCOVERED, drift="superlative_upgrade")
    assert mended == "Skerry is one of the busiest harbours in the north."


def test_an_unconfirmed_figure_is_an_estimate(mend):
    mended = mend("⟦The cost was $4 million⟧.", **UNCOVERED, drift="unverified_as_fact")
    assert mended == "The cost was estimated at $4 million."


@pytest.mark.parametrize(
    "verdict",
    [
        {},
        {"drift": "invented_detail"},
        {"category": "harm", "drift": "unverified_as_fact"},
        {"receipts": [Receipt(path="source", stance="context", quote="The ferry stopped carrying cattle.")]},
        {"unattested": ("40",), "receipts": [Receipt(path="pages", stance="context", query="count(?x)")]},
        *({"unattested": ("40",), "reason": why} for why in ("ambiguous", "cannot_plan")),
    ],
)
def test_what_is_merely_unconfirmed_is_left_open(mend, verdict):
    assert mend("Skerry is small. ⟦The ferry carries 40 cattle⟧.", **UNCOVERED | verdict) is None


@pytest.mark.parametrize("unattested", ["Ulvay", "40", "May 2021"])
def test_what_no_evidence_attests_is_cut_and_not_hedged(mend, unattested):
    marked = "Skerry is small. ⟦The ferry took 40 cattle to Ulvay in May 2021⟧."
    assert (
        mend(marked, **UNCOVERED, unattested=(unattested,), drift="unverified_as_fact") == "Skerry is small."
    )


@pytest.mark.parametrize(
    "verdict",
    [
        {"level": 1},
        {"level": None},
        *({"level": 3, "reason": why} for why in ("ambiguous", "cannot_plan", "colour")),
    ],
)
def test_what_is_verified_or_unread_is_never_hedged_or_cut(mend, verdict):
    assert mend("Skerry is small. ⟦The ferry carries cattle⟧.", **verdict) is None


def test_a_cut_takes_no_open_claim_along(mend):
    marked = "Skerry is small. ⟦The pier⟧ at ⟨the north end⟩ is shut."
    assert mend(marked, level=5) == "Skerry is small."
    assert mend(marked, level=5, beside={"level": 3, "reason": "cannot_plan"}) is None
    assert mend(marked, level=5, beside=UNCOVERED) is None


@pytest.mark.parametrize(
    ("marked", "quoted", "mended"),
    [
        ('⟦Ines said, "The pier is safe."⟧', "The pier is safe", "Ines said that the pier is safe."),
        ("⟦Ines called the pier “a disgrace”⟧.", "a disgrace", "Ines called the pier a disgrace."),
        ('⟦Ines said, "I built the pier."⟧', "I built the pier", None),
    ],
)
def test_an_unconfirmed_quotation_becomes_reported_speech(mend, marked, quoted, mended):
    assert mend(marked, **UNCOVERED, unattested=(f"“{quoted}”",)) == mended


def test_a_dispute_gets_both_sides_and_is_never_cut(mend):
    receipts = [Receipt(path="source", stance="contradicts", quote="The pier opened in 1923.")]
    mended = mend("⟦The pier opened in 1921⟧.", level=4, receipts=receipts)
    assert mended == "The pier opened in 1921 or 1923, depending on the source."
    assert mend("Skerry is small. ⟦The pier is shut⟧.", level=4) is None


@pytest.mark.parametrize(
    ("marked", "mended"),
    [
        ("Skerry is small. ⟦Ulvay is shut⟧. Tarbet is busy.", "Skerry is small. Tarbet is busy."),
        ("Skerry is small.\r\n*⟦Ulvay is shut⟧.*[1]\r\n", "Skerry is small.\r\n"),
        (
            "Skerry is small.\n\n⟦Ulvay is shut⟧.\n\nTarbet is busy.\n",
            "Skerry is small.\n\nTarbet is busy.\n",
        ),
        ("Skerry is small.\r\n\r\n⟦Ulvay is shut⟧.\r\n", "Skerry is small.\r\n"),
        ("⟦Ulvay is shut⟧.\n\nTarbet is busy.", "Tarbet is busy."),
        ("Skerry is small. ⟦Ulvay is shut⟧. [Source](/u)", "Skerry is small."),
        ("Skerry is small. ⟦Ulvay is shut⟧. ([Pier Gazette](/u)) Go.", "Skerry is small. Go."),
        ("Skerry is small. [Source](/s) ⟦Ulvay is shut⟧. [1], [2]", "Skerry is small. [Source](/s)"),
        ("- Skerry\n- ⟦Ulvay is shut⟧. [Pier Gazette](/u)\n", "- Skerry\n"),
        ("- Skerry\r\n- ⟦Ulvay is shut⟧\r\n- Tarbet\r\n", "- Skerry\r\n- Tarbet\r\n"),
        ("Ports:\n\n- ⟦Ulvay is shut⟧\n- Tarbet\n", "Ports:\n\n- Tarbet\n"),
        ("- ⟦Skerry is shut⟧\n- ⟦Ulvay is shut⟧\n", "- Ulvay is shut\n"),
        (f"{TABLE}| Ulvay | ⟦4⟧ |\n| Skerry | 2 |\n", f"{TABLE}| Skerry | 2 |\n"),
        ("⟨The pier is open⟩, and ⟦the ferry carries cattle⟧.", "The pier is open."),
        ("⟦The pier is open⟧, and ⟨the ferry carries cattle⟩.", "The ferry carries cattle."),
        ("⟨The pier⟩, which ⟦opened in 1921⟧, ⟨is shut⟩.", "The pier is shut."),
        ("⟨Ines⟩, ⟦a master mariner⟧, ⟨runs the line⟩.", "Ines runs the line."),
        ("Skerry is small. ⟦Ulvay is shut⟧. ⟦Tarbet is busy⟧.", "Skerry is small."),
        ("⟦Skerry is small⟧. ⟦Ulvay is shut⟧. Tarbet is busy.", "Tarbet is busy."),
        ("*Skerry is small. ⟦Ulvay is shut⟧.*", "*Skerry is small.*"),
        ("Go. **⟦Ulvay is shut⟧. Skerry is small.**", "Go. **Skerry is small.**"),
        ('Skerry is small. <a href="u">⟦Ulvay</a> is shut⟧.[^a]', "Skerry is small."),
        ("- Skerry\n- **Ports:** ⟦Ulvay is shut⟧.\n", "- Skerry\n"),
        ("⟨The council proposes a pier⟩, ⟦with a crane from the start⟧.", "The council proposes a pier."),
        ("⟦She ran the pier⟧. She sold fish.", "She sold fish."),
    ],
)
def test_a_cut_leaves_whole_sentences_and_every_other_byte(mend, marked, mended):
    assert mend(marked, level=5) == mended


@pytest.mark.parametrize(
    "marked",
    [
        "⟦Ulvay has a museum⟧. It opens at ten.",
        "⟦Ulvay has a museum⟧. Between April and May it opens at ten.",
        "⟦Ulvay has a museum⟧.\n\nIt opens at ten.",
        "⟦Ulvay is shut⟧. However, Skerry is open.",
        "⟦Ulvay is shut⟧. Skerry is shut too.",
        "- ⟦Ines was at the launch⟧.\n- Oren came as well.\n",
        "⟦Brack Dairy signed a contract in May⟧. The deal runs for a year.",
        "⟦A storm sank the barge⟧. Insurance covers the loss.",
        "Is Ulvay open? ⟦Ulvay is shut⟧.",
        "Ports:\n\n- ⟦Ulvay is shut⟧\n",
        "Two things stand out:\n\n- Skerry is small\n- ⟦Ulvay is shut⟧\n",
        "1. ⟦Ulvay is shut⟧\n2. Skerry is small\n",
        "- ⟦Ulvay is shut⟧\n  - since May\n- Skerry\n",
        "- Ports\n  - Skerry\n  - ⟦Ulvay is shut⟧\n    - since May\n",
        "- Skerry\n- ⟦Ulvay is shut⟧\n\n  Ask at the pier.\n",
        "Skerry is small.\n\n## Ulvay\n\n⟦Ulvay is shut⟧.\n",
        "Skerry is small.\n\n## ⟦Ulvay is shut⟧\n\nTarbet is busy.",
        "**To:** Crew\n**Subject:** ⟦Ulvay is shut⟧\n\nSkerry is small.",
        f"{TABLE}| Ulvay | ⟦4⟧ |\n",
        f"{TABLE}| Ulvay | ⟦4⟧ |\n| Skerry | 2 |\n| Total | 6 |\n",
        "Ines wrote: “Skerry is small. ⟦Ulvay is shut⟧. Tarbet is busy.”",
        "The council proposes ⟨a pier⟩, ⟦with a crane⟧. It is late.",
        "Skerry is small.[^a]\n\n[^a]: ⟦Ulvay is shut⟧.\n",
        "⟨The pier is open⟩, ⟨the inn is full⟩, and ⟦the ferry carries cattle⟧.",
    ],
)
def test_no_cut_leaves_anything_dangling(mend, marked):
    assert mend(marked, level=5) is None


@pytest.mark.parametrize(
    "marked", ["Skerry is small. ⟦Ines swam the strait⟧. {}", "{} ⟦Ines swam the strait⟧."]
)
def test_no_cut_strands_a_remark(mend, marked):
    assert mend(marked.format("Courage is rare."), level=5)
    assert mend(marked.format("Courage is rare."), level=5, remark="Courage is rare.") is None


def test_spanish_is_cut_with_the_same_care(mend):
    assert mend("El faro abre. ⟦El muelle cerró.⟧", "es", level=5) == "El faro abre."
    assert mend("⟦El muelle cerró.⟧ Su dueño vive lejos.", "es", level=5) is None
