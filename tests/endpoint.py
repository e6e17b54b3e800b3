"""A scripted HTTP endpoint on 127.0.0.1, for lookups and the audit log."""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass(frozen=True)
class Asked:
    path: str
    headers: dict
    body: bytes


class Endpoint(ThreadingHTTPServer):
    """`script` maps a request to a status and a JSON value. With the status None it hangs up."""

    def __init__(self, script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.script, self.requests = script, []

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        asked = Asked(
            self.path, dict(self.headers), self.rfile.read(int(self.headers["Content-Length"] or 0))
        )
        self.server.requests.append(asked)
        status, value = self.server.script(asked)
        if status is None:
            return
        body = json.dumps(value).encode()
        with suppress(ConnectionError):
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Location", "/elsewhere")
            self.end_headers()
            self.wfile.write(body)

    def do_POST(self):
        self.do_GET()

    def log_message(self, *_):
        """Keeps the access log out of the tests' standard error."""
