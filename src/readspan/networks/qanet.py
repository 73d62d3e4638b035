"""QANet (Yu et al., 2018) as the report adapts it to SQuAD 2.0."""

from collections.abc import Callable
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from readspan.networks.embedding import CharacterConv, Highway
from readspan.networks.interface import Dropouts, Inputs, Outputs
from readspan.networks.layers import FeedForward, SelfAttention, SeparableConv, padding_bias
from readspan.networks.matching import MatchFeatures, TrilinearSimilarity, attend_both_ways
from readspan.networks.null_token import NullToken, point

CHARACTER_FILTERS = 96


@dataclass(frozen=True)
class QANetSettings:
    width: int = 96
    heads: int = 1
    blocks: int = 7  # in the model encoder
    match_features: bool = False

    def __post_init__(self) -> None:
        if min(self.width, self.heads, self.blocks) < 1 or self.width % self.heads:
            raise ValueError("width, heads and blocks must be positive, and heads divide width")
        if self.width % 2:
            raise ValueError("width must be even")


class Embedding(nn.Module):
    """Word vector and character vector side by side, a projection, and two highway layers."""

    def __init__(self, width: int, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        self.word_dropout = nn.Dropout(dropouts.words)
        self.spelling = CharacterConv(CHARACTER_FILTERS, dropouts.characters)
        self.projection = nn.Linear(dimensions + CHARACTER_FILTERS, width, bias=False)
        self.highways = nn.Sequential(Highway(width), Highway(width))

    def forward(self, vectors: Tensor, characters: Tensor) -> Tensor:
        joined = torch.cat([self.word_dropout(vectors), self.spelling(characters)], dim=-1)
        embedded: Tensor = self.highways(self.projection(joined))
        return embedded


class Attention(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = SelfAttention(width, heads)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        attended: Tensor = self.attention(states, padding_bias(mask))
        return attended


class Sublayer(nn.Module):
    """`x + f(LayerNorm(x))`, with dropout. In training, `skip` of the examples skip `f`."""

    def __init__(self, layer: nn.Module, width: int, dropout: float) -> None:
        super().__init__()
        self.norm, self.layer, self.dropout = nn.LayerNorm(width), layer, nn.Dropout(dropout)
        self.skip = 0.0

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        normed = self.norm(states)
        is_pointwise = isinstance(self.layer, FeedForward)
        change: Tensor = self.dropout(
            self.layer(normed) if is_pointwise else self.layer(normed, mask)
        )
        if self.training and self.skip:
            is_kept = torch.rand(len(states), 1, 1, device=states.device) >= self.skip
            change = change * is_kept / (1 - self.skip)
        return states + change


class Encoder(nn.Module):
    """A stack of blocks. Each adds positions, then convolutions, attention and a feed-forward."""

    def __init__(
        self,
        width: int,
        attention: Callable[[], nn.Module],
        dropouts: Dropouts,
        *,
        blocks: int,
        convs: int,
        kernel: int,
    ) -> None:
        super().__init__()

        def block() -> nn.ModuleList:
            layers = [SeparableConv(width, kernel) for _ in range(convs)]
            every = [*layers, attention(), FeedForward(width, width)]
            return nn.ModuleList(Sublayer(layer, width, dropouts.between) for layer in every)

        self.width, self.blocks = width, nn.ModuleList(block() for _ in range(blocks))
        # Stochastic depth counts the sublayers of the whole stack, not of each block.
        sublayers = [module for module in self.modules() if isinstance(module, Sublayer)]
        for depth, sublayer in enumerate(sublayers, 1):
            sublayer.skip = dropouts.depth * depth / len(sublayers)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        is_token = torch.ones_like(states[:, :, 0]) if mask is None else mask
        # Counted from the first real token, since questions are padded on the left.
        positions = sinusoids(is_token.float().cumsum(1) - 1, self.width)
        for block in self.blocks:
            states = states + positions
            for sublayer in block.children():
                states = sublayer(states, mask)
        return states


def sinusoids(places: Tensor, width: int) -> Tensor:
    """Encode (batch, length) places as sines and then cosines. Nothing here is learned."""
    rates = 10_000 ** (torch.arange(0, width, 2, device=places.device) / -width)
    angles = places.unsqueeze(-1) * rates
    return torch.cat([angles.sin(), angles.cos()], dim=-1)


class QANet(nn.Module):
    def __init__(self, settings: QANetSettings, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        self.settings, width = settings, settings.width
        self.embedding = Embedding(width, dimensions, dropouts)
        self.match_features = MatchFeatures(width) if settings.match_features else None
        self.null_token = NullToken(width)
        self.embedding_encoder = Encoder(
            width, self.make_attention, dropouts, blocks=1, convs=4, kernel=7
        )
        self.similarity = TrilinearSimilarity(width)
        self.projection = nn.Linear(4 * width, width, bias=False)
        self.model_encoder = Encoder(
            width, self.make_attention, dropouts, blocks=settings.blocks, convs=2, kernel=5
        )
        self.start = nn.Linear(2 * width, 1, bias=False)
        self.end = nn.Linear(2 * width, 1, bias=False)
        # The states that these read are sums of dozens of sublayers and positions, and so large.
        nn.init.normal_(self.start.weight, std=1e-3)
        nn.init.normal_(self.end.weight, std=1e-3)

    def make_attention(self) -> nn.Module:
        return Attention(self.settings.width, self.settings.heads)

    def forward(self, inputs: Inputs) -> Outputs:
        # 1. Embedding.
        question = self.embedding(inputs.question_vectors, inputs.question_characters)
        context = self.embedding(inputs.context_vectors, inputs.context_characters)
        affinity = 0.0
        if self.match_features:
            question, context, affinity = self.match_features(question, context, inputs)
        context, mask = self.null_token(context, inputs.context_mask)

        # 2. One embedding encoder for both sides.
        question = self.embedding_encoder(question, inputs.question_mask)
        context = self.embedding_encoder(context, mask)

        # 3. Passage-question attention.
        similarity = self.similarity(question, context) + affinity
        attended, _, _ = attend_both_ways(similarity, question, context, inputs.question_mask, mask)

        # 4. The model encoder, three times with the same weights.
        first = self.model_encoder(self.projection(attended), mask)
        second = self.model_encoder(first, mask)
        third = self.model_encoder(second, mask)

        # 5. Output.
        start = self.start(torch.cat([first, second], dim=-1))
        return point(start, self.end(torch.cat([first, third], dim=-1)), mask)
