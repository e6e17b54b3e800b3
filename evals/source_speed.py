"""What checking 50 claims against a source costs: at first, after one edit, and in memory.

python -m secondsource.evals.source_speed

It exits with 1 if the second check takes 15% of the first or more, or if memory reaches 2 GB.
"""

import json
import resource
import sys
import time
from collections.abc import Callable, Iterable
from datetime import date
from itertools import product

from secondsource.agent import flow
from secondsource.agent.inputs import Evidence, Request
from secondsource.agent.lanes.given_sources import GivenSources
from secondsource.agent.local.engine import LocalEngine
from secondsource.graphstore.language.reader import Reader
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Level
from secondsource.tools.english import english_for
from secondsource.tools.models.entailment import load_entailment
from secondsource.tools.models.pipeline import load_pipeline
from secondsource.tools.sources.load import load_sources

_CLAIMS = 50
_MOST_FOR_A_RECHECK = 0.15
_MOST_MEGABYTES = 2000
_TOWNS = [
    start + end
    for start, end in product(
        ("Tol", "Har", "Fen", "Orl", "Kel", "Dun", "Wex", "Bram", "Cald", "Ost"),
        ("by", "wick", "mere", "stow", "thorpe", "combe"),
    )
]
# Each is a sentence of the source and a claim that restates it.
_FACTS = (
    (
        "The ferry that leaves {town} each morning has room for {n} passengers.",
        "The {town} ferry carries {n} people.",
    ),
    ("After the storm, volunteers planted {n} oaks on the common at {town}.", "{town} gained {n} new oaks."),
    (
        "The council in {town} spent ${n},000 on repairs to its old bridge.",
        "{town}'s bridge repairs cost ${n},000.",
    ),
    (
        "In all, {n} pupils are enrolled at the village school in {town}.",
        "The school in {town} has {n} pupils.",
    ),
    ("The museum at {town} keeps {n} clocks, most of them gifts.", "{town}'s museum holds {n} clocks."),
)


def _source(towns: Iterable[int]) -> str:
    return "\n\n".join(
        " ".join(fact.format(town=_TOWNS[at], n=20 + 7 * at + kind) for kind, (fact, _) in enumerate(_FACTS))
        for at in towns
    )


def _claim(at: int, kind: int) -> str:
    """Every other town gets a wrong figure."""
    return _FACTS[kind][1].format(town=_TOWNS[at], n=20 + 7 * at + kind + 500 * (at % 2))


def _checker(source: str, reader: Reader) -> Callable[[Iterable[str]], tuple[Report, float]]:
    """The steps of an open `Checker`, which this layer may not import. It gives processor time."""
    indexed: list[GivenSources] = []

    def check(claims: Iterable[str]) -> tuple[Report, float]:
        start = time.process_time()
        sources = load_sources([{"name": "survey", "text": source}])
        if not indexed or indexed[-1].sources != sources:
            indexed.append(GivenSources(sources, lambda lang: load_entailment(), reader))
        evidence = Evidence(reader, sources=indexed[-1])
        report = flow.check(Request("\n\n".join(claims)), LocalEngine(load_entailment), evidence)
        return report, time.process_time() - start

    return check


def measure() -> dict[str, float]:
    reader = Reader(english_for(load_pipeline()), None, date(2026, 6, 1))
    # Loading the models must not count, or the first check would flatter the second.
    _checker(_source([_CLAIMS]), reader)(_claim(_CLAIMS, kind) for kind in range(len(_FACTS)))
    check = _checker(_source(range(_CLAIMS)), reader)
    claims = [_claim(at, at % len(_FACTS)) for at in range(_CLAIMS)]
    report, first = check(claims)
    claims[_CLAIMS // 2] = _claim(_CLAIMS // 2, 1)
    _, second = check(claims)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return {
        "claims": len(report.claims),
        # A check that gave up early would look fast, so the outcome is shown too: half is right.
        "verified": sum(claim.level in (Level.VERIFIED, Level.LIKELY_ACCURATE) for claim in report.claims),
        "first_check_s": first,
        "recheck_s": second,
        "recheck_share": second / first,
        "peak_mb": peak,
    }


if __name__ == "__main__":
    figures = measure()
    print(json.dumps({name: round(figure, 3) for name, figure in figures.items()}))
    sys.exit(figures["recheck_share"] >= _MOST_FOR_A_RECHECK or figures["peak_mb"] >= _MOST_MEGABYTES)
