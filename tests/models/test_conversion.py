"""The graphs against transformers' own outputs."""

import numpy as np
import pytest
import torch
import transformers

from readspan.files import read_json
from readspan.models.conversion import BertWeights, build_graph
from readspan.networks.adapted import AdaptedTransformer, SubwordInputs
from readspan.reading.backends.runtime import open_session

SIZES = {"num_hidden_layers": 2, "hidden_size": 32, "initializer_range": 0.15}
IDS = torch.randint(3, 300, (1, 37), generator=torch.Generator().manual_seed(0))


def weights_in(folder, *adapted):
    return BertWeights(folder / "model.safetensors", read_json(folder / "config.json"), *adapted)


def logits_of(weights, kinds, *, int8=False):
    session = open_session(build_graph(weights, int8=int8))
    return session.run(None, {"ids": IDS.numpy(), "kinds": kinds.numpy()})[0][0]


@pytest.mark.parametrize(("int8", "gap"), [(False, 1e-4), (True, 0.12)])
@pytest.mark.parametrize(
    ("kind", "head"),
    [(kind, "ForQuestionAnswering") for kind in ("Bert", "Roberta", "DistilBert")]
    + [("Bert", "ForSequenceClassification")],
)
def test_a_graph_gives_the_network_s_logits(tiny_transformer, tmp_path, kind, head, int8, gap):
    network = getattr(transformers, kind + head).from_pretrained(
        tiny_transformer(kind, tmp_path, head, **SIZES)
    )
    kinds = (torch.arange(37)[None] > 9).long() * (kind == "Bert")
    said = network(IDS, **({"token_type_ids": kinds} if kind == "Bert" else {}))
    expected = (
        said.logits if "logits" in said else torch.cat([said.start_logits, said.end_logits]).T
    )
    assert (
        np.abs(logits_of(weights_in(tmp_path), kinds, int8=int8) - expected.detach().numpy()).max()
        < gap
    )


@torch.no_grad()
def test_a_merged_adapter_gives_what_the_adapted_network_did(tiny_transformer, tmp_path):
    base = weights_in(tiny_transformer("Roberta", tmp_path, **SIZES))
    shape = base.layers, base.heads, base.epsilon, base.first_position
    network = AdaptedTransformer(lambda name: torch.tensor(base[name]), *shape, torch.float32)
    for parameter in network.parameters():
        parameter += torch.randn_like(parameter) / 10
    said = network(SubwordInputs(IDS, 0 * IDS, IDS > 0, IDS > 0)).start[0]
    adapter = {name: tensor.numpy() for name, tensor in network.adapter().items()}
    plain, merged = (
        torch.tensor(logits_of(weights, 0 * IDS)[1:, 0]).log_softmax(0)
        for weights in (base, weights_in(tmp_path, adapter))
    )
    assert (merged - said).abs().max() < 0.01 < 0.1 < (plain - said).abs().max()


def test_an_adapter_learns_in_int8_what_it_would_in_floats(tiny_transformer, tmp_path):
    if not torch.cpu.get_capabilities().get("avx2"):
        pytest.skip("adapters train in int8 only on x86")
    base, gradients = weights_in(tiny_transformer("Roberta", tmp_path, **SIZES)), []
    shape = base.layers, base.heads, base.epsilon, base.first_position
    for dtype in (torch.float32, torch.int8):
        torch.manual_seed(0)
        network = AdaptedTransformer(lambda name: torch.tensor(base[name]), *shape, dtype)
        network(SubwordInputs(IDS, 0 * IDS, IDS > 0, IDS > 0)).start[0, 5].backward()
        gradients.append(torch.cat([p.grad.flatten() for p in network.layers[0].parameters()]))
    assert 0.98 < torch.cosine_similarity(*gradients, dim=0) < 1
