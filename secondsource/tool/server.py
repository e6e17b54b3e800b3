"""The tools over MCP: on standard input and output, or over HTTP on loopback."""

import json
import logging
import math
import os
import secrets
import socket
import sys
import threading
from collections import deque
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from itertools import count
from typing import Any

import anyio
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.stdio import stdio_server
from starlette.datastructures import Headers
from starlette.responses import JSONResponse, PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from secondsource.schemas.errors import InputError
from secondsource.tool.answers import Answer
from secondsource.tool.definitions import CALLS, Call
from secondsource.tool.handler import as_text
from secondsource.tool.service import Service
from secondsource.tools.limits import DOCUMENT, TOOL_CALL

_log = logging.getLogger(__name__)
_INSTRUCTIONS = (
    "Call fact_check on every report before you ship it, and ship only when it says so. "
    f"A call may hold {TOOL_CALL}, and its draft {DOCUMENT}."
)
_TOO_LARGE = str(TOOL_CALL.passed_by("The call"))
# A client may escape every character outside ASCII, which at worst triples its bytes.
_LARGEST_BODY = 3 * TOOL_CALL.most + 1_000_000
# The SDK's HTTP client drops an event of more than 1 MiB.
_LARGEST_HTTP_RESULT = 1_000_000
# Claude Code's ceiling. Without it, a long result goes to a file, which the reader agent cannot open.
_RESULT_SIZE = {"anthropic/maxResultSizeChars": 500_000}
_MOST_CALLS_AT_ONCE = 40
# In seconds.
_LONGEST_SILENCE, _BETWEEN_LOOKS = 5, 0.05
_LOOPBACK = "127.0.0.1"
_TOKEN_VARIABLE = "SECONDSOURCE_MCP_TOKEN"
_NO_TOKEN = f"Send Authorization: Bearer, with the token that the server printed or has in {_TOKEN_VARIABLE}."


def mcp_server(service: Service, largest_result: float = math.inf) -> Server[Any]:
    """A result is sent both as text and as structured content, if that fits `largest_result` bytes."""
    # Standard input is read in the default threads. Waiting calls must not keep a cancellation from us.
    threads = anyio.CapacityLimiter(_MOST_CALLS_AT_ONCE)

    async def list_tools(context: ServerRequestContext[Any], _: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_described(call) for call in CALLS.values()])

    async def call_tool(
        context: ServerRequestContext[Any], call: types.CallToolRequestParams
    ) -> types.CallToolResult:
        if _size(call.arguments) > TOOL_CALL.most:
            return _result(_TOO_LARGE, largest_result)
        progress, cancelled = _Progress(context), threading.Event()
        reply = partial(service.reply, call.name, call.arguments, progress.tell, cancelled)
        async with anyio.create_task_group() as tasks:
            tasks.start_soon(progress.relay)
            try:
                answer = await anyio.to_thread.run_sync(reply, abandon_on_cancel=True, limiter=threads)
            finally:
                cancelled.set()
                progress.end()
        return _result(answer, largest_result)

    return Server(
        "secondsource",
        version=version("secondsource"),
        instructions=_INSTRUCTIONS,
        on_list_tools=list_tools,
        on_call_tool=call_tool,
    )


def _described(call: type[Call]) -> types.Tool:
    return types.Tool(
        **call.definition(),
        output_schema=call.output.model_json_schema(),
        annotations=types.ToolAnnotations(read_only_hint=call.is_read_only, destructive_hint=False),
        _meta=_RESULT_SIZE,
    )


def _result(answer: Answer | str, largest: float) -> types.CallToolResult:
    if isinstance(answer, str):
        return types.CallToolResult(content=[types.TextContent(text=answer)], is_error=True)
    text = as_text(answer)
    if _size([text, answer]) > largest:
        text = "The result is too large to send twice. It is in structuredContent."
    return types.CallToolResult(content=[types.TextContent(text=text)], structured_content=answer)


def _size(data: object) -> int:
    """In bytes of compact JSON, however the client chose to write it."""
    return len(json.dumps(data, ensure_ascii=False, separators=(",", ":")).encode(errors="replace"))


