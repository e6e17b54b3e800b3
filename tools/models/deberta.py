"""DeBERTa-v2 and v3 classifiers: which ones can be converted, and the inputs of the converted graph."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from secondsource.tools.models.runtime import Integers

GRAPH_VERSION = 1
"""Raise this when the graph or its inputs change, and cached graphs are rebuilt."""
WORD_TABLE = "words.npy"

Config = dict[str, Any]


def unsupported(config: Config) -> str | None:
    """The setting that stops this model from being converted, if there is one."""
    # Each setting's default in transformers, then the value that every published v2 and v3 model has.
    needs = {
        "model_type": (None, "deberta-v2"),
        "relative_attention": (False, True),
        "share_att_key": (False, True),
        "position_biased_input": (True, False),
        "norm_rel_ebd": ("none", "layer_norm"),
        "type_vocab_size": (0, 0),
        "hidden_act": ("gelu", "gelu"),
        "pooler_hidden_act": ("gelu", "gelu"),
        "embedding_size": (config.get("hidden_size"),) * 2,
    }
    if config.get("conv_kernel_size"):
        needs |= {"conv_act": ("tanh", "gelu"), "conv_groups": (1, 1)}
    for setting, (default, needed) in needs.items():
        if (value := config.get(setting, default)) != needed:
            return f"{setting} is {value}"
    if not all(kind in (config.get("pos_att_type") or "") for kind in ("c2p", "p2c")):
        return f"pos_att_type is {config.get('pos_att_type')}"
    if config.get("position_buckets", -1) < 1:
        return "position_buckets is not set"
    return None


class DebertaFeed:
    """Looks words up in a memory-mapped table, of which only the rows in use are ever read."""

    def __init__(self, folder: Path, config: Config) -> None:
        self._words = np.load(folder / WORD_TABLE, mmap_mode="r")
        self._buckets: int = config["position_buckets"]
        reach = config.get("max_relative_positions", -1)
        self._reach: int = reach if reach > 0 else config["max_position_embeddings"]

    def __call__(self, ids: Integers) -> dict[str, NDArray[Any]]:
        place = np.arange(ids.shape[1])
        rows = self._position_rows(place[:, None] - place)
        first, end = rows.min(), rows.max() + 1
        rows, width = rows - first, end - first
        return {
            "words": self._words[ids].astype(np.float32),
            "first_row": np.array([first]),
            "end_row": np.array([end]),
            # For each (query, key), where its score lies in a flattened table of tokens by position rows.
            "by_query": (place[:, None] * width + rows).astype(np.int32).ravel(),
            "by_key": (place * width + rows).astype(np.int32).ravel(),
        }

    def _position_rows(self, offsets: Integers) -> Integers:
        """Near offsets have a row each in the table of relative positions; far ones share rows."""
        near = self._buckets // 2
        distance = np.abs(offsets)
        growth = np.log(np.maximum(distance, near) / near) / np.log((self._reach - 1) / near)
        bucket = np.where(distance <= near, distance, np.ceil(growth * (near - 1)) + near)
        rows: Integers = (np.sign(offsets) * bucket + self._buckets).astype(np.int64)
        return rows.clip(0, 2 * self._buckets - 1)
