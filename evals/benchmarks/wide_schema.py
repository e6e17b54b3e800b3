"""What a plain claim costs in a folder of ten times as many small tables.

python -m secondsource.evals.benchmarks.wide_schema [TABLES]

It exits with 1 if the wider folder costs more than ten times the other, or if the claim is not verified.
"""

import random
import sys
import tempfile
from itertools import islice, product
from pathlib import Path

from secondsource.evals.benchmarks.measuring import Batch, print_figures, use_own_cache, verified

_GROWTH = 10
_SYLLABLES = (
    "bar",
    "cel",
    "dov",
    "fen",
    "gim",
    "hol",
    "jur",
    "kap",
    "lom",
    "nid",
    "pex",
    "rud",
    "tav",
    "wol",
)
_CLAIM = "There are 12 ferries."


def write_tables(folder: Path, tables: int) -> None:
    folder.mkdir()
    ferries = (f"{at},Ferry {chr(65 + at)},{100 + 7 * at}" for at in range(12))
    (folder / "ferries.csv").write_text("\n".join(["ferry_id,name,seats", *ferries]), encoding="utf-8")
    for name in map("".join, islice(product(_SYLLABLES, repeat=4), tables - 1)):
        chance = random.Random(name)
        rows = (
            f"{at},{name} {at},{chance.choice(('open', 'shut'))},{chance.randrange(900)}" for at in range(20)
        )
        (folder / f"{name}.csv").write_text("\n".join(["id,name,status,amount", *rows]), encoding="utf-8")


def measure(folder: Path, tables: int) -> dict[str, float]:
    """Each is a first check of its folder, in a process that has its models loaded."""
    figures: dict[str, float] = {}
    with Batch("--no-cache") as batch:
        write_tables(folder / "first", 2)
        batch.check(_CLAIM, db=str(folder / "first"))
        for name, size in (("narrow", tables), ("wide", tables * _GROWTH)):
            write_tables(folder / name, size)
            report, figures[f"{name}_s"] = batch.timed_check(_CLAIM, db=str(folder / name))
            figures[f"{name}_verified"] = verified(report)
        return figures | {"ratio": figures["wide_s"] / figures["narrow_s"], "peak_mb": batch.peak_megabytes}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        use_own_cache(Path(temporary))
        measured = measure(Path(temporary), int(sys.argv[1]) if sys.argv[1:] else 200)
    print_figures(measured)
    sys.exit(measured["ratio"] > _GROWTH or not (measured["narrow_verified"] and measured["wide_verified"]))
