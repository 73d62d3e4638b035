"""The compact QANet: a relative of the report's network that learns on one CPU core."""

from dataclasses import dataclass

import torch
from torch import Tensor, nn
from torch.nn import functional

from readspan.networks.interface import Dropouts, Inputs, Outputs
from readspan.networks.layers import (
    ChannelDropout,
    FeedForward,
    SelfAttention,
    SeparableConv,
    hide_padding,
)
from readspan.networks.matching import TrilinearSimilarity, attend_both_ways, compare_vectors
from readspan.networks.skimmer import Skimmer, sentence_members, worth_reading
from readspan.text.features import FEATURES
from readspan.text.lexicon import AFFIX_BUCKETS, AFFIXES, STARTS_SENTENCE
from readspan.text.marks import HELD, IN_HEADING, IN_TITLE, place_of
from readspan.text.versions.laid_out import LAYOUT_FEATURES

AFFIX_WIDTH = 12
# Distances for attention, in tokens: what a sentence's end adds, and from question to context.
SENTENCE_GAP = 6
ACROSS = 8
# The log-probability of an edge in a skipped sentence: it may still fill a long top-k list.
SKIPPED = -20.0


@dataclass(frozen=True)
class CompactSettings:
    width: int = 96
    heads: int = 3
    blocks: int = 3
    # When answering, the blocks skip the least likely sentences, up to this much probability.
    skim: float = 0.0

    def __post_init__(self) -> None:
        if min(self.width, self.heads, self.blocks) < 1 or self.width % self.heads:
            raise ValueError("width, heads and blocks must be positive, and heads divide width")
        if not 0 <= self.skim < 1:
            raise ValueError("skim must be at least 0 and under 1")


