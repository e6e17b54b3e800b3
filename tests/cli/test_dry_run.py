"""`check --dry-run`."""

import json
from pathlib import Path

import pytest
from loopback import Handler, Server
from scripted_model import Fact, ScriptedModel, number, prose, scripted

from secondsource.agent.engines.model.stand_in import CHARACTERS_A_TOKEN
from secondsource.tools.files import cache_folder

pytestmark = pytest.mark.slow

DRY = "--engine claude --dry-run"


@pytest.fixture
def estimate(run):
    def estimate(arguments):
        done = run(f"check {arguments} --dry-run --format json")
        assert done.status == 0, done.err
        return json.loads(done.out)

    return estimate


def test_it_needs_no_key_and_says_what_a_check_takes(run):
    done = run(f"check report.md --brain brain {DRY}")
    assert done.status == 0
    assert "report.md: about 5 requests to anthropic/claude" in done.out
    assert "The budget of 500,000 tokens would hold." in done.out


@pytest.mark.parametrize("model", ["openai/small", "bedrock/large"])
def test_any_model_may_be_named(estimate, model):
    found = estimate(f"report.md --brain brain --model {model}")
    assert (found["model"], found["requests"]) == (model, 5)


def test_nothing_is_sent_or_kept(run, monkeypatch, tmp_path):
    asked = []

    class Listener(Handler):
        def serve(self):
            asked.append(self.path)
            self.respond(404, {}, b"")

    with Server(Listener) as server:
        host = f"127.0.0.1:{server.server_port}"
        url = f"http://{host}"
        for name, value in {
            "ANTHROPIC_BASE_URL": url,
            "ANTHROPIC_API_KEY": "dummy",
            "SECONDSOURCE_ALLOW": host,
        }.items():
            monkeypatch.setenv(name, value)
        web = f'wikipedia_url = "{url}"\nwayback_url = "{url}"\nprivate_hosts = ["{host}"]'
        Path("secondsource.toml").write_text(f'[audit]\nurl = "{url}"\n[web]\n{web}')
        rule = f'id = "R"\ntype = "reference"\ntag = "Card"\nattribute = "id"\nurl = "{url}/{{id}}"'
        Path("house.toml").write_text(f'version = 1\nname = "house"\n[rules.cards]\n{rule}')
        Path("a.md").write_text(f'The [Eiffel Tower]({url}/tower) opened in 1889.\n\n<Card id="a" />\n')
        remembered = set(cache_folder().glob("replies/*"))
        for engine in ("claude", "local"):
            done = run(f"check a.md --brain brain --web --profile house.toml --engine {engine} --dry-run")
            assert (done.status, "web searches" in done.out) == (0, True), done.err
    assert (asked, Path(".secondsource").exists()) == ([], False)
    assert set(cache_folder().glob("replies/*")) == remembered


def test_it_is_near_what_a_check_sends(estimate):
    sent = []

    class Measured(ScriptedModel):
        def ask(self, system, request, schema):
            sent.append(len("".join(system) + request + json.dumps(schema.model_json_schema())))
            return super().ask(system, request, schema)

    Path("ovens.csv").write_text("shop,ovens\nTarn,16\nFell,14\nMere,19\n")
    facts = [
        Fact(f"{shop} has {n} ovens.", [number(n)], sql=f"SELECT ovens FROM ovens WHERE shop = '{shop}'")
        for shop, n in [("Tarn", "16"), ("Fell", "14"), ("Mere", "19")]
    ]
    text = f"# Ovens\n\n{prose(facts)}"
    with scripted(db="ovens.csv", model=Measured()) as rig:
        assert rig.check(*facts, text=text).decision == "ship"
    Path("a.md").write_text(text)
    found = estimate("a.md --db ovens.csv --engine claude")
    assert found["requests"] == len(sent)
    assert found["input_tokens"] == pytest.approx(sum(sent) / CHARACTERS_A_TOKEN, rel=0.15)


def test_a_budget_that_is_too_small_is_said_and_cuts_nothing_short(run, estimate):
    whole = estimate("report.md --brain brain --engine claude")
    Path("secondsource.toml").write_text("[claude]\nbudget = 1000")
    assert estimate("report.md --brain brain --engine claude") == whole | {
        "budget": 1000,
        "within_budget": False,
    }
    assert "1,000 tokens would run out" in run(f"check report.md --brain brain {DRY}").out


def test_the_local_engine_takes_nothing(run, estimate):
    found = estimate("report.md --brain brain")
    assert (found["model"], found["requests"], found["within_budget"]) == (None, 0, True)
    assert "The local engine makes no request" in run("check report.md --brain brain --dry-run").out


@pytest.mark.parametrize(("engine", "requests"), [("claude", 3), ("local", 0)])
def test_the_web_alone_is_evidence(estimate, engine, requests):
    Path("a.md").write_text("The Eiffel Tower opened in 1889.")
    found = estimate(f"a.md --web --engine {engine}")
    assert (found["requests"], found["most_web_searches"], found["most_web_pages"]) == (requests, 2, 10)


def test_only_what_would_run_is_counted(estimate):
    Path("house.toml").write_text('version = 1\nname = "house"\ncheck_claims = false')
    assert estimate("report.md --brain brain --engine claude --profile house.toml")["requests"] == 0
    assert estimate("report.md --engine claude --extract-only")["requests"] == 2


def test_each_document_has_its_own_estimate(run, estimate):
    done = run(f"check report.md gone.md sales.md --db shop {DRY} --format json")
    assert (done.status, "error" in done.lines[1]) == (2, True)
    assert done.lines[2] == estimate("sales.md --db shop --engine claude")
    assert "In all: about 6 requests" in run(f"check report.md sales.md --db shop {DRY}").out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("", "No evidence is named"),
        ("--engine claude", "No evidence is named"),
        ("--brain nowhere", "nowhere"),
        ("--brain brain --format sarif", "Use --format text or json"),
    ],
)
def test_bad_input_is_refused(run, arguments, message):
    done = run(f"check report.md --dry-run {arguments}")
    assert (done.status, done.out, message in done.err) == (2, "", True)
