"""Writes a DeBERTa-v2 or v3 classifier as an ONNX graph, straight from its safetensors.

It computes what transformers does, with less work: the projections of the relative positions are
constants, cut to the rows that a sequence can reach; the last layer computes only the token that the
classifier reads; and there is no mask, because batches are never padded.

The weights stay in float32, and no other work is skipped. Eight-bit weights and activations were only 1.1
times as fast and changed 3 labels in 45; leaving out the last full layer changed 14 in 40, and dropping the
premise's tokens after nine layers changed 8. `evals.benchmarks.entailment_parity` compares with transformers.
"""

from collections.abc import Callable
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray
from onnx import NodeProto, TensorProto, helper, numpy_helper, save_model
from safetensors import safe_open

from secondsource.tools.models.deberta import WORD_TABLE, Config
from secondsource.tools.models.runtime import Floats

_WEIGHTS = "weights.bin"
# ONNX Runtime maps weights from their file, and Windows maps at multiples of this.
_ALIGNMENT = 65536


def convert(checkpoint: Path, config: Config, graph_path: Path) -> None:
    """Write the graph, and beside it the weights and the table of words."""

    def read(name: str) -> NDArray[Any]:
        # Opened anew each time, so that the pages already read do not stay in memory.
        with safe_open(checkpoint, "numpy") as tensors:
            return np.asarray(tensors.get_tensor(name))

    words = read("deberta.embeddings.word_embeddings.weight")
    np.save(
        graph_path.with_name(WORD_TABLE),
        words if words.dtype == np.float16 else np.asarray(words, np.float32),
    )
    del words
    with graph_path.with_name(_WEIGHTS).open("wb") as weights:
        graph = _Graph(weights)
        logits = _Deberta(graph, config, lambda name: read(name).astype(np.float32)).logits()
    inputs = [
        helper.make_tensor_value_info("words", TensorProto.FLOAT, ["batch", "length", config["hidden_size"]]),
        helper.make_tensor_value_info("first_row", TensorProto.INT64, [1]),
        helper.make_tensor_value_info("end_row", TensorProto.INT64, [1]),
        helper.make_tensor_value_info("by_query", TensorProto.INT32, ["pairs"]),
        helper.make_tensor_value_info("by_key", TensorProto.INT32, ["pairs"]),
    ]
    outputs = [helper.make_tensor_value_info(logits, TensorProto.FLOAT, None)]
    body = helper.make_graph(graph.nodes, "deberta", inputs, outputs, graph.constants)
    save_model(helper.make_model(body, opset_imports=[helper.make_opsetid("", 20)], ir_version=9), graph_path)


class _Graph:
    """Nodes and constants. Weights go straight to their file, so one at a time is in memory."""

    def __init__(self, weights: BinaryIO) -> None:
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []
        self._weights = weights

    def add(self, operator: str, *inputs: str | list[int] | Floats, **attributes: Any) -> str:
        names = [value if isinstance(value, str) else self._constant(value) for value in inputs]
        output = f"{operator}_{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], name=output, **attributes))
        return output

    def _constant(self, value: list[int] | Floats) -> str:
        name = f"constant_{len(self.constants)}"
        array = np.array(value, np.int64) if isinstance(value, list) else value
        if array.nbytes < _ALIGNMENT:
            self.constants.append(numpy_helper.from_array(array, name))
            return name
        self._weights.write(bytes(-self._weights.tell() % _ALIGNMENT))
        tensor = TensorProto(
            name=name, dims=array.shape, data_type=TensorProto.FLOAT, data_location=TensorProto.EXTERNAL
        )
        for key, entry in {
            "location": _WEIGHTS,
            "offset": self._weights.tell(),
            "length": array.nbytes,
        }.items():
            tensor.external_data.add(key=key, value=str(entry))
        self._weights.write(array.tobytes())
        self.constants.append(tensor)
        return name


