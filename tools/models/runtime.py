"""What the ONNX models share: tokenising, running without padding, and remembering results."""

import hashlib
import os
import re
import threading
import unicodedata
from collections import OrderedDict, defaultdict
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from secondsource.tools.cancelling import stop_if_cancelled
from secondsource.tools.text.superscripts import set_apart
from secondsource.tools.text.words import STRAIGHT_QUOTES

Floats = NDArray[np.float32]
Integers = NDArray[np.int64]
Feed = Callable[[Integers], dict[str, NDArray[Any]]]
"""Makes a graph's own inputs from a batch of token ids."""

_Key = TypeVar("_Key", str, tuple[str, str])
_Result = TypeVar("_Result")

# Matrix products are at full speed by this size; larger batches only share out less evenly.
_BATCH_TOKENS = 128
_MAX_CONCURRENT_BATCHES = 4
# Attention over more tokens than this takes up to 100 MB, which the session would otherwise keep.
_LONG_SEQUENCE = 256


class Tokens(NamedTuple):
    ids: list[int]
    segments: list[int]


class Tokeniser:
    def __init__(self, path: Path) -> None:
        from tokenizers import Tokenizer

        editable = Tokenizer.from_file(str(path))
        editable.padding = editable.truncation = None
        self._compiled = editable.compile()
        markers = [token.content for token in self._compiled.added_tokens.values() if token.special]
        self._marker = re.compile("|".join(map(re.escape, markers)) or "(?!)")
        probe = self._compiled.encode("a", add_special_tokens=False).ids[0]
        self._opening = self._compiled.encode(("a", "a")).ids.index(probe)

    def count(self, text: str) -> int:
        return len(self._compiled.encode(self._as_text(text), add_special_tokens=False))

    def windows(self, text: str, beside: str | None, limit: int) -> list[Tokens]:
        """`text` in overlapping windows of at most `limit` tokens, each followed by the whole of `beside`."""
        plain = self._as_text(text)
        whole = self._compiled.encode(plain if beside is None else (plain, self._as_text(beside)))
        ids, segments = whole.ids, whole.type_ids
        if len(ids) <= limit:
            return [Tokens(ids, segments)]
        first = self._opening
        end = first + self.count(text)
        width = limit - (len(ids) - (end - first))
        starts = [*range(first, end - width, width - width // 4), end - width]
        return [
            Tokens(*(row[:first] + row[start : start + width] + row[end:] for row in (ids, segments)))
            for start in starts
        ]

    def _as_text(self, text: str) -> str:
        """A "[SEP]" in a document must not move the border between premise and hypothesis."""
        # The models have other tokens for curly quotes, so the way a file was typed would move a score.
        text = text.encode("utf-8", "replace").decode().translate(STRAIGHT_QUOTES)
        text = set_apart(text)
        normal = unicodedata.normalize("NFKC", text)
        return (
            self._marker.sub(lambda found: " ".join(found[0]), normal)
            if self._marker.search(normal)
            else text
        )


class Network:
    """An ONNX graph. Only sequences of one length share a batch, so nothing is spent on padding."""

    def __init__(self, path: Path, feed: Feed | None = None) -> None:
        # Left alone, it stores a device id on import and reports each session to its makers.
        os.environ["ORT_DISABLE_TELEMETRY"] = "1"
        import onnxruntime

        # For a program that imported it first.
        onnxruntime.disable_telemetry_events()
        cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
        options = onnxruntime.SessionOptions()
        options.log_severity_level = 4
        # A core for each batch is a quarter faster than sharing each operator among the cores.
        options.intra_op_num_threads = 1
        # Memory plans are made per shape, and shapes rarely repeat.
        options.enable_mem_pattern = False
        self._session = onnxruntime.InferenceSession(path, options, providers=["CPUExecutionProvider"])
        self._then_release = onnxruntime.RunOptions()
        self._then_release.add_run_config_entry("memory.enable_memory_arena_shrinkage", "cpu:0")
        self._inputs = [node.name for node in self._session.get_inputs()]
        self._feed = feed
        self._workers = min(cores, _MAX_CONCURRENT_BATCHES)
        self._free_cores = threading.BoundedSemaphore(self._workers)

    def run(self, sequences: Sequence[Tokens], finish: Callable[[Floats], Floats]) -> list[Floats]:
        """For each sequence, its row of `finish(output)`."""
        by_length = defaultdict(list)
        for index, tokens in enumerate(sequences):
            by_length[len(tokens.ids)].append(index)
        batches = []
        # Longest first, so that the workers finish together.
        for length, indices in sorted(by_length.items(), reverse=True):
            size = max(1, _BATCH_TOKENS // length)
            batches += [indices[start : start + size] for start in range(0, len(indices), size)]

        rows: dict[int, Floats] = {}
        workers = ThreadPoolExecutor(self._workers)
        try:
            outputs = workers.map(lambda batch: finish(self._output([sequences[i] for i in batch])), batches)
            for batch, output in zip(batches, outputs, strict=True):
                stop_if_cancelled()
                rows.update(zip(batch, output, strict=True))
        finally:
            workers.shutdown(cancel_futures=True)
        return [rows[index] for index in range(len(sequences))]

    def _output(self, batch: list[Tokens]) -> Floats:
        ids = np.array([tokens.ids for tokens in batch], np.int64)
        segments = np.array([tokens.segments for tokens in batch], np.int64)
        known = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": segments}
        inputs = self._feed(ids) if self._feed else {name: known[name] for name in self._inputs}
        options = self._then_release if ids.shape[1] > _LONG_SEQUENCE else None
        with self._free_cores:
            return np.asarray(self._session.run(None, inputs, options)[0], np.float32)


class Memory(Generic[_Key, _Result]):
    """The latest results, by content. Keys are digests, so long texts take no more room."""

    def __init__(self, compute: Callable[[list[_Key]], list[_Result]], capacity: int) -> None:
        self._compute: Callable[[list[_Key]], list[_Result]] = compute
        self._capacity = capacity
        self._results: OrderedDict[bytes, _Result] = OrderedDict()
        self._lock = threading.Lock()

    def recall(self, keys: Sequence[_Key]) -> list[_Result]:
        """A result for each key; those not remembered are computed together, once each."""
        digests = [hashlib.sha256(ascii(key).encode()).digest() for key in keys]
        with self._lock:
            found = {digest: self._results[digest] for digest in digests if digest in self._results}
        if missing := {digest: key for digest, key in zip(digests, keys, strict=True) if digest not in found}:
            found.update(zip(missing, self._compute(list(missing.values())), strict=True))
        with self._lock:
            for digest, result in found.items():
                self._results[digest] = result
                self._results.move_to_end(digest)
            while len(self._results) > self._capacity:
                self._results.popitem(last=False)
        return [found[digest] for digest in digests]

    def clear(self) -> None:
        with self._lock:
            self._results.clear()
