"""Find out before a run, not after it, whether a user's own network can be exported."""

import copy

import numpy as np
from torch import nn

from readspan.errors import ReadspanError
from readspan.reading.backends.runtime import OnnxNetwork
from readspan.reading.backends.words import FromArrays, WordBackend
from readspan.text.blocks import Context
from readspan.text.lexicon import Lexicon
from readspan.training.export import export_graph
from readspan.training.live import TorchNetwork
from readspan.training.recipe import Recipe

# Of several lengths: an export may fix the one that it was traced with.
_ASKED = (("Who?", "Ada won."), ("When did the old bridge open?", "It opened in 1890. " * 7))


def check_exports(network: nn.Module, lexicon: Lexicon, recipe: Recipe) -> None:
    network, version = copy.deepcopy(network).cpu().eval(), recipe.text_version
    try:
        dimensions = lexicon.table.dimensions
        graph = OnnxNetwork(export_graph(network, dimensions, int8=False, text_version=version))
        calls = FromArrays(TorchNetwork(network), version), FromArrays(graph, version)
        backends = [WordBackend(lexicon, recipe.windowing, call, version) for call in calls]
        for question, text in _ASKED:
            live, exported = (next(b.windows(question, Context(text))).read() for b in backends)
            if not np.allclose(np.exp(live.start), np.exp(exported.start), atol=1e-3):
                raise ValueError("its graph gives other probabilities than it does")
    except Exception as error:  # Its own code, the exporter and ONNX Runtime all raise their own.
        cause = " ".join(str(error).split())[-300:].rstrip(".")
        raise ReadspanError(
            f"{recipe.architecture} would not answer once trained: {cause}. Let no shape depend "
            "on a length, and for attention use readspan.networks.layers.SelfAttention."
        ) from error
