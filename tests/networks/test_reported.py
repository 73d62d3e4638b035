"""The report's networks against its description, and against others' mistakes."""

import math

import pytest
import torch
from torch import nn

from readspan.datasets.examples import Example
from readspan.networks.bidaf import BiLSTM
from readspan.networks.embedding import CharacterConv
from readspan.networks.interface import Dropouts
from readspan.networks.layers import FeedForward, SeparableConv
from readspan.networks.matching import TrilinearSimilarity, attend_both_ways
from readspan.networks.qanet import Sublayer, sinusoids
from readspan.networks.qanet_conv import ConvolutionalAttention
from readspan.text.windows import Windowing
from readspan.training.architectures import build_network
from readspan.training.collation import Collator
from readspan.training.items import ItemMaker
from readspan.training.plan import dropouts_of
from readspan.training.recipe import load_recipe


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def network_of(name):
    recipe = load_recipe(name)
    return build_network(recipe.architecture, recipe.network, 300, dropouts_of(recipe))[0]


def size(module):
    return sum(parameter.numel() for parameter in module.parameters())


@pytest.mark.parametrize(
    ("name", "heads", "blocks"),
    [("qanet", 1, 7), ("qanet-2h", 2, 6), ("qanet-3h", 3, 4), ("qanet-8h", 8, 7)],
)
def test_a_qanet_has_distinct_blocks_and_no_learned_positions(name, heads, blocks):
    linear, norm = 96 * 96 + 96, 2 * 96

    def block(convs, kernel):
        return convs * (96 * kernel + linear + norm) + (4 * linear + norm) + (2 * linear + norm)

    embedding = 256 * 64 + (5 * 64 + 1) * 96 + (300 + 96) * 96 + 2 * 2 * linear
    null, similarity, projection, pointers = 96, 3 * 96, 4 * 96 * 96, 2 * 2 * 96
    network = network_of(name)
    # Torch counts a parameter once, however many blocks share it.
    assert size(network) == (
        embedding + null + block(4, 7) + similarity + projection + blocks * block(2, 5) + pointers
    )
    assert {layer.heads for layer in network.modules() if hasattr(layer, "heads")} == {heads}


@pytest.mark.parametrize(
    ("name", "embedding"), [("bidaf", 300 * 100), ("bidaf-char", 300 * 50 + 256 * 64 + 321 * 50)]
)
def test_a_bidaf_has_the_report_s_layers(name, embedding):
    lstms = sum(2 * 4 * 100 * (inputs + 100 + 2) for inputs in (100, 800, 200, 200))
    highways, null, similarity, pointers = 2 * 2 * 101 * 100, 100, 3 * 200, 2 * (800 + 200)
    assert size(network_of(name)) == embedding + highways + null + lstms + similarity + pointers


def test_the_model_encoder_runs_three_times_and_feeds_the_two_pointers(lexicon):
    network, passes, read = network_of("qanet-3h").eval(), [], []
    network.model_encoder.register_forward_hook(
        lambda _, given, out: passes.append((given[0], out))
    )
    for pointer in (network.start, network.end):
        pointer.register_forward_hook(lambda _, given, out: read.append(given[0]))
    items = ItemMaker(lexicon, Windowing()).items([Example("a", "Who won?", "Ada won.", ())])
    network(Collator(lexicon.table, torch.device("cpu"))(items).inputs)
    (_, first), (into_second, second), (into_third, third) = passes
    assert into_second is first
    assert into_third is second
    assert torch.equal(read[0], torch.cat([first, second], -1))
    assert torch.equal(read[1], torch.cat([first, third], -1))


def test_stochastic_depth_grows_over_the_whole_stack():
    stack = network_of("qanet").model_encoder
    skips = [layer.skip for layer in stack.modules() if isinstance(layer, Sublayer)]
    assert skips == pytest.approx([0.1 * depth / 28 for depth in range(1, 29)])


