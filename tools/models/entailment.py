"""Does a passage entail a claim, contradict it, or neither? A classifier on ONNX Runtime says."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from secondsource.schemas.errors import EngineError, ModelUnavailable
from secondsource.schemas.settings import ModelSettings
from secondsource.tools.models.cache import cause, memoised
from secondsource.tools.models.deberta import WORD_TABLE, DebertaFeed
from secondsource.tools.models.entailment_files import (
    CONFIG,
    TOKENIZER,
    fetch_entailment,
    graph_in,
    read_config,
)
from secondsource.tools.models.runtime import Floats, Memory, Network, Tokeniser

_DEFAULT = ModelSettings().entailment
_LONGEST_WINDOW = 512
_REMEMBERED_PAIRS = 50_000


class Scores(NamedTuple):
    """Probabilities that sum to one."""

    entails: float
    neutral: float
    contradicts: float


class Entailment:
    """A loaded model. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        config, meanings = read_config(folder / CONFIG, str(folder))
        self._meanings = np.eye(3, dtype=np.float32)[meanings]
        self._window: int = min(config.get("max_position_embeddings", _LONGEST_WINDOW), _LONGEST_WINDOW)
        self._tokeniser = Tokeniser(folder / TOKENIZER)
        feed = DebertaFeed(folder, config) if (folder / WORD_TABLE).exists() else None
        self._network = Network(graph_in(folder) or folder / "model.onnx", feed)
        self._memory = Memory(self._score_anew, _REMEMBERED_PAIRS)

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[Scores]:
        """Scores for each (premise, hypothesis). The cost is in proportion to the tokens not seen before.

        A premise too long for the model is read in overlapping windows. The strongest support and the
        strongest contradiction among them both count, so windows that disagree give about half to each.

        Raises:
            EngineError: A hypothesis is too long (see `fits`). It is never cut short.
        """
        return self._memory.recall(pairs)

    def fits(self, hypothesis: str) -> bool:
        """Whether this hypothesis leaves the model room to read a premise."""
        return self._tokeniser.count(hypothesis) <= self._window * 3 // 4

    def clear(self) -> None:
        """Forget the pairs scored so far."""
        self._memory.clear()

    def _score_anew(self, pairs: list[tuple[str, str]]) -> list[Scores]:
        for _, hypothesis in pairs:
            if not self.fits(hypothesis):
                raise EngineError(
                    f"The statement that begins {hypothesis[:40]!r} is too long for the entailment model. "
                    "Split it into shorter sentences."
                )
        windows = [
            self._tokeniser.windows(premise, hypothesis, self._window) for premise, hypothesis in pairs
        ]
        rows = iter(self._network.run([window for group in windows for window in group], self._probabilities))
        return [_combine(np.array([next(rows) for _ in group])) for group in windows]

    def _probabilities(self, logits: Floats) -> Floats:
        if logits.shape[1:] != (len(self._meanings),) or not np.isfinite(logits).all():
            raise ModelUnavailable(
                "The entailment model does not give one finite score for each label in its config.json. "
                "Set models.entailment to a sequence classifier."
            )
        odds = np.exp(logits - logits.max(1, keepdims=True))
        return np.asarray(odds / odds.sum(1, keepdims=True) @ self._meanings, np.float32)


def load_entailment(name: str = _DEFAULT) -> Entailment:
    """The model with this hub name or in this folder, fetched on first use and then shared."""
    return _load(name)


@memoised
def _load(name: str) -> Entailment:
    folder = fetch_entailment(name)
    try:
        model = Entailment(folder)
        # A graph that loads but cannot run is reported here, and not in the middle of a check.
        model.score([("a", "a")])
    except ModelUnavailable:
        raise
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot load the entailment model in {folder}: {cause(error)}. "
            "Replace its files; a folder in the cache can simply be deleted."
        ) from error
    return model


def _combine(windows: Floats) -> Scores:
    entails, neutral, contradicts = windows.T
    strongest = [float(entails.max()), float(neutral.min()), float(contradicts.max())]
    return Scores(*(score / sum(strongest) for score in strongest))
