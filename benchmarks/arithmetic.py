"""Count a bundled network's arithmetic, and measure how fast the machine multiplies matrices."""

import timeit
from collections.abc import Sequence

import numpy as np
import onnxruntime
from onnx import TensorProto, helper, numpy_helper
from torch.utils.flop_counter import FlopCounterMode

from readspan import Reader
from readspan.datasets.examples import Example
from readspan.models.manifest import Model
from readspan.reading.backends.words import FromArrays, WordBackend
from readspan.reading.windowed import WindowedFinder
from readspan.text.lexicon import Lexicon
from readspan.training.architectures import build_network
from readspan.training.export import load_weights
from readspan.training.live import TorchNetwork

SIDE = 1024


def under_torch(name: str) -> Reader:
    """Open a model of one network, to run its stored weights in float32."""
    model = Model.open(name)
    stored, lexicon = model.networks[0], Lexicon(model.table())
    version = model.text_version_of(stored)
    network, _ = build_network(
        stored.architecture, stored.settings, lexicon.table.dimensions, text_version=version
    )
    assert stored.weights
    load_weights(network, model.read(stored.weights))
    live = FromArrays(TorchNetwork(network.eval().requires_grad_(False)), version)
    backend = WordBackend(lexicon, model.windowing, live, version)
    return Reader(WindowedFinder(backend, model.prior_weight, version > 1), model.calibration)


def operations_a_question(name: str, examples: Sequence[Example]) -> float:
    """Count the multiplications and additions of products and convolutions, after skimming."""
    reader = under_torch(name)
    with FlopCounterMode(display=False) as counter:
        for example in examples:
            reader.answer(example.question, example.context)
    return int(counter.get_total_flops()) / len(examples)


def matrix_speed(*, int8: bool) -> float:
    """Give the operations a second of one large product under ONNX Runtime, on two cores."""
    left = np.ones((SIDE, SIDE), np.uint8 if int8 else np.float32)
    right = numpy_helper.from_array(left.astype(np.int8) if int8 else left, "right")
    kinds = (TensorProto.UINT8, TensorProto.INT32) if int8 else (TensorProto.FLOAT,) * 2
    graph = helper.make_graph(
        [helper.make_node("MatMulInteger" if int8 else "MatMul", ["left", "right"], ["out"])],
        "product",
        [helper.make_tensor_value_info("left", kinds[0], left.shape)],
        [helper.make_tensor_value_info("out", kinds[1], left.shape)],
        [right],
    )
    model = helper.make_model(graph, opset_imports=[helper.make_opsetid("", 17)], ir_version=8)
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 2
    session = onnxruntime.InferenceSession(model.SerializeToString(), options)
    seconds = timeit.repeat(lambda: session.run(None, {"left": left}), number=1, repeat=50)
    return 2 * SIDE**3 / float(np.median(seconds))
