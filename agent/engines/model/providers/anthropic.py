"""Claude as a `Model`: typed questions that are streamed, retried and budgeted."""

import json
import logging
import os
import re
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from functools import partial
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, ValidationError

from secondsource.agent.budget import Budget
from secondsource.agent.engines.model.protocol import Reply
from secondsource.agent.engines.model.providers.failures import (
    EffortRefused,
    SchemaRefused,
    broke_off,
    explained,
    foreign_reply,
    invalid_reply,
    retry_policy,
    stopped_early,
)
from secondsource.schemas.errors import EngineError, InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ClaudeSettings

if TYPE_CHECKING:
    from anthropic import Stream
    from anthropic.types import Message
    from instructor import Instructor

_DEFAULT_ENDPOINT = "https://api.anthropic.com"
# Generous, because a model's thinking counts towards it.
_MAX_TOKENS = 32_000
_MAX_CACHE_MARKS = 4
_JSON_ONLY = "Reply with one JSON object and nothing else. It must be valid under this JSON Schema:\n"
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")

# instructor logs each failed attempt as an error, which Python would print for want of a handler.
logging.getLogger("instructor").addHandler(logging.NullHandler())


class AnthropicModel:
    """Serves one check at a time, from any number of threads."""

    def __init__(self, settings: ClaudeSettings, *, sleep: Callable[[float], None] = time.sleep) -> None:
        self._key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
        if not self._key:
            raise InputError("The Claude engine needs a key. Set ANTHROPIC_API_KEY, or use --engine local.")
        self._endpoint = os.environ.get("ANTHROPIC_BASE_URL") or _DEFAULT_ENDPOINT
        self._settings = settings
        self._sleep = sleep
        self._budget = Budget(settings.budget)
        self._places = threading.Semaphore(settings.concurrency)
        self._refused_schemas: set[type[BaseModel]] = set()
        self._takes_effort = True
        self._connecting = threading.Lock()
        self._connection: Instructor | None = None
        self._opened = ExitStack()
        self._is_closed = False

    @property
    def identity(self) -> str:
        return f"{_CREDENTIALS.sub('', self._endpoint)} {self._settings.model} {self._settings.effort}"

    @property
    def usage(self) -> Usage:
        """Every attempt since `start_check`, failed ones included."""
        return self._budget.usage

    @property
    def budget(self) -> Budget:
        return self._budget

    def start_check(self) -> None:
        self._budget = Budget(self._settings.budget)

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """One whole, valid reply, or an EngineError. Blocks while `concurrency` others are being asked.

        Put the system blocks that change least first: the provider caches each prefix of them.
        """
        # The place is kept between attempts, so that a rate limit slows the whole check down.
        with self._places:
            reply: Reply = retry_policy(self._sleep)(self._attempt, system, request, schema)
        return reply

    def close(self) -> None:
        with self._connecting:
            self._is_closed = True
            self._opened.close()

    def _attempt(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """Asks, and asks again at once without whatever the API says that it does not take."""
        while True:
            # Read once: another thread may learn of the same refusal while this request is in flight.
            is_enforced, has_effort = schema not in self._refused_schemas, self._takes_effort
            body: dict[str, Any] = {
                "model": self._settings.model,
                "max_tokens": _MAX_TOKENS,
                "system": _cached_blocks(system if is_enforced else [*system, _json_prompt(schema)]),
                "messages": [{"role": "user", "content": request}],
            }
            if has_effort:
                body["output_config"] = {"effort": self._settings.effort}
            try:
                text = self._enforced(body, schema) if is_enforced else self._prompted(body)
                return schema.model_validate_json(text)
            except (SchemaRefused, EffortRefused) as refusal:
                if is_enforced and isinstance(refusal, SchemaRefused):
                    self._refused_schemas.add(schema)
                elif has_effort and isinstance(refusal, EffortRefused):
                    self._takes_effort = False
                else:
                    raise
            except ValueError as error:
                raise invalid_reply() from error

    def _enforced(self, body: dict[str, Any], schema: type[BaseModel]) -> str:
        """The reply's JSON, held to the schema by the API."""
        connection = self._connect()
        from instructor.core import InstructorRetryException, ResponseParsingError

        try:
            # No `context`: with one, instructor would render the document as a Jinja template.
            reply: BaseModel = connection.create(**body, response_model=schema, max_retries=0, strict=False)
        except InstructorRetryException as error:
            cause = error.__cause__ or error
            if isinstance(cause, ValidationError | json.JSONDecodeError | ResponseParsingError):
                raise invalid_reply() from cause
            raise explained(cause) from None
        # instructor's result is an instance of a subclass, which would not equal a remembered reply.
        return reply.model_dump_json(by_alias=True)

    def _prompted(self, body: dict[str, Any]) -> str:
        """The reply's text, out of its code fence if it has one."""
        sdk: Any = self._connect().client
        text: str = sdk.messages.create(**body).content[0].text.strip()
        return fenced[1] if (fenced := _FENCED.fullmatch(text)) else text

    def _connect(self) -> "Instructor":
        """Made on first need: the imports take seconds, and a remembered check needs none of them."""
        with self._connecting:
            if self._is_closed:
                raise EngineError("The check was stopped before Claude answered. Run it again.")
            if self._connection is None:
                import anthropic
                import instructor

                sdk = anthropic.Anthropic(
                    api_key=self._key, base_url=self._endpoint, max_retries=0, timeout=self._settings.timeout
                )
                self._opened.enter_context(sdk)
                # instructor takes a refusal's JSON for a success and only warns when a hook raises.
                sdk.messages.create = partial(self._send, sdk.messages.create)  # type: ignore[assignment]
                self._connection = instructor.from_anthropic(sdk, mode=instructor.Mode.JSON_SCHEMA)
            return self._connection

    def _send(self, create: Callable[..., Any], **request: Any) -> "Message":
        """One streamed HTTP request, paid for from the budget, and answered in full."""
        from anthropic import APITimeoutError

        # No token is shorter than a byte.
        ceiling = len(json.dumps(request)) + _MAX_TOKENS
        budget = self._budget
        budget.reserve(ceiling)
        reply = _StreamedReply(self._settings.timeout)
        timed_out = False
        try:
            reply.receive(partial(create, **request, stream=True))
        except Exception as error:
            timed_out = isinstance(error, TimeoutError | APITimeoutError)
            raise explained(error) from None
        finally:
            budget.settle(ceiling, None if timed_out else reply.usage)
        if reply.stop_reason != "end_turn":
            raise stopped_early(reply.stop_reason)
        return reply.as_message(request["model"])


class _StreamedReply:
    """Gathers one reply from its events.

    The SDK's own helper takes a stream that ends early for a whole message, and hides the pings
    with which a server can keep a request open for ever.
    """

    def __init__(self, timeout: float) -> None:
        self.usage = Usage(requests=1)
        """As last reported, so that a reply that breaks off is still paid for."""
        self.stop_reason: str | None = None
        self._deadline = time.monotonic() + timeout
        self._counts: dict[str, Any] = {}
        self._text: list[str] = []

    def receive(self, send: Callable[[], "Stream[Any]"]) -> None:
        """Returns once the reply is whole, or raises TimeoutError at the deadline."""
        outcome: Future[None] = Future()

        def work() -> None:
            try:
                with send() as stream:
                    self._read(stream)
                outcome.set_result(None)
            except Exception as error:
                outcome.set_exception(error)

        # The SDK's timeout starts anew with each byte, so the reading is left to a thread and waited for.
        threading.Thread(target=work, name="claude", daemon=True).start()
        outcome.result(self._deadline - time.monotonic())

    def as_message(self, model: str) -> "Message":
        """As much of a finished message as instructor reads."""
        from anthropic import types

        return types.Message.model_construct(
            id="",
            type="message",
            role="assistant",
            model=model,
            content=[types.TextBlock(type="text", text="".join(self._text))],
            stop_reason="end_turn",
            usage=types.Usage(input_tokens=self.usage.input_tokens, output_tokens=self.usage.output_tokens),
        )

    def _read(self, stream: "Stream[Any]") -> None:
        # The SDK hands over whatever came with status 200, such as a proxy's login page.
        if "text/event-stream" not in stream.response.headers.get("content-type", "").lower():
            raise foreign_reply()
        is_whole = False
        try:
            for event in stream.raw_events(stream.response):
                if time.monotonic() >= self._deadline:
                    break
                if event.event == "error":
                    raise broke_off(event.json())
                if event.event == "message_stop":
                    is_whole = self.stop_reason is not None
                elif event.data and event.event not in (None, "ping"):
                    self._add(event.json())
        except EngineError:
            raise
        except Exception:
            # A dropped connection or a garbled event.
            is_whole = False
        if not is_whole:
            raise TimeoutError if time.monotonic() >= self._deadline else broke_off()

    def _add(self, event: object) -> None:
        match event:
            case {"type": "message_start", "message": {"usage": dict(counts)}}:
                self._count(counts)
            case {"type": "content_block_start", "content_block": {"type": "text", "text": str(text)}}:
                # The last block is the answer.
                self._text = [text]
            case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": str(text)}}:
                self._text.append(text)
            case {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": dict(counts)}:
                self.stop_reason = reason
                self._count(counts)

    def _count(self, counts: dict[str, Any]) -> None:
        # Counts are running totals, and a later event may leave some out.
        self._counts |= {name: count for name, count in counts.items() if count is not None}
        try:
            cached = self._counts.get("cache_read_input_tokens", 0)
            written = self._counts.get("cache_creation_input_tokens", 0)
            self.usage = Usage(
                requests=1,
                input_tokens=self._counts["input_tokens"] + cached + written,
                cached_input_tokens=cached,
                output_tokens=self._counts.get("output_tokens", 0),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise foreign_reply() from error


def _json_prompt(schema: type[BaseModel]) -> str:
    return _JSON_ONLY + json.dumps(schema.model_json_schema(), ensure_ascii=False)


def _cached_blocks(system: Sequence[str]) -> list[dict[str, Any]]:
    # The API rejects an empty block.
    blocks: list[dict[str, Any]] = [{"type": "text", "text": text} for text in system if text.strip()]
    for block in blocks[-_MAX_CACHE_MARKS:]:
        block["cache_control"] = {"type": "ephemeral"}
    return blocks
