"""A network with its optimisers: one step of learning, and the state that resumes it."""

import copy
import warnings
from collections.abc import Callable
from typing import Any, cast

import torch
from torch import Tensor, nn
from torch.nn import functional

from readspan.networks.interface import Outputs
from readspan.training.batches import Batch
from readspan.training.hardware import Hardware
from readspan.training.optimisers import build_optimisers
from readspan.training.recipe import Recipe

_SKIMMER_WEIGHT = 0.5
_MOST_SHAPES = 32


class Learner:
    """`network` is the one that learns. `averaged`, its moving average or itself, is shipped."""

    def __init__(self, network: nn.Module, recipe: Recipe, hardware: Hardware) -> None:
        self.recipe, self.hardware, self.group = recipe, hardware, hardware.group
        self.network = network.to(hardware.device).train()
        self._forward = self.group.share_gradients(network)
        self._compiled = _compiled(self._forward, hardware) if recipe.compile else None
        self.averaged = copy.deepcopy(network).eval() if recipe.average_decay else network
        self._names: dict[Tensor, str] = {p: name for name, p in network.named_parameters()}
        self._optimisers = build_optimisers(network, recipe, hardware.dtype)
        # Small gradients vanish in float16 unless the loss is scaled up.
        self._scaler = torch.GradScaler(
            hardware.device.type, enabled=hardware.dtype == torch.float16
        )

    def step(self, batch: Batch, learning_rate: float, step: int) -> dict[str, Tensor]:
        """Learn from this process's part of a batch, and give the whole batch's losses."""
        with self.hardware.autocast():
            outputs = self._outputs(batch.inputs)
        # The group's parts may differ in size by one, and each example must count the same.
        share = self.group.size / self.recipe.batch_size
        span, no_answer = (share * each.sum() for each in losses(outputs, batch))
        loss = span + self.recipe.no_answer_weight * no_answer
        means = self.group.mean(torch.stack([loss, span, no_answer]).detach())
        self.network.zero_grad()
        torch.autograd.backward(self._scaler.scale(loss))
        for optimiser in self._optimisers:
            self._scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(self.network.parameters(), self.recipe.clip_norm, foreach=True)
        for optimiser in self._optimisers:
            for settings in optimiser.param_groups:
                settings["lr"] = learning_rate
            self._scaler.step(optimiser)
        self._scaler.update()
        if self.averaged is not self.network:
            self._update_average(step)
        return dict(zip(("total", "span", "no_answer"), means.unbind(), strict=True))

    def _outputs(self, inputs: Any) -> Outputs:
        if self._compiled:
            try:
                torch.compiler.cudagraph_mark_step_begin()
                return cast(Outputs, self._compiled(inputs))
            except Exception as error:  # Each of the compiler's layers raises its own.
                warnings.warn(
                    f"Compiling failed, so the run goes on without: {error}", stacklevel=1
                )
                self._compiled = None
        return cast(Outputs, self._forward(inputs))

    @torch.no_grad()
    def _update_average(self, step: int) -> None:
        # Without the cap, 37% of the random first weights would be left after 10,000 steps.
        decay = min(self.recipe.average_decay, (1 + step) / (10 + step))
        torch._foreach_lerp_([*self.averaged.parameters()], [*self.network.parameters()], 1 - decay)

    def state(self) -> tuple[dict[str, Tensor], dict[str, Any]]:
        """Give the tensors, by name, and the plain values that `restore` needs."""
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        if self.averaged is not self.network:
            tensors |= {
                f"average/{name}": value for name, value in self.averaged.state_dict().items()
            }
        for optimiser in self._optimisers:
            for parameter, state in optimiser.state.items():
                tensors |= {f"optimiser/{self._names[parameter]}/{k}": v for k, v in state.items()}
        return tensors, self._scaler.state_dict()

    def restore(self, tensors: dict[str, Tensor], scaler: dict[str, Any]) -> None:
        def under(prefix: str) -> dict[str, Tensor]:
            return {k.removeprefix(prefix): v for k, v in tensors.items() if k.startswith(prefix)}

        self.network.load_state_dict(under("network/"))
        if self.averaged is not self.network:
            self.averaged.load_state_dict(under("average/"))
        for optimiser in self._optimisers:
            for parameter in (p for each in optimiser.param_groups for p in each["params"]):
                state = under(f"optimiser/{self._names[parameter]}/")
                optimiser.state[parameter] = {
                    key: value.to(parameter.device, copy=True) for key, value in state.items()
                }
        if scaler:
            self._scaler.load_state_dict(scaler)


def _compiled(network: nn.Module, hardware: Hardware) -> Callable[[Any], Any] | None:
    """Record each shape of batch as a CUDA graph, whose operators are launched as one."""
    if hardware.device.type != "cuda":
        warnings.warn("compile needs a CUDA device, so the run goes on without.", stacklevel=1)
        return None
    torch._dynamo.config.recompile_limit = _MOST_SHAPES
    return torch.compile(network, mode="reduce-overhead", dynamic=False)


def losses(outputs: Outputs, batch: Batch) -> tuple[Tensor, Tensor]:
    """Give each example's cross-entropy of the span, 0 without an answer, and that of no answer.

    With a null token, the two add up to the cross-entropy of the start and of the end.
    """
    starts, ends = batch.spans[:, :1], batch.spans[:, 1:]
    likelihood = outputs.start.gather(1, starts) + outputs.end.gather(1, ends)
    if batch.edges is not None:
        said = torch.stack([outputs.start, outputs.end], 1)
        likelihood = (batch.edges * said).sum((1, 2))[:, None]
    if outputs.sentence is not None:
        likelihood = likelihood + _SKIMMER_WEIGHT * outputs.sentence.gather(1, starts)
    log_odds = outputs.no_answer[:, None] if outputs.null is None else outputs.null
    truth = batch.no_answer[:, None].expand_as(log_odds)
    no_answer = functional.binary_cross_entropy_with_logits(log_odds, truth, reduction="none")
    return -likelihood[:, 0] * batch.span_weights, no_answer.sum(1)
