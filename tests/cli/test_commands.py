"""check, batch and demo, from the arguments to the exit status, on the bundled example."""

import hashlib
import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from loopback import Reply, in_turn

TRUE = "Marit Solvane founded Kelpwright."
FALSE = "Tobias Renquist founded Brindlecask."


def write_cases(*cases, path="cases.jsonl"):
    Path(path).parent.mkdir(exist_ok=True)
    Path(path).write_bytes(b"\n".join(c if isinstance(c, bytes) else json.dumps(c).encode() for c in cases))


def stored_runs(state=".secondsource"):
    return [json.loads(path.read_text()) for path in sorted(Path(state, "runs").glob("*"))]


def fail(*arguments, **options):
    raise RuntimeError("two\nlines")


@pytest.mark.parametrize("command", [[], ["check"], ["batch"]])
def test_help_imports_nothing_heavy(command):
    arguments = [sys.executable, "-X", "importtime", "-m", "secondsource", *command, "--help"]
    done = subprocess.run(arguments, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip().partition(".")[0] for line in done.stderr.splitlines()}
    assert "Usage: secondsource" in done.stdout
    assert "typer" in imported
    assert not imported & {"spacy", "duckdb", "networkx", "numpy", "anthropic", "onnxruntime"}
    # typer loads pydantic itself as soon as it parses a subcommand.
    assert command or "pydantic" not in imported


def test_the_demo_blocks_both_faults_with_receipts_then_ships(run):
    done = run("demo")
    faulty, _, mended = done.out.partition("mended.md")
    assert done.status == 0
    assert all(part in faulty for part in ["BLOCK", "2 hard fails", "contradicts:", "Odile Varenne"])
    assert "SHIP" in mended
    assert not stored_runs()


def test_the_demo_fails_if_the_faulty_report_ships(run, monkeypatch, tmp_path):
    shutil.copy("mended.md", "report.md")
    monkeypatch.setattr("secondsource.cli.demo.EXAMPLE", tmp_path)
    done = run("demo")
    assert done.status == 1
    assert "report.md should block, but the decision is ship" in done.err


def test_a_faulty_report_blocks_and_its_run_is_kept(run):
    done = run("check report.md --brain brain --format json")
    text = Path("report.md").read_bytes()
    wrong = [claim.text for claim in done.report.claims if claim.level > 2]
    assert (done.status, done.report.decision, done.report.hard_fails) == (1, "block", 2)
    assert len(wrong) == 2 and "four" in wrong[0] and "Tobias Renquist" in wrong[1]
    assert done.report.text_sha256 == hashlib.sha256(text).hexdigest()
    [stored] = stored_runs()
    assert (stored["version"], stored["document"], stored["text"]) == (2, "report.md", text.decode())
    assert stored["report"] == json.loads(done.out)
    assert "This run is kept in .secondsource" in done.err


@pytest.mark.parametrize(("output", "decision"), [("text", " SHIP "), ("md", "**Decision: SHIP.**")])
def test_a_sound_report_ships(run, output, decision):
    done = run(f"check mended.md --brain brain --format {output} --today 2026-06-01 --no-cache")
    assert done.status == 0
    assert decision in done.out


def test_standard_input_and_another_state_folder(run):
    assert [run("check - --brain brain --state kept", text).status for text in (TRUE, FALSE)] == [0, 1]
    assert [stored["text"] for stored in stored_runs("kept")] == [TRUE, FALSE]


@pytest.mark.large_model
def test_brains_add_up(run):
    Path("other").mkdir()
    Path("other/marlpit.md").write_text("---\ntype: company\ntitle: Marlpit\nemployees: 9\n---\nA pottery.\n")
    text = f"{TRUE} Marlpit has 9 employees."
    assert run("check - --brain brain", text).status == 1
    assert run("check - --brain brain --brain other", text).status == 0


def test_we_overrides_the_settings_file(run):
    Path("secondsource.toml").write_text('we = "Glazenby"')
    assert run("check - --brain brain", "We invested in Kelpwright.").status == 1
    assert run("check - --brain brain --we Wrenfold", "We invested in Kelpwright.").status == 0


