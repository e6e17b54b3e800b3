"""Whether false figures are ever verified, and how often the refuted ones get the right diagnosis.

python -m secondsource.evals.benchmarks.table_diagnosis FOLDER [--misses] [--engine local]

FOLDER holds marked-up reports, as `eval run` reads them. Beside each is <report>.queries.json: a list with
one entry a mark, which holds any `false_sql`.
"""

import argparse
import json
import sys
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from secondsource.evals.benchmarks.measuring import Batch
from secondsource.evals.suites.case import Case, Outcome
from secondsource.evals.suites.marked import versions
from secondsource.evals.suites.marking import Statement
from secondsource.schemas.report import Report
from secondsource.schemas.verdict import Level
from secondsource.tools.files import read_text


@dataclass(frozen=True)
class Fault:
    """A report with one false wording, and the buggy query that gave its figure, if one did."""

    case: Case
    query: str | None

    def under(self, report: Report) -> Statement:
        return Statement(Outcome(case=self.case, report=report), self.case.spans[0])


def faults_in(report: Path) -> Iterator[Fault]:
    clean, *faulty = versions(report)
    listed = json.loads(read_text(report.with_suffix(".queries.json")))
    entries = {span.mark: entry for span, entry in zip(clean.spans, listed, strict=True)}
    return (Fault(case, entries[case.spans[0].mark]["false_sql"]) for case in faulty)


def checked(fault: Fault, batch: Batch) -> tuple[Statement, Statement]:
    """Without the query, and with it."""
    blind = fault.under(batch.check(**fault.case.visible()))
    if not fault.query:
        return blind, blind
    produced_by = [{"method": "sql", "query": fault.query, "quote": blind.wording}]
    return blind, fault.under(batch.check(**fault.case.visible(), produced_by=produced_by))


def measure(statements: list[Statement], misses: bool) -> str:
    tally: Counter[str] = Counter()
    for statement in statements:
        kind = statement.span.kind
        found = [claim.diagnosis.kind for claim in statement.claims if claim.diagnosis]
        if statement.level in (Level.VERIFIED, Level.LIKELY_ACCURATE):
            outcome = "verified"
        elif statement.level < Level.LIKELY_INACCURATE:
            outcome = "unsettled"
        elif found:
            outcome = "right" if found[0] == kind else "wrong"
        else:
            outcome = "none"
        tally[outcome] += 1
        if misses and outcome not in ("right", "unsettled"):
            print(
                f"  {outcome}: {statement.outcome.case.id} {kind} {statement.wording!r} {found}",
                file=sys.stderr,
            )
    refuted = tally["right"] + tally["wrong"] + tally["none"]
    return (
        f"{len(statements)} false statements, {tally['verified']} verified, {refuted} refuted; of those,"
        f" {tally['right'] / max(refuted, 1):.0%} rightly diagnosed, {tally['wrong']} wrongly,"
        f" {tally['none']} not at all"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--engine", default="local")
    parser.add_argument("--misses", action="store_true")
    options = parser.parse_args()
    faults = [fault for report in sorted(options.folder.glob("*.md")) for fault in faults_in(report)]
    with Batch(engine=options.engine, folder=options.folder) as batch:
        pairs = [checked(fault, batch) for fault in faults]
    print("Without the queries:", measure([blind for blind, _ in pairs], options.misses))
    print("With the queries:", measure([told for _, told in pairs], options.misses))


if __name__ == "__main__":
    main()
