"""How well `fix` mends reports that each hold one known fault.

python -m secondsource.evals.benchmarks.mending FOLDER... [--texts FILE]

Each folder holds marked-up reports, as `eval run` reads them.
It exits with 1 if a byte strays, a text that ships changes, or under 90% of the true values come back.
"""

import argparse
import json
import re
import sys
from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cache, partial
from pathlib import Path
from typing import Any

from secondsource.agent.mending.alignment import Alignment
from secondsource.agent.mending.loop import Refinement, refine
from secondsource.agent.mending.revisions import sentence_of
from secondsource.evals.benchmarks.measuring import Batch, print_figures
from secondsource.evals.suites import marked
from secondsource.schemas.claim import Stretch
from secondsource.schemas.edit import TrueValue
from secondsource.schemas.report import Report
from secondsource.tools.text.words import words
from secondsource.tools.values.quantities import Quantity, find_quantities

_LEAST_RESTORED = 0.9
_ROUNDING = Decimal("0.05")


@dataclass(frozen=True, eq=False)
class Version:
    name: str
    options: Mapping[str, Any]
    """The keys of its case, other than the text."""
    text: str
    fault: Stretch | None = None
    truth: str = ""
    """What the fault took the place of."""


def versions(path: Path) -> Iterator[Version]:
    """The report as it is true, then with each fault alone."""
    clean, *faulty = marked.versions(path)
    options = {key: value for key, value in clean.visible().items() if key != "text"}
    truths = {span.mark: clean.text[span.start : span.end] for span in clean.spans}
    yield Version(clean.id, options, clean.text)
    for case in faulty:
        (fault,) = case.spans
        yield Version(case.id, options, case.text, fault, truths[fault.mark])


def mended(path: Path, check: Callable[..., Report]) -> dict[Version, tuple[Report, Refinement]]:
    """Each version's first report, and what `fix` makes of it. `check` takes a text and a case's keys."""
    every = list(versions(path))
    # A mended version is often the true text again.
    once = cache(partial(check, **every[0].options))
    return {version: (once(version.text), refine(version.text, once, rounds=1)) for version in every}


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
        results: dict[Version, tuple[Report, Refinement]] = {}
        with Batch(folder=folder) as batch:
            for path in sorted(folder.glob("*.md")):
                results |= mended(path, batch.check)
        total += (counts := measure(results))
        corrections |= {
            each.name: [*map(dict, result.report.corrections)] for each, (_, result) in results.items()
        }
        print_figures({"folder": folder.name, **counts})
    if arguments.texts:
        arguments.texts.write_text(json.dumps(corrections, indent=2, ensure_ascii=False), encoding="utf-8")
    derived = sum(total[name] for name in ("restored", "other", "cut", "left"))
    has_done_harm = total["strayed"] or total["changed_though_it_ships"]
    return int(bool(has_done_harm) or total["restored"] < _LEAST_RESTORED * derived)


if __name__ == "__main__":
    sys.exit(main())
