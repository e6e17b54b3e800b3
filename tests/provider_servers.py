"""Each provider's API on 127.0.0.1, behind one script, so that one test drives every real SDK.

Like a real server it counts what it reads. With a `context` it drops the rest without a word, as Ollama does.
"""

import base64
import json
import struct
import zlib
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from loopback import Handler, Reply, Server, streamed

PROVIDERS = ("anthropic", "bedrock", "vertex", "openai")
KEY = "dummy-key-1234"
_FINISH = {"end_turn": "stop", "max_tokens": "length", "refusal": "stop"}


class Heard(NamedTuple):
    path: str
    authorization: str
    body: dict
    system: str
    user: str

    @property
    def only_counts(self):
        """Whether it is the request that shows that there was room for another."""
        return self.body.get("max_tokens", self.body.get("max_completion_tokens", 100)) < 100


@dataclass(frozen=True)
class Says:
    text: str = ""
    """The model's answer; with an error status, the error's message."""
    stop: str = "end_turn"
    status: int = 200
    headers: dict = field(default_factory=dict)
    raw: str | None = None
    """Sent as it is."""
    fault: str = ""
    delay: float = 0


class ProviderServer(Server):
    def __init__(self, provider):
        super().__init__(_Handler)
        self.provider, self.url = provider, f"http://127.0.0.1:{self.server_port}"
        self.script = lambda heard: Says("the test set no script", status=400)
        self.heard = []
        self.count = lambda tokens: tokens
        """From the length of a prompt, to that of the part that is read."""

    @property
    def asked(self):
        return [each for each in self.heard if not each.only_counts]

    def says(self, *replies):
        """One after another, and then the last again."""
        left = iter(replies)
        self.script = lambda heard: (
            Says("the", "max_tokens") if heard.only_counts else next(left, replies[-1])
        )

    def encoded(self, says, heard):
        if says.raw is not None:
            return "text/html", says.raw.encode()
        if says.status != 200:
            error = {"message": says.text}
            forms = {"bedrock": error, "vertex": [{"error": error}]}
            return "application/json", json.dumps(forms.get(self.provider, {"error": error})).encode()
        read, written = self.count(len(heard.system + heard.user) // 4 + 8), len(says.text) // 4
        if self.provider == "openai":
            message = {
                "role": "assistant",
                "content": says.text,
                "refusal": "No." if says.stop == "refusal" else None,
            }
            completion = {"choices": [{"index": 0, "message": message, "finish_reason": _FINISH[says.stop]}]}
            usage = {"usage": {"prompt_tokens": read, "completion_tokens": written}} if read else {}
            return "application/json", json.dumps(completion | usage).encode()
        events = Reply(says.text, says.stop, usage={"input_tokens": read, "output_tokens": written}).events()
        if self.provider == "bedrock":
            return "application/vnd.amazon.eventstream", b"".join(map(_aws_frame, events))
        return "text/event-stream", streamed(events).body.encode()


class _Handler(Handler):
    def serve(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        *earlier, last = body["messages"]
        system = [each["content"] for each in earlier] + [each["text"] for each in body.get("system", ())]
        authorization = self.headers.get("Authorization") or self.headers.get("x-api-key")
        self.server.heard.append(
            heard := Heard(self.path, authorization, body, "\n".join(system), last["content"])
        )
        says = self.server.script(heard)
        self.server.closing.wait(says.delay)
        kind, encoded = self.server.encoded(says, heard)
        self.respond(says.status, {"Content-Type": kind} | says.headers, encoded, says.fault)


def _aws_frame(event):
    names = {":event-type": "chunk", ":content-type": "application/json", ":message-type": "event"}
    headers = b"".join(
        bytes([len(name)]) + name.encode() + b"\x07" + struct.pack(">H", len(value)) + value.encode()
        for name, value in names.items()
    )
    payload = json.dumps({"bytes": base64.b64encode(json.dumps(event).encode()).decode()}).encode()
    prelude = struct.pack(">II", 16 + len(headers) + len(payload), len(headers))
    frame = prelude + struct.pack(">I", zlib.crc32(prelude)) + headers + payload
    return frame + struct.pack(">I", zlib.crc32(frame))


@contextmanager
def serving(provider, monkeypatch, folder):
    """Every credential is given outright, so that no SDK goes looking for one."""
    with ProviderServer(provider) as server:
        variables = {
            "anthropic": {"ANTHROPIC_BASE_URL": server.url, "ANTHROPIC_API_KEY": KEY},
            "bedrock": {
                "ANTHROPIC_BEDROCK_BASE_URL": server.url,
                "AWS_REGION": "eu-north-1",
                "AWS_ACCESS_KEY_ID": KEY,
                "AWS_SECRET_ACCESS_KEY": "dummy",
                "AWS_EC2_METADATA_DISABLED": "true",
                "AWS_CONFIG_FILE": str(folder / "none"),
                "AWS_SHARED_CREDENTIALS_FILE": str(folder / "none"),
            },
            "vertex": {
                "ANTHROPIC_VERTEX_BASE_URL": f"{server.url}/v1",
                "ANTHROPIC_VERTEX_PROJECT_ID": "skerry",
                "CLOUD_ML_REGION": "europe-north1",
                "CLOUDSDK_AUTH_ACCESS_TOKEN": KEY,
            },
            "openai": {"OPENAI_BASE_URL": f"{server.url}/v1", "OPENAI_API_KEY": KEY},
        }
        for name, value in (variables[provider] | {"no_proxy": "127.0.0.1"}).items():
            monkeypatch.setenv(name, value)
        yield server
