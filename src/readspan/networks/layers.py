"""Layers that networks share. States are (batch, length, width); masks follow `interface`."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

# Low enough to vanish in a softmax, and still finite in half precision.
HIDDEN = -1e4


def hide_padding(logits: Tensor, mask: Tensor | None) -> Tensor:
    """Take padding out of a softmax over the last axis of (batch, ..., length) logits."""
    if mask is None:
        return logits
    return logits.masked_fill(~mask.view(mask.shape[0], *[1] * (logits.dim() - 2), -1), HIDDEN)


def padding_bias(mask: Tensor | None) -> Tensor | None:
    """Give the (batch, 1, 1, length) bias that keeps attention off the padding."""
    return None if mask is None else (~mask * HIDDEN)[:, None, None]


class ChannelDropout(nn.Module):
    """Drops the same channels all along a sequence: far fewer random numbers than plain dropout."""

    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, states: Tensor) -> Tensor:
        if not self.training or not self.rate:
            return states
        kept = torch.rand_like(states[:, :1], dtype=torch.float32) >= self.rate
        return states * (kept / (1 - self.rate)).to(states.dtype)


class SeparableConv(nn.Module):
    """A depthwise convolution along the sequence, then a pointwise mix of channels."""

    def __init__(self, width: int, kernel: int) -> None:
        super().__init__()
        # Two-dimensional, since torch and ONNX Runtime have fast channels-last kernels only there.
        self.depthwise = nn.Conv2d(
            width, width, (1, kernel), padding=(0, kernel // 2), groups=width, bias=False
        )
        self.pointwise = nn.Linear(width, width)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        if mask is not None:
            # Else the tokens beside the padding would depend on the rest of the batch.
            states = states * mask.unsqueeze(-1)
        image = self.depthwise(states.unsqueeze(1).permute(0, 3, 1, 2))
        return functional.relu(self.pointwise(image.permute(0, 2, 3, 1).squeeze(1)))


class SelfAttention(nn.Module):
    """Multi-head attention with a (batch, heads, length, length) bias added to its logits."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.queries_keys_values = nn.Linear(width, 3 * width)
        self.output = nn.Linear(width, width)
        self.attend: Callable[[Tensor, Tensor | None, int], Tensor] = attend  # Export fuses it.

    def forward(self, states: Tensor, bias: Tensor | None) -> Tensor:
        attended = self.attend(self.queries_keys_values(states), bias, self.heads)
        output: Tensor = self.output(attended)
        return output


def attend(projected: Tensor, bias: Tensor | None, heads: int) -> Tensor:
    """Attend with queries, keys and values that stand side by side, (batch, length, 3·width)."""
    # Written out: on a CPU, torch's fused attention is several times slower in bfloat16.
    queries, keys, values = projected.unflatten(2, (3, heads, -1)).permute(2, 0, 3, 1, 4).unbind(0)
    logits = (queries * queries.shape[-1] ** -0.5) @ keys.transpose(2, 3)
    weights = (logits if bias is None else logits + bias.to(logits.dtype)).softmax(-1)
    return torch.matmul(weights, values).transpose(1, 2).flatten(2)


class FeedForward(nn.Sequential):
    def __init__(self, width: int, hidden: int) -> None:
        super().__init__(nn.Linear(width, hidden), nn.ReLU(), nn.Linear(hidden, width))
