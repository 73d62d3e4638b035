"""Answer with a torch network as it stands, by the same path as with an exported one."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from readspan.datasets.examples import Example
from readspan.networks.interface import Inputs
from readspan.reading.backend import Backend, Probabilities
from readspan.reading.fitting import fit, observe
from readspan.scoring.metrics import official_scores


class TorchNetwork:
    """Put the network in evaluation mode first."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network

    @torch.no_grad()
    def __call__(self, inputs: Mapping[str, NDArray[np.generic]]) -> Probabilities:
        device = next(self._network.parameters()).device
        batch = {name: torch.from_numpy(array[None]).to(device) for name, array in inputs.items()}
        start, end, no_answer, _ = self._network(Inputs(**batch))
        return Probabilities(start[0].cpu().numpy(), end[0].cpu().numpy(), float(no_answer[0]))


def interim_scores(backend: Backend, dev: Sequence[Example]) -> dict[str, float]:
    """Score with a threshold fitted on the spot, and also as if the network never abstained.

    A network learns to find spans before it learns to abstain, so the latter shows progress first.
    """
    outcomes = observe(backend, dev)
    calibration = fit(outcomes)
    predictions = {example.id: "" for example in dev}
    for outcome in outcomes:
        if outcome.is_answered(calibration):
            best = outcome.decoded.spans[0]
            predictions[outcome.example.id] = outcome.example.context[best.start : best.end]
    official = official_scores(dev, predictions)
    scores = {name: official[name] for name in ("f1", "exact", "AvNA")}
    if answerable := [outcome.f1s[0] for outcome in outcomes if outcome.example.references]:
        scores["always_answering_f1"] = 100 * fmean(answerable)
    return scores
