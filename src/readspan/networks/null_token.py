"""How the report's networks say "no answer": by pointing at a token that stands before the text."""

import torch
from torch import Tensor, nn

from readspan.networks.interface import Outputs
from readspan.networks.layers import hide_padding


class NullToken(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.state = nn.Parameter(torch.randn(width))

    def forward(self, context: Tensor, mask: Tensor | None) -> tuple[Tensor, Tensor | None]:
        """Put the token before the context, and lengthen the mask."""
        state = self.state.to(context.dtype).expand(context.shape[0], 1, -1)
        if mask is not None:
            mask = torch.cat([torch.ones_like(mask[:, :1]), mask], dim=1)
        return torch.cat([state, context], dim=1), mask


def point(start: Tensor, end: Tensor, mask: Tensor | None) -> Outputs:
    """Take the softmax of two pointers' (batch, 1 + context, 1) logits, the null token's first.

    It is given in two factors: null against the rest, and the rest among themselves. The odds of
    no answer are the product of the two pointers' odds of null. So a span is likelier than no
    answer exactly when P(start) · P(end) beats P(start = null) · P(end = null).
    """
    logits = hide_padding(torch.cat([start, end], dim=-1).float().transpose(1, 2), mask)
    edges = logits[:, :, 1:].log_softmax(-1)
    null = logits[:, :, 0] - logits[:, :, 1:].logsumexp(-1)
    return Outputs(edges[:, 0], edges[:, 1], null.sum(-1), null=null)