def test_a_sublayer_is_skipped_only_in_training_and_keeps_its_mean():
    sublayer, states = Sublayer(FeedForward(4, 4), 4, 0.0), torch.randn(1, 1, 4).expand(9000, 1, 4)
    sublayer.skip = 0.25
    trained, evaluated = sublayer(states, None), sublayer.eval()(states, None)
    assert (trained == states).all(-1).float().mean() == pytest.approx(0.25, abs=0.02)
    assert (evaluated == evaluated[0]).all()
    torch.testing.assert_close(trained.mean(0), evaluated[0], atol=0.02, rtol=0)


def test_a_norm_takes_the_channels_of_one_token():
    sublayer, states = Sublayer(FeedForward(8, 8), 8, 0.0), torch.randn(1, 5, 8)
    centred = states - states.mean(-1, keepdim=True)
    normed = centred / (centred.square().mean(-1, keepdim=True) + 1e-5).sqrt()
    torch.testing.assert_close(sublayer(states, None), states + sublayer.layer(normed))


def test_padding_is_zeroed_after_the_norm_and_before_the_convolution():
    sublayer, states = Sublayer(SeparableConv(8, 5), 8, 0.0), torch.randn(1, 6, 8)
    nn.init.ones_(sublayer.norm.bias)
    padded = sublayer(states, torch.arange(6).unsqueeze(0) < 4)
    torch.testing.assert_close(padded[:, :4], sublayer(states[:, :4], None))


def test_positions_are_sinusoids():
    angles = [7 / 10_000 ** (pair / 3) for pair in range(3)]
    expected = [*map(math.sin, angles), *map(math.cos, angles)]
    assert sinusoids(torch.tensor([[7.0]]), 6)[0, 0].tolist() == pytest.approx(expected, abs=1e-6)


def test_passage_question_attention_follows_the_formula():
    layer, question, context = TrilinearSimilarity(4), torch.randn(3, 4), torch.randn(5, 4)
    weights = torch.cat([nn.init.normal_(weight) for weight in layer.parameters()])
    scores = torch.stack(
        [torch.stack([weights @ torch.cat([q, c, q * c]) for q in question]) for c in context]
    )
    first, second = scores.softmax(1), scores.softmax(0)
    a, b = first @ question, first @ second.T @ context
    sides = question[None], context[None]
    attended, _, _ = attend_both_ways(layer(*sides), *sides, None, None)
    torch.testing.assert_close(attended[0], torch.cat([context, a, context * a, context * b], 1))


def test_convolutional_attention_asks_with_kernels_of_1_3_and_5():
    layers = [m for m in network_of("qanet-conv").modules() if type(m) is ConvolutionalAttention]
    assert len(layers) == 1 + 5
    assert [tuple(q.weight.shape) for q in layers[0].queries] == [(32, 96, k) for k in (1, 3, 5)]


@pytest.mark.parametrize("real", [slice(0, 3), slice(2, 5)])
def test_the_two_lstms_are_torch_s_bidirectional_one_on_either_padding(real):
    ours, theirs = BiLSTM(4, 6, 0.0), nn.LSTM(4, 6, batch_first=True, bidirectional=True)
    backward = {f"{name}_reverse": value for name, value in ours.backward.state_dict().items()}
    theirs.load_state_dict(ours.onward.state_dict() | backward)
    states, mask = torch.randn(2, 5, 4), torch.zeros(2, 5, dtype=torch.bool)
    mask[0], mask[1, real] = True, True
    torch.testing.assert_close(ours(states, mask)[1:, real], theirs(states[1:, real])[0])


def test_spelling_each_distinct_word_once_changes_nothing():
    layer, words = CharacterConv(6, 0.0), torch.randint(256, (3, 16), dtype=torch.uint8)
    characters = words[torch.tensor([[0, 1, 0], [2, 2, 1]])]
    torch.testing.assert_close(layer.train()(characters), layer.eval()(characters))


def test_the_dropout_rates_are_the_report_s():
    assert dropouts_of(load_recipe("qanet-2h")) == Dropouts(0.05, 0.1, 0.05, 0.1)
    assert {m.p for m in network_of("bidaf-char").modules() if type(m) is nn.Dropout} == {0.2}
    assert dropouts_of(load_recipe("qanet-2h", quick=True)) == Dropouts(0, 0, 0, 0)
