"""What a document ten times as long costs against the same 500 sources.

python -m secondsource.evals.benchmarks.long_document [WORDS]

It exits with 1 if the longer one costs more than ten times the shorter.
"""

import random
import sys
import tempfile
from itertools import product
from pathlib import Path

from secondsource.evals.benchmarks.measuring import Batch, print_figures, use_own_cache, verified

_SOURCES, _GROWTH = 500, 10
_TOWNS = [
    "".join(parts)
    for parts in product(
        ("Tol", "Har", "Fen", "Orl", "Kel", "Dun", "Wex", "Bram", "Cald", "Ost"),
        ("a", "en", "i", "ing", "o", "er", "u", "les", "ton", "de"),
        ("by", "wick", "mere", "stow", "thorpe", "combe"),
    )
]
# Each is a sentence of a source, and a sentence of the document that restates it.
_FACTS = (
    (
        "The ferry that leaves {town} each morning has room for {n} passengers on its two decks.",
        "Each morning a ferry sets out from {town}, and its two decks have room for {n} passengers.",
    ),
    (
        "After the storm, volunteers planted {n} oaks on the common at {town}.",
        "On the common at {town}, {n} oaks were planted by volunteers after the storm.",
    ),
    (
        "The council in {town} spent ${n},000 on repairs to its old stone bridge.",
        "Repairs to the old stone bridge cost the council in {town} a total of ${n},000.",
    ),
    (
        "In all, {n} pupils are enrolled at the village school in {town}.",
        "The village school in {town} has {n} pupils enrolled across all of its classes.",
    ),
    (
        "The museum at {town} keeps {n} clocks, most of them gifts from local families.",
        "Local families gave most of the {n} clocks that the museum at {town} keeps.",
    ),
    (
        "The library in {town} lent {n} books during the first week after it reopened.",
        "In the first week after its reopening, the library in {town} lent out {n} books.",
    ),
)


def _figure(town: int, kind: int) -> int:
    return random.Random(town * len(_FACTS) + kind).randrange(20, 900)


def write_sources(folder: Path) -> None:
    for at, town in enumerate(_TOWNS[:_SOURCES]):
        said = (fact.format(town=town, n=_figure(at, kind)) for kind, (fact, _) in enumerate(_FACTS))
        (folder / f"{town.lower()}.md").write_text(f"# {town}\n\n{' '.join(said)}\n", encoding="utf-8")


def document(words: int, seed: int) -> str:
    """In paragraphs of five sentences, of which one in ten has a wrong figure."""
    facts = list(product(range(_SOURCES), range(len(_FACTS))))
    random.Random(seed).shuffle(facts)
    sentences: list[str] = []
    for number, (town, kind) in enumerate(facts):
        if words <= 0:
            break
        figure = _figure(town, kind) + 1000 * (number % 10 == 9)
        sentences.append(_FACTS[kind][1].format(town=_TOWNS[town], n=figure))
        words -= len(sentences[-1].split())
    return "\n\n".join(" ".join(sentences[at : at + 5]) for at in range(0, len(sentences), 5))


def measure(folder: Path, words: int) -> dict[str, float]:
    """Each is a whole check in an open process, with nothing remembered but the models."""
    figures: dict[str, float] = {}
    with Batch("--no-cache") as batch:
        batch.check("The lido opens in May.", sources=[{"name": "note", "text": "In May the lido opens."}])
        for name, size in (("short", words), ("long", words * _GROWTH)):
            (sources := folder / name).mkdir()
            write_sources(sources)
            report, seconds = batch.timed_check(document(size, size), sources=[{"path": str(sources)}])
            figures |= {f"{name}_claims": len(report.claims), f"{name}_verified": verified(report)}
            figures[f"{name}_s"] = seconds
        return figures | {"ratio": figures["long_s"] / figures["short_s"], "peak_mb": batch.peak_megabytes}


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        use_own_cache(Path(name))
        measured = measure(Path(name), int(sys.argv[1]) if sys.argv[1:] else 3_500)
    print_figures(measured)
    sys.exit(measured["ratio"] > _GROWTH)
