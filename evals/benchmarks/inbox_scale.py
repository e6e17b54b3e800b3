"""How long the inbox takes to open, when every run is of another document and all of them wait.

python -m secondsource.evals.benchmarks.inbox_scale [RUNS]
"""

import json
import subprocess
import sys
import tempfile
import time
from http.cookiejar import CookieJar
from pathlib import Path
from statistics import median
from urllib.request import HTTPCookieProcessor, ProxyHandler, build_opener

from secondsource.evals.benchmarks.measuring import COMMAND, print_figures

_TARGET_SECONDS, _ROUNDS = 1, 5
_TEXT = "There are 3 kites.\n\nOrla Penn keeps bees.\n\nIvo Lenk sails.\n\nUna Pryce paints murals.\n"


def write_runs(folder: Path, count: int) -> None:
    """One real run, and copies of it under other names."""
    (folder / "kites.csv").write_text("id,colour\n1,red\n2,blue\n", encoding="utf-8")
    (folder / "note.md").write_text(_TEXT, encoding="utf-8")
    check = [*COMMAND, "check", "note.md", "--db", "kites.csv", "--engine", "local"]
    subprocess.run(check, cwd=folder, capture_output=True, check=False)
    [first] = (folder / ".secondsource" / "runs").iterdir()
    run = json.loads(first.read_bytes())
    for number in range(1, count):
        copy = run | {"key": str(folder / f"{number}.md"), "document": f"{number}.md"}
        first.with_stem(f"{first.stem}-{number}").write_text(json.dumps(copy), encoding="utf-8")


def main(count: int) -> int:
    with tempfile.TemporaryDirectory() as name:
        write_runs(Path(name), count)
        began = time.perf_counter()
        command = [*COMMAND, "review", "--no-browser"]
        with subprocess.Popen(command, cwd=name, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
            assert server.stdout is not None
            address = server.stdout.readline().decode().strip()
            indexing = time.perf_counter() - began
            browser, seconds = build_opener(ProxyHandler({}), HTTPCookieProcessor(CookieJar())), []
            try:
                for _ in range(_ROUNDS):
                    began = time.perf_counter()
                    with browser.open(address) as response:
                        page, address = response.read().decode(), response.url
                    seconds.append(time.perf_counter() - began)
            finally:
                server.terminate()
    is_whole = f"{count:,} documents to settle" in page
    print_figures(
        {
            "runs": count,
            "all are counted": is_whole,
            "seconds to open the page": round(median(seconds), 2),
            "seconds to start with no index": round(indexing, 1),
        }
    )
    return 0 if is_whole and median(seconds) < _TARGET_SECONDS else 1


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 10_000))
