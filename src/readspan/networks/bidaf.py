"""BiDAF (Seo et al., 2017) as the report runs it: with words only, and with characters."""

from dataclasses import dataclass
from typing import cast

import torch
from torch import Tensor, nn

from readspan.networks.embedding import CharacterConv, Highway
from readspan.networks.interface import Dropouts, Inputs, Outputs
from readspan.networks.matching import MatchFeatures, TrilinearSimilarity, attend_both_ways
from readspan.networks.null_token import NullToken, point


@dataclass(frozen=True)
class BiDAFSettings:
    width: int = 100
    match_features: bool = False

    def __post_init__(self) -> None:
        if self.width < 2 or self.width % 2:
            raise ValueError("width must be positive and even")


class Words(nn.Module):
    def __init__(self, width: int, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        self.dropout = nn.Dropout(dropouts.words)
        self.projection = nn.Linear(dimensions, width, bias=False)

    def forward(self, vectors: Tensor, _characters: Tensor) -> Tensor:
        projected: Tensor = self.projection(self.dropout(vectors))
        return projected


class WordsAndCharacters(nn.Module):
    """Half of the width for each."""

    def __init__(self, width: int, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        self.words = Words(width // 2, dimensions, dropouts)
        self.spelling = CharacterConv(width // 2, dropouts.characters)

    def forward(self, vectors: Tensor, characters: Tensor) -> Tensor:
        return torch.cat([self.words(vectors, characters), self.spelling(characters)], dim=-1)


class BiLSTM(nn.Module):
    """One layer, from (batch, length, inputs) to (batch, length, 2·width), and dropout.

    Two plain LSTMs and not one packed one, for which torch has no fast CPU kernel.
    """

    def __init__(self, inputs: int, width: int, dropout: float) -> None:
        super().__init__()
        self.onward = nn.LSTM(inputs, width, batch_first=True)
        self.backward = nn.LSTM(inputs, width, batch_first=True)
        self.dropout = nn.Dropout(dropout)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        flipped = None if mask is None else mask.flip(1)
        # Under any autocast, cuDNN runs an LSTM in float16, where unscaled gradients vanish.
        with torch.autocast("cuda", enabled=False):
            states = states.float() if states.is_cuda else states
            onward = _padding_last(self.onward, states, mask)
            backward = _padding_last(self.backward, states.flip(1), flipped).flip(1)
        both: Tensor = self.dropout(torch.cat([onward, backward], dim=-1))
        return both


def _padding_last(lstm: nn.LSTM, states: Tensor, mask: Tensor | None) -> Tensor:
    """Run an LSTM so that it meets a row's padding only after its tokens."""
    if mask is None:
        return cast(Tensor, lstm(states)[0])
    order = (~mask).byte().argsort(dim=1, stable=True)
    order = (order + mask.shape[1] * torch.arange(len(mask), device=mask.device)[:, None]).flatten()
    read, _ = lstm(states.flatten(0, 1).index_select(0, order).view(states.shape))
    return cast(Tensor, read.flatten(0, 1).index_select(0, order.argsort()).view(read.shape))


class Pointer(nn.Module):
    """Adds a linear map of the attention's output to one of an LSTM's."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_attention = nn.Linear(8 * width, 1, bias=False)
        self.from_lstm = nn.Linear(2 * width, 1, bias=False)

    def forward(self, attended: Tensor, modelled: Tensor) -> Tensor:
        logits: Tensor = self.from_attention(attended) + self.from_lstm(modelled)
        return logits


class BiDAF(nn.Module):
    make_embedding: type[Words | WordsAndCharacters] = Words

    def __init__(self, settings: BiDAFSettings, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        width, dropout = settings.width, dropouts.between
        self.embedding = self.make_embedding(width, dimensions, dropouts)
        self.highways = nn.Sequential(Highway(width), Highway(width))
        self.match_features = MatchFeatures(width) if settings.match_features else None
        self.null_token = NullToken(width)
        self.encoder = BiLSTM(width, width, dropout)
        self.similarity = TrilinearSimilarity(2 * width)
        self.modelling = nn.ModuleList(BiLSTM(n * width, width, dropout) for n in (8, 2))
        self.end_lstm = BiLSTM(2 * width, width, dropout)
        self.start, self.end = Pointer(width), Pointer(width)

    def forward(self, inputs: Inputs) -> Outputs:
        question = self.highways(
            self.embedding(inputs.question_vectors, inputs.question_characters)
        )
        context = self.highways(self.embedding(inputs.context_vectors, inputs.context_characters))
        affinity = 0.0
        if self.match_features:
            question, context, affinity = self.match_features(question, context, inputs)
        context, mask = self.null_token(context, inputs.context_mask)

        question = self.encoder(question, inputs.question_mask)
        context = self.encoder(context, mask)
        similarity = self.similarity(question, context) + affinity
        attended, _, _ = attend_both_ways(similarity, question, context, inputs.question_mask, mask)

        modelled = attended
        for layer in self.modelling:
            modelled = layer(modelled, mask)
        start = self.start(attended, modelled)
        return point(start, self.end(attended, self.end_lstm(modelled, mask)), mask)


class CharacterBiDAF(BiDAF):
    make_embedding = WordsAndCharacters
