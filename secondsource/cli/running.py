"""Runs a stream of cases, here or on a cluster. Replies come in the cases' order."""

from collections.abc import Generator, Iterable
from contextlib import closing

from secondsource.cli.cases import CaseRunner, Reply, Setup
from secondsource.evals.suites.case import Question


def replies(
    questions: Iterable[Question], setup: Setup, scheduler: str | None = None
) -> Generator[Reply, None, None]:
    """A case that fails gets a reply too. Only a bounded number of cases is held at once."""
    if scheduler is None:
        with closing(CaseRunner(setup)) as runner:
            yield from map(runner.reply, questions)
    else:
        from secondsource.cli.cluster import replies_from_cluster

        yield from replies_from_cluster(questions, setup, scheduler)
