"""Claude through the Messages API: at Anthropic, on Amazon Bedrock and on Vertex AI."""

import time
from collections.abc import Collection, Iterator, Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pydantic import BaseModel

from secondsource.agent.engines.model.providers.failures import Feature
from secondsource.agent.engines.model.providers.served import (
    MAX_TOKENS,
    Create,
    Json,
    Received,
    ServedModel,
    json_prompt,
)
from secondsource.agent.engines.model.providers.services import aws_region, google_setting, variable
from secondsource.schemas.errors import EngineError, InputError
from secondsource.schemas.report import Usage

if TYPE_CHECKING:
    from anthropic import Stream
    from anthropic.types import Message
    from instructor import Instructor

_MAX_CACHE_MARKS = 4


class _MessagesModel(ServedModel):
    _sdk = "anthropic"
    _parsing: ClassVar[Json] = {"strict": False}
    _media_type = "text/event-stream"

    def _instructor(self, client: Any, send: Create) -> tuple["Instructor", Create]:
        import instructor

        create, client.messages.create = client.messages.create, send
        return instructor.from_anthropic(client, mode=instructor.Mode.JSON_SCHEMA), create

    def _body(
        self, system: Sequence[str], request: str, schema: type[BaseModel], without: Collection[Feature]
    ) -> Json:
        body: Json = {
            "model": self._name,
            "max_tokens": MAX_TOKENS,
            "system": _cached_blocks([*system, json_prompt(schema)] if "schema" in without else system),
            "messages": [{"role": "user", "content": request}],
        }
        if "effort" not in without:
            body["output_config"] = {"effort": self._settings.effort}
        return body

    def _receive(self, create: Create, request: Json, into: Received) -> None:
        """Reads the events itself: the SDK's helper takes a stream that ends early for a whole message."""
        with create(**request, stream=True) as stream:
            # The SDK hands over whatever came with status 200, such as a proxy's login page.
            if self._media_type not in stream.response.headers.get("content-type", "").lower():
                raise self._failures.foreign_reply()
            try:
                is_whole = self._read(self._events(stream), into)
            except EngineError:
                raise
            except Exception as error:
                # A dropped connection, a garbled event, or an error that the SDK found among the events.
                if time.monotonic() < into.deadline:
                    raise self._failures.broke_off(getattr(error, "body", None)) from None
                is_whole = False
            if not is_whole:
                raise TimeoutError if time.monotonic() >= into.deadline else self._failures.broke_off()

    def _events(self, stream: "Stream[Any]") -> Iterator[object]:
        """With the pings, by which a server could otherwise keep a request open for ever."""
        for event in stream.raw_events(stream.response):
            if event.event == "error":
                raise self._failures.broke_off(event.json())
            yield event.json() if event.data and event.event not in (None, "ping") else None

    def _read(self, events: Iterator[object], into: Received) -> bool:
        """Returns whether the message came whole."""
        counts: Json = {}
        stop_reason, is_whole = None, False
        for event in events:
            if time.monotonic() >= into.deadline:
                break
            match event:
                case {"type": "message_start", "message": {"usage": dict(new)}}:
                    into.usage = self._counted(counts, new)
                case {"type": "content_block_start", "content_block": {"type": "text", "text": str(text)}}:
                    # The last block is the answer.
                    into.text = text
                case {"type": "content_block_delta", "delta": {"type": "text_delta", "text": str(text)}}:
                    into.text += text
                case {"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": dict(new)}:
                    into.usage = self._counted(counts, new)
                case {"type": "message_stop"}:
                    is_whole = stop_reason is not None
        into.early_stop = None if stop_reason == "end_turn" else str(stop_reason or "no reason")
        return is_whole

    def _counted(self, counts: Json, new: Json) -> Usage:
        # Counts are running totals, and a later event may leave some out.
        counts |= {name: count for name, count in new.items() if count is not None}
        try:
            cached = counts.get("cache_read_input_tokens", 0)
            written = counts.get("cache_creation_input_tokens", 0)
            return Usage(
                requests=1,
                input_tokens=counts["input_tokens"] + cached + written,
                cached_input_tokens=cached,
                output_tokens=counts.get("output_tokens", 0),
            )
        except (KeyError, TypeError, ValueError) as error:
            raise self._failures.foreign_reply() from error

    def _for_instructor(self, received: Received) -> "Message":
        from anthropic import types

        used = received.usage
        return types.Message.model_construct(
            id="",
            type="message",
            role="assistant",
            model=self._name,
            content=[types.TextBlock(type="text", text=received.text)],
            stop_reason="end_turn",
            usage=types.Usage(input_tokens=used.input_tokens, output_tokens=used.output_tokens),
        )


class AnthropicModel(_MessagesModel):
    def _account(self) -> Json:
        if not (key := variable("ANTHROPIC_API_KEY")):
            raise InputError("The Claude engine needs a key. Set ANTHROPIC_API_KEY, or use --engine local.")
        return {"api_key": key}

    def _client(self) -> Any:
        import anthropic

        return anthropic.Anthropic(**self._options)


class BedrockModel(_MessagesModel):
    """The SDK finds the credentials, where AWS's own tools look."""

    _media_type = "application/vnd.amazon.eventstream"

    def _account(self) -> Json:
        return {"aws_region": aws_region()}

    def _client(self) -> Any:
        import anthropic

        return anthropic.AnthropicBedrock(**self._options)

    def _events(self, stream: "Stream[Any]") -> Iterator[object]:
        """They come in AWS's binary frames, which the SDK decodes."""
        return (event.to_dict(warnings=False) for event in stream)


class VertexModel(_MessagesModel):
    """Without an access token, the SDK takes Google's application default credentials."""

    def _account(self) -> Json:
        return {
            "project_id": google_setting("ANTHROPIC_VERTEX_PROJECT_ID"),
            "region": google_setting("CLOUD_ML_REGION"),
            "access_token": variable(self._service.secret_variable) or None,
        }

    def _client(self) -> Any:
        import anthropic

        return anthropic.AnthropicVertex(**self._options)


def _cached_blocks(system: Sequence[str]) -> list[Json]:
    # The API rejects an empty block.
    blocks: list[Json] = [{"type": "text", "text": text} for text in system if text.strip()]
    for block in blocks[-_MAX_CACHE_MARKS:]:
        block["cache_control"] = {"type": "ephemeral"}
    return blocks
