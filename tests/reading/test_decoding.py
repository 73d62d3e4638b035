import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan.reading.averaging import weighted_mean
from readspan.reading.backend import Probabilities, WindowReading
from readspan.reading.decoding import decode
from readspan.text.windows import Windowing, split_windows


def random_readings(seed, tokens, longest, with_ties):
    chance = np.random.default_rng(seed)
    for window in split_windows("ab " * tokens, Windowing(longest + 9, longest + 2, longest)):
        shape = (2, len(window.tokens))
        logits = chance.integers(0, 2, shape) if with_ties else 3 * chance.normal(size=shape)
        start, end = (logits - np.log(np.exp(logits).sum(1, keepdims=True))).astype(np.float32)
        no_answer, prior = (0.0, 0.0) if with_ties else chance.normal(size=2)
        said = Probabilities(start, end, no_answer)
        yield WindowReading(said, window.tokens.offsets, window.own, prior)


def brute_force(readings, longest, top_k):
    def merit(reading):
        said = reading.probabilities
        in_own = np.exp(said.start[reading.own]).sum()
        return math.exp(reading.prior) * in_own / (1 + math.exp(said.no_answer))

    spans = []
    for reading in readings:
        prior = reading.prior - max(readings, key=merit).prior
        said, offsets = reading.probabilities, reading.offsets.tolist()
        for first in reading.own:
            for last in range(first, min(first + longest, len(offsets))):
                log = float(said.start[first]) + float(said.end[last])
                log += prior - math.log1p(math.exp(said.no_answer))
                spans.append((-log, offsets[first][0], offsets[last][1]))
    taken = []
    for log, start, end in sorted(spans):
        if all(end <= other[0] or other[1] <= start for other in taken):
            taken.append((start, end, -log))
    return taken[:top_k]


@settings(max_examples=300)
@given(st.integers(0, 999), st.integers(0, 90), st.integers(1, 6), st.integers(1, 9), st.booleans())
def test_the_decoder_agrees_with_brute_force(seed, tokens, longest, top_k, with_ties):
    readings = list(random_readings(seed, tokens, longest, with_ties))
    spans, expected = decode(readings, longest, top_k).spans, brute_force(readings, longest, top_k)
    assert [(span.start, span.end) for span in spans] == [span[:2] for span in expected]
    assert [span.log_probability for span in spans] == pytest.approx([s[2] for s in expected])


def test_answerability_is_the_best_window_s_share_in_its_own_tokens():
    offsets, start = np.array([[0, 1], [2, 3]]), np.log(np.float32([0.25, 0.75]))
    readings = [
        WindowReading(Probabilities(start, start, math.log(1 / 9)), offsets, range(1)),
        WindowReading(Probabilities(start, start, 0.0), offsets, range(1, 2)),
    ]
    assert math.exp(decode(readings, 2).log_answerable) == pytest.approx(max(0.9 / 4, 0.5 * 0.75))


def test_a_prior_chooses_the_window_and_leaves_its_probabilities_as_they_are():
    offsets, certain = np.array([[0, 1]]), np.zeros(1, np.float32)
    eager = WindowReading(Probabilities(certain, certain, -2.0), offsets, range(1), prior=1.0)
    apt = WindowReading(Probabilities(certain, certain, 0.0), offsets + 2, range(1), prior=4.0)
    decoded = decode([eager, apt], 1)
    assert decoded.spans[0].start == 2
    assert np.exp([decoded.spans[0].log_probability, decoded.log_answerable]) == pytest.approx(0.5)


def test_a_weighted_mean_averages_probabilities():
    one, two = np.log(np.float32([0.2, 0.8])), np.log(np.float32([0.6, 0.4]))
    mean = weighted_mean([Probabilities(one, two, 4.0), Probabilities(two, one, 0.0)], [3, 1])
    assert np.exp([*mean.start, *mean.end]) == pytest.approx([0.3, 0.7, 0.5, 0.5])
    assert mean.no_answer == 3
