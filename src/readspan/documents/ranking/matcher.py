"""The matcher: a small network that says which line of the retrieved passages has the answer.

Its inputs are exact and vector matches between the question's words and each line's, not the
words themselves, so it trains on a few thousand questions. It is far cheaper than the reader.
Model folders store weights for those inputs, so their columns never change.
"""

import base64
import math
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from types import ModuleType
from typing import Any, NamedTuple

import numpy as np

from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.passage_lines import (
    ROLES,
    TERM,
    Lines,
    as_terms,
    kernel_terms,
    lines_of,
)
from readspan.errors import ReadspanError
from readspan.models.opening import bundled_lexicon
from readspan.text.comparing import content_words

_PAIR, _LINE = 32, 48
# Each linear map's inputs and outputs. Its matrix has one more row, the bias.
LAYERS = {
    "from_vector": (300, 4),
    "from_word": (13 + 4, _PAIR),
    "from_pair": (27, _PAIR),
    "pair": (_PAIR, _PAIR),
    "word_weights": (_PAIR, 2),
    "from_line": (3 * _PAIR + 35, _LINE),
    "from_question": (16, _LINE),
    "line": (_LINE, _LINE),
    "wanted_traits": (16, 35),
    "merit": (_LINE, 1),
    "no_line": (_LINE + 16, 1),
}
_OWN, _TITLES = ROLES.index("own"), ROLES.index("titles")
# Of a longer question, the words that weigh most.
_MOST_WORDS = 16
_VECTOR_LENGTH = 3
_MOST_PRODUCTS = 200_000  # OpenBLAS uses one thread for up to 262,144 multiplications.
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

Weights = Mapping[str, Any]


class Wording:
    """What is known of a question without the documents."""

    def __init__(self, question: str) -> None:
        # "Who is it?" has only stop words, and then stands as one word that no text has.
        words = content_words(question) or [question.encode(errors="replace").decode()]
        self.words, self.terms = words, as_terms(words)
        rows, places = self.terms["row"], np.arange(len(words))
        self.vectors = bundled_lexicon().table.unit_vectors(rows)
        self.rarities = ((np.log(np.where(rows, rows, 1e6)) - 4) / 6).clip(0.05, 1)
        capitalised = set(re.findall(r"(?<=\s)[^\W\d_]+", question)) - set(words)
        names = {word.lower() for word in capitalised if not question.istitle()}
        self.traits = (
            (self.rarities > 0.99) | [word in names for word in words],
            np.array([word[0].isdigit() for word in words]),
            places == 0,
            places == places[-1],
        )
        self.forms = [bool(form.search(question.strip())) for form in _FORMS]


_wording = lru_cache(64)(Wording)  # `extract` asks the same questions of each document.


class Asked:
    """A question's words. Each is weighed by how rare it is in English and in the collection."""

    def __init__(self, question: str, index: Index, hits: Sequence[Hit]) -> None:
        self.wording = own = _wording(question)
        self.size, counts, in_files = index.occurrences(own.words, [hit.path for hit in hits])
        self.in_files = np.array(in_files, np.float32).T  # (hits, words)
        having = np.array(counts)
        weights = own.rarities * (1 + np.log((self.size + 1) / (np.maximum(having, 1) + 0.5)))
        self.weights = weights = weights / weights.sum()
        scarcity = np.log((self.size + 1) / (having + 0.5)) / 5
        columns = weights, weights / weights.max(), own.rarities, scarcity, having == 0, *own.traits
        self.traits = np.array(columns, np.float32).T


class Matches(NamedTuple):
    pairs: np.ndarray  # (lines, words, features)
    words: np.ndarray  # (words, features)
    vectors: np.ndarray  # (words, dimensions)
    lines: np.ndarray  # (lines, features)
    question: np.ndarray  # (features,)


@dataclass(frozen=True)
class Retrieved:
    """A passage, and what the matcher made of it."""

    hit: Hit
    log_share: float  # The chance that it has the answer, if one of the passages does.
    lines: Sequence[tuple[int, int]]
    log_lines: Sequence[float]  # The same chance for each of its lines.
    has_answer: float  # The log-odds that one of the passages does.
    asked: Asked


