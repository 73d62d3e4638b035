"""Choose the sentences that are worth reading closely."""

from typing import Any

import torch
from torch import Tensor, nn

from readspan.networks.layers import hide_padding

# A context this short is always read whole.
LEAST_TOKENS = 40
_POOLED = 32
_COVERAGES = 8


class Skimmer(nn.Module):
    """Gives each sentence the probability that the answer, if there is one, starts in it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_tokens = nn.Linear(width, _POOLED)
        self.importance = nn.Linear(width, _COVERAGES, bias=False)
        described = 2 * _POOLED + _COVERAGES
        self.judge = nn.Sequential(nn.Linear(2 * described, 48), nn.ReLU(), nn.Linear(48, 1))

    def forward(
        self,
        question: Tensor,
        context: Tensor,
        over_context: Tensor,
        members: Tensor,
        question_mask: Tensor | None,
    ) -> Tensor:
        """Give (batch, sentences) log-probabilities.

        `over_context` is each question token's attention, (batch, question, context).
        """
        lengths = members.sum(-1, keepdim=True)
        total = members @ self.from_tokens(context).relu()
        # How much of the question's attention lands in a sentence, under several weightings.
        importance = hide_padding(self.importance(question).transpose(1, 2), question_mask)
        landed = (members @ over_context.transpose(1, 2) + 1e-4).sqrt()
        coverage = 4 * landed @ importance.softmax(-1).transpose(1, 2)
        described = torch.cat([total / 32, total / (lengths + 1), coverage], dim=-1)
        # A pronoun in the answer's sentence often stands for words of the one before.
        previous = torch.cat([described[:, :1] * 0, described[:, :-1]], dim=1)
        logits = self.judge(torch.cat([described, previous], dim=-1))[:, :, 0].float()
        return hide_padding(logits, lengths[:, :, 0] > 0).log_softmax(-1)


def sentence_members(starts: Tensor, mask: Tensor | None) -> Tensor:
    """From (batch, context) flags of a sentence's start, mark (batch, sentences, context)."""
    numbers = starts.cumsum(1)
    numbers = numbers - numbers[:, :1]
    count: Any = numbers.max().long() + 1  # Kept as a tensor, so that export does not fix it.
    members = numbers.unsqueeze(1) == torch.arange(count, device=starts.device).view(1, -1, 1)
    return (members if mask is None else members & mask.unsqueeze(1)).float()


def worth_reading(
    log_probabilities: Tensor, members: Tensor, skipped: float, always: Tensor | None = None
) -> Tensor:
    """List the tokens of one window's likeliest sentences, leaving at most `skipped` unread.

    Tokens at which `always` is not 0 are listed too.
    """
    chances, members = log_probabilities[0].exp(), members[0]
    is_likelier = (chances.unsqueeze(0) > chances.unsqueeze(1)).float()
    before = is_likelier @ torch.stack([chances, members.sum(-1)], dim=1)
    is_kept = (before[:, 0] < 1 - skipped) | (before[:, 1] < LEAST_TOKENS)
    kept = (is_kept.float().unsqueeze(0) @ members)[0]
    return (kept if always is None else kept + always).nonzero()[:, 0]
