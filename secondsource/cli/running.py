"""Runs a stream of cases, here or on a cluster. Replies come in the cases' order."""

import logging
from collections.abc import Generator, Iterable
from contextlib import closing

from secondsource.cli.cases import CaseRunner, Reply, Setup
from secondsource.destinations import announce
from secondsource.evals.suites.case import Question
from secondsource.profile_files import load_profile

_log = logging.getLogger(__name__)


def replies(
    questions: Iterable[Question], setup: Setup, scheduler: str | None = None
) -> Generator[Reply, None, None]:
    """A case that fails gets a reply too. Only a bounded number of cases is held at once."""
    if scheduler is None:
        with closing(CaseRunner(setup)) as runner:
            yield from map(runner.reply, questions)
    else:
        from secondsource.cli.cluster import replies_from_cluster

        _log.warning("The cases go to the cluster at %s.", scheduler)
        # Each worker says this too, but in its own log.
        announce(
            setup.settings,
            web=setup.web,
            databases=(),
            profile=load_profile(setup.profile) if setup.profile else None,
        )
        if setup.engine != "local":
            _log.warning(
                "Its workers send the texts and parts of the evidence to %s.", setup.model or "Claude"
            )
        yield from replies_from_cluster(questions, setup, scheduler)
