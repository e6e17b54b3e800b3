"""A scripted Messages API on 127.0.0.1, so that tests drive the real SDK.

def test_refusal(claude_server):
    claude_server.script = lambda request: Reply("{}", stop_reason="refusal")
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Reply:
    text: str = ""
    """The model's answer; with an error status, the error's message."""
    stop_reason: str = "end_turn"
    status: int = 200
    headers: dict = field(default_factory=dict)
    delay: float = 0
    """Seconds before the answer. Closing the server cuts them short."""
    usage: dict = field(default_factory=lambda: {"input_tokens": 100, "output_tokens": 10})
    body: str | None = None
    """Sent as it is, in place of a message."""

    def encoded(self, model):
        if self.body is not None:
            return self.body.encode()
        if self.status != 200:
            return json.dumps({"type": "error", "error": {"type": "error", "message": self.text}}).encode()
        message = {
            "id": "msg_loopback",
            "type": "message",
            "role": "assistant",
            "model": model,
            "content": [{"type": "text", "text": self.text}] if self.text else [],
            "stop_reason": self.stop_reason,
            "usage": self.usage,
        }
        return json.dumps(message).encode()


def in_turn(*replies):
    """A script that gives these replies one after another, then repeats the last."""
    left = iter(replies)
    return lambda request: next(left, replies[-1])


def user_text(request):
    content = request["messages"][-1]["content"]
    return content if isinstance(content, str) else "".join(block["text"] for block in content)


def system_text(request):
    return "\n".join(block["text"] for block in request.get("system", []))


def schema_name(request):
    """The name of the Pydantic model that the request asks for."""
    return request["output_config"]["format"]["schema"]["title"]


class ClaudeServer(ThreadingHTTPServer):
    """`script` maps a request's JSON to a Reply, or to a dict that is sent as the model's JSON answer."""

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script = lambda request: Reply("the test set no script", status=400)
        self.requests = []
        self.script_errors = []
        self.closing = threading.Event()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.shutdown()
        self.server_close()
        # A broken script would otherwise look like an API failure, which is what many tests expect.
        if self.script_errors:
            raise self.script_errors[0]

    def answer(self, request):
        self.requests.append(request)
        try:
            reply = self.script(request)
        except Exception as error:
            self.script_errors.append(error)
            return Reply("the test's script failed", status=400)
        return reply if isinstance(reply, Reply) else Reply(json.dumps(reply))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(request)
        self.server.closing.wait(reply.delay)
        body = reply.encoded(request["model"])
        headers = {"Content-Type": "application/json", "Content-Length": str(len(body))} | reply.headers
        # A client that timed out has hung up.
        with suppress(ConnectionError):
            self.send_response(reply.status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *_):
        """Keeps the access log out of the tests' standard error."""