def weigh_passages(
    matcher: str, question: str, index: Index, hits: Sequence[Hit]
) -> list[Retrieved]:
    """Give them all, the likeliest first."""
    if not hits:
        return []
    asked, lines = Asked(question, index, hits), lines_of(tuple(h.passage.context for h in hits))
    logits = line_logits(unpacked(matcher), find_matches(asked, hits, lines))
    starts = [0, *accumulate(map(len, lines.edges[:-1]))]
    of_passages = np.logaddexp.reduceat(logits[:-1], starts)
    total = np.logaddexp.reduce(of_passages)
    shares, (*of_lines, no_line) = (of_passages - total).tolist(), (logits - total).tolist()
    retrieved = (
        Retrieved(hit, share, edges, of_lines[start : start + len(edges)], -no_line, asked)
        for hit, share, edges, start in zip(hits, shares, lines.edges, starts, strict=True)
    )
    return sorted(retrieved, key=lambda each: -each.log_share)


def find_matches(asked: Asked, hits: Sequence[Hit], lines: Lines) -> Matches:
    wording, counts = asked.wording, np.array(list(map(len, lines.edges)))
    kept = np.sort((-asked.weights).argsort(kind="stable")[:_MOST_WORDS])
    vectors = wording.vectors[kept]
    of_texts = _likeness(wording.terms[kept], vectors, lines.texts)  # (texts, words, 4)

    in_passage = np.maximum.reduceat(of_texts[:, :, :2], lines.first_texts)
    # A word that most of a file's retrieved passages have cannot choose among them.
    paths = [hit.path for hit in hits]
    files = np.array(list(map(paths.index, paths)))
    is_kin = files[:, None] == files
    common = is_kin @ in_passage[:, :, 0] / (is_kin.sum(1, keepdims=True) + 2)
    of_passages = np.dstack([in_passage, asked.in_files[:, kept], common]).astype(np.float32)

    by_role = of_texts.take(lines.roles.T, axis=0)  # (roles, lines, words, 4)
    own, titles = by_role[_OWN], by_role[_TITLES, :, :, 0]
    likest = own[..., 1].max(0)
    pairs = np.concatenate(
        [
            *by_role[..., :2],
            own[..., 2:],
            by_role[1:5].max(0)[..., 2:],
            (own[..., 1] - likest)[..., None],
            of_passages.repeat(counts, axis=0),
        ],
        axis=2,
    )
    of_words = likest, np.log1p(own[..., 0].sum(0)) / 3, titles.max(0), titles.mean(0)
    words = np.concatenate([asked.traits[kept], np.array(of_words).T], 1)
    of_lines = np.concatenate([lines.traits, _of_hits(hits).repeat(counts, axis=0)], 1)
    sizes = math.log1p(len(wording.words)) / 2, math.log(max(asked.size, 1)) / 6, 1 / len({*paths})
    question = np.array([*wording.forms, *sizes], np.float32)
    return Matches(pairs, words, vectors * _VECTOR_LENGTH, of_lines, question)


def line_logits(weights: Weights, matches: Matches, arrays: ModuleType = np) -> Any:
    """Give a logit for each line, and a last one for none. `arrays` is NumPy, or torch to train."""

    def mapped(layer: str, *inputs: Any) -> Any:
        joined = arrays.concatenate(inputs, -1) if len(inputs) > 1 else inputs[0]
        return _in_blocks(joined, weights[layer][:-1]) + weights[layer][-1]

    def softmax(logits: Any) -> Any:
        shares = arrays.exp(logits - logits.max())
        return shares / shares.sum()

    words = mapped("from_word", matches.words, mapped("from_vector", matches.vectors))
    pairs = mapped("pair", (mapped("from_pair", matches.pairs) + words).clip(0)).clip(0)
    in_mean, in_sum = mapped("word_weights", words.clip(0)).T
    pooled = softmax(in_mean) @ pairs, (1 + arrays.tanh(in_sum)) / 2 @ pairs, arrays.amax(pairs, 1)
    asked = mapped("from_question", matches.question)
    lines = (mapped("from_line", *pooled, matches.lines) + asked).clip(0)
    lines = lines + mapped("line", lines).clip(0)
    logits = mapped("merit", lines)[:, 0]
    logits = logits + matches.lines @ mapped("wanted_traits", matches.question)
    no_line = mapped("no_line", softmax(logits) @ lines, matches.question)
    return arrays.concatenate([logits, no_line])


