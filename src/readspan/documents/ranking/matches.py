"""What the matcher sees: how each word of a question meets each line of the retrieved passages.

Model folders store weights for these arrays, so their columns never change.
"""

import math
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from readspan.documents.index.store import Hit
from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.expectations import forms_of
from readspan.documents.ranking.passage_lines import ROLES, Lines
from readspan.documents.ranking.terms import row_by_row, unit_vectors

_OWN, _TITLES = ROLES.index("own"), ROLES.index("titles")
# Of a longer question, the words that weigh most.
_MOST_WORDS = 16
_VECTOR_LENGTH = 3


class Matches(NamedTuple):
    pairs: np.ndarray  # (lines, words, features)
    words: np.ndarray  # (words, features)
    vectors: np.ndarray  # (words, dimensions)
    lines: np.ndarray  # (lines, features)
    question: np.ndarray  # (features,)


def find_matches(asked: Asked, hits: Sequence[Hit], passages: Sequence[Lines]) -> Matches:
    """The lines are those of all the passages, in order."""
    kept = np.sort(np.argsort(-asked.weights, kind="stable")[:_MOST_WORDS])
    wanted = asked.terms[kept]
    vectors = asked.vectors[kept]
    counts = [len(each.edges) for each in passages]
    texts_before = np.cumsum([0, *(len(each.starts) for each in passages[:-1])])
    roles = np.concatenate([p.roles + at for p, at in zip(passages, texts_before, strict=True)])
    of_texts = _likeness(wanted, vectors, passages)  # (texts, words, 4)

    in_passage = np.maximum.reduceat(of_texts[:, :, :2], texts_before)
    in_file = np.array([asked.in_file(hit.path)[kept] for hit in hits], np.float32)
    # A word that most of a file's retrieved passages have cannot choose among them.
    paths = np.array([hit.path for hit in hits])
    is_kin = paths[:, None] == paths
    common = is_kin @ in_passage[:, :, 0] / (is_kin.sum(1, keepdims=True) + 2)
    of_passages = np.dstack([in_passage, in_file, common])

    by_role = of_texts[roles]  # (lines, roles, words, 4)
    own, likest = by_role[:, _OWN], by_role[:, _OWN, :, 1].max(0)
    pairs = np.dstack(
        [
            by_role[..., :2].transpose(0, 2, 1, 3).reshape(len(roles), len(kept), -1),
            own[..., 2:],
            by_role[:, 1:5, :, 2:].max(1),
            own[..., 1] - likest,
            np.repeat(of_passages, counts, axis=0),
        ]
    )
    words = np.column_stack(
        [
            _of_words(asked)[kept],
            likest,
            np.log1p(own[..., 0].sum(0)) / 3,
            by_role[:, _TITLES, :, 0].max(0),
            by_role[:, _TITLES, :, 0].mean(0),
        ]
    )
    traits = np.concatenate([each.traits for each in passages])
    lines = np.hstack([traits, np.repeat(_of_hits(hits), counts, axis=0)])
    sizes = math.log1p(len(asked.words)) / 2, math.log(max(asked.size, 1)) / 6, 1 / len({*paths})
    question = np.array([*forms_of(asked.question), *sizes])
    return Matches(
        *(
            each.astype(np.float32)
            for each in (pairs, words, vectors * _VECTOR_LENGTH, lines, question)
        )
    )


def _likeness(wanted: np.ndarray, vectors: np.ndarray, passages: Sequence[Lines]) -> np.ndarray:
    """Say whether each text has each word's stem, how like it the likest word is, whether one
    begins as it does, and whether it stands beside its neighbour of the question.
    """
    terms = np.concatenate([each.terms for each in passages])
    before = np.cumsum([0, *(len(each.terms) for each in passages[:-1])])
    starts = np.concatenate([each.starts + at for each, at in zip(passages, before, strict=True)])
    rows, places = np.unique(terms["row"], return_inverse=True)
    same = terms["stem"][:, None] == wanted["stem"]
    alike = np.maximum(row_by_row(unit_vectors(rows), vectors.T)[places], same)
    paired = np.zeros_like(same)
    paired[1:, 1:] = follows = same[1:, 1:] & same[:-1, :-1]
    paired[:-1, :-1] |= follows
    of_terms = np.dstack([same, alike, terms["onset"][:, None] == wanted["onset"], paired])
    return np.array(np.maximum.reduceat(of_terms, starts))


def _of_words(asked: Asked) -> np.ndarray:
    places = np.arange(len(asked.words))
    return np.column_stack(
        [
            asked.weights,
            asked.weights / asked.weights.max(),
            asked.rarities,
            np.log((asked.size + 1) / (asked.counts + 0.5)) / 5,
            asked.counts == 0,
            asked.is_name,
            asked.is_number,
            places == 0,
            places == places[-1],
        ]
    )


def _of_hits(hits: Sequence[Hit]) -> np.ndarray:
    # BM25's values collapse on a tiny index, so they count only as a rank and as ratios.
    strengths = np.array([hit.strength for hit in hits])
    strengths /= strengths.max() or 1
    votes: Counter[str] = Counter()
    for hit, strength in zip(hits, strengths, strict=True):
        votes.update({hit.path: strength**3})
    return np.column_stack(
        [
            strengths,
            np.log1p((strengths > strengths[:, None]).sum(1)) / 3,
            [votes[hit.path] / (votes.total() or 1) for hit in hits],
            [hit.passage.start < 200 for hit in hits],
            [math.log1p(len(hit.passage.text)) / 6 - 1 for hit in hits],
            [bool(hit.passage.context.titles) for hit in hits],
        ]
    )