def test_the_producers_path_does_not_count(run):
    Path("made.json").write_text('[{"method": "graph"}]')
    command = "check - --brain brain --format json"
    assert [claim.level for claim in run(command, TRUE).report.claims] == [1]
    assert [claim.level for claim in run(f"{command} --produced-by made.json", TRUE).report.claims] == [2]


def test_the_producers_claims_are_checked(run):
    Path("claims.json").write_text(json.dumps([{"quote": FALSE}]))
    done = run("check - --brain brain --format json --claims claims.json", FALSE)
    assert done.status == 1
    assert "caller" in [claim.origin for claim in done.report.claims]


def test_extraction_needs_no_evidence_and_is_no_pass(run):
    done = run("check - --extract-only", FALSE)
    assert done.status == 3
    assert "Tobias Renquist founded Brindlecask" in done.out
    assert "1 claim, none checked" in done.out
    assert not stored_runs()


@pytest.mark.slow
def test_a_refusal_is_incomplete(run, claude_server):
    claude_server.script = in_turn(Reply(stop_reason="refusal"))
    done = run("check - --brain brain --format json", TRUE)
    assert (done.status, done.report.decision, done.report.engine) == (3, "incomplete", "claude")
    assert done.report.usage.requests == len(claude_server.requests) > 0


@pytest.mark.parametrize(
    ("arguments", "content", "message"),
    [
        ("absent.md --brain brain", "", "Cannot read absent.md"),
        ("brain --brain brain", "", "Cannot read brain"),
        ("given --brain brain", " \n", "given is empty"),
        ("given --brain brain", "\0\0\0", "given is not a text file"),
        ("- --brain brain", "", "Standard input is empty"),
        ("report.md", "", "--brain"),
        ("report.md --brain absent", "", "absent"),
        ("report.md --brain brain --engine claude", "", "ANTHROPIC_API_KEY"),
        ("report.md --brain brain --today 2026-02-30", "", "--today: '2026-02-30' is not a date"),
        ("report.md --brain brain --claims given", "[{", "given is not valid JSON"),
        (
            "report.md --brain brain --claims given",
            '[{"qoute": "a"}]',
            "[0].qoute is not a known key. Did you",
        ),
        ("report.md --brain brain --claims given", "[{}]", "given: [0].quote is missing"),
        ("report.md --brain brain --produced-by given", "{}", "given: the content should be a list"),
        ("report.md --brain brain --produced-by given", '[{"method": "x"}]', "[0].method is not valid"),
        ("mended.md --brain brain --state given", "", "Name a writable folder with --state"),
    ],
)
def test_bad_input_exits_2_with_one_line(run, arguments, content, message):
    Path("given").write_text(content)
    done = run(f"check {arguments}")
    assert (done.status, done.out) == (2, "")
    assert done.err.splitlines()[-1].startswith("secondsource: ")
    assert message in done.err.splitlines()[-1]


def test_a_misspelt_option_exits_2(run):
    assert run("check report.md --brian brain").status == 2


def test_an_internal_error_is_not_a_verdict(run, monkeypatch):
    monkeypatch.setattr("secondsource.destinations.load_settings", fail)
    done = run("check report.md --brain brain")
    assert (done.status, done.out) == (3, "")
    [line] = done.err.splitlines()
    assert "Internal error (RuntimeError: two lines)" in line
    monkeypatch.setenv("SECONDSOURCE_DEBUG", "1")
    assert "Traceback" in run("check report.md --brain brain").err


def test_batch_reports_on_each_case_and_stores_nothing(run):
    brain = {"brain": "../brain"}
    write_cases(
        {"id": "a", "text": TRUE, "lang": "en", "today": "2026-06-01", "sources": [], "label": 1} | brain,
        b"  ",
        {"id": 2, "text": FALSE} | brain,
        {"id": "c", "text": TRUE, "produced_by": [{"method": "pages"}]} | brain,
        path="suite/cases.jsonl",
    )
    done = run("batch suite/cases.jsonl --engine local")
    assert done.status == 0
    assert [(line["id"], line["decision"]) for line in done.lines] == [
        ("a", "ship"),
        (2, "block"),
        ("c", "ship"),
    ]
    assert [done.lines[index]["claims"][0]["level"] for index in (0, 2)] == [1, 2]
    assert not stored_runs()


