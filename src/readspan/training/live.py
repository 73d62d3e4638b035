"""Answer with a torch network as it stands, by the same path as with an exported one."""

from collections.abc import Mapping, Sequence
from statistics import fmean

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from readspan.datasets.examples import Example
from readspan.fitting.calibrating import fit, observe, replies
from readspan.networks.interface import Inputs
from readspan.reading.backends import Probabilities
from readspan.reading.finder import Finder
from readspan.scoring.metrics import official_scores


class TorchNetwork:
    """Put the network in evaluation mode first."""

    def __init__(self, network: nn.Module) -> None:
        self._network = network

    @torch.no_grad()
    def __call__(self, inputs: Mapping[str, NDArray[np.generic]]) -> Probabilities:
        device = next(self._network.parameters()).device
        batch = {name: torch.from_numpy(array[None]).to(device) for name, array in inputs.items()}
        outputs = self._network(Inputs(**batch))
        start, end = outputs.start[0].cpu().numpy(), outputs.end[0].cpu().numpy()
        null = None if outputs.null is None else outputs.null[0].cpu().numpy()
        return Probabilities(start, end, float(outputs.no_answer[0]), null)


def interim_scores(finder: Finder, dev: Sequence[Example], *, null_rule: bool) -> dict[str, float]:
    """Score by the null token or a threshold fitted on the spot, and as if never abstaining.

    A network learns to find spans before it learns to abstain, so the latter shows progress first.
    """
    if not dev:
        return {}
    outcomes = observe(finder, dev, top_k=1)
    calibration = fit(outcomes, fits_threshold=not null_rule)
    official = official_scores(dev, replies(dev, outcomes, calibration))
    scores = {name: official[name] for name in ("f1", "exact", "AvNA")}
    if answerable := [outcome.f1s[0] for outcome in outcomes if outcome.example.references]:
        scores["always_answering_f1"] = 100 * fmean(answerable)
    return scores
