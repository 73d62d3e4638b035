import math
from dataclasses import dataclass

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from readspan.reading.backends import AskedWindow, Backend, Probabilities
from readspan.reading.backends.mean import weighted_mean
from readspan.reading.windowed import WindowedFinder
from readspan.text.blocks import Context
from readspan.text.versions.prose import split_windows
from readspan.text.windows import Windowing


@dataclass
class Given(Backend):
    """A backend with these windows, whatever it is asked."""

    each: list
    windowing: Windowing

    def windows(self, question, context):
        return iter(self.each)


def window(said, offsets, own, prior=0.0):
    return AskedWindow(lambda: said, lambda: prior, offsets, own)


def decode(windows, longest, top_k=1):
    backend = Given(windows, Windowing(longest + 1, longest, longest))
    return WindowedFinder(backend, prior_weight=1.0).find("", Context(""), top_k)


def random_windows(seed, tokens, longest, spread):
    """With a spread of 0 there are many ties. With a large one, most windows cannot win."""
    rng = np.random.default_rng(seed)
    for cut in split_windows(Context("ab " * tokens), Windowing(longest + 9, longest + 2, longest)):
        shape = (2, len(cut.tokens))
        logits = 3 * rng.normal(size=shape) if spread else rng.integers(0, 2, shape)
        start, end = (logits - np.log(np.exp(logits).sum(1, keepdims=True))).astype(np.float32)
        said = Probabilities(start, end, rng.normal() * bool(spread))
        yield window(said, cut.tokens.offsets, cut.own, rng.normal() * spread)


def brute_force(windows, longest, top_k):
    def merit(each):
        in_own = np.exp(each.read().start[each.own], dtype=float).sum()
        return math.exp(each.matched_rarity()) * in_own / (1 + math.exp(each.read().no_answer))

    spans, likeliest = [], max(windows, key=merit, default=None)
    for each in windows:
        prior = each.matched_rarity() - likeliest.matched_rarity()
        said, offsets = each.read(), each.offsets.tolist()
        for first in each.own:
            for last in range(first, min(first + longest, len(offsets))):
                log = float(said.start[first]) + float(said.end[last])
                log += prior - math.log1p(math.exp(said.no_answer))
                spans.append((-log, offsets[first][0], offsets[last][1]))
    taken = []
    for log, start, end in sorted(spans):
        if len(taken) < top_k and all(end <= other[0] or other[1] <= start for other in taken):
            taken.append((start, end, -log))
    return taken


@settings(max_examples=300)
@given(
    st.integers(0, 999),
    st.integers(0, 90) | st.just(1000),
    st.integers(1, 6),
    st.integers(1, 9),
    st.sampled_from([0, 1, 6]),
)
def test_best_first_agrees_with_brute_force_over_every_window(seed, tokens, longest, top_k, spread):
    windows = list(random_windows(seed, tokens, longest, spread))
    found, expected = decode(windows, longest, top_k), brute_force(windows, longest, top_k)
    assert [(span.start, span.end) for span in found.spans] == [span[:2] for span in expected]
    assert [s.log_probability for s in found.spans] == pytest.approx([s[2] for s in expected])
    assert found.windows == len(windows)


def test_a_window_that_cannot_win_is_not_read():
    offsets, certain = np.array([[0, 1]]), np.zeros(1, np.float32)
    apt = window(Probabilities(certain, certain, 0.0), offsets + 2, range(1), prior=4.0)
    hopeless = AskedWindow(pytest.fail, lambda: 3.0, offsets, range(1))
    assert decode([hopeless, apt], 1).spans[0].start == 2


def test_answerability_is_the_best_window_s_share_in_its_own_tokens():
    offsets, start = np.array([[0, 1], [2, 3]]), np.log(np.float32([0.25, 0.75]))
    windows = [
        window(Probabilities(start, start, math.log(1 / 9)), offsets, range(1)),
        window(Probabilities(start, start, 0.0), offsets, range(1, 2)),
    ]
    assert math.exp(decode(windows, 2).log_answerable) == pytest.approx(max(0.9 / 4, 0.5 * 0.75))


def test_a_prior_chooses_the_window_and_leaves_its_probabilities_as_they_are():
    offsets, certain = np.array([[0, 1]]), np.zeros(1, np.float32)
    eager = window(Probabilities(certain, certain, -2.0), offsets, range(1), prior=1.0)
    apt = window(Probabilities(certain, certain, 0.0), offsets + 2, range(1), prior=4.0)
    found = decode([eager, apt], 1)
    assert found.spans[0].start == 2
    assert np.exp([found.spans[0].log_probability, found.log_answerable]) == pytest.approx(0.5)


def test_a_weighted_mean_averages_probabilities():
    one, two = np.log(np.float32([0.2, 0.8])), np.log(np.float32([0.6, 0.4]))
    mean = weighted_mean([Probabilities(one, two, 4.0), Probabilities(two, one, 0.0)], [3, 1])
    assert np.exp([*mean.start, *mean.end]) == pytest.approx([0.3, 0.7, 0.5, 0.5])
    assert mean.no_answer == 3
