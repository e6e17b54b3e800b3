"""secondsource.toml as the commands and the Python API meet it."""

import json
import re
from pathlib import Path

import pytest

from secondsource import InputError, Settings, fact_check
from secondsource.settings_file import load_defaults, load_settings

TRUE = "Marit Solvane founded Kelpwright."


def test_the_starter_changes_nothing_and_each_line_of_it_is_valid(run):
    assert run("init").status == 0
    assert load_settings() == Settings()
    starter = Path("secondsource.toml")
    starter.write_text(re.sub(r"^#(?=\w)", "", starter.read_text(), flags=re.MULTILINE))
    assert load_settings().tables.day_first
    assert load_defaults().db == ("sales",)


def test_init_writes_over_nothing(run):
    Path("secondsource.toml").write_text("engine = 1")
    done = run("init")
    assert (done.status, Path("secondsource.toml").read_text()) == (2, "engine = 1")
    assert "already here" in done.err


def test_evidence_and_state_hold_in_a_folder_below(run, monkeypatch):
    Path("secondsource.toml").write_text('brain = "brain"\nstate = "kept"')
    monkeypatch.chdir("shop")
    done = run("check -", TRUE)
    assert done.status == 0
    assert "Taking --brain from" in done.err
    assert len(list(Path("../kept/runs").iterdir())) == 1
    assert fact_check(TRUE).decision == "ship"


def test_options_override_the_file(run):
    Path("secondsource.toml").write_text('engine = "claude"\nbrain = "gone"\nstate = "kept"')
    assert run("check - --brain brain --engine local --state .secondsource", TRUE).status == 0
    assert Path(".secondsource/runs").is_dir()
    assert not Path("kept").exists()
    assert fact_check(TRUE, brain="brain", engine="local", state="other").decision == "ship"


def test_the_files_evidence_stays_out_of_a_batch_and_of_given_settings(run):
    Path("secondsource.toml").write_text('brain = "brain"')
    Path("cases.jsonl").write_text(json.dumps({"id": 1, "text": TRUE}))
    assert "No evidence is named" in run("batch cases.jsonl").lines[0]["error"]
    with pytest.raises(InputError, match="No evidence is named"):
        fact_check(TRUE, settings=Settings())


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('source = "call.txt"', "Did you mean sources?"),
        ('db = ""', "empty path"),
        ("db = 3", "be a list"),
        ('db = "~nobody-at-all/sales"', "home folder"),
        ("[tables]\ntimeout = inf", "tables.timeout is not valid"),
    ],
)
def test_a_mistake_is_bad_input(run, content, message):
    Path("secondsource.toml").write_text(content)
    done = run("check report.md --brain brain")
    assert (done.status, done.out) == (2, "")
    assert message in done.err


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        ('partial_relations = ["investd_in"]', 'Did you mean "invested_in"?'),
        ('tables.synonyms.purchase = "ordres"', 'Did you mean "orders"?'),
        ('tables.metrics.takings = "sum of ordres.total"', 'The metric "takings" is not used'),
    ],
)
def test_a_setting_that_names_nothing_gets_a_warning(run, content, warning):
    Path("secondsource.toml").write_text(content)
    [given] = fact_check(TRUE, brain="brain", db="shop").warnings
    assert warning in given


def test_settings_that_name_something_get_none(run):
    Path("secondsource.toml").write_text(
        'partial_relations = ["invested_in", "investors"]\n'
        'tables.metrics.takings = "sum of orders.total"\n'
        'tables.synonyms = {sale = "order", income = "takings", sum = "orders.total", QB = "Quillon Bakery"}'
    )
    assert fact_check(TRUE, brain="brain", db="shop").warnings == ()
