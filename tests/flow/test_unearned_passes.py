import pytest

from secondsource import fact_check
from secondsource.agent.engine import Judgement, Plan
from secondsource.agent.local.engine import LocalEngine
from secondsource.schemas.errors import EngineError


@pytest.mark.parametrize(("figure", "ships"), [("30", True), ("3", False)])
def test_a_figure_is_not_attested_by_part_of_a_longer_one(tmp_path, monkeypatch, figure, ships):
    (tmp_path / "marlpit.md").write_text("---\ntype: company\n---\n# Marlpit\n\nMarlpit fires 30 kilns.\n")
    monkeypatch.setattr(LocalEngine, "plan", lambda _, claims, reader: [Plan(obstacle="it")] * len(claims))
    monkeypatch.setattr(
        LocalEngine, "judge", lambda _, cases, reader: [Judgement("supported", (0,))] * len(cases)
    )
    report = fact_check(f"Marlpit fires {figure} kilns.", brain=tmp_path, engine="local")
    assert (report.decision == "ship") is ships


def test_a_source_does_not_ship_a_claim_that_the_brain_failed_to_check(brain_folder, monkeypatch):
    text = "Three meetings took place in 2025."
    monkeypatch.setattr(LocalEngine, "plan", lambda _, claims, reader: [EngineError("429")] * len(claims))
    report = fact_check(text, brain=brain_folder, sources=[{"name": "note", "text": text}], engine="local")
    assert (report.decision, report.claims[0].level) == ("incomplete", None)
