"""The Claude Code plugin: its own commands, run with the input that Claude Code documents."""

import json
import os
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import mcp
import pytest
import yaml
from anyio.from_thread import start_blocking_portal
from scripted_model import Fact, ScriptedModel, number

from secondsource import Checker, FactCheckTool
from secondsource.runs import load_run, new_run_path, write_run
from secondsource.tool.definitions import CALLS

pytestmark = pytest.mark.slow

ROOT = Path(__file__).parents[2]
MANIFEST = json.loads((ROOT / ".claude-plugin/plugin.json").read_text())
((SERVER_NAME, SERVER),) = json.loads((ROOT / MANIFEST["mcpServers"]).read_text())["mcpServers"].items()
HOOK = json.loads((ROOT / MANIFEST["hooks"]).read_text())["hooks"]["Stop"][0]["hooks"][0]["command"]
WRONG, RIGHT = "Revenue was $1,230 in April 2026.", "Revenue was $362 in April 2026."


@pytest.fixture
def project(shop, tmp_path_factory, monkeypatch):
    """With the plugin copied elsewhere, as an install leaves it."""
    installed = tmp_path_factory.mktemp("plugin cache")
    shutil.copytree(ROOT / "plugin", installed / "plugin")
    (shop / "secondsource.toml").write_text('db = "sales"\nstate = "kept"\n')
    monkeypatch.setenv("PATH", f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setenv("CLAUDE_PLUGIN_ROOT", str(installed))
    monkeypatch.setenv("CLAUDE_PROJECT_DIR", str(shop))
    monkeypatch.setenv("SECONDSOURCE_GATE", "reports/**/*.md, outbox")
    return shop


def stop(again=False, raw=None, **fields):
    """The hook's answer. It runs in another folder, as it does after Claude has changed to one."""
    event = {
        "session_id": "abc123",
        "transcript_path": "~/.claude/projects/a/b.jsonl",
        "cwd": "/",
        "permission_mode": "default",
        "hook_event_name": "Stop",
        "stop_hook_active": again,
        "last_assistant_message": 'Done. {"stop_hook_active": true}',
        "background_tasks": [],
        "session_crons": [],
    }
    sent = json.dumps(event | fields) if raw is None else raw
    done = subprocess.run(["/bin/sh", "-c", HOOK], input=sent, capture_output=True, text=True, cwd="/")
    assert done.returncode == 0
    return json.loads(done.stdout or "{}")


def reason(answer):
    assert answer["decision"] == "block"
    assert len(answer["reason"].encode("utf-16-le")) // 2 < 10_000
    return answer["reason"]


def check(text):
    with Checker(engine="local") as checker:
        return FactCheckTool(checker).call("fact_check", {"text": text})


@contextmanager
def served(project):
    """A function that calls a tool of the plugin's server."""
    args = [each.replace("${CLAUDE_PROJECT_DIR}", str(project)) for each in SERVER["args"]]
    server = mcp.StdioServerParameters(
        command=SERVER["command"], args=args, env=dict(os.environ), cwd=os.environ["CLAUDE_PLUGIN_ROOT"]
    )
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(server)) as client:
        yield lambda tool, **arguments: portal.call(client.call_tool, tool, arguments)


def test_the_marketplace_offers_a_plugin_that_holds_the_one_skill():
    (entry,) = json.loads((ROOT / ".claude-plugin/marketplace.json").read_text())["plugins"]
    assert (entry["name"], ROOT / entry["source"]) == (MANIFEST["name"], ROOT)
    # Either would keep Claude Code from loading the SKILL.md at the plugin's root.
    assert not ("skills" in MANIFEST or (ROOT / "skills").exists())
    assert yaml.safe_load((ROOT / "SKILL.md").read_text().split("---")[1])["name"]


def test_the_reader_has_only_tools_of_the_server():
    reader = yaml.safe_load((ROOT / MANIFEST["agents"][0]).read_text().split("---")[1])
    offered = {f"mcp__plugin_{MANIFEST['name']}_{SERVER_NAME}__{name}" for name in CALLS}
    assert set(reader["tools"].split(", ")) <= offered


def test_a_file_is_gated_until_it_ships_through_the_server_and_again_once_it_changes(project):
    assert stop() == {}
    draft = project / "reports" / "april note.md"
    draft.write_text(WRONG)
    assert "april note.md has not been checked" in reason(stop())
    with served(project) as call:
        assert call("fact_check", path=str(draft)).structured_content["decision"] == "block"
        assert "$362" in reason(stop(again=True))
        draft.write_text(RIGHT)
        assert call("fact_check", path="reports/april note.md").structured_content["run"]
    assert stop(again=True) == {}
    draft.write_text(f"{RIGHT} We took nine orders.")
    assert "has not been checked" in reason(stop())


