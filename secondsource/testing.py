"""For users' own tests: a scripted model, and an eval suite as an assertion."""

import os
from collections.abc import Mapping
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from secondsource.schemas.settings import Settings
from secondsource.scripted import ScriptedModel

__all__ = ["ScriptedModel", "assert_suite"]


def assert_suite(
    suite: str | os.PathLike[str] | None = None,
    *,
    fail_under: float | Mapping[str, float],
    engine: str | None = None,
    model: str | None = None,
    settings: Settings | None = None,
    profile: str | None = None,
    limit: int = 0,
    out: str | os.PathLike[str] | None = None,
) -> dict[str, Any]:
    """Runs a suite afresh, and returns what `eval run --json` prints.

    Args:
        suite: By default, the bundled one.
        model: As PROVIDER/NAME.
        fail_under: The least percentage for the headline figure, or for each named figure.
        out: A folder in which to keep the results and their page. A run that is there is replaced.

    Raises:
        AssertionError: A figure is under its floor, or the checker itself failed on a case.
    """
    # These load the whole checker, which a test that only scripts a model may not need yet.
    from secondsource.cli.cases import Setup
    from secondsource.cli.evaluating import check_with, described
    from secondsource.evals.suites.reading import BUNDLED, Suite
    from secondsource.evals.suites.results import Results, Run
    from secondsource.evals.suites.scoring import HEADLINE, checked_floors
    from secondsource.views.wording import counted

    __tracebackhide__ = True
    floors = checked_floors(fail_under if isinstance(fail_under, Mapping) else {HEADLINE: fail_under})
    cases = Suite(BUNDLED if suite is None else Path(suite), limit)
    setup = Setup.here(engine, model=model, profile=profile, settings=settings)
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
