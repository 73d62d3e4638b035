"""What every network takes and gives.

A mask is (batch, length) and True at real tokens. Questions are padded on the left and contexts on
the right, so that the two meet without a gap. A batch without padding, as in an exported graph,
has None for its masks.
"""

from typing import NamedTuple

from torch import Tensor


class Inputs(NamedTuple):
    """A batch of the arrays from a text version's `network_inputs`."""

    question_vectors: Tensor  # (batch, question, dimensions)
    question_affixes: Tensor  # (batch, question, AFFIXES)
    question_characters: Tensor  # (batch, question, CHARACTERS)
    question_features: Tensor  # (batch, question, FEATURES)
    context_vectors: Tensor  # (batch, context, dimensions)
    context_affixes: Tensor  # (batch, context, AFFIXES)
    context_characters: Tensor  # (batch, context, CHARACTERS)
    context_features: Tensor  # (batch, context, FEATURES)
    same_stem: Tensor  # (batch, question, context)
    question_mask: Tensor | None = None
    context_mask: Tensor | None = None
    # From text version 2 on: (batch, length, LAYOUT_FEATURES).
    question_layout: Tensor | None = None
    context_layout: Tensor | None = None


class Outputs(NamedTuple):
    start: Tensor  # (batch, context) log-probabilities, given that there is an answer
    end: Tensor  # (batch, context) the same
    no_answer: Tensor  # (batch,) log-odds
    # While a network that skims is training: for each token, its sentence's log-probability.
    sentence: Tensor | None = None
    # From a network with a null token: (batch, 2) log-odds that the start, and the end, is there.
    null: Tensor | None = None


class Dropouts(NamedTuple):
    """The rates at which a network drops things in training, where it has them."""

    between: float = 0.0  # layers
    words: float = 0.0
    characters: float = 0.0
    depth: float = 0.0  # The share of examples that skip a QANet stack's last sublayer.
