"""The null token's loss, rule and mean, each against a plain softmax over null and context."""

import numpy as np
import pytest
import torch
from torch.nn import functional

from readspan import Reader
from readspan.networks.null_token import point
from readspan.reading.backends import Probabilities
from readspan.reading.backends.mean import weighted_mean
from readspan.reading.backends.words import WordBackend
from readspan.reading.calibration import Calibration
from readspan.reading.windowed import WindowedFinder
from readspan.text.windows import Windowing
from readspan.training.batches import Batch
from readspan.training.learner import losses

LENGTH = 20


def draw_logits(seed):
    logits = 2 * torch.randn(2, 1, 1 + LENGTH, 1, generator=torch.Generator().manual_seed(seed))
    logits[:, :, 0] += 3
    return logits


def probabilities(logits):
    start, end, no_answer, _, null = point(*logits, None)
    return Probabilities(start[0].numpy(), end[0].numpy(), float(no_answer), null[0].numpy())


def by_the_report(start, end):
    spans = [(i, j) for i in range(1, 1 + LENGTH) for j in range(i, min(i + 15, 1 + LENGTH))]
    first, last = max(spans, key=lambda span: start[span[0]] * end[span[1]])
    is_null = start[0] * end[0] > start[first] * end[last]
    return "" if is_null else " ".join(map(str, range(first, last + 1)))


def by_the_reader(lexicon, given):
    backend = WordBackend(lexicon, Windowing(400, 64, 15), lambda *_: given)
    # A calibration that would always answer, if it had a say.
    reader = Reader(WindowedFinder(backend), Calibration(answerable=(9, 0, 0, 0), threshold=None))
    return reader.answer("Which?", " ".join(map(str, range(1, 1 + LENGTH)))).text


def test_the_reader_abstains_when_null_beats_the_best_span_of_15_tokens(lexicon):
    draws = [draw_logits(seed) for seed in range(100)]
    expected = [by_the_report(*logits[:, 0, :, 0].softmax(-1).tolist()) for logits in draws]
    assert [by_the_reader(lexicon, probabilities(logits)) for logits in draws] == expected
    assert 20 < expected.count("") < 80


def test_an_ensemble_averages_start_and_end_probabilities_with_null_among_them(lexicon):
    for seed in range(40):
        members = draw_logits(seed), draw_logits(100 + seed)
        one, other = (logits[:, 0, :, 0].softmax(-1).numpy() for logits in members)
        start, end = expected = 0.75 * one + 0.25 * other
        mean = weighted_mean([probabilities(logits) for logits in members], [3, 1])
        assert 1 / (1 + np.exp(-mean.null)) == pytest.approx(expected[:, 0], rel=1e-4)
        assert by_the_reader(lexicon, mean) == by_the_report(start, end)


@pytest.mark.parametrize("span", [None, (0, 0), (3, 7)])
def test_the_loss_is_the_cross_entropy_of_the_start_and_of_the_end(span):
    logits, has_span = draw_logits(0), torch.tensor([float(span is not None)])
    batch = Batch(None, torch.tensor([span or (0, 0)]), has_span, 1 - has_span)
    places = torch.tensor(span or (-1, -1)) + 1
    expected = functional.cross_entropy(logits[:, 0, :, 0], places, reduction="sum")
    torch.testing.assert_close(sum(losses(point(*logits, None), batch))[0], expected)