def test_a_text_that_ships_only_on_the_agents_readings_satisfies_the_hook(project):
    text = "When the dust had settled, the tills for April 2026 had rung up $362."
    query = "SELECT sum(total) FROM orders WHERE order_date BETWEEN '2026-04-01' AND '2026-04-30'"
    (project / "reports" / "a.md").write_text(text)
    reader = ScriptedModel()
    reader.teach([Fact(text, [number("$362")], query)])

    def reply(request):
        return reader.reply(json.dumps(request["input"]), "PlanForm" in request["reply_schema"]["$defs"])

    with served(project) as call:
        # Each round is taken up afresh, as a new reader agent would.
        for _ in range(5):
            result = call("fact_check", path="reports/a.md").structured_content
            assert "a.md was blocked" in reason(stop())
            answers = {each["id"]: reply(each) for each in result["requests"]}
            answered = call("fact_check_answer", run=result["run"], answers=answers)
            if "requests" not in answered.structured_content:
                break
    assert (answered.structured_content["decision"], stop()) == ("ship", {})


def test_with_no_evidence_the_server_says_what_to_do_and_trusts_no_source_of_the_agent(project):
    (project / "secondsource.toml").unlink()
    with served(project) as call:
        result = call("fact_check", text=WRONG, sources=[{"text": WRONG}])
    assert (result.is_error, "secondsource init" in result.content[0].text) == (True, True)


def test_the_latest_run_of_the_text_decides_however_the_file_was_saved(project):
    text = f"# April\n\n{RIGHT}"
    (project / "reports" / "a.md").write_bytes(f"{text}\n".replace("\n", "\r\n").encode("utf-8-sig"))
    run = load_run(project / "kept", check(text)["run"])
    check(WRONG)
    assert stop() == {}
    report = run.report.model_copy(update={"decision": "incomplete"})
    write_run(new_run_path(project / "kept"), run.model_copy(update={"report": report}))
    assert "not checked in full" in reason(stop())


def test_a_folder_gates_its_files_but_not_the_hidden_ones(project):
    (project / "outbox" / "[new]").mkdir(parents=True)
    (project / "outbox" / ".keep").touch()
    assert stop() == {}
    (project / "outbox" / "[new]" / "empty.txt").touch()
    assert "empty.txt cannot be checked" in reason(stop())


def test_after_three_blocks_the_user_is_warned_and_the_next_turn_is_gated_again(project):
    (project / "reports" / "a.md").write_text(WRONG)
    answers = [stop(again) for again in (False, True, True, True, False)]
    assert [each.get("decision") for each in answers] == ["block", "block", "block", None, "block"]
    assert "a.md" in answers[3]["systemMessage"]


def test_with_nowhere_to_count_it_blocks_once(project, monkeypatch):
    (project / "reports" / "a.md").write_text(WRONG)
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(project / "secondsource.toml"))
    assert "a.md" in reason(stop())
    assert list(stop(again=True)) == ["systemMessage"]


def test_claude_may_pause_for_the_reader_but_for_nothing_else(project):
    (project / "reports" / "a.md").write_text(WRONG)
    task = {"id": "t", "type": "subagent", "status": "running", "description": "Read it"}
    assert stop(background_tasks=[task | {"agent_type": "secondsource:fact-check-reader"}]) == {}
    assert reason(stop(background_tasks=[task | {"agent_type": "Explore"}]))


def test_the_reason_stays_short(project):
    folder = project.joinpath("reports", *["🙂" * 60] * 10)
    folder.mkdir(parents=True)
    for index in range(200):
        (folder / f"{index}.md").write_text(WRONG)
    assert "191 more" in reason(stop())


@pytest.mark.parametrize("raw", ["", "[1]", "{broken"])
def test_bad_input_blocks(project, raw):
    assert "input" in reason(stop(raw=raw))


@pytest.mark.parametrize("file", ["secondsource.toml", "kept/runs/1.json"])
def test_a_damaged_file_blocks(project, file):
    (project / "reports" / "a.md").write_text(RIGHT)
    (project / file).parent.mkdir(parents=True, exist_ok=True)
    (project / file).write_text("{broken")
    assert Path(file).name in reason(stop())


def test_a_glob_that_could_never_match_blocks(project, monkeypatch):
    monkeypatch.setenv("SECONDSOURCE_GATE", "reports/*.{md,html}")
    assert "brace" in reason(stop())


@pytest.mark.parametrize("program", [None, "echo half an answer; exit 1", "kill -9 $$"])
def test_a_missing_or_dying_install_blocks_once_and_only_where_files_are_gated(project, monkeypatch, program):
    folder = project / "bin"
    folder.mkdir()
    for name in ("sh", "cat", "grep"):
        (folder / name).symlink_to(shutil.which(name))
    if program:
        (folder / "secondsource").write_text(f"#!/bin/sh\n{program}\n")
        (folder / "secondsource").chmod(0o755)
    monkeypatch.setenv("PATH", str(folder))
    assert "installed" in reason(stop())
    assert list(stop(again=True)) == ["systemMessage"]
    monkeypatch.delenv("SECONDSOURCE_GATE")
    assert stop() == {}
