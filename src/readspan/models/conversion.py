"""Write a BERT or RoBERTa network as an int8 ONNX graph, straight from its weights."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from readspan.errors import ReadspanError

Array = NDArray[np.float32]

_FAMILIES = ("bert", "roberta", "xlm-roberta", "camembert", "distilbert")
# DistilBERT's names, and those of older checkpoints, as BERT has them now.
_RENAMED = {
    r"^(?:distilbert|roberta|bert)\.": "",
    r"^transformer\.": "encoder.",
    "q_lin": "self.query",
    "k_lin": "self.key",
    "v_lin": "self.value",
    "out_lin": "output.dense",
    "sa_layer_norm": "attention.output.LayerNorm",
    r"ffn\.lin1": "intermediate.dense",
    r"ffn\.lin2": "output.dense",
    "output_layer_norm": "output.LayerNorm",
    r"\.gamma$": ".weight",
    r"\.beta$": ".bias",
}
# Seven bits for the weights: with eight, sums overflow on processors without VNNI.
_LARGEST_CODE = 63
_MICROSOFT = "com.microsoft"


class BertWeights:
    """A network's arrays under BERT's names, read one at a time, with an adapter merged in."""

    def __init__(
        self, path: Path, config: Mapping[str, Any], adapter: Mapping[str, Array] | None = None
    ) -> None:
        activation = config.get("hidden_act", config.get("activation"))
        is_absolute = config.get("position_embedding_type", "absolute") == "absolute"
        if config.get("model_type") not in _FAMILIES or activation != "gelu" or not is_absolute:
            raise ReadspanError(
                f"A model of the kind {config.get('model_type')} needs torch. "
                "In readspan's source folder, run: pip install '.[transformers]'"
            )
        self._file, self._adapter = safetensors.safe_open(path, "np"), adapter or {}
        self._names = {_as_in_bert(name): name for name in self._file.keys()}  # noqa: SIM118
        self.heads: int = config.get("num_attention_heads") or config["n_heads"]
        self.layers: int = config.get("num_hidden_layers") or config["n_layers"]
        self.epsilon: float = config.get("layer_norm_eps", 1e-12)
        # RoBERTa counts positions from the one after its padding's number.
        is_roberta = config["model_type"] not in ("bert", "distilbert")
        self.first_position = int(config.get("pad_token_id", 1)) + 1 if is_roberta else 0

    def __contains__(self, name: str) -> bool:
        return name in self._names

    def __getitem__(self, name: str) -> Array:
        values: Array = self._file.get_tensor(self._names[name]).astype(np.float32, copy=False)
        if name in self._adapter:
            return self._adapter[name].astype(np.float32)
        if f"{name}.up" in self._adapter:
            up, down = (self._adapter[f"{name}.{p}"].astype(np.float32) for p in ("up", "down"))
            values = values + up @ down
        return values


def build_graph(weights: BertWeights, *, int8: bool = True) -> bytes:
    """Build a graph from token ids and types to start and end logits, or a relevance logit."""
    graph = _Graph(weights, int8)
    states = graph.embedded()
    for layer in (f"encoder.layer.{number}" for number in range(weights.layers)):
        parts = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        attended = graph.add(
            "MultiHeadAttention",
            *(graph.linear(states, part) for part in parts),
            domain=_MICROSOFT,
            num_heads=weights.heads,
        )
        states = graph.residual(states, attended, f"{layer}.attention.output")
        widened = graph.linear(states, f"{layer}.intermediate.dense")
        hidden = graph.add("Gelu", widened, domain=_MICROSOFT)
        states = graph.residual(states, hidden, f"{layer}.output")
    if "qa_outputs.weight" in weights:
        return graph.finished(graph.linear(states, "qa_outputs"))
    first = graph.add("Gather", states, graph.constant(np.zeros(1, np.int64)), axis=1)
    pooled = graph.add("Tanh", graph.linear(first, "pooler.dense"))
    return graph.finished(graph.linear(pooled, "classifier"))


class _Graph:
    def __init__(self, weights: BertWeights, int8: bool) -> None:
        self._weights, self._is_int8 = weights, int8
        self._model = onnx.ModelProto(ir_version=8)
        self._graph = self._model.graph

    def add(self, operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"v{len(self._graph.node)}"
        self._graph.node.append(helper.make_node(operator, inputs, [output], **attributes))
        return output

    def constant(self, values: NDArray[Any]) -> str:
        name = f"c{len(self._graph.initializer)}"
        self._graph.initializer.append(numpy_helper.from_array(values, name))
        return name

    def embedded(self) -> str:
        weights, words = self._weights, self._weights["embeddings.word_embeddings.weight"]
        if self._is_int8:
            codes, scales = _quantised(words, 127)
            rows = self.add("Gather", self.constant(codes), "ids")
            scaled = self.add("Gather", self.constant(scales[:, None]), "ids")
            states = self.add("Mul", self.add("Cast", rows, to=TensorProto.FLOAT), scaled)
        else:
            states = self.add("Gather", self.constant(words), "ids")
        places = weights["embeddings.position_embeddings.weight"][weights.first_position :]
        length, zero = self.add("Shape", "ids", start=1), self.constant(np.zeros(1, np.int64))
        states = self.add("Add", states, self.add("Slice", self.constant(places), zero, length))
        if (name := "embeddings.token_type_embeddings.weight") in weights:
            kinds = np.resize(weights[name], (2, words.shape[1]))  # RoBERTa has one for both.
            states = self.add("Add", states, self.add("Gather", self.constant(kinds), "kinds"))
        return self._normalised(states, "embeddings")

    def linear(self, states: str, name: str) -> str:
        matrix, bias = self._weights[f"{name}.weight"], self.constant(self._weights[f"{name}.bias"])
        if not self._is_int8 or not name.startswith("encoder"):
            return self.add("Add", self.add("MatMul", states, self.constant(matrix.T)), bias)
        codes, scales = _quantised(matrix, _LARGEST_CODE)
        zeros = np.zeros(len(scales), np.int8)
        stored = self.constant(codes.T), self.constant(scales), self.constant(zeros)
        return self.add("DynamicQuantizeMatMul", states, *stored, bias, domain=_MICROSOFT)

    def residual(self, states: str, change: str, name: str) -> str:
        return self._normalised(self.add("Add", states, self.linear(change, f"{name}.dense")), name)

    def finished(self, logits: str) -> bytes:
        for name in ("ids", "kinds"):
            self._graph.input.append(
                helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"])
            )
        self._graph.output.append(helper.make_tensor_value_info(logits, TensorProto.FLOAT, None))
        self._graph.name = "transformer"
        versions = helper.make_opsetid("", 17), helper.make_opsetid(_MICROSOFT, 1)
        self._model.opset_import.extend(versions)
        return bytes(self._model.SerializeToString())

    def _normalised(self, states: str, name: str) -> str:
        stored = (self.constant(self._weights[f"{name}.LayerNorm.{n}"]) for n in ("weight", "bias"))
        return self.add("LayerNormalization", states, *stored, epsilon=self._weights.epsilon)


def _quantised(matrix: Array, largest: int) -> tuple[NDArray[np.int8], Array]:
    """Round each row to whole numbers, with a scale of its own."""
    scales = np.maximum(np.maximum(matrix.max(axis=1), -matrix.min(axis=1)) / largest, 1e-12)
    codes = np.empty(matrix.shape, np.int8)
    for rows in (slice(at, at + 1024) for at in range(0, len(matrix), 1024)):
        codes[rows] = np.rint(matrix[rows] / scales[rows, None])
    return codes, scales


def _as_in_bert(name: str) -> str:
    for pattern, replacement in _RENAMED.items():
        name = re.sub(pattern, replacement, name)
    return name
