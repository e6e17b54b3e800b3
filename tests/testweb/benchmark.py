"""What 50 claims cost on the network, against the test web with 200 ms of latency.

PYTHONPATH=tests python -m testweb.benchmark

It exits with 1 if the network takes over a fifth of the sequential time, or a second run sends a request.
"""

import os
import sys
import tempfile
import time
from datetime import date
from itertools import product
from pathlib import Path
from unittest.mock import patch

import testweb
from secondsource import Settings, fact_check
from secondsource.agent.lanes.web.searching import gather
from secondsource.evals.benchmarks.measuring import print_figures, timed, use_own_cache, verified
from secondsource.schemas.settings import WebSettings

_LATENCY = 0.2
_HOSTS = 20
_MOST_OF_SEQUENTIAL = 0.2
_STEMS = ("Al", "Bre", "Cor", "Dun", "El", "Fal", "Gor", "Hal", "Ist", "Jor")
_TOWNS = ["".join(parts) for parts in product(_STEMS, ("wick", "mere", "ford", "by", "stow"))]


def main():
    claims = [f"The {town} Bridge opened in {1900 + number}." for number, town in enumerate(_TOWNS)]
    pages = dict(testweb.PAGES)
    for number, (town, claim) in enumerate(zip(_TOWNS, claims, strict=True)):
        retold = f"After years of delay and two floods, t{claim[1:]}"
        for at, wording in enumerate((claim, retold), 2 * number):
            pages[f"paper{at % _HOSTS}.test/{town}"] = testweb.article(town, wording)
    ranks = {"journalism": tuple(f"paper{number}.test" for number in range(_HOSTS))}
    usual = {"provider": "brave", "pace": WebSettings().pace, "ranks": ranks}
    with tempfile.TemporaryDirectory() as cache, testweb.serving(pages, _LATENCY) as web:
        use_own_cache(Path(cache))
        os.environ["BRAVE_API_KEY"] = "dummy"
        settings = {
            "sequential": web.settings(**usual | {"pace": 0, "concurrency": 1}),
            "first": web.settings(**usual, cache_hours=1),
            "second": web.settings(**usual, cache_hours=1),
        }
        runs = {name: _run("\n\n".join(claims), each, web.requests) for name, each in settings.items()}
    share = runs["first"]["network_seconds"] / runs["sequential"]["network_seconds"]
    print_figures(runs | {"share_of_sequential": share})
    return int(share > _MOST_OF_SEQUENTIAL or runs["second"]["requests"] > 0)


def _run(text, web, requests):
    spent = []

    def timed_gather(*arguments):
        gathered, seconds = timed(lambda: gather(*arguments), time.perf_counter)
        spent.append(seconds)
        return gathered

    def check():
        return fact_check(text, web=True, engine="local", settings=Settings(web=web), today=date(2026, 6, 1))

    requests.clear()
    with patch("secondsource.agent.lanes.web.lane.gather", timed_gather):
        report, seconds = timed(check, time.perf_counter)
    return {
        "claims": len(report.claims),
        "verified": verified(report),
        "requests": len(requests),
        "network_seconds": round(sum(spent), 2),
        "seconds": round(seconds, 2),
    }


if __name__ == "__main__":
    sys.exit(main())
