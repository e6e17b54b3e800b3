import pytest
from sample_brain import explained, levels, local_checker, write_brain

from secondsource import Checker, fact_check
from secondsource.agent.engines.local.brain import lane as brains
from secondsource.agent.engines.local.brain import verdicts as data
from secondsource.agent.engines.local.brain.judge import Judgement
from secondsource.agent.engines.local.brain.planner import Plan, plan_claims
from secondsource.agent.engines.local.derive.derivation import Deriver
from secondsource.schemas.errors import ModelUnavailable, StoreError


def believe(cases, reader, entailment):
    return [Judgement("supported", (0,))] * len(cases)


@pytest.mark.large_model
@pytest.mark.parametrize(("figure", "ships"), [("30", True), ("3", False)])
def test_a_figure_is_not_attested_by_part_of_a_longer_one(tmp_path, monkeypatch, figure, ships):
    (tmp_path / "marlpit.md").write_text("---\ntype: company\n---\n# Marlpit\n\nMarlpit fires 30 kilns.\n")
    monkeypatch.setattr(brains, "plan_claims", lambda claims, reader: [Plan(obstacle="it")] * len(claims))
    monkeypatch.setattr(data, "judge_cases", believe)
    report = fact_check(f"Marlpit fires {figure} kilns.", brain=tmp_path, engine="local")
    assert (report.decision == "ship") is ships


def test_a_source_does_not_ship_a_claim_that_the_brain_failed_to_check(brain_folder, monkeypatch):
    def fail(*_):
        raise StoreError("The index is locked.")

    text = "Three meetings took place in 2025."
    monkeypatch.setattr(Deriver, "derive", fail)
    report = fact_check(text, brain=brain_folder, sources=[{"name": "note", "text": text}], engine="local")
    assert (report.decision, report.claims[0].level) == ("incomplete", None)


CLOSED = [
    "Larkspur Ventures has invested in two companies.",
    "Larkspur Ventures invested only in Pellwick and Marrowgate.",
    "Larkspur Ventures has never invested in Dovetree.",
]
SAYS_SO = {"companies/larkspur-ventures.md": "# Larkspur Ventures\n\n" + "\n\n".join(CLOSED)}
BACKED = "---\ntitle: Dovetree\ninvestors: [Larkspur Ventures]\n---\n"


@pytest.mark.parametrize("gap", ["too large", "linked folder", "partial"])
def test_no_count_only_or_never_passes_on_part_of_the_records(tmp_path, gap):
    """Not even where a page says so in as many words."""
    folder = write_brain(tmp_path / "brain", SAYS_SO)
    if gap == "too large":
        (folder / "companies/huge.md").write_text("x" * 5_000_001)
    if gap == "linked folder":
        (folder / "more").symlink_to(write_brain(tmp_path / "elsewhere"))
    with local_checker(folder, partial_relations=["invested_in"] if gap == "partial" else []) as checker:
        report = checker.check("\n\n".join([*CLOSED, "Larkspur Ventures invested in Pellwick."]))
    assert levels(report) == [3, 3, 3, 1], explained(report)


def test_a_page_that_is_half_saved_when_a_check_begins(tmp_path, monkeypatch):
    page = write_brain(tmp_path) / "companies/dovetree.md"
    page.write_text("")
    text = "\n\n".join([*CLOSED, "Nerys Halloway founded Pellwick."])
    with local_checker(tmp_path) as checker:
        with monkeypatch.context() as patch:
            patch.setattr(
                brains, "plan_claims", lambda *given: page.write_text(BACKED) and plan_claims(*given)
            )
            report = checker.check(text)
        assert (report.decision, levels(report)) == ("incomplete", [None, None, None, 1])
        assert report.claims[0].notes == ("companies/dovetree.md was edited during the check. Check again.",)
        assert levels(checker.check(text)) == [6, 6, 6, 1]


@pytest.fixture
def without_the_model(monkeypatch):
    def unavailable(*_):
        raise ModelUnavailable("No model.")

    monkeypatch.setattr(Checker, "_entailment", unavailable)


@pytest.mark.large_model
def test_ordinary_claims_need_no_entailment_model(brain_folder, without_the_model):
    claims = {
        "Nerys Halloway founded Pellwick.": 1,
        "Pellwick makes pumps for fish farms.": 2,
        "Marrowgate has as many employees as Pellwick.": 3,
        "Corin Ashdale founded Pellwick.": 5,
        "Corin Maddock invested in Dovetree.": 5,
        "Pellwick has 41 employees.": 6,
    }
    report = fact_check("\n\n".join(claims), brain=brain_folder, engine="local")
    assert levels(report) == list(claims.values()), explained(report)


@pytest.mark.large_model
def test_a_model_that_fails_leaves_only_its_claim_unchecked(brain_folder, without_the_model):
    text = "Pellwick builds pumps for fish farms.\n\nNerys Halloway founded Pellwick."
    report = fact_check(text, brain=brain_folder, engine="local")
    assert (report.decision, levels(report)) == ("incomplete", [None, 1])


@pytest.mark.large_model
def test_a_date_with_two_readings_is_not_guessed():
    source = {"name": "notice", "text": "The mill reopened on 3 April 2026."}
    [claim] = fact_check("The mill reopened on 03/04/2026.", sources=[source]).claims
    assert (claim.level, claim.reason) == (3, "ambiguous")
