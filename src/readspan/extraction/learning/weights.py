"""Fit the weights that score a field's proposals. "None" always scores 0."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from readspan.extraction.proposals import FEATURES, RETIRED, Proposals, Weights

# These weights give the scores that the field has with nothing learned.
_PRIOR = {"bias": -6.0, "pooled": 2.0, "unparsed": -1.0}
# How hard weights are pulled to those: a rare feature's, and that of one in over a fifth of the
# proposals. People check the hardest cells first, and a few of those must not move every cell.
_PULL, _FIRM_PULL = 0.3, 3.0
_FEW = 8  # With fewer documents than this, all weights are pulled harder.
_ROUNDS, _RATE = 60, 0.25
_RIVALS = 30


@dataclass(frozen=True)
class Case:
    """One document's proposals for one field."""

    proposals: Proposals
    # For each true value, the proposals that match it. It is enough that one of them wins.
    right: Sequence[Sequence[int]]
    wrong: Sequence[int]  # Proposals that are nearly right are in neither list.


def with_rivals_only(cases: Sequence[Case], *, many: bool) -> list[Case]:
    """For speed, keep only the wrong proposals that rank high before or after a rough fit."""
    if all(len(case.wrong) <= 2 * _RIVALS for case in cases):
        return list(cases)
    fits = Weights(_PRIOR), Weights(fit_weights(cases, many=many, rounds=_ROUNDS // 4))

    def rivals(case: Case) -> list[int]:
        wrong = np.array(case.wrong, np.intp)
        best = (wrong[np.argsort(-case.proposals.merits(each)[wrong])[:_RIVALS]] for each in fits)
        return sorted({at for each in best for at in each.tolist()})

    return [_without_unused(replace(case, wrong=rivals(case))) for case in cases]


def fit_weights(cases: Sequence[Case], *, many: bool, rounds: int = _ROUNDS) -> dict[str, float]:
    """Fit weights so that true values beat "none", and "none" beats the wrong values."""
    sets, start = [case.proposals for case in cases], Weights(_PRIOR)
    firsts = np.cumsum([0, *(len(each.mentions) for each in sets)])
    seen = np.zeros(len(FEATURES), np.intp)
    for each in sets:
        seen[each.features] += 1  # Once, however often the document has a feature.
    seen[start.numbers] = 2
    seen[[FEATURES[name] for name in RETIRED]] = 0
    # A feature of only one document would just memorise that document.
    numbers = np.flatnonzero(seen > 1)
    features = np.concatenate([each.features for each in sets])
    is_used = seen[features] > 1
    rows = np.concatenate([each.rows + at for each, at in zip(sets, firsts, strict=False)])[is_used]
    values = np.concatenate([each.values for each in sets])[is_used].astype(float)
    columns = (np.cumsum(seen > 1) - 1)[features[is_used]]
    prior = np.zeros(len(numbers))
    prior[np.searchsorted(numbers, start.numbers)] = start.values
    members, contests, is_winner = _contests(cases, firsts.tolist(), many=many)
    is_common = np.bincount(columns, minlength=len(prior)) > firsts[-1] / 5
    pull = np.where(is_common, _FIRM_PULL, _PULL) * max(_FEW / len(cases), 1) ** 2
    weights, momentum, size = prior.copy(), np.zeros(len(prior)), np.zeros(len(prior))
    for step in range(rounds):  # Adam, on the whole set.
        merits = np.bincount(rows, values * weights[columns], firsts[-1] + 1)
        odds = np.exp(merits[members].clip(-50, 50))
        excess = _shares(odds, contests) - _shares(odds * is_winner, contests)
        by_proposal = np.bincount(members, excess, len(merits))
        of_data = np.bincount(columns, values * by_proposal[rows], len(prior))
        gradient = of_data + pull * (weights - prior)
        momentum, size = 0.8 * momentum + 0.2 * gradient, 0.95 * size + 0.05 * gradient**2
        weights -= _RATE * (1 - step / rounds) * momentum / (np.sqrt(size) + 0.02)
    names = list(FEATURES)
    pairs = zip(numbers.tolist(), weights.round(3).tolist(), strict=True)
    return dict(sorted((names[number], weight) for number, weight in pairs if abs(weight) >= 0.01))


def _without_unused(case: Case) -> Case:
    own = case.proposals
    used = np.isin(own.rows, [*case.wrong, *(at for right in case.right for at in right)])
    kept = replace(own, rows=own.rows[used], features=own.features[used], values=own.values[used])
    return replace(case, proposals=kept)


def _contests(
    cases: Sequence[Case], firsts: Sequence[int], *, many: bool
) -> Sequence[NDArray[np.intp]]:
    """List each contest's members: their proposals, the contest's number, and whether they win."""
    members, contests, is_winner, none = list[int](), list[int](), list[int](), firsts[-1]
    for case, first in zip(cases, firsts, strict=False):
        winners = [[first + at for at in right] for right in case.right if right]
        for own in winners + [[none]] * (many or not case.right):
            losers = sorted({*(first + at for at in case.wrong), none} - set(own))
            contests += [contests[-1] + 1 if contests else 0] * (len(own) + len(losers))
            members += own + losers
            is_winner += [1] * len(own) + [0] * len(losers)
    return [np.array(each, np.intp) for each in (members, contests, is_winner)]


def _shares(odds: NDArray[np.float64], contests: NDArray[np.intp]) -> NDArray[np.float64]:
    return odds / np.bincount(contests, odds)[contests]
