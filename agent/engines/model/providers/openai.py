"""Any model behind the Chat Completions API: at OpenAI, or in Ollama, vLLM or llama.cpp."""

from collections.abc import Collection, Sequence
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel, Field, ValidationError

from secondsource.agent.engines.model.providers.failures import Feature
from secondsource.agent.engines.model.providers.served import (
    Create,
    Json,
    Received,
    ServedModel,
    json_prompt,
    unfenced,
)
from secondsource.agent.engines.model.providers.services import variable
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Usage

if TYPE_CHECKING:
    from instructor import Instructor
    from openai.types.chat import ChatCompletion


class _Message(BaseModel):
    content: str | None = None
    refusal: str | None = None


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Details(BaseModel):
    cached_tokens: int | None = None


class _Counts(BaseModel):
    prompt_tokens: int = Field(default=0, ge=0)
    completion_tokens: int = Field(default=0, ge=0, le=10_000_000)
    prompt_tokens_details: _Details | None = None


class _Completion(BaseModel):
    """What is read of a reply. The SDK checks nothing, and would hand over a proxy's login page."""

    choices: list[_Choice] = Field(min_length=1)
    usage: _Counts | None = None


class OpenAIModel(ServedModel):
    _sdk = "openai"

    def _account(self) -> Json:
        key = variable("OPENAI_API_KEY")
        if not (key or self._service.own_url):
            raise InputError(
                "OpenAI needs a key. Set OPENAI_API_KEY, or OPENAI_BASE_URL for a server of your own."
            )
        # The SDK insists on a key, and a server without one ignores it.
        return {"api_key": key or "none"}

    def _client(self) -> Any:
        import openai

        return openai.OpenAI(**self._options)

    def _instructor(self, client: Any, send: Create) -> tuple["Instructor", Create]:
        import instructor

        create = client.chat.completions.with_raw_response.create
        client.chat.completions.create = send
        return instructor.from_openai(client, mode=instructor.Mode.JSON_SCHEMA), create

    def _body(
        self, system: Sequence[str], request: str, schema: type[BaseModel], without: Collection[Feature]
    ) -> Json:
        """It sets no length: a server with a short context refuses a generous one."""
        # A server may hold a model to the schema without showing it, or not hold it at all.
        instructions = "\n\n".join([*filter(str.strip, system), json_prompt(schema)])
        messages = [{"role": "system", "content": instructions}, {"role": "user", "content": request}]
        return {"model": self._name, "messages": messages}

    def _receive(self, create: Create, request: Json, into: Received) -> None:
        try:
            completion = _Completion.model_validate_json(create(**request).content)
        except ValidationError:
            raise self._failures.foreign_reply() from None
        counts, choice = completion.usage or _Counts(), completion.choices[0]
        into.usage = Usage(
            requests=1,
            input_tokens=counts.prompt_tokens,
            cached_input_tokens=(counts.prompt_tokens_details or _Details()).cached_tokens or 0,
            output_tokens=counts.completion_tokens,
        )
        if not choice.finish_reason:
            raise self._failures.broke_off()
        reason = "refusal" if choice.message.refusal else choice.finish_reason
        into.text, into.early_stop = (
            unfenced(choice.message.content or ""),
            None if reason == "stop" else reason,
        )

    def _for_instructor(self, received: Received) -> "ChatCompletion":
        from openai.types.chat import ChatCompletion

        message = {"role": "assistant", "content": received.text}
        choice = {"index": 0, "finish_reason": "stop", "message": message}
        return ChatCompletion.model_validate(
            {"id": "", "object": "chat.completion", "created": 0, "model": self._name, "choices": [choice]}
        )