class _Deberta:
    def __init__(self, graph: _Graph, config: Config, read: Callable[[str], Floats]) -> None:
        self._add = graph.add
        self._read = read
        self._config = config
        self._heads: int = config["num_attention_heads"]
        self._epsilon: float = config.get("layer_norm_eps", 1e-7)
        table = read("deberta.encoder.rel_embeddings.weight")[: 2 * config["position_buckets"]]
        table = (table - table.mean(1, keepdims=True)) / np.sqrt(table.var(1, keepdims=True) + self._epsilon)
        self._positions = table * read("deberta.encoder.LayerNorm.weight") + read(
            "deberta.encoder.LayerNorm.bias"
        )

    def logits(self) -> str:
        add = self._add
        embedded = hidden = self._normalise("words", "deberta.embeddings.LayerNorm")
        every_pair = self._lookups("by_query", "by_key")
        length = add("Shape", "words", start=1, end=2)
        first_token_pairs = self._lookups(
            *(add("Slice", name, [0], length) for name in ("by_query", "by_key"))
        )
        last = self._config["num_hidden_layers"] - 1
        for number in range(last):
            hidden = self._layer(number, hidden, hidden, every_pair)
            if number == 0 and self._config.get("conv_kernel_size"):
                hidden = self._convolve(embedded, hidden)
        hidden = self._layer(last, add("Slice", hidden, [0], [1], [1]), hidden, first_token_pairs)
        pooled = add("Gelu", self._linear(add("Flatten", hidden), "pooler.dense"))
        return self._linear(pooled, "classifier")

    def _lookups(self, *indices: str) -> list[str]:
        """The indices, repeated for each sequence and head."""
        shape = self._add("Concat", self._add("Shape", "words", end=1), [self._heads, 1], axis=0)
        return [self._add("Expand", index, shape) for index in indices]

    def _layer(self, number: int, askers: str, context: str, lookups: list[str]) -> str:
        """The next state of the tokens in `askers`, which attend to all of `context`."""
        add, layer = self._add, f"deberta.encoder.layer.{number}"
        attended = self._attend(f"{layer}.attention.self", askers, context, lookups)
        attended = add("Add", self._linear(attended, f"{layer}.attention.output.dense"), askers)
        attended = self._normalise(attended, f"{layer}.attention.output.LayerNorm")
        widened = add("Gelu", self._linear(attended, f"{layer}.intermediate.dense"))
        output = add("Add", self._linear(widened, f"{layer}.output.dense"), attended)
        return self._normalise(output, f"{layer}.output.LayerNorm")

    def _attend(self, name: str, askers: str, context: str, lookups: list[str]) -> str:
        add = self._add
        # Each of the three scores has one query factor, so their common scale is folded into its weights.
        scale = (3 * self._config["hidden_size"] / self._heads) ** -0.5
        queries = self._by_head(self._linear(askers, f"{name}.query_proj", scale))
        keys = self._by_head(self._linear(context, f"{name}.key_proj"))
        values = self._by_head(self._linear(context, f"{name}.value_proj"))
        content = add("MatMul", queries, add("Transpose", keys, perm=[0, 1, 3, 2]))
        position = add(
            "Add",
            self._position_scores(queries, f"{name}.key_proj", 1, lookups[0]),
            self._position_scores(keys, f"{name}.query_proj", scale, lookups[1]),
        )
        weights = add("Softmax", add("Add", content, add("Reshape", position, add("Shape", content))))
        mixed = add("Transpose", add("MatMul", weights, values), perm=[0, 2, 1, 3])
        return add("Reshape", mixed, [0, 0, -1])

    def _position_scores(self, tokens: str, projection: str, scale: float, lookup: str) -> str:
        add = self._add
        table = self._positions @ self._read(f"{projection}.weight").T + self._read(f"{projection}.bias")
        table = (table * scale).reshape(len(table), self._heads, -1).transpose(1, 2, 0)
        scores = add("MatMul", tokens, add("Slice", table, "first_row", "end_row", [2]))
        return add("GatherElements", add("Reshape", scores, [0, 0, -1]), lookup, axis=2)

    def _convolve(self, embedded: str, hidden: str) -> str:
        """Version 2 adds a convolution over the words to the output of its first layer."""
        add, name = self._add, "deberta.encoder.conv"
        kernel, bias = self._read(f"{name}.conv.weight"), self._read(f"{name}.conv.bias")
        pads = [(self._config["conv_kernel_size"] - 1) // 2] * 2
        convolved = add("Conv", add("Transpose", embedded, perm=[0, 2, 1]), kernel, bias, pads=pads)
        convolved = add("Gelu", add("Transpose", convolved, perm=[0, 2, 1]))
        return self._normalise(add("Add", hidden, convolved), f"{name}.LayerNorm")

    def _by_head(self, value: str) -> str:
        return self._add("Transpose", self._add("Reshape", value, [0, 0, self._heads, -1]), perm=[0, 2, 1, 3])

    def _linear(self, value: str, name: str, scale: float = 1) -> str:
        product = self._add("MatMul", value, self._read(f"{name}.weight").T * scale)
        return self._add("Add", product, self._read(f"{name}.bias") * scale)

    def _normalise(self, value: str, name: str) -> str:
        gain, bias = self._read(f"{name}.weight"), self._read(f"{name}.bias")
        return self._add("LayerNormalization", value, gain, bias, epsilon=self._epsilon)
