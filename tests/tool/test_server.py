"""The MCP server as a real client meets it, on both transports."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from contextlib import ExitStack, asynccontextmanager, chdir, contextmanager
from functools import cache
from pathlib import Path

import httpx2
import mcp
import pytest
from anyio.from_thread import start_blocking_portal
from filelock import FileLock
from mcp.client.streamable_http import streamable_http_client

from secondsource import Checker, FactCheckTool
from secondsource.cli.demo import EXAMPLE
from secondsource.runs import load_run
from secondsource.schemas.settings import ModelSettings
from secondsource.tool.server import mcp_server
from secondsource.tool.service import Service
from secondsource.tools.files import cache_folder
from secondsource.tools.limits import TOOL_CALL
from secondsource.tools.models.cache import CachedModel
from secondsource.tools.models.pipeline import load_pipeline

pytestmark = pytest.mark.slow

COMMAND = [sys.executable, "-m", "secondsource", "mcp", "--engine", "local"]
WRONG, RIGHT = "Revenue was $1,230 in April 2026.", "Revenue was $362 in April 2026."
LOOSE = "When the dust had settled, the tills had rung up $400."
PARSER = ModelSettings().spacy
on_both = pytest.mark.parametrize("transport", ["stdio", "http"])


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return str(spare.getsockname()[1])


@asynccontextmanager
async def connected(transport, *options):
    if transport == "stdio":
        arguments = [*COMMAND[1:], *options]
        async with mcp.Client(
            mcp.StdioServerParameters(command=COMMAND[0], args=arguments, env=dict(os.environ))
        ) as client:
            yield client
        return
    port = spare_port()
    with subprocess.Popen([*COMMAND, *options, "--port", port], stderr=subprocess.PIPE, text=True) as server:
        try:
            token = next(line for line in server.stderr if "Authorization: Bearer" in line).split()[-1]
            headers = {"Authorization": f"Bearer {token}"}
            async with (
                httpx2.AsyncClient(headers=headers, timeout=120, trust_env=False) as http,
                mcp.Client(
                    streamable_http_client(f"http://127.0.0.1:{port}/mcp", http_client=http)
                ) as client,
            ):
                yield client
        finally:
            server.kill()


async def started(client, text, stage):
    """A call that is under way, and has reported this stage."""
    reached = asyncio.Event()

    async def on_progress(progress, total, message):
        if message.startswith(stage):
            reached.set()

    call = asyncio.create_task(client.call_tool("fact_check", {"text": text}, progress_callback=on_progress))
    await asyncio.wait_for(reached.wait(), 120)
    return call


def stored_texts():
    state = Path(".secondsource")
    return [load_run(state, path.stem).text for path in sorted(state.glob("runs/*.json"))]


@pytest.fixture(scope="module")
def shared_server(tmp_path_factory):
    """Gives a transport's client, and a function that awaits its methods. Each server starts once."""
    folder = tmp_path_factory.mktemp("served")
    shutil.copytree(EXAMPLE / "shop", folder / "sales")

    @cache
    def client_of(transport):
        connection = connected(transport, "--db", "sales", "--no-own-sources")
        with chdir(folder):
            return opened.enter_context(portal.wrap_async_context_manager(connection)), portal.call

    with start_blocking_portal() as portal, ExitStack() as opened:
        yield client_of


@pytest.fixture
def models(tmp_path, monkeypatch):
    """The models' folder of an empty cache, and a function that puts the parser in it."""
    load_pipeline()
    fetched, folder = cache_folder() / "models", tmp_path / "cache" / "models"
    folder.mkdir(parents=True)
    monkeypatch.setenv("SECONDSOURCE_CACHE", str(folder.parent))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    parser = CachedModel(PARSER, "").folder
    return folder, lambda: parser.symlink_to(fetched / parser.name)


def being_fetched(name):
    """Holds up whoever wants this model, as a slow download would."""
    return FileLock(f"{CachedModel(name, '').folder}.lock")


@on_both
def test_it_answers_while_it_warms_up_and_tables_need_only_the_parser(shop, models, transport):
    folder, add_parser = models

    async def use():
        with being_fetched(PARSER) as download:
            async with connected(transport, "--db", "sales") as client:
                assert (await client.list_tools()).tools
                dropped = await started(client, WRONG, "Warming up")
                dropped.cancel()
                call = await started(client, RIGHT, "Warming up")
                add_parser()
                download.release()
                return await call

    assert asyncio.run(use()).structured_content["decision"] == "ship"
    assert stored_texts() == [RIGHT]
    assert all(each.name.startswith(PARSER) for each in folder.iterdir())


@on_both
def test_a_call_that_waits_for_a_model_can_be_cancelled_and_holds_up_no_other(shop, models, transport):
    models[1]()
    (shop / "call.txt").write_text("The mill closed in 1990.")

    async def use():
        async with connected(transport, "--source", "call.txt") as client:
            stuck = await started(client, "In 1990 the mill was shut down.", "Checking")
            stuck.cancel()
            verbatim = client.call_tool("fact_check", {"text": "The mill closed in 1990."})
            return await asyncio.wait_for(verbatim, 120)

    with being_fetched(ModelSettings().entailment):
        assert asyncio.run(use()).structured_content["decision"] == "ship"
    assert stored_texts() == ["The mill closed in 1990."]


