"""What 50 claims cost on the network, against the test web with 200 ms of latency.

PYTHONPATH=tests python -m secondsource.evals.web_scale

It exits with 1 if the network takes over a fifth of the sequential time, or a second run sends a request.
"""

import json
import os
import sys
import tempfile
import time
from datetime import date
from importlib import import_module
from itertools import product
from pathlib import Path
from typing import Any
from unittest.mock import patch

from secondsource.agent import flow
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.local.engine import LocalEngine
from secondsource.agent.web.gathering import Gathered, gather
from secondsource.agent.web.lane import WebLane
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.settings import ModelSettings, WebSettings
from secondsource.schemas.verdict import Level
from secondsource.tools.english import english_for
from secondsource.tools.files import cache_folder
from secondsource.tools.models.entailment import Entailment, load_entailment
from secondsource.tools.models.pipeline import load_pipeline

_LATENCY = 0.2
_HOSTS = 20
_MOST_OF_SEQUENTIAL = 0.2
_STEMS = ("Al", "Bre", "Cor", "Dun", "El", "Fal", "Gor", "Hal", "Ist", "Jor")
_TOWNS = ["".join(parts) for parts in product(_STEMS, ("wick", "mere", "ford", "by", "stow"))]


def main() -> int:
    # It is not installed with the package.
    testweb = import_module("testweb")
    claims = [f"The {town} Bridge opened in {1900 + number}." for number, town in enumerate(_TOWNS)]
    pages = dict(testweb.PAGES)
    for number, (town, claim) in enumerate(zip(_TOWNS, claims, strict=True)):
        retold = f"After years of delay and two floods, t{claim[1:]}"
        for at, wording in enumerate((claim, retold), 2 * number):
            pages[f"paper{at % _HOSTS}.test/{town}"] = testweb.article(town, wording)
    ranks = {"journalism": tuple(f"paper{number}.test" for number in range(_HOSTS))}
    usual = {"provider": "brave", "pace": WebSettings().pace, "ranks": ranks}
    with tempfile.TemporaryDirectory() as cache, testweb.serving(pages, _LATENCY) as web:
        Path(cache, "models").symlink_to(cache_folder() / "models", target_is_directory=True)
        os.environ.update(SECONDSOURCE_CACHE=cache, BRAVE_API_KEY="dummy")
        settings = {
            "sequential": web.settings(**usual | {"pace": 0, "concurrency": 1}),
            "first": web.settings(**usual, cache_hours=1),
            "second": web.settings(**usual, cache_hours=1),
        }
        runs = {name: _run("\n\n".join(claims), each, web.requests) for name, each in settings.items()}
    share = runs["first"]["network_seconds"] / runs["sequential"]["network_seconds"]
    print(json.dumps(runs | {"share_of_sequential": round(share, 3)}, indent=2))
    return int(share > _MOST_OF_SEQUENTIAL or runs["second"]["requests"] > 0)


def _run(text: str, settings: WebSettings, requests: list[object]) -> dict[str, float]:
    models = ModelSettings()
    spent = []

    def entailment(lang: str = "en") -> Entailment:
        return load_entailment(models.entailment)

    def timed(*arguments: Any) -> Gathered:
        start = time.perf_counter()
        gathered = gather(*arguments)
        spent.append(time.perf_counter() - start)
        return gathered

    reader = Reader(english_for(load_pipeline(models.spacy)), None, date(2026, 6, 1))
    evidence = Evidence(reader, web=WebLane(settings, entailment, use_cache=True))
    requests.clear()
    start = time.perf_counter()
    with patch("secondsource.agent.web.lane.gather", timed):
        report = flow.check(Request(text), LocalEngine(entailment), evidence)
    return {
        "claims": len(report.claims),
        "verified": sum(claim.level is Level.VERIFIED for claim in report.claims),
        "requests": len(requests),
        "network_seconds": round(sum(spent), 2),
        "seconds": round(time.perf_counter() - start, 2),
    }


if __name__ == "__main__":
    sys.exit(main())
