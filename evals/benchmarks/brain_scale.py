"""How a brain's import, refresh, look-ups and checks grow with its size.

python -m secondsource.evals.benchmarks.brain_scale 10000 100000
"""

import argparse
import os
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import yaml

from secondsource.evals.benchmarks.generated_brain import (
    GeneratedBrain,
    company_name,
    company_path,
    person_name,
    person_path,
)
from secondsource.evals.benchmarks.measuring import (
    Batch,
    peak_megabytes,
    print_figures,
    timed,
    use_own_cache,
    verified,
)
from secondsource.graphstore import Brain

_SUBJECTS = 50
_WARM_UP = range(_SUBJECTS, _SUBJECTS + 16)
_FEWEST_PAGES = 2 * (_WARM_UP.stop + 1)
"""A person and a company for each subject, and for the last one's neighbour."""


def seconds(work: Callable[[], object]) -> float:
    return timed(work)[1]


def frontmatter(page: Path) -> Any:
    return yaml.load(page.read_text(encoding="utf-8").split("---\n")[1], yaml.CSafeLoader)


def read_and_parse(folder: Path) -> None:
    """The least that any importer must do."""
    for directory, _, names in os.walk(folder):
        for name in names:
            frontmatter(Path(directory, name))


def measure_import(folder: Path) -> dict[str, float]:
    baseline = seconds(lambda: read_and_parse(folder))
    imported = seconds(lambda: Brain(folder).close())
    return {"read_and_parse_s": baseline, "import_s": imported, "peak_mb": peak_megabytes()}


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


def claim_about(folder: Path, number: int) -> str:
    """A relation, role, attribute or count about person or company `number`. Odd numbers get a false one."""
    error = number % 2
    person, company = frontmatter(folder / person_path(number)), frontmatter(folder / company_path(number))
    job = person["company"][0]
    # Neighbours never share a role.
    role = frontmatter(folder / person_path(number + error))["company"][0]["role"]
    claims = (
        f"{person['title']} founded {job['name'] if error else company['title']}.",
        f"{person['title']} is the {role.lower()} at {job['name']}.",
        f"{company['title']} has a headcount of {company['headcount'] + error}.",
        f"{company['title']} has {len(company['investors']) + error} investors.",
    )
    return claims[number // 2 % len(claims)]


def measure_check(folder: Path) -> dict[str, float]:
    """Fifty claims about new subjects, with the store open and the models warm. Half of them are true."""
    warm_up, text = (
        "\n\n".join(claim_about(folder, n) for n in part) for part in (_WARM_UP, range(_SUBJECTS))
    )
    evidence = {"brain": str(folder), "today": "2026-06-01"}
    with Batch() as batch:
        batch.check(warm_up, **evidence)
        report, taken = batch.timed_check(text, **evidence)
    return {
        "check_50_claims_s": taken,
        "claims_verified": verified(report),
        "claims_refuted": report.hard_fails,
    }


def measure(pages: int, rounds: int) -> dict[str, float]:
    """The least of each figure. Every part has a new process, so none inherits memory or warm caches."""
    least: dict[str, float] = {"pages": pages}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        GeneratedBrain(pages).write(folder)
        parts = (measure_import, measure_refresh, measure_lookups, measure_check)
        for round_number, part in product(range(rounds), parts):
            cache = Path(scratch, f"cache-{round_number}")
            with ProcessPoolExecutor(1, get_context("spawn"), use_own_cache, (cache,)) as process:
                for name, figure in process.submit(part, folder).result().items():
                    least[name] = min(figure, least.get(name, figure))
    return least | {"import_ratio": least["import_s"] / least["read_and_parse_s"]}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description="Time a generated brain at each size.")
    parser.add_argument("pages", nargs="*", type=int, default=[10_000, 100_000])
    sizes = parser.parse_args().pages
    if min(sizes) < _FEWEST_PAGES:
        parser.error(f"{min(sizes)} pages are too few for the claims to check. Give {_FEWEST_PAGES} or more.")
    for size in sizes:
        print_figures(measure(size, rounds=3 if size < 50_000 else 1))
