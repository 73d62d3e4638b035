"""Logistic and softmax regression, with an L2 penalty around prior weights."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

Named = Mapping[str, float]

# The weight of the L2 penalty on leaving the starting weights. It steadies a fit on few questions.
PRIOR_STRENGTH = 1.0
_ROUNDS = 25


def regress(values: Array, truths: Array, prior: Array, strength: float) -> Array:
    """Fit weights for (rows, features) values by Newton's method, with a Gaussian prior."""
    # From zero, where the curvature is greatest, Newton's steps do not overshoot.
    weights = np.zeros(len(prior))
    for _ in range(_ROUNDS):
        chances = (1 + np.tanh(values @ weights / 2)) / 2
        gradient = values.T @ (chances - truths) + strength * (weights - prior)
        curvature = (values.T * chances * (1 - chances)) @ values
        weights -= np.linalg.solve(curvature + strength * np.eye(len(prior)), gradient)
    return weights


def regress_choice(lists: list[tuple[Array, Array]], prior: Array, strength: float) -> Array:
    """Fit weights whose softmax over each list's rows falls on those that are marked as right."""
    weights = np.zeros(len(prior))
    for _ in range(_ROUNDS):
        gradient, curvature = strength * (weights - prior), strength * np.eye(len(prior))
        for values, truths in lists:
            merits = values @ weights
            shares = np.exp(merits - merits.max()) + 1e-30
            shares /= shares.sum()
            centred = values - shares @ values
            gradient -= (shares * truths) @ centred / (shares @ truths)
            curvature += (centred.T * shares) @ centred
        step = np.linalg.solve(curvature, gradient)
        weights -= step / max(np.abs(step).max(), 1)  # Far from the optimum, a step may overshoot.
    return weights


def regress_named(rows: Sequence[tuple[Named, bool]], start: Named) -> dict[str, float]:
    truths = np.array([truth for _, truth in rows], float)
    if len(set(truths)) < 2:  # Labels of one kind must not teach "never" or "always".
        return dict(start)
    names = names_in([*(row for row, _ in rows), start])
    values, prior = as_rows([row for row, _ in rows], names), as_rows([start], names)[0]
    return by_name(names, regress(values, truths, prior, PRIOR_STRENGTH))


def names_in(rows: Iterable[Named]) -> list[str]:
    return list(dict.fromkeys(chain.from_iterable(rows)))


def as_rows(rows: Sequence[Named], names: Sequence[str]) -> Array:
    return np.array([[row.get(name, 0.0) for name in names] for row in rows])


def by_name(names: Sequence[str], weights: Array) -> dict[str, float]:
    return {name: w for name, w in zip(names, weights.round(4).tolist(), strict=True) if w}
