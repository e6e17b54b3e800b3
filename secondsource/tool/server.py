"""The tools over MCP: on standard input and output, or over HTTP on loopback."""

import logging
import socket
from collections.abc import Callable
from contextlib import suppress
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server

from secondsource.schemas.errors import InputError
from secondsource.tool.handler import FactCheckTool, as_text

_log = logging.getLogger(__name__)
_INSTRUCTIONS = "Call fact_check on every report before you ship it, and ship only when it says so."
_LOOPBACK = "127.0.0.1"


def mcp_server(tool: FactCheckTool) -> Server[Any]:
    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[types.Tool(**each) for each in tool.definitions])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        answer = await anyio.to_thread.run_sync(tool.reply, call.name, call.arguments, _reporter(context))
        if isinstance(answer, str):
            return types.CallToolResult(content=[types.TextContent(text=answer)], is_error=True)
        return types.CallToolResult(
            content=[types.TextContent(text=as_text(answer))], structured_content=answer
        )

    return Server(
        "secondsource",
        version=version("secondsource"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _reporter(context: ServerRequestContext[Any]) -> Callable[[str], None]:
    """For the thread that does the check."""
    steps = count(1)
    return lambda stage: anyio.from_thread.run(context.session.report_progress, next(steps), None, stage)


def serve_stdio(tool: FactCheckTool) -> None:
    async def serve() -> None:
        server = mcp_server(tool)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    anyio.run(serve)


def serve_http(tool: FactCheckTool, port: int) -> None:
    """On loopback the SDK refuses a foreign Host or Origin."""
    import uvicorn

    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another.") from error
    _log.info("Serving MCP at http://%s:%d/mcp", _LOOPBACK, port)
    app = mcp_server(tool).streamable_http_app(host=_LOOPBACK)
    with listener, suppress(KeyboardInterrupt):
        uvicorn.Server(uvicorn.Config(app, log_level="warning")).run([listener])
