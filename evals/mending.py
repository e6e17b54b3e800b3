"""How well `fix` mends reports that each hold one known fault.

python -m secondsource.evals.mending FOLDER... [--texts FILE]

A folder holds Markdown reports. Front matter names their evidence (brain, db, sources, records), lang and
today. In the body, {{true wording || false wording || kind}} marks a fault, and {{wording}} a true claim.
It exits with 1 if a byte strays, a text that ships changes, or under 90% of the true values come back.
"""

import argparse
import json
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal
from functools import partial
from pathlib import Path
from typing import Any

import yaml

from secondsource.agent.mending.alignment import Alignment
from secondsource.agent.mending.loop import Refinement, refine
from secondsource.agent.mending.revisions import sentence_of
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.report import Report
from secondsource.tools.quantities import Quantity, find_quantities
from secondsource.tools.words import words

_MARK = re.compile(r"\{\{(.+?)\}\}", re.S)
_LEAST_RESTORED = 0.9
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    options: Mapping[str, Any]
    text: str
    fault: Stretch | None = None
    truth: str = ""


CheckAll = Callable[[Sequence[tuple[Version, str]]], Sequence[Report]]


class _Unchecked(Exception):
    """Mending a version needs the report of a text that has none yet."""


def versions(path: Path) -> Iterator[Version]:
    """The report as it is true, then with each fault alone."""
    _, front, body = path.read_text(encoding="utf-8").split("---\n", 2)
    options = {
        key: str(value) if isinstance(value, date) else value for key, value in yaml.safe_load(front).items()
    }
    for key in options.keys() & {"brain", "db"}:
        options[key] = str((path.parent / options[key]).resolve())
    for key in options.keys() & {"sources", "records"}:
        options[key] = [{"path": str((path.parent / each).resolve())} for each in options[key]]

    def true(text: str) -> str:
        return _MARK.sub(lambda mark: mark[1].split("||")[0].strip(), text)

    body = body.lstrip("\n")
    yield Version(path.stem, options, true(body))
    for number, mark in enumerate(_MARK.finditer(body)):
        truth, *faulty = (part.strip() for part in mark[1].split("||"))
        if faulty:
            before, after = true(body[: mark.start()]), true(body[mark.end() :])
            fault = Stretch(start=len(before), end=len(before + faulty[0]))
            yield Version(f"{path.stem}#{number}", options, before + faulty[0] + after, fault, truth)


def by_batch(asked: Sequence[tuple[Version, str]]) -> list[Report]:
    """Through the command line, since this layer may not import the API."""
    with tempfile.TemporaryDirectory() as folder:
        cases = Path(folder, "cases.jsonl")
        lines = (json.dumps({"id": each.name, "text": text, **each.options}) for each, text in asked)
        cases.write_text("\n".join(lines), encoding="utf-8")
        command = [sys.executable, "-m", "secondsource", "batch", str(cases), "--engine", "local"]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    reports = map(json.loads, printed.splitlines())
    return [Report.model_validate({key: each[key] for key in each if key != "id"}) for each in reports]


def mended(every: Sequence[Version], check_all: CheckAll) -> dict[Version, tuple[Report, Refinement]]:
    """Each version's first report, and what `fix` makes of it. No text is checked twice."""
    known: dict[tuple[str, str], Report] = {}
    done: dict[Version, tuple[Report, Refinement]] = {}

    def key(version: Version, text: str) -> tuple[str, str]:
        return repr(version.options), text

    def check(version: Version, text: str) -> Report:
        if key(version, text) not in known:
            raise _Unchecked(text)
        return known[key(version, text)]

    while len(done) < len(every):
        asked = {}
        for version in (each for each in every if each not in done):
            try:
                result = refine(version.text, partial(check, version), rounds=1)
                done[version] = check(version, version.text), result
            except _Unchecked as needed:
                asked[key(version, needed.args[0])] = version, needed.args[0]
        known.update(zip(asked, check_all(list(asked.values())) if asked else (), strict=True))
    return {version: done[version] for version in every}


