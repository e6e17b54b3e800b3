"""What a whole check costs when its document, its source or its table is ten times as large.

python -m secondsource.evals.benchmarks.input_scale

It exits with 1 if any costs over twelve times as much.
"""

import sys
import tempfile
from collections.abc import Callable
from itertools import product
from pathlib import Path
from typing import Any

from secondsource.evals.benchmarks.measuring import Batch, print_figures, use_own_cache, verified

Case = dict[str, Any]

_MOST_RATIO = 12
_SYLLABLES = (
    "bra",
    "cal",
    "dun",
    "fen",
    "har",
    "kel",
    "mor",
    "nor",
    "orl",
    "pel",
    "ros",
    "tol",
    "wex",
    "yar",
)
_TOWNS = ["".join(parts).capitalize() for parts in product(_SYLLABLES, repeat=3)]
_FEW_CLAIMS = 10


def _orders(rows: int) -> list[dict[str, str]]:
    lines = "".join(f"{1000 + at},{_TOWNS[at % 50]},{20 + at % 877}\n" for at in range(rows))
    return [{"name": "orders", "csv": f"order_id,town,total_usd\n{lines}"}]


def _about_orders(claims: int, separator: str = "\n\n") -> str:
    """Every tenth figure is wrong."""
    return separator.join(
        f"Order {1000 + at} was for ${20 + at % 877 + (at % 10 == 9)}." for at in range(claims)
    )


def _about_towns(sentences: int, wording: str) -> str:
    return " ".join(wording.format(town=town, n=20 + at) for at, town in enumerate(_TOWNS[:sentences]))


def _source(sentences: int) -> Case:
    survey = _about_towns(sentences, "In all, {n} pupils are enrolled at the village school in {town}.")
    text = _about_towns(_FEW_CLAIMS, "The school in {town} has {n} pupils.")
    return {"text": text, "sources": [{"name": "survey", "text": survey}]}


_SHAPES: dict[str, tuple[int, Callable[[int], Case]]] = {
    "claims in the document": (50, lambda size: {"text": _about_orders(size), "tables": _orders(1000)}),
    "claims in one paragraph": (50, lambda size: {"text": _about_orders(size, " "), "tables": _orders(1001)}),
    "sentences in the source": (250, _source),
    "rows in the table": (20_000, lambda size: {"text": _about_orders(_FEW_CLAIMS), "tables": _orders(size)}),
}


def measure(usual: int, case_of: Callable[[int], Case]) -> dict[str, float]:
    figures: dict[str, float] = {}
    for label, size in (("usual", usual), ("tenfold", 10 * usual)):
        # A process for each size, so that the larger reuses nothing; and a first case to load the models.
        with Batch("--no-cache") as batch:
            batch.check(**case_of(2))
            report, figures[f"{label}_s"] = batch.timed_check(**case_of(size))
        figures[f"{label}_verified"] = verified(report)
    return figures | {"ratio": figures["tenfold_s"] / figures["usual_s"]}


if __name__ == "__main__":
    ratios = []
    with tempfile.TemporaryDirectory() as scratch:
        use_own_cache(Path(scratch))
        for name, (usual_size, make) in _SHAPES.items():
            measured = measure(usual_size, make)
            print_figures({"of": name, "usual": usual_size, **measured})
            ratios.append(measured["ratio"])
    sys.exit(max(ratios) > _MOST_RATIO)
