"""A network with its optimisers: one step of learning, and the state that resumes it."""

from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from readspan.errors import ReadspanError
from readspan.networks.interface import Outputs
from readspan.training.batches import Batch
from readspan.training.hardware import Hardware
from readspan.training.muon import Muon
from readspan.training.recipe import Recipe

# Muon takes linear layers at least this wide both ways; AdamW takes the rest.
_SMALLEST_MUON_SIDE = 64
_SKIMMER_WEIGHT = 0.5


class Learner:
    def __init__(self, network: nn.Module, recipe: Recipe, hardware: Hardware) -> None:
        self.network = network.to(hardware.device).train()
        self._recipe, self._hardware = recipe, hardware
        self._names: dict[Tensor, str] = {p: name for name, p in network.named_parameters()}
        matrices = [
            layer.weight
            for layer in network.modules()
            if isinstance(layer, nn.Linear) and min(layer.weight.shape) >= _SMALLEST_MUON_SIDE
        ]
        others = [p for p in network.parameters() if not any(p is m for m in matrices)]
        groups = [
            {"params": [p for p in others if p.dim() > 1], "weight_decay": recipe.weight_decay},
            {"params": [p for p in others if p.dim() <= 1], "weight_decay": 0.0},
        ]
        self._optimisers: list[torch.optim.Optimizer] = [
            torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)
        ]
        if matrices:
            dtype = torch.bfloat16 if hardware.dtype == torch.bfloat16 else torch.float32
            self._optimisers.append(Muon(matrices, 0.0, recipe.weight_decay, dtype))
        # Small gradients vanish in float16 unless the loss is scaled up.
        self._scaler = torch.GradScaler(
            hardware.device.type, enabled=hardware.dtype == torch.float16
        )

    def step(self, batch: Batch, learning_rate: float) -> dict[str, float]:
        """Learn from one batch, and give its losses."""
        device, dtype = self._hardware.device, self._hardware.dtype
        with torch.autocast(device.type, dtype, enabled=dtype != torch.float32):
            outputs = self.network(batch.inputs)
        span, no_answer = losses(outputs, batch)
        loss = span + self._recipe.no_answer_weight * no_answer
        if not loss.isfinite():
            raise ReadspanError("Training diverged. Start again with a lower learning_rate.")
        self.network.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        for optimiser in self._optimisers:
            self._scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(self.network.parameters(), self._recipe.clip_norm, foreach=True)
        for optimiser in self._optimisers:
            for group in optimiser.param_groups:
                group["lr"] = learning_rate
            self._scaler.step(optimiser)
        self._scaler.update()
        return {"total": loss.item(), "span": span.item(), "no_answer": no_answer.item()}

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Give the tensors, by name, and the plain values that `restore` needs."""
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for optimiser in self._optimisers:
            for parameter, state in optimiser.state.items():
                tensors |= {f"optimiser/{self._names[parameter]}/{k}": v for k, v in state.items()}
        return tensors, self._scaler.state_dict()

    def restore(self, tensors: dict[str, Tensor], scaler: dict[str, Any]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

        self.network.load_state_dict(under("network/"))
        for optimiser in self._optimisers:
            for parameter in (p for group in optimiser.param_groups for p in group["params"]):
                state = under(f"optimiser/{self._names[parameter]}/")
                optimiser.state[parameter] = {
                    key: value.to(parameter.device, copy=True) for key, value in state.items()
                }
        if scaler:
            self._scaler.load_state_dict(scaler)


def losses(outputs: Outputs, batch: Batch) -> tuple[Tensor, Tensor]:
    """Give the cross-entropy of the span, 0 without an answer, and that of no answer."""
    start = outputs.start.gather(1, batch.spans[:, :1])[:, 0]
    end = outputs.end.gather(1, batch.spans[:, 1:])[:, 0]
    span = -((start + end) * batch.span_weights).mean()
    if outputs.sentence is not None:
        sentence = outputs.sentence.gather(1, batch.spans[:, :1])[:, 0]
        span = span - _SKIMMER_WEIGHT * (sentence * batch.span_weights).mean()
    return span, functional.binary_cross_entropy_with_logits(outputs.no_answer, batch.no_answer)
