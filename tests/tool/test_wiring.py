"""The examples, run as their users would."""

import asyncio
import json
import os
import runpy
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import httpx2
import mcp
import pytest
from loopback import Reply
from mcp.client.streamable_http import streamable_http_client

from secondsource import Checker, NotShippable, gated

pytestmark = pytest.mark.slow

EXAMPLES = Path(__file__).parents[2] / "examples" / "agents"
BIN = Path(sys.executable).parent
WRONG, RIGHT = "Revenue was $1,230 in April 2026.", "Revenue was $362 in April 2026."


def run_example(name, monkeypatch, *arguments):
    monkeypatch.setattr(sys, "argv", [name, *arguments])
    runpy.run_path(str(EXAMPLES / name), run_name="__main__")


def calling_fact_check(text):
    block = {"type": "tool_use", "id": f"call_{len(text)}", "name": "fact_check", "input": {"text": text}}
    message = {"id": "m", "type": "message", "role": "assistant", "model": "m", "content": [block]}
    usage = {"input_tokens": 1, "output_tokens": 1}
    return Reply(body=json.dumps(message | {"stop_reason": "tool_use", "usage": usage}))


def test_the_agent_drafts_is_blocked_mends_and_ships(shop, claude_server, monkeypatch, capsys):
    def agent(request):
        last = request["messages"][-1]["content"]
        if isinstance(last, str):
            return calling_fact_check(WRONG)
        edit = json.loads(last[0]["content"])["mend"][0]["edit"]
        return calling_fact_check(WRONG.replace(edit["replace"], edit["with"]))

    claude_server.script = agent
    run_example("agent_loop.py", monkeypatch, "sales", "Write a note on April.")
    assert capsys.readouterr().out.strip() == RIGHT
    assert [tool["name"] for tool in claude_server.requests[0]["tools"]][:1] == ["fact_check"]
    assert len(claude_server.requests) == 2


def test_the_decorator(shop, monkeypatch, capsys):
    run_example("gated_function.py", monkeypatch, "sales", "362")
    assert capsys.readouterr().out.strip() == RIGHT
    with pytest.raises(SystemExit, match=r"\$362"):
        run_example("gated_function.py", monkeypatch, "sales", "1,230")


def test_the_decorator_on_an_async_function(shop):
    async def echo(text):
        return text

    with Checker(db="sales", engine="local") as checker:
        assert asyncio.run(gated(checker)(echo)(RIGHT)) == RIGHT
        with pytest.raises(NotShippable):
            asyncio.run(gated(checker)(echo)(WRONG))


def test_the_hook_checks_what_is_staged(shop):
    environment = os.environ | {"PATH": f"{BIN}{os.pathsep}{os.environ['PATH']}"}

    def git(*arguments):
        identity = ["-c", "user.name=A", "-c", "user.email=a@example.org"]
        return subprocess.run(["git", *identity, *arguments], env=environment, capture_output=True).returncode

    git("init")
    shutil.copy(EXAMPLES / "pre-commit", shop / ".git" / "hooks")
    report = shop / "reports" / "april note.md"
    report.write_text(WRONG)
    git("add", "reports")
    report.write_text(RIGHT)
    assert git("commit", "-m", "April") == 1
    git("add", "reports")
    assert git("commit", "-m", "April") == 0


async def drive(server):
    stages = []

    async def on_progress(progress, total, message):
        stages.append(message)

    async with mcp.Client(server) as client:
        listed = await client.list_tools()
        blocked = await client.call_tool("fact_check", {"text": WRONG}, progress_callback=on_progress)
        shipped = await client.call_tool("fact_check", {"path": "april.md"})
        refused = await client.call_tool("fact_check", {"path": "../sales/orders.csv"})
    assert [tool.name for tool in listed.tools] == [
        "fact_check",
        "describe_evidence",
        "fact_check_details",
        "fact_check_answer",
        "fact_check_status",
    ]
    assert (blocked.structured_content["decision"], shipped.structured_content["decision"]) == (
        "block",
        "ship",
    )
    assert refused.is_error
    assert "Checking 1 claims" in stages


@pytest.fixture
def command(shop):
    (shop / "reports" / "april.md").write_text(RIGHT)
    entry = json.loads((EXAMPLES / "mcp.json").read_text())["mcpServers"]["secondsource"]
    return [str(BIN / entry["command"]), *entry["args"]]


def test_mcp_over_stdio(command):
    asyncio.run(drive(mcp.StdioServerParameters(command=command[0], args=command[1:], env=dict(os.environ))))


@pytest.mark.parametrize("chosen", ["", "a-token-of-my-own"])
def test_mcp_over_http_needs_its_token(command, monkeypatch, chosen):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setenv("SECONDSOURCE_MCP_TOKEN", chosen)
    with socket.create_server(("127.0.0.1", 0)) as spare:
        port = spare.getsockname()[1]
    url = f"http://127.0.0.1:{port}/mcp"

    async def drive_with(token):
        async with httpx2.AsyncClient(headers={"Authorization": f"Bearer {token}"}, timeout=120) as client:
            await drive(streamable_http_client(url, http_client=client))

    with subprocess.Popen([*command, "--port", str(port)], stderr=subprocess.PIPE, text=True) as server:
        try:
            said = next(line for line in server.stderr if "Authorization: Bearer" in line)
            assert not (chosen and chosen in said)
            for wrong in ({}, {"Authorization": "Bearer"}, {"Authorization": "Bearer guess"}):
                assert httpx2.post(url, json={}, headers=wrong, timeout=120).status_code == 401
            asyncio.run(drive_with(chosen or said.split()[-1]))
        finally:
            server.terminate()
