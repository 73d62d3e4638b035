"""Compare two systems on the same questions, with a paired bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from readspan.datasets.examples import Example
from readspan.evaluation.metrics import exact_match, f1, official_scores

_RESAMPLES = 2_000
# Questions on one context go right and wrong together, so whole contexts are drawn. With fewer
# than this many, such draws would give too narrow an interval.
_LEAST_CONTEXTS = 20


@dataclass(frozen=True)
class Difference:
    """This system's score less the other's, with its 95% interval."""

    other: float
    difference: float
    low: float
    high: float

    @property
    def verdict(self) -> str:
        return "better" if self.low > 0 else "worse" if self.high < 0 else "undecided"


def compare(
    examples: Sequence[Example], one: Mapping[str, str], other: Mapping[str, str]
) -> dict[str, Difference]:
    theirs, measures = official_scores(examples, other), {"exact": exact_match, "f1": f1}
    gains = [[m(one[e.id], e) - m(other[e.id], e) for e in examples] for m in measures.values()]
    lows, highs = _bootstrap(examples, gains)
    return {
        name: Difference(theirs[name], 100 * float(np.mean(gain)), low, high)
        for name, gain, low, high in zip(measures, gains, lows, highs, strict=True)
    }


def f1_interval(examples: Sequence[Example], predictions: Mapping[str, str]) -> tuple[float, float]:
    (low,), (high,) = _bootstrap(examples, [[f1(predictions[e.id], e) for e in examples]])
    return low, high


def _bootstrap(
    examples: Sequence[Example], measures: Sequence[Sequence[float]]
) -> tuple[list[float], list[float]]:
    """Give the lower and the upper ends, in percent, of each measure's mean over the examples."""
    contexts = {text: n for n, text in enumerate(dict.fromkeys(e.context for e in examples))}
    is_grouped = len(contexts) >= _LEAST_CONTEXTS
    groups = [contexts[e.context] if is_grouped else n for n, e in enumerate(examples)]
    # One row for each measure's total in each group, and a last for the group's size.
    totals = np.array([*(np.bincount(groups, each) for each in measures), np.bincount(groups)])
    rng, count = np.random.default_rng(0), totals.shape[1]
    draws = np.array([totals[:, rng.integers(count, size=count)].sum(1) for _ in range(_RESAMPLES)])
    lows, highs = np.percentile(100 * draws[:, :-1] / draws[:, -1:], [2.5, 97.5], axis=0).tolist()
    return lows, highs


def format_comparison(name: str, differences: Mapping[str, Difference]) -> list[str]:
    return [
        f"{label} against {name}, which has {d.other:.2f}: {d.difference:+.2f} "
        f"(95% interval {d.low:+.2f} to {d.high:+.2f}), {d.verdict}"
        for label, d in (("EM", differences["exact"]), ("F1", differences["f1"]))
    ]
