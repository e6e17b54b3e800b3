"""What checking 50 claims against a source costs: at first, after one edit, and in memory.

python -m secondsource.evals.benchmarks.source_speed

It exits with 1 if the second check takes 15% of the first or more, or if memory reaches 2 GB.
"""

import sys
import tempfile
from collections.abc import Iterable
from itertools import product
from pathlib import Path

from secondsource.evals.benchmarks.measuring import Batch, print_figures, use_own_cache, verified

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


def measure() -> dict[str, float]:
    """Half of the claims are true."""
    warm_up = "\n\n".join(_claim(_CLAIMS, kind) for kind in range(len(_FACTS)))
    sources = [{"name": "survey", "text": _source(range(_CLAIMS))}]
    claims = [_claim(at, at % len(_FACTS)) for at in range(_CLAIMS)]
    with Batch() as batch:
        # Loading the models must not count, or the first check would flatter the second.
        batch.check(warm_up, sources=[{"name": "survey", "text": _source([_CLAIMS])}])
        report, first = batch.timed_check("\n\n".join(claims), sources=sources)
        claims[_CLAIMS // 2] = _claim(_CLAIMS // 2, 1)
        _, second = batch.timed_check("\n\n".join(claims), sources=sources)
        return {
            "claims": len(report.claims),
            "verified": verified(report),
            "first_check_s": first,
            "recheck_s": second,
            "recheck_share": second / first,
            "peak_mb": batch.peak_megabytes,
        }


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as cache:
        use_own_cache(Path(cache))
        figures = measure()
    print_figures(figures)
    sys.exit(figures["recheck_share"] >= _MOST_FOR_A_RECHECK or figures["peak_mb"] >= _MOST_MEGABYTES)