@pytest.mark.parametrize(
    ("case", "message"),
    [
        (b'{"id": 1', "cases.jsonl, line 1 is not valid JSON"),
        (b"\xff\0\0", "line 1 is not a text file"),
        (b"[]", "should be a set of keys and values"),
        ({"text": TRUE}, "id is missing"),
        ({"id": 1}, "text is missing"),
        ({"id": 1, "text": TRUE}, "brain"),
        ({"id": 1, "text": "", "brain": "brain"}, "empty"),
        ({"id": 1, "text": TRUE, "brain": "absent"}, "absent"),
        ({"id": 1, "text": TRUE, "brain": "brain", "today": "soon"}, "'soon' is not a date"),
        ({"id": 1, "text": TRUE, "brain": "brain", "lang": "Spanish"}, "is no language code"),
        ({"id": 1, "text": TRUE, "brain": "brain", "db": "absent.csv"}, "absent.csv"),
        ({"id": 1, "text": 7, "brain": "brain"}, "a string or a JSON object"),
        ({"id": 1, "text": TRUE, "sources": [{"path": "call.txt"}]}, "Nothing is at"),
    ],
)
def test_a_bad_case_spares_the_rest(run, case, message):
    write_cases(case, {"id": "good", "text": TRUE, "brain": "brain"})
    done = run("batch cases.jsonl")
    bad, good = done.lines
    assert (done.status, set(bad), good["decision"]) == (2, {"id", "error"}, "ship")
    assert bad["id"] == (case.get("id") if isinstance(case, dict) else None)
    assert message in bad["error"]


def test_batch_takes_a_json_object_and_a_profile(run):
    write_cases({"id": 1, "text": {"body": FALSE}, "brain": "brain"})
    (report,) = run("batch cases.jsonl --profile editorial").lines
    assert (report["decision"], report["profile"]["name"]) == ("block", "editorial")
    assert [claim["level"] >= 5 for claim in report["claims"]] == [True]
    done = run("batch cases.jsonl --profile absent")
    assert (done.status, done.out) == (2, "")


def test_batch_extraction_ignores_what_it_does_not_need(run):
    done = run(
        "batch - --extract-only", json.dumps({"id": 1, "text": TRUE, "sources": [{"path": "call.txt"}]})
    )
    assert done.status == 0
    assert [claim["level"] for claim in done.lines[0]["claims"]] == [None]


def test_batch_goes_on_after_an_internal_error(run, monkeypatch):
    monkeypatch.setattr("secondsource.Checker.check", fail)
    write_cases(*[{"id": number, "text": TRUE, "brain": "brain"} for number in (1, 2)])
    done = run("batch cases.jsonl")
    assert done.status == 3
    assert ["Internal error" in line["error"] for line in done.lines] == [True, True]


def test_batch_keeps_a_few_checkers_open(run, monkeypatch):
    from secondsource import Checker

    events = []

    class Watched(Checker):
        def __init__(self, brain, **options):
            super().__init__(brain, **options)
            self.watched = Path(brain).name
            events.append(f"+{self.watched}")

        def __exit__(self, *details):
            events.append(f"-{self.watched}")
            return super().__exit__(*details)

    monkeypatch.setattr("secondsource.cli.cases.Checker", Watched)
    for name in "abcde":
        shutil.copytree("brain", name)
    write_cases(
        *[{"id": name, "text": TRUE, "brain": name} for name in ["a", "b", "c", "d", "./a", "e", "a"]]
    )
    assert run("batch cases.jsonl").status == 0
    assert " ".join(events) == "+a +b +c +d -b +e -c -d -e -a"


@pytest.mark.parametrize(("path", "message"), [("absent.jsonl", "Cannot read"), ("cases.jsonl", "is empty")])
def test_batch_without_cases_is_bad_input(run, path, message):
    write_cases(b"\n")
    done = run(f"batch {path}")
    assert (done.status, done.out) == (2, "")
    assert path in done.err and message in done.err
