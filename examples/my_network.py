"""A network of one's own: convolutions, attention over the question, and self-attention."""

import torch
from torch import nn

from readspan.networks.interface import Dropouts, Inputs, Outputs
from readspan.networks.layers import HIDDEN, SelfAttention
from readspan.networks.null_token import point


class MyNetwork(nn.Module):
    def __init__(self, dimensions: int, dropouts: Dropouts, width: int = 64) -> None:
        super().__init__()
        self.embed = nn.Sequential(nn.Dropout(dropouts.words), nn.Linear(dimensions, width))
        self.mix = nn.Conv1d(2 * width + 1, width, kernel_size=7, padding=3)
        self.null = nn.Parameter(torch.zeros(1, 1, width))
        self.attention = SelfAttention(width, heads=2)
        self.start, self.end = nn.Linear(width, 1), nn.Linear(width, 1)

    def forward(self, inputs: Inputs) -> Outputs:
        question, context = self.embed(inputs.question_vectors), self.embed(inputs.context_vectors)
        similarity = context @ question.transpose(1, 2) / question.shape[2]
        # The masks are None where nothing is padded, as when the model answers.
        if inputs.question_mask is not None:
            similarity = similarity + HIDDEN * ~inputs.question_mask[:, None]
        is_asked = inputs.same_stem.float().amax(1).unsqueeze(2)
        states = torch.cat([context, similarity.softmax(2) @ question, is_asked], dim=2)
        mask, bias = inputs.context_mask, None
        if mask is not None:
            states = states * mask.unsqueeze(2)
            mask = nn.functional.pad(mask, (1, 0), value=True)
            bias = HIDDEN * ~mask[:, None, None]
        states = self.mix(states.transpose(1, 2)).transpose(1, 2).relu()
        # A null token stands first. Pointing at it means "no answer".
        states = torch.cat([self.null.expand(states.shape[0], -1, -1), states], dim=1)
        states = states + self.attention(states, bias)
        return point(self.start(states), self.end(states), mask)
