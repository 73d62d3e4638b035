"""The matcher: a small network that says which line of the retrieved passages has the answer.

Its inputs are exact and vector matches between the question's words and each line's, not the
words themselves, so it trains on a few thousand questions. It is far cheaper than the reader.
"""

import base64
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import accumulate
from types import ModuleType
from typing import Any

import numpy as np

from readspan.documents.index.store import Hit, Index
from readspan.documents.ranking.matches import Asked, Matches, find_matches, in_blocks
from readspan.documents.ranking.passage_lines import lines_of
from readspan.errors import ReadspanError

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

Weights = Mapping[str, Any]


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


def line_logits(weights: Weights, matches: Matches, arrays: ModuleType = np) -> Any:
    """Give a logit for each line, and a last one for none. `arrays` is NumPy, or torch to train."""

    def mapped(layer: str, *inputs: Any) -> Any:
        joined = arrays.concatenate(inputs, -1) if len(inputs) > 1 else inputs[0]
        return in_blocks(joined, weights[layer][:-1]) + weights[layer][-1]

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
