"""`secondsource check --dry-run`: what each document would cost."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

from secondsource.cli.options import EvidenceOptions
from secondsource.cli.printing import CheckFormat, Failed, log_failure
from secondsource.cli.status import Status

if TYPE_CHECKING:
    from secondsource.estimating import Estimate, Estimator


class Estimated(NamedTuple):
    name: str
    estimate: "Estimate"


def open_estimator(evidence: EvidenceOptions) -> "Estimator":
    from secondsource.estimating import Estimator
    from secondsource.evidence import Named
    from secondsource.profile_files import load_profile

    named = Named(
        brains=evidence.brain or (),
        databases=evidence.db or (),
        sources=evidence.source or (),
        records=evidence.record or (),
        web=evidence.web,
    )
    checks_claims = evidence.profile is None or load_profile(evidence.profile).check_claims
    return Estimator(named, evidence.reader, evidence.settings, checks_claims)


def print_estimates(
    results: Iterable[Estimated | Failed], output: CheckFormat, are_several: bool
) -> list[Status]:
    """Returns a status for each, which is 0 unless it failed."""
    from secondsource.views.estimate import closing_lines, estimate_lines

    statuses, estimates = [], []
    for result in results:
        if isinstance(result, Failed):
            log_failure(result, are_several)
            statuses.append(result.status)
            if output is CheckFormat.JSON and are_several:
                print(json.dumps({"document": result.name, "error": result.error}))
            continue
        statuses.append(Status.SHIP)
        estimates.append(result.estimate)
        if output is CheckFormat.JSON:
            fields = {"document": result.name} | result.estimate.model_dump()
            print(json.dumps(fields, indent=None if are_several else 2))
        else:
            print(*estimate_lines(result.name, result.estimate), sep="\n")
    for line in closing_lines(estimates) if output is CheckFormat.TEXT else ():
        print(line)
    return statuses
