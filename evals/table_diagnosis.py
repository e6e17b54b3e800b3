"""Whether false figures are ever verified, and how often the refuted ones get the right diagnosis.

python -m secondsource.evals.table_diagnosis FOLDER [--misses] [--engine local]

FOLDER holds reports in which a statement is marked {{true wording || false wording || kind}}, each with front
matter that names its `db`. Beside each is <report>.queries.json: one entry a mark, with any `false_sql`.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import yaml

_MARK = re.compile(r"\{\{(.+?)\}\}", re.S)


@dataclass(frozen=True)
class Fault:
    """A report with one false wording."""

    name: str
    case: dict[str, Any]
    start: int
    end: int
    kind: str
    query: str | None

    @property
    def wording(self) -> str:
        return str(self.case["text"][self.start : self.end])


def faults_in(report: Path) -> Iterator[Fault]:
    _, front, body = report.read_text(encoding="utf-8").split("---\n", 2)
    settings = {key: str(value) for key, value in yaml.safe_load(front).items()}
    settings["db"] = str((report.parent / settings["db"]).resolve())
    queries = json.loads(report.with_suffix(".queries.json").read_text(encoding="utf-8"))
    pieces = _MARK.split(body.lstrip("\n"))
    marks = [[part.strip() for part in mark.split("||")] for mark in pieces[1::2]]
    pieces[1::2] = [mark[0] for mark in marks]
    for index, (mark, query) in enumerate(zip(marks, queries, strict=True)):
        if len(mark) == 3:
            before, after = "".join(pieces[: 2 * index + 1]), "".join(pieces[2 * index + 2 :])
            case = settings | {"text": before + mark[1] + after}
            end = len(before) + len(mark[1])
            yield Fault(f"{report.stem}#{index}", case, len(before), end, mark[2], query["false_sql"])


def checked(cases: list[dict[str, Any]], engine: str) -> dict[str, Any]:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "cases.jsonl")
        path.write_text("".join(f"{json.dumps(case)}\n" for case in cases), encoding="utf-8")
        command = [sys.executable, "-m", "secondsource", "batch", str(path), "--engine", engine]
        output = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    return {report["id"]: report for report in map(json.loads, output.splitlines())}


def measure(faults: list[Fault], reports: list[Any], misses: bool) -> str:
    tally: Counter[str] = Counter()
    for fault, report in zip(faults, reports, strict=True):
        claims = [
            claim for claim in report["claims"] if claim["start"] < fault.end and fault.start < claim["end"]
        ]
        levels = [claim["level"] or 3 for claim in claims]
        found = [claim["diagnosis"] for claim in claims if claim.get("diagnosis")]
        if levels and max(levels) <= 2:
            outcome = "verified"
        elif max(levels, default=3) < 5:
            outcome = "unsettled"
        else:
            outcome = "right" if found and found[0]["kind"] == fault.kind else "wrong" if found else "none"
        tally[outcome] += 1
        if misses and outcome not in ("right", "unsettled"):
            print(f"  {outcome}: {fault.name} {fault.kind} {fault.wording!r} {found}", file=sys.stderr)
    refuted = tally["right"] + tally["wrong"] + tally["none"]
    return (
        f"{len(faults)} false statements, {tally['verified']} verified, {refuted} refuted; of those,"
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
    cases = [fault.case | {"id": fault.name} for fault in faults]
    for fault in faults:
        if fault.query:
            produced = [{"method": "sql", "query": fault.query, "quote": fault.wording}]
            cases.append(fault.case | {"id": f"{fault.name} with query", "produced_by": produced})
    reports = checked(cases, options.engine)
    blind = [reports[fault.name] for fault in faults]
    told = [reports.get(f"{fault.name} with query", reports[fault.name]) for fault in faults]
    print("Without the queries:", measure(faults, blind, options.misses))
    print("With the queries:", measure(faults, told, options.misses))


if __name__ == "__main__":
    main()
