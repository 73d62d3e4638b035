"""Run an exported network under ONNX Runtime."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from readspan.reading.backends import Probabilities

# Only a network with a null token has the last.
OUTPUTS = ["start", "end", "no_answer", "null"]
_FATAL_ONLY = 4


def open_session(graph: bytes | str) -> Any:
    """Open a graph from its bytes or its path."""
    import onnxruntime  # Slow to import, and the kernel does without it.

    options = onnxruntime.SessionOptions()
    # A window is too little work to share between cores: threads take whole questions instead.
    options.intra_op_num_threads = 1
    # Memory plans are kept for each shape, and nearly every question has a shape of its own.
    options.enable_mem_pattern = False
    options.log_severity_level = _FATAL_ONLY  # Its errors are raised as well.
    # On a CPU, the fused layer norm takes four times as long as the two operators it replaces.
    return onnxruntime.InferenceSession(
        graph, options, ["CPUExecutionProvider"], disabled_optimizers=["SkipLayerNormFusion"]
    )


class OnnxNetwork:
    def __init__(self, graph: bytes) -> None:
        self._session = open_session(graph)
        self._inputs = [node.name for node in self._session.get_inputs()]

    def __call__(self, inputs: Mapping[str, NDArray[np.generic]]) -> Probabilities:
        batch = {name: inputs[name][None] for name in self._inputs}
        start, end, no_answer, *null = (each[0] for each in self._session.run(None, batch))
        return Probabilities(start, end, float(no_answer), *null)
