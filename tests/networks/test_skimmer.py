import numpy as np
import pytest
import torch

from readspan.networks.skimmer import sentence_members, worth_reading


@pytest.mark.parametrize(
    ("length", "skipped", "sentences"),
    [(50, 0.02, [0, 2, 3]), (50, 0.2, [0, 2]), (50, 0.5, [2]), (15, 0.5, [0, 2, 3])],
)
def test_skimming_keeps_the_likeliest_sentences_and_at_least_40_tokens(length, skipped, sentences):
    starts = (torch.arange(4 * length) % length == 0).float().unsqueeze(0)
    chances = torch.tensor([[0.3, 0.01, 0.6, 0.09]])
    kept = worth_reading(chances.log(), sentence_members(starts, None), skipped)
    assert kept.tolist() == np.arange(4 * length).reshape(4, -1)[sentences].ravel().tolist()
