"""Naming a model: on the command line, in the settings and in Python."""

import json
import subprocess
import sys
from pathlib import Path

import pytest
from provider_servers import PROVIDERS, Says, serving
from scripted_model import Fact, ScriptedModel, contradicted, supported

from secondsource import Checker, InputError, Settings, fact_check, trial
from secondsource.engines import named_model
from secondsource.trial import FALSE_CLAIM, TRUE_CLAIM

pytestmark = pytest.mark.slow

TRUE, FALSE = "The Orrin ferry carried 412 passengers.", "The Orrin ferry carried 530 passengers."
FACTS = [
    Fact(TRUE_CLAIM, reading=supported("1907")),
    Fact(FALSE_CLAIM, reading=contradicted("143")),
    Fact(TRUE, reading=supported("412")),
    Fact(FALSE, reading=contradicted("412")),
]
CHECK = "check - --source log.txt --format json"


def reading(*facts):
    """A script for a server whose model knows these facts, and takes any other sentence for rhetoric."""
    model = ScriptedModel()
    model.teach(facts)

    def script(heard):
        if heard.only_counts:
            return Says("{", "max_tokens")
        if "findings" in json.loads(heard.user):
            return Says(json.dumps({"replacements": [{"was": "530", "now": "412"}]}))
        return Says(json.dumps(model.reply(heard.user, is_planning=False)))

    return script


@pytest.fixture
def server(request, run, monkeypatch, tmp_path):
    Path("log.txt").write_text(TRUE)
    # A later server may get the port, and so the identity, of an earlier one.
    monkeypatch.setattr(trial, "_concluded", {})
    with serving(getattr(request, "param", "openai"), monkeypatch, tmp_path) as served:
        served.script = reading(*FACTS)
        yield served


def texts_sent(server):
    return [heard for heard in server.heard if "Orrin" in heard.user]


@pytest.mark.parametrize("server", PROVIDERS, indirect=True)
def test_each_provider_ships_a_true_text_and_blocks_a_false_one(run, server):
    name = f"{server.provider}/{'reader' if server.provider == 'openai' else 'claude-x'}"
    true, false = (run(f"{CHECK} --model {name}", text) for text in (TRUE, FALSE))
    assert (true.status, false.status) == (0, 1)
    assert (true.report.engine, true.report.model) == (
        "claude" if server.provider == "anthropic" else "model",
        name,
    )
    assert f"go to 127.0.0.1:{server.server_port}" in true.err


@pytest.mark.parametrize("server", ["openai", "bedrock", "vertex"], indirect=True)
def test_variables_alone_choose_no_model(run, server):
    assert (run(CHECK, TRUE).report.engine, server.heard) == ("local", [])


@pytest.mark.parametrize("server", ["openai", "bedrock", "vertex"], indirect=True)
def test_a_file_in_the_folder_sends_nothing_until_its_host_is_allowed(run, server, monkeypatch):
    Path("secondsource.toml").write_text(f'[model]\nname = "{server.provider}/claude-x"')
    Path("cases.jsonl").write_text(json.dumps({"id": 1, "text": TRUE, "sources": [{"text": TRUE}]}))
    for command in (CHECK, "batch cases.jsonl", "doctor", "eval run"):
        done = run(command, TRUE)
        assert done.status == 2 and "SECONDSOURCE_ALLOW" in done.err
    with pytest.raises(InputError, match=r"model\.name"):
        fact_check(TRUE, sources="log.txt")
    assert run(f"{CHECK} --engine local", TRUE).report.engine == "local"
    assert server.heard == []
    monkeypatch.setenv("SECONDSOURCE_ALLOW", f"127.0.0.1:{server.server_port}")
    assert run(CHECK, TRUE).report.model == f"{server.provider}/claude-x"
    assert run("batch cases.jsonl").lines[0]["model"] == f"{server.provider}/claude-x"


@pytest.mark.parametrize(
    "options",
    [
        "--model reader",
        "--model ollama/reader",
        "--model openai/",
        "--model openai/a --engine local",
        "--model openai/a --engine claude",
    ],
)
def test_a_bad_choice_is_bad_input(run, server, options):
    assert (run(f"{CHECK} {options}", TRUE).status, server.heard) == (2, [])


def test_what_comes_before_what(monkeypatch):
    monkeypatch.setenv("ANTHROPIC_API_KEY", "dummy")
    settings = Settings(
        claude={"model": "c", "budget": 5, "timeout": 6}, model={"name": "openai/m", "timeout": 7}
    )

    def chosen(engine=None, model=None):
        found = named_model(engine, model, settings)
        return found and (found.name, found.budget, found.timeout)

    assert chosen() == ("openai/m", 500_000, 7)
    assert chosen("claude") == ("anthropic/c", 5, 6)
    assert chosen("local") is None
    assert chosen(model="bedrock/claude-x") == ("bedrock/claude-x", 5, 7)


