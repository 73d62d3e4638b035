"""What the matcher sees: how each word of a question meets each line of the retrieved passages.

Model folders store weights for these arrays, so their columns never change.
"""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from readspan.documents.index.store import Hit
from readspan.documents.ranking.asked import Asked
from readspan.documents.ranking.passage_lines import ROLES, Lines
from readspan.documents.ranking.terms import TERM, in_blocks, unit_vectors

_OWN, _TITLES = ROLES.index("own"), ROLES.index("titles")
# Of a longer question, the words that weigh most.
_MOST_WORDS = 16
_VECTOR_LENGTH = 3
# Common ways of asking. The matcher learns which kinds of line go with each.
_FORMS = [
    re.compile(asks, re.IGNORECASE)
    for asks in (
        r"\be-?mail\b",
        r"\b(?:url|link|website|web address)\b",
        r"\bhow (?:many|much|big|large|old)\b|\b(?:price|cost|total|amount|fee|phone)\b",
        r"^(?:by )?when\b|\bhow (?:long|often|soon)\b|\b(?:date|deadline|what time)\b",
        r"^who",
        r"^(?:is|are|was|were|do|does|did|can|will|must|should|am|has)\b",
        *(r"\bwhere\b", r"\bwhy\b", r"\bhow (?:do|can|to|should)\b", r"\bwhich\b", r"\bwhat\b"),
        r"\b(?:i|my|we|our)\b",
        r"\b(?:what|which) (?:are|were|\w+[^\Ws]s)\b",
    )
]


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
    texts_before = np.cumsum([0, *(len(each.sizes) for each in passages[:-1])])
    roles = np.concatenate([p.roles for p in passages]) + np.repeat(texts_before, counts)[:, None]
    of_texts = _likeness(wanted, vectors, passages)  # (texts, words, 4)

    in_passage = np.maximum.reduceat(of_texts[:, :, :2], texts_before)
    in_file = asked.in_files([hit.path for hit in hits])[:, kept]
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
    question = np.array([*(bool(form.search(asked.question.strip())) for form in _FORMS), *sizes])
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
    terms = np.frombuffer(b"".join([each.terms for each in passages]), TERM)
    sizes = np.concatenate([each.sizes for each in passages])
    starts = np.cumsum(sizes) - sizes
    rows, places = np.unique(terms["row"], return_inverse=True)
    # Words come first here, since NumPy is quickest along the last axis.
    of_terms = np.zeros((4, len(wanted), len(terms)), bool)
    same = of_terms[0] = wanted["stem"][:, None] == terms["stem"].copy()
    of_terms[2] = wanted["onset"][:, None] == terms["onset"].copy()
    of_terms[3, 1:, 1:] = follows = same[1:, 1:] & same[:-1, :-1]
    of_terms[3, :-1, :-1] |= follows
    of_texts = np.zeros((len(starts), len(wanted), 4), np.float32)
    kind, word, term = np.unravel_index(np.flatnonzero(of_terms), of_terms.shape)
    of_texts[starts.searchsorted(term, "right") - 1, word, kind] = 1
    alike = in_blocks(unit_vectors(rows), vectors.T).take(places, axis=0)
    of_texts[:, :, 1] = np.maximum(np.maximum.reduceat(alike, starts), of_texts[:, :, 0])
    return of_texts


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
    votes = defaultdict[str, float](float)
    for hit, vote in zip(hits, (strengths**3).tolist(), strict=True):
        votes[hit.path] += vote
    total = sum(votes.values()) or 1
    return np.column_stack(
        [
            strengths,
            np.log1p((strengths > strengths[:, None]).sum(1)) / 3,
            [votes[hit.path] / total for hit in hits],
            [hit.passage.start < 200 for hit in hits],
            [math.log1p(len(hit.passage.text)) / 6 - 1 for hit in hits],
            [bool(hit.passage.context.titles) for hit in hits],
        ]
    )
