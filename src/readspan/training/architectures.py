"""Build a network from the name and settings that a recipe or a model folder gives."""

from dataclasses import asdict
from typing import Any

from torch import nn

from readspan.errors import ReadspanError
from readspan.networks.compact import CompactQANet, CompactSettings


def build_network(
    architecture: str, settings: dict[str, Any], dimensions: int, dropout: float = 0.0
) -> tuple[nn.Module, dict[str, Any]]:
    """Give the network, and its settings with the defaults filled in."""
    if architecture != "compact":
        raise ReadspanError(f"There is no architecture {architecture!r}. Use compact.")
    known = asdict(CompactSettings())
    for key, value in settings.items():
        if key not in known:
            raise ReadspanError(f"The network has no setting {key!r}. It has {', '.join(known)}.")
        if type(value) not in (int, type(known[key])):
            raise ReadspanError(f"network.{key} must be a number like {known[key]}, not {value!r}.")
    try:
        complete = CompactSettings(**settings)
    except ValueError as error:
        raise ReadspanError(f"The network's {error}.") from error
    return CompactQANet(complete, dimensions, dropout), asdict(complete)
