"""Run an exported network under ONNX Runtime."""

from collections.abc import Mapping

import numpy as np
import onnxruntime
from numpy.typing import NDArray

from readspan.reading.backends import Probabilities

# Only a network with a null token has the last.
OUTPUTS = ["start", "end", "no_answer", "null"]
_ERRORS_ONLY = 3


class OnnxNetwork:
    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        # A window is too little work to share between cores: threads take whole questions instead.
        options.intra_op_num_threads = 1
        # Memory plans are kept for each shape, and nearly every question has a shape of its own.
        options.enable_mem_pattern = False
        options.log_severity_level = _ERRORS_ONLY
        # On a CPU, the fused layer norm takes four times as long as the two operators it replaces.
        self._session = onnxruntime.InferenceSession(
            graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
        )
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, NDArray[np.generic]]) -> Probabilities:
        batch = {name: inputs[name][None] for name in self._inputs}
        start, end, no_answer, *null = (each[0] for each in self._session.run(None, batch))
        return Probabilities(start, end, float(no_answer), *null)
