"""What every provider shares: typed questions through instructor, retried, budgeted and read in full."""

import json
import logging
import re
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import Future
from contextlib import ExitStack
from dataclasses import dataclass, field
from functools import partial
from importlib import import_module
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel, ValidationError

from secondsource.agent.budget import Budget
from secondsource.agent.engines.model.providers.failures import Failures, Feature, Unsupported, retry_policy
from secondsource.agent.engines.model.providers.services import may_cut_prompts, require_extra, service_of
from secondsource.agent.protocols import Reply
from secondsource.schemas.report import Usage
from secondsource.schemas.settings import ProviderSettings

if TYPE_CHECKING:
    from instructor import Instructor

Json = dict[str, Any]
Create = Callable[..., Any]
"""An SDK's own method for one request."""

# Generous, because a model's thinking counts towards it.
MAX_TOKENS = 32_000

_JSON_ONLY = "Reply with one JSON object and nothing else. It must be valid under this JSON Schema:\n"
_FENCED = re.compile(r"```(?:json)?(.*)```", re.DOTALL | re.IGNORECASE)
_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")
_PADDING = " the"
"""One token, to any tokenizer."""
_LEAST_PADDING = 64
_COUNTING_TOKENS = 16

# instructor logs each failed attempt as an error, which Python would print for want of a handler.
logging.getLogger("instructor").addHandler(logging.NullHandler())


@dataclass
class Received:
    """One reply, filled in as it comes, so that one that breaks off is still paid for."""

    deadline: float
    usage: Usage = field(default_factory=lambda: Usage(requests=1))
    text: str = ""
    early_stop: str | None = None
    """The server's reason, unless the model finished."""


