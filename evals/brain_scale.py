"""How a brain's import, refresh, look-ups and checks grow with its size.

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
from datetime import date
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path
from statistics import median
from typing import Any

import yaml

from secondsource.agent import flow
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.local.engine import LocalEngine
from secondsource.evals.generated_brain import (
    GeneratedBrain,
    company_name,
    company_path,
    person_name,
    person_path,
)
from secondsource.graphstore import Brain
from secondsource.graphstore.derive.derivation import Deriver
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.report import Report
from secondsource.schemas.settings import ModelSettings
from secondsource.schemas.verdict import Level
from secondsource.tools.english import english_for
from secondsource.tools.files import cache_folder
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.models.pipeline import load_pipeline

_SUBJECTS = 50
_WARM_UP = range(_SUBJECTS, _SUBJECTS + 16)
_TODAY = date(2026, 6, 1)


def seconds(work: Callable[[], object]) -> float:
    """Processor time of all threads. The files are in memory, and other programs would disturb a clock."""
    start = time.process_time()
    work()
    return time.process_time() - start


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
    """Fifty claims about new subjects, with the store open and the models warm.

    It takes the steps of an open `Checker`, which this layer may not import.
    """
    models = ModelSettings()
    entailment = partial(load_entailment, models.entailment)
    warm_up, text = (
        "\n\n".join(claim_about(folder, n) for n in part) for part in (_WARM_UP, range(_SUBJECTS))
    )
    reports: list[Report] = []
    with Brain(folder) as brain:
        reader = Reader(english_for(load_pipeline(models.spacy)), brain, _TODAY, None)

        def check(document: str) -> None:
            brain.refresh()
            deriver = Deriver(brain, reader, entailment, ())
            reports.append(
                flow.check(Request(document), LocalEngine(entailment), Evidence(deriver.reader, [deriver]))
            )

        entailment()
        check(warm_up)
        taken = seconds(lambda: check(text))
    # A check that gave up early would look fast, so the outcome is shown too: 25 of each is right.
    verified = sum(claim.level in (Level.VERIFIED, Level.LIKELY_ACCURATE) for claim in reports[-1].claims)
    return {"check_50_claims_s": taken, "claims_verified": verified, "claims_refuted": reports[-1].hard_fails}


def measure(pages: int, rounds: int) -> dict[str, float]:
    """The least of each figure. Every part has a new process, so none inherits memory or warm caches."""
    least: dict[str, float] = {"pages": pages}
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "brain"
        GeneratedBrain(pages).write(folder)
        parts = (measure_import, measure_refresh, measure_lookups, measure_check)
        for round_number, part in product(range(rounds), parts):
            cache = f"{scratch}/cache-{round_number}"
            with ProcessPoolExecutor(1, get_context("spawn"), _use_cache, (cache,)) as process:
                for name, figure in process.submit(part, folder).result().items():
                    least[name] = min(figure, least.get(name, figure))
    return least | {"import_ratio": least["import_s"] / least["read_and_parse_s"]}


def _use_cache(folder: str) -> None:
    """A cache of its own, but for the downloaded models."""
    models, link = cache_folder().absolute() / "models", Path(folder, "models")
    if not link.is_symlink():
        models.mkdir(parents=True, exist_ok=True)
        link.parent.mkdir()
        link.symlink_to(models, target_is_directory=True)
    os.environ["SECONDSOURCE_CACHE"] = folder


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or (10_000, 100_000)):
        figures = measure(size, rounds=3 if size < 50_000 else 1)
        print(json.dumps({name: round(figure, 5) for name, figure in figures.items()}), flush=True)