@pytest.mark.parametrize(
    "facts",
    [
        [],
        [Fact(each.sentence, reading=supported("lighthouse", "ferry")) for each in FACTS],
        [Fact(each.sentence) for each in FACTS],
    ],
    ids=["sets all aside", "agrees with all", "settles nothing"],
)
def test_a_model_that_fails_its_trial_is_sent_no_text_and_ships_none(run, server, facts):
    server.script = reading(*facts)
    case = json.dumps({"id": 1, "text": FALSE, "sources": [{"text": TRUE}]})
    first, second = run("batch - --model openai/weak", f"{case}\n{case.replace('412', '413')}").lines
    assert first["decision"] == second["decision"] == "incomplete"
    assert "failed its trial" in second["claims"][0]["notes"][0]
    assert (second["usage"]["requests"], texts_sent(server)) == (0, [])
    done = run("doctor --model openai/weak")
    assert done.status == 3 and "Choose a stronger model" in done.err


@pytest.mark.parametrize(
    ("text", "decision"),
    [
        ("The Orrin ferry took 9,000 fares.", "incomplete"),
        ("The Orrin ferry sank in 1998.", "incomplete"),
        (f"# 3 things about the ferry\n\n{TRUE}", "ship"),
        ("What a ferry!", "ship"),
    ],
)
def test_a_model_that_passed_cannot_ship_a_text_by_setting_all_its_figures_aside(run, server, text, decision):
    assert run(f"{CHECK} --model openai/reader", text).report.decision == decision


def test_a_trial_is_held_again_after_an_outage_but_not_after_a_pass(server):
    with Checker(sources="log.txt", model="openai/reader") as checker:
        server.says(Says("No such key", status=401))
        assert "OPENAI_API_KEY" in checker.check(TRUE).claims[0].notes[0]
        server.script = reading(*FACTS)
        assert checker.check(TRUE).decision == "ship"
    server.heard.clear()
    trial._concluded.clear()
    assert fact_check(FALSE, sources="log.txt", model="openai/reader").decision == "block"
    assert server.heard == texts_sent(server)


def test_evidence_that_the_server_cut_short_earns_no_pass(run, server):
    server.count = lambda tokens: min(tokens, 4096)
    assert run(f"{CHECK} --model openai/reader", TRUE).status == 0
    Path("log.txt").write_text(TRUE + "".join(f"\n\nA gull sat on post {n} all day." for n in range(500)))
    done = run(f"{CHECK} --model openai/reader", TRUE)
    assert done.status == 3 and "cut the prompt short" in done.out


@pytest.mark.parametrize("server", PROVIDERS, indirect=True)
def test_doctor_tries_the_model_unless_it_is_only_to_show(run, server):
    name = f"{server.provider}/claude-x"
    assert name in run(f"doctor --no-fetch --model {name}").out and server.heard == []
    done = run(f"doctor --model {name}")
    assert done.status == 0
    assert f"confirmed {TRUE_CLAIM}" in done.out and f"refuted   {FALSE_CLAIM}" in done.out


def test_doctor_names_a_missing_key(run):
    done = run("doctor --model openai/reader")
    assert done.status == 3 and "OPENAI_API_KEY" in done.err


@pytest.mark.parametrize("server", PROVIDERS, indirect=True)
@pytest.mark.parametrize("reads", [True, False])
def test_any_provider_writes(server, reads):
    name = f"{server.provider}/claude-x"
    with Checker(sources="log.txt", **{"model": name} if reads else {"engine": "local"}) as checker:
        result = checker.refine(FALSE, writer="model" if reads else name)
    assert (result.text, result.report.decision) == (TRUE, "ship")


@pytest.mark.parametrize(("rest", "status"), [("", 0), (f"\n\n{FALSE_CLAIM}", 1)])
def test_fix_writes_a_models_text_in_place_only_if_it_ships(run, server, rest, status):
    Path("draft.md").write_text(FALSE + rest)
    done = run("fix draft.md --in-place --source log.txt --model openai/reader --writer model")
    assert (done.status, Path("draft.md").read_text()) == (status, FALSE + rest if status else TRUE)


def test_a_suite_is_scored_under_the_models_name(run, server):
    done = run("eval run --limit 2 --model openai/reader --json --out scored")
    assert "openai/reader" in done.out and server.heard


def test_a_dry_run_is_of_the_named_model_and_asks_it_nothing(run, server):
    done = run("check - --source log.txt --dry-run --model openai/reader", TRUE)
    assert (done.status, server.heard) == (0, [])
    assert "openai/reader" in done.out + done.err
    estimated = json.loads(run(f"{CHECK} --dry-run --model openai/reader", TRUE).out)["requests"]
    run(f"{CHECK} --model openai/reader", TRUE)
    assert estimated == pytest.approx(len(texts_sent(server)), abs=2)


def test_scripting_a_model_loads_no_checker_or_sdk():
    heavy = {"spacy", "anthropic", "openai", "secondsource.checker"}
    code = f"import sys, secondsource.testing; print({heavy} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
