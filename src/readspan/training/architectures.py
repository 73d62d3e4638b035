"""Build a network from the name and settings that a recipe or a model folder gives."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

import msgspec
from torch import nn

from readspan.errors import ReadspanError, explained
from readspan.networks.bidaf import BiDAF, BiDAFSettings, CharacterBiDAF
from readspan.networks.compact import CompactQANet, CompactSettings
from readspan.networks.interface import Dropouts
from readspan.networks.qanet import QANet, QANetSettings
from readspan.networks.qanet_conv import ConvolutionalQANet

_ARCHITECTURES: dict[str, tuple[Callable[[Any, int, Dropouts], nn.Module], Any]] = {
    "compact": (CompactQANet, CompactSettings),
    "bidaf": (BiDAF, BiDAFSettings),
    "bidaf-char": (CharacterBiDAF, BiDAFSettings),
    "qanet": (QANet, QANetSettings),
    "qanet-conv": (ConvolutionalQANet, QANetSettings),
}


def build_network(
    architecture: str,
    settings: dict[str, Any],
    dimensions: int,
    dropouts: Dropouts | None = None,
    text_version: int = 1,
) -> tuple[nn.Module, dict[str, Any]]:
    """Give the network, and its settings with the defaults filled in."""
    if architecture not in _ARCHITECTURES:
        names = ", ".join(_ARCHITECTURES)
        raise ReadspanError(f"There is no architecture {architecture!r}. Use one of {names}.")
    make_network, make_settings = _ARCHITECTURES[architecture]
    known = asdict(make_settings())
    if unknown := settings.keys() - known.keys():
        raise ReadspanError(
            f"The network has no setting {min(unknown)!r}. It has {', '.join(known)}."
        )
    try:
        complete = msgspec.convert(settings, make_settings)
    except msgspec.ValidationError as error:
        raise ReadspanError(f"The network's {explained(error)}.") from error
    network = make_network(complete, dimensions, dropouts or Dropouts())
    if text_version > 1 and isinstance(network, CompactQANet):
        network.see_layout()
    return network, asdict(complete)
