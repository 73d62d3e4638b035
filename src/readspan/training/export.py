"""Write a network as an ONNX graph, and as weights to train from."""

import copy
import io
import logging
import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import safetensors.torch
import torch
from onnx import numpy_helper
from onnxruntime.quantization import quantize_dynamic
from torch import Tensor, nn

from readspan.networks.interface import Inputs
from readspan.networks.layers import SelfAttention, attend
from readspan.reading.backends.runtime import OUTPUTS
from readspan.text.features import FEATURES
from readspan.text.lexicon import AFFIXES, CHARACTERS
from readspan.text.versions.laid_out import LAYOUT_FEATURES

# Narrower matrices stay in floating point: rounding them costs accuracy and saves no time.
_SMALLEST_INT8_SIDE = 64


class _Positional(nn.Module):
    def __init__(self, network: nn.Module, names: list[str]) -> None:
        super().__init__()
        self.network, self._names = network, names

    def forward(self, *arrays: Tensor) -> tuple[Tensor, ...]:
        outputs = self.network(Inputs(**dict(zip(self._names, arrays, strict=True))))
        return tuple(each for name in OUTPUTS if (each := getattr(outputs, name)) is not None)


class _FusedAttention(torch.autograd.Function):
    """Exports as ONNX Runtime's own attention, one operator in place of a dozen."""

    @staticmethod
    def forward(_: Any, projected: Tensor, bias: Tensor | None, heads: int) -> Tensor:
        return attend(projected, bias, heads)

    @staticmethod
    def symbolic(graph: Any, projected: Any, bias: Any, heads: int) -> Any:
        parts = graph.op("Split", projected, axis_i=2, outputs=3)
        absent = graph.op("prim::Constant")
        absent.setType(torch.OptionalType.ofTensor())
        operator = "com.microsoft::MultiHeadAttention"
        attended = graph.op(
            operator, *parts, absent, absent, absent if bias is None else bias, num_heads_i=heads
        )
        return attended.setType(parts[0].type())


def export_weights(network: nn.Module) -> bytes:
    state = network.state_dict()
    return safetensors.torch.save({k: v.cpu().half().contiguous() for k, v in state.items()})


def load_weights(network: nn.Module, weights: bytes) -> None:
    """Load weights, which lack those for the layout if they are of an earlier text version."""
    layout = {name: value for name, value in network.state_dict().items() if "_layout." in name}
    network.load_state_dict(layout | safetensors.torch.load(weights))


def export_graph(
    network: nn.Module, dimensions: int, *, int8: bool, text_version: int = 1
) -> bytes:
    """Export a network on the CPU, for one window at a time."""
    lengths = {"question": 5, "context": 9}
    sample = {"same_stem": torch.zeros(1, *lengths.values())}
    axes = {"same_stem": {1: "question", 2: "context"}}
    for side, length in lengths.items():
        sample[f"{side}_vectors"] = torch.zeros(1, length, dimensions)
        sample[f"{side}_affixes"] = torch.zeros(1, length, AFFIXES, dtype=torch.int64)
        sample[f"{side}_characters"] = torch.zeros(1, length, CHARACTERS, dtype=torch.uint8)
        sample[f"{side}_features"] = torch.zeros(1, length, FEATURES)
        if text_version > 1:
            sample[f"{side}_layout"] = torch.zeros(1, length, LAYOUT_FEATURES)
        axes |= {name: {1: side} for name in sample if name.startswith(side)}
    names = [name for name in Inputs._fields if name in sample]
    network = copy.deepcopy(network)
    for layer in network.modules():
        if isinstance(layer, SelfAttention):
            layer.attend = _FusedAttention.apply
    exported, arrays = _Positional(network, names).eval(), tuple(sample[name] for name in names)
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", DeprecationWarning)
        warnings.filterwarnings("ignore", "Constant folding")
        # An LSTM checks its input's sizes, and warns of batches, though a graph takes one window.
        warnings.filterwarnings("ignore", module=r"torch\.nn\..*rnn")
        warnings.filterwarnings("ignore", "Exporting a model to ONNX with a batch_size other")
        # The newer exporter needs onnxscript, and fails on packed LSTMs.
        torch.onnx.export(
            exported,
            arrays,
            file,  # type: ignore[arg-type]
            dynamo=False,
            input_names=names,
            output_names=OUTPUTS[: len(exported(*arrays))],
            dynamic_axes=axes,
            opset_version=17,
        )
    graph = onnx.load_from_string(file.getvalue())
    if int8:
        graph = _quantised(graph)
    _store_in_half_precision(graph.graph)
    _shorten_names(graph.graph)
    return bytes(graph.SerializeToString())


def _quantised(model: onnx.ModelProto) -> onnx.ModelProto:
    """Multiply by the large matrices in int8. Each window sets the scale of its own states."""
    large = {
        tensor.name
        for tensor in model.graph.initializer
        if len(tensor.dims) == 2 and min(tensor.dims) >= _SMALLEST_INT8_SIDE
    }
    # A layer that is used twice reaches its weights through an Identity, which hides them.
    aliases = {n.output[0]: n.input[0] for n in model.graph.node if n.op_type == "Identity"}
    products = []
    for node in model.graph.node:
        if node.op_type == "MatMul" and aliases.get(node.input[1], node.input[1]) in large:
            node.input[1] = aliases.get(node.input[1], node.input[1])
            products.append(node.name)
    used = {name for node in model.graph.node for name in node.input}
    for node in [n for n in model.graph.node if n.op_type == "Identity"]:
        if node.input[0] in large and node.output[0] not in used:
            model.graph.node.remove(node)
    if not products:
        return model
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "network.onnx")
        logging.disable(logging.WARNING)  # The quantiser logs advice meant for its caller.
        try:
            # Seven bits for the weights: with eight, sums overflow on processors without VNNI.
            quantize_dynamic(
                model,
                path,
                op_types_to_quantize=["MatMul"],
                nodes_to_quantize=products,
                per_channel=True,
                reduce_range=True,
                extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
            )
        finally:
            logging.disable(logging.NOTSET)
        return onnx.load(path)


def _store_in_half_precision(graph: onnx.GraphProto) -> None:
    """Halve each weight that loses nothing by it. ONNX Runtime casts it back once, on loading."""
    for tensor in graph.initializer:
        values = numpy_helper.to_array(tensor)
        if values.dtype == np.float32 and values.ndim > 1:
            halved, name = values.astype(np.float16), tensor.name
            if np.array_equal(halved, values):
                tensor.CopyFrom(numpy_helper.from_array(halved, f"{name}.half"))
                cast = onnx.helper.make_node(
                    "Cast", [tensor.name], [name], to=onnx.TensorProto.FLOAT
                )
                graph.node.insert(0, cast)


def _shorten_names(graph: onnx.GraphProto) -> None:
    """Number the values between operators. Their names are a tenth of a deep network's graph."""
    kept = {"", *(value.name for value in (*graph.input, *graph.output, *graph.initializer))}
    numbers: dict[str, str] = {}
    for node in graph.node:
        node.ClearField("name")
        for names in (node.input, node.output):
            names[:] = [
                n if n in kept else numbers.setdefault(n, f"v{len(numbers)}") for n in names
            ]
    graph.ClearField("value_info")
