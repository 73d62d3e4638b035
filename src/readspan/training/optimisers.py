"""The optimisers that a recipe can name."""

import torch
from torch import nn

from readspan.training.muon import Muon
from readspan.training.recipe import Recipe

# Muon takes the matrices of linear layers and LSTMs that are at least this wide both ways.
_SMALLEST_MUON_SIDE = 64


def build_optimisers(
    network: nn.Module, recipe: Recipe, dtype: torch.dtype
) -> list[torch.optim.Optimizer]:
    """Each step sets their rates. For Adam and Adadelta, the weight decay is an L2 penalty."""
    every, decay = list(network.parameters()), recipe.weight_decay
    if recipe.optimiser == "adam":
        return [
            torch.optim.Adam(every, betas=(0.8, 0.999), eps=1e-7, weight_decay=decay, fused=True)
        ]
    if recipe.optimiser == "adadelta":
        return [torch.optim.Adadelta(every, weight_decay=decay)]
    matrices = [
        weight
        for layer in network.modules()
        if isinstance(layer, nn.Linear | nn.LSTM)
        for weight in layer.parameters()
        if weight.dim() == 2 and min(weight.shape) >= _SMALLEST_MUON_SIDE
    ]
    others = [p for p in every if not any(p is matrix for matrix in matrices)]
    groups = [
        {"params": [p for p in others if p.dim() > 1], "weight_decay": decay},
        {"params": [p for p in others if p.dim() <= 1], "weight_decay": 0.0},
    ]
    adamw = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
    dtype = torch.bfloat16 if dtype == torch.bfloat16 else torch.float32
    return [adamw, Muon(matrices, decay, dtype)] if matrices else [adamw]
