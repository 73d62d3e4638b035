"""Logistic regression, and its softmax form, steadied by a pull towards prior weights."""

import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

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
