"""A backend whose probabilities are a weighted mean of others'."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from statistics import fmean
from typing import Self

import numpy as np
from numpy.typing import NDArray

from readspan.reading.backends import AskedWindow, Backend, Probabilities
from readspan.reading.backends.kernel import KernelBackend
from readspan.reading.finder import Found
from readspan.text.blocks import Context
from readspan.text.windows import Windowing


@dataclass
class MeanBackend(Backend):
    """Its members cut a context into the same tokens and windows."""

    members: Sequence[Backend]
    shares: Sequence[float]

    def __post_init__(self) -> None:
        self.windowing = self.members[0].windowing

    def adjusted(self, windowing: Windowing, *, whole_words: bool) -> Self:
        members = [member.adjusted(windowing, whole_words=whole_words) for member in self.members]
        return replace(self, members=members)

    def windows(self, question: str, context: Context) -> Iterator[AskedWindow]:
        for each in zip(*(m.windows(question, context) for m in self.members), strict=True):
            read, matched = partial(self._read, each), partial(self._matched_rarity, each)
            yield replace(each[0], read=read, matched_rarity=matched)

    def find_at_once(
        self, pairs: Sequence[tuple[str, Context]], top_k: int, prior_weight: float
    ) -> Iterable[Found | None]:
        first, total = self.members[0], sum(self.shares)
        if not (isinstance(first, KernelBackend) and all(map(first.can_join, self.members))):
            return super().find_at_once(pairs, top_k, prior_weight)
        shares = zip(self.members, [share / total for share in self.shares], strict=True)
        return first.find_with(shares, pairs, top_k, prior_weight)

    def _read(self, each: Sequence[AskedWindow]) -> Probabilities:
        return weighted_mean([window.read() for window in each], self.shares)

    def _matched_rarity(self, each: Sequence[AskedWindow]) -> float:
        return fmean([window.matched_rarity() for window in each], self.shares)


def weighted_mean(members: Sequence[Probabilities], shares: Sequence[float]) -> Probabilities:
    """Average networks' start probabilities, and their end probabilities.

    Where every member has a null token, it is one more place in those means. Otherwise the
    log-odds of no answer are averaged apart.
    """
    weights = np.array(shares, np.float32) / np.float32(sum(shares))
    edges = np.array([(member.start, member.end) for member in members])  # (members, 2, length)
    nulls = [member.null for member in members if member.null is not None]
    if len(nulls) < len(members):
        start, end = _log_mean(edges, weights)
        return Probabilities(start, end, float(weights @ [m.no_answer for m in members]))
    log_odds = np.array(nulls)[:, :, None]
    # (2, 1 + length): the null token and then the context's, as each member's softmax has them.
    mean = _log_mean(np.concatenate([log_odds, edges], 2) - np.logaddexp(0, log_odds), weights)
    elsewhere = np.logaddexp.reduce(mean[:, 1:], axis=1)
    start, end = mean[:, 1:] - elsewhere[:, None]
    null = mean[:, 0] - elsewhere
    return Probabilities(start, end, float(null.sum()), null)


def _log_mean(logs: NDArray[np.float32], weights: NDArray[np.float32]) -> NDArray[np.float32]:
    mean: NDArray[np.float32] = np.logaddexp.reduce(logs + np.log(weights)[:, None, None])
    return mean