class TokenEncoder(nn.Module):
    """Embeds one side's tokens and mixes each with its neighbours."""

    def __init__(self, settings: CompactSettings, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        width = settings.width
        self.affixes = nn.Embedding(AFFIX_BUCKETS, AFFIX_WIDTH)
        nn.init.normal_(self.affixes.weight, std=0.1)
        self.from_vectors = nn.Linear(dimensions, width, bias=False)
        self.from_affixes = nn.Linear(AFFIXES * AFFIX_WIDTH, width, bias=False)
        self.norms = nn.ModuleList(nn.LayerNorm(width) for _ in range(3))
        self.convs = nn.ModuleList(SeparableConv(width, 7) for _ in range(2))
        self.dropout = ChannelDropout(dropouts.between)
        self.word_dropout = ChannelDropout(dropouts.words)

    def forward(
        self, vectors: Tensor, affixes: Tensor, features: Tensor, mask: Tensor | None
    ) -> Tensor:
        spelling = self.from_affixes(self.word_dropout(self.affixes(affixes).flatten(2)))
        states = features + self.from_vectors(self.word_dropout(vectors)) + spelling
        for norm, conv in zip(self.norms, self.convs, strict=False):
            states = states + self.dropout(conv(norm(states), mask))
        encoded: Tensor = self.norms[-1](states)
        return encoded


class JointBlock(nn.Module):
    """A convolution, self-attention and a feed-forward layer, each pre-norm and residual."""

    def __init__(self, settings: CompactSettings, dropout: float) -> None:
        super().__init__()
        width = settings.width
        self.conv_norm, self.conv = nn.LayerNorm(width), SeparableConv(width, 5)
        self.attention_norm = nn.LayerNorm(width)
        self.attention = SelfAttention(width, settings.heads)
        self.feed_forward_norm = nn.LayerNorm(width)
        self.feed_forward = FeedForward(width, 2 * width)
        self.dropout = ChannelDropout(dropout)

    def forward(self, states: Tensor, mask: Tensor | None, bias: Tensor) -> Tensor:
        states = states + self.dropout(self.conv(self.conv_norm(states), mask))
        states = states + self.dropout(self.attention(self.attention_norm(states), bias))
        read: Tensor = states + self.dropout(self.feed_forward(self.feed_forward_norm(states)))
        return read


class CompactQANet(nn.Module):
    """Encodes question and context apart, lets each attend to the other, then reads them joined."""

    slopes: Tensor

    def __init__(self, settings: CompactSettings, dimensions: int, dropouts: Dropouts) -> None:
        super().__init__()
        width = settings.width
        self.from_question_layout: nn.Module | None = None
        self.from_context_layout: nn.Module | None = None
        self.from_question_features = nn.Linear(FEATURES + 1, width)
        self.from_context_features = nn.Linear(FEATURES + 1, width)
        self.encoder = TokenEncoder(settings, dimensions, dropouts)
        self.similarity = TrilinearSimilarity(width)
        self.stem_weight = nn.Parameter(torch.tensor(2.0))
        self.cosine_weight = nn.Parameter(torch.tensor(2.0))
        self.fuse_question = nn.Linear(3 * width, width)
        self.fuse_context = nn.Linear(4 * width, width)
        self.skim, self.skimmer = settings.skim, Skimmer(width) if settings.skim else None
        self.separator = nn.Parameter(torch.randn(1, 1, width))
        self.blocks = nn.ModuleList(
            JointBlock(settings, dropouts.between) for _ in range(settings.blocks)
        )
        self.final_norm = nn.LayerNorm(width)
        self.pointers = nn.Linear(width, 2, bias=False)
        self.no_answer = nn.Sequential(nn.Linear(5 * width, width), nn.ReLU(), nn.Linear(width, 1))
        # Attention fades with distance: within a phrase for the first head, hardly for the last.
        slopes = torch.logspace(-2, -6, settings.heads, base=2).view(1, -1, 1, 1)
        self.register_buffer("slopes", slopes, persistent=False)

    def see_layout(self) -> None:
        """Take the layout features of text version 2 too. Until it learns, they change nothing."""
        for name in ("from_question_layout", "from_context_layout"):
            layer = nn.Linear(LAYOUT_FEATURES, self.separator.shape[-1], bias=False)
            nn.init.zeros_(layer.weight)
            setattr(self, name, layer)

    def forward(self, inputs: Inputs) -> Outputs:
        question, context, over_context = self.attend_across(inputs)
        starts = inputs.context_features[:, :, STARTS_SENTENCE]
        masks = inputs.question_mask, inputs.context_mask
        if self.skimmer is None:
            return self.read(question, context, starts, *masks)
        parts, always = starts, None
        if (layout := inputs.context_layout) is not None:
            parts = starts * (1 - layout[:, :, place_of(HELD)])
            always = layout[0, :, place_of(IN_HEADING)] + layout[0, :, place_of(IN_TITLE)]
        members = sentence_members(parts, inputs.context_mask)
        sentences = self.skimmer(question, context, over_context, members, inputs.question_mask)
        if inputs.context_mask is not None:
            # A padded batch is for training, where the skimmer learns but skips nothing.
            by_token = (sentences.unsqueeze(-1) * members).sum(1)
            return self.read(question, context, starts, *masks)._replace(sentence=by_token)
        kept = worth_reading(sentences, members, self.skim, always)
        read = self.read(question, context.index_select(1, kept), starts.index_select(1, kept))
        skipped, places = torch.full_like(starts, SKIPPED), kept.unsqueeze(0)
        start, end = skipped.scatter(1, places, read.start), skipped.scatter(1, places, read.end)
        return Outputs(start, end, read.no_answer)

    def attend_across(self, inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
        """Fuse each side with its attention over the other; also give the question's attention."""
        question_mask, context_mask = inputs.question_mask, inputs.context_mask
        question_features, context_features, cosine = compare_vectors(inputs)
        asked = self.from_question_features(question_features)
        read = self.from_context_features(context_features)
        if self.from_question_layout and self.from_context_layout:
            asked = asked + self.from_question_layout(inputs.question_layout)
            read = read + self.from_context_layout(inputs.context_layout)
        question = self.encoder(
            inputs.question_vectors, inputs.question_affixes, asked, question_mask
        )
        context = self.encoder(inputs.context_vectors, inputs.context_affixes, read, context_mask)

        similarity = self.similarity(question, context)  # (batch, question, context)
        similarity = similarity + self.stem_weight * inputs.same_stem + self.cosine_weight * cosine
        context_parts, found, over_context = attend_both_ways(
            similarity, question, context, question_mask, context_mask
        )
        question_parts = torch.cat([question, found, question * found], dim=-1)
        question = question + self.fuse_question(question_parts)
        return question, context + self.fuse_context(context_parts), over_context

    def read(
        self,
        question: Tensor,
        context: Tensor,
        sentence_starts: Tensor,
        question_mask: Tensor | None = None,
        context_mask: Tensor | None = None,
    ) -> Outputs:
        """Run the blocks over both sides joined, choose the edges, and judge if they answer."""
        separator = self.separator.expand(question.shape[0], 1, -1)
        states = torch.cat([question, separator, context], dim=1)
        mask = None
        if question_mask is not None and context_mask is not None:
            present = torch.ones_like(context_mask[:, :1])
            mask = torch.cat([question_mask, present, context_mask], dim=1)
        length = question.shape[1]
        distances = _distances(states[:, : length + 1, 0], sentence_starts)
        bias = hide_padding(distances.unsqueeze(1) * -self.slopes, mask)
        for block in self.blocks:
            states = block(states, mask, bias)
        states = self.final_norm(states)

        question, separator = states[:, :length], states[:, length]
        context = states[:, length + 1 :]
        logits = self.pointers(context).float().transpose(1, 2)  # (batch, 2, context)
        edges = hide_padding(logits, context_mask).log_softmax(-1)
        by_channel = question.transpose(1, 2)
        greatest = hide_padding(by_channel, question_mask).amax(-1)
        if question_mask is None:
            mean = by_channel.mean(-1)
        else:
            present = question_mask.unsqueeze(1)
            mean = (by_channel * present).sum(-1) / present.sum(-1)
        summary = torch.cat([(edges.exp() @ context).flatten(1), separator, greatest, mean], dim=1)
        return Outputs(edges[:, 0], edges[:, 1], self.no_answer(summary).float()[:, 0])


def _distances(leading: Tensor, sentence_starts: Tensor) -> Tensor:
    """Measure (batch, length, length) among the `leading` tokens and then the context's.

    Every context token is equally near the question, so that what is learned on two sentences
    holds for a full window.
    """
    asked = _gaps(torch.ones_like(leading, dtype=torch.float32).cumsum(1))
    read = _gaps((1 + SENTENCE_GAP * sentence_starts).cumsum(1))
    above = functional.pad(asked, (0, read.shape[1]), value=ACROSS)
    return torch.cat([above, functional.pad(read, (asked.shape[1], 0), value=ACROSS)], dim=1)


def _gaps(places: Tensor) -> Tensor:
    return (places.unsqueeze(1) - places.unsqueeze(2)).abs()