class _Progress:
    """Passes the stages of a call from its thread to the client."""

    def __init__(self, context: ServerRequestContext[Any]) -> None:
        self._session, self._ended = context.session, anyio.Event()
        self._stages: deque[str] = deque()

    def tell(self, stage: str) -> None:
        self._stages.append(stage)

    def end(self) -> None:
        self._ended.set()

    async def relay(self) -> None:
        """A long stage is told again and again, since clients give up on a silent call."""
        steps, stage, told = count(1), "Waiting for an earlier call", anyio.current_time()
        while self._stages or not self._ended.is_set():
            if self._stages or anyio.current_time() > told + _LONGEST_SILENCE:
                stage, told = self._stages.popleft() if self._stages else stage, anyio.current_time()
                await self._session.report_progress(next(steps), None, stage)
            else:
                with anyio.move_on_after(_BETWEEN_LOOKS):
                    await self._ended.wait()


def serve_stdio(service: Service) -> None:
    """If the tool cannot be opened, it stays up to tell the agent why: nobody reads its standard error."""

    async def serve() -> None:
        server = mcp_server(service)
        async with stdio_server() as (incoming, outgoing):
            await server.run(incoming, outgoing, server.create_initialization_options())

    with service.running(lambda error: _log.error("%s", error)):
        anyio.run(serve)


def serve_http(service: Service, port: int) -> None:
    """Each request must carry the token. On loopback the SDK also refuses a foreign Host or Origin."""
    import uvicorn

    chosen = os.environ.get(_TOKEN_VARIABLE, "").strip()
    if not (chosen.isascii() and chosen.isprintable()):
        raise InputError(f"{_TOKEN_VARIABLE} holds a character that no header can carry. Set it again.")
    token = chosen or secrets.token_urlsafe(32)
    try:
        listener = socket.create_server((_LOOPBACK, port))
    except OSError as error:
        raise InputError(f"Cannot listen on port {port}: {error.strerror}. Choose another.") from error
    _log.info("Serving MCP at http://%s:%d/mcp", _LOOPBACK, port)
    if chosen:
        _log.info("Clients must send the header Authorization: Bearer, with %s.", _TOKEN_VARIABLE)
    else:
        _log.info("Clients must send this header. To keep one token between starts, set %s.", _TOKEN_VARIABLE)
        # Not logged, since a host program may keep its log where others can read it.
        print(f"Authorization: Bearer {token}", file=sys.stderr, flush=True)
    app = mcp_server(service, _LARGEST_HTTP_RESULT).streamable_http_app(
        host=_LOOPBACK, max_request_body_size=_LARGEST_BODY
    )
    server = uvicorn.Server(uvicorn.Config(_behind(token, _within_limit(app)), log_level="warning"))

    def give_up(error: Exception) -> None:
        server.should_exit = True

    with listener, service.running(give_up), suppress(KeyboardInterrupt):
        server.run([listener])


def _within_limit(app: ASGIApp) -> ASGIApp:
    """The SDK refuses such a body too, but in words that reach no agent."""
    error = {"code": types.INVALID_REQUEST, "message": _TOO_LARGE}
    refusal = JSONResponse({"jsonrpc": "2.0", "id": None, "error": error}, 413)

    async def limited(scope: Scope, receive: Receive, send: Send) -> None:
        length = int(Headers(scope=scope).get("content-length", 0)) if scope["type"] == "http" else 0
        await (refusal if length > _LARGEST_BODY else app)(scope, receive, send)

    return limited


def _behind(token: str, app: ASGIApp) -> ASGIApp:
    refusal = PlainTextResponse(_NO_TOKEN, 401, {"WWW-Authenticate": "Bearer"})

    def has_token(scope: Scope) -> bool:
        scheme, _, given = Headers(scope=scope).get("authorization", "").partition(" ")
        return scheme.lower() == "bearer" and secrets.compare_digest(given.strip().encode(), token.encode())

    async def guarded(scope: Scope, receive: Receive, send: Send) -> None:
        await (app if scope["type"] == "lifespan" or has_token(scope) else refusal)(scope, receive, send)

    return guarded
