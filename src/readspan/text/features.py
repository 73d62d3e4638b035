"""The arrays that a network reads: one featuriser for training and for answering."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from readspan.text.lexicon import FLAGS, STEM, Words, sentence_numbers
from readspan.text.stretches import Marks, Places, layout_stretches
from readspan.text.vectors import VectorTable

# A token's features are its flags, its rarity, and then these, against the other side:
#   0-3  it occurs there exactly, in lower case, as a stem, by its first four letters
#   4    it is part of a stem bigram that occurs there
#   5    its stem match times its rarity
#   6-8  for a context token, the rarity-weighted share of the question found within 3 tokens,
#        within 12, and in its sentence; for a question token, whether it is found in the stretch
#        of each of those kinds that holds the greatest share
#   9    for a context token, its sentence's share less the best sentence's; for a question token,
#        the best sentence's share
MATCH_FEATURES = 10
FEATURES = FLAGS + 1 + MATCH_FEATURES
_REACHES = np.array([[3], [12]])


@dataclass(frozen=True)
class Side:
    """A question or a window, with all that does not depend on the other."""

    vectors: NDArray[np.float32]  # (length, dimensions)
    affixes: NDArray[np.int64]  # (length, AFFIXES)
    characters: NDArray[np.uint8]  # (length, CHARACTERS)
    features: NDArray[np.float32]  # (length, FEATURES), the match features still zero
    forms: NDArray[np.uint32]  # (4, length)
    rarity: NDArray[np.float32]  # (length,)

    @classmethod
    def of(cls, words: Words, table: VectorTable | None) -> "Side":
        """Without a table, the caller looks the vectors up."""
        features = np.zeros((len(words), FEATURES), np.float32)
        features[:, :FLAGS] = words["flags"]
        features[:, FLAGS] = rarity = words["rarity"].copy()
        affixes = words["affixes"].astype(np.int64)
        vectors = table.lookup(words["row"]) if table else np.empty((len(words), 0), np.float32)
        forms = words["forms"].T.copy()
        return cls(vectors, affixes, words["characters"].copy(), features, forms, rarity)

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """Each token's share of the whole rarity."""
        weights: NDArray[np.float32] = self.rarity / max(self.rarity.sum(), np.float32(1e-6))
        return weights


@dataclass(frozen=True)
class ContextSide:
    """A window's side, and the three stretches around each token, as (3, length) token ranges."""

    side: Side
    stretch_starts: NDArray[np.intp]
    stretch_ends: NDArray[np.intp]
    marks: Marks

    @classmethod
    def of(cls, words: Words, table: VectorTable | None) -> "ContextSide":
        places, sentences = np.arange(len(words)), sentence_numbers(words)
        starts, ends = np.empty((2, 3, len(words)), np.intp)
        starts[:2] = np.maximum(places - _REACHES, 0)
        ends[:2] = np.minimum(places + _REACHES + 1, len(words))
        starts[2] = sentences.searchsorted(sentences, "left")
        ends[2] = sentences.searchsorted(sentences, "right")
        return cls(Side.of(words, table), starts, ends, words["marks"].copy())

    @cached_property
    def layout_stretches(self) -> tuple[Places, Places]:
        return layout_stretches(self.marks, (self.stretch_starts[2], self.stretch_ends[2]))


def match_inputs(question: Side, window: ContextSide) -> dict[str, NDArray[np.generic]]:
    """Give the arrays that every text version has, named as in `networks.interface.Inputs`."""
    context = window.side
    question_features, context_features = question.features.copy(), context.features.copy()
    asked, found = question_features[:, FLAGS + 1 :].T, context_features[:, FLAGS + 1 :].T

    same = question.forms[:, :, None] == context.forms[:, None, :]  # (4, question, context)
    asked[:4], found[:4] = same.any(axis=2), same.any(axis=1)
    same_stem = same[STEM]
    bigram = same_stem[:-1, :-1] & same_stem[1:, 1:]
    for rows, side, axis in ((asked, question, 1), (found, context, 0)):
        begins = bigram.any(axis=axis)
        rows[4, :-1] = begins
        rows[4, 1:][begins] = 1
        rows[5] = rows[STEM] * side.rarity

    near = stems_within(same_stem, window.stretch_starts, window.stretch_ends)
    found[6:9] = shares = np.einsum("q,qkc->kc", question.weights, near.astype(np.float32))
    best = shares.argmax(axis=1)
    asked[6:9] = near[:, (0, 1, 2), best].T
    asked[9] = best_sentence = shares[2, best[2]]
    found[9] = shares[2] - best_sentence

    return {
        "question_vectors": question.vectors,
        "question_affixes": question.affixes,
        "question_characters": question.characters,
        "question_features": question_features,
        "context_vectors": context.vectors,
        "context_affixes": context.affixes,
        "context_characters": context.characters,
        "context_features": context_features,
        "same_stem": same_stem.astype(np.float32),
    }


def stems_within(same_stem: NDArray[np.generic], starts: Places, ends: Places) -> NDArray[np.bool_]:
    """Whether each question token is in each token's stretches: (question, kinds, context)."""
    counts = np.zeros((same_stem.shape[0], same_stem.shape[1] + 1), np.int32)
    same_stem.cumsum(axis=1, dtype=np.int32, out=counts[:, 1:])
    return counts.take(ends, axis=1) > counts.take(starts, axis=1)
