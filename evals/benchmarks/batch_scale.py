"""How the time and memory of `batch` and `eval run` grow with ten times the cases.

python -m secondsource.evals.benchmarks.batch_scale [CASES]

Each case has a table of its own, so no cache answers it and each opens a new store. Times are processor
seconds. It exits with 1 if the larger run takes over eleven times as long, or over 20% more memory.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from secondsource.evals.benchmarks.measuring import COMMAND, print_figures

_MOST_TIME, _MOST_MEMORY = 11, 1.2
_KITES = ("Kestrel", "Plover", "Heron", "Tern", "Swift")


def write_cases(path: Path, size: int) -> None:
    with path.open("w", encoding="utf-8") as file:
        for number in range(size):
            prices = [number + 7 * index for index in range(len(_KITES))]
            rows = "".join(f"{name},{price}\n" for name, price in zip(_KITES, prices, strict=True))
            case = {
                "id": number,
                "text": f"The total price of all kites is {sum(prices) + number % 2 * 3}.",
                "tables": [{"name": "kites", "csv": f"name,price\n{rows}"}],
                "label": "unsupported" if number % 2 else "supported",
            }
            print(json.dumps(case), file=file)


def measure(command: list[str], size: int) -> tuple[float, int]:
    """Seconds and peak megabytes, with start-up."""
    with tempfile.TemporaryDirectory() as folder:
        write_cases(Path(folder, "cases.jsonl"), size)
        arguments = [*COMMAND, *command, "cases.jsonl", "--engine", "local"]
        quiet = subprocess.DEVNULL
        with subprocess.Popen(arguments, cwd=folder, stdout=quiet, stderr=quiet) as process:
            _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"`{' '.join(command)}` failed on {size} cases.")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss // 1024


def main(size: int) -> int:
    failed = False
    for command in (["batch"], ["eval", "run"]):
        (start, _), (few, small), (many, large) = (measure(command, each) for each in (1, size, 10 * size))
        figures = {
            "command": " ".join(command),
            "cases": [1, size, 10 * size],
            "seconds": [round(each, 1) for each in (start, few, many)],
            "megabytes": [small, large],
            "time_ratio": many / few,
            "memory_ratio": large / small,
        }
        print_figures(figures)
        failed |= many > _MOST_TIME * few or large > _MOST_MEMORY * small
    return int(failed)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]) if sys.argv[1:] else 100))
