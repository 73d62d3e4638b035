"""The report's variant of QANet, whose attention heads ask with a phrase and not only a word."""

import torch
from torch import Tensor, nn

from readspan.networks.layers import attend, padding_bias
from readspan.networks.qanet import QANet


class ConvolutionalAttention(nn.Module):
    """The heads make their queries with kernels of 1, 3, 5 and so on. The rest is pointwise."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.queries = nn.ModuleList(
            nn.Conv1d(width, width // heads, 2 * reach + 1, padding=reach) for reach in range(heads)
        )
        self.keys_values = nn.Linear(width, 2 * width)
        self.output = nn.Linear(width, width)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        # Padding must be zero, or the queries beside it would depend on the rest of the batch.
        by_channel = (states if mask is None else states * mask.unsqueeze(-1)).transpose(1, 2)
        queries = [head(by_channel).transpose(1, 2) for head in self.queries]
        projected = torch.cat([*queries, self.keys_values(states)], dim=-1)
        output: Tensor = self.output(attend(projected, padding_bias(mask), len(self.queries)))
        return output


class ConvolutionalQANet(QANet):
    def make_attention(self) -> nn.Module:
        return ConvolutionalAttention(self.settings.width, self.settings.heads)
