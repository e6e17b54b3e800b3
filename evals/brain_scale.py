"""How a brain's import, refresh and look-ups grow with its size.

python -m secondsource.evals.brain_scale 10000 100000
"""

import json
import os
import resource
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import median

import yaml

from secondsource.evals.generated_brain import GeneratedBrain, company_name, person_name, person_path
from secondsource.graphstore import Brain

_SUBJECTS = 50


def seconds(work: Callable[[], object]) -> float:
    """Processor time of all threads. The files are in memory, and other programs would disturb a clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


def read_and_parse(folder: Path) -> None:
    """The least that any importer must do."""
    for directory, _, names in os.walk(folder):
        for name in names:
            yaml.load(Path(directory, name).read_text(encoding="utf-8").split("---\n")[1], yaml.CSafeLoader)


def measure_import(folder: Path) -> dict[str, float]:
    baseline = seconds(lambda: read_and_parse(folder))
    imported = seconds(lambda: Brain(folder).close())
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {"read_and_parse_s": baseline, "import_s": imported, "peak_mb": peak}


def measure_refresh(folder: Path) -> dict[str, float]:
    def edit() -> None:
        page = folder / person_path(0)
        page.write_text(page.read_text(encoding="utf-8") + "\nShe sings.\n", encoding="utf-8")

    with Brain(folder) as brain:
        unchanged = median(seconds(brain.refresh) for _ in range(9))
        edit()
        edited = seconds(brain.refresh)
    edit()
    reopened = seconds(lambda: Brain(folder).close())
    return {"unchanged_refresh_s": unchanged, "refresh_after_edit_s": edited, "reopen_after_edit_s": reopened}


def measure_lookups(folder: Path) -> dict[str, float]:
    """What a check asks about 50 people and 50 companies that it has not asked about before."""

    def ask(brain: Brain) -> None:
        names = [name(n) for n in range(_SUBJECTS) for name in (person_name, company_name)]
        words = " is said to work with ".join(names).split()
        brain.lookup(" ".join(words[i : i + n]) for i in range(len(words)) for n in range(1, 5))
        for name in names:
            (slug,) = brain.resolve(name).slugs
            brain.edges(slug)
            brain.mentions(slug)
            brain.read(slug)

    with Brain(folder) as brain:
        return {"lookups_s": seconds(lambda: ask(brain))}


def measure(pages: int, rounds: int) -> dict[str, float]:
    """The least of each figure. Every part has a new process, so none inherits memory or warm caches."""
    least: dict[str, float] = {"pages": pages}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        GeneratedBrain(pages).write(folder)
        for round_number, part in product(range(rounds), (measure_import, measure_refresh, measure_lookups)):
            cache = f"{scratch}/cache-{round_number}"
            with ProcessPoolExecutor(1, get_context("spawn"), _use_cache, (cache,)) as process:
                for name, figure in process.submit(part, folder).result().items():
                    least[name] = min(figure, least.get(name, figure))
    return least | {"import_ratio": least["import_s"] / least["read_and_parse_s"]}


def _use_cache(folder: str) -> None:
    os.environ["SECONDSOURCE_CACHE"] = folder


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (10_000, 100_000)):
        figures = measure(size, rounds=3 if size < 50_000 else 1)
        print(json.dumps({name: round(figure, 5) for name, figure in figures.items()}), flush=True)