def outcome(version: Version, report: Report, result: Refinement) -> str:
    """What became of the fault. "other" is a value that checks out, but is not the marked one."""
    assert version.fault is not None
    was = version.text[version.fault.start : version.fault.end]
    now = Alignment(version.text, result.text).now(version.fault)
    refuted = (claim for claim in report.claims if claim.overlaps(version.fault) and (claim.level or 0) >= 5)
    planted = set(words(was)) - set(words(version.truth))
    if not any(_is_derived(value, planted) for claim in refuted for part in claim.instead for value in part):
        return "underived"
    if words(now) == words(was):
        return "left"
    return "cut" if not now else "restored" if _says(now, version, was) else "other"


def _is_derived(value: TrueValue, planted: set[str]) -> bool:
    """The fault is a figure or a name, and the evidence gave one thing to put there."""
    if value.kind in ("amount", "date") or (value.kind == "name" and value.is_whole and not planted):
        return True
    is_the_fault = value.kind in ("name", "role") and not planted.isdisjoint(words(value.was))
    return is_the_fault and (value.is_whole or len(value.texts) == 1)


def _says(now: str, version: Version, was: str) -> bool:
    """It has the truth's figures, to within rounding, or the words that the fault took out of it."""
    lang = version.options.get("lang", "en")
    ours, theirs, wrong = (find_quantities(text, lang) for text in (now, version.truth, was))
    if [each.value for each in theirs] != [each.value for each in wrong]:
        return len(ours) == len(theirs) and all(map(_is_about, ours, theirs))
    lost, added = set(words(version.truth)) - set(words(was)), set(words(now)) - set(words(was))
    return words(now) == words(version.truth) or bool(lost and added and (lost <= added or added <= lost))


def _is_about(ours: Quantity, theirs: Quantity) -> bool:
    is_rounded = bool(theirs.unit) or theirs.approximate or theirs.low != theirs.high
    return abs(ours.value - theirs.value) <= _ROUNDING * abs(theirs.value) * is_rounded


def strays(text: str, report: Report, revised: str) -> bool:
    """Whether anything changed outside the flagged sentences and rows, and the white space beside them."""
    numbers = {finding.claim for finding in report.findings}
    flagged = sorted(
        {
            (each.start, each.end)
            for claim in report.claims
            if claim.number in numbers
            for each in [sentence_of(claim, text)]
        }
    )
    at, pattern = 0, ""
    for start, end in flagged:
        pattern += re.escape(text[at : max(at, start)].strip()) + ".*?"
        at = max(at, end)
    return not re.fullmatch(rf"\s*{pattern}{re.escape(text[at:].strip())}\s*", revised, re.S)


def measure(results: Mapping[Version, tuple[Report, Refinement]]) -> Counter[str]:
    counts: Counter[str] = Counter()
    for version, (report, result) in results.items():
        counts["strayed"] += strays(version.text, report, result.text)
        counts["changed_though_it_ships"] += report.decision == "ship" and result.text != version.text
        if version.fault:
            counts.update(["faulty", outcome(version, report, result)])
            counts["changed"] += result.text != version.text
            counts["ships_after"] += report.decision != "ship" and result.report.decision == "ship"
    return counts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--texts", type=Path, help="Where to write each correction, for a person to read.")
    arguments = parser.parse_args()
    total: Counter[str] = Counter()
    corrections: dict[str, object] = {}
    for folder in arguments.folders:
        results = mended([each for path in sorted(folder.glob("*.md")) for each in versions(path)], by_batch)
        total += (counts := measure(results))
        corrections |= {
            each.name: [*map(dict, result.report.corrections)] for each, (_, result) in results.items()
        }
        print(json.dumps({"folder": folder.name, **counts}), flush=True)
    if arguments.texts:
        arguments.texts.write_text(json.dumps(corrections, indent=2, ensure_ascii=False), encoding="utf-8")
    derived = sum(total[name] for name in ("restored", "other", "cut", "left"))
    return int(
        bool(
            total["strayed"]
            or total["changed_though_it_ships"]
            or total["restored"] < _LEAST_RESTORED * derived
        )
    )


if __name__ == "__main__":
    sys.exit(main())
