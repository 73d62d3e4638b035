import random

import numpy as np
import pytest

from readspan.models.manifest import Model
from readspan.reading.backends.runtime import OnnxNetwork
from readspan.reading.backends.words import FromArrays, WordBackend
from readspan.text.blocks import Context
from readspan.training.architectures import build_network
from readspan.training.export import export_graph, load_weights
from readspan.training.live import TorchNetwork

SENTENCES = [
    "The Forth Bridge, west of Edinburgh, opened in 1890.",
    "Mary Somerville wrote four books about science.",
    "Bees gather nectar from many flowers 🌼.",
    "The invoice for $1,200 is due on Friday.",
    "Our office moved to Lisbon last spring.",
    "\n\nFees\n\n- Rent: £900\n- Deposit: £1,200\n\n",
]
QUESTIONS = ["When did the bridge open?", "who wrote books", "How much is the invoice for?", "x"]


def paired_readings(lexicon, model, stored, graph_of):
    version = model.text_version_of(stored)
    network, _ = build_network(stored.architecture, stored.settings, 300, text_version=version)
    load_weights(network, model.read(stored.weights))
    calls = TorchNetwork(network.eval()), OnnxNetwork(graph_of(network, version))
    backends = [
        WordBackend(lexicon, model.windowing, FromArrays(call, version), version) for call in calls
    ]
    rng = random.Random(0)
    for count in (0, 1, 2, 5, 12, 30, 70):
        context = Context(" ".join(rng.choices(SENTENCES, k=count)) or "one")
        for question in QUESTIONS:
            for one, two in zip(*(b.windows(question, context) for b in backends), strict=True):
                yield one.read(), two.read()


@pytest.mark.parametrize("member", [0, 1])
def test_onnx_agrees_with_torch(lexicon, member):
    model = Model.open("accurate")
    for live, exported in paired_readings(
        lexicon,
        model,
        model.networks[member],
        lambda net, version: export_graph(net, 300, int8=False, text_version=version),
    ):
        assert np.exp(exported.start) == pytest.approx(np.exp(live.start), abs=1e-4)
        assert np.exp(exported.end) == pytest.approx(np.exp(live.end), abs=1e-4)
        assert exported.no_answer == pytest.approx(live.no_answer, abs=1e-3)


@pytest.mark.parametrize("member", [0, 1])
def test_the_bundled_int8_graphs_stay_close_to_their_weights(lexicon, member):
    model = Model.open("accurate")
    stored = model.networks[member]
    pairs = list(paired_readings(lexicon, model, stored, lambda *_: model.read(stored.graph)))
    assert np.mean([np.abs(np.exp(a.start) - np.exp(b.start)).max() for a, b in pairs]) < 0.02
    assert np.mean([abs(a.no_answer - b.no_answer) for a, b in pairs]) < 0.15
