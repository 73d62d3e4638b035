"""Compare two systems on the same questions, with a paired bootstrap."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean, pstdev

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
    theirs, differences = official_scores(examples, other), {}
    for name, measure in (("exact", exact_match), ("f1", f1)):
        gains = [measure(one[e.id], e) - measure(other[e.id], e) for e in examples]
        mean = 100 * float(np.mean(gains))
        differences[name] = Difference(theirs[name], mean, *interval(examples, gains))
    return differences


def interval(examples: Sequence[Example], values: Sequence[float]) -> tuple[float, float]:
    """Give the 95% interval, in percent, of the mean of a value for each example."""
    contexts = {text: n for n, text in enumerate(dict.fromkeys(e.context for e in examples))}
    is_grouped = len(contexts) >= _LEAST_CONTEXTS
    groups = [contexts[e.context] if is_grouped else n for n, e in enumerate(examples)]
    totals, sizes, rng = np.bincount(groups, values), np.bincount(groups), np.random.default_rng(0)
    draws = (rng.integers(len(sizes), size=len(sizes)) for _ in range(_RESAMPLES))
    means = [100 * totals[drawn].sum() / sizes[drawn].sum() for drawn in draws]
    low, high = np.percentile(means, [2.5, 97.5]).tolist()
    return low, high


def is_worse(gains: Sequence[float]) -> bool:
    """Whether the mean gain is below zero beyond chance, by a one-sided test at 95%."""
    return bool(gains) and fmean(gains) < -1.645 * pstdev(gains) / len(gains) ** 0.5


def format_comparison(name: str, differences: Mapping[str, Difference]) -> list[str]:
    return [
        f"{label} against {name}, which has {d.other:.2f}: {d.difference:+.2f} "
        f"(95% interval {d.low:+.2f} to {d.high:+.2f}), {d.verdict}"
        for label, d in (("EM", differences["exact"]), ("F1", differences["f1"]))
    ]
