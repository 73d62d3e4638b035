"""Answer with a torch network as it stands, by the same path as with an exported one."""

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import NDArray
from torch import nn

from readspan.networks.interface import Inputs
from readspan.reading.backends import Probabilities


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