class ServedModel(ABC):
    """A model behind an API. It serves one check at a time, from any number of threads."""

    _sdk: ClassVar[str]
    _parsing: ClassVar[Json] = {}
    """Further arguments for instructor."""

    def __init__(self, settings: ProviderSettings, *, sleep: Callable[[float], None] = time.sleep) -> None:
        self._service = service_of(settings.name)
        provider, _, self._name = settings.name.partition("/")
        require_extra(provider)
        self._url = self._service.url
        self._options: Json = {
            "base_url": self._url,
            "max_retries": 0,
            "timeout": settings.timeout,
        } | self._account()
        self._may_cut_prompts = may_cut_prompts(settings)
        self._settings, self._sleep = settings, sleep
        self._failures = Failures(self._service, settings.section)
        self._places = threading.Semaphore(settings.concurrency)
        self._refused_schemas: set[type[BaseModel]] = set()
        self._refused: set[Feature] = set()
        self._connecting = threading.Lock()
        self._connection: tuple[Instructor, Create] | None = None
        self._opened = ExitStack()
        self._is_closed = False
        self.start_check()

    @property
    def identity(self) -> str:
        return f"{_CREDENTIALS.sub('', self._url)} {self._name} {self._settings.effort}"

    @property
    def usage(self) -> Usage:
        """Every attempt since `start_check`, failed ones included."""
        return self.budget.usage

    def start_check(self) -> None:
        self.budget = Budget(self._settings.budget, self._settings.section)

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

    @abstractmethod
    def _account(self) -> Json:
        """The client's further arguments. Raises InputError for one that the environment lacks."""

    @abstractmethod
    def _client(self) -> Any:
        """The SDK's client, made with `_options`."""

    @abstractmethod
    def _instructor(self, client: Any, send: Create) -> tuple["Instructor", Create]:
        """Has instructor's requests go to `send`, and also returns the SDK's method that it replaces."""

    @abstractmethod
    def _body(
        self, system: Sequence[str], request: str, schema: type[BaseModel], without: Collection[Feature]
    ) -> Json:
        """The request, less the schema that instructor adds."""

    @abstractmethod
    def _receive(self, create: Create, request: Json, into: Received) -> None:
        """Makes one HTTP request, and returns once its reply is whole."""

    @abstractmethod
    def _for_instructor(self, received: Received) -> Any:
        """As much of the SDK's finished reply as instructor reads."""

    def _attempt(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """Asks, and asks again at once without whatever the API says that it does not take."""
        while True:
            # Read once: another thread may learn of the same refusal while this request is in flight.
            without = self._refused.copy()
            if schema in self._refused_schemas:
                without.add("schema")
            body = self._body(system, request, schema, without)
            try:
                text = self._prompted(body) if "schema" in without else self._enforced(body, schema)
                return schema.model_validate_json(text)
            except Unsupported as refusal:
                feature = next((each for each in refusal.features if each not in without), None)
                if feature is None:
                    raise
                if feature == "schema":
                    self._refused_schemas.add(schema)
                else:
                    self._refused.add(feature)
            except ValueError as error:
                raise self._failures.invalid_reply() from error

    def _enforced(self, body: Json, schema: type[BaseModel]) -> str:
        """The reply's JSON, held to the schema by the API."""
        connection, _ = self._connect()
        from instructor.core import InstructorRetryException, ResponseParsingError

        try:
            # No `context`: with one, instructor would render the document as a Jinja template.
            reply: BaseModel = connection.create(
                **body, response_model=schema, max_retries=0, **self._parsing
            )
        except InstructorRetryException as error:
            cause = error.__cause__ or error
            if isinstance(cause, ValidationError | json.JSONDecodeError | ResponseParsingError):
                raise self._failures.invalid_reply() from cause
            raise self._failures.explained(cause, import_module(self._sdk)) from None
        # instructor's result is an instance of a subclass, which would not equal a remembered reply.
        return reply.model_dump_json(by_alias=True)

    def _prompted(self, body: Json) -> str:
        return unfenced(self._answer(body).text)

    def _connect(self) -> tuple["Instructor", Create]:
        """Made on first need: the imports take seconds, and a remembered check needs none of them."""
        with self._connecting:
            if self._is_closed:
                raise self._failures.closed()
            if self._connection is None:
                try:
                    client = self._opened.enter_context(self._client())
                except Exception as error:
                    raise self._failures.explained(error, import_module(self._sdk)) from None
                # instructor takes a refusal's JSON for a success and only warns when a hook raises.
                self._connection = self._instructor(
                    client, lambda **request: self._for_instructor(self._answer(request))
                )
            return self._connection

    def _answer(self, request: Json) -> Received:
        """A finished reply to the whole of the request."""
        received = self._send(request)
        if received.early_stop:
            raise self._failures.stopped_early(received.early_stop)
        if self._may_cut_prompts:
            self._require_room(request, received.usage)
        return received

    def _require_room(self, request: Json, used: Usage) -> None:
        """Raises unless the model's context held both the prompt and the reply.

        A server may drop part of a long prompt without a word, and then count only what it kept. No estimate
        shows a small loss. So the server counts the prompt again, padded by the length of the reply: the
        count grows by that much only if nothing has to be dropped.
        """
        if not used.input_tokens:
            raise self._failures.uncounted()
        *earlier, last = request["messages"]
        texts = [each["content"] for each in request["messages"]] + [
            each["text"] for each in request.get("system", ())
        ]
        # No token spans two words. A server that drops a whole message makes room, and would pass below.
        if used.input_tokens < sum(len(text.split()) for text in texts):
            raise self._failures.prompt_cut()
        padding = max(used.output_tokens, _LEAST_PADDING)
        padded = last | {"content": last["content"] + _PADDING * (padding + 1)}
        limit = "max_completion_tokens" if "max_tokens" in self._refused else "max_tokens"
        counted = self._send(request | {"messages": [*earlier, padded], limit: _COUNTING_TOKENS}).usage
        if counted.input_tokens < used.input_tokens + padding:
            raise self._failures.prompt_cut()

    def _send(self, request: Json) -> Received:
        """One HTTP request, paid for from the budget."""
        sdk, (_, create), budget = import_module(self._sdk), self._connect(), self.budget
        # No token is shorter than a byte.
        ceiling = len(json.dumps(request)) + request.get("max_tokens", MAX_TOKENS)
        budget.reserve(ceiling)
        received, timed_out = Received(time.monotonic() + self._settings.timeout), False
        try:
            _finish_by(received.deadline, partial(self._receive, create, request, received))
        except Exception as error:
            timed_out = isinstance(error, TimeoutError | sdk.APITimeoutError)
            raise self._failures.explained(error, sdk) from None
        finally:
            budget.settle(ceiling, None if timed_out else received.usage)
        return received


def json_prompt(schema: type[BaseModel]) -> str:
    return _JSON_ONLY + json.dumps(schema.model_json_schema(), ensure_ascii=False)


def unfenced(text: str) -> str:
    """A reply's text, out of its code fence if it has one."""
    return fenced[1] if (fenced := _FENCED.fullmatch(text.strip())) else text


def _finish_by(deadline: float, work: Callable[[], None]) -> None:
    """Raises TimeoutError at the deadline. An SDK's own timeout starts anew with each byte."""
    outcome: Future[None] = Future()

    def run() -> None:
        try:
            work()
            outcome.set_result(None)
        except Exception as error:
            outcome.set_exception(error)

    threading.Thread(target=run, name="model", daemon=True).start()
    outcome.result(deadline - time.monotonic())
