"""Check the ONNX graph against transformers: the same probabilities, and the time that each takes.

    python -m secondsource.evals.benchmarks.entailment_parity REFERENCE_PYTHON [--model NAME] [--pairs FILE]

transformers needs an older tokenizers than this package does, so it runs under another interpreter.
That one runs this same file, which is why the imports are inside the functions.
"""

import argparse
import json
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

TOLERANCE = 0.01

_SENTENCES = (
    "Marta Oyelaran opened the bakery on Quay Street in 1987.",
    "Her brother kept the books, but he never owned a share of it.",
    "Sales rose 12.5% to €340,000 in the year after the flood.",
    '"We nearly closed twice," she told the weekly paper.',
    "La panadería abre a las seis y cierra los domingos.",
    "A second shop was planned for the station, and then dropped.",
    "Most of the flour comes from a mill nine miles upriver.",
)
_HYPOTHESES = (
    "Marta Oyelaran founded a bakery.",
    "Her brother was a co-owner of the bakery.",
    "Sales fell after the flood.",
    "La panadería no abre los domingos.",
    "The bakery is the best in town.",
)

Pairs = list[tuple[str, str]]
Outcome = tuple[list[list[float]], float]
"""For each pair, the probabilities of entailment and of contradiction; then the seconds taken."""


def sample_pairs() -> Pairs:
    """Short premises, and long ones that reach the shared rows of the relative positions."""
    premises = [*_SENTENCES, *(" ".join((_SENTENCES * 4)[:count]) for count in (3, 7, 14, 24))]
    return [(premise, hypothesis) for premise in premises for hypothesis in _HYPOTHESES]


def score_with_transformers(name: str, pairs: Pairs) -> Outcome:
    torch, transformers = import_module("torch"), import_module("transformers")
    tokenizer = transformers.AutoTokenizer.from_pretrained(name)
    model = transformers.AutoModelForSequenceClassification.from_pretrained(name, dtype=torch.float32).eval()
    labels = {label.lower(): number for number, label in model.config.id2label.items()}
    columns = [labels["entailment"], labels["contradiction"]]
    started = time.perf_counter()
    with torch.inference_mode():
        logits = [model(**tokenizer(*pair, return_tensors="pt")).logits[0] for pair in pairs]
    return [row.softmax(-1)[columns].tolist() for row in logits], time.perf_counter() - started


def score_with_onnx(name: str, pairs: Pairs) -> Outcome:
    from secondsource.tools.models.entailment import load_entailment

    model = load_entailment(name)
    started = time.perf_counter()
    scores = model.score(pairs)
    return [[score.entails, score.contradicts] for score in scores], time.perf_counter() - started


def main() -> int:
    from secondsource.schemas.settings import ModelSettings

    parser = argparse.ArgumentParser(description="Compare the ONNX entailment model with transformers.")
    parser.add_argument("reference_python", help="an interpreter that has torch and transformers")
    parser.add_argument("--model", default=ModelSettings().entailment, help="a hub name or a folder")
    parser.add_argument(
        "--pairs", type=Path, help="a JSON list of [premise, hypothesis], each within 512 tokens"
    )
    options = parser.parse_args()
    listed = json.loads(options.pairs.read_bytes()) if options.pairs else sample_pairs()
    pairs = list(dict.fromkeys((premise, hypothesis) for premise, hypothesis in listed))

    command = [options.reference_python, "-P", __file__, "--as-reference"]
    reply = subprocess.check_output(command, input=json.dumps([options.model, pairs]), text=True)
    expected, reference_seconds = json.loads(reply)
    found, seconds = score_with_onnx(options.model, pairs)
    drift = max(
        abs(ours - theirs)
        for rows in zip(found, expected, strict=True)
        for ours, theirs in zip(*rows, strict=True)
    )
    print(f"{options.model}: {len(pairs)} pairs, largest difference {drift:.6f} (allowed: {TOLERANCE})")
    print(f"transformers {reference_seconds:.1f} s, ONNX Runtime {seconds:.1f} s")
    return int(drift > TOLERANCE)


if __name__ == "__main__":
    if sys.argv[1:] == ["--as-reference"]:
        json.dump(score_with_transformers(*json.load(sys.stdin)), sys.stdout)
    else:
        sys.exit(main())
