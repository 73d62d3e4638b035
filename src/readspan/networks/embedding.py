"""The parts from which the report's networks make a token's first state."""

import torch
from torch import Tensor, nn

from readspan.text.lexicon import CHARACTER_CODES

CHARACTER_WIDTH = 64
CHARACTER_KERNEL = 5


class CharacterConv(nn.Module):
    """One convolution along each word's characters, and its maximum over their positions."""

    def __init__(self, filters: int, dropout: float) -> None:
        super().__init__()
        self.characters = nn.Embedding(CHARACTER_CODES, CHARACTER_WIDTH, padding_idx=0)
        self.dropout = nn.Dropout(dropout)
        self.conv = nn.Conv1d(CHARACTER_WIDTH, filters, CHARACTER_KERNEL)

    def forward(self, characters: Tensor) -> Tensor:
        """Map (batch, length, characters) codes to (batch, length, filters)."""
        words = characters.flatten(0, 1).long()
        if self.training and not self.dropout.p and not words.is_cuda:  # A GPU would have to wait.
            # Two thirds of a batch's tokens repeat another, and without dropout come out the same.
            distinct, places = words.unique(dim=0, return_inverse=True)
            spelled = self._spell(distinct).index_select(0, places)
        else:
            spelled = self._spell(words)
        return spelled.view(characters.shape[0], -1, self.conv.out_channels)

    def _spell(self, words: Tensor) -> Tensor:
        filtered: Tensor = self.conv(self.dropout(self.characters(words)).transpose(1, 2))
        return filtered.amax(-1)


class Highway(nn.Module):
    """A gate chooses, for each channel, between the input and a layer's view of it."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gate, self.transform = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, states: Tensor) -> Tensor:
        gate = torch.sigmoid(self.gate(states))
        return gate * torch.relu(self.transform(states)) + (1 - gate) * states
