"""Puts an eval suite in a test suite."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from secondsource.cli.cases import Setup
from secondsource.cli.evaluating import check_with, described
from secondsource.evals.suites.reading import BUNDLED, Suite
from secondsource.evals.suites.results import Results, Run
from secondsource.evals.suites.scoring import HEADLINE, checked_floors
from secondsource.schemas.settings import Settings
from secondsource.views.wording import counted


def assert_suite(
    suite: str | os.PathLike[str] = BUNDLED,
    *,
    fail_under: float | Mapping[str, float],
    engine: str | None = None,
    settings: Settings | None = None,
    profile: str | None = None,
    limit: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Runs a suite afresh, and returns what `eval run --json` prints.

    Args:
        fail_under: The least percentage for the headline figure, or for each named figure.
        out: A folder in which to keep the results and their page. A run that is there is replaced.

    Raises:
        AssertionError: A figure is under its floor, or the checker itself failed on a case.
    """
    __tracebackhide__ = True
    floors = checked_floors(fail_under if isinstance(fail_under, Mapping) else {HEADLINE: fail_under})
    cases, setup = Suite(Path(suite), limit), Setup.here(engine, profile=profile, settings=settings)
    with TemporaryDirectory() if out is None else nullcontext(os.fspath(out)) as folder:
        results = Results(Path(folder))
        run = Run.of(cases, described(setup), results.folder)
        scores = results.complete(cases, run, check_with(setup, None), restart=True)
        shortfalls = scores.shortfalls(floors)
        if scores.failures:
            first = next(outcome for outcome in results if outcome.checker_failed)
            shortfalls.append(f"The checker failed on {first.case.id}: {first.error}")
        if shortfalls:
            hint = "Give out= to keep the page of misses." if out is None else f"See {results.page}"
            size = f"{counted(scores.n, 'case')}, {counted(scores.errors, 'error')}"
            raise AssertionError(f"{run.suite} ({size}): {' '.join(shortfalls)} {hint}")
        return results.summary(scores)
