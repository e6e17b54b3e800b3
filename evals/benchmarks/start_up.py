"""What a cold process costs, beside Python alone and beside spaCy alone.

python -m secondsource.evals.benchmarks.start_up

These are median seconds by the clock. It exits with 1 if a target is missed.
"""

import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from statistics import median

from secondsource.evals.benchmarks.measuring import COMMAND, print_figures, timed, use_own_cache
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.models.pipeline import find_pipeline, load_pipeline

_ROUNDS = 5
_MOST_TIMES_PYTHON, _SECONDS_ALWAYS_ALLOWED = 10, 0.3
_MOST_TIMES_SPACY = 2
_BLOCKED = 1


def _seconds(command: Sequence[str], folder: Path) -> float:
    done, seconds = timed(lambda: subprocess.run(command, cwd=folder, capture_output=True), time.perf_counter)
    # A check that broke off would look fast. Both example reports block.
    if done.returncode != (_BLOCKED if "check" in command else 0) or b"Traceback" in done.stderr:
        sys.exit(done.stderr.decode(errors="replace"))
    return seconds


def measure(folder: Path) -> dict[str, float]:
    """The commands take turns, so that they meet the same load."""
    example = Path(str(files("secondsource") / "example"))
    load_pipeline()
    pipeline = find_pipeline(ModelSettings().spacy)
    check = (*COMMAND, "check", "--engine", "local")
    brain = (*check, str(example / "report.md"), "--brain", str(example / "brain"))
    tables = (*check, str(example / "sales.md"), "--db", str(example / "shop"))
    commands = {
        "python_s": (sys.executable, "-c", "pass"),
        "help_s": (*COMMAND, "--help"),
        "spacy_s": (sys.executable, "-c", f"import spacy; spacy.load({pipeline!r})"),
        "brain_first_s": brain,
        "brain_again_s": brain,
        "tables_first_s": tables,
        "tables_again_s": tables,
    }
    rounds = []
    for number in range(_ROUNDS):
        use_own_cache(folder / f"cache-{number}")
        rounds.append({name: _seconds(command, folder) for name, command in commands.items()})
    return {name: median(each[name] for each in rounds) for name in commands}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        seconds = measure(Path(scratch))
    slowest = max(each for name, each in seconds.items() if name.startswith(("brain", "tables")))
    ratios = {
        "help_to_python": seconds["help_s"] / seconds["python_s"],
        "check_to_spacy": slowest / seconds["spacy_s"],
    }
    print_figures(seconds | ratios)
    is_help_slow = seconds["help_s"] > max(_MOST_TIMES_PYTHON * seconds["python_s"], _SECONDS_ALWAYS_ALLOWED)
    sys.exit(is_help_slow or ratios["check_to_spacy"] > _MOST_TIMES_SPACY)
