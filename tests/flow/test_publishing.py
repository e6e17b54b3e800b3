"""The shipped examples, through the API and the command."""

import json
from pathlib import Path

import pytest
from endpoint import Endpoint
from typer.testing import CliRunner

from secondsource import Checker, fact_check
from secondsource.cli import app
from secondsource.schemas.settings import Settings

EXAMPLES = Path(__file__).resolve().parents[2] / "examples/profiles"


@pytest.fixture
def run(monkeypatch, tmp_path):
    def in_example(name, command):
        monkeypatch.chdir(EXAMPLES / name)
        return CliRunner().invoke(app, [*command.split(), "--profile", name, "--state", str(tmp_path)])

    return in_example


@pytest.mark.large_model
def test_editorial_names_the_field():
    text = (EXAMPLES / "editorial/article.json").read_text(encoding="utf-8")
    report = fact_check(text, sources=EXAMPLES / "editorial/brief.md", profile="editorial")
    assert [(each.id, each.severity, each.location) for each in report.findings] == [("FC1", "P0", "FAQ 2")]
    wrong = report.claims[report.findings[0].claim - 1]
    assert "240 passengers" in text[wrong.start : wrong.end]


@pytest.mark.large_model
def test_fix_keeps_the_json_as_it_was(run, tmp_path):
    result = run("editorial", f"fix article.json --source brief.md -o {tmp_path / 'mended.json'}")
    assert result.exit_code == 0
    before = (EXAMPLES / "editorial/article.json").read_text(encoding="utf-8")
    assert (tmp_path / "mended.json").read_text(encoding="utf-8") == before.replace("240", "140")


def test_refresh_is_clean(run):
    result = run("refresh", "check article.md --source brief.md")
    assert (result.exit_code, "CLEAN" in result.stdout) == (0, True)


def test_guide_finds_the_dead_deal_and_logs_it(run, tmp_path):
    result = run("guide", "check guide.md --source brief.md --db deals.csv --format md")
    assert result.exit_code == 1
    assert all(words in result.stdout for words in ("| FCE1 | P0 | Line 7 |", "P0: 1 · P1: 0", "NEEDS FIXES"))
    (line,) = map(json.loads, (tmp_path / "audit.jsonl").read_text().splitlines())
    assert (line["check_id"], line["profile"], line["page"]) == ("FCE1", "guide", "guide.md")
    assert line["snippet"].startswith('<deal-embed deal-id="c90d')


def test_a_guide_whose_deals_cannot_be_looked_up_is_incomplete(run):
    assert run("guide", "check guide.md --source brief.md").exit_code == 3


def test_deal_passes_each_check(run):
    result = run("deal", "check page.json --record record.json")
    assert (result.exit_code, result.stdout.count("PASS")) == (0, 5)


def test_a_checker_sends_what_an_endpoint_missed(tmp_path):
    page = json.loads((EXAMPLES / "deal/page.json").read_text(encoding="utf-8"))
    wrong = page | {"es": page["es"] | {"title": page["es"]["title"].replace("20%", "25%")}}
    with Endpoint(lambda _: (503, None)) as endpoint:
        settings = Settings(audit={"url": endpoint.url})
        record = EXAMPLES / "deal/record.json"
        with Checker(records=record, profile="deal", settings=settings, state=tmp_path) as checker:
            assert checker.check(wrong).decision == "block"
            endpoint.script = lambda _: (200, None)
            assert [checker.check(page).decision for _ in range(2)] == ["ship", "ship"]
    (line,) = json.loads(endpoint.requests[-1].body)
    assert (len(endpoint.requests), line["check_id"], line["location"]) == (2, "D1", "title (es)")


def test_the_loop_logs_each_round_with_its_writer_and_no_trial(tmp_path):
    def stubborn(text, report):
        return "We have seven buoys."

    tables = [{"name": "buoys", "csv": "buoy_id\n1\n2\n"}]
    with Checker(tables=tables, engine="local", state=tmp_path) as checker:
        checker.refine("We have nine buoys.", writer=stubborn, rounds=1, page="fleet")
    lines = [json.loads(line) for line in (tmp_path / "audit.jsonl").read_text().splitlines()]
    assert [(line["round"], line["page"]) for line in lines] == [(0, "fleet"), (1, "fleet")]
    assert "stubborn" in lines[1]["writer"]
