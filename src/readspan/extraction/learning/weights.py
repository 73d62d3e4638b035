"""Fit the weights by which a field's proposals compete, with each other and with "none"."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from readspan.extraction.proposals import Proposal

# With nothing learned, the reader decides.
_PRIOR = {"bias": -6.0, "reader touches": 0.7, "reader agrees": 0.7, "reader's score": 0.5}
_PULL = 0.3
_ROUNDS, _RATE = 120, 0.15


@dataclass(frozen=True)
class Case:
    """One document's proposals for one field."""

    proposals: Sequence[Proposal]
    # For each true value, the proposals that are it. Any of them will do: which, is learned.
    right: Sequence[Sequence[int]]
    wrong: Sequence[int]  # The rest are nearly right, and teach nothing.


def fit_weights(cases: Sequence[Case], *, many: bool) -> dict[str, float]:
    """Each true value must beat the wrong ones and "none". Where none is left, "none" must win."""
    seen = Counter(n for case in cases for n in {n for p in case.proposals for n in p.features})
    # What only one document has would be learned by heart.
    names = sorted({*_PRIOR, *(name for name, count in seen.items() if count > 1)})
    places = {name: at for at, name in enumerate(names)}
    proposals = [proposal for case in cases for proposal in case.proposals]
    entries = [
        (row, places[name], value)
        for row, proposal in enumerate(proposals)
        for name, value in (*proposal.features.items(), ("bias", 1.0))
        if name in places
    ]
    prior = np.array([_PRIOR.get(name, 0.0) for name in names])
    if not entries:
        return dict(_PRIOR)
    rows, columns, values = map(np.array, zip(*entries, strict=True))
    members, contests, is_winner = _contests(cases, none=len(proposals), many=many)
    weights, momentum, size = prior.copy(), np.zeros(len(names)), np.zeros(len(names))
    for step in range(_ROUNDS):  # Adam, on the whole set.
        merits = np.bincount(rows, values * weights[columns], len(proposals) + 1)
        odds = np.exp(merits[members].clip(-50, 50))
        excess = _shares(odds, contests) - _shares(odds * is_winner, contests)
        by_proposal = np.bincount(members, excess, len(merits))
        gradient = np.bincount(columns, values * by_proposal[rows], len(names))
        gradient += _PULL * (weights - prior)
        momentum, size = 0.8 * momentum + 0.2 * gradient, 0.95 * size + 0.05 * gradient**2
        weights -= _RATE * (1 - step / _ROUNDS) * momentum / (np.sqrt(size) + 0.02)
    return {n: w for n, w in zip(names, weights.round(3).tolist(), strict=True) if abs(w) >= 0.01}


def _contests(cases: Sequence[Case], none: int, *, many: bool) -> Sequence[NDArray[np.intp]]:
    """List each contest's members: their proposals, the contest's number, and whether they win."""
    listed, first, number = list[tuple[int, int, int]](), 0, 0
    for case in cases:
        winners = [[first + at for at in right] for right in case.right if right]
        for own in winners + [[none]] * (many or not case.right):
            losers = {*(first + at for at in case.wrong), none} - set(own)
            listed += [(at, number, at in own) for at in (*own, *sorted(losers))]
            number += 1
        first += len(case.proposals)
    return list(np.array(listed, np.intp).reshape(-1, 3).T)


def _shares(odds: NDArray[np.float64], contests: NDArray[np.intp]) -> NDArray[np.float64]:
    return odds / np.bincount(contests, odds)[contests]