@pytest.mark.parametrize("stage", ["Finding", "Checking 2", "Checking freshness"])
def test_a_call_cancelled_at_any_stage_stores_nothing_and_spoils_no_later_one(shop, stage):
    text = f"In 1990 the mill was shut down. Ada took over the bakery after {stage.lower()[:8]} it."
    source = {"name": "call", "text": "The mill closed in 1990. Ada runs the bakery."}
    cancelled, stages = threading.Event(), []

    def progress(message):
        stages.append(message)
        if message.startswith(stage):
            cancelled.set()

    def decided(service):
        run = service.reply("fact_check", {"text": text}, stages.append, threading.Event())["run"]
        return [claim.level for claim in load_run(Path(".secondsource"), run).report.claims]

    @contextmanager
    def open_tool():
        with Checker(sources=[source], engine="local") as checker:
            yield FactCheckTool(checker)

    used, fresh = Service(open_tool), Service(open_tool)
    with used.running(print), fresh.running(print):
        assert "cancelled" in used.reply("fact_check", {"text": text}, progress, cancelled)
        assert (stages[-1].startswith(stage), stored_texts()) == (True, [])
        assert decided(used) == decided(fresh)


@on_both
def test_each_tool_is_annotated_and_answers_in_the_shape_that_it_states(shared_server, transport):
    client, wait = shared_server(transport)
    # The client holds each result against the tool's output schema.
    checked = wait(client.call_tool, "fact_check", {"text": f"{WRONG} {LOOSE}"}).structured_content
    others = [
        wait(client.call_tool, "describe_evidence", {}),
        wait(client.call_tool, "fact_check_details", {"run": checked["run"]}),
        wait(client.call_tool, "fact_check_details", {"run": checked["run"], "claim": 1}),
    ]
    tools = wait(client.list_tools).tools
    assert checked["requests"] and checked["mend"][0]["edit"]["with"] == "$362"
    assert not any(each.is_error for each in others)
    read_only = [each.name for each in tools if each.annotations.read_only_hint]
    assert read_only == ["describe_evidence", "fact_check_details", "fact_check_status"]
    assert "decision" in tools[0].output_schema["required"]
    assert all(each.output_schema and each.meta["anthropic/maxResultSizeChars"] == 500_000 for each in tools)


@on_both
def test_one_size_limit_holds(shared_server, transport):
    def call_of(size):
        return {"text": RIGHT, "sources": [{"name": "padding", "text": "x" * size}]}

    client, wait = shared_server(transport)
    assert str(TOOL_CALL) in client.instructions
    calls = [call_of(TOOL_CALL.most // 10), call_of(TOOL_CALL.most), {"text": RIGHT}]
    heard, refused, next_one = (wait(client.call_tool, "fact_check", each) for each in calls)
    assert "no sources of your own" in heard.content[0].text
    assert (refused.is_error, f"over the limit of {TOOL_CALL}" in refused.content[0].text) == (True, True)
    assert next_one.structured_content["decision"] == "ship"


def test_a_body_too_large_to_read_is_refused_in_the_same_words(shared_server):
    client, wait = shared_server("http")
    with pytest.raises(mcp.MCPError, match=f"over the limit of {TOOL_CALL}"):
        wait(client.call_tool, "fact_check", {"text": "x" * TOOL_CALL.most * 4})


def test_a_result_too_large_for_one_event_is_sent_once(shop):
    @contextmanager
    def open_tool():
        with Checker(db="sales", engine="local") as checker:
            yield FactCheckTool(checker)

    async def use(largest):
        async with mcp.Client(mcp_server(service, largest)) as client:
            return await client.call_tool("describe_evidence", {})

    service = Service(open_tool)
    with service.running(print):
        twice, once = asyncio.run(use(1_000_000)), asyncio.run(use(100))
    assert json.loads(twice.content[0].text) == once.structured_content
    assert "structuredContent" in once.content[0].text


def test_missing_evidence_is_told_and_tried_again_and_the_owner_can_forbid_the_agent_to_read(shop):
    async def use():
        async with connected("stdio", "--db", "later", "--no-reader") as client:
            refused = await client.call_tool("fact_check", {"text": RIGHT})
            (shop / "sales").rename(shop / "later")
            later = [await client.call_tool("fact_check", {"text": text}) for text in (RIGHT, LOOSE)]
            return refused, *(each.structured_content for each in later)

    refused, shipped, unread = asyncio.run(use())
    assert (refused.is_error, "later" in refused.content[0].text) == (True, True)
    assert shipped["decision"] == "ship"
    assert (unread["decision"], "requests" in unread) == ("block", False)


@on_both
def test_evidence_that_cannot_be_opened_ends_in_status_2(shop, transport):
    port = ["--port", spare_port()] if transport == "http" else []
    done = subprocess.run([*COMMAND, "--db", "nowhere", *port], input="", capture_output=True, text=True)
    assert (done.returncode, "nowhere" in done.stderr) == (2, True)


def test_a_word_that_no_model_could_place_loads_none(tmp_path, models):
    models[1]()
    (tmp_path / "data.csv").write_text("name,height\nAsh,12\nElm,20\n")
    (tmp_path / "draft.md").write_text("Two were misplaced.")
    check = [*COMMAND[:3], "check", "draft.md", "--db", "data.csv", "--engine", "local"]
    done = subprocess.run(check, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, "Fetching" in done.stderr) == (1, False)