def packed(weights: Weights) -> str:
    """Spell the weights as a ranker stores them."""
    values = np.concatenate([np.ravel(weights[layer]) for layer in LAYERS])
    return base64.b64encode(values.astype("<f2").tobytes()).decode()


@lru_cache(8)
def unpacked(stored: str) -> Weights:
    shapes = [(inputs + 1, outputs) for inputs, outputs in LAYERS.values()]
    ends = np.cumsum([rows * columns for rows, columns in shapes])[:-1]
    try:
        values = np.frombuffer(base64.b64decode(stored), "<f2").astype(np.float32)
        parts = np.split(np.asarray_chkfinite(values), ends)
        return dict(zip(LAYERS, map(np.reshape, parts, shapes), strict=True))
    except ValueError as error:
        raise ReadspanError("The model's matcher is damaged. Restore it from a copy.") from error


def _likeness(wanted: np.ndarray, vectors: np.ndarray, texts: tuple[bytes, ...]) -> np.ndarray:
    """Say whether each text has each word's stem, how like it the likest word is, whether one
    begins as it does, and whether it stands beside its neighbour of the question.
    """
    if kernel := kernel_terms():
        found = kernel.compare(wanted.tobytes(), texts)
        return np.frombuffer(found, np.float32).reshape(len(texts), -1, 4)
    terms = np.frombuffer(b"".join(texts), TERM)
    starts = np.cumsum([0, *map(len, texts[:-1])]) // TERM.itemsize
    # Words come first here, since NumPy is quickest along the last axis.
    of_terms = np.zeros((4, len(wanted), len(terms)), bool)
    same = of_terms[0] = wanted["stem"][:, None] == terms["stem"].copy()
    of_terms[2] = wanted["onset"][:, None] == terms["onset"].copy()
    of_terms[3, 1:, 1:] = follows = same[1:, 1:] & same[:-1, :-1]
    of_terms[3, :-1, :-1] |= follows
    of_texts = np.zeros((len(starts), len(wanted), 4), np.float32)
    kind, word, term = np.unravel_index(np.flatnonzero(of_terms), of_terms.shape)
    of_texts[starts.searchsorted(term, "right") - 1, word, kind] = 1
    rows, words = np.unique(terms["row"], return_inverse=True)
    alike = _in_blocks(bundled_lexicon().table.unit_vectors(rows), vectors.T).take(words, axis=0)
    of_texts[:, :, 1] = np.maximum(np.maximum.reduceat(alike, starts), of_texts[:, :, 0])
    return of_texts


def _of_hits(hits: Sequence[Hit]) -> np.ndarray:
    # BM25's values collapse on a tiny index, so they count only as a rank and as ratios.
    strengths = np.array([hit.strength for hit in hits])
    strengths /= strengths.max() or 1
    votes = defaultdict[str, float](float)
    for hit, vote in zip(hits, (strengths**3).tolist(), strict=True):
        votes[hit.path] += vote
    total = sum(votes.values()) or 1
    contexts = [hit.passage.context for hit in hits]
    columns = [
        strengths,
        np.log1p((strengths > strengths[:, None]).sum(1)) / 3,
        [votes[hit.path] / total for hit in hits],
        [hit.passage.start < 200 for hit in hits],
        [math.log1p(len(context.text)) / 6 - 1 for context in contexts],
        [bool(context.titles) for context in contexts],
    ]
    return np.array(columns, np.float32).T


def _in_blocks(rows: Any, matrix: Any) -> Any:
    """Give `rows @ matrix`, in NumPy or torch.

    One large product would wake BLAS's threads, which then spin on the cores that the reader needs.
    """
    if not isinstance(rows, np.ndarray):
        return rows @ matrix
    flat, step = rows.reshape(-1, len(matrix)), _MOST_PRODUCTS // matrix.size + 1
    blocks = [flat[at : at + step] @ matrix for at in range(0, len(flat), step)]
    return (np.concatenate(blocks) if blocks[1:] else blocks[0]).reshape(*rows.shape[:-1], -1)
