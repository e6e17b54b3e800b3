"""Fits the weights in agent/engines/local/sources/data/support_model.toml.

    python -m secondsource.evals.fitting.support CASES.jsonl > weights.toml

Each case has `text`, `sources` or `records`, `label` ("supported" or not), `suite` and `group`, and may have
`lang`. Where it has `spans`, each with `start`, `end` and `kind` ("true" or not), those are labelled in place
of the whole text. Suites count equally, and each is scored by cross-validation over its groups.
"""

import json
import sys
import zlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from secondsource.agent.engines.local.engine import LocalEngine
from secondsource.agent.engines.local.sources.judge import Assessment, is_settled, passes
from secondsource.agent.engines.local.sources.lane import SourceLane
from secondsource.agent.flow import Flow
from secondsource.agent.inputs import Evidence, Request
from secondsource.graphstore.graph.language.reader import Reader
from secondsource.schemas.settings import ModelSettings, Settings
from secondsource.tools.documents.sources.load import load_records, load_sources
from secondsource.tools.english.pipeline import english_for
from secondsource.tools.files import read_text
from secondsource.tools.models.entailment import Entailment, load_entailment
from secondsource.tools.models.pipeline import load_pipeline

_PENALTY = 0.005
# A false pass is a worse fault than a false block.
_COST_OF_A_FALSE_PASS = 1.2
_STEPS = 600
_RATE = 0.3
_FOLDS = 5
_SHARPNESS = 3
# Every other feature may only count against a claim, whatever a small sample suggests.
_IN_FAVOUR = ("entails_odds", "likeness", "shared_pairs", "anchored", "known", "opinion")

_HEADER = """# Written by evals/fitting/support.py. A weighted sum of zero or more bears a claim out.
# Fitted to samples of RAGTruth (MIT), SummEdits and Factcheck-Bench (Apache-2.0) and WiCE (ODC-BY), labelled
# by their annotators, and to model-labelled reports.
version = 1

[weights]"""


@dataclass(frozen=True)
class Example:
    """A text or a span, which passes only if all its claims do."""

    suite: str
    group: str
    supported: bool
    blocked_by_code: bool
    rows: list[dict[str, float]]

    @classmethod
    def of(cls, suite: str, group: str, supported: bool, assessments: Sequence[Assessment]) -> "Example":
        blocked = any(is_settled(assessment) and not passes(assessment) for assessment in assessments)
        rows = [assessment.features for assessment in assessments if not is_settled(assessment)]
        return cls(suite, group, supported, blocked, rows)

    def passes(self, weights: Mapping[str, float]) -> bool:
        sums = (sum(weight * row[name] for name, weight in weights.items()) for row in self.rows)
        return not self.blocked_by_code and all(total >= 0 for total in sums)


def _model(lang: str) -> Entailment:
    return load_entailment() if lang == "en" else load_entailment(ModelSettings().multilingual_entailment)


def _examples(case: dict[str, Any], reader: Reader) -> Iterator[Example]:
    text, lang = case["text"], case.get("lang", "en")
    claims = (
        Flow(LocalEngine(load_entailment, Settings())).extract(Request(text, lang), Evidence(reader)).claims
    )
    lane = SourceLane(
        [*load_sources(case.get("sources", ())), *load_records(case.get("records", ()))], _model
    )
    whole = {"start": 0, "end": len(text), "kind": "true" if case["label"] == "supported" else "false"}
    for span in case.get("spans", [whole]):
        inside = [claim for claim in claims if claim.start < span["end"] and span["start"] < claim.end]
        assessments = lane.assess(inside, text, lang, reader.today)
        yield Example.of(case["suite"], case["group"], span["kind"] == "true", assessments)


def fit(examples: Sequence[Example]) -> dict[str, float]:
    """Ridge logistic regression in which an example scores as its weakest claim does, softly."""
    sizes = Counter((example.suite, example.supported) for example in examples)
    undecided = [example for example in examples if example.rows and not example.blocked_by_code]
    names = list(undecided[0].rows[0])
    rows = np.array([[row[name] for name in names] for example in undecided for row in example.rows], float)
    owner = np.repeat(np.arange(len(undecided)), [len(example.rows) for example in undecided])
    labels = np.array([float(example.supported) for example in undecided])
    importance = np.array([1 / sizes[each.suite, each.supported] for each in undecided]) / len(sizes)
    importance *= np.where(labels, 1, _COST_OF_A_FALSE_PASS)
    low = np.array([0 if name in _IN_FAVOUR else -np.inf for name in names])
    high = np.array([np.inf if name in (*_IN_FAVOUR, "bias") else 0 for name in names])
    penalty = _PENALTY * np.array([name != "bias" for name in names])
    weights, velocity = np.zeros(len(names)), np.zeros(len(names))
    for _ in range(_STEPS):
        weakness = np.exp(-_SHARPNESS * (rows @ weights))
        total = np.bincount(owner, weakness)
        chance = 1 / (1 + total ** (1 / _SHARPNESS))
        slope = rows.T @ ((importance * (chance - labels) / total)[owner] * weakness) + penalty * weights
        velocity = 0.9 * velocity - _RATE * slope
        weights = np.clip(weights + velocity, low, high)
    return {name: round(float(weight), 3) for name, weight in zip(names, weights, strict=True)}


def held_out_passes(examples: Sequence[Example]) -> list[bool]:
    """Whether each example passes under weights that were fitted without its group."""
    folds = [zlib.crc32(example.group.encode()) % _FOLDS for example in examples]
    fitted = {
        fold: fit([example for example, its in zip(examples, folds, strict=True) if its != fold])
        for fold in set(folds)
    }
    return [example.passes(fitted[fold]) for example, fold in zip(examples, folds, strict=True)]


def written(weights: Mapping[str, float]) -> str:
    return "\n".join([_HEADER, *(f"{name} = {weight}" for name, weight in weights.items() if weight)])


def main(path: Path) -> None:
    reader = Reader(english_for(load_pipeline()), None, date.today(), None)
    cases = (json.loads(line) for line in read_text(path).split("\n") if line.strip())
    examples = [example for case in cases for example in _examples(case, reader)]
    print(written(fit(examples)))
    right: dict[tuple[str, bool], list[bool]] = {}
    for example, passed in zip(examples, held_out_passes(examples), strict=True):
        right.setdefault((example.suite, example.supported), []).append(passed == example.supported)
    for (suite, supported), hits in sorted(right.items()):
        side = "supported" if supported else "unsupported"
        print(f"{suite}, {side}: {sum(hits)} of {len(hits)} right when held out", file=sys.stderr)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
