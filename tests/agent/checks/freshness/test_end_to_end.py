"""Through `fact_check` and the command line, with the real lanes."""

import json
from datetime import date
from pathlib import Path

import pytest

from secondsource import fact_check
from secondsource.agent.checks.freshness import step
from secondsource.cli import main
from secondsource.schemas.report import Report

STARS = "Quillon has 4,200 stars."
ROLE = "Ann Reeve is the CFO of Norvane."
CITED = f"{ROLE} [Source: <url>/team, 2026-01-02]"
FRESH, EXPIRED = date(2026, 1, 8), date(2026, 6, 1)
REPOSITORY = "/repos/norvane/quillon"
FILES = {
    "brain/projects/quillon.md": (
        "---\ntype: project\ntitle: Quillon\nrepo: norvane/quillon\nstars: 4200\nupdated: 2026-01-05\n---\n"
        "Quillon is a parser.\n\n<!-- timeline -->\n- **2025-03-10** | GitHub — Quillon has 310 forks.\n"
    ),
    "brain/companies/norvane.md": "---\ntype: company\ntitle: Norvane\n---\nNorvane makes tools.\n",
    "brain/people/bo.md": (
        "---\ntype: person\ntitle: Bo Lind\ncompany: Norvane\nrole: CTO\n"
        "website: <url>/bo\nupdated: 2020-01-05\n---\n"
    ),
    "brain/people/ann.md": f"---\ntype: person\ntitle: Ann Reeve\n---\n{CITED}\n",
    "notes.md": f"Date: 2026-01-05\n\n{STARS} Its code is at github.com/norvane/quillon.\n",
    "record.json": '{"name": "Quillon", "stars": 4200, "repo": "norvane/quillon", "fetched": "2026-01-05"}',
    "projects.csv": (
        "name,repo,stars,followers,as_of\n"
        "Quillon,norvane/quillon,4200,870,2026-01-05\nWelk,norvane/welk,99,12,2026-01-05\n"
    ),
    "secondsource.toml": (
        '[web]\nprivate_hosts = ["<host>"]\npace = 0\nwikipedia_url = "<url>"\nwayback_url = "<url>"\n'
        "[freshness.endpoints]\n"
    ),
}


@pytest.fixture(autouse=True)
def _workspace(outside, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("SECONDSOURCE_ALLOW", outside.url.removeprefix("http://"))
    for name, text in FILES.items():
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text(text.replace("<url>", outside.url).replace("<host>", outside.host), "utf-8")
    with Path("secondsource.toml").open("a") as settings:
        settings.writelines(
            f"{name} = {json.dumps(url)}\n" for name, url in outside.settings.endpoints.items()
        )


def check(text, today=EXPIRED, web=True, **evidence):
    return fact_check(text, engine="local", today=today, web=web, **(evidence or {"brain": "brain"}))


def outcome(report):
    return report.decision, [finding.severity for finding in report.findings]


@pytest.mark.large_model
@pytest.mark.parametrize(
    "evidence",
    [{"brain": "brain"}, {"sources": "notes.md"}, {"records": "record.json"}, {"db": "projects.csv"}],
)
def test_a_figure_expires_in_every_lane(outside, evidence):
    outside.serves[REPOSITORY] = {"stargazers_count": 5100}
    assert outcome(check(STARS, FRESH, **evidence)) == ("ship", [])
    assert outcome(check(STARS, web=False, **evidence)) == ("ship", ["P2"])
    assert outside.asked == []
    changed = check(STARS, **evidence)
    assert outcome(changed) == ("block", ["P0"])
    assert changed.findings[0].problem.startswith("STALE-EXTERNAL-CLAIM")
    assert outcome(check("Quillon has 5,100 stars.", **evidence)) == ("ship", ["P2"])


@pytest.mark.parametrize(
    ("today", "served", "status", "severities"),
    [
        (FRESH, 500, 0, []),
        (EXPIRED, {"stargazers_count": 4200}, 0, []),
        (EXPIRED, {"stargazers_count": 5100}, 1, ["P0"]),
        (EXPIRED, 500, 1, ["P1"]),
    ],
    ids=["fresh", "still holds", "changed", "cannot be probed"],
)
def test_the_command_line(outside, capsys, today, served, status, severities):
    outside.serves[REPOSITORY] = served
    Path("report.md").write_text(STARS)
    with pytest.raises(SystemExit) as exited:
        main(f"check report.md --brain brain --engine local --web --today {today} --format json".split())
    report = Report.model_validate_json(capsys.readouterr().out)
    assert (exited.value.code, outcome(report)[1]) == (status, severities)
    assert outside.asked == [REPOSITORY] * (today == EXPIRED)


@pytest.mark.large_model
def test_a_timeline_entry_has_its_own_date():
    (finding,) = check("Quillon has 310 forks.", FRESH, web=False).findings
    assert "2025-03-10" in finding.problem


@pytest.mark.large_model
def test_a_claim_that_dates_itself_is_not_probed(outside):
    assert outcome(check(f"As of January 2026, {STARS}", sources="notes.md")) == ("ship", [])
    assert outside.asked == []


@pytest.mark.large_model
def test_a_role_is_read_again_on_the_cited_page(outside):
    outside.page("/team", "Ann Reeve left Norvane in March. Ann Reeve is no longer the CFO of Norvane.")
    assert outcome(check(ROLE)) == ("block", ["P0"])
    outside.page("/team", ROLE)
    assert outcome(check(ROLE)) == ("ship", [])


def test_the_users_own_facts_stay_as_they_are(outside):
    assert outcome(check("Bo Lind is the CTO of Norvane.")) == ("ship", [])
    for text in ("Quillon has 870 followers.", "The projects have 4,299 stars in total."):
        assert outcome(check(text, db="projects.csv")) == ("ship", [])
    assert outside.asked == []


@pytest.mark.parametrize(
    ("evidence", "file"),
    [({"brain": "brain"}, "brain/projects/quillon.md"), ({"sources": "bare.md"}, "bare.md")],
)
def test_evidence_that_vanishes_before_it_is_dated_earns_no_pass(monkeypatch, evidence, file):
    Path("bare.md").write_text(STARS)
    review = step.review

    def without_the_file(*arguments, **options):
        Path(file).unlink()
        return review(*arguments, **options)

    monkeypatch.setattr(step, "review", without_the_file)
    assert check(STARS, web=False, **evidence).decision == "incomplete"
