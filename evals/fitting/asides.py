"""Fits the weights in agent/engines/local/extraction/data/asides_model.toml.

    python -m secondsource.evals.fitting.asides CASES.jsonl > weights.toml

Each case has `text`, `checkworthy` and `group`. A third of the groups are held out and scored.
"""

import json
import sys
import zlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from secondsource.agent.engines.local.extraction.aside_clause import Clause
from secondsource.agent.engines.local.extraction.aside_model import features
from secondsource.agent.engines.local.extraction.asides import rule_on
from secondsource.tools.documents.blocks import read_blocks
from secondsource.tools.files import read_text
from secondsource.tools.models.pipeline import load_pipeline

_PENALTY = 2.0
_NEWTON_STEPS = 25
_HEADER = """# Written by evals/fitting/asides.py. A sum of zero or more keeps the clause as a claim.
# Fitted to Microsoft Research's Claimify data (CDLA-Permissive-2.0), labelled by its annotators.
version = 1

[weights]"""


@dataclass(frozen=True)
class _Case:
    checkworthy: bool
    held_out: bool
    kept_by_rule: bool
    unsure: list[dict[str, float]]

    def is_kept(self, weights: dict[str, float]) -> bool:
        scores = (sum(weights[name] * value for name, value in row.items()) for row in self.unsure)
        return self.kept_by_rule or any(score >= 0 for score in scores)


def _read_case(line: str) -> _Case:
    case, nlp = json.loads(line), load_pipeline()
    clauses = [
        (Clause(list(sentence)), block.kind == "item")
        for block in read_blocks(case["text"])
        for sentence in nlp(block.text, disable=["ner"]).sents
    ]
    rulings = [(rule_on(clause, listed=listed), clause) for clause, listed in clauses]
    return _Case(
        checkworthy=case["checkworthy"],
        held_out=zlib.crc32(case["group"].encode()) % 3 == 0,
        kept_by_rule=any(ruling == "statement" for ruling, _ in rulings),
        unsure=[features(clause) for ruling, clause in rulings if ruling == "unsure"],
    )


def _fit(cases: Sequence[_Case]) -> dict[str, float]:
    """Ridge logistic regression, with the two classes weighed as balanced accuracy weighs them."""
    share = sum(case.checkworthy for case in cases) / len(cases)
    open_cases = [case for case in cases if len(case.unsure) == 1 and not case.kept_by_rule]
    rows = np.array([list(case.unsure[0].values()) for case in open_cases])
    labels = np.array([float(case.checkworthy) for case in open_cases])
    importance = np.where(labels, 0.5 / share, 0.5 / (1 - share))
    weights = np.zeros(rows.shape[1])
    for _ in range(_NEWTON_STEPS):
        chance = 1 / (1 + np.exp(-rows @ weights))
        slope = rows.T @ (importance * (chance - labels)) + _PENALTY * weights
        curve = (rows.T * importance * chance * (1 - chance)) @ rows + _PENALTY * np.eye(len(weights))
        weights -= np.linalg.solve(curve, slope)
    return {
        name: round(float(weight), 3) for name, weight in zip(open_cases[0].unsure[0], weights, strict=True)
    }


def _balanced_accuracy(cases: Sequence[_Case], weights: dict[str, float]) -> float:
    sides = [
        [case.is_kept(weights) == side for case in cases if case.checkworthy == side]
        for side in (True, False)
    ]
    return 50 * sum(sum(hits) / len(hits) for hits in sides)


def main(path: Path) -> None:
    cases = [_read_case(line) for line in read_text(path).split("\n") if line.strip()]
    fitted, held_out = ([case for case in cases if case.held_out == side] for side in (False, True))
    weights = _fit(fitted)
    print(_HEADER, *(f"{name} = {weight}" for name, weight in weights.items()), sep="\n")
    for name, part in (("fitted", fitted), ("held out", held_out)):
        print(
            f"{name}: {len(part)} cases, balanced accuracy {_balanced_accuracy(part, weights):.1f}",
            file=sys.stderr,
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))
