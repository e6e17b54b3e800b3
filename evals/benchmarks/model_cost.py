"""What a report costs under the model engine: requests, tokens, and processor time outside the model.

python -m secondsource.evals.benchmarks.model_cost FOLDER...

Each folder holds marked-up reports, of which the true versions are checked. ANTHROPIC_BASE_URL must name a
server on this machine that stands in for the model. Tokens are estimated from the size of what passes.
It exits with 1 if a claim goes unchecked, or a report takes over six requests.
"""

import argparse
import json
import os
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import mean
from urllib.parse import urlsplit

from secondsource.agent.engines.model.stand_in import CHARACTERS_A_TOKEN
from secondsource.evals.benchmarks.measuring import Batch, print_figures
from secondsource.evals.suites import marked

_MOST_REQUESTS = 6
_LOOPBACK = ("127.0.0.1", "localhost")


@contextmanager
def metered(upstream: str, sizes: list[tuple[int, int]]) -> Iterator[str]:
    """The address of a proxy that notes the characters of each request and of its reply's text."""

    class Meter(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            request = self.rfile.read(int(self.headers["Content-Length"]))
            connection = HTTPConnection(upstream)
            connection.request("POST", self.path, request, {"Content-Type": "application/json"})
            response = connection.getresponse()
            body = response.read()
            events = (json.loads(line[5:]) for line in body.splitlines() if line.startswith(b"data:"))
            reply = sum(len(event.get("delta", {}).get("text", "")) for event in events)
            sizes.append((len(request.decode()), reply))
            self.send_response(response.status)
            self.send_header("Content-Type", response.getheader("Content-Type", ""))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, format: str, *args: object) -> None:
            """Only the figures are printed."""

    with ThreadingHTTPServer(("127.0.0.1", 0), Meter) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def measure(folder: Path, sizes: list[tuple[int, int]]) -> bool:
    costs, is_sound = [], True
    with Batch("--no-cache", engine="claude", folder=folder) as batch:
        for path in sorted(folder.glob("*.md")):
            case = next(iter(marked.versions(path))).visible()
            # The first check opens the store and loads the libraries.
            batch.check(**case)
            sizes.clear()
            report, seconds = batch.timed_check(**case)
            sent, received = (sum(each) / CHARACTERS_A_TOKEN for each in zip(*sizes, strict=True))
            costs.append((len(report.claims), len(sizes), sent, received, seconds))
            is_sound &= len(sizes) <= _MOST_REQUESTS and all(claim.level for claim in report.claims)
    names = ("claims", "requests", "input_tokens", "output_tokens", "seconds")
    columns = dict(zip(names, zip(*costs, strict=True), strict=True))
    means = {name: round(mean(each), 1) for name, each in columns.items()}
    most = {f"most_{name}": max(columns[name]) for name in ("requests", "seconds")}
    print_figures({"suite": folder.name, **means, **most})
    return is_sound


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    folders = parser.parse_args().folders
    upstream = urlsplit(os.environ.get("ANTHROPIC_BASE_URL", ""))
    if upstream.hostname not in _LOOPBACK:
        parser.error("Set ANTHROPIC_BASE_URL to a stand-in on 127.0.0.1.")
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[name]
    sizes: list[tuple[int, int]] = []
    with metered(upstream.netloc, sizes) as address:
        os.environ.update(ANTHROPIC_BASE_URL=address, ANTHROPIC_API_KEY="dummy")
        results = [measure(folder.resolve(), sizes) for folder in folders]
    return 0 if all(results) else 1


if __name__ == "__main__":
    sys.exit(main())
