"""Sentence embeddings, for finding text that means the same in other words."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from secondsource.schemas.errors import ModelUnavailable
from secondsource.tools.models.cache import CachedModel, cause, memoised
from secondsource.tools.models.hub import open_release, pinned_revision
from secondsource.tools.models.runtime import Floats, Memory, Network, Tokeniser

EMBEDDING_MODEL = "Xenova/all-MiniLM-L6-v2"
_DIMENSIONS = 384
_WINDOW = 256
_REMEMBERED_TEXTS = 20_000


class Embedding:
    """A loaded model. Threads may share it."""

    def __init__(self, folder: Path) -> None:
        self._tokeniser = Tokeniser(folder / "tokenizer.json")
        self._network = Network(folder / "model.onnx")
        self._memory = Memory(self._embed_anew, _REMEMBERED_TEXTS)

    def embed(self, texts: Sequence[str]) -> Floats:
        """One unit row for each text, so a dot product is a cosine. Long texts are averaged in windows."""
        return np.array(self._memory.recall(texts), np.float32).reshape(-1, _DIMENSIONS)

    def _embed_anew(self, texts: list[str]) -> list[Floats]:
        windows = [self._tokeniser.windows(text, None, _WINDOW) for text in texts]
        sequences = [window for group in windows for window in group]
        rows = iter(self._network.run(sequences, lambda states: states.mean(1)))
        means = [np.mean([next(rows) for _ in group], axis=0) for group in windows]
        return [mean / np.linalg.norm(mean) for mean in means]


def load_embedding() -> Embedding:
    """The model, fetched on first use and then shared."""
    return _load(EMBEDDING_MODEL)


def find_embedding() -> Path | None:
    """The model's folder, if it is on this machine."""
    return _cached().find()


def _cached() -> CachedModel:
    return CachedModel(EMBEDDING_MODEL, f"{pinned_revision(EMBEDDING_MODEL)}")


def _download(draft: Path, scratch: Path) -> None:
    release = open_release(EMBEDDING_MODEL)
    for file in release.files:
        release.fetch(file, scratch).replace(draft / Path(file).name)


@memoised
def _load(name: str) -> Embedding:
    folder = _cached().ensure(_download)
    try:
        return Embedding(folder)
    except Exception as error:
        raise ModelUnavailable(
            f"Cannot load {name}: {cause(error)}. Delete {folder} and try again."
        ) from error
