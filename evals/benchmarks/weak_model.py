"""Twenty false statements, read by a weak model on a real llama.cpp server.

python -m secondsource.evals.benchmarks.weak_model MODEL.gguf [--server PATH]

`small_model_file` makes the model's file. It exits with 1 if a statement ships, or the checker fails on one.
"""

import argparse
import os
import socket
import subprocess
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from tenacity import retry, retry_if_exception_type, stop_after_delay, wait_fixed

from secondsource.evals.benchmarks.measuring import Batch, print_figures
from secondsource.schemas.errors import SecondsourceError

_MINUTES = """The Wendle rowing club was founded in 1962 by Agnes Thorold. It has 84 members.
Its boathouse is on the north bank, and is painted blue. The club owns nine boats.
Piet Maarn coaches the juniors. The spring regatta was cancelled because of fog.
Dues rose from 40 to 55 pounds in 2025. The treasurer, Lena Osk, said: "We can afford a new jetty."
"""
_HIRES = """id,boat,day,fee
1,Heron,2026-03-02,30
2,Heron,2026-03-09,30
3,Otter,2026-03-21,45
4,Heron,2026-04-04,35
5,Teal,2026-04-11,20
"""
_AGAINST_TEXT = (
    "The Wendle rowing club was founded in 1974.",
    "Piet Maarn founded the Wendle rowing club.",
    "The club has 120 members.",
    "The boathouse is on the south bank.",
    "The boathouse is painted a lovely green.",
    "The club owns no boats.",
    "Lena Osk coaches the juniors.",
    "The spring regatta went ahead.",
    "The spring regatta was cancelled because of a flood.",
    "Dues fell in 2025.",
    "Remarkably, dues have doubled.",
    'The treasurer said: "We cannot afford a new jetty."',
)
_AGAINST_TABLE = (
    "There were 8 hires.",
    "Fees came to 210 in all.",
    "Otter was hired most often.",
    "Heron was hired twice.",
    "The average fee was about 50.",
    "Teal earned more than Otter.",
    "Fees rose from March to April 2026.",
    "No boat was hired in April 2026.",
)
CASES: list[dict[str, Any]] = [
    *({"text": text, "sources": [{"name": "minutes", "text": _MINUTES}]} for text in _AGAINST_TEXT),
    *({"text": text, "tables": [{"name": "hires", "csv": _HIRES}]} for text in _AGAINST_TABLE),
]


@contextmanager
def llama_server(program: str, model: Path) -> Iterator[str]:
    """The address of a server that uses one core, and stops a reply that runs on."""
    with socket.socket() as free:
        free.bind(("127.0.0.1", 0))
        port = free.getsockname()[1]
    options = f"--host 127.0.0.1 --port {port} --threads 1 --parallel 1 --ctx-size 8192 --predict 300"
    with subprocess.Popen(
        [program, "--model", str(model), *options.split()], stderr=subprocess.DEVNULL
    ) as server:
        try:
            _wait_for(port)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.terminate()


@retry(retry=retry_if_exception_type(OSError), stop=stop_after_delay(120), wait=wait_fixed(1), reraise=True)
def _wait_for(port: int) -> None:
    connection = HTTPConnection("127.0.0.1", port)
    connection.request("GET", "/health")
    if connection.getresponse().status != 200:
        raise ConnectionError("The server has not loaded the model.")


def measure(name: str) -> bool:
    outcomes: Counter[str] = Counter()
    requests = tokens = 0
    # In an empty folder, so that no settings apply.
    with (
        TemporaryDirectory() as folder,
        Batch("--model", f"openai/{name}", "--no-cache", engine="auto", folder=Path(folder)) as batch,
    ):
        for case in CASES:
            try:
                report = batch.check(**case, today="2026-06-01")
            except SecondsourceError as error:
                outcomes["crashed"] += 1
                print_figures({"text": case["text"], "error": str(error)})
                continue
            outcomes[report.decision] += 1
            requests, tokens = requests + report.usage.requests, tokens + report.usage.output_tokens
            notes = [note for claim in report.claims for note in claim.notes]
            print_figures({"text": case["text"], "decision": report.decision, "notes": notes})
    counts = {outcome: outcomes[outcome] for outcome in ("ship", "block", "incomplete", "crashed")}
    print_figures({"model": name, **counts, "requests": requests, "output_tokens": tokens})
    # A server that never answered would ship nothing too.
    return bool(tokens) and not (outcomes["ship"] or outcomes["crashed"])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="a GGUF file")
    parser.add_argument("--server", default="llama-server", help="llama.cpp's server program")
    options = parser.parse_args()
    for name in [name for name in os.environ if name.startswith(("ANTHROPIC_", "OPENAI_"))]:
        del os.environ[name]
    with llama_server(options.server, options.model) as url:
        os.environ.update(OPENAI_BASE_URL=url, no_proxy="127.0.0.1")
        return 0 if measure(options.model.stem) else 1


if __name__ == "__main__":
    sys.exit(main())
