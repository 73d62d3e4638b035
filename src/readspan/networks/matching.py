"""Where question and context meet: by their words' likeness, and by attention."""

import torch
from torch import Tensor, nn
from torch.nn import functional

from readspan.networks.interface import Inputs
from readspan.networks.layers import hide_padding
from readspan.text.features import FEATURES
from readspan.text.lexicon import FLAGS


def compare_vectors(inputs: Inputs) -> tuple[Tensor, Tensor, Tensor]:
    """Give each side's features, with each token's highest cosine on the other side added last.

    Also give every cosine, as (batch, question, context). It is 0 for a word without a vector.
    """
    question, context = inputs.question_vectors, inputs.context_vectors
    question_lengths = torch.linalg.vector_norm(question, dim=-1).unsqueeze(2)
    context_lengths = torch.linalg.vector_norm(context, dim=-1).unsqueeze(1)
    cosine = question @ context.transpose(1, 2) / (question_lengths * context_lengths + 1e-6)
    in_context = hide_padding(cosine, inputs.context_mask).amax(-1, keepdim=True)
    in_question = hide_padding(cosine.transpose(1, 2), inputs.question_mask).amax(-1, keepdim=True)
    return (
        torch.cat([inputs.question_features, in_context], dim=-1),
        torch.cat([inputs.context_features, in_question], dim=-1),
        cosine,
    )


class MatchFeatures(nn.Module):
    """What a quick run adds to one of the report's networks: which words the two sides share.

    The flags of a word's spelling are left out, so that only characters tell of it.
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.from_question = nn.Linear(FEATURES - FLAGS + 1, width)
        self.from_context = nn.Linear(FEATURES - FLAGS + 1, width)
        self.stem_weight = nn.Parameter(torch.tensor(2.0))
        self.cosine_weight = nn.Parameter(torch.tensor(2.0))

    def forward(
        self, question: Tensor, context: Tensor, inputs: Inputs
    ) -> tuple[Tensor, Tensor, Tensor]:
        """Add to each side's states, and give the affinity, (batch, question, null + context)."""
        question_features, context_features, cosine = compare_vectors(inputs)
        affinity = self.stem_weight * inputs.same_stem + self.cosine_weight * cosine
        return (
            question + self.from_question(question_features[:, :, FLAGS:]),
            context + self.from_context(context_features[:, :, FLAGS:]),
            functional.pad(affinity, (1, 0)),
        )


class TrilinearSimilarity(nn.Module):
    """`w · [q, c, q ⊙ c]` for each pair of tokens, as (batch, question, context)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.question_weight = nn.Parameter(torch.zeros(width))
        self.context_weight = nn.Parameter(torch.zeros(width))
        self.product_weight = nn.Parameter(torch.full((width,), 0.5 / width**0.5))

    def forward(self, question: Tensor, context: Tensor) -> Tensor:
        paired = (question * self.product_weight + self.context_weight) @ context.transpose(1, 2)
        return paired + (question * self.question_weight).sum(-1, keepdim=True)


def attend_both_ways(
    similarity: Tensor,
    question: Tensor,
    context: Tensor,
    question_mask: Tensor | None,
    context_mask: Tensor | None,
) -> tuple[Tensor, Tensor, Tensor]:
    """Give the report's `[C, A, C ⊙ A, C ⊙ B]`, and on the way its `S₂ᵀ C` and `S₂ᵀ`."""
    over_question = hide_padding(similarity.transpose(1, 2), question_mask).softmax(-1)  # S₁
    over_context = hide_padding(similarity, context_mask).softmax(-1)  # S₂ᵀ
    found = over_context @ context  # what each question token finds in the context
    asked, echoed = over_question @ question, over_question @ found  # A and B
    attended = torch.cat([context, asked, context * asked, context * echoed], dim=-1)
    return attended, found, over_context
