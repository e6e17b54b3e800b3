"""Receipts, paths, and what the state of the brain allows a verdict to say."""

import pytest
from sample_brain import FAILS, PAGES, PASSES, TODAY, explained, levels, local_checker, write_brain

FOUNDED = "Nerys Halloway founded Pellwick."
COUNT = "Larkspur Ventures has invested in two companies."
ABSENCE = "Larkspur Ventures has not invested in Dovetree."


def paths(claim):
    return {receipt.path for receipt in claim.receipts if receipt.stance == "confirms"}


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text",
    [
        FOUNDED,
        COUNT,
        "Corin Ashdale founded Pellwick.",
        "Pellwick has 41 employees.",
        "Idris Venn works at Pellwick.",
        "Hanne Orlick advises Ostrey.",
        "Pellwick runs 8 warehouses.",
        "Pellwick opened a factory in March 2024.",
        "Łukasz Bjørn attended the Harvest Summit.",
    ],
)
def test_a_quote_stands_in_the_named_file_at_that_line(check, brain_folder, text):
    (claim,) = check(text).claims
    quotes = [receipt for receipt in claim.receipts if receipt.quote]
    assert quotes
    for receipt in quotes:
        lines = (brain_folder / receipt.source).read_text(encoding="utf-8").splitlines()
        assert receipt.quote.splitlines()[0] in lines[receipt.line - 1]
        assert receipt.quote in "\n".join(lines[receipt.line - 1 :])
    assert all(receipt.quote or (receipt.query and receipt.result) for receipt in claim.receipts)


def test_a_missing_edge_is_reported_with_what_is_there(check):
    report = check("Corin Ashdale founded Pellwick.")
    notes = " ".join(report.claims[0].notes)
    assert "works_at" in notes and "not founded" in notes and "Nerys Halloway" in notes
    assert report.hard_fails == 1
    assert [(finding.severity, finding.claim) for finding in report.findings] == [("P0", 1)]


def test_level_one_takes_two_paths(check):
    both, prose = check(f"{FOUNDED} Petra Quillon works at Marrowgate.").claims
    assert (both.level, paths(both)) == (1, {"graph", "pages"})
    assert (prose.level, paths(prose)) == (2, {"pages"})


def test_a_sentence_on_a_third_page_is_shown(check):
    (claim,) = check("Hanne Orlick founded Dovetree.").claims
    assert claim.level == 3
    assert ("notes/corridor.md", "Hanne Orlick founded Dovetree.") in [
        (receipt.source, receipt.quote) for receipt in claim.receipts
    ]


def test_a_dispute_shows_both_sides(check):
    (claim,) = check("Hanne Orlick advises Ostrey.").claims
    assert {"confirms", "contradicts"} <= {receipt.stance for receipt in claim.receipts}


@pytest.mark.parametrize(
    ("methods", "level", "left"),
    [
        (["graph"], 2, {"pages"}),
        (["pages"], 2, {"graph"}),
        (["graph", "pages"], 3, set()),
        (["search", "synthesis"], 1, {"graph", "pages"}),
    ],
)
def test_the_producers_path_never_counts(check, methods, level, left):
    (claim,) = check(FOUNDED, produced_by=[{"method": method} for method in methods]).claims
    assert (claim.level, paths(claim)) == (level, left)


@pytest.mark.parametrize("method", ["graph", "pages"])
def test_a_production_with_a_quote_covers_only_that_quote(check, method):
    text = f"{FOUNDED} Sunniva Torp founded Marrowgate."
    assert levels(check(text, produced_by=[{"method": method, "quote": "founded Marrowgate"}])) == [1, 2]


@pytest.mark.parametrize("method", ["graph", "pages"])
def test_one_path_is_enough_to_refute(check, method):
    assert levels(check("Pellwick has 41 employees.", produced_by=[{"method": method}])) == [5]


@pytest.mark.large_model
@pytest.mark.parametrize(
    "text", ["Petra Quillon works at Marrowgate.", "Pellwick makes pumps for fish farms."]
)
def test_prose_cannot_confirm_what_was_made_from_it(check, text):
    report = check(text, produced_by=[{"method": "pages"}])
    assert levels(report) == [3], explained(report)


def test_a_partly_recorded_relation_proves_no_count_or_absence(brain_folder):
    unproven = f"{COUNT} {ABSENCE} Larkspur Ventures invested in Dovetree."
    proven = "Larkspur Ventures invested in Pellwick. Corin Ashdale founded Pellwick."
    with local_checker(brain_folder, partial_relations=("invested_in",)) as checker:
        assert levels(checker.check(unproven, today=TODAY)) == [3, 3, 3]
        edge, other_relation = levels(checker.check(proven, today=TODAY))
    assert edge in PASSES and other_relation in FAILS


def test_a_setting_says_who_we_are(brain_folder, check):
    text = "We invested in Pellwick. We invested in Dovetree."
    with local_checker(brain_folder, we="Larkspur Ventures") as checker:
        true, false = levels(checker.check(text, today=TODAY))
    assert true in PASSES and false in FAILS
    assert levels(check("We invested in Pellwick.")) == [3]


def test_a_broken_page_blocks_only_what_it_could_affect(tmp_path):
    broken = {"companies/thornby.md": "---\ninvestors: [Larkspur Ventures\nsize: {\n---\nThornby bakes.\n"}
    with local_checker(write_brain(tmp_path, broken)) as checker:
        affected = checker.check(f"{COUNT} Larkspur Ventures has not invested in Thornby.", today=TODAY)
        others = checker.check(f"{FOUNDED} Three people attended the Harvest Summit.", today=TODAY)
    assert len(affected.claims) == 2 and set(levels(affected)) <= {3, None}, explained(affected)
    assert all("thornby.md" in " ".join(claim.notes) for claim in affected.claims)
    assert others.decision == "ship", explained(others)
    assert any("thornby.md" in warning for warning in others.warnings)


def test_an_alias_on_two_pages_is_a_question(tmp_path):
    twin = {"people/solveig-eklund.md": "---\ntitle: Solveig Eklund\naliases: [Sunny Eklund]\n---\n"}
    with local_checker(write_brain(tmp_path, twin)) as checker:
        (claim,) = checker.check("Sunny Eklund founded Marrowgate.", today=TODAY).claims
    assert (claim.level, claim.reason) == (3, "ambiguous")
    assert "Solveig Eklund" in claim.notes[0] and "Sunniva Torp" in claim.notes[0]


def test_an_open_checker_sees_edits_additions_and_deletions(tmp_path):
    text = f"Marrowgate has 12 employees. {COUNT} Petra Quillon works at Marrowgate."
    edits = {
        "companies/marrowgate.md": PAGES["companies/marrowgate.md"].replace("12", "13"),
        "companies/thornby.md": "---\ninvestors: [Larkspur Ventures]\n---\n",
    }
    with local_checker(write_brain(tmp_path)) as checker:
        assert checker.check(text, today=TODAY).decision == "ship"
        write_brain(tmp_path, edits)
        (tmp_path / "people/petra-quillon.md").unlink()
        edited, added, deleted = levels(checker.check(text, today=TODAY))
    assert edited in FAILS and added in FAILS and deleted not in PASSES
