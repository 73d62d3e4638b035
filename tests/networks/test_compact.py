import numpy as np
import pytest
import torch

from readspan.datasets.examples import Example
from readspan.networks.compact import CompactQANet, CompactSettings
from readspan.networks.skimmer import sentence_members, worth_reading
from readspan.text.windows import Windowing
from readspan.training.batches import collate
from readspan.training.items import make_items

SHORT = Example("a", "Who won?", "Ada won. Hugo lost.", ())
LONG = Example("b", "When did the old bridge over the river open?", "It opened in 1890. " * 9, ())


@pytest.mark.parametrize("skim", [0.0, 0.02])
def test_padding_changes_no_output(lexicon, skim):
    torch.manual_seed(0)
    network = CompactQANet(CompactSettings(32, 2, 2, skim), 300, dropout=0.1).eval()
    items = make_items([SHORT, LONG], lexicon, Windowing())
    inputs = collate(items, lexicon.table, 1.0, torch.device("cpu")).inputs
    asked, read = inputs.question_mask[0], inputs.context_mask[0]
    bare = [array[:1, asked] for array in inputs[:3]] + [array[:1, read] for array in inputs[3:6]]
    alone = network(type(inputs)(*bare, inputs.same_stem[:1, asked][:, :, read]))
    padded = network(inputs)
    torch.testing.assert_close(padded.start[:1, read], alone.start)
    torch.testing.assert_close(padded.end[:1, read], alone.end)
    torch.testing.assert_close(padded.no_answer[:1], alone.no_answer)


@pytest.mark.parametrize(
    ("length", "skipped", "sentences"),
    [(50, 0.02, [0, 2, 3]), (50, 0.2, [0, 2]), (50, 0.5, [2]), (15, 0.5, [0, 2, 3])],
)
def test_skimming_keeps_the_likeliest_sentences_and_at_least_40_tokens(length, skipped, sentences):
    starts = (torch.arange(4 * length) % length == 0).float().unsqueeze(0)
    chances = torch.tensor([[0.3, 0.01, 0.6, 0.09]])
    kept = worth_reading(chances.log(), sentence_members(starts, None), skipped)
    assert kept.tolist() == np.arange(4 * length).reshape(4, -1)[sentences].ravel().tolist()
