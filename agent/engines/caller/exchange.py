"""The calling agent as a `Model`: what it has not answered yet is noted down for its next call."""

import json
import threading
from collections.abc import Sequence
from typing import Any, Literal, get_args

from pydantic import BaseModel, ValidationError

from secondsource.agent.engines.model.asking import Awaited
from secondsource.agent.protocols import Reply
from secondsource.prompts import load_prompt
from secondsource.schemas.errors import InputError
from secondsource.schemas.report import Usage
from secondsource.tools.cache import digest

Json = dict[str, Any]


class OpenRequest(BaseModel):
    id: str
    scope: str
    """Of the text and the evidence that it is about."""
    instructions: str
    input: Json
    reply_schema: Json

    @property
    def items(self) -> list[tuple[str, Json]]:
        """Its questions, each with the name of its list."""
        return [(name, item) for name in self.reply_schema["properties"] for item in self.input[name]]


class Exchange(BaseModel):
    """The requests and answers about one text. The check is run again whenever answers arrive."""

    version: Literal[1] = 1
    requests: list[OpenRequest] = []
    answers: dict[str, Json] = {}
    """One for each question, since the next run groups its questions in other requests."""

    def take(self, request_id: str, reply: object) -> None:
        """Files the entries of a reply. A question that it skips, or answers twice, stays open."""
        request = next((each for each in self.requests if each.id == request_id), None)
        if request is None:
            known = ", ".join(each.id for each in self.requests) or "none"
            raise InputError(f'There is no open request "{request_id[:40]}". The open ones are: {known}.')
        names = list(request.reply_schema["properties"])
        if not isinstance(reply, dict) or not any(isinstance(reply.get(name), list) for name in names):
            raise InputError(
                f"The reply to {request.id} must be an object with a list for {', '.join(names)}."
            )
        for name, item in request.items:
            entries = reply[name] if isinstance(reply.get(name), list) else []
            given = [each for each in entries if isinstance(each, dict) and each.get("id") == item["id"]]
            if len(given) == 1:
                self.answers[_key(request.scope, name, item)] = given[0]


class CallerModel:
    identity = "caller"
    usage = Usage()

    def __init__(self, exchange: Exchange, scope: str) -> None:
        self._exchange, self._scope = exchange, scope
        self._lock = threading.Lock()

    def start_check(self) -> None:
        """The agent spends its own tokens."""

    def ask(self, system: Sequence[str], request: str, schema: type[Reply]) -> Reply:
        """The answers at hand. The engine asks again for the rest, and those become an open request."""
        body, faults = json.loads(request), []
        known: dict[str, list[BaseModel]] = {name: [] for name in schema.model_fields}
        for name, field in schema.model_fields.items():
            form: type[BaseModel] = get_args(field.annotation)[0]
            for item in body[name]:
                try:
                    if answer := self._exchange.answers.get(_key(self._scope, name, item)):
                        known[name].append(form.model_validate(answer))
                except ValidationError as error:
                    first = error.errors()[0]
                    faults.append(f"{item['id']}, {'.'.join(map(str, first['loc']))}: {first['msg']}.")
        if any(known.values()):
            return schema.model_validate(known)
        body.pop("note", None)
        body |= {"note": f"These entries were not valid. {' '.join(faults)}"} if faults else {}
        opened = OpenRequest(
            id=f"r{digest(self._scope, system, body)[:6]}",
            scope=self._scope,
            instructions="\n".join([*system, load_prompt("own_text")]),
            input=body,
            reply_schema=schema.model_json_schema(),
        )
        with self._lock:
            self._exchange.requests.append(opened)
        raise Awaited("The calling agent has not answered yet.")

    def close(self) -> None:
        """It holds nothing open."""


def _key(scope: str, name: str, item: Json) -> str:
    return digest(scope, name, item)
