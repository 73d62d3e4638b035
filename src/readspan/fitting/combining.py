"""Combine models into one: by a weighted mean of their probabilities, or by a vote."""

import math
from collections.abc import Sequence
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from statistics import fmean

from readspan.datasets.examples import Example
from readspan.errors import ReadspanError
from readspan.evaluation.metrics import f1
from readspan.fitting.calibrating import calibrated, fit, observe
from readspan.fitting.remembering import RememberingOpener
from readspan.models.manifest import Model, Voter
from readspan.models.storing import check_no_model, store_model, with_full_paths
from readspan.outputs import claim_folder
from readspan.reading.calibration import Calibration
from readspan.text.windows import Windowing

# A member's weight is halved or doubled only for a gain in F1 that chance would rarely give.
_LEAST_GAIN = 0.002
_SEARCH_ROUNDS = 3


class Method(StrEnum):
    weighted = "weighted"
    mean = "mean"
    vote = "vote"


class EnsembleBuilder:
    """Models to combine in several ways. Each network reads a question only once for them all."""

    def __init__(self, members: Sequence[Model]) -> None:
        if len(members) < 2:
            raise ReadspanError("An ensemble needs at least two models.")
        if named := next((member.pretrained for member in members if member.pretrained), None):
            raise ReadspanError(f"An ensemble takes readspan's own networks, not {named.name}.")
        if any(member.cascade for member in members):
            raise ReadspanError("An ensemble takes readspan's own networks, not best's cascade.")
        self._members = [with_full_paths(member) for member in members]
        self.opener = RememberingOpener()

    def combine(
        self, method: Method, dev: Sequence[Example], weights: Sequence[float] | None = None
    ) -> Model:
        """Give a model fitted on dev, whose files are still the members' own."""
        count = len(self._members)
        if weights is not None:
            if method is not Method.weighted:
                raise ReadspanError("--weights goes with --method weighted.")
            if len(weights) != count or not all(0 < weight < math.inf for weight in weights):
                raise ReadspanError(f"Give {count} weights above 0, one for each model.")
        elif method is Method.weighted:
            weights = self._search_weights(dev)
        draft = self._vote() if method is Method.vote else self._mean(weights or [1.0] * count)
        return calibrated(self.opener.opened(draft), dev)

    def write(
        self,
        method: Method,
        dev: Sequence[Example],
        out: Path,
        weights: Sequence[float] | None = None,
    ) -> Model:
        """Write a self-contained model. Without `weights`, a weighted one searches for them."""
        with claim_folder(out):
            check_no_model(out)
            return store_model(self.combine(method, dev, weights), out)

    def has_the_networks_of(self, model: Model) -> bool:
        own = [network.graph.sha256 for member in self._members for network in member.networks]
        return own == [network.graph.sha256 for network in model.networks]

    def _mean(self, weights: Sequence[float]) -> Model:
        first, networks = self._members[0], []
        for member, weight in zip(self._members, weights, strict=True):
            total = sum(network.share for network in member.networks) * sum(weights)
            networks += [
                replace(
                    n,
                    share=weight * n.share / total,
                    vectors=member.vectors_of(n),
                    text_version=member.text_version_of(n),
                )
                for n in member.networks
            ]
        windowing = Windowing.shared_by([member.windowing for member in self._members])
        # Members that abstain by their null tokens alone do so together too.
        by_null = all(m.calibration.threshold is None and not m.voters for m in self._members)
        calibration = Calibration(threshold=None if by_null else 0.0)
        # A ranker weighs a network's own log-odds, which a mean of like networks keeps.
        return replace(
            Model(first.folder, first.vectors, windowing, networks, calibration),
            text_version=max(member.text_version for member in self._members),
            prior_weight=fmean((member.prior_weight for member in self._members), weights),
            ranker=first.ranker,
        )

    def _vote(self) -> Model:
        voters = [
            voter
            for member in self._members
            for voter in member.voters
            or [Voter(len(member.networks), member.windowing, member.calibration)]
        ]
        mean = self._mean([1.0] * len(self._members))
        return replace(mean, voters=voters, calibration=Calibration(threshold=None), ranker=None)

    def _search_weights(self, dev: Sequence[Example]) -> list[float]:
        """Climb from equal weights, a member at a time."""

        def merit(weights: list[float]) -> float:
            draft = self._mean(weights)
            outcomes = observe(self.opener.open(draft), dev, top_k=1)
            calibration = fit(outcomes, fits_threshold=draft.calibration.threshold is not None)
            return fmean([f1(o.reply(calibration), o.example) for o in outcomes] or [0])

        weights = [1.0] * len(self._members)
        best = merit(weights)
        for _ in range(_SEARCH_ROUNDS):
            before = weights
            for index in range(len(weights)):
                for factor in (2.0, 0.5):
                    tried = [w * factor if i == index else w for i, w in enumerate(weights)]
                    if (score := merit(tried)) > best + _LEAST_GAIN:
                        weights, best = tried, score
                        break
            if weights == before:
                break
        return weights
