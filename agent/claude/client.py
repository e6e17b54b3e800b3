"""Typed questions to Claude: concurrent, retried, budgeted and cached."""

import json
import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from pydantic import BaseModel, ValidationError

from secondsource.agent.claude.budget import Budget
from secondsource.agent.claude.failures import explained, invalid_reply, retry_policy, stopped_early
from secondsource.agent.claude.replies import recall, remember, reply_path
from secondsource.schemas.errors import EngineError, InputError
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ClaudeSettings

if TYPE_CHECKING:
    from anthropic.types import Message
    from instructor import Instructor

# Generous, because a model's thinking counts towards it.
_MAX_TOKENS = 32_000
_MAX_CACHE_MARKS = 4
_Reply = TypeVar("_Reply", bound=BaseModel)

# instructor logs each failed attempt as an error, which Python would print for want of a handler.
logging.getLogger("instructor").addHandler(logging.NullHandler())


class ClaudeClient:
    """Serves one check at a time, from any number of threads."""

    def __init__(
        self, settings: ClaudeSettings, use_cache: bool = True, *, sleep: Callable[[float], None] = time.sleep
    ) -> None:
        self._key = os.environ.get("ANTHROPIC_API_KEY", "").strip()
        if not self._key:
            raise InputError("The Claude engine needs a key. Set ANTHROPIC_API_KEY, or use --engine local.")
        self._endpoint = os.environ.get("ANTHROPIC_BASE_URL") or None
        self._settings = settings
        self._use_cache = use_cache
        self._sleep = sleep
        self._budget = Budget(settings.budget)
        self._pool = ThreadPoolExecutor(settings.concurrency, thread_name_prefix="claude")
        self._connecting = threading.Lock()
        self._connection: Instructor | None = None
        self._opened = ExitStack()

    @property
    def usage(self) -> Usage:
        """Every attempt since `start_check`, failed ones included. A reply from disk costs nothing."""
        return self._budget.usage

    def start_check(self) -> None:
        self._budget = Budget(self._settings.budget)

    def ask_all(
        self, system: Sequence[str], requests: Sequence[str], schema: type[_Reply]
    ) -> list[_Reply | EngineError]:
        """One reply or error for each request, in order.

        Put the system blocks that change least first: the provider caches each prefix of them.
        """
        distinct = list(dict.fromkeys(requests))
        replies = self._pool.map(partial(self._ask, system, schema), distinct)
        by_request = dict(zip(distinct, replies, strict=True))
        return [by_request[request] for request in requests]

    def forget(self, system: Sequence[str], request: str, schema: type[BaseModel]) -> None:
        """For a reply that has the right form but lacks an answer, so that the next run asks again."""
        with suppress(OSError):
            self._path(system, schema, request).unlink()

    def close(self) -> None:
        self._pool.shutdown(wait=False, cancel_futures=True)
        self._opened.close()

    def _path(self, system: Sequence[str], schema: type[BaseModel], request: str) -> Path:
        # With the endpoint in the key, a stand-in's replies never pass for the real model's.
        return reply_path(
            self._endpoint, self._settings.model, list(system), request, schema.model_json_schema()
        )

    def _ask(self, system: Sequence[str], schema: type[_Reply], request: str) -> _Reply | EngineError:
        path = self._path(system, schema, request)
        if self._use_cache and (known := recall(path, schema)) is not None:
            return known
        try:
            reply: _Reply = retry_policy(self._sleep)(self._attempt, system, schema, request)
        except EngineError as error:
            return error
        if self._use_cache:
            remember(path, reply.model_dump_json())
        return reply

    def _attempt(self, system: Sequence[str], schema: type[_Reply], request: str) -> _Reply:
        connection = self._connect()
        from instructor.core import InstructorRetryException, ResponseParsingError

        try:
            # No `context`: with one, instructor would render the document as a Jinja template.
            reply = connection.create(
                model=self._settings.model,
                max_tokens=_MAX_TOKENS,
                timeout=self._settings.timeout,
                system=_cached_blocks(system),
                messages=[{"role": "user", "content": request}],
                response_model=schema,
                max_retries=0,
                strict=False,
            )
        except InstructorRetryException as error:
            cause = error.__cause__ or error
            if isinstance(cause, ValidationError | json.JSONDecodeError | ResponseParsingError):
                raise invalid_reply() from cause
            raise explained(cause) from None
        try:
            # instructor's result is an instance of a subclass, which would not equal a cached reply.
            return schema.model_validate_json(reply.model_dump_json())
        except ValueError as error:
            raise invalid_reply() from error

    def _connect(self) -> "Instructor":
        """Made on first need: the imports take seconds, and a cached check needs none of them."""
        with self._connecting:
            if self._connection is None:
                import anthropic
                import instructor

                sdk = anthropic.Anthropic(api_key=self._key, base_url=self._endpoint, max_retries=0)
                self._opened.enter_context(sdk)
                # instructor takes a refusal's JSON for a success and only warns when a hook raises.
                sdk.messages.create = partial(self._send, sdk.messages.create)  # type: ignore[assignment]
                self._connection = instructor.from_anthropic(sdk, mode=instructor.Mode.JSON_SCHEMA)
            return self._connection

    def _send(self, create: Callable[..., "Message"], **request: Any) -> "Message":
        """One HTTP request, paid for from the budget, and answered in full."""
        from anthropic import APITimeoutError

        # No token is shorter than a byte.
        ceiling = len(json.dumps(request)) + _MAX_TOKENS
        budget = self._budget
        budget.reserve(ceiling)
        used: Usage | None = Usage(requests=1)
        try:
            message = create(**request)
            used = _usage_of(message)
        except APITimeoutError:
            used = None
            raise
        finally:
            budget.settle(ceiling, used)
        if message.stop_reason != "end_turn":
            raise stopped_early(message.stop_reason)
        return message


def _cached_blocks(system: Sequence[str]) -> list[dict[str, Any]]:
    # The API rejects an empty block.
    blocks: list[dict[str, Any]] = [{"type": "text", "text": text} for text in system if text.strip()]
    for block in blocks[-_MAX_CACHE_MARKS:]:
        block["cache_control"] = {"type": "ephemeral"}
    return blocks


def _usage_of(message: "Message") -> Usage:
    try:
        counted = message.usage
        cached = counted.cache_read_input_tokens or 0
        return Usage(
            requests=1,
            input_tokens=counted.input_tokens + cached + (counted.cache_creation_input_tokens or 0),
            cached_input_tokens=cached,
            output_tokens=counted.output_tokens,
        )
    except (AttributeError, TypeError, ValueError) as error:
        # The SDK hands over whatever came with status 200, such as a proxy's login page.
        raise EngineError(
            "The reply did not come from the Messages API. Check ANTHROPIC_BASE_URL."
        ) from error
