"""Build a network from the name and settings that a recipe or a model folder gives."""

import pkgutil
import sys
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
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
    if is_users_own(architecture):
        return _users_network(architecture, settings, dimensions, dropouts or Dropouts()), settings
    if architecture not in _ARCHITECTURES:
        names = ", ".join([*_ARCHITECTURES, "module:Class"])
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


def is_users_own(architecture: str) -> bool:
    return ":" in architecture


def reads_features(architecture: str, settings: dict[str, Any]) -> bool:
    """The report's networks read only vectors and characters, unless `match_features` is set."""
    is_reported = architecture in _ARCHITECTURES and architecture != "compact"
    return not is_reported or bool(settings.get("match_features"))


def _users_network(
    architecture: str, settings: dict[str, Any], dimensions: int, dropouts: Dropouts
) -> nn.Module:
    """Call `module:Class` as `Class(dimensions, dropouts, **settings)`."""
    if (here := str(Path.cwd())) not in sys.path:
        sys.path.append(here)
    try:
        network = pkgutil.resolve_name(architecture)(dimensions, dropouts, **settings)
    except (ImportError, AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise ReadspanError(
            f"Cannot build {architecture}: {error}. Put its module in the current folder, and "
            "give its class the arguments dimensions and dropouts, and then the network's settings."
        ) from error
    if not isinstance(network, nn.Module):
        raise ReadspanError(f"{architecture} must be a torch.nn.Module.")
    return network
